"""A section's blocks, cut into the passages that are ranked, quoted and stored. They add up to the section.

A cut falls between blocks, and between the lines of a block only if it is longer than a passage.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from anydocs.text.blocks import Block, Kind, markdown_pieces
from anydocs.text.languages import code_language
from anydocs.text.layout import BlockPart, make_part
from anydocs.text.links import plain
from anydocs.text.stored_links import shown_bytes
from anydocs.text.variants import variant_languages

PASSAGE_SIZE = 1000
_MAX_BYTES = 3000  # links and wide characters count here, so that any passage fits in a reply
_MAX_HEADER_CHARS = 400
_LEAD_IN_SHARE = 8  # less than an eighth of a passage is a heading or a lead-in, which says little alone
_LENGTH = attrgetter("length")
_SIZE = attrgetter("size")
_LINE = re.compile(r".*+\n|.++")


@dataclass(frozen=True, slots=True)
class Passage:
    parts: tuple[BlockPart, ...]
    opener: str = ""  # the fence or table header to repeat when reading starts here
    closer: str = ""  # the fence to add when reading stops here
    variant: str = ""  # the language of a tab that repeats an earlier example, which a read names but does not show

    @property
    def text(self) -> str:
        return "".join([part.markdown for part in self.parts])

    @property
    def languages(self) -> set[str]:
        return {code_language(part.shape.language) for part in self.parts if part.shape.kind is Kind.CODE}


class _Slice(NamedTuple):
    """A block, or some lines of one."""

    number: int  # the block's
    block: Block
    markdown: str
    text: str
    variant: str
    length: int  # as a reader sees it, without the targets of links
    size: int  # in bytes
    opener: str = ""
    closer: str = ""
    continued: bool = False
    unfinished: bool = False


def split_passages(blocks: Sequence[Block], size: int = PASSAGE_SIZE) -> list[Passage]:
    """At least one, so that every section can be found."""
    passages: list[list[_Slice]] = []
    length = used_bytes = 0
    for piece in _pieces(blocks, size):
        if passages and piece[0].variant == passages[-1][0].variant and _joins(piece, length, used_bytes, size):
            passages[-1] += piece
        else:
            passages.append(piece)
            length = used_bytes = 0
        length += _length(piece)
        used_bytes += _bytes(piece)
    return list(map(_passage, passages)) or [Passage(())]


def _joins(piece: list[_Slice], length: int, used_bytes: int, size: int) -> bool:
    """Whether the piece goes into a passage that has this much already."""
    if used_bytes + _bytes(piece) > _MAX_BYTES:
        return False
    if length + _length(piece) > size:
        return length < size // _LEAD_IN_SHARE
    # A label belongs with what follows it, so late in a passage it starts the next.
    is_label = piece[0].block.kind in (Kind.TAB, Kind.CALLOUT) or piece[0].markdown.startswith("**")
    return not (is_label and length > size // 2)


def _pieces(blocks: Sequence[Block], size: int) -> Iterator[list[_Slice]]:
    """What is never cut: a whole list or table where it fits; else an item or a row; else a line."""
    for run in _tight_runs(blocks):
        if _fits(run, size):
            yield run
            continue
        first = run[0]
        has_header = first.block.kind is Kind.TABLE_HEADER and len(first.markdown) <= _MAX_HEADER_CHARS
        if has_header and len(run) > 1:
            rows = [row._replace(opener=first.markdown) for row in run[1:]]
            yield [first, rows[0]]
            yield from ([row] for row in rows[1:])
            continue
        for whole in run:
            slices = [whole] if _fits([whole], size) else _by_lines(whole)
            yield from ([each] for each in slices)


def _tight_runs(blocks: Sequence[Block]) -> Iterator[list[_Slice]]:
    """Blocks with no empty line between them."""
    run: list[_Slice] = []
    rendered = zip(blocks, markdown_pieces(blocks), variant_languages(blocks), strict=True)
    for number, (block, markdown, variant) in enumerate(rendered):
        run.append(_slice(number, block, markdown, block.text, variant))
        if markdown.endswith("\n\n"):
            yield run
            run = []
    if run:
        yield run


def _by_lines(whole: _Slice) -> list[_Slice]:
    """A fence stays with the line of code beside it."""
    lines = _LINE.findall(whole.markdown)
    text_lines = _LINE.findall(whole.text)
    opener = closer = ""
    if whole.block.kind is Kind.CODE:
        opener = lines[0]
        closer = whole.markdown.rstrip("\n").rpartition("\n")[2] + "\n"
    first_text_line = 1 if opener else 0
    cuts = range(1, min(len(text_lines), len(lines) - first_text_line))
    markdowns = _cut(lines, [cut + first_text_line for cut in cuts])
    slices = []
    for number, (markdown, text) in enumerate(zip(markdowns, _cut(text_lines, cuts), strict=True)):
        continued, unfinished = number > 0, number < len(cuts)
        slices.append(
            _slice(whole.number, whole.block, markdown, text, whole.variant)._replace(
                opener=opener if continued else "",
                closer=closer if unfinished else "",
                continued=continued,
                unfinished=unfinished,
            )
        )
    return slices


def _cut(lines: list[str], cuts: Sequence[int]) -> list[str]:
    return ["".join(lines[start:end]) for start, end in pairwise([0, *cuts, len(lines)])]


def _slice(number: int, block: Block, markdown: str, text: str, variant: str) -> _Slice:
    length = len(markdown if block.kind is Kind.CODE else plain(markdown))
    return _Slice(number, block, markdown, text, variant, length, shown_bytes(markdown))


def _passage(slices: list[_Slice]) -> Passage:
    parts = []
    for _, group in groupby(slices, attrgetter("number")):
        run = list(group)
        markdown = "".join([each.markdown for each in run])
        text = "".join([each.text for each in run])
        parts.append(make_part(run[0].block, markdown, text, continued=run[0].continued, unfinished=run[-1].unfinished))
    return Passage(tuple(parts), slices[0].opener, slices[-1].closer, slices[0].variant)


def _fits(slices: list[_Slice], size: int) -> bool:
    return _length(slices) <= size and _bytes(slices) <= _MAX_BYTES


def _length(slices: list[_Slice]) -> int:
    return sum(map(_LENGTH, slices))


def _bytes(slices: list[_Slice]) -> int:
    return sum(map(_SIZE, slices))
