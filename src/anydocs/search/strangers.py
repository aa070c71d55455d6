"""Names in a query that its hits are not about, such as another product's. How a word is written marks it as a name."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.search.query import Query, Word
from anydocs.search.reading import Hit
from anydocs.text.languages import PROGRAMMING, canonical

# Set by judgement.
_LEADING_HITS = 3
_MOST_WORDS = 14  # a longer query is pasted text or a story, where names are the asker's own
_PASSAGES_SAMPLED = 8  # to see how the docs write a word
_FEW_PASSAGES = 8  # a word in more than these, and
_SMALL_SHARE = 0.004  # in more than this part of all, is one of the docs' own
_ANSWERING_COVERAGE = 0.9  # a passage with a name and this much of the query speaks of it to the point
_SETTINGS = ("in", "with", "using", "for", "does", "can")  # the words after which a question names its product


class Stranger(NamedTuple):
    name: str
    mentioned: bool  # a leading hit has it, in passing


def strangers(query: Query, hits: Sequence[Hit], catalogued: Collection[str] = ()) -> list[Stranger]:
    """Only names that the docs do use. `catalogued` are known to be names, in lower case."""
    if not hits or len(query.words) > _MOST_WORDS:
        return []
    index = hits[0].index
    words = [word for word in query.words if _may_be_name(word)]
    counts = index.frequencies(word.term for word in words)
    most = max(_FEW_PASSAGES, _SMALL_SHARE * index.summary.passages)
    rare = [word for word in words if 0 < counts.get(word.term, 0) <= most]
    found = (_as_stranger(word, query, hits[:_LEADING_HITS], catalogued) for word in rare)
    return [stranger for stranger in found if stranger]


def is_typed_as_name(token: str, text: str) -> bool:
    """With a capital that no start of a sentence explains. A word all in capitals is a term more often than a name."""
    if token.isupper() or token.islower() or not token.isascii() or text.istitle():
        return False
    return not token[1:].islower() or bool(re.search(rf"[\w,] {re.escape(token)}(?!\w)", text))


def is_subject(token: str, text: str) -> bool:
    """Whether it stands where a query names its product: first, last, or as in "in X"."""
    name = re.escape(token)
    return bool(re.search(rf"(?:^|\b(?:{'|'.join(_SETTINGS)}) ){name}(?!\w)| {name}$", text, re.I))


def _may_be_name(word: Word) -> bool:
    is_spelled_so = re.fullmatch(r"[A-Za-z]{3,}\d?(?:\.js)?", word.token) and not word.token.isupper()
    return bool(is_spelled_so) and canonical(word.token) not in PROGRAMMING


def _as_stranger(word: Word, query: Query, hits: Sequence[Hit], catalogued: Collection[str]) -> Stranger | None:
    spelled = re.compile(re.escape(word.token), re.I)
    if any(spelled.search(f"{hit.place.page.path} {hit.place.page.title} {hit.place.section.trail}") for hit in hits):
        return None
    holding = [hit for hit in hits if spelled.search(hit.place.passage.text)]
    subject = is_subject(word.token, query.text)
    if holding and (not subject or max(hit.signals.coverage for hit in holding) >= _ANSWERING_COVERAGE):
        return None
    is_name = is_typed_as_name(word.token, query.text) or (
        subject and (word.token.lower() in catalogued or _is_written_as_name(word, hits[0].index))
    )
    return Stranger(word.token, mentioned=bool(holding)) if is_name else None


def _is_written_as_name(word: Word, index: Index) -> bool:
    """Whether the docs' sentences give it a capital more often than not."""
    passages, _ = schema.unpack_postings(index.postings([word.term])[word.term])
    text = "\n".join(index.plain_texts(passages[:_PASSAGES_SAMPLED].tolist()))
    within_sentence = rf"(?:\b[a-z]+ |\w, )((?i:{re.escape(word.token)}))(?![\w(=/-]|\.\w)"
    spellings = re.findall(within_sentence, text)
    return sum(spelling[0].isupper() for spelling in spellings) * 2 > len(spellings)
