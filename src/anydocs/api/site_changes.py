"""What changed in a site or folder: over time, or between two of its versions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial

from anydocs.api.snapshot import Snapshot
from anydocs.catalog.ref import Ref
from anydocs.changes.editions import edits_between_versions
from anydocs.errors import RequestError
from anydocs.index.history import History, read_history
from anydocs.index.page_diff import Edit, EditKind
from anydocs.index.reader import Index
from anydocs.index.rows import SectionRow
from anydocs.text.editions.names import edition_named, is_date, recency
from anydocs.text.words import terms

_GAPS_TOLD = 3
_VERSIONS_NAMED = 12


@dataclass(frozen=True, slots=True)
class SiteChange:
    edit: Edit
    day: str  # of the build that found it; empty between versions
    ref: Ref | None  # None for a page that is no longer there


@dataclass(frozen=True, kw_only=True)
class SiteChanges:
    source: str
    since: str
    until: str
    query: str
    by_version: bool
    changes: list[SiteChange]  # the newest day first, and within it what is most about the query
    notes: list[str]


def site_changes(snapshot: Snapshot, source: str, *, since: str = "", until: str = "", query: str = "") -> SiteChanges:
    """A date that is also one of the source's versions means the version. Raises AnydocsError."""
    index, *others = snapshot.indexes(source)
    if others:
        raise RequestError("Changes are listed for one source at a time.")
    source, since, until = index.label.id, since.strip(), until.strip()
    if query.strip() and not terms(query):
        raise RequestError(f"The query {query[:80]!r} has no word to look for.")
    notes = list(filter(None, [snapshot.stale_notice(source)]))
    if versions := _versions(index, since, until):
        since, until = versions
        days = [("", edits_between_versions(index, since, until))]
    else:
        since, until = _date("since", since, index), _date("until", until, index)
        if since and until and since > until:
            raise RequestError(f"`since` ({since}) is after `until` ({until}).")
        history = _history(snapshot, index)
        builds = [build for build in reversed(history.builds) if since <= build.day <= (until or build.day)]
        days = [(build.day, list(build.edits)) for build in builds]
        if not history.start:
            notes.append(f"{source} has no history yet.")
        elif since <= history.start:
            notes.append(f"The history of {source} starts on {history.start}: what changed until then is not known.")
        notes += _gap_notes({build.day: build.gap for build in builds if build.gap})
    sections = cache(partial(_sections, index))
    changes = [
        SiteChange(edit, day, _ref(source, edit, sections)) for day, edits in days for edit in _about(edits, query)
    ]
    return SiteChanges(
        source=source, since=since, until=until, query=query, by_version=bool(versions), changes=changes, notes=notes
    )


def _versions(index: Index, since: str, until: str) -> tuple[str, str] | None:
    """`since` alone is compared with the current version, and `until` alone with the one before it."""
    held = index.summary.versions
    positions = [edition_named(name, held) for name in (since, until) if name]
    named = [held[position] for position in positions if position is not None]
    if not named or len(named) < len(positions):
        return None
    if since:
        pair = named[0], named[1] if until else held[0]
    else:
        older = [name for name in held if recency(name) < recency(named[0]) and recency(name)[0]]
        pair = max(older, key=recency, default=named[0]), named[0]
    if pair[0] != pair[1]:
        return pair
    if is_date(since or until):
        return None
    raise RequestError(f"There is no other version to compare {pair[0]} with. {_choices(index)}")


def _date(name: str, text: str, index: Index) -> str:
    try:
        return date.fromisoformat(text).isoformat() if text else ""
    except ValueError:
        raise RequestError(f"`{name}` is {text[:50]!r}. {_choices(index)}") from None


def _choices(index: Index) -> str:
    if versions := ", ".join(index.summary.versions[:_VERSIONS_NAMED]):
        return f"Give dates as YYYY-MM-DD, or two versions of {index.label.id}: {versions}."
    return f"Give a date as YYYY-MM-DD: {index.label.id} holds no versions."


def _history(snapshot: Snapshot, index: Index) -> History:
    file = snapshot.sources[index.label.id].history
    return (read_history(file) if file else None) or History(index.label.changed_at.partition("T")[0])


def _gap_notes(gaps: dict[str, str]) -> list[str]:
    notes = [f"Changes found on {day} may be missing: {cause}." for day, cause in gaps.items()]
    if len(notes) > _GAPS_TOLD:
        notes[_GAPS_TOLD:] = [f"So may some of {len(notes) - _GAPS_TOLD} earlier days."]
    return notes


def _about(edits: Iterable[Edit], query: str) -> list[Edit]:
    """Those on a page that is named for the query, then under such a heading, then with such sentences."""
    wanted = set(terms(query))

    def has_all(*texts: str) -> bool:
        return wanted <= set(terms(" ".join(texts)))

    pages, headings, mentions = [], [], []
    for edit in edits:
        if not wanted or has_all(edit.title, edit.path):
            pages.append(edit)
        elif has_all(edit.title, edit.heading):
            headings.append(edit)
        else:
            removed = tuple(text for text in edit.removed if has_all(edit.title, edit.heading, text))
            added = tuple(text for text in edit.added if has_all(edit.title, edit.heading, text))
            if removed or added:
                mentions.append(replace(edit, removed=removed, added=added))
    return pages + headings + mentions


def _sections(index: Index, path: str) -> list[SectionRow] | None:
    page = index.page_at(path)
    return index.sections(page) if page else None


def _ref(source: str, edit: Edit, sections_at: Callable[[str], list[SectionRow] | None]) -> Ref | None:
    """To what is served today: the section may since have gone, or been given another anchor."""
    sections = sections_at(edit.path)
    if sections is None:
        return None
    anchors = [section.anchor for section in sections[1:] if section.heading == edit.heading]
    if edit.anchor in anchors:
        return Ref(source, edit.path, edit.anchor)
    return Ref(source, edit.path, anchors[0] if anchors and edit.kind != EditKind.SECTION_GONE else "")
