"""How well hits match a query in a script that neither the model nor the stemmer knows, such as Chinese or Cyrillic."""

from collections.abc import Sequence

from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.text.words import is_unspaced, script_of

# Set by judgement.
_LEADING_HITS = 3
_LONE_CHARACTER = 0.4  # what a character counts for, if it is found without either neighbour
_LETTERS_A_CHARACTER = 3  # a character of Chinese says as much as these
_MOST_LETTERS = 6  # a longer word says no more
_SHORTEST_ROOT = 4  # letters; shorter words are mostly grammar
_LONGEST_ENDING = 3
_LEAST_LETTERS_SHOWN = 10  # fewer of a script in a passage are a sample, and not its language


def answered_in_own_script(query: Query, hits: Sequence[Hit]) -> bool:
    """Whether the query has words in such a script, and a leading hit is written in it."""
    scripts = {script_of(word.token) for word in query.words if not word.token.isascii()} - {"Latin"}
    return bool(scripts) and any(
        sum(script_of(letter) in scripts for letter in hit.place.passage.text) >= _LEAST_LETTERS_SHOWN
        for hit in hits[:_LEADING_HITS]
    )


def letters_found(query: Query, hits: Sequence[Hit]) -> float:
    """The largest part of the query that one of the leading hits has."""
    return max(_part_found(query, hit.searchable.decode()) for hit in hits[:_LEADING_HITS])


def _part_found(query: Query, text: str) -> float:
    found = whole = 0.0
    for word in query.words:
        token = word.token.lower()
        if is_unspaced(token):
            # Hiragana spell Japanese grammar.
            telling = [n for n, character in enumerate(token) if script_of(character) != "Hiragana"]
            whole += len(telling) * _LETTERS_A_CHARACTER
            found += sum(_character_found(token, n, text) for n in telling) * _LETTERS_A_CHARACTER
        elif token.isascii() or len(token) >= _SHORTEST_ROOT:
            size = min(len(token), _MOST_LETTERS)
            root = token[: max(_SHORTEST_ROOT, len(token) - _LONGEST_ENDING)]
            whole += size
            found += size if "".join(c if c.isalnum() or not c.isascii() else " " for c in root) in text else 0
    return found / whole if whole else 1


def _character_found(run: str, position: int, text: str) -> float:
    pairs = [run[start : start + 2] for start in (position - 1, position) if 0 <= start < len(run) - 1]
    if any(pair in text for pair in pairs or [run]):
        return 1
    return _LONE_CHARACTER if run[position] in text else 0
