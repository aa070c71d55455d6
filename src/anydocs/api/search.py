"""A query to hits with excerpts, or to cited sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from anydocs.api.notes import search_note, sources_meant
from anydocs.api.pages import page_record
from anydocs.api.release_answer import release_answer
from anydocs.api.results import Answer, Citation, Hit, SearchResult
from anydocs.api.snapshot import OTHER_PACKAGES, Snapshot
from anydocs.changes.question import may_ask
from anydocs.changes.releases import pages_of_changes, release_in_trail
from anydocs.errors import NotReadyError, RequestError
from anydocs.index.reader import Index
from anydocs.index.rows import PageRow, SectionRow
from anydocs.search.engine import Result, Search
from anydocs.search.excerpts.choice import Selection, choose, definition, entry_opening
from anydocs.search.filters import Filters
from anydocs.search.grouping import listed
from anydocs.search.names import Entry
from anydocs.search.query import checked
from anydocs.search.refs import passage_ref
from anydocs.text.editions.names import edition_named
from anydocs.text.links import public_url

DEFAULT_LIMIT = 8
MAX_LIMIT = 30
RESULT_BYTES = 3700  # at most, for the note, the refs and the excerpts together: about 900 tokens
MIN_EXCERPT_BYTES = 2000
_WEAK_EXCERPT_BYTES = 900  # enough to judge hits that are likely beside the point
_REF_LINE_BYTES = 80
_ALWAYS_LISTED = 3  # below these, a hit with no excerpt goes if its page is listed already, unless many were asked for
_DEFINITIONS_BYTES = 1300
_NOTE_LABEL_BYTES = len("NOTE: ")
_DEFINITION_HITS = 5
_BESIDE_ENTRY_BYTES = 700
_ANSWER_BYTES = 1600
_CITED_HITS = 3
_EDITIONS_NAMED = 40
_LANGUAGES_NAMED = 15
_NO_FILTERS = Filters()


def search(
    snapshot: Snapshot,
    query: str,
    source: str = "",
    *,
    limit: int = DEFAULT_LIMIT,
    filters: Filters = _NO_FILTERS,
    tag: str = "",
) -> SearchResult:
    if limit < 1:
        raise RequestError(f"`limit` is {limit}; it must be from 1 to {MAX_LIMIT}.")
    limit = min(limit, MAX_LIMIT)
    result, note = run_search(snapshot, query, source, limit=limit, filters=filters, tag=tag)
    budget = RESULT_BYTES - _NOTE_LABEL_BYTES - len(note) if note else RESULT_BYTES
    hits = _hits(result, limit, budget)
    if not (hits or source) and snapshot.pending_notice:
        raise NotReadyError(f"Nothing matched in the sources that are here. {snapshot.pending_notice}")
    choices = _languages(snapshot.indexes(source, tag=tag)) if filters.code and not hits else ()
    return SearchResult(query, tuple(hits), note, weak=result.weak, code=filters.code, code_choices=choices)


def answer(snapshot: Snapshot, question: str, source: str = "") -> Answer:
    result, note = run_search(snapshot, question, source, limit=DEFAULT_LIMIT, filters=_NO_FILTERS)
    hits = [] if result.weak else result.hits[: max(_CITED_HITS, result.compared)]
    citations = []
    for selection in choose(listed(hits, len(hits)), result.query, _ANSWER_BYTES, leaders=result.compared):
        if selection.units:
            hit = _record(selection)
            citations.append(Citation(hit.ref, hit.url, hit.excerpt, hit.page))
    return Answer(tuple(citations), note)


def run_search(
    snapshot: Snapshot, query: str, source: str, *, limit: int, filters: Filters, tag: str = ""
) -> tuple[Result, str]:
    """The ranked passages, and their note if they need one."""
    text = checked(query)
    indexes = snapshot.indexes(source, tag=tag)
    if of_version := _wholly_of(indexes, filters.version):
        indexes, filters = of_version, replace(filters, version="")
    indexes = _fitting(indexes, filters)
    engine = Search(text, indexes, snapshot.names, snapshot.embedder(indexes), filters, limit)
    result = engine.in_each() if source and len(indexes) > 1 else engine.run()
    result = engine.with_entries(result)
    meant = sources_meant(result, snapshot, text, indexes)
    on_releases = None
    if filters == _NO_FILTERS and may_ask(text):
        is_guess = len(indexes) > 1 and not snapshot.names.mentions(text)
        if about := release_answer(result, text, meant, is_guess=is_guess):
            result, on_releases = about
    return result, search_note(result, snapshot, text, meant, scoped=bool(source or tag), on_releases=on_releases)


def _wholly_of(indexes: Sequence[Index], version: str) -> list[Index]:
    """The packages of that version, unless a source that holds several versions has it."""
    if not version or any(Filters(version=version).fits(index.summary) for index in indexes):
        return []
    single = [index for index in indexes if index.label.version and not index.summary.versions]
    return [index for index in single if edition_named(version, (index.label.version,)) is not None]


def _fitting(indexes: Sequence[Index], filters: Filters) -> list[Index]:
    if fitting := [index for index in indexes if filters.fits(index.summary)]:
        return fitting
    if any(Filters(version=filters.version).fits(index.summary) for index in indexes):
        kind, name = "locale", filters.locale
        known = [locale for index in indexes for locale in index.summary.locales or ["en"]]
    else:
        kind, name = "version", filters.version
        known = [version for index in indexes for version in index.summary.versions]
    named = ", ".join(list(dict.fromkeys(known))[:_EDITIONS_NAMED])
    choices = f"The {kind}s are {named}." if known else "These docs have one version; leave it out."
    if len(indexes) == 1 and indexes[0].label.version and not known:
        choices = f"These docs are of {indexes[0].label.version}. {OTHER_PACKAGES}"
    raise RequestError(f"There is no {kind} {name[:50]!r} here. {choices}")


def _hits(result: Result, limit: int, budget: int) -> list[Hit]:
    if result.entry:
        return _entry_and_others(result, result.entry, limit)
    name = "" if result.query.code or result.compared > 1 else result.query.lone_identifier
    if name and result.hits and (first := definition(result.hits[0], name)).units:
        others = [definition(hit, name) for hit in result.hits[1 : min(limit, _DEFINITION_HITS)]]
        selections = _within(_DEFINITIONS_BYTES, [first, *others])
    else:
        groups = listed(result.hits, limit)
        budget = max(budget - len(groups) * _REF_LINE_BYTES, MIN_EXCERPT_BYTES)
        if result.weak and result.compared == 1:
            budget = _WEAK_EXCERPT_BYTES
        selections = choose(groups, result.query, budget, leaders=result.compared)
    hits: list[Hit] = []
    for hit in map(_record, selections):
        is_on_listed_page = any(hit.page.ref == earlier.page.ref for earlier in hits)
        if hit.excerpt or len(hits) < _ALWAYS_LISTED or limit > DEFAULT_LIMIT or not is_on_listed_page:
            hits.append(hit)
    return hits


def _entry_and_others(result: Result, entry: Entry, limit: int) -> list[Hit]:
    opening = entry_opening(result.hits[0], entry)
    first = _record(opening)
    first = replace(first, symbol=entry.name, deprecated=first.deprecated or entry.symbol.deprecated is not None)
    elsewhere = [hit for hit in result.hits[1:] if hit.place.page != entry.page]
    groups = listed(elsewhere, min(limit, _DEFINITION_HITS) - 1)
    others = choose(groups, result.query, _BESIDE_ENTRY_BYTES) if groups else []
    return [first, *map(_record, others)]


def _within(budget: int, definitions: list[Selection]) -> list[Selection]:
    """An identifier gets its whole row or definition, and little else."""
    for selection in definitions:
        budget -= selection.cost_of(selection.units)
        if budget <= 0 and selection is not definitions[0]:
            selection.units.clear()
    return definitions


def _record(selection: Selection) -> Hit:
    best = selection.group[0]
    page, section, _ = best.place
    facts = best.index.entry_facts[page.id]
    return Hit(
        ref=passage_ref(best.index.label.id, selection.start),
        url=public_url(page.url, section.anchor),
        heading=section.heading,
        trail=section.trail,
        score=best.score,
        excerpt=tuple(selection.lines()),
        page=page_record(best.index, page),
        symbol=_symbol_at(page, section) if facts["entry"] else "",
        deprecated=bool(facts["deprecated"]),
        release=_release_above(best.index, page, section),
    )


def _release_above(index: Index, page: PageRow, section: SectionRow) -> str:
    release = release_in_trail(section.trail.rpartition(" > ")[0])
    return release if release and pages_of_changes(index)[page.id] else ""


def _symbol_at(page: PageRow, section: SectionRow) -> str:
    """A member that has no page of its own has its full name as a heading."""
    heading = section.trail.partition(" > ")[0]
    return heading if "." in heading and heading.startswith(page.title) else page.title


def _languages(indexes: Sequence[Index]) -> tuple[str, ...]:
    counts = Counter[str]()
    for index in indexes:
        counts.update(index.languages())
    return tuple(name for name, _ in counts.most_common(_LANGUAGES_NAMED))
