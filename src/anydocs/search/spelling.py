"""Words that the docs never use, and what they may be typos of."""

import re
from collections.abc import Callable, Collection, Sequence

from anydocs.index.reader import Index
from anydocs.search.query import Query, Word
from anydocs.text.words import is_identifier, is_unspaced, stem, token_terms

_SHORTEST = 5
_TWO_EDITS_FROM = 10
_MOST_CORRECTED = 3


def unknown_words(query: Query, known: Collection[str]) -> list[Word]:
    return [word for word in query.words if not word.incidental and _is_unknown(word, known)]


def corrections(words: Sequence[Word], indexes: Sequence[Index], is_ordinary: Callable[[str], bool]) -> dict[str, str]:
    """The docs' spelling of each of the unknown `words` that is a slip away from one. Ordinary words are no typos."""
    found = {}
    for token in [w.token for w in words if len(w.token) >= _SHORTEST and not is_ordinary(w.token)][:_MOST_CORRECTED]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        edits = 1 + (len(token) >= _TWO_EDITS_FROM and is_identifier(token))
        spellings = [word for index in indexes for word in index.spellings(len(token) - edits, len(token) + edits)]
        lowered = " ".join(spellings).lower().split(" ")
        if not any(map(str.isdigit, token)) and (
            nearest := process.extractOne(token.lower(), lowered, scorer=OSA.distance, score_cutoff=edits)
        ):
            spelling = spellings[nearest[2]]
            if _is_slip(token.lower(), spelling.lower()) and token_terms(spelling):
                found[token] = spelling
    return found


def _is_slip(typed: str, spelling: str) -> bool:
    """Another first letter usually makes another word or name, unless two letters only changed places."""
    return typed != spelling and (typed[0] == spelling[0] or sorted(typed) == sorted(spelling))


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
