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
from anydocs.text.languages import canonical
from anydocs.text.links import loose_key
from anydocs.text.words import terms

Mask = NDArray[np.bool_]
_MAX_PHRASE_CHECKS = 2000  # passages whose text is read; it bounds the time of a phrase of common words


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


def edition_named(name: str, names: tuple[str, ...]) -> int | None:
    """Its position in `names`. `2`, `v2` and `2.x` are one version, and `pt` is `pt-BR` if there is no other."""

    def bare(text: str) -> str:
        return re.sub(r"^v(?=\d)|(?:\.[x0])+$", "", text.lower().replace("_", "-"))

    spellings = [bare(known) for known in names]
    if name.lower() in ("latest", "current") and names and name.lower() not in spellings:
        return 0
    narrower = (
        position for position, known in enumerate(spellings) if known.startswith((f"{bare(name)}-", f"{bare(name)}."))
    )
    return spellings.index(bare(name)) if bare(name) in spellings else next(narrower, None)


def version_in(query: Query, summary: Summary) -> str:
    """A version of the source that the query spells out. Words such as `next` and `main` are too common to count."""
    numbered = {name.lower(): name for name in summary.versions if re.search(r"\d\D|\D\d", name)}
    return next((numbered[word.token.lower()] for word in query.words if word.token.lower() in numbered), "")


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
    wanted = set(terms(" ".join(re.findall(r"[^\W_]+", " ".join(phrases)))))
    counts = np.zeros(index.summary.passages, np.uint16)
    for packed in index.postings(wanted).values():
        passages, _ = schema.unpack_postings(packed)
        counts[passages] += 1
    possible = counts == len(wanted)
    candidates = np.flatnonzero(possible if allowed is None else possible & allowed)[:_MAX_PHRASE_CHECKS]
    patterns = [
        re.compile(r"[\W_]*+".join(re.findall(r"[^\W_]+", phrase.lower()))) for phrase in phrases if loose_key(phrase)
    ]
    mask = np.zeros(index.summary.passages, np.bool_)
    for number, text in zip(candidates, index.plain_texts(candidates.tolist()), strict=True):
        lowered = text.lower()
        mask[number] = all(pattern.search(lowered) for pattern in patterns)
    return mask
