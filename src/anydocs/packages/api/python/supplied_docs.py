"""Docstrings that code puts in place at run time, as far as they are made of strings that stand in the source."""

import re
import textwrap
from dataclasses import dataclass, field

from tree_sitter import Node

from anydocs.packages.api.python.library import Library
from anydocs.packages.api.python.records import Definition, Module
from anydocs.packages.api.python.syntax import (
    STRINGS,
    arguments,
    field_text,
    is_dotted,
    last_name,
    parse_expression,
    parts,
    string_value,
    text,
    unwrapped,
    without_margin,
)

_SUPPLIES = re.compile(r"doc(?!k|ument)|^Appender$|^Substitution$|^wraps$", re.I)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}|%\((\w+)\)s")
# Strings that are made of each other can double at every step.
_MAX_CHARS = 200_000
_MAX_STEPS = 500


@dataclass
class _Template:
    text: str
    values: dict[str, str] = field(default_factory=dict)
    has_braces: bool = False  # it goes through `str.format`

    def filled(self) -> str:
        room = _MAX_CHARS

        def value(found: re.Match[str]) -> str:
            nonlocal room
            if not found.lastindex:
                return found[0][0] if self.has_braces else found[0]
            given = self.values.get(found[found.lastindex], found[0])
            room -= len(given)
            return given if room > 0 else found[0]

        return _PLACEHOLDER.sub(value, self.text) if self.values else self.text


class SuppliedDocs:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._steps = 0
        self._templates: dict[Definition, _Template] = {}
        for name in sorted(library.own.sources):
            module = library.module(name) if "newdoc" in name else None
            for call in module.doc_calls if module else ():
                self._add_newdoc(name, call)

    def doc(self, thing: Definition) -> str:
        if not thing.decorators and not thing.members and not self._assigned_doc(thing):
            return thing.doc
        self._steps = 0
        return without_margin("\n" + self._template(thing).filled())

    def _assigned_doc(self, thing: Definition) -> str:
        if "__doc__" in thing.members:
            return thing.members["__doc__"].value
        module = self._library.module(thing.module, abroad=True)
        return module.items.get(f"{thing.path.removeprefix(f'{thing.module}.')}.__doc__", "") if module else ""

    def _add_newdoc(self, module: str, written: str) -> None:
        """NumPy's `add_newdoc(module, name, doc)`, where `doc` may be a member's name and its docstring."""
        call = parse_expression(written)
        given = arguments(call).positional if call else []
        if len(given) != len(("module", "name", "doc")):
            return
        self._steps = 0
        place, name, doc = string_value(given[0]) or "", string_value(given[1]) or "", given[2]
        if doc.type == "tuple" and parts(doc):
            name, doc = f"{name}.{string_value(parts(doc)[0])}", parts(doc)[-1]
        owner, _, member = name.partition(".")
        found = self._library.resolve(place, owner) if self._library.is_own(place) else None
        found = found or self._library.resolve(module.partition(".")[0], owner)
        if member and isinstance(found, Definition):
            found = self._library.member(found, member)
        if isinstance(found, Definition) and not found.doc:
            found.doc = without_margin(self._text(module, doc) or "")

    def _template(self, thing: Definition) -> _Template:
        if thing in self._templates:
            return self._templates[thing]
        template = self._templates[thing] = _Template(thing.doc)
        if assigned := self._assigned_doc(thing):
            template.text = without_margin(self._text(thing.module, parse_expression(assigned)) or thing.doc)
        for decorator in reversed(thing.decorators):
            call = parse_expression(decorator) if _SUPPLIES.search(last_name(decorator)) else None
            if call and call.type == "call":
                self._apply(template, thing.module, call)
        return template

    def _apply(self, template: _Template, module: str, call: Node) -> None:
        name, given = last_name(text(call)), arguments(call)
        template.has_braces = template.has_braces or name == "doc"
        for argument in given.positional:
            source = self._library.resolve(module, text(argument)) if is_dotted(text(argument)) else None
            if isinstance(source, Definition) and not source.is_variable:
                addition = self._template(self._original(source)).text
            else:
                addition = self._text(module, argument) or ""
            if name == "Substitution":
                template.text = template.text.replace("%s", addition, 1)
            elif " " in addition and not (name == "wraps" and template.text):
                template.text = f"{template.text}\n\n{without_margin(addition)}".strip()[:_MAX_CHARS]
        template.values |= self._values(module, given.keywords)

    def _original(self, thing: Definition) -> Definition:
        """A method that is reached through its class is a copy."""
        owner = self._library.resolve(thing.module, thing.path.removeprefix(f"{thing.module}.").rpartition(".")[0])
        return owner.members.get(thing.name, thing) if isinstance(owner, Definition) else thing

    def _values(self, module: str, keywords: dict[str, Node]) -> dict[str, str]:
        found = {key: self._text(module, value) for key, value in keywords.items()}
        return {key: value for key, value in found.items() if value is not None}

    def _text(self, module: str, node: Node | None) -> str | None:
        self._steps += 1
        if node is None or self._steps > _MAX_STEPS:
            return None
        node = unwrapped(node)
        if node.type in STRINGS:
            return string_value(node)
        if node.type == "binary_operator":
            return self._operation(module, node)
        if node.type == "call":
            return self._call(module, node)
        if node.type == "subscript":
            return self._item(module, field_text(node, "value"), string_value(node.child_by_field_name("subscript")))
        written = text(node)
        found = self._library.resolve(module, written.removesuffix(".__doc__")) if is_dotted(written) else None
        if not isinstance(found, Definition):
            return None
        if written.endswith(".__doc__"):
            return self._template(self._original(found)).filled()
        return self._text(found.module, parse_expression(found.value)) if found.value else None

    def _operation(self, module: str, node: Node) -> str | None:
        left, right = self._text(module, node.child_by_field_name("left")), node.child_by_field_name("right")
        if left is None or right is None:
            return left
        if field_text(node, "operator") == "%":
            values = self._values(module, _entries(right))
            return (
                _Template(left, values).filled() if values else left.replace("%s", self._text(module, right) or "", 1)
            )
        return (left + (self._text(module, right) or ""))[:_MAX_CHARS]

    def _call(self, module: str, node: Node) -> str | None:
        function, given = node.child_by_field_name("function"), arguments(node)
        if function is None:
            return None
        name = field_text(function, "attribute") or text(function)
        if name in ("dedent", "cleandoc") and given.positional:
            return textwrap.dedent(self._text(module, given.positional[0]) or "")
        subject = self._text(module, function.child_by_field_name("object"))
        if subject is not None and name == "format":
            return _Template(subject, self._values(module, given.keywords), has_braces=True).filled()
        return subject if name in ("strip", "lstrip", "rstrip") else None

    def _item(self, module: str, table: str, key: str | None) -> str | None:
        found = self._library.resolve(module, table) if is_dotted(table) and key else None
        if not isinstance(found, Definition):
            return None
        for name in (module, found.module):
            holder: Module | None = self._library.module(name, abroad=True)
            if holder and (assigned := holder.items.get(f'{table}["{key}"]')):
                return self._text(name, parse_expression(assigned))
        literal = parse_expression(found.value)
        return self._text(found.module, _entries(literal).get(key or "")) if literal else None


def _entries(table: Node) -> dict[str, Node]:
    """Of `{"key": value}` or `dict(key=value)`."""
    if table.type == "call":
        return arguments(table).keywords
    pairs = [parts(pair) for pair in parts(table) if pair.type == "pair"]
    return {string_value(pair[0]) or "": pair[-1] for pair in pairs}
