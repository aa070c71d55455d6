"""What belongs together, and so is quoted together."""

import re
from collections.abc import Iterable, Iterator

from anydocs.search.excerpts.stretch import Stretch
from anydocs.text.blocks import Kind

WHOLE_CODE_BYTES = 3000  # longer code is cut
_LED_CODE_BYTES = 500  # a lead-in brings code up to this long with it. Longer code must earn its place, or is named
_LED_LIST_BYTES = 450  # likewise, a list or table
_WARNING_BYTES = 600  # of a longer warning, the first sentence
_LABEL_CHARS = 80
_CAPTION_CHARS = 25
_LABELS_IN_A_ROW = 5  # such as a field's name, its type and their captions
_PLAIN_COLUMNS = 2  # a name and its meaning need no header
_WARNING = re.compile(r"warn|caution|danger|important|attention|deprecat|security", re.I)
_LABEL = re.compile(r"(?:\*\*[^*]++\*\*|`[^`]++`)(?: \(.*\))?")
_POINTS_AT_CODE = re.compile(r"\b(?:following|below|[Tt]his example|[Ff]or example|[Hh]ere(?:.s| is))\b")
_REFERS_BACK = re.compile(r"(?:It|Its|They|Otherwise|Instead)\b")
_CELL_END = re.compile(r"(?<!\\)\|")
_TABS = (Kind.TAB, Kind.TABS_END)


def with_companions(stretch: Stretch, units: Iterable[int]) -> set[int]:
    """The units, with all that a reader needs to understand them."""
    found = set(units)
    blocks = {stretch.block_of[unit] for unit in found}
    for unit in list(found):
        found.update(_led_to(stretch, unit))
        if not stretch.units[unit].opens and _REFERS_BACK.match(stretch.units[unit].text):
            found.add(unit - 1)
    for block in {stretch.block_of[unit] for unit in found}:
        if stretch.kind(block) is Kind.CODE:
            found.update(_whole_code(stretch, block))
            found.update(_warnings_on(stretch, block))
    for block in blocks:
        found.update(_context(stretch, block))
    for block in {stretch.block_of[unit] for unit in found}:
        found.update(_tab_of(stretch, block))
    return found


def size_of(stretch: Stretch, units: Iterable[int]) -> int:
    return sum(len(stretch.units[unit].text.encode()) for unit in units)


def leads_in(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _is_label(stretch: Stretch, block: int) -> bool:
    """Whether it says nothing without the block that follows."""
    kind, text = stretch.blocks[block].kind, stretch.blocks[block].text
    if kind is Kind.PARAGRAPH:
        is_caption = len(text) <= _CAPTION_CHARS and text[-1:].isalnum()
        return is_caption or (len(text) <= _LABEL_CHARS and _LABEL.fullmatch(text) is not None)
    return kind in (Kind.TERM, Kind.TAB, Kind.TABLE_HEADER) or not text


def announces(stretch: Stretch, unit: int) -> bool:
    """Whether it is a lead-in, or ends a label."""
    block, text = stretch.block_of[unit], stretch.units[unit].text
    if stretch.kind(block) in (Kind.CODE, Kind.ROW):
        return False
    if leads_in(text):
        return True
    if unit != stretch.units_of[block][-1]:
        return False
    return _is_label(stretch, block) or (stretch.kind(block + 1) is Kind.CODE and bool(_POINTS_AT_CODE.search(text)))


def run_from(stretch: Stretch, block: int) -> range:
    """The rest of the list or table that goes on at this block; else the block alone."""
    first = stretch.blocks[block]
    kinds = {Kind.ITEM: Kind.ITEM, Kind.TERM: Kind.TERM, Kind.TABLE_HEADER: Kind.ROW, Kind.ROW: Kind.ROW}
    if first.kind not in kinds:
        return range(block, block + 1)
    end = stretch.inside(block).stop
    while stretch.kind(end) is kinds[first.kind] and stretch.blocks[end].depth == first.depth:
        end = stretch.inside(end).stop
    return range(block, end)


def _led_to(stretch: Stretch, unit: int) -> Iterator[int]:
    """What a lead-in, a term or a label announces."""
    for _ in range(_LABELS_IN_A_ROW):
        if unit + 1 == len(stretch.units) or not announces(stretch, unit):
            return
        block = stretch.block_of[unit]
        following = stretch.block_of[unit + 1]
        if following > block + 1:
            return
        kind = stretch.kind(following)
        if following > block and kind in (Kind.CODE, Kind.ITEM, Kind.TABLE_HEADER):
            units = stretch.units_in(run_from(stretch, following))
            if size_of(stretch, units) <= (_LED_CODE_BYTES if kind is Kind.CODE else _LED_LIST_BYTES):
                yield from units
            return
        unit += 1
        yield unit


def _whole_code(stretch: Stretch, block: int) -> list[int]:
    fits = block not in stretch.partial and len(stretch.blocks[block].text.encode()) <= WHOLE_CODE_BYTES
    return stretch.units_of[block] if fits else []


def _warnings_on(stretch: Stretch, code: int) -> Iterator[int]:
    for block in (code - 1, _past_tabs(stretch, code + 1)):
        if stretch.kind(block) is Kind.CALLOUT and _WARNING.match(stretch.blocks[block].label):
            units = stretch.units_in(stretch.inside(block))
            first_sentence = units[: 1 if stretch.blocks[block].text else 2]
            yield from units if size_of(stretch, units) <= _WARNING_BYTES else first_sentence


def _past_tabs(stretch: Stretch, block: int) -> int:
    """Where the text goes on for the reader of a tab that ends here."""
    if stretch.kind(block) in _TABS:
        while stretch.kind(block) not in (Kind.TABS_END, None):
            block += 1
        return block + 1
    return block


def _context(stretch: Stretch, block: int) -> Iterator[int]:
    """What comes before a block and says what it is: its header, its lead-in, and the terms or items that hold it."""
    this = stretch.blocks[block]
    if this.kind is Kind.ROW:
        if len(_CELL_END.findall(this.text)) - 1 > _PLAIN_COLUMNS:
            headers = (n for n in range(block, -1, -1) if stretch.kind(n) is Kind.TABLE_HEADER)
            yield from stretch.units_of[next(headers, block)][:1]
    else:
        nearest = _introducer(stretch, block)
        for before in range(nearest, max(nearest - _LABELS_IN_A_ROW, -1), -1):
            units = stretch.units_of[before]
            if not (units and announces(stretch, units[-1])):
                break
            yield units[-1]
            if len(units) > 1 or not _is_label(stretch, before):
                break
    depth = this.depth
    for holder in range(block - 1, -1, -1):
        if not depth:
            break
        if stretch.blocks[holder].depth < depth:
            depth = stretch.blocks[holder].depth
            yield from stretch.units_of[holder][:1]


def _introducer(stretch: Stretch, block: int) -> int:
    """The block before it, or before its list or its tab's label. Negative if that is outside the stretch."""
    this = stretch.blocks[block]
    before = block - 1
    if this.kind is Kind.ITEM:
        while before >= 0 and (
            stretch.blocks[before].depth > this.depth
            or (stretch.blocks[before].depth == this.depth and stretch.kind(before) is Kind.ITEM)
        ):
            before -= 1
    return before - 1 if stretch.kind(before) is Kind.TAB else before


def _tab_of(stretch: Stretch, block: int) -> list[int]:
    label = next((n for n in range(block, -1, -1) if stretch.blocks[n].kind in _TABS), None)
    return [] if label is None else stretch.units_of[label]
