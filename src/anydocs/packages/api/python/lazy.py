"""The names that a module makes on demand, in its `__getattr__` (PEP 562)."""

import re

from tree_sitter import Node

from anydocs.packages.api.python import deprecation
from anydocs.packages.api.python.records import Definition, Import, LazyName, Module
from anydocs.packages.api.python.syntax import (
    SEQUENCES,
    descendants,
    field_text,
    is_dotted,
    parse_expression,
    parts,
    string_value,
    strings_in,
    text,
)

_OLD_NAMES = re.compile(r"deprecat|moved|renamed|legacy", re.I)
_TEST_OF_NAME = re.compile(r"\w+ (?:==|!=|in) ")


def read_lazy_names(module: Module, getter: Node) -> None:
    """`getter` is the function, or whatever else is put in the place of `__getattr__` or of the module."""
    module.is_lazy = True
    warned_tables = _read_branches(module, getter)
    for name in dict.fromkeys(map(text, descendants(getter, "identifier"))):
        table = _value(module, name)
        if table and table.type == "dictionary":
            _read_table(module, table, warned_tables.get(name, "" if _OLD_NAMES.search(name) else None))
    for table in descendants(getter, "dictionary"):
        _read_table(module, table, None)


def _value(module: Module, name: str) -> Node | None:
    bound = module.scope.get(name)
    return parse_expression(bound.value) if isinstance(bound, Definition) and bound.value else None


def _read_branches(module: Module, getter: Node) -> dict[str, str]:
    """Reads each `if name == "x":`, and returns the tables whose names are warned about, with the message."""
    warned_tables = {}
    for statement in descendants(getter, "if_statement"):
        for branch in [statement, *statement.children_by_field_name("alternative")]:
            condition, body = branch.child_by_field_name("condition"), branch.child_by_field_name("consequence")
            if not condition or not body or condition.type != "comparison_operator":
                continue
            if " != " in text(condition) and any(descendants(body, "raise_statement")):
                body = statement.parent or body  # all other names are refused, so the rest is about this one
            if not _TEST_OF_NAME.match(text(condition)) or not any(descendants(body, "return_statement")):
                continue
            tested = parts(condition)[-1]
            message = deprecation.from_warning(parts(body))
            if tested.type == "identifier":
                if message is not None:
                    warned_tables[text(tested)] = "" if "{" in message else message
                tested = _value(module, text(tested)) or tested
            for name in strings_in(tested) if tested.type != "dictionary" else ():
                said = message and re.sub(r"\{(?:name|attr|key|item)(?:!r)?\}", name, message)
                module.lazy.setdefault(name, LazyName(_places_in_branch(module, name, body), said))
    return warned_tables


def _places_in_branch(module: Module, name: str, body: Node) -> tuple[Import, ...]:
    returned = [text(value) for found in descendants(body, "return_statement") for value in parts(found)]
    places = []
    for statement in descendants(body, "import_from_statement"):
        source = module.absolute(field_text(statement, "module_name"))
        imported = [text(node).split()[0] for node in statement.children_by_field_name("name")]
        places += [Import(source, found) for found in imported if found == name or found in returned]
    return (*places, *(Import(module.name, found) for found in returned if is_dotted(found) and found != name))


def _read_table(module: Module, table: Node, deprecated: str | None) -> None:
    for pair in parts(table):
        key, value = string_value(pair.child_by_field_name("key")), pair.child_by_field_name("value")
        if not key or value is None:
            continue
        strings = strings_in(value)
        if value.type in SEQUENCES and value.type != "tuple":  # a module, and the names in it
            for name in strings:
                module.lazy.setdefault(name, LazyName(_places(module, name, [key]), deprecated))
        elif key.isidentifier():
            places = _places(module, key, strings)
            if is_dotted(text(value)):
                places += (Import(module.name, text(value)),)
            if places or deprecated is not None:
                module.lazy.setdefault(key, LazyName(places, deprecated))


def _places(module: Module, name: str, strings: list[str]) -> tuple[Import, ...]:
    """Tables write a place as `module`, `.module`, `module:name`, `module.name` or a pair of these."""
    places = []
    for written in strings:
        path, _, attribute = written.partition(":")
        if not is_dotted(path.lstrip(".")):
            continue
        for source in dict.fromkeys([module.absolute(f".{path.lstrip('.')}"), module.absolute(path)]):
            places += [Import(source, found) for found in [attribute or name, *strings] if found.isidentifier()]
            parent, _, last = source.rpartition(".")
            if parent and "." in path.lstrip("."):
                places.append(Import(parent, last))
    return tuple(places)
