"""The API of an npm package, read from its declarations and sources. None of its code runs."""

from collections.abc import Callable

from anydocs.catalog.symbol import Api
from anydocs.packages.contents import Contents


def read_api(contents: Contents, related: Callable[[str], Contents | None]) -> Api:
    """`related` opens another package by name: one that this one re-exports or extends, or its `@types`."""
    from anydocs.packages.api.typescript.symbols import package_api  # tree-sitter is slow to import

    return package_api(contents, related)
