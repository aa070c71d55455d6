"""The clean Markdown that indexes of format 1 hold, as blocks."""

import re
from collections.abc import Iterator

from anydocs.text.blocks import END_OF_TABS, Block, Kind
from anydocs.text.links import plain

_FENCE_OR_RUN = re.compile(r"(?P<fence>`{3,})(?P<info>.*+)\n(?P<code>(?s:.*?))\n(?P=fence)$|(?:.++\n?)++", re.M)
_HEADING = re.compile(r"(#{1,6})(?: (.*))?")
_ITEM = re.compile(r"( *)([-*+]|\d+\.) (.*)")
_TAB = re.compile(r"\[tab: (.*)\]")


def section_blocks(text: str) -> tuple[Block, ...]:
    """`text` starts with the section's heading."""
    first_line, _, rest = text.partition("\n")
    heading = _HEADING.fullmatch(first_line)
    blocks = [Block(Kind.HEADING, heading[2] or "", level=len(heading[1]))] if heading else []
    for found in _FENCE_OR_RUN.finditer(rest if heading else text):
        if found["fence"]:
            language, _, title = found["info"].partition(" ")
            blocks.append(Block(Kind.CODE, found["code"], label=title, language=language))
        else:
            blocks += _prose_blocks(found[0].rstrip("\n").split("\n"))
    return tuple(blocks)


def plain_markdown(text: str) -> str:
    """Links outside code reduced to their labels."""
    return _FENCE_OR_RUN.sub(lambda found: found[0] if found["fence"] else plain(found[0]), text)


def _prose_blocks(lines: list[str]) -> Iterator[Block]:
    """Of a run of lines with no empty one among them."""
    runs: list[tuple[Block, list[str]]] = []
    for line in lines:
        last = runs[-1][0] if runs else None
        block = _line_block(line)
        if last and last.kind is Kind.ROW and line.startswith("|-"):
            runs[-1] = Block(Kind.TABLE_HEADER), runs[-1][1]
        elif last and _continues(last, block):
            runs[-1][1].append(block.text)
        else:
            runs.append((block, [block.text]))
    for block, texts in runs:
        yield Block(block.kind, "\n".join(texts), block.depth, block.label)


def _continues(last: Block, block: Block) -> bool:
    if block.kind is Kind.QUOTE:
        return last.kind is Kind.QUOTE
    return block.kind is Kind.PARAGRAPH and last.kind in (Kind.PARAGRAPH, Kind.ITEM)


def _line_block(line: str) -> Block:
    if item := _ITEM.fullmatch(line):
        return Block(Kind.ITEM, item[3], depth=len(item[1]) // 2, label=item[2])
    if tab := _TAB.fullmatch(line):
        return Block(Kind.TAB, tab[1])
    if line == END_OF_TABS:
        return Block(Kind.TABS_END)
    if line.startswith("> "):
        return Block(Kind.QUOTE, line.removeprefix("> "))
    return Block(Kind.ROW if line.startswith("|") else Kind.PARAGRAPH, line)
