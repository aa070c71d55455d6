"""The part of a section that one hit of a reply may quote: its passages and their neighbours, as whole blocks."""

from collections.abc import Iterator

from anydocs.index.rows import PassageRow
from anydocs.search.grouping import Group, in_page_order
from anydocs.text.blocks import Block, Kind
from anydocs.text.layout import BlockPart, Shape, whole_blocks
from anydocs.text.units import Unit, split_units

_FARTHEST = 4  # passages to each side. A block that goes on beyond them is too long to be quoted whole
_WHOLE_SECTION_BYTES = 3500  # the best section is fetched whole up to this size, as it may be quoted whole
_ELSEWHERE = BlockPart(Shape(Kind.PARAGRAPH, lines=0), "")  # stands for text that was not fetched, so it is a gap


class Stretch:
    """Blocks and units are known by their positions in `blocks` and `units`."""

    def __init__(self, group: Group, language: str, *, is_best: bool = False) -> None:
        """With `language`, code in any other has no units, and so is never quoted."""
        self.best = group[0]
        self.units: list[Unit] = []
        self.block_of: list[int] = []  # for each unit
        self.passage_of: list[PassageRow] = []  # for each unit
        self.units_of: list[list[int]] = []  # for each block
        self.first_unit: dict[int, int] = {}  # by passage id
        self.partial: set[int] = set()  # blocks that start or end outside the stretch
        self._parts: list[BlockPart] = []
        self._wants_all = is_best and self.best.place.section.size <= _WHOLE_SECTION_BYTES
        self._rows: dict[int, PassageRow] = {}

        hits = in_page_order(group)
        own = [hit.place.passage for hit in hits]
        self._parts_of = {hit.place.passage.id: hit.parts for hit in hits}
        passages = [*reversed(list(self._beyond(own[0], -1))), *own, *self._beyond(own[-1], 1)]
        self.opens_section = passages[0].id == self.best.place.section.first_passage
        self._last = passages[-1].id
        if passages[0].opener.startswith("|"):  # the header of a table that began earlier
            header = BlockPart(Shape(Kind.TABLE_HEADER, lines=2), passages[0].opener)
            self._add([header, _ELSEWHERE], split_units([header]), own[0])
        known = {hit.place.passage.id: hit.units for hit in hits}
        for passage in passages:
            parts = self._parts_of[passage.id]
            self.first_unit[passage.id] = len(self.units)
            self._add(parts, known.get(passage.id) or split_units(parts, language), passage)
        self.blocks: list[Block] = whole_blocks(self._parts)
        if self._parts and self._parts[0].shape.continued:
            self.partial.add(0)
        if self._parts and self._parts[-1].shape.unfinished:
            self.partial.add(len(self.blocks) - 1)

    @property
    def ends_section(self) -> bool:
        return not self._is_in_section(self._last + 1)

    def kind(self, block: int) -> Kind | None:
        """None outside the stretch."""
        return self.blocks[block].kind if 0 <= block < len(self.blocks) else None

    def inside(self, block: int) -> range:
        """The block, with those that it holds."""
        end = block + 1
        while end < len(self.blocks) and self.blocks[end].depth > self.blocks[block].depth:
            end += 1
        return range(block, end)

    def units_in(self, blocks: range) -> list[int]:
        return [unit for block in blocks for unit in self.units_of[block]]

    def _add(self, parts: list[BlockPart], units: list[Unit], passage: PassageRow) -> None:
        goes_on = bool(self._parts and parts and parts[0].shape.continued)
        first_block = len(self.units_of) - 1 if goes_on else len(self.units_of)
        self.units_of += [[] for _ in range(first_block + len(parts) - len(self.units_of))]
        for number, unit in enumerate(units, len(self.units)):
            self.units_of[first_block + unit.part].append(number)
            self.block_of.append(first_block + unit.part)
        self.units += units
        self.passage_of += [passage] * len(units)
        self._parts += parts

    def _beyond(self, passage: PassageRow, step: int) -> Iterator[PassageRow]:
        """The next passages on one side: until no block is cut, and one more if that edge may need it."""
        for distance in range(_FARTHEST):
            edge = (self._parts_of[passage.id] or [_ELSEWHERE])[0 if step < 0 else -1]
            is_cut = edge.shape.continued if step < 0 else edge.shape.unfinished
            if not (is_cut or self._wants_all or (distance == 0 and _may_belong_beyond(edge, step))):
                return
            if not self._is_in_section(passage.id + step):
                return
            passage = self._fetched(passage.id + step)
            self._parts_of[passage.id] = passage.parts
            yield passage

    def _is_in_section(self, passage: int) -> bool:
        """Subsections do not count."""
        section = self.best.place.section
        return section.first_passage <= passage < section.end_passage and self._fetched(passage).section == section.id

    def _fetched(self, passage: int) -> PassageRow:
        if passage not in self._rows:
            self._rows[passage] = next(self.best.index.passages(passage, passage + 1))
        return self._rows[passage]


def _may_belong_beyond(edge: BlockPart, step: int) -> bool:
    """A row needs only its header, and a finished sentence seldom needs what follows it."""
    is_finished = step > 0 and edge.shape.kind is Kind.PARAGRAPH and edge.markdown.rstrip().endswith(".")
    return not (is_finished or edge.shape.kind is Kind.ROW)
