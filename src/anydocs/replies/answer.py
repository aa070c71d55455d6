"""answer_question: the docs' own sentences, each with its citation."""

from anydocs.api.snapshot import Snapshot
from anydocs.replies.labels import edition_label
from anydocs.replies.reply import Reply
from anydocs.replies.search import run_search
from anydocs.search import excerpts
from anydocs.search.filters import Filters
from anydocs.search.refs import ref_of
from anydocs.text.links import public_url

_ANSWER_BYTES = 900
_CITED_HITS = 3


def answer_question(snapshot: Snapshot, question: str, source: str = "") -> Reply:
    result, note = run_search(snapshot, question, source, limit=8, filters=Filters())
    hits = [] if result.weak else result.hits[: max(_CITED_HITS, result.compared)]
    chosen = excerpts.choose([[hit] for hit in hits], result.query, _ANSWER_BYTES, leaders=result.compared)
    lines, citations = [], []
    for hit in hits:
        if places := chosen[hit]:
            page, section, _ = hit.place
            ref, url = ref_of(hit.index.label.id, hit.place), public_url(page.url, section.anchor)
            quotes = [hit.units[place].text for place in sorted(places)]
            lines += [" ".join(filter(None, (f"{ref} ", url, edition_label(hit.index, page)))).rstrip()]
            lines += [f"  {quote}" for text in quotes for quote in text.split("\n") if quote.strip()]
            citations.append({"ref": ref, "url": url, "quotes": quotes})
    lines = lines or ["Not found: these docs do not seem to answer that."]
    return Reply("\n".join([*lines, note]).rstrip(), lambda: {"citations": citations}, found=bool(citations))
