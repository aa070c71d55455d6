"""A table's row whose cells hold blocks."""

from collections.abc import Sequence
from dataclasses import replace

from anydocs.text.blocks import Block, Kind, code_span, table_row


def row_with_code(cells: Sequence[Sequence[Block]], *, header: bool, depth: int) -> list[Block]:
    """A row is one line, so code of several lines follows it, and its cell says so."""
    listings = [block for cell in cells for block in cell if _is_listing(block)]
    texts = []
    number = 0
    for cell in cells:
        parts = []
        for block in cell:
            if _is_listing(block):
                number += 1
                parts.append(f"(code {number} below)" if len(listings) > 1 else "(code below)")
            else:
                parts.append(_in_one_line(block))
        texts.append(" ".join(parts))
    row = table_row(texts, header=header, depth=depth)
    return [row, *(replace(code, depth=depth + 1, aliases=()) for code in listings)]


def _is_listing(block: Block) -> bool:
    return block.kind is Kind.CODE and "\n" in block.text


def _in_one_line(block: Block) -> str:
    text = code_span(block.text) if block.kind is Kind.CODE else block.text
    return f"{block.label}: {text}" if block.kind is Kind.CALLOUT else f"{block.label} {text}"
