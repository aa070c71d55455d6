"""The products that a query names. A name chooses sources; it is not a word to search for."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from anydocs.catalog.label import Label
from anydocs.index.reader import Index
from anydocs.text.words import terms

_WORD = re.compile(r"(?<![\w./@$-])[^\W_]++(?:[.-][^\W_]++)*+(?![\w/(])(?:['’]s\b)?")
_JOINS = re.compile(r"(?:,|/|,? (?:and|or|vs\.?|versus|with|to|than|from|&)(?: in)?) ?", re.I)
_LONGEST_NAME = 5  # words
_CHARS_LOOKED_AT = 2000  # a name further on is in pasted text
# What makes a name the subject of a query that has several. Set by judgement, in falling order.
_JOINED_CLAIM = 1.0  # "a vs b"
_FIRST_WORD_CLAIM = 0.15
_MOST_USE_CLAIM = 0.12  # its docs speak of the other name
_SETTING_CLAIM = 0.1  # "in a"
# What a name adds to its source's log odds. Set by judgement.
_SURE_HINT = 12.0  # it is no ordinary word, or is not written as one
_PLACED_HINT = 6.0  # it may be a word, but stands where names do
WORD_HINT = 1.5
_BEFORE_A_NAME = re.compile(r"(?:^|\b(?:in|inside|within|with|for|from|on|use|using|does|can) )$", re.I)


class Mention(NamedTuple):
    source: str
    start: int
    end: int


class Names:
    def __init__(self, sources: Iterable[Label]) -> None:
        sources = list(sources)
        self._sources = {_key(name): label.id for label in sources for name in (*label.aliases, label.title)}
        self._sources |= {_key(label.id): label.id for label in sources}
        self._first_words = {name.partition(" ")[0] for name in self._sources}

    def mentions(self, text: str) -> list[Mention]:
        """In order; the longest name wins, and a name inside an identifier or a path is none."""
        words, keys = _words(text[:_CHARS_LOOKED_AT])
        if self._first_words.isdisjoint(" ".join(keys).split()):
            return []
        found = []
        first = 0
        while first < len(words):
            for last in range(min(first + _LONGEST_NAME, len(words)), first, -1):
                if source := self._sources.get(" ".join(keys[first:last])):
                    found.append(Mention(source, words[first].start(), words[last - 1].end()))
                    first = last - 1
                    break
            first += 1
        return found


def without(text: str, mentions: Iterable[Mention], *, even_if_all: bool = False) -> str:
    """The query less those names, unless they are all that it says but for stop words."""
    rest = text
    for mention in sorted(mentions, key=lambda mention: -mention.start):
        rest = rest[: mention.start] + rest[mention.end :]
    return " ".join(rest.split()) if even_if_all or terms(rest) else text


def subjects(text: str, mentions: list[Mention], indexes: Mapping[str, Index]) -> list[str]:
    """The sources that the query asks about. Any other name is a topic within them, as a protocol is in an editor."""
    groups = [[mentions[0]]]
    for mention in mentions[1:]:
        if _JOINS.fullmatch(text[groups[-1][-1].end : mention.start]):
            groups[-1].append(mention)
        else:
            groups.append([mention])

    def claim(group: list[Mention]) -> float:
        others = [other for other in mentions if other.source not in {own.source for own in group}]
        strength = sum(_use(indexes[group[0].source], text[other.start : other.end]) for other in others)
        if len(group) > 1:
            strength += _JOINED_CLAIM
        if re.search(r"\b(?:in|inside|within) (?:the )?$", text[: group[0].start], re.I):
            strength += _SETTING_CLAIM
        if group[0].start == 0:
            strength += _FIRST_WORD_CLAIM
        return strength

    best = max(groups, key=claim) if len(groups) > 1 else groups[0]
    return list(dict.fromkeys(mention.source for mention in best))


def hint(text: str, mention: Mention, may_be_word: Callable[[str], bool], *, is_topic: bool) -> float:
    """How much more likely the mention makes its source, in log odds. `is_topic`: other sources cover that name too."""
    name = text[mention.start : mention.end]
    opens_sentence = mention.start == 0 and name == name.capitalize()
    is_word = name.isalpha() and (name.islower() or opens_sentence) and may_be_word(name.lower())
    if not (is_word or is_topic):
        return _SURE_HINT
    return _PLACED_HINT if _BEFORE_A_NAME.search(text[: mention.start]) else WORD_HINT


def _use(index: Index, name: str) -> float:
    """About what share of a source's passages speak of `name`."""
    words = terms(name)
    counts = index.frequencies(words)
    rarest = min((counts.get(word, 0) for word in words), default=0)
    return min(rarest / index.summary.passages, _MOST_USE_CLAIM)


@lru_cache(maxsize=1)  # a search and its notes look at one text several times
def _words(text: str) -> tuple[list[re.Match[str]], list[str]]:
    words = list(_WORD.finditer(text))
    return words, [_key(re.sub("['’]s$", "", word[0])) for word in words]


def _key(name: str) -> str:
    return " ".join(name.lower().replace("-", " ").split())
