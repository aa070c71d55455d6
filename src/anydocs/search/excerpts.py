"""Which sentences, rows and lines of the hits to quote, within one budget for the whole reply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from anydocs.search.grouping import Group
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.sentences import answer_odds
from anydocs.text.definitions import defines, mentions
from anydocs.text.units import CODE, PROSE, ROW

QUOTED_HITS = 8
MAX_UNIT_BYTES = 420
MAX_DEFINITION_BYTES = 2400
_LABEL_BYTES = 40  # about what it costs to start quoting one more hit
_LEADER_BYTES = 250
_WORTH_A_BYTE = 0.00008  # the least chance of holding the answer that pays for a byte
_CODE_WANTED = 50

Chosen = defaultdict[Hit, set[int]]  # for each hit, the places of its units


class _Option(NamedTuple):
    odds: float
    size: int
    group: int
    hit: Hit
    place: int


def choose(groups: Sequence[Group], query: Query, budget: int, *, leaders: int = 1) -> Chosen:
    """The likeliest answers for their length. Each of the first `leaders` groups is quoted whatever its odds."""
    options = _options(groups, query)
    chosen: Chosen = defaultdict(set)
    spent = [0] * len(groups)
    for option in sorted((option for option in options if option.group < leaders), key=lambda option: -option.odds):
        if spent[option.group] < (_LEADER_BYTES if leaders > 1 else _LABEL_BYTES + 1):
            chosen[option.hit].add(option.place)
            spent[option.group] += option.size + _LABEL_BYTES * (not spent[option.group])
    worthwhile = sum([option.odds for option in options]) * _WORTH_A_BYTE
    left = budget - sum(spent)
    seen = {hit.units[place].text for hit, places in chosen.items() for place in places}
    for odds, size, number, hit, place in sorted(options, key=lambda option: -option.odds / option.size):
        size += 0 if spent[number] else _LABEL_BYTES
        if size <= left and odds / size > worthwhile and hit.units[place].text not in seen:
            chosen[hit].add(place)
            seen.add(hit.units[place].text)
            spent[number] += size
            left -= size
    return chosen


def _options(groups: Sequence[Group], query: Query) -> list[_Option]:
    hits = [(number, hit) for number, group in enumerate(groups[:QUOTED_HITS]) for hit in group]
    odds = iter(answer_odds([hit for _, hit in hits], query))
    return [
        _Option(
            next(odds) * (_CODE_WANTED if query.code and unit.kind == CODE else 1),
            min(len(unit.text.encode()), MAX_UNIT_BYTES) + 3,
            number,
            hit,
            place,
        )
        for number, hit in hits
        for place, unit in enumerate(hit.units)
    ]


def definition(hit: Hit, name: str) -> set[int]:
    """The units of the row or list item that defines `name`, or of a section that is headed by it."""
    lines = [
        unit.line
        for unit in hit.units
        if unit.opens and defines(f"| {unit.text} |" if unit.kind == ROW else unit.text, name)
    ]
    if lines:
        return {place for place, unit in enumerate(hit.units) if unit.line == lines[0]}
    headed = hit.signals.opens_section and mentions(hit.place.section.heading, name)
    return set(range(len(hit.units))) if headed and len(hit.place.section.heading) < len(name) + 4 else set()


def excerpt(hit: Hit, places: set[int], *, whole: bool = False) -> list[str]:
    """One string a line. A gap within a paragraph is marked, and a row keeps its name."""
    lines: list[str] = []
    previous = -2
    for place in sorted(places):
        unit = hit.units[place]
        text = _clipped(unit.text, hit, MAX_DEFINITION_BYTES if whole else MAX_UNIT_BYTES)
        if lines and hit.units[previous].line == unit.line:
            lines[-1] += f" {text}" if previous == place - 1 else f" … {text}"
        elif unit.kind == CODE:
            skipped = lines and hit.units[previous].kind == CODE and previous != place - 1
            lines += ["…"] * bool(skipped) + [line for line in text.split("\n") if line.strip()]
        elif unit.opens:
            lines.append(text)
        else:
            opening = next(other.text for other in hit.units if other.line == unit.line)
            named = re.match(
                r"[^|]{1,60}\|" if unit.kind != PROSE else r"(?:[-*] )?(?:`[^`]{1,60}`|\*\*[^*]{1,60}\*\*)", opening
            )
            lines.append(f"{named[0]} … {text}" if named else text)
        previous = place
    return lines


def _clipped(text: str, hit: Hit, limit: int) -> str:
    """A sentence or line too long to quote is cut around its rarest match."""
    if len(text.encode()) <= limit:
        return text
    width = limit * len(text) // len(text.encode())
    lowered = text.lower()
    places = (lowered.find(needle.decode().strip()) for needle, _ in hit.reader.needles)
    start = max(0, min(next((place for place in places if place >= 0), 0) - width // 3, len(text) - width))
    start = text.find(" ", start, start + 30) + 1 or start if start else 0
    piece = text[start : start + width]
    more = start + width < len(text)
    return "… " * bool(start) + (piece.rpartition(" ")[0] or piece if more else piece) + " …" * more
