"""One parsed file, and what can be read from a node alone."""

import re
import textwrap
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from anydocs.catalog.symbol import Parameter
from anydocs.packages.api.typescript.entries import Layout, is_declaration, is_typed

# Syntax that the grammar lacks is overwritten with as many bytes that it knows. Text is cut from the original.
_IMPORT_TYPE = re.compile(rb"""import\((?:"[^"\n]{1,300}"|'[^'\n]{1,300}')(?:, *\{ *with:[^()\n]{1,80})?\)""")
_VARIANCE = re.compile(rb"([<,/]\s{0,40})((?:in |out ){1,2})(?=[A-Z_$])")
_NAMELESS_DEFAULT = re.compile(rb"export default function(?= ?[(<])")
_MARGIN = re.compile(r"^[ \t]*\* ?", re.M)
_NOT_A_DOC = re.compile(r"@(?:license|typedef|callback|fileoverview|packageDocumentation|ts-ignore)\b")
_WRAPPERS = frozenset(
    {"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration", "expression_statement"}
)


@cache
def _language(*, jsx: bool) -> Language:
    return Language(tree_sitter_typescript.language_tsx() if jsx else tree_sitter_typescript.language_typescript())


def parse(path: str, source: bytes) -> Node:
    return Parser(_language(jsx=path.endswith("x") or not is_typed(path))).parse(source).root_node


class File:
    def __init__(self, layout: Layout, path: str, text: str) -> None:
        self.layout = layout
        self.path = path
        self.source = text.encode()
        known = _IMPORT_TYPE.sub(lambda found: b"$" * len(found[0]), self.source)
        known = _VARIANCE.sub(lambda found: found[1] + b" " * len(found[2]), known)
        known = known.replace(b"export type *", b"export      *")
        if is_declaration(path):
            known = _NAMELESS_DEFAULT.sub(b"export function default", known)
        self.root = parse(path, known)

    def text(self, node: Node | None) -> str:
        return self.between(node.start_byte, node.end_byte) if node else ""

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def doc(self, node: Node) -> str:
        """The JSDoc comment before a declaration, less its stars."""
        while (parent := node.parent) and parent.type in _WRAPPERS:
            node = parent
        before = node.prev_sibling
        while before and before.type in ("comment", "decorator"):
            comment = self.text(before)
            if comment.startswith("/**") and not _NOT_A_DOC.search(comment):
                return textwrap.dedent(_MARGIN.sub("", comment[3:-2].rstrip("*"))).strip()
            before = before.prev_sibling
        return ""

    def parameters(self, function: Node) -> list[Parameter]:
        if alone := function.child_by_field_name("parameter"):
            return [Parameter(self.text(alone))]
        found = []
        for node in children(function.child_by_field_name("parameters")):
            name = " ".join(self.text(node.child_by_field_name("pattern")).split())
            default = self.text(node.child_by_field_name("value"))
            if name and name != "this":
                optional = node.type == "optional_parameter" or bool(default) or name.startswith("...")
                found.append(Parameter(name, default, optional))
        return found


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def word(node: Node | None) -> str:
    """A name, or a string without its quotes."""
    return (node.text or b"").decode(errors="replace").strip("\"'") if node else ""


def name_of(node: Node) -> str:
    return word(node.child_by_field_name("name") or node.child_by_field_name("key"))


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)
