"""Collects running text and its marks, and cuts it into blocks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from anydocs.ingest.formats.html.tree import visible
from anydocs.text.blocks import Block, Kind, code_span

LINE_BREAK = "\0"  # the parser lets none through, and it is no white space, so it outlasts the joining of lines


@dataclass(slots=True)
class _Mark:
    start: int  # in the pieces of the running text
    wrap: Callable[[str], str]


class Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.pieces: list[str] = []  # the running text
        self.marks: dict[str, _Mark] = {}  # open ones by name, the innermost last
        self.aliases: list[str] = []  # ids that wait for the next block
        self.depth = 0
        self.quotes = 0  # how many quotations are open
        self._lead: Block | None = None  # an item, term or callout that waits for its first paragraph

    def open_mark(self, name: str, wrap: Callable[[str], str]) -> None:
        self.marks[name] = _Mark(len(self.pieces), wrap)

    def close_mark(self, name: str) -> None:
        if mark := self.marks.pop(name, None):
            self._apply(mark)

    def open_lead(self, kind: Kind, label: str = "") -> None:
        """The next paragraph becomes a block of this kind, and what follows it is one deeper."""
        self.end_paragraph()
        self._add_bare_lead()
        self._lead = Block(kind, depth=self.depth, label=label)
        self.depth += 1

    def close_lead(self) -> None:
        self.end_paragraph()
        if self._lead and self._lead.kind is Kind.CALLOUT:
            self._add_bare_lead()
        self._lead = None
        self.depth -= 1

    def end_paragraph(self) -> None:
        if not self.pieces or not (text := self.take_text()):
            return
        if lead := self._lead:
            self._lead = None
            self.blocks.append(Block(lead.kind, text, lead.depth, lead.label, aliases=self._take_aliases()))
        else:
            kind = Kind.QUOTE if self.quotes else Kind.PARAGRAPH
            self.blocks.append(Block(kind, text, self.depth, aliases=self._take_aliases()))

    def add(self, block: Block) -> None:
        self.end_paragraph()
        self._add_bare_lead()
        if self.aliases:
            block = replace(block, aliases=tuple(alias for alias in self._take_aliases() if alias != block.anchor))
        self.blocks.append(block)

    def take_text(self) -> str:
        """The running text. Marks that are still open are closed for it, and go on in the next."""
        for mark in reversed(self.marks.values()):
            self._apply(mark)
            mark.start = 0
        text = " ".join("".join(self.pieces).split())
        self.pieces.clear()
        if text:
            self.marks.pop("link", None)  # a card's link is given once
        if text.isprintable():
            return text
        lines = (" ".join(visible(line).split()) for line in text.split(LINE_BREAK))
        return "\n".join(filter(None, lines))

    def _apply(self, mark: _Mark) -> None:
        text = "".join(self.pieces[mark.start :])
        words = text.strip(f" \t\n\xa0\u200b{LINE_BREAK}")
        if words:
            before, _, after = text.partition(words)
            self.pieces[mark.start :] = [before + mark.wrap(words) + after]

    def _add_bare_lead(self) -> None:
        if self._lead and self._lead.kind is not Kind.TERM:
            self.blocks.append(self._lead)
        self._lead = None

    def _take_aliases(self) -> tuple[str, ...]:
        if not self.aliases:
            return ()
        aliases = tuple(dict.fromkeys(self.aliases))
        self.aliases.clear()
        return aliases


def inline_code(code: str) -> str:
    return code_span(code.replace(LINE_BREAK, " "))


def one_line(blocks: list[Block]) -> str:
    """Blocks as inline Markdown."""
    texts = []
    for block in blocks:
        if block.kind is Kind.CODE:
            texts += [inline_code(line.strip()) for line in block.text.split("\n") if line.strip()]
        elif block.kind is Kind.CALLOUT:
            texts.append(f"**{block.label}:** {block.text}")
        else:
            texts.append(f"{block.label} {block.text}")
    return " ".join(" ".join(texts).split())
