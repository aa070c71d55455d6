"""A query as the words, phrases and meaning that are searched. Nothing in it is ever syntax, except quotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from anydocs.errors import RequestError
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.safe import printable
from anydocs.text.words import is_identifier, is_unspaced, script_of, stem, token_terms, tokens

MAX_QUERY_CHARS = 20_000
MAX_WORDS = 200
_MOST_PHRASES = 4
_MEANING_CHARS = 400  # it bounds the time of embedding a pasted query

# Set by judgement. A whole word weighs 1.
_PART_WEIGHT = 0.5  # of an identifier's part
_ALL_PARTS_WEIGHT = 2  # shared out among a word's terms
_LONE_CHARACTER_WEIGHT = 0.2  # of one character in a longer run of Chinese or the like
_INCIDENTAL_WEIGHT = 0.2
_FEW_WORDS = 3  # with fewer, a path or a version is the question
_FEW_WORDS_ABOUT_NEWS = 12  # likewise, where it asks what changed
_MOST_WORDS_BESIDE_PHRASES = 6  # a longer query is pasted text, and its quotes are the program's, not the asker's
_ALSO_PLAIN_WORDS = ("go", "c", "node")  # too common to stand for their languages
_MARKED_AS_CODE = re.compile(r"\b\w++(?=[=(`])|\b[a-z]++[A-Z]\w*+")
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
# The stop words of questions in Chinese, Japanese and Korean. Docs seldom have them, so they would weigh much.
_ASKING = re.compile(
    "请问|如何|怎[么麼][样樣办辦]?|怎[样樣]|[为為]?什[么麼]|哪[些个個里裡]|多少|能不能|可不可以|有没有|我想|[吗嗎呢]"
    "|どうやって|どのように|どうすれば|ですか|ますか|어떻게|무엇인가요|하나요"
)


class WeightedTerm(NamedTuple):
    text: str
    weight: float


class Word(NamedTuple):
    token: str  # as typed
    terms: tuple[WeightedTerm, ...]  # the whole word first, then its parts
    identifier: bool
    incidental: bool  # it differs each time that an error is pasted

    @property
    def term(self) -> str:
        return self.terms[0].text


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

    @cached_property
    def weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for word in self.words:
            for term, weight in word.terms:
                weights[term] = max(weights.get(term, 0), weight)
        return weights

    @cached_property
    def code_names(self) -> list[str]:
        """The words that it writes as code: by their spelling, in backticks, or as `name=` or `name(`."""
        marked = set(_MARKED_AS_CODE.findall(self.text))
        return [word.token for word in self.words if not word.incidental and (word.identifier or word.token in marked)]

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
    stable = _without_incidentals(text)
    stable_tokens = set(tokens(_without_asking(stable)))
    written = list(dict.fromkeys(tokens(_without_asking(text))))[:MAX_WORDS]
    words = tuple(word for token in written if (word := _word(token, incidental=token not in stable_tokens)))
    latin = [token for token in written if token.isascii() or script_of(token) == "Latin"]
    if len(latin) < len(written):
        is_mostly_latin = len(latin) * 2 >= len(written)
        stable = " ".join(latin) if is_mostly_latin else ""
    return Query(
        text=text,
        words=words,
        phrases=_phrases(text),
        meaning=stable[:_MEANING_CHARS] if latin else "",
        languages=frozenset(canonical(token) for token in written if token not in _ALSO_PLAIN_WORDS) & PROGRAMMING,
        wants_news=bool(_ASKS_FOR_NEWS.search(stable)),
        wants_value=bool(_ASKS_FOR_VALUE.search(stable)),
    )


def _without_asking(text: str) -> str:
    rest = text if text.isascii() else _ASKING.sub(" ", text)
    return rest if tokens(rest) else text


def _without_incidentals(text: str) -> str:
    """Unless they are what is asked about."""
    stable = _INCIDENTAL.sub(" ", text)
    fewest = _FEW_WORDS_ABOUT_NEWS if _ASKS_FOR_NEWS.search(stable) else _FEW_WORDS
    return text if len(set(tokens(stable))) < fewest else stable


def _phrases(text: str) -> tuple[str, ...]:
    if len(tokens(_PHRASE.sub(" ", text))) > _MOST_WORDS_BESIDE_PHRASES:
        return ()
    return tuple(_PHRASE.findall(text)[:_MOST_PHRASES])


def _word(token: str, *, incidental: bool) -> Word | None:
    terms = token_terms(token)
    if not terms:
        return None
    scale = _INCIDENTAL_WEIGHT if incidental else 1
    weights = _term_weights(token, terms)
    weighted = tuple(WeightedTerm(term, weight * scale) for term, weight in zip(terms, weights, strict=True))
    return Word(token, weighted, is_identifier(token), incidental)


def _term_weights(token: str, terms: Sequence[str]) -> list[float]:
    if is_unspaced(token):
        return [1.0 if len(term) > 1 or len(token) == 1 else _LONE_CHARACTER_WEIGHT for term in terms]
    part_weight = 1.0
    if terms[0] in (token.lower(), stem(token)):  # the whole word is a term, so its parts count for less
        part_weight = min(_PART_WEIGHT if is_identifier(token) else 1, _ALL_PARTS_WEIGHT / len(terms))
    return [1.0, *(part_weight for _ in terms[1:])]
