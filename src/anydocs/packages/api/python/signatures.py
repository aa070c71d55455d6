"""A function's parameters and how its signature is shown."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from anydocs.catalog.symbol import Parameter
from anydocs.packages.api.python.records import Signature
from anydocs.packages.api.python.syntax import (
    field_text,
    last_name,
    one_line,
    parts,
    strings_in,
    text,
    unwrapped,
    without_margin,
)

_LINE_CHARS = 120  # a longer signature gets a line for each parameter, so that an excerpt can quote a few
_DESCRIBED = re.compile(r"\b(?:Doc|deprecated)\(")


@dataclass(frozen=True, slots=True)
class Annotation:
    written: str
    doc: str = ""
    deprecated: str | None = None


def read_annotation(node: Node | None) -> Annotation:
    """Takes `Doc()` and `deprecated()` out of `Annotated[...]` (PEP 727)."""
    written = one_line(node)
    if node is None or last_name(written) != "Annotated" or not _DESCRIBED.search(written):
        return Annotation(written)
    node = unwrapped(node)
    items = parts(parts(node)[-1]) if node.type == "generic_type" else parts(node)[1:]
    doc, deprecated, kept = "", None, []
    for item in items:
        called = last_name(text(item))
        if called == "Doc":
            doc = without_margin("".join(strings_in(item)))
        elif called == "deprecated":
            deprecated = " ".join("".join(strings_in(item)).split())
        else:
            kept.append(one_line(item))
    return Annotation(kept[0] if len(kept) == 1 else f"Annotated[{', '.join(kept)}]", doc, deprecated)


def read_signature(function: Node) -> Signature:
    written, parameters, docs = [], [], []
    keyword_only = False
    for node in parts(function.child_by_field_name("parameters")):
        kind = node.type
        if kind in ("keyword_separator", "positional_separator"):
            written.append(text(node))
            keyword_only = kind == "keyword_separator"
            continue
        name = "".join(text(node.child(0) if kind.endswith("parameter") else node).split())
        annotation = read_annotation(node.child_by_field_name("type"))
        default = one_line(node.child_by_field_name("value"))
        starred = name.startswith("*")
        written.append(declaration(name, annotation.written, default))
        optional = starred or bool(default)
        parameters.append(Parameter(name, default, optional, keyword_only and not starred, annotation.deprecated))
        if annotation.doc:
            docs.append(f"{name}:\n{textwrap.indent(annotation.doc, '    ')}")
        keyword_only = keyword_only or starred
    keyword = "async def" if text(function.child(0)) == "async" else "def"
    generics = one_line(function.child_by_field_name("type_parameters"))
    returns = one_line(function.child_by_field_name("return_type"))
    opening = f"{keyword} {field_text(function, 'name')}{generics}"
    return Signature(opening, tuple(written), returns, tuple(parameters), tuple(docs))


def declaration(name: str, annotation: str, default: str) -> str:
    if annotation:
        return f"{name}: {annotation} = {default}" if default else f"{name}: {annotation}"
    return f"{name}={default}" if default else name


def without_receiver(signature: Signature) -> Signature:
    """As it is called on an instance or a class: less `self` or `cls`."""
    if not signature.written or signature.written[0].startswith("*"):
        return signature
    written = signature.written[2:] if signature.written[1:2] == ("/",) else signature.written[1:]
    return Signature(signature.opening, written, signature.returns, signature.parameters[1:], signature.docs)


def shown(opening: str, written: Sequence[str], returns: str = "") -> str:
    ending = f") -> {returns}" if returns else ")"
    line = f"{opening}({', '.join(written)}{ending}"
    if len(line) <= _LINE_CHARS or not written:
        return line
    return "\n".join([f"{opening}(", *(f"    {parameter}," for parameter in written), ending])
