"""Text as the terms that are indexed and searched."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

MAX_TERM_CHARS = 64
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being but by can cannot could d did
    do does doing don doesn each for from had has have having he her here him his how i if in into is isn it its
    itself just ll m may me might more most much must my myself no nor not of on onto or other our ours out over own
    re s same she should so some such t than that the their them then there these they this those through to too
    until us ve very via vs want was way we were what when where whether which while who whom whose why will with
    would you your yours aren couldn didn hasn haven mustn shouldn wasn wouldn everything anything something""".split()
)

_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = r"(?:(?<![\w-])(?:--?|[@./$]))?{piece}(?:[-./:]{piece})*+(?:\+\+|#(?!\w))?"
_TOKEN = re.compile(f"[{_UNSPACED}]++|" + _WORD.format(piece=rf"[^\W{_UNSPACED}]++"))
_ASCII_TOKEN = re.compile(r"(?=[-@./$\w])" + _WORD.format(piece=r"\w++"), re.ASCII)  # the same there, and quicker
_ALPHANUMERICS = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r"[./:@$]")
_UNSPACED_RUN = re.compile(rf"[{_UNSPACED}]")
_HUMPS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_MAX_HUMPS = 8  # a token with more is a hash or a key, and no name
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a Stemmer must not be used by two threads at once


def tokens(text: str) -> list[str]:
    """Words and identifiers as written: `--max-turns`, `a.b.c`, `@scope/pkg` and `C++` are one token each."""
    return _ASCII_TOKEN.findall(text) if text.isascii() else _TOKEN.findall(unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(token_terms, tokens(text)))) if text else []


@lru_cache(maxsize=20_000)
def token_terms(token: str) -> tuple[str, ...]:
    """The token whole, and then its parts. Stop words give none."""
    if is_unspaced(token):  # with no spaces to split at, pairs of characters stand in for words
        return (*(token[n : n + 2] for n in range(len(token) - 1)), *token)
    if token.isalpha() and token[1:].islower():
        return () if token.lower() in STOP_WORDS or len(token) > MAX_TERM_CHARS else (stem(token),)
    words = _ALPHANUMERICS.findall(token)
    wholes = [token, token.lstrip("-./@$"), *_SEPARATOR.split(token)] if words != [token] else []
    found = [whole.lower() for whole in wholes if not whole.isalnum() and len(whole) > 1]
    if token.isupper() and token != "I" and token.lower() in STOP_WORDS:  # a keyword, such as WHERE
        found.append(stem(token))
    for word in words:
        found += _word_terms(word)
    return tuple(dict.fromkeys([term for term in found if len(term) <= MAX_TERM_CHARS]))


@lru_cache(maxsize=5_000)  # names share their words
def _word_terms(word: str) -> tuple[str, ...]:
    humps = _HUMPS.findall(word) if word.isascii() and len(word) <= MAX_TERM_CHARS else []
    parts = [word, *humps] if 1 < len(humps) <= _MAX_HUMPS else [word]
    return tuple(stem(part) for part in parts if part.lower() not in STOP_WORDS)


@lru_cache(maxsize=5_000)  # names share their parts
def stem(word: str) -> str:
    word = word.lower()
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    with _stemming:
        stemmed: str = _stemmer.stemWord(word)
    return stemmed


def is_unspaced(token: str) -> bool:
    return not token.isascii() and bool(_UNSPACED_RUN.match(token))


def is_identifier(token: str) -> bool:
    """Whether the spelling marks it as code, not as a word of a sentence."""
    return bool(re.search(r"^[-@./$]|[_+#]|[a-z][A-Z][a-z]|\w[./:][A-Za-z]{2}|-\w+-|\d\.\d+\.\d", token))


def script_of(word: str) -> str:
    """As Unicode names it: Latin, Hangul, Cyrillic."""
    name = unicodedata.name(word[0], "LATIN").partition(" ")[0] if word[0].isalpha() else "LATIN"
    return "CJK" if name == "CJK" else name.partition("-")[0].capitalize()
