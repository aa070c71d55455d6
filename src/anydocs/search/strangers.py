"""Names in a query that its hits are not about, such as another product's. How a word is written marks it as a name."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.search.query import Query, Word
from anydocs.search.reading import Hit
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.words import stem

# Set by judgement.
_LEADING_HITS = 3
_MOST_WORDS = 14  # a longer query is pasted text or a story, where names are the asker's own
_FEW_KEYWORDS = 3  # the last of so few may be a product, as the first may
_PASSAGES_SAMPLED = 12  # to see how the docs write a word
_FEWEST_NOUN_USES = 3  # in such a sample
_FEW_PASSAGES = 8  # a word in more than these, and
_SMALL_SHARE = 0.01  # in more than this part of all, is one of the docs' own
# How much of the rest of the query a passage needs, to be about a name that it has:
_REST_UNDER_HEADING = 0.4
_REST_IN_TEXT = 0.75
_WORD_CHARACTER = re.compile(r"\w")
_BEFORE_A_WORD = re.compile(r"[\w,] ")
_BEFORE_A_SUBJECT = re.compile(r"\b(?:in|with|using|does)(?= )")
_REQUEST = re.compile(r"\w+ (?:me|my|our|the|an?|all|it)\b|[A-Z][a-z]+ (?:how|what|why)\b(?! (?:to|do))")


def strangers(
    query: Query, hits: Sequence[Hit], *, weak: bool, catalogued: Collection[str], using: Callable[[str], list[Index]]
) -> list[str]:
    """Unless the match is `weak`, only the query's subject counts.

    `catalogued` are known names, in lower case. `using` gives the other docs that have a term.
    """
    if not hits or len(query.words) > _MOST_WORDS:
        return []
    index = hits[0].index
    words = [word for word in query.words if _may_be_name(word) and (weak or is_subject(word.token, query.text))]
    counts = index.frequencies(word.term for word in words)
    most = max(_FEW_PASSAGES, _SMALL_SHARE * index.summary.passages)
    return [
        word.token
        for word in words
        if counts.get(word.term, 0) <= most
        and not is_covered(word.token, query.text, hits)
        and _is_name(word, query.text, catalogued, [index] if word.term in counts else using(word.term))
    ]


def is_covered(name: str, text: str, hits: Sequence[Hit]) -> bool:
    """Whether a leading hit is from a page about `name`, or has it: a subject, with what else was asked."""
    spelled = re.compile(rf"(?<![a-z]){re.escape(name)}(?:s|js)?(?![a-z])", re.I)
    subject = is_subject(name, text)
    for hit in hits[:_LEADING_HITS]:
        page, section, passage = hit.place
        if spelled.search(f"{page.path} {page.title}"):
            return True
        needed = _REST_UNDER_HEADING if spelled.search(section.trail) else _REST_IN_TEXT
        if spelled.search(f"{section.trail} {passage.text}") and (not subject or _rest_held(name, hit) >= needed):
            return True
    return False


def is_typed_as_name(token: str, text: str) -> bool:
    """With a capital that no start of a sentence explains. A word all in capitals is a term more often than a name."""
    if token.upper() == token or token.lower() == token or not token.isascii() or text.istitle():
        return False
    return token[1:].lower() != token[1:] or any(
        _stands_at(token, text, m.end()) for m in _BEFORE_A_WORD.finditer(text)
    )


def is_subject(token: str, text: str) -> bool:
    """Whether it stands where a query names its product: first, last of a few, or as in "in X" and "how does X"."""
    keywords = text.split()
    if len(keywords) <= _FEW_KEYWORDS and keywords[-1:] == [token]:
        return True
    lowered = text.lower()
    places = (before.end() + 1 for before in _BEFORE_A_SUBJECT.finditer(lowered))
    return opens(token, text) or any(_stands_at(token.lower(), lowered, place) for place in places)


def opens(token: str, text: str) -> bool:
    """Whether it is the first word, and not the verb of a request such as "Show me" or "Explain how"."""
    return _stands_at(token, text, 0) and not _REQUEST.match(text)


def _stands_at(token: str, text: str, start: int) -> bool:
    """As a whole word. A pattern made for each word of a query would take far longer to compile than to run."""
    return text.startswith(token, start) and not _WORD_CHARACTER.match(text, start + len(token))


def _may_be_name(word: Word) -> bool:
    is_spelled_so = re.fullmatch(r"[A-Za-z]{3,}\d?(?:\.js)?", word.token) and not word.token.isupper()
    return bool(is_spelled_so) and canonical(word.token) not in PROGRAMMING


def _rest_held(name: str, hit: Hit) -> float:
    rest = [needle for needle in hit.reader.needles if needle.letters.strip() not in name.lower().encode()]
    whole = sum(needle.share for needle in rest)
    return sum(needle.share for needle in rest if needle.letters in hit.searchable) / whole if whole else 1


def _is_name(word: Word, text: str, catalogued: Collection[str], indexes: Iterable[Index]) -> bool:
    if is_typed_as_name(word.token, text):
        return True
    if not (is_subject(word.token, text) or text.endswith(word.token)):
        return False
    return word.token.lower() in catalogued or _is_written_as_name(word, indexes)


def _is_written_as_name(word: Word, indexes: Iterable[Index]) -> bool:
    """Whether the sentences of the first docs that have it give it a capital more often than not."""
    within_sentence = re.compile(rf"(?:\b[a-z]+|\w,)\s((?i:{re.escape(word.token)}))(?![\w(=/-]|\.\w)")
    for index in indexes:
        if spellings := within_sentence.findall(_sample(word.term, index)):
            return sum(spelling[0].isupper() for spelling in spellings) * 2 > len(spellings)
    return False


def is_written_as_noun(token: str, indexes: Iterable[Index]) -> bool:
    """Whether some docs often write it as a common noun: in lower case, after an article."""
    as_noun = re.compile(rf"\b(?:[Aa]n?|[Tt]he) {re.escape(token)}(?![\w(=/-]|\.\w)")
    return any(len(as_noun.findall(_sample(stem(token), index))) >= _FEWEST_NOUN_USES for index in indexes)


def _sample(term: str, index: Index) -> str:
    """The text of a few passages that have the term."""
    if not (packed := index.postings([term]).get(term)):
        return ""
    passages, _ = schema.unpack_postings(packed)
    return "\n".join(index.plain_texts(passages[:_PASSAGES_SAMPLED].tolist()))
