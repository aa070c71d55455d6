"""Cleaned lines as blocks, each as deep as the list items, terms and callouts that hold it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from anydocs.ingest.formats.markdown.admonitions import admonition, slash_block
from anydocs.ingest.formats.markdown.components import CALLOUT_KINDS, callout
from anydocs.ingest.formats.markdown.headings import Heading
from anydocs.ingest.formats.markdown.marks import ALIAS, BREAK, Mark, Marks
from anydocs.ingest.formats.markdown.scanner import Code, indent_of
from anydocs.text.blocks import Block, Kind

_ITEM = re.compile(r"([-*+]|\d{1,9}[.)])(?:[ \t]++(.*+)|$)")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}+")
_TABLE_RULE = re.compile(r"(?=.*\|)\|?(?: *+:?-++:? *+\|)*+(?: *+:?-++:? *+)?(?<=..)")
_ALERT = re.compile(r"> *+\[!(\w++)\][+-]? *+(.*+)")
_CONTENT_TAB = re.compile(r'===[+!]* +"(.*)"')
_COLONS = re.compile(r":{3,}+ *+(\{?[\w-]++\}?)(?![.:])(.*+)")
_DEFINITION = re.compile(r":[ \t]++(.++)")
_DEEPEST_LEVEL = 6
_MAX_NESTING = 40  # anything deeper is held at this depth
_PARAGRAPH = Block(Kind.PARAGRAPH)
_HOLDERS = (Kind.CALLOUT, Kind.TERM)


class _Ending(Enum):
    """What ends a container."""

    DEDENT = auto()
    UNQUOTED_LINE = auto()
    CLOSER = auto()  # a closing tag, or `:::`


@dataclass(slots=True)
class _Container:
    ending: _Ending
    indent: int = 0  # of the line that opened it
    name: str = ""
    is_deeper: bool = True
    is_tab: bool = False


class BlockBuilder:
    def __init__(self, marks: Marks) -> None:
        self._marks = marks
        self._blocks: list[Block] = []
        self._containers: list[_Container] = []
        self._open: Block | None = None  # the block that further lines may join
        self._lines: list[str] = []  # its text so far
        self._depth = 0  # and its depth
        self._aliases: list[str] = []  # for the next block
        self._in_table = False
        self._in_tabs = False
        self._level = 0  # of the last heading that the Markdown itself has

    def finish(self) -> list[Block]:
        self._leave_to(0, is_quoted=False)
        self._flush()
        if self._aliases and self._blocks:
            last = self._blocks[-1]
            self._blocks[-1] = replace(last, aliases=(*last.aliases, *self._aliases))
        return self._blocks

    def add_heading(self, heading: Heading, shown: str) -> None:
        self._leave_to(heading.indent, is_quoted=False)
        for container in self._containers:
            container.is_deeper = False  # a section starts at the top
        self._flush()
        self._level = heading.level
        text = self._without_aliases(shown).strip()
        self._add(Block(Kind.HEADING, text, label=heading.written, level=heading.level, anchor=heading.anchor))

    def add_code(self, code: Code) -> None:
        self._leave_to(code.indent, is_quoted=code.is_quoted)
        if code.bullet:
            self._start_item(code.bullet, "", code.indent)
        if code.text.strip():
            self._add(Block(Kind.CODE, code.text, label=code.title, language=code.language))

    def add_tab(self, title: str) -> None:
        self._add(Block(Kind.TAB, title))

    def add_blocks(self, blocks: Sequence[Block]) -> None:
        """What another reader made. Its headings come under the open section's."""
        top = min((block.level for block in blocks if block.level), default=0)
        for block in blocks:
            level = block.level and min(block.level - top + self._level + 1, _DEEPEST_LEVEL)
            if level:
                for container in self._containers:
                    container.is_deeper = False
            self._aliases += block.aliases
            self._start(replace(block, level=level))
            self._depth += block.depth
            self._flush()

    @contextmanager
    def inside(
        self, indent: int, *, bullet: str = "", is_quoted: bool = False, holder: Block | None = None
    ) -> Iterator[None]:
        """For a directive's content, which comes without its indent, and can end nothing that is outside it."""
        self._leave_to(indent, is_quoted=is_quoted)
        if bullet:
            self._start_item(bullet, "", indent)
        self._flush()
        if holder:
            self._start(holder)
        outer = self._containers
        self._containers = [_Container(_Ending.CLOSER) for container in outer if container.is_deeper]
        if holder:
            self._enter(_Container(_Ending.CLOSER))
        yield
        while self._containers:
            self._leave()
        self._flush()
        self._containers = outer

    def add_prose(self, prose: str) -> None:
        for line in prose.split("\n"):
            content = line.strip()
            if not content:
                self._end_paragraph()
                continue
            indent = indent_of(line)
            if BREAK not in content:
                self._add_line(content, indent)
            elif content.startswith("|") or (self._in_table and "|" in content):
                self._add_line(self._marks.flattened(content), indent)
            else:
                for piece in content.split(BREAK):
                    self._add_line(piece.strip(), indent)
        self._end_paragraph()

    def _add_line(self, line: str, indent: int) -> None:
        if "\x01" in line:
            line = self._without_aliases(line).strip()
        if not line:
            self._end_paragraph()
            return
        if line[0] == ">" and self._is_in(_Ending.UNQUOTED_LINE) and not _ALERT.match(line):
            indent += indent_of(line[1:])
            line = line[1:].strip()
            is_quoted = True
        else:
            is_quoted = False
        if not line:
            self._end_paragraph()
        elif line[0].isalpha() or not self._add_structure(line, indent, is_quoted=is_quoted):
            self._add_text(line, indent, is_quoted=is_quoted)

    def _add_text(self, line: str, indent: int, *, is_quoted: bool) -> None:
        if self._in_table and "|" in line:
            self._add(Block(Kind.ROW, _with_outer_pipes(line)))
            return
        # Straight after a paragraph's line, any indent continues it.
        if not self._lines or (self._open and self._open.kind is Kind.QUOTE):
            self._leave_to(indent, is_quoted=is_quoted)
        if self._open is None or self._open.kind is Kind.QUOTE:
            self._start(_PARAGRAPH)
        self._lines.append(line)

    def _add_structure(self, line: str, indent: int, *, is_quoted: bool) -> bool:
        """Whether the line was anything but a paragraph's text."""
        if _RULE.fullmatch(line):
            self._end_paragraph()
        elif _TABLE_RULE.fullmatch(line) and self._make_header():
            self._in_table = True
        elif item := _ITEM.fullmatch(line):
            self._leave_to(indent, is_quoted=is_quoted)
            self._start_item(item[1], item[2] or "", indent)
        elif line[0] == "|":
            self._leave_to(indent, is_quoted=is_quoted)
            self._add(Block(Kind.ROW, line))
        elif line[0] == ">":
            self._add_quote(line, indent)
        elif mark := self._marks.find(line):
            self._add_mark(mark, indent)
        elif line.startswith(":::"):
            return self._add_colons(line, indent)
        elif line.startswith("///"):
            return self._add_slashes(line, indent)
        elif definition := _DEFINITION.fullmatch(line):
            return self._add_definition(definition[1], indent)
        elif tab := _CONTENT_TAB.fullmatch(line):
            self._add_content_tab(tab[1], indent)
        elif block := admonition(line):
            self._leave_to(indent, is_quoted=is_quoted)
            self._start_holder(block, _Container(_Ending.DEDENT, indent))
        else:
            return False
        return True

    def _start_item(self, bullet: str, text: str, indent: int) -> None:
        self._start(_empty_item(bullet))
        if text:
            self._lines.append(text)
        self._enter(_Container(_Ending.DEDENT, indent))

    def _start_holder(self, block: Block, container: _Container) -> None:
        """With no text of its own, it takes the first paragraph that it holds."""
        if block.text:
            self._add(block)
        else:
            self._start(block)
        self._enter(container)

    def _add_quote(self, line: str, indent: int) -> None:
        self._leave_to(indent, is_quoted=False)
        if alert := _ALERT.fullmatch(line):
            self._start_holder(callout(alert[1], alert[2]), _Container(_Ending.UNQUOTED_LINE))
        elif text := line[1:].removeprefix(" "):
            if self._open is None or self._open.kind is not Kind.QUOTE:
                self._start(Block(Kind.QUOTE))
            self._lines.append(text)
        else:
            self._flush()

    def _add_mark(self, mark: Mark, indent: int) -> None:
        block = mark.block
        if block is None:
            self._close(mark.name)
            return
        self._leave_to(indent, is_quoted=False)
        if block.kind is Kind.TABS_END:
            self.end_tabs()
        elif block.kind in _HOLDERS and not mark.is_empty:
            if mark.name == "dt":  # several terms may share one definition
                self._close(mark.name)
            self._start_holder(block, _Container(_Ending.CLOSER, name=mark.name))
        else:
            self._add(block)

    def _add_colons(self, line: str, indent: int) -> bool:
        """Docusaurus' and VitePress' containers. One that is not known stays, and so does its closing line."""
        if not line.strip(":"):
            names = [container.name for container in self._containers if container.name.startswith(":::")]
            if names[-1:] == [":::"]:
                self._close(":::")
            else:
                self._add_text(line, indent, is_quoted=False)
                self._close(":::unknown")
            return True
        opener = _COLONS.fullmatch(line)
        if not opener:
            return False
        self._leave_to(indent, is_quoted=False)
        if opener[1].lower() in CALLOUT_KINDS:
            title = opener[2].strip().removeprefix("[").removesuffix("]")
            self._start_holder(callout(opener[1], title), _Container(_Ending.CLOSER, name=":::"))
            return True
        is_wrapper = opener[1] == "code-group"
        self._enter(_Container(_Ending.CLOSER, name=":::" if is_wrapper else ":::unknown", is_deeper=False))
        return is_wrapper

    def _add_slashes(self, line: str, indent: int) -> bool:
        """PyMdown's blocks, each closed by as many slashes as opened it. One that is not known stays."""
        slashes = line.removesuffix(line.lstrip("/"))
        if line == slashes:
            closed = next((container for container in reversed(self._containers) if container.name == line), None)
            self._close(line)
            if closed and closed.is_tab:
                self.end_tabs()
            return closed is not None
        block = slash_block(line)
        if block is None:
            return False
        self._leave_to(indent, is_quoted=False)
        is_tab = block.kind is Kind.TAB
        if is_tab and self._open is None and self._blocks and self._blocks[-1].kind is Kind.TABS_END:
            self._blocks.pop()  # the set goes on
        self._start_holder(block, _Container(_Ending.CLOSER, name=slashes, is_deeper=not is_tab, is_tab=is_tab))
        return True

    def _add_definition(self, text: str, indent: int) -> bool:
        """A line that starts with a colon defines the one line before it, or that line's term once more."""
        is_another = bool(self._containers) and self._containers[-1].name == "definition"
        if not is_another:
            if len(self._lines) > 1:
                return False
            self._flush()
            if not self._blocks or self._blocks[-1].kind is not Kind.PARAGRAPH or "\n" in self._blocks[-1].text:
                return False
            self._blocks[-1] = replace(self._blocks[-1], kind=Kind.TERM)
            self._enter(_Container(_Ending.DEDENT, indent, "definition"))
        self._start(_PARAGRAPH)
        self._lines.append(text)
        return True

    def _add_content_tab(self, title: str, indent: int) -> None:
        """MkDocs' tabs, whose set ends with the first line that is in none of them."""
        self._leave_to(indent + 1, is_quoted=False)
        if not self._containers or self._containers[-1].name != "===":
            self._leave_to(indent, is_quoted=False)
            self._enter(_Container(_Ending.DEDENT, indent, "===", is_deeper=False))
        self._add(Block(Kind.TAB, title))

    def _make_header(self) -> bool:
        """Of the line before a table's rule, if that can be one."""
        if self._lines and "|" in self._lines[-1] and self._open and self._open.kind is Kind.PARAGRAPH:
            self._add(Block(Kind.TABLE_HEADER, _with_outer_pipes(self._lines.pop())))
            return True
        if self._open or self._in_table or not self._blocks or self._blocks[-1].kind is not Kind.ROW:
            return False
        header = self._blocks[-1]
        self._blocks[-1] = replace(header, kind=Kind.TABLE_HEADER, text=_with_outer_pipes(header.text))
        return True

    def end_tabs(self) -> None:
        if self._in_tabs:
            self._add(Block(Kind.TABS_END))
            self._in_tabs = False

    def _is_in(self, ending: _Ending) -> bool:
        return any(container.ending is ending for container in self._containers)

    def _enter(self, container: _Container) -> None:
        if len(self._containers) < _MAX_NESTING:
            self._containers.append(container)

    def _leave_to(self, indent: int, *, is_quoted: bool) -> None:
        """Ends the containers that a line with this indent is outside of."""
        if not self._containers:
            return
        if not is_quoted and self._is_in(_Ending.UNQUOTED_LINE):
            while self._leave().ending is not _Ending.UNQUOTED_LINE:
                pass
        while self._containers and self._containers[-1].ending is _Ending.DEDENT:
            if indent > self._containers[-1].indent:
                return
            self._leave()

    def _close(self, name: str) -> None:
        if any(container.name == name for container in self._containers):
            while self._leave().name != name:
                pass

    def _leave(self) -> _Container:
        self._flush()
        container = self._containers.pop()
        if container.name == "===":
            self.end_tabs()
        return container

    def _end_paragraph(self) -> None:
        self._in_table = False
        if self._lines:
            self._flush()

    def _start(self, block: Block) -> None:
        self._flush()
        self._depth = len([container for container in self._containers if container.is_deeper])
        if self._aliases:
            block = replace(block, aliases=tuple(self._aliases))
            self._aliases.clear()
        self._open = block

    def _add(self, block: Block) -> None:
        """A block that no further line can join."""
        self._start(block)
        self._flush()
        if block.kind is Kind.TAB:
            self._in_tabs = True

    def _flush(self) -> None:
        block = self._open
        if block is None:
            return
        if self._lines:
            block = Block(block.kind, "\n".join(self._lines), self._depth, block.label, aliases=block.aliases)
        elif self._depth:
            block = replace(block, depth=self._depth)
        if block.text or block.label or block.kind in (Kind.HEADING, Kind.TABS_END):
            self._blocks.append(block)
        self._open = None
        self._lines = []

    def _without_aliases(self, line: str) -> str:
        self._aliases += ALIAS.findall(line)
        return ALIAS.sub("", line)


@lru_cache
def _empty_item(bullet: str) -> Block:
    return Block(Kind.ITEM, label=bullet)


def _with_outer_pipes(row: str) -> str:
    start = "" if row.startswith("|") else "| "
    end = "" if row.endswith("|") else " |"
    return start + row + end
