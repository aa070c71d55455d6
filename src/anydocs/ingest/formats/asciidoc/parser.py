"""Preprocessed lines as blocks."""

import re
import textwrap
from dataclasses import dataclass, field, replace

from anydocs.errors import IngestError
from anydocs.ingest.formats.asciidoc.attributes import ENTRY, AttributeList, Attributes, Metadata
from anydocs.ingest.formats.asciidoc.directives import underlined_level
from anydocs.ingest.formats.asciidoc.ids import Ids, with_references_labelled
from anydocs.ingest.formats.asciidoc.includes import code_in_each_language, indented
from anydocs.ingest.formats.asciidoc.inline import ANCHOR, Inline, image_text, with_tags_as_text
from anydocs.ingest.formats.asciidoc.lists import Item, OpenLists, list_item
from anydocs.ingest.formats.asciidoc.tables import Cell, is_comment, read_table
from anydocs.ingest.formats.cells import row_with_code
from anydocs.ingest.includes.includer import MARK_OPENING, Includer
from anydocs.text.blocks import Block, Kind

MAX_NESTING = 32
_DEEPEST_HEADING = 6
_DELIMITER = re.compile(r"([-.=*_+])\1{3,}+|--|[|!,:]={3,}+|```[^`]*+")
_HEADING = re.compile(r"(?P<marks>={1,6}+|#{1,6}+)[ \t]++(?P<title>.++)")
_ANCHOR = re.compile(ANCHOR)
_ATTRIBUTE_LIST = re.compile(r"""\[((?:[\w.#%{,"'][^\]]*+)?)\]""")
_TITLE = re.compile(r"\.(\.?[^\s.].*+)")
_BLOCK_MACRO = re.compile(r"(?P<name>[\w-]++)::(?P<target>(?:[^\s\[][^\[]*+)?)\[(?P<options>.*)\]")
_BREAK = re.compile(r"'{3,}+|<{3,}+|([-*_])( ?)\1\2\1")
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_CODE_STYLES = ("source", "listing", "literal")


@dataclass
class _Body:
    """The lines of the document, or of a block that holds blocks, and how far they have been read."""

    lines: list[str]
    depth: int = 0
    nesting: int = 0  # how many blocks are around it
    is_tabs: bool = False
    position: int = 0
    lists: OpenLists = field(default_factory=OpenLists)
    is_attached: bool = False  # the next block belongs to the last list item
    metadata: Metadata = field(default_factory=Metadata)

    @property
    def inner_depth(self) -> int:
        """Of what the last list item holds. Tabs are written as a list, but what they hold is no deeper."""
        return self.depth + max(len(self.lists) - int(self.is_tabs), 0)

    def peek(self) -> str:
        return self.lines[self.position] if self.position < len(self.lines) else ""

    def take(self) -> str:
        self.position += 1
        return self.lines[self.position - 1]

    def take_until(self, closing: str) -> list[str]:
        start = self.position
        try:
            end = self.lines.index(closing, start)
        except ValueError:
            end = len(self.lines)
        self.position = end + 1
        return self.lines[start:end]

    def take_paragraph(self, first: str, *, is_code: bool = False) -> list[str]:
        lines = [first]
        while (line := self.peek()) and not (self.lists and (line == "+" or list_item(line))):
            if not is_code and (_DELIMITER.fullmatch(line) or _stands_alone(line)):
                break
            self.position += 1
            if is_code or not is_comment(line):
                lines.append(line)
        return lines


