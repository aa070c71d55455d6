"""The word index in the making: for each term, the passages that hold it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from anydocs.index import schema
from anydocs.text.definitions import names_defined_in
from anydocs.text.layout import plain_text
from anydocs.text.page import Page
from anydocs.text.passages import Passage
from anydocs.text.words import MAX_TERM_CHARS, terms, token_terms, tokens

MIN_SPELLING_CHARS = 4
_MOST_TERMS = np.iinfo(schema.PASSAGE_FACTS["terms"]).max
_MOST_LINKS = np.iinfo(schema.PASSAGE_FACTS["links_in"]).max


class PassageFacts(NamedTuple):
    """A row of schema.PASSAGE_FACTS."""

    terms: int
    variant: bool
    links_in: int


class Postings:
    def __init__(self) -> None:
        self.facts: list[PassageFacts] = []
        self._passages: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._marks: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._tokens: Counter[str] = Counter()

    def add(self, passage: Passage, context: dict[str, int], link_text: str, links_in: int) -> None:
        """Passages come in the order of their ids. `context` holds the marks of their title and headings."""
        written = tokens(plain_text(passage.parts))
        self._tokens.update(written)
        counts = Counter(chain.from_iterable(map(token_terms, written)))
        marks = {term: count if count < schema.COUNT_MASK else schema.COUNT_MASK for term, count in counts.items()}
        for term, mark in context.items():
            marks[term] = marks.get(term, 0) | mark
        for term in terms(" ".join(names_defined_in(passage.parts))):
            marks[term] = marks.get(term, 0) | schema.DEFINED
        for term in terms(link_text):
            marks[term] = marks.get(term, 0) | schema.IN_LINK_TEXT
        for language in passage.languages:
            marks[schema.code_term(language)] = marks[schema.code_term(schema.ANY_CODE)] = 1
        number = len(self.facts)
        for term, mark in marks.items():
            self._passages[term].append(number)
            self._marks[term].append(mark)
        self.facts.append(
            PassageFacts(min(counts.total(), _MOST_TERMS), bool(passage.variant), min(links_in, _MOST_LINKS))
        )

    def packed(self) -> Iterator[tuple[str, int, bytes]]:
        for term in sorted(self._passages):
            passages = self._passages[term]
            yield term, len(passages), schema.pack_postings(passages, bytes(self._marks[term]))

    def spellings(self) -> list[tuple[int, str]]:
        """By length, each word or name as the pages most often spell it, the commonest first."""
        usual: dict[str, str] = {}
        for token, _ in self._tokens.most_common():
            letters = token.replace("_", "").replace("-", "").replace(".", "")
            if MIN_SPELLING_CHARS <= len(token) <= MAX_TERM_CHARS and letters.isalpha():
                usual.setdefault(token.lower(), token)
        by_length = defaultdict(list)
        for token in usual.values():
            by_length[len(token)].append(token)
        return [(length, " ".join(found)) for length, found in sorted(by_length.items())]


def context_marks(page: Page, trail: list[str]) -> dict[str, int]:
    """`trail` is the headings from the outermost down to the section's own."""
    file_name = page.path.removesuffix("/index").rpartition("/")[2].replace("-", " ")
    sources = (
        (f"{page.title} {file_name}", schema.IN_TITLE),
        (" ".join(trail[:-1]), schema.IN_TRAIL),
        (trail[-1] if trail else page.title, schema.IN_HEADING),
    )
    marks: dict[str, int] = {}
    for text, mark in sources:
        for term in terms(text):
            marks[term] = marks.get(term, 0) | mark
    return marks
