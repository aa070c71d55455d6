"""list_sources and list_pages"""

from collections import defaultdict
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote

from anydocs.api.snapshot import Snapshot
from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.replies.labels import call, page_details, shortened
from anydocs.replies.reply import Reply
from anydocs.search.refs import nearest
from anydocs.sync.source import KnownSource
from anydocs.text.links import make_ref

FLAT_PAGES = 100  # more than this are folded into their folders
_PART_BYTES = 7000
_TITLE_CHARS = 70
_SOURCES_BYTES = 15_000


def list_sources(snapshot: Snapshot) -> Reply:
    lines = [_described(source) for source in snapshot.sources.values()]
    if len("\n".join(lines).encode()) > _SOURCES_BYTES:
        lines = [f"{source.id}  {source.summary.pages:,} pages" for source in snapshot.sources.values()]

    def details() -> dict[str, Any]:
        return {"sources": [_details(source) for source in snapshot.sources.values()]}

    return Reply("\n".join([*lines, *(f"NOTE: {notice}" for notice in snapshot.notices)]), details)


def list_pages(snapshot: Snapshot, source: str = "", prefix: str = "", part: int = 1) -> Reply:
    source, prefix = split_prefix(snapshot, source, prefix)
    candidates = snapshot.ids(source) or list(snapshot.sources)
    if len(candidates) > 1:
        raise RequestError(f"Name a `source`, one at a time: {', '.join(candidates)}.")
    (index,) = snapshot.indexes(source)
    source = index.label.id
    numbers = pages_under(index, prefix)
    if not numbers:
        folders = sorted({path.rpartition("/")[0] + "/" if "/" in path else path for path in index.paths})
        choices = ", ".join(folders[place] for place in nearest(prefix, folders))
        raise RequestError(f"No path in {source} starts with {prefix[:200]!r}. The nearest: {choices}")
    folders_counts, direct = _folded(index, numbers)
    lines = [f"{make_ref(source, name)}  ({count:,} pages)" for name, count in folders_counts.items()]
    titles = index.titles(direct)
    lines += [
        f"{make_ref(source, index.paths[n])}  {shortened(t, _TITLE_CHARS)}" for n, t in zip(direct, titles, strict=True)
    ]
    starts = _part_starts(lines)
    if not 1 <= part < len(starts):
        raise RequestError(f"There is no part {part}; the last is {len(starts) - 1}.")
    shown = [f"{len(numbers):,} pages" + (". Give a folder as `prefix` to list it." if folders_counts else "")]
    shown += lines[starts[part - 1] : starts[part]]
    if part + 1 < len(starts):
        following = call("list_pages", source=source, prefix=prefix, part=part + 1)
        shown.append(f"{len(lines) - starts[part]:,} more. Continue with {following}")
    return Reply("\n".join(shown), lambda: {"pages": [page_details(index, index.page(n)) for n in numbers]})


def split_prefix(snapshot: Snapshot, source: str, prefix: str) -> tuple[str, str]:
    """A prefix may start with its source, as the folders that list_pages prints do."""
    source, prefix = source.strip().lower(), unquote(prefix.strip().lstrip("/"))
    name, slash, rest = prefix.partition("/")
    named = snapshot.ids(source)
    if slash and name in (named or snapshot.sources):
        if named == [name]:  # it may also have a folder of its own name
            (index,) = snapshot.indexes(name)
            if pages_under(index, prefix) and not pages_under(index, rest):
                return source, prefix
        return name, rest
    return source, prefix


def pages_under(index: Index, prefix: str) -> list[int]:
    prefix = prefix.lower()
    return [number for number, path in enumerate(index.paths) if path.lower().startswith(prefix)]


def _folded(index: Index, numbers: list[int]) -> tuple[dict[str, int], list[int]]:
    """The folders just below what all the pages share, with their counts, and the pages beside those folders."""
    if len(numbers) <= FLAT_PAGES:
        return {}, numbers
    first, last = (index.paths[number].split("/")[:-1] for number in (numbers[0], numbers[-1]))
    depth = next((n for n, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), min(len(first), len(last)))
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for number in numbers:
        segments = index.paths[number].split("/", depth + 1)
        groups["/".join(segments[:-1]) + "/" if len(segments) > depth + 1 else ""].append(number)
    folders = {name: len(pages) for name, pages in groups.items() if name and len(pages) > 2}
    return folders, sorted(number for name, pages in groups.items() if name not in folders for number in pages)


def _part_starts(lines: list[str]) -> list[int]:
    starts, size = [0], 0
    for number, line in enumerate(lines):
        size += len(line.encode())
        if size > _PART_BYTES:
            starts.append(number)
            size = len(line.encode())
    return [*starts, len(lines)]


def _details(source: KnownSource) -> dict[str, Any]:
    return asdict(source.label) | asdict(source.summary) | {"vectors": source.summary.vectors, "ready": source.ready}


def _described(source: KnownSource) -> str:
    label, summary = source.label, source.summary
    if not source.ready:
        return f"{label.id}  {label.title}; not here yet"
    facts = [
        label.title,
        f"tags: {', '.join(label.tags)}" if label.tags else "",
        f"{summary.pages:,} pages",
        f"versions: {summary.versions[0]} (current), {', '.join(summary.versions[1:12])}".rstrip(", ")
        if summary.versions
        else "",
        f"locales: {', '.join(summary.locales[:20])}" if len(summary.locales) > 1 else "",
        f"changed {label.changed_at[:10]}",
        f"digest {summary.digest}",
    ]
    return f"{label.id}  {'; '.join(filter(None, facts))}"
