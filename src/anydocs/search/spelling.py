"""Words that the docs never use, and what they may be typos of."""

import re
from collections.abc import Callable, Collection, Sequence

from anydocs.index.reader import Index
from anydocs.search.query import Query, Word
from anydocs.text.words import is_identifier, is_unspaced, stem, token_terms

# Set by judgement.
_SHORTEST = 5  # letters; a shorter word is one edit from too many others
_TWO_EDITS_FROM = 10  # letters of an identifier
_MOST_CORRECTED = 3
_DERIVED = re.compile(r"(?:s|ed|ing|ly|able|less|er)$|^(?:pre|sub|re|un)|-")


def unknown_words(query: Query, known: Collection[str]) -> list[Word]:
    return [word for word in query.words if not word.incidental and _is_unknown(word, known)]


def is_derived(token: str) -> bool:
    """Whether it has an affix or a hyphen, as words have more often than names."""
    return token.islower() and bool(_DERIVED.search(token))


def corrections(words: Sequence[Word], indexes: Sequence[Index], is_ordinary: Callable[[str], bool]) -> dict[str, str]:
    """The docs' spelling of each of the unknown `words` that is a slip away from one. Ordinary words are no typos."""
    suspects = [word.token for word in words if len(word.token) >= _SHORTEST and not is_ordinary(word.token)]
    return {token: found for token in suspects[:_MOST_CORRECTED] if (found := _correction(token, indexes))}


def _correction(token: str, indexes: Sequence[Index]) -> str | None:
    if any(map(str.isdigit, token)):  # another number is another name
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 2 if len(token) >= _TWO_EDITS_FROM and is_identifier(token) else 1
    spellings = [word for index in indexes for word in index.spellings(len(token) - edits, len(token) + edits)]
    lowered = " ".join(spellings).lower().split(" ")  # quicker than word by word
    nearest = process.extractOne(token.lower(), lowered, scorer=OSA.distance, score_cutoff=edits)
    if nearest is None:
        return None
    _, _, position = nearest
    spelling = spellings[position]
    return spelling if _is_slip(token.lower(), spelling.lower()) and token_terms(spelling) else None


def _is_slip(typed: str, spelling: str) -> bool:
    """Another first letter, or another letter in a short word, makes another word, unless two only changed places."""
    if len(typed) == len(spelling) == _SHORTEST or typed[0] != spelling[0]:
        return typed != spelling and sorted(typed) == sorted(spelling)
    return typed != spelling


def _is_unknown(word: Word, known: Collection[str]) -> bool:
    if word.term in known or not any(map(str.isalpha, word.token)):
        return False
    if is_unspaced(word.token):
        return not any(term in known for term, weight in word.terms if weight == 1)
    parts = [term for term, _ in word.terms[1:]]
    if word.identifier:  # `--max-turns` may be written `max-turns`, and `a.b` as `b` under `a`
        named = re.split(r"[.:]", word.term.lstrip("-./$@"))
        return not all(name in known or stem(name) in known for name in named)
    return not parts or not all(part in known for part in parts)