class Parser:
    def __init__(self, attributes: Attributes, includer: Includer, file_name: str) -> None:
        self._includer = includer
        self._section_id = ""
        self._attributes = attributes
        self._inline = Inline(attributes, file_name)
        self._ids = Ids(attributes)
        self._blocks: list[Block] = []

    def read(self, lines: list[str]) -> list[Block]:
        self._read_body(_Body(lines))
        return with_references_labelled(self._blocks)

    def _read_body(self, body: _Body) -> None:
        if body.nesting > MAX_NESTING:
            raise IngestError(f"its blocks are nested deeper than the limit of {MAX_NESTING}")
        while body.position < len(body.lines):
            line = body.take()
            if line == "+" and body.lists:
                body.is_attached = True
            elif line and not self._read_metadata(line, body):
                self._read_block(line, body)
                body.metadata = Metadata()
                body.is_attached = False
        self._add_title(body.metadata, body.depth)

    def _read_metadata(self, line: str, body: _Body) -> bool:
        """Whether the line only says something of what follows."""
        if line.startswith(MARK_OPENING):
            return False
        if is_comment(line):
            if not body.is_attached and not body.peek():  # the usual way to part two lists
                body.lists.close()
        elif entry := ENTRY.fullmatch(line):
            self._attributes.apply(entry)
        elif line.startswith("[[") and (anchor := _ANCHOR.fullmatch(self._attributes.filled(line))):
            body.metadata.ids.append(anchor["anchor"])
        elif attribute_list := _ATTRIBUTE_LIST.fullmatch(line):
            body.metadata.add(self._attributes.filled(attribute_list[1]))
        elif title := _TITLE.fullmatch(line):
            if _DELIMITER.fullmatch(line):
                return False
            self._add_title(body.metadata, body.depth)  # one that nothing followed
            body.metadata.title = title[1]
        else:
            return False
        return True

    def _read_block(self, line: str, body: _Body) -> None:
        metadata = body.metadata
        if self._read_heading(line, body) or _BREAK.fullmatch(line):
            self._add_title(metadata, body.depth)
            body.lists.close()
            return
        self._ids.taken.update(metadata.ids)
        self._inline.anchors += metadata.ids
        is_code = metadata.style in _CODE_STYLES
        if not is_code and not _BLOCK_MACRO.fullmatch(line) and (item := list_item(line)):
            self._read_item(item, body)
            return
        is_indented = line[0].isspace()
        if not body.is_attached and not is_indented:
            body.lists.close()
        if _DELIMITER.fullmatch(line):
            self._read_delimited(line, body)
        elif is_code or (is_indented and metadata.style != "normal"):
            lines = body.take_paragraph(line, is_code=True)
            self._add_code(textwrap.dedent("\n".join(lines)), metadata, body.inner_depth)
        elif macro := _BLOCK_MACRO.fullmatch(line):
            self._add_macro(macro, metadata, body.inner_depth)
        elif line.startswith(MARK_OPENING):
            self._add_title(metadata, body.inner_depth)
            self._add(Block(Kind.PARAGRAPH, line, body.inner_depth))
        else:
            self._add_paragraph("\n".join(body.take_paragraph(line)), metadata, body.inner_depth)

    def _read_heading(self, line: str, body: _Body) -> bool:
        """Inside a block, only a discrete heading is one."""
        if (body.nesting or body.is_attached) and body.metadata.style not in ("discrete", "float"):
            return False
        if heading := _HEADING.fullmatch(line):
            level = len(heading["marks"])
            title = heading["title"].removesuffix(f" {heading['marks']}")
        elif level := underlined_level(line, body.peek()):
            title = line
            body.take()
        else:
            return False
        level = max(level + self._attributes.level_offset, 1)
        text = self._inline.markdown(title)
        ids = list(body.metadata.ids)
        if not ids and title.endswith("]]"):
            ids = self._inline.anchors[-1:]
        self._ids.taken.update(ids)
        is_document_title = level == 1 and not self._blocks
        if not ids:
            ids = ["" if is_document_title else self._ids.automatic(text)]
        self._inline.anchors = [name for name in (*ids, *self._inline.anchors) if name and name != ids[-1]]
        if body.metadata.style not in ("discrete", "float"):
            self._section_id = ids[-1]
        written = with_tags_as_text(text)
        self._add(Block(Kind.HEADING, text, label=written, level=min(level, _DEEPEST_HEADING), anchor=ids[-1]))
        return True

    def _read_item(self, item: Item, body: _Body) -> None:
        if item.term and not item.text:
            item = replace(item, text=_take_definition(body))
        start = body.metadata.named.get("start", "")
        label = body.lists.add(item, start=int(start) if re.fullmatch(r"\d{1,9}", start) else 1)
        depth = max(body.inner_depth - 1, body.depth)
        self._add_title(body.metadata, depth)
        text = "\n".join(line.strip() for line in body.take_paragraph(item.text))
        if not item.term:
            self._add(Block(Kind.ITEM, self._prose(text), depth, label))
            return
        is_tab = body.is_tabs and len(body.lists) == 1
        self._add(Block(Kind.TAB if is_tab else Kind.TERM, self._prose(item.term), depth))
        self._add_paragraph(text, Metadata(), body.inner_depth)

    def _read_delimited(self, delimiter: str, body: _Body) -> None:
        metadata, depth = body.metadata, body.inner_depth
        if delimiter.startswith("```"):
            metadata.add(f"source,{delimiter[3:]}")
            delimiter = "```"
        lines = body.take_until(delimiter)
        inner = _Body(lines, depth, body.nesting + 1)
        is_open = delimiter == "--"
        if metadata.style == "comment":
            return
        if (metadata.style in _CODE_STYLES and is_open) or (delimiter[0] in "-.+`" and not is_open):
            self._add_code("\n".join(lines), metadata, depth)
        elif delimiter[0] in "|!,:":
            self._add_table(inner, delimiter, metadata)
        elif metadata.style in _ADMONITIONS:
            self._add_admonition(replace(inner, depth=depth + 1), metadata)
        else:
            self._add_compound(inner, metadata, is_quote=delimiter[0] == "_" or metadata.style in ("quote", "verse"))

    def _add_compound(self, inner: _Body, metadata: Metadata, *, is_quote: bool) -> None:
        self._add_title(metadata, inner.depth)
        start = len(self._blocks)
        self._read_body(replace(inner, is_tabs=metadata.style == "tabs"))
        if metadata.style == "tabs" and any(block.kind is Kind.TAB for block in self._blocks[start:]):
            self._add(Block(Kind.TABS_END, depth=inner.depth))
        if is_quote:
            self._blocks[start:] = [
                replace(block, kind=Kind.QUOTE) if block.kind is Kind.PARAGRAPH else block
                for block in self._blocks[start:]
            ]
            self._add_attribution(metadata, inner.depth)

    def _add_admonition(self, inner: _Body, metadata: Metadata) -> None:
        start = len(self._blocks)
        self._add(Block(Kind.CALLOUT, self._prose(metadata.title), inner.depth - 1, metadata.style.capitalize()))
        self._read_body(inner)
        callout, *held = self._blocks[start : start + 2]
        if not callout.text and held and held[0].kind is Kind.PARAGRAPH:
            merged = replace(callout, text=held[0].text, aliases=callout.aliases + held[0].aliases)
            self._blocks[start : start + 2] = [merged]

    def _add_table(self, inner: _Body, delimiter: str, metadata: Metadata) -> None:
        self._add_title(metadata, inner.depth)
        table = read_table(inner.lines, delimiter, metadata)
        for number, row in enumerate(table.rows):
            is_header = table.has_header and number == 0
            cells = [self._cell_blocks(replace(cell, style="") if is_header else cell, inner) for cell in row]
            for block in row_with_code(cells, header=is_header, depth=inner.depth):
                self._add(block)

    def _cell_blocks(self, cell: Cell, table: _Body) -> list[Block]:
        if cell.style == "l" and cell.text:
            return [Block(Kind.CODE, cell.text)]
        if cell.style != "a":
            return [Block(Kind.PARAGRAPH, self._inline.markdown(cell.text))]
        start = len(self._blocks)
        self._read_body(_Body(cell.text.split("\n"), nesting=table.nesting + 1))
        held = self._blocks[start:]
        del self._blocks[start:]
        self._inline.anchors += [alias for block in held for alias in block.aliases]
        return held

    def _add_code(self, code: str, metadata: Metadata, depth: int) -> None:
        language = metadata.named.get("language") or metadata.named.get("source", "")
        if metadata.style in ("source", ""):
            language = next(iter(metadata.arguments), language)
        elif metadata.style not in _CODE_STYLES:
            language = metadata.style  # a diagram or a formula
        if metadata.style == "source" and not language:
            language = self._attributes.values.get("source-language", "")
        if re.search(r"(?<!-)attributes", metadata.named.get("subs", "")):
            code = self._attributes.filled(code)
        code = indented(code, metadata.named)
        title = self._attributes.filled(metadata.title)
        self._add(Block(Kind.CODE, code.strip("\n"), depth, title, "-".join(language.lower().split())))

    def _add_macro(self, macro: re.Match[str], metadata: Metadata, depth: int) -> None:
        self._add_title(metadata, depth)
        if macro["name"] == "image":
            alternative = self._attributes.filled(image_text(macro["target"], macro["options"]))
            self._add(Block(Kind.PARAGRAPH, f"(image: {alternative})", depth))
        elif macro["name"] == "include-code":
            target = self._attributes.filled(macro["target"])
            options = AttributeList.parse(self._attributes.filled(macro["options"])).named
            self._add_title(Metadata(title=options.get("title", "")), depth)
            blocks = code_in_each_language(
                self._includer, self._attributes, target, options, section_id=self._section_id
            )
            for block in blocks:
                self._add(replace(block, depth=depth))
        elif macro["name"] != "toc":
            self._add(Block(Kind.PARAGRAPH, macro[0], depth))

    def _add_paragraph(self, text: str, metadata: Metadata, depth: int) -> None:
        if metadata.style == "comment":
            return
        self._add_title(metadata, depth)
        style, _, rest = text.partition(": ")
        if style not in _ADMONITIONS or not rest:
            style, rest = metadata.style, text
        prose = self._prose(rest)
        if style in _ADMONITIONS:
            self._add(Block(Kind.CALLOUT, prose, depth, style.capitalize()))
        elif style in ("quote", "verse") or text.startswith("> "):
            self._add(Block(Kind.QUOTE, re.sub(r"^> ?", "", prose, flags=re.M), depth))
            self._add_attribution(metadata, depth)
        elif prose:
            self._add(Block(Kind.PARAGRAPH, prose, depth))

    def _add_title(self, metadata: Metadata, depth: int) -> None:
        if metadata.title:
            self._add(Block(Kind.PARAGRAPH, f"**{self._inline.markdown(metadata.title)}**", depth))

    def _add_attribution(self, metadata: Metadata, depth: int) -> None:
        names = [*metadata.arguments, metadata.named.get("attribution"), metadata.named.get("citetitle")]
        if attribution := ", ".join(filter(None, names)):
            self._add(Block(Kind.QUOTE, f"— {self._inline.markdown(attribution)}", depth))

    def _prose(self, text: str) -> str:
        """With no line that Markdown would take for a heading."""
        return re.sub(r"^(?=#{1,6} )", r"\\", self._inline.markdown(text), flags=re.M)

    def _add(self, block: Block) -> None:
        self._blocks.append(replace(block, aliases=tuple(self._inline.anchors)) if self._inline.anchors else block)
        self._inline.anchors = []


def _stands_alone(line: str) -> bool:
    """Whether it ends a paragraph with no empty line between."""
    return bool(_ATTRIBUTE_LIST.fullmatch(line) or _ANCHOR.fullmatch(line)) or line.startswith(MARK_OPENING)


def _take_definition(body: _Body) -> str:
    """The first line of what a term means, where that starts on a later line."""
    while body.position < len(body.lines) and not body.peek():
        body.take()
    line = body.peek()
    patterns = (_DELIMITER, _HEADING, _TITLE, _BLOCK_MACRO, ENTRY)
    if line in ("", "+") or list_item(line) or is_comment(line) or _stands_alone(line):
        return ""
    return "" if any(pattern.fullmatch(line) for pattern in patterns) else body.take()
