"""What an index's reader gives: its rows, with links and URLs resolved, and runs of whole blocks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from anydocs.text.blocks import Block
from anydocs.text.layout import BlockPart, plain_text, unpack_layout, whole_blocks


class PageRow(NamedTuple):
    id: int
    path: str
    key: str
    url: str
    title: str
    description: str
    version: str
    locale: str
    size: int
    etag: str
    last_modified: str
    first_section: int
    end_section: int
    first_passage: int
    end_passage: int


class SectionRow(NamedTuple):
    id: int
    page: int
    level: int
    heading: str
    trail: str
    anchor: str
    aliases: str
    size: int
    first_passage: int
    end_passage: int


class PassageRow(NamedTuple):
    id: int
    section: int
    text: str
    opener: str
    closer: str
    variant: str
    layout: str

    @property
    def parts(self) -> list[BlockPart]:
        """Its blocks, without another query. An overlong one may be here only in part: see Index.blocks_around."""
        return unpack_layout(self.layout, self.text)

    @property
    def plain_text(self) -> str:
        """With links reduced to their labels."""
        return plain_text(self.parts) if "](" in self.text else self.text


class LocatedPassage(NamedTuple):
    page: PageRow
    section: SectionRow
    passage: PassageRow


class PassageInContext(NamedTuple):
    title: str  # its page's
    trail: str
    plain_text: str
    variant: str


class Introduction(NamedTuple):
    title: str
    description: str
    plain_text: str  # of the page's first passage


class BlockRun(NamedTuple):
    """The whole blocks of some passages in a row."""

    blocks: list[Block]
    covered: Mapping[int, range]  # by passage id, the positions in `blocks` of those that it holds, if only in part

    @classmethod
    def of(cls, passages: Sequence[PassageRow]) -> "BlockRun":
        """The first passage must not start within a block."""
        all_parts: list[BlockPart] = []
        covered = {}
        end = 0
        for passage in passages:
            parts = passage.parts
            start = end - 1 if parts and parts[0].shape.continued else end
            end = start + len(parts)
            covered[passage.id] = range(start, end)
            all_parts += parts
        return cls(whole_blocks(all_parts), covered)
