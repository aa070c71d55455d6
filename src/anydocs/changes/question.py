"""A query that asks what changed in certain releases."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from anydocs.changes.releases import in_full, number_of
from anydocs.text.words import terms

_LONGEST_QUESTION = 200  # a longer query is pasted text
_ASKS = re.compile(
    r"change ?log|release notes|what(?:.?s| is| has| was)? (?:new|changed)|\bbreaking\b|\bnew (?:features )?in\b"
    r"|\b(?:change[ds]|deprecations)(?: (?:in|since|between|from|after|to)\b|\W*$)",
    re.I,
)
_VERSION = re.compile(
    r"(?<![\w/.:=-])(?P<mark>v?)(?P<number>\d{1,4}+(?:\.\d{1,4}+){0,3}+)(?:\.x)?+(?![\w/%-]|\.\w)", re.I
)
_OPENS_A_RANGE = ("since", "after", "from", "between")
_CLOSES_A_RANGE = ("to", "and", "until", "->", "→", "vs")
_BEFORE_A_VERSION = (*_OPENS_A_RANGE, *_CLOSES_A_RANGE, "", "in", "for", "of", "with", "version", "release")
_ASKING_TERMS = frozenset(
    terms(
        "whats new change log changelog release notes breaking features version since between upgrade list show major"
    )
)
_BREAKING_WORDS = "breaking removed incompatible"


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """About one release (`version`), or those after `since` and up to `until`, which may be empty."""

    version: str = ""
    since: str = ""
    until: str = ""
    topic: tuple[str, ...] = ()  # the terms of its other words
    stressed: str = ""  # words that mark the kind of change asked for

    def covers(self, release: str) -> bool:
        """2.1 covers 2.1.3."""
        if self.version:
            return _is_within(release, self.version)
        is_early_enough = not self.until or in_full(release) <= in_full(self.until) or _is_within(release, self.until)
        return in_full(release) > in_full(self.since) and is_early_enough


def may_ask(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and bool(_ASKS.search(text) and _VERSION.search(text))


def read_question(text: str, product_names: Iterable[str]) -> Question | None:
    """None if it asks for something else, or its version is another product's, as in "changes in Python 3.12"."""
    if not may_ask(text):
        return None
    for name in sorted(product_names, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.-]){re.escape(name)}(?:[ @](?=v?\d)|(?![\w-]|\.\w))", "version ", text, flags=re.I)
    versions: list[str] = []
    leads: list[str] = []  # the word before each
    for found in _VERSION.finditer(text):
        words = text[: found.start()].lower().split()
        previous = words[-1] if words else ""
        is_marked = found["mark"] or "." in found[0] or previous == "version" or versions
        if not is_marked:
            continue
        if previous not in _BEFORE_A_VERSION and _ASKING_TERMS.isdisjoint(terms(previous)):
            return None
        versions.append(found["number"])
        leads.append(next((word for word in reversed(words) if word not in ("version", "release")), ""))
    topic = tuple(term for term in terms(_VERSION.sub(" ", text)) if term not in _ASKING_TERMS)
    stressed = _BREAKING_WORDS if "breaking" in text.lower() else ""
    is_about_a_value = bool(topic) and leads[:1] == ["from"] and not re.search(r"what|breaking", text, re.I)
    if not versions or is_about_a_value:  # "the default changed from 0.5 to 1.0"
        return None
    if len(versions) == 2 and leads[1] in _CLOSES_A_RANGE and (leads[1] != "and" or leads[0] == "between"):
        since, until = sorted(versions, key=in_full)
        return Question(since=since, until=until, topic=topic, stressed=stressed)
    if len(versions) > 1:
        return None
    if leads[0] in _OPENS_A_RANGE:
        return Question(since=versions[0], topic=topic, stressed=stressed)
    return Question(version=versions[0], topic=topic, stressed=stressed)


def _is_within(release: str, version: str) -> bool:
    number = number_of(version)
    return in_full(release)[: len(number)] == number
