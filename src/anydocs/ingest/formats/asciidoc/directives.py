"""What is settled before blocks are read: conditionals, includes and comments."""

import operator
import re
from dataclasses import dataclass

from anydocs.ingest.formats.asciidoc.attributes import ENTRY, AttributeList, Attributes
from anydocs.ingest.formats.asciidoc.includes import find, wanted_text
from anydocs.ingest.includes.includer import Includer, UnresolvedError

_ASCIIDOC_SUFFIXES = (".adoc", ".asciidoc", ".asc", ".ad", ".txt")  # only in these do directives count
_INCLUDE = re.compile(r"include::(?P<target>[^\[]++)\[(?P<options>.*)\]")
_CONDITIONAL = re.compile(r"(?P<kind>ifdef|ifndef|ifeval|endif)::(?P<names>[^\s\[]*+)\[(?P<text>.*)\]")
_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|\+{4,}+|/{4,}+|```(?=[^`]*+$)")
_COMPARISON = re.compile(r"([^=!<>]++)(==|!=|<=|>=|<|>)([^=!<>]++)")
_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
# A page is read as its site's HTML shows it, not as a PDF or a forge's preview does.
_SET_FOR_HTML = ("backend-html5", "basebackend-html", "asciidoctor")
_OF_OTHER_OUTPUTS = ("backend-", "basebackend-", "env-github", "env-gitlab")


def preprocessed(text: str, attributes: Attributes, includer: Includer, notes: list[str]) -> list[str]:
    """The lines that count. A condition that only the site's build can decide stays, with the text under it."""
    preprocessor = _Preprocessor(attributes, includer)
    for line in text.split("\n"):
        preprocessor.add(line.rstrip())
    if preprocessor.left_out:
        notes.append(f"lines left out because their condition does not hold: {preprocessor.left_out:,}")
    if preprocessor.verbatim.startswith("/"):
        notes.append("a comment block is not closed, so the rest of the file is left out")
    return preprocessor.lines


@dataclass(frozen=True)
class _Condition:
    """Each says what holds under it and all the conditions around it."""

    shows_text: bool = True
    sets_attributes: bool = True
    mark_at: int | None = None  # the line where an undecided one stands
    text_lines_before: int = 0


