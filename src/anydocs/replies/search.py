"""search_docs"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.library.snapshot import Snapshot
from anydocs.replies.labels import edition_label, page_details, shortened
from anydocs.replies.notes import note_line
from anydocs.replies.reply import Reply
from anydocs.search import excerpts
from anydocs.search.engine import Result, Search
from anydocs.search.filters import Filters
from anydocs.search.query import checked
from anydocs.search.ranking import Hit
from anydocs.search.refs import ref_of
from anydocs.text.links import public_url

DEFAULT_LIMIT = 8
MAX_LIMIT = 30
REPLY_BYTES = 1980
MIN_EXCERPT_BYTES = 700
_LABEL_CHARS = 70
_PER_PAGE = 2


def search_docs(
    snapshot: Snapshot,
    query: str,
    source: str = "",
    limit: int = DEFAULT_LIMIT,
    code: str = "",
    version: str = "",
    locale: str = "",
    tag: str = "",
) -> Reply:
    if limit < 1:
        raise RequestError(f"`limit` is {limit}; it must be from 1 to {MAX_LIMIT}.")
    limit = min(limit, MAX_LIMIT)
    result, note = run_search(snapshot, query, source, limit=limit, filters=Filters(version, locale, code), tag=tag)
    hits = listed_hits(result, limit)
    refs = [ref_of(hit.index.summary.id, hit.place) for hit in hits]
    quoted = _excerpts(result, hits, REPLY_BYTES - len(note) - sum(len(ref.encode()) + 1 for ref in refs), bool(code))
    hits = hits[: len(quoted)]
    lines = [note] if note else []
    for hit, ref, excerpt in zip(hits, refs, quoted, strict=False):
        label = " ".join(filter(None, (_heading(hit) if excerpt else "", edition_label(hit.index, hit.place.page))))
        lines += [f"{ref}  {label}".rstrip(), *(f"  {line}" for line in excerpt)]
    if not hits:
        examples = f" among the {shortened(code, 30)} examples" if code else ""
        lines.append(f"Nothing matched{examples}. Try other words, or grep_docs for an exact string.")

    def details() -> dict[str, Any]:
        rows = [_details(hit, ref, excerpt) for hit, ref, excerpt in zip(hits, refs, quoted, strict=False)]
        return {"query": query, "note": note.removeprefix("NOTE: "), "weak": result.weak, "hits": rows}

    return Reply("\n".join(lines), details, found=bool(hits))


def run_search(
    snapshot: Snapshot, query: str, source: str, *, limit: int, filters: Filters, tag: str = ""
) -> tuple[Result, str]:
    """The result and its NOTE line, if it needs one."""
    text = checked(query)
    indexes = _fitting(snapshot.indexes(source, tag=tag), filters)
    result = Search(text, indexes, snapshot.names, snapshot.embedder(indexes), filters, limit).run()
    return result, note_line(result, snapshot, text, indexes, scoped=bool(source or tag))


def listed_hits(result: Result, limit: int) -> list[Hit]:
    """A page has at most two places, unless the list would otherwise be short."""
    taken: Counter[tuple[str, int]] = Counter()
    hits, spare = [], []
    for hit in result.hits:
        page = hit.index.summary.id, hit.place.page.id
        taken[page] += 1
        (hits if taken[page] <= _PER_PAGE else spare).append(hit)
    return (hits + spare)[:limit]


def _fitting(indexes: Sequence[Index], filters: Filters) -> list[Index]:
    if fitting := [index for index in indexes if filters.fits(index.summary)]:
        return fitting
    wrong_version = not any(Filters(version=filters.version).fits(index.summary) for index in indexes)
    kind, name = ("version", filters.version) if wrong_version else ("locale", filters.locale)
    known = dict.fromkeys(n for i in indexes for n in (i.summary.versions if wrong_version else i.summary.locales or ["en"]))
    choices = f"The {kind}s are {', '.join(list(known)[:40])}." if known else "These docs have one version; leave it out."
    raise RequestError(f"There is no {kind} {name[:50]!r} here. {choices}")


def _excerpts(result: Result, hits: list[Hit], budget: int, code: bool) -> list[list[str]]:
    """The lines to quote for each hit. An identifier's definition stands with little else, so the list may be shorter."""
    name = "" if code or result.compared > 1 else result.query.lone_identifier
    defined = [excerpts.definition(hit, name) for hit in hits[:3]] if name else []
    if defined and defined[0]:
        quoted = [excerpts.excerpt(hit, places, whole=True) for hit, places in zip(hits, defined, strict=False)]
        sizes = [sum(map(len, lines)) for lines in quoted]
        kept = [lines if not n or sum(sizes[: n + 1]) < budget * 2 // 3 else [] for n, lines in enumerate(quoted)]
        return kept + [[] for _ in hits[3:5]]
    chosen = excerpts.choose(hits, result.query, max(budget, MIN_EXCERPT_BYTES), leaders=result.compared, code=code)
    return [excerpts.excerpt(hit, places) for hit, places in zip(hits, chosen, strict=True)]


def _heading(hit: Hit) -> str:
    page, section, _ = hit.place
    if not section.trail:
        return shortened(page.title, _LABEL_CHARS)
    return f"{shortened(page.title, _LABEL_CHARS // 2)} > {shortened(section.heading, _LABEL_CHARS)}"


def _details(hit: Hit, ref: str, excerpt: list[str]) -> dict[str, Any]:
    page, section, _ = hit.place
    found = {"ref": ref, "url": public_url(page.url, section.anchor), "heading": section.trail}
    return found | {"score": round(hit.score, 3), "excerpt": "\n".join(excerpt), "page": page_details(hit.index, page)}
