"""A source's pages and folders."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix
from urllib.parse import unquote

from anydocs.api.results import Folder, Listing, Page, PageTitle
from anydocs.api.snapshot import Snapshot
from anydocs.catalog.ref import Ref
from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.index.rows import PageRow
from anydocs.search.refs import nearest

FLAT_PAGES = 100  # more than this are folded into their folders
_SMALLEST_FOLDER = 3  # fewer pages take hardly more room than their folder's line


def page_record(index: Index, row: PageRow) -> Page:
    facts = index.page_facts[row.id] if row.version or row.locale else None
    return Page(
        source=index.label.id,
        path=row.path,
        url=row.url,
        title=row.title,
        description=row.description,
        version=row.version or index.label.version,
        locale=row.locale,
        size=row.size,
        etag=row.etag,
        last_modified=row.last_modified,
        indexed_at=index.label.changed_at,
        is_current=facts is None or bool(facts["current"]),
        is_translation=facts is not None and bool(facts["locale"] > 0),
        caveat=index.label.caveat,
        is_package=bool(index.summary.release),
    )


def pages(snapshot: Snapshot, source: str, prefix: str) -> tuple[Page, ...]:
    index, prefix = _one_source(snapshot, source, prefix)
    return tuple(page_record(index, index.page(number)) for number in _existing_pages(index, prefix))


def listing(snapshot: Snapshot, source: str, prefix: str) -> Listing:
    index, prefix = _one_source(snapshot, source, prefix)
    source = index.label.id
    numbers = _existing_pages(index, prefix)
    counts, loose = _folded(index, numbers)
    titled = zip(loose, index.titles(loose), strict=True)
    return Listing(
        source=source,
        prefix=prefix,
        total=len(numbers),
        folders=tuple(Folder(Ref(source, path), count) for path, count in counts.items()),
        pages=tuple(PageTitle(Ref(source, index.paths[number]), title) for number, title in titled),
    )


def pages_after(snapshot: Snapshot, last: Ref | None, count: int) -> tuple[Page, ...]:
    return tuple(islice(_every_page(snapshot, last or Ref("", "")), count))


def split_prefix(snapshot: Snapshot, source: str, prefix: str) -> tuple[str, str]:
    """A prefix may start with its source, as the folders that list_pages prints do."""
    source, prefix = source.strip().lower(), unquote(prefix.strip().lstrip("/"))
    head, slash, rest = prefix.partition("/")
    named = snapshot.ids(source)
    if not slash or head not in (named or snapshot.sources):
        return source, prefix
    if named == [head]:  # it may also have a folder of its own name
        (index,) = snapshot.indexes(head)
        if pages_under(index, prefix) and not pages_under(index, rest):
            return source, prefix
    return head, rest


def pages_under(index: Index, prefix: str) -> list[int]:
    prefix = prefix.lower()
    return [number for number, path in enumerate(index.paths) if path.lower().startswith(prefix)]


def _every_page(snapshot: Snapshot, last: Ref) -> Iterator[Page]:
    for source in sorted(name for name in snapshot.ready if name >= last.source):
        index = snapshot.open_index(source)
        start = bisect_right(index.paths, last.path) if source == last.source else 0
        for number in range(start, len(index.paths)):
            yield page_record(index, index.page(number))


def _one_source(snapshot: Snapshot, source: str, prefix: str) -> tuple[Index, str]:
    source, prefix = split_prefix(snapshot, source, prefix)
    candidates = snapshot.ids(source) or list(snapshot.sources)
    if len(candidates) > 1:
        raise RequestError(f"Name a `source`, one at a time: {', '.join(candidates)}.")
    (index,) = snapshot.indexes(source)
    return index, prefix


def _existing_pages(index: Index, prefix: str) -> list[int]:
    if numbers := pages_under(index, prefix):
        return numbers
    folders = sorted({path.rpartition("/")[0] + "/" if "/" in path else path for path in index.paths})
    choices = ", ".join(nearest(prefix, folders))
    raise RequestError(f"No path in {index.label.id} starts with {prefix[:200]!r}. The nearest: {choices}")


def _folded(index: Index, numbers: list[int]) -> tuple[dict[str, int], list[int]]:
    """The folders just below what all the pages share, with their counts, and the pages beside those folders."""
    if len(numbers) <= FLAT_PAGES:
        return {}, numbers
    shared = commonprefix([index.paths[numbers[0]], index.paths[numbers[-1]]])  # noqa: RUF071 - by letters; they are sorted
    name_start = shared.rfind("/") + 1
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for number in numbers:
        path = index.paths[number]
        groups[path[: path.find("/", name_start) + 1]].append(number)
    counts = {folder: len(group) for folder, group in groups.items() if folder and len(group) >= _SMALLEST_FOLDER}
    return counts, sorted(number for folder, group in groups.items() if folder not in counts for number in group)
