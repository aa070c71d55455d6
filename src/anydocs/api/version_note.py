"""Whether a query asks about another version than the one that answered it."""

import re
from collections.abc import Iterator

from anydocs.catalog.label import Label
from anydocs.search.reading import Hit
from anydocs.text.editions.names import edition_named
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.words import STOP_WORDS

_CHARS_LOOKED_AT = 400  # a version further on is in pasted text
_LEADING_HITS = 3
_MOST_MAJORS_AHEAD = 2  # a bare number further past the version held is a count, a port or a status
_DATE = re.compile(r"(?<![\w/.-])\d{4}-\d\d-\d\d(?![\w/-])")
_NUMBER = re.compile(r"\d{1,8}(?:\.\d{1,8}){0,3}")
_VERSION = re.compile(
    r"""(?P<mark>(?:@|[=~]=\ ?)[\^~]?v? | \bversion\ v? | (?<![\w/.:=<>-])v?)
        (?P<number>\d{1,4}+(?:\.\d{1,4}+){0,2}+)(?:\.[x*])?+
        (?![\w/%+-] | [.:,]\d | \ (?:m?s|sec\w*|min\w*|hours?|days?|times|[kmg]i?b|bytes?|bits?|px)\b)""",
    re.I | re.X,
)
_LEADS_TO_VERSION = ("in", "since", "for", "on", "under", "from")


def version_note(text: str, hits: list[Hit]) -> str:
    """Empty too where the version held is not known."""
    if not hits:
        return ""
    first = hits[0]
    held = first.place.page.version or first.index.label.version
    text = text[:_CHARS_LOOKED_AT]
    asked = _DATE.findall(text) if _DATE.fullmatch(held) else list(_numbers_asked(text, held, hits))
    if not asked or any(_agree(name, held) or _is_release_note(first, name) for name in asked):
        return ""
    editions = first.index.summary.versions
    if (position := edition_named(asked[0], editions)) is None:
        return f"Version {asked[0]} is not indexed; this is {held}."
    if editions[position] == held:
        return ""
    return f'This is version {held}; for {asked[0]}, search with version="{editions[position]}".'


def _numbers_asked(text: str, held: str, hits: list[Hit]) -> Iterator[str]:
    """The versions of the first hit's product that the text names."""
    if not (held_parts := _parts(held)):
        return
    product = _ending_in_name(hits[0].index.label)
    for found in _VERSION.finditer(text):
        mark, number = found["mark"].lower(), found["number"]
        before, after = text[: found.start()].rstrip(), text[found.end() :]
        previous = before.rpartition(" ")[2]
        is_near = _parts(number)[0] <= held_parts[0] + _MOST_MAJORS_AHEAD
        if product.search(before):
            is_version = bool(mark) or is_near
        elif mark == "v":
            is_version = not _has_own_versions(previous, number, hits, opens_query=previous == before)
        elif mark.startswith("version"):
            is_version = _is_filler(previous)
        else:
            follows_lead = not mark and previous.lower() in _LEADS_TO_VERSION
            is_version = follows_lead and is_near and "." in found[0] and _is_filler(after.lstrip().partition(" ")[0])
        if is_version and not _is_of_another(after, product):
            yield f"v{number}" if mark.endswith("v") else number


def _ending_in_name(label: Label) -> re.Pattern[str]:
    """An id or a title may end in a version of its own, as `acme-2-1` does."""
    names = {re.sub(r"[-@ ]v?\d[\w.-]*$", "", name) for name in (label.id, label.title, *label.aliases)}
    spellings = ("[-_. ]".join(map(re.escape, re.split(r"[-_. ]", name))) for name in names if name)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(spellings)})$", re.I)


def _has_own_versions(word: str, number: str, hits: list[Hit], *, opens_query: bool) -> bool:
    """Whether the word before a version is a language, a format or another product, as in "UUID v4"."""
    if _is_filler(word):
        return False
    is_name = not word[1:].islower() or (word[0].isupper() and not opens_query)
    if (is_name and word.isalpha()) or canonical(word) in PROGRAMMING:
        return True
    together = re.compile(rf"{re.escape(word)}[ _-]?(?:v|version )?{re.escape(number)}(?!\d)", re.I)
    return any(together.search(hit.place.passage.text) for hit in hits[:_LEADING_HITS])


def _is_of_another(after: str, product: re.Pattern[str]) -> bool:
    """As in "version 3 of the protocol"."""
    owner = re.match(r" of (?:the )?(\S+(?: \S+){0,3})", after)
    words = owner[1].strip("?.,").split() if owner else []
    return bool(words) and not any(product.search(" ".join(words[: n + 1])) for n in range(len(words)))


def _is_filler(word: str) -> bool:
    """A stop word, the end of a clause, or no word."""
    bare = word.lower().strip("?.,;:()")
    return not bare or word.endswith((",", "?", ";")) or bare in (*STOP_WORDS, *_LEADS_TO_VERSION, "using", "use")


def _is_release_note(hit: Hit, version: str) -> bool:
    page, section, _ = hit.place
    if not hit.index.page_facts["news"][page.id]:
        return False
    headings = f"{page.title} {section.trail} {section.heading}"
    return any(_agree(version, named) for named in re.findall(f"{_DATE.pattern}|{_NUMBER.pattern}", headings))


def _agree(one: str, other: str) -> bool:
    """As far as both go: 2 and 2.1 agree with 2.1.5, and 2.0 does not."""
    if _DATE.fullmatch(one) or _DATE.fullmatch(other):
        return one == other
    return all(a == b for a, b in zip(_parts(one), _parts(other), strict=False))


def _parts(version: str) -> list[int]:
    number = _NUMBER.search(version)
    return [int(part) for part in number[0].split(".")] if number else []
