"""What changed between two versions of a package: first what touches the project, then what breaks, then the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from anydocs.api.library import Library
from anydocs.api.supply import Supply
from anydocs.api.versions import Side, Versions
from anydocs.catalog.package import Ecosystem
from anydocs.catalog.symbol import own_name
from anydocs.changes.compare import compare_apis
from anydocs.changes.explain import explain
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.changes.usage import Place, Usage, read_usage
from anydocs.changes.usage_names import ApiNames
from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.text.words import STOP_WORDS, stem, tokens

FIRST_PART = 8  # entries
LATER_PARTS = 30
_NAMES_IN_ENTRY = 10
_COMPARISONS_KEPT = 4
_MOST_EXPLAINED_FOR_QUERY = 150
_QUERY_WORDS = 20
_SHORT_WORD = 3  # letters
_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]))"
_KINDS = list(ChangeKind)


@dataclass(frozen=True, slots=True)
class Entry:
    change: ApiChange
    alike: tuple[str, ...] = ()  # other symbols with the same change to the same parameter, or more additions
    places: tuple[Place, ...] = ()  # where it touches the project


@dataclass(frozen=True, kw_only=True)
class PackageChanges:
    old: Side
    new: Side
    new_source: str = ""  # the id under which the newer version is served
    entries: tuple[Entry, ...] = ()
    total: int = 0  # of changes in all parts
    touching: int = 0  # of those
    files: int | None = None  # how many of the project's were looked in; None with no project
    remaining: tuple[tuple[ChangeKind, int], ...] = ()  # in later parts
    part: int = 1
    parts: int = 1
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Comparison:
    changes: list[ApiChange]
    old_names: ApiNames


class Upgrades:
    """Keeps the last few comparisons, as each is asked for in several parts. May be used from any thread."""

    def __init__(self, library: Library, supply: Supply) -> None:
        self.versions = Versions(library, supply)
        self._library = library
        self._compared = lru_cache(_COMPARISONS_KEPT)(_compare)

    def changes(self, own: Side, since: str, until: str, *, query: str, part: int, fetch: bool) -> PackageChanges:
        old, new = self.versions.pair(own, since, until, fetch=fetch)
        if old.package == new.package:
            return PackageChanges(old=old, new=new)
        # The newer first: of a package that the project lacks, that is the one that searches get.
        new_source, old_source = self.versions.get([new.package, old.package], fetch=fetch)
        ecosystem = old.package.ecosystem
        with self._library.reading() as snapshot:
            before, after = snapshot.open_index(old_source.id), snapshot.open_index(new_source.id)
            for side, index in ((old, before), (new, after)):
                if not index.symbol_table:
                    advice = f'search_docs with source="{new_source.id}" finds any changelog.'
                    raise RequestError(f"No API could be read from {side.package}, so none is compared. {advice}")
            comparison = self._compared(before, after, ecosystem)
            folder = self._library.registry.project.folder
            usage = self._usage(folder, ecosystem, comparison)
            changes = [one for one in comparison.changes if not one.internal or _is_asked(one, query, usage)]
            changes = _about(query, changes, before, after)
            entries = _entries(changes, usage)
            shown, later, parts = _part_of(entries, part)
            explained = explain([entry.change for entry in shown], before, after)
        counts: Counter[ChangeKind] = Counter()
        for entry in later:
            counts[entry.change.kind] += 1 + len(entry.alike)
        notes = [*usage.notes, _unread_note(usage.unread)]
        if not new_source.summary.changelog:
            notes.append(f"No changelog of {new.package.version} is held, so few changes are explained.")
        return PackageChanges(
            old=old,
            new=new,
            new_source=new_source.id,
            entries=tuple(replace(entry, change=change) for entry, change in zip(shown, explained, strict=True)),
            total=len(changes),
            touching=sum(bool(entry.places) for entry in entries),
            files=usage.files if folder else None,
            remaining=tuple((kind, counts[kind]) for kind in _KINDS if counts[kind]),
            part=part,
            parts=parts,
            notes=tuple(filter(None, notes)),
        )

    def _usage(self, folder: Path | None, ecosystem: Ecosystem, comparison: _Comparison) -> Usage:
        if folder is None:
            return Usage()
        return read_usage(folder, ecosystem, comparison.old_names, self._library.settings.environ)


def _compare(old: Index, new: Index, ecosystem: Ecosystem) -> _Comparison:
    old_symbols = old.symbols()
    changes = compare_apis(old_symbols, new.symbols(), "python" if ecosystem is Ecosystem.PYPI else "ts")
    # What is nearest the top of a package is the most used.
    changes.sort(key=lambda change: (_KINDS.index(change.kind), change.name.replace("/", ".").count(".")))
    return _Comparison(changes, ApiNames(old_symbols))


def _is_asked(change: ApiChange, query: str, usage: Usage) -> bool:
    """An internal name matters only to those who use it, or ask for it by name."""
    return bool(usage.places(change)) or (bool(query) and own_name(change.name) in query.replace(".", " ").split())


def _about(query: str, changes: list[ApiChange], old: Index, new: Index) -> list[ApiChange]:
    """Those with the most of the query's words in their names, their message or the changelog's sentence."""
    if not query.strip():
        return changes
    words = [word for word in tokens(query.lower())[:_QUERY_WORDS] if word not in STOP_WORDS] or [query.lower().strip()]
    explained = explain(changes, old, new) if len(changes) <= _MOST_EXPLAINED_FOR_QUERY else changes
    patterns = [_pattern_of(word) for word in words]
    scores = []
    for change in explained:
        sentence = change.explanation.sentence if change.explanation else ""
        names = (name + "." + change.parameter for name in (change.name, *change.other_names))
        said = " ".join([change.kind, *names, change.replacement, change.message, sentence])
        scores.append(sum(bool(pattern.search(said)) for pattern in patterns))
    best = max(scores, default=0)
    return [change for change, score in zip(changes, scores, strict=True) if score and score == best]


def _pattern_of(word: str) -> re.Pattern[str]:
    """A short word must start a word of the name: "ip" is in IpVersion, and not in Pipeline."""
    start = _WORD_START if len(word) <= _SHORT_WORD else ""
    return re.compile(f"{start}(?i:{re.escape(word)}|{re.escape(stem(word))})")


def _entries(changes: Sequence[ApiChange], usage: Usage) -> list[Entry]:
    touching = []
    groups: dict[object, list[ApiChange]] = {}
    for change in changes:
        if places := usage.places(change):
            touching.append(Entry(change, places=places))
        else:
            subject = change.parameter or (change.kind is not ChangeKind.ADDED and change.name)
            key = (change.kind, subject, change.before, change.after, change.replacement, change.message)
            groups.setdefault(key, []).append(change)
    touching.sort(key=lambda entry: (_is_now_unset(entry.change), all(place.is_guess for place in entry.places)))
    return touching + [
        Entry(group[start], tuple(change.name for change in group[start + 1 : start + _NAMES_IN_ENTRY]))
        for group in groups.values()
        for start in range(0, len(group), _NAMES_IN_ENTRY)
    ]


def _is_now_unset(change: ApiChange) -> bool:
    """A default that became None is mostly the old one, now chosen further in."""
    return change.kind is ChangeKind.DEFAULT and change.after == "None"


def _part_of(entries: list[Entry], part: int) -> tuple[list[Entry], list[Entry], int]:
    """Its entries, those after it, and how many parts there are."""
    starts = [0, *range(FIRST_PART, len(entries), LATER_PARTS)]
    if not 1 <= part <= len(starts):
        raise RequestError(f"There is no part {part}. The last is {len(starts)}.")
    end = starts[part] if part < len(starts) else len(entries)
    return entries[starts[part - 1] : end], entries[end:], len(starts)


def _unread_note(files: list[str]) -> str:
    if not files:
        return ""
    return f"{len(files):,} of the project's files were too large, closed or too many to read, such as {files[0]}."
