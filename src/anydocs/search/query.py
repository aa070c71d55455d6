"""A query as the words, phrases and meaning that are searched. Nothing in it is ever syntax, except quotes."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from anydocs.errors import RequestError
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.safe import printable
from anydocs.text.words import is_identifier, is_unspaced, script_of, stem, token_terms, tokens

MAX_QUERY_CHARS = 20_000
MAX_WORDS = 200
_PART_WEIGHT = 0.5
_PHRASE = re.compile(r'["“]([^"“”\n]{2,200})["”]')
# What differs each time an error is pasted: a path from the root, a URL, an id, a time or a version.
_INCIDENTAL = re.compile(
    r"""(?<![\w.~])(?:[A-Z]:\\|/[\w.-]++/[\w.-]++/|\w{2,8}+://)[^\s'"`]*+
      | \b(?=[\w-]{0,40}\d[\w-]{0,40}\d)(?:[a-z]{2,8}_)?(?:[0-9a-f-]{8,}+|[A-Za-z0-9]{16,}+)\b
      | \b\d[\d:T-]{4,30}:\d\d[\d.]*+Z? | \bv?\d++\.\d++\.\d++[\w.]*+
      | \b\w{1,30}+(?:=\w{1,30}+)?:\d{2,}+\b""",
    re.X,
)
_ASKS_FOR_NEWS = re.compile(
    r"change ?log|release|what.?s new|\bchang(?:ed|es)\b|\bnew in\b|\bv?\d+\.\d+|(?:which|what) version|introduced",
    re.I,
)
_ASKS_FOR_VALUE = re.compile(
    r"\b(?:how (?:many|much|long|large|big|often)|default|max\w*|min\w*|limits?|size|port)\b", re.I
)


class Word(NamedTuple):
    token: str  # as typed
    terms: tuple[tuple[str, float], ...]  # the whole word first, then its parts, each with its weight
    identifier: bool
    incidental: bool

    @property
    def term(self) -> str:
        return self.terms[0][0]


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[Word, ...]
    phrases: tuple[str, ...]
    meaning: str  # what is embedded; empty where the model, which knows only English, has nothing to go on
    languages: frozenset[str]  # of programming, that it names
    wants_news: bool
    wants_value: bool  # a number or a default
    code: str = ""  # only examples are wanted: in this language, or any

    @property
    def weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for word in self.words:
            for term, weight in word.terms:
                weights[term] = max(weights.get(term, 0), weight)
        return weights

    @property
    def lone_identifier(self) -> str:
        return self.words[0].token if len(self.words) == 1 and self.words[0].identifier else ""


def checked(text: str) -> str:
    """One clean line. Raises RequestError for a query that is empty or past the limit."""
    if len(text) > MAX_QUERY_CHARS:
        raise RequestError(
            f"The query has {len(text):,} characters, and the limit is {MAX_QUERY_CHARS:,}. Send its key line."
        )
    if not (line := " ".join(printable(text).split())):
        raise RequestError("The query is empty. Give a question, some keywords or an identifier.")
    return line


def parse_query(text: str) -> Query:
    stable = _INCIDENTAL.sub(" ", text)
    lasting = set(tokens(stable))
    if len(lasting) < 3 or (
        len(lasting) < 12 and _ASKS_FOR_NEWS.search(stable)
    ):  # then the path or the version is the question
        stable, lasting = text, set(tokens(text))
    written = list(dict.fromkeys(tokens(text)))[:MAX_WORDS]
    words = tuple(word for token in written if (word := _word(token, token not in lasting)))
    latin = [token for token in written if token.isascii() or script_of(token) == "Latin"]
    if len(latin) < len(written):
        stable = " ".join(latin) if len(latin) * 2 >= len(written) else ""
    return Query(
        text=text,
        words=words,
        # A long query is pasted text, and its quotes are the program's, not the asker's.
        phrases=tuple(_PHRASE.findall(text)[:4]) if len(tokens(_PHRASE.sub(" ", text))) <= 6 else (),
        meaning=stable[:400] if latin else "",
        languages=frozenset(canonical(t) for t in written if t not in ("go", "c", "node")) & PROGRAMMING,
        wants_news=bool(_ASKS_FOR_NEWS.search(stable)),
        wants_value=bool(_ASKS_FOR_VALUE.search(stable)),
    )


def _word(token: str, incidental: bool) -> Word | None:
    terms = token_terms(token)
    if not terms:
        return None
    if is_unspaced(token):
        weights = [1.0 if len(term) > 1 or len(token) == 1 else 0.2 for term in terms]
    else:
        whole = terms[0] in (token.lower(), stem(token))
        part = min(_PART_WEIGHT if is_identifier(token) else 1, 2 / len(terms)) if whole else 1
        weights = [1.0, *[part] * (len(terms) - 1)]
    scale = 0.2 if incidental else 1
    return Word(
        token, tuple((t, w * scale) for t, w in zip(terms, weights, strict=True)), is_identifier(token), incidental
    )
