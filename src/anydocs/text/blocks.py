"""A page's content as typed blocks: what each format's reader gives, the index keeps and an excerpt quotes.

Blocks form a flat list. What a list item, a term or a callout holds follows it, one `depth` deeper.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

END_OF_TABS = "[end of tabs]"
_INDENT = "  "
_DEEPEST_INDENT = 6


class Kind(StrEnum):
    HEADING = "heading"  # a reader may give its text as written as the label: the anchor is then made from that
    PARAGRAPH = "paragraph"
    QUOTE = "quote"
    ITEM = "item"  # of a list: its first paragraph, with "-" or "3." as its label
    TABLE_HEADER = "header"
    ROW = "row"
    CODE = "code"  # its label is a title, such as a file's name
    TERM = "term"  # an option, field or name; its definition follows, one deeper
    CALLOUT = "callout"  # its first paragraph, with "Warning" or the like as its label
    TAB = "tab"  # its text is the tab's name; all up to the next TAB or TABS_END is in that tab
    TABS_END = "tabs end"


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str = ""  # code as it was written; anything else as inline Markdown, with links as [label](target)
    depth: int = 0
    label: str = ""  # see Kind
    language: str = ""  # of code
    level: int = 0  # of a heading, from 1
    anchor: str | None = None  # a heading's id where the format gives one; "" where it is known to have none
    aliases: tuple[str, ...] = ()  # other ids that lead to this block


def table_row(cells: Iterable[str], *, header: bool = False, depth: int = 0) -> Block:
    """Each cell is inline Markdown."""
    one_line_cells = (" ".join(cell.split()).replace("\\|", "|").replace("|", "\\|") for cell in cells)
    return Block(Kind.TABLE_HEADER if header else Kind.ROW, f"| {' | '.join(one_line_cells)} |", depth)


def code_span(code: str) -> str:
    """As inline Markdown, on one line."""
    code = code.replace("\n", " ")
    if "`" not in code:
        return f"`{code}`"
    ticks = "`" * (1 + max(len(run) for run in re.findall("`+", code)))
    return f"{ticks} {code} {ticks}"


def to_markdown(blocks: Sequence[Block]) -> str:
    return "".join(markdown_pieces(blocks))


def markdown_pieces(blocks: Sequence[Block]) -> list[str]:
    """Each block's Markdown, with the line ends that part it from the next."""
    pieces = []
    for number, block in enumerate(blocks):
        is_tight = number + 1 < len(blocks) and _is_tight(block, blocks[number + 1])
        pieces.append(block_markdown(block) + ("\n" if is_tight else "\n\n"))
    return pieces


def block_markdown(block: Block) -> str:
    """Only list items are indented, so that code can be pasted as it stands."""
    match block.kind:
        case Kind.HEADING:
            return f"{'#' * block.level} {block.text}".rstrip()
        case Kind.QUOTE:
            return "> " + block.text.replace("\n", "\n> ")
        case Kind.ITEM:
            return f"{_INDENT * min(block.depth, _DEEPEST_INDENT)}{block.label or '-'} {block.text}".rstrip()
        case Kind.TABLE_HEADER:
            columns = len(re.findall(r"(?<!\\)\|", block.text)) - 1
            return f"{block.text}\n{'|-' * max(columns, 1)}|"
        case Kind.CODE:
            return _fenced(block)
        case Kind.CALLOUT:
            return f"**{block.label}:** {block.text}".rstrip()
        case Kind.TAB:
            return f"[tab: {block.text}]"
        case Kind.TABS_END:
            return END_OF_TABS
        case _:
            # Prose that only looks like a fence must not open one.
            has_fence = "```" in block.text or "~~~" in block.text
            return re.sub(r"^(?=```|~~~)", r"\\", block.text, flags=re.M) if has_fence else block.text


def _fenced(code: Block) -> str:
    inner_fences = re.findall(r"^ *+(`{3,100})", code.text, re.M) if "```" in code.text else []
    fence = "`" * max([3, *(len(inner) + 1 for inner in inner_fences)])
    info = f"{code.language or 'text'} {code.label}" if code.label else code.language
    return f"{fence}{info}\n{code.text}\n{fence}"


def _is_tight(block: Block, following: Block) -> bool:
    """Whether no empty line stands between the two."""
    if block.kind in (Kind.TABLE_HEADER, Kind.ROW):
        return following.kind is Kind.ROW
    if block.kind is Kind.TERM:
        return following.kind is Kind.PARAGRAPH and following.depth > block.depth
    return block.kind is Kind.ITEM and following.kind is Kind.ITEM
