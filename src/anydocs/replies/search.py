"""The reply of search_docs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from anydocs.replies.labels import edition_labels, named_line, page_details
from anydocs.replies.reply import Line, Name, Note, Reply
from anydocs.text.links import loose_key
from anydocs.text.safe import shortened

if TYPE_CHECKING:
    from anydocs.api.results import Hit, SearchResult
    from anydocs.catalog.ref import Ref

_LABEL_CHARS = 70
_LANGUAGE_CHARS = 30


def search_reply(result: SearchResult) -> Reply:
    lines: list[Line] = [[Note(result.note)]] if result.note else []
    titled: set[Ref] = set()
    for hit, edition in zip(result.hits, edition_labels(hit.page for hit in result.hits), strict=True):
        is_known = hit.page.ref in titled or (titled and _path_says_title(hit))
        heading = _entry_label(hit) if hit.symbol else _heading(hit, with_title=bool(hit.excerpt) and not is_known)
        lines.append(named_line(Name(str(hit.ref), hit.url), heading, edition))
        if hit.excerpt:
            titled.add(hit.page.ref)
        lines += [[f"  {line}"] for line in hit.excerpt]
    if not result.hits:
        lines.append([_nothing_matched(result)])

    def details() -> dict[str, Any]:
        hits = [_details(hit) for hit in result.hits]
        return {"query": result.query, "note": result.note, "weak": result.weak, "hits": hits}

    return Reply(lines, details, found=bool(result.hits))


def _nothing_matched(result: SearchResult) -> str:
    if not result.code:
        return "Nothing matched. Try other words, or grep_docs for an exact string."
    choices = ", ".join(result.code_choices) or "none"
    return f"Nothing matched among the {shortened(result.code, _LANGUAGE_CHARS)} examples. `code` may be: {choices}."


def _path_says_title(hit: Hit) -> bool:
    return loose_key(hit.page.path.rpartition("/")[2]) in loose_key(hit.page.title)


def _entry_label(hit: Hit) -> str:
    """Its ref mostly has its name already."""
    name = "" if hit.page.path.endswith(f"/{hit.symbol}") else hit.symbol
    heading = shortened(hit.heading, _LABEL_CHARS) if hit.trail and hit.heading != hit.symbol else ""
    label = " > ".join(filter(None, [name, heading]))
    return f"{label} [deprecated]".lstrip() if hit.deprecated else label


def _heading(hit: Hit, *, with_title: bool) -> str:
    if not hit.trail:
        return shortened(hit.page.title, _LABEL_CHARS)
    title = shortened(hit.page.title, _LABEL_CHARS // 2) if with_title else ""
    return " > ".join(filter(None, [title, hit.release, shortened(hit.heading, _LABEL_CHARS)]))


def _details(hit: Hit) -> dict[str, Any]:
    return {
        "ref": str(hit.ref),
        "url": hit.url,
        "heading": hit.trail,
        "score": round(hit.score, 3),
        "excerpt": "\n".join(hit.excerpt),
        "page": page_details(hit.page),
    }
