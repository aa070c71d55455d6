"""docutils' state machine, cut down to find a page's structure.

It differs from the stock one in three ways. Directives become nodes and are not run, so nothing global is registered or
looked up. Inline markup is left for later, when all targets are known. List items and headings come one by one:
docutils copies the rest of the file for each list (quadratic time), and drops a heading whose level it dislikes.
"""

import re
import threading
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, states

from anydocs.ingest.formats.rst.includes import included_nodes, target_of
from anydocs.ingest.formats.rst.tree import Call, Directive, Field, Heading, Item, Term, split_directive
from anydocs.ingest.includes.includer import Includer

# Real pages nest under ten deep. Each level takes about ten frames of Python's stack.
MAX_NESTING = 30
_TAB_WIDTH = 8
_PROMPT_MARKS = ("$", "%", "|", "!")  # ">>>" starts a doctest, which is code in any case
_DIRECTIVE = re.compile(r"\.\. ++(?:\|(?P<substitution>[^|]++)\| ++)?(?P<name>[^\W_][\w.+:-]*?) ?::(?: +|$)")
# Most docstrings and fields are no more than this, and are spared the machine: each line opens with a word that is no
# list's enumerator, and none ends in a colon.
_PROSE_LINE = r"(?:``)?(?!(?:[A-Za-z]|[ivxlcdmIVXLCDM]++)[.)])[A-Za-z].*+(?<![:\s])"
_ONLY_PARAGRAPHS = re.compile(rf"{_PROSE_LINE}(?:\n\n?+{_PROSE_LINE})*+")
_SETTINGS = frontend.get_default_settings(Parser)  # which reads no docutils.conf
_SETTINGS.file_insertion_enabled = False
_SETTINGS.raw_enabled = False

_STOCK: Any = states  # its stubs leave most of these classes out

Transition = tuple[list[str], str, list[str]]  # docutils' context, next state and results


class _SilentReporter(utils.Reporter):
    def system_message(self, level: int, message: Any, *children: Any, **kwargs: Any) -> nodes.system_message:
        """Holds only the source text that could not be parsed, if any."""
        source = [child for child in children if isinstance(child, nodes.literal_block)]
        return nodes.system_message(None, *source)


@cache
def _blank_inliner() -> object:
    inliner = _STOCK.Inliner()
    inliner.init_customizations(_SETTINGS)
    inliner.implicit_dispatch = []  # a bare URL stays as it is
    return inliner


class _Idle(threading.local):
    """A machine costs more to make than a docstring to parse. docutils' own pool is shared between threads."""

    def __init__(self) -> None:
        self.machines: list[Any] = []


_IDLE = _Idle()


@dataclass(slots=True)
class Parsed:
    """One page's tree. docutils hands this from state to state as its `memo`."""

    document: nodes.document
    includer: Includer
    language: None = None
    inliner: Any = field(default_factory=lambda: copy(_blank_inliner()))
    title_styles: list[object] = field(default_factory=list)
    substitutions: dict[str, Call] = field(default_factory=dict)
    nesting: int = 0
    is_too_deep: bool = False


def new_document() -> nodes.document:
    return nodes.document(_SETTINGS, _SilentReporter("", 5, 5, stream=False))


def parse(text: str, includer: Includer) -> Parsed:
    parsed = Parsed(new_document(), includer)
    parsed.document.extend(_nodes_of(text, parsed))
    return parsed


def _nodes_of(text: str, parsed: Parsed) -> list[nodes.Node]:
    holder = nodes.Element()
    lines = statemachine.string2lines(text.removeprefix("\ufeff"), _TAB_WIDTH, convert_whitespace=True)
    _parse_into(holder, lines, parsed)
    return list(holder.children)


def _parse_into(node: nodes.Element, lines: Any, parsed: Parsed) -> None:
    if parsed.nesting > MAX_NESTING:
        parsed.is_too_deep = True
        node.append(nodes.literal_block("", "\n".join(lines)))
        return
    if _ONLY_PARAGRAPHS.fullmatch(text := "\n".join(lines).strip("\n")):
        node.extend([nodes.paragraph(paragraph, paragraph) for paragraph in text.split("\n\n")])
        return
    idle = _IDLE.machines
    machine: Any = idle.pop() if idle else states.NestedStateMachine([Body, Text, Line], "Body")
    parsed.nesting += 1
    machine.run(statemachine.StringList(list(lines), ""), 0, parsed, node)
    parsed.nesting -= 1
    for holder in (machine, *machine.states.values()):
        holder.memo = None  # or it would keep all the source's files in memory
    idle.append(machine)