class _Preprocessor:
    def __init__(self, attributes: Attributes, includer: Includer) -> None:
        self.lines: list[str] = []
        self.left_out = 0
        self.verbatim = ""  # the delimiter that closes the code or comment in hand
        self._includer = includer
        self._attributes = attributes
        self._conditions = [_Condition()]
        self._text_lines = 0
        self._entry_parts: list[str] = []

    def add(self, line: str) -> None:
        conditional = None if self.verbatim.startswith("/") else _CONDITIONAL.fullmatch(line)
        if conditional is None:
            self._add_content(line)
        elif conditional["kind"] == "endif":
            self._close(line)
        elif conditional["text"] and conditional["kind"] != "ifeval":
            self._open(conditional, f"{conditional['kind']}::{conditional['names']}[]")
            self._add_content(conditional["text"])
            self._close("endif::[]")
        else:
            self._open(conditional, line)

    def _open(self, conditional: re.Match[str], mark: str) -> None:
        outer = self._conditions[-1]
        holds = self._holds(conditional) if outer.shows_text else False
        if holds is not None:
            self._conditions.append(_Condition(holds, holds and outer.sets_attributes))
            return
        # `ifndef` is how a file gives an attribute its default.
        sets_attributes = outer.sets_attributes and conditional["kind"] == "ifndef"
        self._conditions.append(_Condition(True, sets_attributes, len(self.lines), self._text_lines))
        self.lines.append(mark)

    def _close(self, mark: str) -> None:
        if len(self._conditions) == 1:
            self.lines.append(mark)
            return
        condition = self._conditions.pop()
        if condition.mark_at is None:
            return
        if self._text_lines > condition.text_lines_before:
            self.lines.append(mark)
        else:
            self.lines[condition.mark_at] = ""

    def _add_content(self, line: str) -> None:
        if not self._conditions[-1].shows_text:
            self.left_out += bool(line) and not ENTRY.fullmatch(line)
        elif self.verbatim.startswith("/"):
            self.verbatim = "" if line == self.verbatim else self.verbatim
        elif include := _INCLUDE.fullmatch(line):
            options = AttributeList.parse(self._attributes.filled(include["options"])).named
            self._include(self._attributes.filled(include["target"]), options)
        else:
            self._add_text(line)

    def _include(self, target: str, options: dict[str, str]) -> None:
        try:
            name = find(self._includer, target)
        except UnresolvedError as error:
            if "optional" not in options.get("opts", ""):
                self._keep(self._includer.mark(target, error))
            return
        try:
            self._add_file(name, options)
        except UnresolvedError as error:
            self._keep(self._includer.mark(target, error))

    def _add_file(self, name: str, options: dict[str, str]) -> None:
        lines = [line.rstrip() for line in wanted_text(self._includer, name, options).split("\n")]
        if not name.endswith(_ASCIIDOC_SUFFIXES):
            for line in lines:
                self._add_text(line)
            return
        with self._includer.inside(name, part=repr(options) if options else ""):
            if "leveloffset" in options and not self.verbatim:
                restoring = [":leveloffset: 0", f":leveloffset: {self._attributes.level_offset}"]
                lines = [f":leveloffset: {options['leveloffset']}", "", *lines, "", *restoring]
            for line in lines:
                self.add(line)

    def _add_text(self, line: str) -> None:
        if self.verbatim:
            self.verbatim = "" if line == self.verbatim else self.verbatim
            self._keep(line)
        elif self._entry_parts or ENTRY.fullmatch(line):
            self._add_entry(line)
        else:
            opening = _VERBATIM.match(line)
            if opening and (opening[0] in (line, "```")) and not self._is_underline(line):
                self.verbatim = opening[0]
            if not self.verbatim.startswith("/"):
                self._keep(line)

    def _keep(self, *lines: str) -> None:
        for line in lines:
            is_escaped = line.startswith("\\") and (_INCLUDE.fullmatch(line, 1) or _CONDITIONAL.fullmatch(line, 1))
            self.lines.append(line[1:] if is_escaped else line)
            self._text_lines += bool(line)

    def _is_underline(self, line: str) -> bool:
        return bool(self.lines) and underlined_level(self.lines[-1], line) > 0

    def _add_entry(self, line: str) -> None:
        """The entry stays, on one line, for the parser to apply in its turn."""
        self._entry_parts.append(line.removesuffix(" \\").strip())
        if line.endswith(" \\"):
            return
        entry = ENTRY.fullmatch(" ".join(self._entry_parts))
        self._entry_parts.clear()
        if entry and self._conditions[-1].sets_attributes:
            self._attributes.apply(entry)
            self.lines.append(entry[0])

    def _holds(self, conditional: re.Match[str]) -> bool | None:
        """None where the file does not tell."""
        if conditional["kind"] == "ifeval":
            return _compare(self._attributes.filled(conditional["text"]))
        states = [self._is_set(name) for name in re.split("[,+]", conditional["names"].lower())]
        deciding = "+" not in conditional["names"]  # one set attribute decides `a,b`, and one unset decides `a+b`
        if deciding not in states and None in states:
            return None
        are_set = deciding if deciding in states else not deciding
        return are_set == (conditional["kind"] == "ifdef")

    def _is_set(self, name: str) -> bool | None:
        if name in self._attributes.values or name in _SET_FOR_HTML:
            return True
        return False if name in self._attributes.unset or name.startswith(_OF_OTHER_OUTPUTS) else None


def underlined_level(title: str, line: str) -> int:
    """The level of a heading in the old two-line form, or 0. Four marks are always taken to open a block."""
    if len(line) <= len("----") or abs(len(title) - len(line)) > 1 or line.strip(line[0]):
        return 0
    if not title[0].isalnum() or title.endswith((":", "]")):
        return 0
    return "=-~^+".find(line[0]) + 1


def _compare(expression: str) -> bool | None:
    comparison = _COMPARISON.fullmatch(expression)
    if comparison is None or "{" in expression:
        return None
    left, sign, right = (part.strip() for part in comparison.groups())
    try:
        return bool(_OPERATORS[sign](float(left), float(right)))
    except ValueError:
        return bool(_OPERATORS[sign](left.strip("\"'"), right.strip("\"'")))
