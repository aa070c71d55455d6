"""Whether two pages are editions of one text. The thresholds are set by judgement."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise

from anydocs.text.blocks import Kind
from anydocs.text.page import Page

TextOf = Callable[[str], str]  # from a page's path to its title, a line end and its prose; "" if it cannot be had

_SAMPLE = 5  # pages of a folder
_CHARS_READ = 20_000
_REVISED = 0.5  # the likeness of two versions of a page, at least
_COPIED = 0.9
_UNRELATED = 0.1
_ENGLISH = frozenset("the of and to is are for with that this you your it be on from by can in a".split())
# Common in other languages of the Latin script, and no English words.
_FOREIGN = frozenset(
    """der das und ist mit ein eine sie nicht wird le les des est une pour dans vous el la los las que para una con
    por del se en de il di che gli della um uma com het een voor och att som ett og til yang dan untuk dengan nie
    jest na je za bir ve ile ja""".split()
)


def prose_of(page: Page) -> str:
    """Without code and the targets of links, which are alike in every language and differ between versions."""
    blocks = (block.text for section in page.sections for block in section.blocks if block.kind is not Kind.CODE)
    return page.title + "\n" + re.sub(r"\]\([^\s)]*", " ", "\n".join(blocks)[:_CHARS_READ])


def sample(names: Collection[str]) -> list[str]:
    """Spread evenly, and the same each time."""
    return sorted(names)[:: max(len(names) // _SAMPLE, 1)][:_SAMPLE]


def mostly(verdicts: list[bool]) -> bool:
    return sum(verdicts) * 2 > len(verdicts)


def is_revision(text: str, other: str) -> bool:
    return _likeness(text, other) >= _REVISED


def is_copy(text: str, other: str) -> bool:
    return _likeness(text, other) >= _COPIED


def is_another_page(text: str, other: str) -> bool:
    """With another title, and hardly a phrase in common."""
    titles = [re.sub(r"v?\d[\d.x-]*", "", page.partition("\n")[0].lower()).strip() for page in (text, other)]
    return titles[0] != titles[1] and _likeness(text, other) < _UNRELATED


def is_foreign(text: str) -> bool:
    """Whether it shows more signs of another language than of English."""
    words = _words(text)
    return sum(word in _FOREIGN or not word.isascii() for word in words) > sum(word in _ENGLISH for word in words)


def _likeness(text: str, other: str) -> float:
    """The share of their pairs of neighbouring words that both have."""
    ours, theirs = set(pairwise(_words(text))), set(pairwise(_words(other)))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:_CHARS_READ].lower())