class _Shared:
    """What all three states do differently from docutils'."""

    memo: Parsed
    parent: Any
    state_machine: Any

    def nested_parse(self, block: Any, input_offset: int, node: nodes.Element, **options: Any) -> None:
        _parse_into(node, block, self.memo)

    def inline_text(self, text: str, lineno: int) -> tuple[list[nodes.Text], list[nodes.Node]]:
        return [nodes.Text(text)], []

    def section(self, title: str, source: str, style: object, lineno: int, messages: object) -> None:
        styles = self.memo.title_styles
        if style not in styles:
            styles.append(style)
        self.parent.append(Heading(title, styles.index(style) + 1))

    def _add(self, node: nodes.Element, lines: Any) -> Transition:
        _parse_into(node, lines, self.memo)
        self.parent.append(node)
        return [], "Body", []

    def _lines_after(self, marker: re.Match[str]) -> list[str]:
        return list(self.state_machine.get_first_known_indented(marker.end(), strip_top=False)[0])


# docutils finds a state by its class's name, so these three keep the names of those that they replace.


class Body(_Shared, _STOCK.Body):  # type: ignore[misc]
    def bullet(self, match: re.Match[str], context: object, next_state: str) -> Transition:
        return self._add(Item("-"), self._item_lines(match))

    def enumerator(self, match: re.Match[str], context: object, next_state: str) -> Transition:
        form, sequence, _, ordinal = self.parse_enumerator(match)
        if not self.is_enumerated_list_item(ordinal, sequence, form):
            raise statemachine.TransitionCorrection("text")
        return self._add(Item(match[0].strip()), self._item_lines(match))

    def _item_lines(self, marker: re.Match[str]) -> Any:
        if marker.string[marker.end() :]:
            return self.state_machine.get_known_indented(marker.end())[0]
        return self._lines_after(marker)

    def field_marker(self, match: re.Match[str], context: object, next_state: str) -> Transition:
        return self._add(Field(self.parse_field_marker(match)), self._lines_after(match))

    def option_marker(self, match: re.Match[str], context: object, next_state: str) -> Transition:
        return self._add(Term(f"``{match[0].strip()}``"), self._lines_after(match))

    def line_block(self, match: re.Match[str], context: object, next_state: str) -> Transition:
        text = "\n".join(self.state_machine.get_first_known_indented(match.end(), until_blank=True)[0])
        self.parent.append(nodes.paragraph("", text))
        return [], next_state, []

    def explicit_list(self, blank_finish: bool) -> None:
        """The next construct is found like any other."""

    def explicit_construct(self, match: re.Match[str]) -> Any:
        found = _DIRECTIVE.match(match.string)
        if not found:
            # Only footnotes, citations and targets go to docutils, which would run a directive.
            if match.string.startswith(("[", "_"), match.end()):
                return super().explicit_construct(match)
            return self.comment(match)
        call = split_directive(found["name"], self._lines_after(found))
        if found["substitution"]:
            self.memo.substitutions[nodes.fully_normalize_name(found["substitution"])] = call
            return [], True
        if target_of(call):
            return included_nodes(call, self.memo.includer, lambda text: _nodes_of(text, self.memo)), True
        directive = Directive(call)
        if call.holds_markup and call.content:
            _parse_into(directive, call.content, self.memo)
        return [directive], True

    def comment(self, match: re.Match[str]) -> tuple[list[nodes.Node], bool]:
        is_empty = not match.string[match.end() :] and self.state_machine.is_next_line_blank()
        if not is_empty:
            self._lines_after(match)
        return [], True

    def block_quote(self, indented: Any, line_offset: int) -> list[nodes.Element]:
        quote = nodes.block_quote()
        _parse_into(quote, indented, self.memo)
        return [quote]


class Text(_Shared, _STOCK.Text):  # type: ignore[misc]
    def indent(self, match: re.Match[str], context: list[str], next_state: str) -> Transition:
        if context[0].endswith("::"):  # code, with the empty line before it forgotten
            self.blank(match, context, next_state)
            return [], "Body", []
        return self._add(Term(context[0]), self.state_machine.get_indented()[0])

    def literal_block(self) -> list[nodes.Node]:
        """What follows a "::": indented lines, or lines that all start with the same prompt."""
        machine = self.state_machine
        lines = machine.input_lines
        start = machine.line_offset
        while start < len(lines) and not lines[start]:
            start += 1
        mark = lines[start][0] if start < len(lines) else ""
        if mark not in _PROMPT_MARKS:
            return [nodes.literal_block("", "\n".join(machine.get_indented()[0]))]
        end = start
        while end < len(lines) and lines[end].startswith(mark):
            end += 1
        machine.goto_line(end - 1)
        return [nodes.literal_block("", "\n".join(lines[start:end]))]


class Line(_Shared, _STOCK.Line):  # type: ignore[misc]
    pass
