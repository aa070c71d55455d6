"""The sentences of an index's changelogs and migration guides that mention a name."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from anydocs.changes.records import Explanation
from anydocs.changes.releases import in_full, pages_of_changes, release_of
from anydocs.changes.wording import Event, Mention, events, gives_advice, mentions, successor
from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.index.rows import LocatedPassage
from anydocs.search.refs import passage_ref
from anydocs.text.units import PROSE, ROW, split_units
from anydocs.text.words import token_terms

_MOST_PASSAGES = 400  # a name in more is a common word, and its sentences would be about other things
_IN_PASSING = 2  # passages: docs lag behind their code
_LONGEST_SENTENCE = 500
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+\.) +")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    following: str  # the next of its paragraph
    heading: str
    cited: Explanation  # with the next sentence, if that says what to do


@dataclass(frozen=True, slots=True)
class Statement:
    """What one sentence says of one name."""

    sentence: Sentence
    mention: Mention
    events: set[Event]

    @property
    def version(self) -> str:
        return self.sentence.cited.version

    @property
    def successor(self) -> str:
        return successor(self.mention, self.sentence.following)


class Chronicle:
    """For one call: it keeps what it has read."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._is_told = pages_of_changes(index).take(index.passage_pages)
        self._texts: dict[int, str] = {}
        self._sentences: dict[int, list[Sentence]] = {}
        self._statements: dict[str, list[Statement]] = {}

    def about(self, name: str) -> list[Statement]:
        """Of a name without dots. The latest release comes first, and what stands under none comes last."""
        if name not in self._statements:
            found = [
                Statement(sentence, mention, events(mention, sentence.heading))
                for sentence in self._holding(name)
                for mention in mentions(sentence.text, name)
            ]
            self._statements[name] = sorted(found, key=lambda one: in_full(one.version), reverse=True)
        return self._statements[name]

    def is_in_use(self, name: str) -> bool:
        """Whether the other pages still have it as a parameter, or as code more than in passing."""
        passages = self._passages_with(name)
        numbers = passages[~self._is_told.take(passages)].tolist()
        if len(numbers) > _MOST_PASSAGES:
            return True
        texts = self._index.texts(numbers)
        word = re.escape(name)
        declared = re.compile(rf"(?:[(,{{] ?|^ +){word}\??(?:: | ?=|,$|\))", re.M)
        as_code = re.compile(rf"[`.]{word}\b")
        return any(map(declared.search, texts)) or sum(bool(as_code.search(text)) for text in texts) > _IN_PASSING

    def _passages_with(self, name: str) -> NDArray[np.intp]:
        packed = self._index.postings(token_terms(name)[:1])
        return schema.unpack_postings(*packed.values())[0] if packed else np.zeros(0, np.intp)

    def _holding(self, name: str) -> list[Sentence]:
        passages = self._passages_with(name)
        numbers = passages[self._is_told.take(passages)].tolist()
        if len(numbers) > _MOST_PASSAGES:
            return []
        if unread := [number for number in numbers if number not in self._texts]:
            self._texts.update(zip(unread, self._index.texts(unread), strict=True))
        numbers = [number for number in numbers if name in self._texts[number]]
        if unsplit := [number for number in numbers if number not in self._sentences]:
            self._sentences.update((place.passage.id, self._split(place)) for place in self._index.locate(unsplit))
        return [sentence for number in numbers for sentence in self._sentences[number] if name in sentence.text]

    def _split(self, place: LocatedPassage) -> list[Sentence]:
        ref = passage_ref(self._index.label.id, place)
        version = release_of(place.page, place.section)
        units = [unit for unit in split_units(place.passage.parts) if unit.kind in (PROSE, ROW)]
        sentences = []
        for unit, after in pairwise([*units, None]):
            if unit and len(unit.text) <= _LONGEST_SENTENCE:
                text = _BULLET.sub("", unit.text).strip()
                following = after.text if after and after.line == unit.line else ""
                is_wanted = gives_advice(following) and len(text) + len(following) <= _LONGEST_SENTENCE
                cited = Explanation(f"{text} {following}" if is_wanted else text, ref, version)
                sentences.append(Sentence(text, following, place.section.heading, cited))
        return sentences
