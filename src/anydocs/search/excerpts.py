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
from anydocs.text.units import CODE, PROSE, ROW, Unit

QUOTED_HITS = 8
MAX_UNIT_BYTES = 420
MAX_DEFINITION_BYTES = 2400
_LABEL_BYTES = 40  # about what it costs to start quoting one more hit
_LEADER_BYTES = 250
_WORTH_A_BYTE = 0.00008  # the least chance of holding the answer that pays for a byte
_CODE_WANTED = 50  # how much likelier code is to be the answer when the call asks for code
_JOINT_BYTES = 3  # a unit's indent and line end
_LONGEST_WORD = 30
_HEADING_EXTRA_CHARS = 3  # such as "--" or "()" around a name
_FIRST_CELL = re.compile(r"[^|]{1,60}\|")
_LEADING_NAME = re.compile(r"(?:[-*] )?(?:`[^`]{1,60}`|\*\*[^*]{1,60}\*\*)")

Chosen = defaultdict[Hit, set[int]]  # for each hit, the numbers of its units


class _Option(NamedTuple):
    odds: float
    size: int
    group: int
    hit: Hit
    number: int  # the unit's


def choose(groups: Sequence[Group], query: Query, budget: int, *, leaders: int = 1) -> Chosen:
    """The likeliest answers for their length. Each of the first `leaders` groups is quoted whatever its odds."""
    options = _options(groups, query)
    chosen: Chosen = defaultdict(set)
    seen: set[str] = set()
    spent = [0] * len(groups)
    leader_bytes = _LEADER_BYTES if leaders > 1 else 1  # a lone leader is sure of only its best unit

    def cost(option: _Option) -> int:
        return option.size if spent[option.group] else option.size + _LABEL_BYTES

    def take(option: _Option) -> None:
        chosen[option.hit].add(option.number)
        seen.add(option.hit.units[option.number].text)
        spent[option.group] += cost(option)

    for option in sorted((option for option in options if option.group < leaders), key=lambda option: -option.odds):
        if spent[option.group] < leader_bytes:
            take(option)
    worthwhile = sum(option.odds for option in options) * _WORTH_A_BYTE
    left = budget - sum(spent)
    for option in sorted(options, key=lambda option: -option.odds / option.size):
        size = cost(option)
        if size <= left and option.odds / size > worthwhile and option.hit.units[option.number].text not in seen:
            take(option)
            left -= size
    return chosen


def _options(groups: Sequence[Group], query: Query) -> list[_Option]:
    hits = [(number, hit) for number, group in enumerate(groups[:QUOTED_HITS]) for hit in group]
    odds = iter(answer_odds([hit for _, hit in hits], query))
    return [
        _Option(
            odds=next(odds) * (_CODE_WANTED if query.code and unit.kind == CODE else 1),
            size=min(len(unit.text.encode()), MAX_UNIT_BYTES) + _JOINT_BYTES,
            group=group_number,
            hit=hit,
            number=number,
        )
        for group_number, hit in hits
        for number, unit in enumerate(hit.units)
    ]


def definition(hit: Hit, name: str) -> set[int]:
    """The units of the row or list item that defines `name`, or of a section that is headed by it."""
    lines = [
        unit.line
        for unit in hit.units
        if unit.opens and defines(f"| {unit.text} |" if unit.kind == ROW else unit.text, name)
    ]
    if lines:
        return {number for number, unit in enumerate(hit.units) if unit.line == lines[0]}
    heading = hit.place.section.heading
    is_only_the_name = len(heading) <= len(name) + _HEADING_EXTRA_CHARS and mentions(heading, name)
    return set(range(len(hit.units))) if hit.signals.opens_section and is_only_the_name else set()


def excerpt(hit: Hit, numbers: set[int], *, whole: bool = False) -> list[str]:
    """One string a line. A gap within a paragraph is marked, and a row keeps its name."""
    lines: list[str] = []
    previous: Unit | None = None
    for number in sorted(numbers):
        unit = hit.units[number]
        text = _clipped(unit.text, hit, MAX_DEFINITION_BYTES if whole else MAX_UNIT_BYTES)
        follows_a_gap = number - 1 not in numbers
        if previous and previous.line == unit.line:
            lines[-1] += f" … {text}" if follows_a_gap else f" {text}"
        elif unit.kind == CODE:
            if previous and previous.kind == CODE and follows_a_gap:
                lines.append("…")
            lines += [line for line in text.split("\n") if line.strip()]
        elif not unit.opens and (name := _opening_name(hit, unit)):
            lines.append(f"{name} … {text}")
        else:
            lines.append(text)
        previous = unit
    return lines


def _opening_name(hit: Hit, unit: Unit) -> str:
    """The first cell of the unit's row, or the name that its paragraph or item opens with."""
    opening = next(other.text for other in hit.units if other.line == unit.line)
    name = (_LEADING_NAME if unit.kind == PROSE else _FIRST_CELL).match(opening)
    return name[0] if name else ""


def _clipped(text: str, hit: Hit, limit: int) -> str:
    """A sentence or line too long to quote is cut around its rarest match, between words."""
    if len(text.encode()) <= limit:
        return text
    width = limit * len(text) // len(text.encode())
    lowered = text.lower()
    offsets = (lowered.find(needle.decode().strip()) for needle, _ in hit.reader.needles)
    match = next((offset for offset in offsets if offset >= 0), 0)
    start = max(0, min(match - width // 3, len(text) - width))
    if start and (space := text.find(" ", start, start + _LONGEST_WORD)) >= 0:
        start = space + 1
    piece = text[start : start + width]
    if start + width < len(text):
        piece = f"{piece.rpartition(' ')[0] or piece} …"
    return f"… {piece}" if start else piece
