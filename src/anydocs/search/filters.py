"""Which passages of a source a search may return."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.index.summary import Summary
from anydocs.search.query import Query
from anydocs.text.editions.names import bare_version, edition_named
from anydocs.text.languages import canonical
from anydocs.text.words import terms

Mask = NDArray[np.bool_]
_READ_AT_ONCE = 2000  # passages; it bounds the memory of a phrase of common words
_WORDS = re.compile(r"[^\W_]+")
_GAP = r"[\W_]*+"
_GAP_WITH_LINKS = r"(?:\]\([^\s)]*+|[\W_])*+"


@dataclass(frozen=True)
class Filters:
    version: str = ""
    locale: str = ""
    code: str = ""

    def fits(self, summary: Summary) -> bool:
        """Whether the source has the version and the locale."""
        if self.version and edition_named(self.version, summary.versions) is None:
            return False
        return not self.locale or edition_named(self.locale, summary.locales or ("en",)) is not None


def version_in(query: Query, summary: Summary) -> str:
    """A version of the source that the query spells out. Words such as `next` and `main` are too common to count."""
    numbered = {bare_version(name): name for name in summary.versions if re.search(r"\d\D|\D\d", name)}
    spelled = (bare_version(word.token) for word in query.words if not word.token.isdecimal())
    return next((numbered[name] for name in spelled if name in numbered), "")


def required(index: Index, filters: Filters) -> Mask | None:
    """The passages that pass the filters; None for all."""
    facts, summary = index.page_facts, index.summary
    mask = None
    if filters.version or (filters.locale and summary.locales):
        pages = np.ones(len(facts), np.bool_)
        if filters.version:
            pages &= facts["version"] == edition_named(filters.version, summary.versions)
        if filters.locale and summary.locales:
            pages &= facts["locale"] == edition_named(filters.locale, summary.locales)
        mask = pages.take(index.passage_pages)
    if filters.code:
        code = examples(index, [canonical(filters.code)])
        mask = code if mask is None else mask & code
    return mask


def examples(index: Index, languages: Iterable[str]) -> Mask:
    """The passages with code in any of the languages."""
    mask = np.zeros(index.summary.passages, np.bool_)
    for packed in index.postings(map(schema.code_term, languages)).values():
        passages, _ = schema.unpack_postings(packed)
        mask[passages] = True
    return mask


def holding_phrases(index: Index, phrases: tuple[str, ...], allowed: Mask | None) -> Mask:
    """Markup and punctuation between a phrase's words do not count, nor does letter case."""
    spelled = [words for phrase in phrases if (words := _WORDS.findall(phrase.lower()))]
    wanted = set(terms(" ".join(_WORDS.findall(" ".join(phrases)))))
    counts = np.zeros(index.summary.passages, np.uint16)
    for packed in index.postings(wanted).values():
        passages, _ = schema.unpack_postings(packed)
        counts[passages] += 1
    possible = counts == len(wanted)
    candidates = np.flatnonzero(possible if allowed is None else possible & allowed).tolist()
    mask = np.zeros(index.summary.passages, np.bool_)
    for start in range(0, len(candidates), _READ_AT_ONCE):
        batch = candidates[start : start + _READ_AT_ONCE]
        # Common words are not indexed, so every passage may have to be read. Taking links apart is the slow step.
        likely = _matching(batch, index.texts(batch), spelled, _GAP_WITH_LINKS)
        mask[_matching(likely, index.plain_texts(likely), spelled, _GAP)] = True
    return mask


def _matching(passages: list[int], texts: list[str], phrases: list[list[str]], gap: str) -> list[int]:
    """Those whose text has each phrase's words in a row, with only `gap` between them."""
    found = list(zip(passages, map(str.lower, texts), strict=True))
    for words in phrases:
        search = re.compile(gap.join(words)).search
        found = [(number, text) for number, text in found if search(text)]
    return [number for number, _ in found]
