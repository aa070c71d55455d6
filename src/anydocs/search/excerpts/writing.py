"""Chosen units as lines. Whatever is left out of the section is marked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from anydocs.search.excerpts.belonging import leads_in, run_from
from anydocs.search.excerpts.stretch import Stretch
from anydocs.text.blocks import END_OF_TABS, Kind, block_markdown

GAP = "…"
MAX_UNIT_BYTES = 600
_LONGEST_WORD = 30
_DEEPEST_INDENT = 3
_FIRST_CELL = re.compile(r"(?:\\\||[^|]){1,160}\|")
_LEADING_NAME = re.compile(r"(?:(?:[-*]|\d+\.) )?(?:`[^`]{1,120}`|\*\*[^*]{1,120}\*\*)|(?:[-*]|\d+\.)(?= )")
_ROWS = (Kind.TABLE_HEADER, Kind.ROW)
_COUNTED = {Kind.ITEM: "list item", Kind.TERM: "term", Kind.ROW: "row"}


def excerpt(stretch: Stretch, chosen: set[int], *, unit_bytes: int = MAX_UNIT_BYTES) -> list[str]:
    """One string a line."""
    lines: list[str] = []
    written = -1  # the last block
    is_in_tab = False
    for block, grouped in groupby(sorted(chosen), stretch.block_of.__getitem__):
        ends = (n for n in range(written + 1, block) if stretch.kind(n) is Kind.TABS_END)
        if is_in_tab and (end := next(ends, None)) is not None:
            _mark_gap(lines, stretch, range(written + 1, end))
            lines.append(END_OF_TABS)
            written, is_in_tab = end, False
        if lines or stretch.kind(block) not in _ROWS:  # no one takes a row for the start of its section
            _mark_gap(lines, stretch, range(written + 1, block), more=not (lines or stretch.opens_section))
        if stretch.kind(block) is Kind.CODE:
            lines += _code(stretch, block, list(grouped), unit_bytes)
        else:
            _add_prose(lines, stretch, list(grouped), unit_bytes)
        written = block
        is_in_tab = is_in_tab or stretch.kind(block) is Kind.TAB
    if lines:
        _mark_gap(lines, stretch, range(written + 1, len(stretch.blocks)), more=not stretch.ends_section)
        if leads_in(lines[-1]):
            lines.append(f"{GAP} (the section ends here)")
    return lines


def _mark_gap(lines: list[str], stretch: Stretch, skipped: range, *, more: bool = False) -> None:
    """`more` says that text outside the stretch is skipped too. What was announced is named."""
    blocks = [block for block in skipped if stretch.kind(block) not in (Kind.HEADING, Kind.TABS_END)]
    if not (blocks or more):
        if skipped and lines and skipped.stop < len(stretch.blocks) and stretch.kind(skipped[-1]) is Kind.TABS_END:
            lines.append(END_OF_TABS)
        return
    if blocks and stretch.kind(blocks[0]) is Kind.CODE and lines and not lines[-1].endswith(GAP):
        lines.append(f"{GAP} {_name(stretch, blocks)}")
    elif lines and leads_in(lines[-1]):
        lines.append(f"{GAP} {_name(stretch, blocks) if blocks else 'more text'}")
    else:
        _add_mark(lines)


def _add_mark(lines: list[str]) -> None:
    if lines and leads_in(lines[-1]):
        lines.append(f"{GAP} more text")
    elif not (lines and (lines[-1].endswith(GAP) or lines[-1].startswith(GAP))):
        lines.append(GAP)


def _name(stretch: Stretch, skipped: list[int]) -> str:
    """What a gap starts with."""
    first = stretch.blocks[skipped[0]]
    if first.kind is Kind.CODE:
        count = _counted(first.text.count("\n") + 1, "line")
        name = f"{'over ' if skipped[0] in stretch.partial else ''}{count} of {first.language or 'code'}"
        return name if len(skipped) == 1 else f"{name}, and more"
    if first.kind is Kind.TABLE_HEADER:
        return "a table"
    if first.kind is Kind.TAB:
        return "other tabs"
    if first.kind not in _COUNTED:
        return "more text"
    run = run_from(stretch, skipped[0])
    members = [n for n in run if n <= skipped[-1] and stretch.blocks[n].depth == first.depth]
    may_go_on = min(run[-1], skipped[-1]) == len(stretch.blocks) - 1 and not stretch.ends_section
    return _counted(len(members), _COUNTED[first.kind]) + (" or more" if may_go_on else "")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _code(stretch: Stretch, block: int, chosen: list[int], unit_bytes: int) -> list[str]:
    code = stretch.blocks[block]
    is_whole = len(chosen) == len(stretch.units_of[block]) and block not in stretch.partial
    if not is_whole:
        code = replace(code, text="\n".join(_cut_code(stretch, block, chosen, unit_bytes)))
    return block_markdown(code).split("\n")


def _cut_code(stretch: Stretch, block: int, chosen: list[int], unit_bytes: int) -> list[str]:
    code, units = stretch.blocks[block].text, stretch.units_of[block]
    lines = [GAP] if block == 0 and block in stretch.partial else []
    end = 0
    for unit in units:
        text = stretch.units[unit].text
        start = max(code.find(text, end), end)
        if unit not in chosen:
            if lines[-1:] != [GAP]:
                lines.append(GAP)
        else:
            if unit - 1 in chosen:
                lines += code[end:start].split("\n")[1:-1]  # the empty lines between the two
            lines.append(_clipped(text, stretch, unit_bytes))
        end = start + len(text)
    if block == len(stretch.blocks) - 1 and block in stretch.partial and lines[-1] != GAP:
        lines.append(GAP)
    return lines


def _add_prose(lines: list[str], stretch: Stretch, chosen: Sequence[int], unit_bytes: int) -> None:
    """The units are of one block. If its start is left out, the name or label that it opens with is kept."""
    block = stretch.block_of[chosen[0]]
    units = stretch.units_of[block]
    is_row = stretch.kind(block) in _ROWS
    texts = [_clipped(stretch.units[unit].text, stretch, unit_bytes) for unit in chosen]
    first = texts[0]
    if chosen[0] != units[0] or first.startswith(f"{GAP} "):
        first = first.removeprefix(f"{GAP} ")
        if name := (_FIRST_CELL if is_row else _LEADING_NAME).match(stretch.units[units[0]].text):
            first = f"{name[0]} {GAP} {first}"
        else:
            _add_mark(lines)
    if stretch.kind(block) is Kind.ITEM:
        first = "  " * min(stretch.blocks[block].depth, _DEEPEST_INDENT) + first
    elif is_row and stretch.blocks[block].text.startswith("|  |"):
        first = f"| | {first}"  # the other cells keep their columns
    lines.append(first)
    for previous, unit, text in zip(chosen, chosen[1:], texts[1:], strict=False):
        if unit > previous + 1 and not lines[-1].endswith(GAP):
            lines[-1] += f" {GAP}"
        if stretch.units[unit].opens:
            lines.append(text)
        else:
            lines[-1] += f" {text}"
    if chosen[-1] != units[-1] and not lines[-1].endswith(GAP):
        lines[-1] += f" {GAP}"
    elif is_row and leads_in(lines[-1]):
        lines[-1] += " |"


def _clipped(text: str, stretch: Stretch, limit: int) -> str:
    """A sentence or line too long to quote is cut around its rarest match, between words."""
    if len(text.encode()) <= limit:
        return text
    width = limit * len(text) // len(text.encode())
    lowered = text.lower()
    offsets = (lowered.find(needle.letters.decode().strip()) for needle in stretch.best.reader.needles)
    match = next((offset for offset in offsets if offset >= 0), 0)
    start = max(0, min(match - width // 3, len(text) - width))
    if start and (space := text.find(" ", start, start + _LONGEST_WORD)) >= 0:
        start = space + 1
    piece = text[start : start + width]
    if start + width < len(text):
        piece = f"{piece.rpartition(' ')[0] or piece} {GAP}"
    return f"{GAP} {piece}" if start else piece
