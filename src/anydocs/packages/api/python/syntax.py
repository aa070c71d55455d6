"""Python's syntax tree, from tree-sitter: `ast` refuses whatever is newer than the interpreter that we run on."""

import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser

STRINGS = ("string", "concatenated_string")
SEQUENCES = ("list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_ESCAPE = re.compile(r"""\\([\n\\'"nt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})""")
_ESCAPED = {"\n": "", "n": "\n", "t": "\t"}
_SURROGATES = range(0xD800, 0xE000)


@dataclass
class Arguments:
    positional: list[Node] = field(default_factory=list)
    keywords: dict[str, Node] = field(default_factory=dict)


@cache
def _language() -> Language:
    return Language(tree_sitter_python.language())


def parse(source: str) -> Node:
    return Parser(_language()).parse(source.encode()).root_node


def parse_expression(source: str) -> Node | None:
    """Expressions are kept as text and parsed again when needed, since a node keeps its whole file in memory."""
    statements = parts(parse(f"({source}\n)"))
    return unwrapped(statements[0]) if statements else None


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def parts(node: Node | None) -> list[Node]:
    """Its children, less punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def unwrapped(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "expression_statement", "type") and len(parts(node)) == 1:
        node = parts(node)[0]
    return node


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """The outermost nodes of those types, in the source's order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        else:
            waiting.extend(reversed(node.named_children))


def one_line(node: Node | None) -> str:
    """The same text however a formatter has wrapped it."""
    written = text(node)
    if node is None or "\n" not in written:
        return written
    if "#" in written:
        source, start, kept = node.text or b"", 0, []
        for comment in descendants(node, "comment"):
            kept.append(source[start : comment.start_byte - node.start_byte])
            start = comment.end_byte - node.start_byte
        written = b"".join([*kept, source[start:]]).decode(errors="replace")
    lines = (line.strip().removesuffix("\\").rstrip() for line in written.split("\n"))
    written = "\n".join(line for line in lines if line)
    return re.sub(r"(?<=[(\[{])\n|,?\n(?=[)\]}])", "", written).replace("\n", " ")


def is_dotted(written: str) -> bool:
    return _DOTTED.fullmatch(written) is not None


def head(written: str) -> str:
    """The name that an expression starts with: `a.b` of `a.b[int]` or `a.b(1)`."""
    found = _DOTTED.match(written)
    return found[0] if found else ""


def last_name(written: str) -> str:
    return head(written).rpartition(".")[2]


def string_value(node: Node | None) -> str | None:
    """None if it is no literal string. An f-string keeps its braces."""
    if node is None:
        return None
    node = unwrapped(node)
    if node.type == "concatenated_string":
        return "".join(string_value(part) or "" for part in parts(node))
    if node.type != "string":
        return None
    opening, closing = text(node.child(0)), text(node.child(node.child_count - 1))
    content = text(node)[len(opening) :].removesuffix(closing)
    return content if "r" in opening.lower() else _ESCAPE.sub(_unescaped, content)


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[1]) == 1:
        return _ESCAPED.get(escape[1], escape[1])
    code = int(escape[1][1:], 16)
    return chr(code) if ord(" ") <= code <= sys.maxunicode and code not in _SURROGATES else escape[0]


def strings_in(node: Node) -> list[str]:
    return [string_value(found) or "" for found in descendants(node, *STRINGS)]


def without_margin(doc: str) -> str:
    return (inspect.cleandoc(doc) if "\n" in doc else doc).strip()


def docstring(body: Node | None) -> str:
    first = body.named_child(0) if body and body.named_child_count else None
    while first and first.type == "comment":
        first = first.next_named_sibling
    return without_margin(string_value(first) or "")


def arguments(call: Node) -> Arguments:
    found = Arguments()
    for argument in parts(call.child_by_field_name("arguments")):
        value = argument.child_by_field_name("value")
        if argument.type == "keyword_argument" and value:
            found.keywords[field_text(argument, "name")] = value
        else:
            found.positional.append(argument)
    return found
