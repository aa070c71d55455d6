"""Which sources a project has use for, by its dependencies and its files."""

import json
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from anydocs.catalog.spec import Source
from anydocs.clients.known import dig
from anydocs.ingest.content import decode


def proposed_sources(project: Path, sources: Iterable[Source], *, planned_files: Collection[str]) -> list[str]:
    """`planned_files` count as present, so that a second run proposes what the first did."""
    packages = {_normalized(name) for name in _dependencies(project)}
    planned = {name.partition("/")[0] for name in planned_files}
    return [
        source.id
        for source in sources
        if any(fnmatchcase(package, _normalized(pattern)) for pattern in source.packages for package in packages)
        or any(name in planned or (project / name).exists() for name in source.project_files)
    ]


def _dependencies(project: Path) -> Iterator[str]:
    """A file that cannot be read proposes nothing; it is not ours to complain about."""
    with suppress(OSError, ValueError):
        package = json.loads(decode((project / "package.json").read_bytes()))
        for key in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
            yield from dig(package, (key,))
    requirements: list[Any] = []
    with suppress(OSError, ValueError):
        settings = tomllib.loads(decode((project / "pyproject.toml").read_bytes()))
        lists = [dig(settings, ("project",)).get("dependencies"), *dig(settings, ("dependency-groups",)).values()]
        lists += dig(settings, ("project", "optional-dependencies")).values()
        requirements += [item for items in lists if isinstance(items, list) for item in items]
        poetry = dig(settings, ("tool", "poetry"))
        for group in (poetry, *dig(poetry, ("group",)).values()):
            yield from dig(group, ("dependencies",))
        yield from dig(settings, ("tool",))  # [tool.ruff] shows its use as well as a dependency does
    for file in (*project.glob("requirements*.txt"), *project.glob("requirements/*.txt")):
        with suppress(OSError):
            requirements += decode(file.read_bytes()).split("\n")
    yield from (
        found[1] for line in requirements if isinstance(line, str) and (found := re.match(r"\s*(\w[\w.-]*)", line))
    )


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())
