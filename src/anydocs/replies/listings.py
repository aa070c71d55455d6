"""The replies of list_sources and list_pages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from anydocs.catalog.package import Package
from anydocs.errors import RequestError
from anydocs.replies.labels import page_details
from anydocs.replies.reply import Line, Name, Note, Reply, call, joined
from anydocs.text.safe import shortened

if TYPE_CHECKING:
    from anydocs.api.results import Listing, Page, Source, SourceList

_PART_BYTES = 7000
_TITLE_CHARS = 70
_SOURCES_BYTES = 15_000
_LAST_LINES_BYTES = 1000  # kept for the states and the notes
_VERSIONS_NAMED = 12
_LOCALES_NAMED = 20


def sources_reply(result: SourceList) -> Reply:
    others = [source for source in result.sources if not source.package]
    lines: list[Line] = [[Name(source.id), f"  {_described(source)}"] for source in others]
    if len(joined(lines).encode()) > _SOURCES_BYTES:
        lines = [[Name(source.id), f"  {source.pages:,} pages"] for source in others]
    room = _SOURCES_BYTES - len(joined(lines).encode())
    lines += _package_lines([source for source in result.sources if source.package], room)
    lines += [[Note(note)] for note in result.notes]
    return Reply(lines, lambda: {"sources": [asdict(source) for source in result.sources]})


def pages_reply(listing: Listing, part: int, pages: Sequence[Page] = ()) -> Reply:
    """`pages` are for the details, which are neither folded nor cut into parts."""
    rows = [(str(folder.ref), f"  ({folder.pages:,} pages)") for folder in listing.folders]
    rows += [(str(page.ref), f"  {shortened(page.title, _TITLE_CHARS)}") for page in listing.pages]
    starts = _part_starts([len(f"{ref}{label}".encode()) for ref, label in rows])
    last = len(starts) - 1
    if not 1 <= part <= last:
        raise RequestError(f"There is no part {part}; the last is {last}.")
    advice = ". Give a folder as `prefix` to list it." if listing.folders else ""
    lines: list[Line] = [[f"{listing.total:,} pages{advice}"]]
    lines += [[Name(ref), label] for ref, label in rows[starts[part - 1] : starts[part]]]
    if part < last:
        following = call("list_pages", source=listing.source, prefix=listing.prefix, part=part + 1)
        lines.append([f"{len(rows) - starts[part]:,} more. Continue with ", following])
    return Reply(lines, lambda: {"pages": [page_details(page) for page in pages]})


def _package_lines(packages: list[Source], room: int) -> list[Line]:
    """One line for all that are in the same state."""
    groups: dict[str, list[str]] = {}
    for number, source in enumerate(packages):
        package = Package.parse(source.package)
        assert package
        written = f"{source.id} {package.version}".rstrip()
        room -= len(written) + len(", ")
        if room < _LAST_LINES_BYTES:
            groups["left out here"] = [f"{len(packages) - number:,} more"]
            break
        groups.setdefault(_package_state(source, package), []).append(written)
    return [[f"Packages{f' ({state})' if state else ''}: {', '.join(names)}"] for state, names in groups.items()]


def _package_state(source: Source, package: Package) -> str:
    if source.ready:
        return re.sub(r"(?<=newest in ).*?(?=, not locked)", "range", source.caveat)
    if source.caveat.startswith(str(package)):
        return source.caveat.removeprefix(f"{package} is ").rstrip(".")
    return "not here yet"


def _part_starts(sizes: list[int]) -> list[int]:
    """The first row of each part, and then the number of rows."""
    starts, total = [0], 0
    for number, size in enumerate(sizes):
        total += size
        if total > _PART_BYTES:
            starts.append(number)
            total = size
    return [*starts, len(sizes)]


def _described(source: Source) -> str:
    if not source.ready:
        return f"{source.title}; not here yet"
    facts = [source.title]
    if source.tags:
        facts.append(f"tags: {', '.join(source.tags)}")
    facts.append(f"{source.pages:,} pages")
    if source.versions:
        current, *others = source.versions[:_VERSIONS_NAMED]
        facts.append(", ".join([f"versions: {current} (current)", *others]))
    facts.append(source.caveat)
    if len(source.locales) > 1:
        facts.append(f"locales: {', '.join(source.locales[:_LOCALES_NAMED])}")
    facts.append(f"changed {source.changed_at.partition('T')[0]}")
    facts.append(f"digest {source.digest}")
    return "; ".join(filter(None, facts))
