"""search_docs"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from anydocs.api.snapshot import Snapshot
from anydocs.errors import NotReadyError, RequestError
from anydocs.index.reader import Index
from anydocs.replies.labels import edition_label, page_details, shortened
from anydocs.replies.notes import note_line
from anydocs.replies.reply import Reply
from anydocs.search import excerpts
from anydocs.search.engine import Result, Search
from anydocs.search.filters import Filters
from anydocs.search.grouping import in_page_order, listed
from anydocs.search.query import checked
from anydocs.search.reading import Hit
from anydocs.search.refs import ref_of
from anydocs.text.links import public_url

DEFAULT_LIMIT = 8
MAX_LIMIT = 30
REPLY_BYTES = 1980
MIN_EXCERPT_BYTES = 700
_LABEL_CHARS = 70
_HITS_FOR_A_DEFINITION = 5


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
    entries = _entries(result, limit, REPLY_BYTES - len(note))
    if not (entries or source) and snapshot.pending_notice:
        raise NotReadyError(f"Nothing matched in the sources that are here. {snapshot.pending_notice}")
    lines = [note] if note else []
    for hit, ref, excerpt in entries:
        label = " ".join(filter(None, (_heading(hit) if excerpt else "", edition_label(hit.index, hit.place.page))))
        lines += [f"{ref}  {label}".rstrip(), *(f"  {line}" for line in excerpt)]
    if not entries:
        lines.append(_nothing(snapshot.indexes(source, tag=tag), code))

    def details() -> dict[str, Any]:
        rows = [_details(*entry) for entry in entries]
        return {"query": query, "note": note.removeprefix("NOTE: "), "weak": result.weak, "hits": rows}

    return Reply("\n".join(lines), details, found=bool(entries))


def run_search(
    snapshot: Snapshot, query: str, source: str, *, limit: int, filters: Filters, tag: str = ""
) -> tuple[Result, str]:
    """The result and its NOTE line, if it needs one."""
    text = checked(query)
    indexes = _fitting(snapshot.indexes(source, tag=tag), filters)
    search = Search(text, indexes, snapshot.names, snapshot.embedder(indexes), filters, limit)
    result = search.in_each() if source and len(indexes) > 1 else search.run()
    return result, note_line(result, snapshot, text, scoped=bool(source or tag))


def _fitting(indexes: Sequence[Index], filters: Filters) -> list[Index]:
    if fitting := [index for index in indexes if filters.fits(index.summary)]:
        return fitting
    wrong_version = not any(Filters(version=filters.version).fits(index.summary) for index in indexes)
    kind, name = ("version", filters.version) if wrong_version else ("locale", filters.locale)
    known = dict.fromkeys(
        n for i in indexes for n in (i.summary.versions if wrong_version else i.summary.locales or ["en"])
    )
    choices = (
        f"The {kind}s are {', '.join(list(known)[:40])}." if known else "These docs have one version; leave it out."
    )
    raise RequestError(f"There is no {kind} {name[:50]!r} here. {choices}")


def _entries(result: Result, limit: int, budget: int) -> list[tuple[Hit, str, list[str]]]:
    """Each line of the list: its best hit, its ref, and the lines that it quotes."""
    name = "" if result.query.code or result.compared > 1 else result.query.lone_identifier
    if name and result.hits and excerpts.definition(result.hits[0], name):
        return _definitions(result.hits[: min(limit, _HITS_FOR_A_DEFINITION)], name, budget * 2 // 3)
    groups = listed(result.hits, limit)
    refs = [ref_of(group[0].index.label.id, in_page_order(group)[0].place) for group in groups]
    budget = max(budget - sum(len(ref.encode()) + 1 for ref in refs), MIN_EXCERPT_BYTES)
    chosen = excerpts.choose(groups, result.query, budget, leaders=result.compared)
    quoted = ([line for hit in in_page_order(group) for line in excerpts.excerpt(hit, chosen[hit])] for group in groups)
    return [(group[0], ref, lines) for group, ref, lines in zip(groups, refs, quoted, strict=True)]


def _definitions(hits: list[Hit], name: str, budget: int) -> list[tuple[Hit, str, list[str]]]:
    """An identifier gets its whole row or definition, and little else."""
    entries = []
    for hit in hits:
        lines = excerpts.excerpt(hit, excerpts.definition(hit, name), whole=True)
        budget -= sum(len(line.encode()) for line in lines)
        entries.append((hit, ref_of(hit.index.label.id, hit.place), lines if budget > 0 or hit is hits[0] else []))
    return entries


def _nothing(indexes: Sequence[Index], code: str) -> str:
    if not code:
        return "Nothing matched. Try other words, or grep_docs for an exact string."
    languages = sum((Counter(index.languages()) for index in indexes), Counter[str]())
    choices = ", ".join(name for name, _ in languages.most_common(15)) or "none"
    return f"Nothing matched among the {shortened(code, 30)} examples. `code` may be: {choices}."


def _heading(hit: Hit) -> str:
    page, section, _ = hit.place
    if not section.trail:
        return shortened(page.title, _LABEL_CHARS)
    return f"{shortened(page.title, _LABEL_CHARS // 2)} > {shortened(section.heading, _LABEL_CHARS)}"


def _details(hit: Hit, ref: str, excerpt: list[str]) -> dict[str, Any]:
    page, section, _ = hit.place
    found = {"ref": ref, "url": public_url(page.url, section.anchor), "heading": section.trail}
    return found | {"score": round(hit.score, 3), "excerpt": "\n".join(excerpt), "page": page_details(hit.index, page)}
