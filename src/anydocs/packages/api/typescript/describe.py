"""One thing's kind, signatures, parameters and documentation."""

import re
import textwrap
from dataclasses import replace

from tree_sitter import Node

from anydocs.catalog.symbol import Parameter, Symbol, SymbolKind
from anydocs.packages.api.jsdoc import deprecation, is_internal
from anydocs.packages.api.typescript.scopes import Declaration, Entity, assigned_value
from anydocs.packages.api.typescript.shapes import Shape, Shapes
from anydocs.packages.api.typescript.syntax import word

# Of declarations that merge, the first of these gives the kind.
_KIND_ORDER = (
    SymbolKind.CLASS,
    SymbolKind.FUNCTION,
    SymbolKind.METHOD,
    SymbolKind.ENUM,
    SymbolKind.INTERFACE,
    SymbolKind.VARIABLE,
    SymbolKind.TYPE,
    SymbolKind.PROPERTY,
    SymbolKind.MODULE,
)
_CALLED = {SymbolKind.VARIABLE: SymbolKind.FUNCTION, SymbolKind.PROPERTY: SymbolKind.METHOD}
_MAX_VALUE_BYTES = 120  # a longer value is code, and no longer part of a signature
_LEFT_OUT = "{ … }"


def describe(entity: Entity, shapes: Shapes, name: str) -> Symbol:
    """Without its place among the other symbols."""
    shape = shapes.of(entity)
    kinds = {declaration.kind for declaration in entity.declarations}
    kind = next((kind for kind in _KIND_ORDER if kind in kinds), SymbolKind.MODULE)
    calls = _calls(entity, shapes, is_class=kind is SymbolKind.CLASS)
    if calls and (shape.same_as or not shape.members) and _makes_a_function(calls[0].node):
        kind = _CALLED.get(kind, kind)

    shown = [item for item in entity.declarations if item.kind is not SymbolKind.MODULE] or entity.declarations
    if any(item.node.type in ("function_signature", "method_signature") for item in shown):
        shown = [item for item in shown if not _is_implementation(item)] or shown
    docs = [item.scope.file.doc(item.node) for item in shown]
    if not any(docs) and shape.same_as:
        docs = [item.scope.file.doc(item.node) for item in shape.same_as.declarations]
    own_docs = docs
    if kind is not SymbolKind.PROPERTY:
        further = [
            call for call in calls if not any(_contains(item, call) for item in shown) or _is_listed(call, shape)
        ]
        further = [call for call in further if not _is_implementation(call) or len(calls) == 1]
        shown = shown + further
        docs = docs + [call.scope.file.doc(call.node) for call in further]

    deprecated = deprecation(entity.export_doc)
    if deprecated is None:
        deprecated = _shared_deprecation(own_docs, overloads=kind in _CALLED.values())
    return Symbol(
        name=name,
        kind=kind,
        signatures=tuple(dict.fromkeys(_signature(item, shape, deprecated) for item in shown)),
        parameters=_parameters(calls),
        doc="\n\n".join(_joined(docs)),
        deprecated=deprecated,
        defined_at=entity.defined_at,
        internal=bool(own_docs) and all(map(is_internal, own_docs)),
    )


def _calls(entity: Entity, shapes: Shapes, *, is_class: bool) -> list[Declaration]:
    lineage = [shapes.of(ancestor) for ancestor in shapes.lineage(entity)]
    constructors = next((shape.constructors for shape in lineage if shape.constructors), [])
    if is_class:
        return constructors
    # A function that shares its name with an interface is not called as that is.
    functions = [item for item in entity.declarations if item.kind is SymbolKind.FUNCTION]
    calls = functions or [call for shape in lineage for call in shape.calls]
    if not functions and not any(shape.same_as for shape in lineage):
        calls = [call for call in calls if call.node.type not in ("function_signature", "function_declaration")]
    if calls:
        return [call for call in calls if not _is_implementation(call)] or calls
    if lineage[0].same_as:
        return constructors
    # An instance is not called as its class is.
    return [call for call in constructors if call.node.type == "construct_signature"]


def _makes_a_function(call: Node) -> bool:
    """Not so a constructor, or one choice in a type such as `number | (() => number)`."""
    outer = call.parent.parent if call.parent and call.parent.type == "parenthesized_type" else None
    return call.type != "construct_signature" and not (outer and outer.type == "union_type")


def _is_implementation(item: Declaration) -> bool:
    return item.node.type in ("function_declaration", "method_definition")


def _contains(outer: Declaration, inner: Declaration) -> bool:
    inside = outer.node.start_byte <= inner.node.start_byte < outer.node.end_byte
    return inside and outer.scope.file is inner.scope.file


def _is_listed(call: Declaration, shape: Shape) -> bool:
    """Whether it is in a body that the signature leaves out."""
    return call.node.parent in shape.bodies


def _shared_deprecation(docs: list[str], *, overloads: bool) -> str | None:
    """A function is deprecated only if all its overloads are."""
    messages = [deprecation(doc) for doc in docs if doc or overloads]
    return messages[0] if messages and None not in messages else None


def _joined(docs: list[str]) -> list[str]:
    """A later comment's description would else run on in the last tag of the one before."""
    distinct = list(dict.fromkeys(filter(None, docs)))
    distinct.sort(key=lambda doc: deprecation(doc) is not None)
    return distinct[:1] + [doc if doc.startswith("@") else f"@description {doc}" for doc in distinct[1:]]


def _parameters(calls: list[Declaration]) -> tuple[Parameter, ...]:
    """One is optional if any overload can do without it."""
    overloads = [{item.name: item for item in call.scope.file.parameters(call.node)} for call in calls]
    merged: dict[str, Parameter] = {}
    for overload in overloads:
        for name, parameter in overload.items():
            if name not in merged:
                optional = any(name not in other or other[name].optional for other in overloads)
                merged[name] = replace(parameter, optional=optional)
    return tuple(merged.values())


def _is_within(block: Node, node: Node) -> bool:
    ancestor: Node | None = block
    while ancestor and ancestor != node and ancestor.start_byte >= node.start_byte:
        ancestor = ancestor.parent
    return ancestor == node


def _signature(item: Declaration, shape: Shape, deprecated: str | None) -> str:
    node, file = item.node, item.scope.file
    value = assigned_value(node) if node.type == "assignment_expression" else node.child_by_field_name("value")
    body = node.child_by_field_name("body") or (value and value.child_by_field_name("body"))
    end = body.start_byte if body else node.end_byte
    cuts = [block for block in shape.bodies if block.start_byte < end and _is_within(block, node)]
    if value and not body and not cuts and item.kind is not SymbolKind.TYPE:
        end = end if value.end_byte - value.start_byte <= _MAX_VALUE_BYTES else value.start_byte
    pieces, start = [], node.start_byte
    for block in cuts:
        pieces += [file.between(start, block.start_byte), _LEFT_OUT]
        start = block.end_byte
    text = "".join([*pieces, file.between(start, end)]).rstrip(" \n;,=")
    if text.startswith("default function"):
        text = text.removeprefix("default ")
    if node.type == "variable_declarator" and node.parent:
        text = f"{word(node.parent.child(0))} {text}"
    first, _, rest = text.partition("\n")
    if rest:
        margin = re.match(r"[ \t]*", file.between(node.start_byte - node.start_point.column, node.start_byte))
        text = first + "\n" + re.sub(rf"(?m)^{margin[0] if margin else ''}", "", rest)
    if deprecated is None and item.kind in _CALLED.values() and (why := deprecation(file.doc(node))) is not None:
        return f"/** @deprecated {textwrap.shorten(why, 200)} */\n{text}"
    return text
