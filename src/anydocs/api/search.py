"""A query to hits with excerpts, or to cited sentences."""

from collections import Counter
from collections.abc import Sequence

from anydocs.api.notes import search_note
from anydocs.api.pages import page_record
from anydocs.api.results import Answer, Citation, Hit, SearchResult
from anydocs.api.snapshot import Snapshot
from anydocs.catalog.ref import Ref
from anydocs.errors import NotReadyError, RequestError
from anydocs.index.reader import Index
from anydocs.search import excerpts, reading
from anydocs.search.engine import Result, Search
from anydocs.search.filters import Filters
from anydocs.search.grouping import in_page_order, listed
from anydocs.search.query import checked
from anydocs.search.refs import passage_ref
from anydocs.text.links import public_url

DEFAULT_LIMIT = 8
MAX_LIMIT = 30
RESULT_BYTES = 1980  # for the note, the refs and the excerpts together: about 500 tokens
MIN_EXCERPT_BYTES = 700
_NOTE_LABEL_BYTES = len("NOTE: ")
_DEFINITION_HITS = 5
_ANSWER_BYTES = 900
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
    chosen = excerpts.choose([[hit] for hit in hits], result.query, _ANSWER_BYTES, leaders=result.compared)
    citations = []
    for hit in hits:
        if quotes := tuple(hit.units[number].text for number in sorted(chosen[hit])):
            page, section, _ = hit.place
            citations.append(
                Citation(_ref(hit), public_url(page.url, section.anchor), quotes, page_record(hit.index, page))
            )
    return Answer(tuple(citations), note)


def run_search(
    snapshot: Snapshot, query: str, source: str, *, limit: int, filters: Filters, tag: str = ""
) -> tuple[Result, str]:
    """The ranked passages, and their note if they need one."""
    text = checked(query)
    indexes = _fitting(snapshot.indexes(source, tag=tag), filters)
    engine = Search(text, indexes, snapshot.names, snapshot.embedder(indexes), filters, limit)
    result = engine.in_each() if source and len(indexes) > 1 else engine.run()
    return result, search_note(result, snapshot, text, scoped=bool(source or tag))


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
    raise RequestError(f"There is no {kind} {name[:50]!r} here. {choices}")


def _hits(result: Result, limit: int, budget: int) -> list[Hit]:
    name = "" if result.query.code or result.compared > 1 else result.query.lone_identifier
    if name and result.hits and excerpts.definition(result.hits[0], name):
        return _definitions(result.hits[: min(limit, _DEFINITION_HITS)], name, budget * 2 // 3)
    groups = listed(result.hits, limit)
    refs = [_ref(in_page_order(group)[0]) for group in groups]
    budget -= sum(len(f"{ref}\n".encode()) for ref in refs)
    chosen = excerpts.choose(groups, result.query, max(budget, MIN_EXCERPT_BYTES), leaders=result.compared)
    hits = []
    for group, ref in zip(groups, refs, strict=True):
        lines = [line for hit in in_page_order(group) for line in excerpts.excerpt(hit, chosen[hit])]
        hits.append(_record(group[0], ref, lines))
    return hits


def _definitions(ranked: list[reading.Hit], name: str, budget: int) -> list[Hit]:
    """An identifier gets its whole row or definition, and little else."""
    hits: list[Hit] = []
    for hit in ranked:
        lines = excerpts.excerpt(hit, excerpts.definition(hit, name), whole=True)
        budget -= sum(len(line.encode()) for line in lines)
        if hits and budget <= 0:
            lines = []
        hits.append(_record(hit, _ref(hit), lines))
    return hits


def _ref(hit: reading.Hit) -> Ref:
    return passage_ref(hit.index.label.id, hit.place)


def _record(hit: reading.Hit, ref: Ref, excerpt: list[str]) -> Hit:
    page, section, _ = hit.place
    return Hit(
        ref=ref,
        url=public_url(page.url, section.anchor),
        heading=section.heading,
        trail=section.trail,
        score=hit.score,
        excerpt=tuple(excerpt),
        page=page_record(hit.index, page),
    )


def _languages(indexes: Sequence[Index]) -> tuple[str, ...]:
    counts = Counter[str]()
    for index in indexes:
        counts.update(index.languages())
    return tuple(name for name, _ in counts.most_common(_LANGUAGES_NAMED))
