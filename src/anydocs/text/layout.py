"""Where the blocks lie in a passage's Markdown, so that the text is stored once and the blocks come back exactly."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from anydocs.text.blocks import Block, Kind
from anydocs.text.links import plain

# A kind is stored as its position here, so a new one goes last.
STORED_KINDS = (
    Kind.HEADING,
    Kind.PARAGRAPH,
    Kind.QUOTE,
    Kind.ITEM,
    Kind.TABLE_HEADER,
    Kind.ROW,
    Kind.CODE,
    Kind.TERM,
    Kind.CALLOUT,
    Kind.TAB,
    Kind.TABS_END,
)
_ONLY_LINE_ENDS = -1
_SEPARATOR = "\t"  # JSON never holds a bare one


class Shape(NamedTuple):
    """All of a block but its text. The fields at the end that have their defaults are not stored."""

    kind: Kind
    lines: int  # of Markdown
    head: int = 0  # characters of markup before the text
    label: str = ""
    depth: int = 0
    tail: int = _ONLY_LINE_ENDS  # and after it
    language: str = ""
    level: int = 0
    anchor: str | None = None
    aliases: Sequence[str] = ()
    continued: bool = False  # the block began in the passage before
    unfinished: bool = False  # it goes on in the next
    literal: str | None = None  # the text, in the rare case that the Markdown had to escape or trim it


class BlockPart(NamedTuple):
    """What one passage holds of a block: all of it, unless the block is longer than a passage."""

    shape: Shape
    markdown: str

    @property
    def text(self) -> str:
        shape = self.shape
        if shape.literal is not None:
            return shape.literal
        markdown = _unquoted(shape.kind, self.markdown)
        if shape.tail == _ONLY_LINE_ENDS:
            return markdown[shape.head :].rstrip("\n")
        return markdown[shape.head : len(markdown) - shape.tail]

    @property
    def block(self) -> Block:
        """With only this part's text."""
        shape = self.shape
        return Block(
            kind=shape.kind,
            text=self.text,
            depth=shape.depth,
            label=shape.label,
            language=shape.language,
            level=shape.level,
            anchor=shape.anchor,
            aliases=tuple(shape.aliases),
        )


def make_part(block: Block, markdown: str, text: str, *, continued: bool, unfinished: bool) -> BlockPart:
    """`markdown` is whole lines of the block's, and `text` is what they hold of its text."""
    unquoted = _unquoted(block.kind, markdown)
    head, tail, literal = unquoted.rfind(text), _ONLY_LINE_ENDS, None
    if head < 0:
        head, literal = 0, text
    elif unquoted[head:].rstrip("\n") != text:
        tail = len(unquoted) - head - len(text)
    shape = Shape(
        kind=block.kind,
        lines=markdown.count("\n"),
        head=head,
        label=block.label,
        depth=block.depth,
        tail=tail,
        language=block.language,
        level=block.level,
        anchor=block.anchor,
        aliases=block.aliases,
        continued=continued,
        unfinished=unfinished,
        literal=literal,
    )
    return BlockPart(shape, markdown)


def pack_layout(parts: Iterable[BlockPart]) -> str:
    return _SEPARATOR.join(_packed(part.shape) for part in parts)


def unpack_layout(layout: str, markdown: str) -> list[BlockPart]:
    lines = markdown.split("\n")
    parts = []
    start = 0
    for shape in map(_unpacked, layout.split(_SEPARATOR) if layout else ()):
        end = start + shape.lines
        parts.append(BlockPart(shape, "\n".join(lines[start:end]) + "\n"))
        start = end
    return parts


def by_block(parts: Iterable[BlockPart]) -> list[list[BlockPart]]:
    """`parts` are those of passages in a row."""
    groups: list[list[BlockPart]] = []
    for part in parts:
        if part.shape.continued and groups:
            groups[-1].append(part)
        else:
            groups.append([part])
    return groups


def whole_blocks(parts: Iterable[BlockPart]) -> list[Block]:
    return [
        first.block if not rest else replace(first.block, text=first.text + "".join(part.text for part in rest))
        for first, *rest in by_block(parts)
    ]


def plain_text(parts: Iterable[BlockPart]) -> str:
    """Their Markdown with links reduced to labels. Code has no links, whatever it looks like."""
    return "".join(markdown if shape.kind is Kind.CODE else plain(markdown) for shape, markdown in parts)


def _unquoted(kind: Kind, markdown: str) -> str:
    return markdown.replace("\n> ", "\n") if kind is Kind.QUOTE else markdown


@lru_cache(maxsize=2048)
def _packed(shape: Shape) -> str:
    values: list[object] = [STORED_KINDS.index(shape.kind), *shape[1:]]
    for field, default in reversed(Shape._field_defaults.items()):
        if getattr(shape, field) != default:
            break
        values.pop()
    return json.dumps(values, ensure_ascii=False, separators=(",", ":")).removeprefix("[").removesuffix("]")


@lru_cache(maxsize=2048)  # most blocks share a few shapes
def _unpacked(packed: str) -> Shape:
    kind, *values = json.loads(f"[{packed}]")
    shape = Shape(STORED_KINDS[kind], *values)
    return shape._replace(aliases=tuple(shape.aliases))
