"""How replies describe a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from anydocs.replies.reply import Line, Name

if TYPE_CHECKING:
    from anydocs.api.results import Page

_BYTES_A_TOKEN = 4
_PAGE_FIELDS = "source path url title description version locale size etag last_modified indexed_at".split()


def edition_label(page: Page, *, with_current: bool = False) -> str:
    """By default, empty for the current version in the default locale."""
    parts = []
    if not page.is_current:
        parts.append(f"version {page.version}, not current")
    elif with_current and page.version:
        parts.append(page.version)
    if with_current and page.caveat:
        parts.append(page.caveat)
    if page.is_translation:
        parts.append(page.locale)
    return f"[{'; '.join(parts)}]" if parts else ""


def edition_labels(pages: Iterable[Page]) -> Iterator[str]:
    """For the hits of one reply, where the first of each source also shows a version that is current."""
    seen = set()
    for page in pages:
        yield edition_label(page, with_current=page.source not in seen)
        if (page.version or page.caveat) and page.is_current:
            seen.add(page.source)


def named_line(name: Name, *labels: str) -> Line:
    label = " ".join(filter(None, labels)).rstrip()
    return [name, f"  {label}"] if label else [name]


def page_details(page: Page) -> dict[str, Any]:
    return {name: getattr(page, name) for name in _PAGE_FIELDS}


def tokens_label(size: int) -> str:
    tokens = size / _BYTES_A_TOKEN
    if tokens >= 1000:
        return f"{tokens / 1000:.1f}k"
    return str(max(10, round(tokens / 10) * 10))
