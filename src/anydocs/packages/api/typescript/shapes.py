"""What a thing is made of: its own members, what it inherits from, and how it is called."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from anydocs.catalog.symbol import SymbolKind
from anydocs.packages.api.typescript.program import Program
from anydocs.packages.api.typescript.scopes import Declaration, Entity, Link, Scope, assigned_value, link_in
from anydocs.packages.api.typescript.syntax import children, has_token, name_of, word

_METHODS = frozenset({"method_signature", "abstract_method_signature", "method_definition"})
_FIELDS = frozenset({"property_signature", "public_field_definition", "enum_assignment", "pair"})
_FUNCTIONS = frozenset(
    """function_declaration generator_function_declaration function_signature function_expression arrow_function
    generator_function function_type""".split()
)
_BODIES = frozenset({"class_body", "interface_body", "object_type", "enum_body", "object"})
# Their members are those of their parts.
_COMPOUNDS = frozenset(
    """type_annotation intersection_type union_type parenthesized_type class_heritage extends_type_clause
    extends_clause type_query""".split()
)
_REFERENCES = frozenset({"identifier", "type_identifier", "nested_type_identifier", "member_expression"})
_HOLDERS = frozenset({"variable_declarator", "type_alias_declaration", *_FIELDS})
_KEEPS_MEMBERS = ("Partial", "Required", "Readonly", "NonNullable", "Omit")


@dataclass(slots=True)
class Shape:
    members: dict[str, Entity] = field(default_factory=dict)
    borrowed: dict[str, Entity] = field(default_factory=dict)  # another's, by `Pick` or `{ name }`
    bases: list[Entity] = field(default_factory=list)
    calls: list[Declaration] = field(default_factory=list)
    constructors: list[Declaration] = field(default_factory=list)
    bodies: list[Node] = field(default_factory=list)  # the blocks that hold the members
    same_as: Entity | None = None  # by `typeof other` or `= other`


class Shapes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._shapes: dict[Entity, Shape] = {}
        program.find_member = self.member

    def of(self, entity: Entity) -> Shape:
        if entity not in self._shapes:
            self._shapes[entity] = Shape(members=dict(entity.attached))
            for declaration in entity.declarations:
                self._add(entity, declaration, declaration.node)
        return self._shapes[entity]

    def lineage(self, entity: Entity) -> list[Entity]:
        """Itself and all that it inherits from, the nearest first."""
        found = [entity]
        for ancestor in found:
            found += [base for base in self.of(ancestor).bases if base not in found]
        return found

    def member(self, entity: Entity, name: str) -> Entity | None:
        for ancestor in self.lineage(entity):
            shape = self.of(ancestor)
            if found := shape.members.get(name) or shape.borrowed.get(name):
                return found
        return None

    def _add(self, entity: Entity, declaration: Declaration, node: Node) -> None:
        shape, kind = self._shapes[entity], node.type
        if kind in _FUNCTIONS or kind in _METHODS:
            if declaration.kind is not SymbolKind.PROPERTY or kind in _FUNCTIONS:
                shape.calls.append(Declaration(SymbolKind.FUNCTION, node, declaration.scope))
        elif kind in _BODIES:
            self._add_members(entity, declaration.scope, node)
        elif kind in _REFERENCES:
            self._add_base(entity, declaration, node)
        elif kind == "lookup_type":
            self._add_looked_up(entity, declaration, node)
        elif kind == "generic_type":
            self._add_generic(entity, declaration, node)
        else:
            for part in _parts(node):
                self._add(entity, declaration, part)

    def _target(self, declaration: Declaration, node: Node | None) -> Entity | None:
        link = link_in(declaration.scope.file.text(node))
        # Another package is not opened for the mere type of a field.
        stay = declaration.kind is SymbolKind.PROPERTY
        return self._program.follow(declaration.scope, link, stay=stay) if link else None

    def _add_base(self, entity: Entity, declaration: Declaration, node: Node) -> Entity | None:
        shape, base = self._shapes[entity], self._target(declaration, node)
        if base and base is not entity and base not in shape.bases:
            shape.bases.append(base)
            if node.parent and node.parent.type in ("type_query", "variable_declarator", "assignment_expression"):
                shape.same_as = base
        return base

    def _add_looked_up(self, entity: Entity, declaration: Declaration, node: Node) -> None:
        """For `Owner["member"]`."""
        shape, parts = self._shapes[entity], children(node)
        if parts[0].type == "object_type":
            for written in children(parts[0]):
                if name_of(written) == word(parts[-1]):
                    self._add(entity, declaration, written)
            return
        owner = self._target(declaration, parts[0].child_by_field_name("name") or parts[0])
        member = owner and self.member(owner, word(parts[-1]))
        if owner and parts[-1].type == "index_type_query":  # `Owner[keyof Owner]` is any of its members
            shape.bases += self.of(owner).members.values()
        elif member and member is not entity:
            shape.bases.append(member)
            shape.same_as = member

    def _add_generic(self, entity: Entity, declaration: Declaration, node: Node) -> None:
        name, arguments = node.child_by_field_name("name"), children(node.child_by_field_name("type_arguments"))
        if name is None or not arguments:
            return
        base = self._add_base(entity, declaration, name)
        if word(name) == "Pick":
            source = self._target(declaration, arguments[0].child_by_field_name("name") or arguments[0])
            for key in re.findall(r"""["']([^"']+)["']""", declaration.scope.file.text(arguments[-1])):
                if source and (member := self.member(source, key)):
                    self._shapes[entity].borrowed[key] = member
        elif word(name) in _KEEPS_MEMBERS or (base and _keeps_members(base)):
            self._add(entity, declaration, arguments[0])

    def _add_members(self, entity: Entity, scope: Scope, body: Node) -> None:
        shape = self._shapes[entity]
        before = len(shape.members) + len(shape.borrowed)
        for node in children(body):
            kind, name = node.type, name_of(node)
            if kind == "call_signature":
                shape.calls.append(Declaration(SymbolKind.FUNCTION, node, scope))
            elif kind == "construct_signature" or (name == "constructor" and body.type == "class_body"):
                shape.constructors.append(Declaration(SymbolKind.FUNCTION, node, scope))
            elif kind == "index_signature":
                if source := _mapped_from(node):
                    self._add(entity, Declaration(SymbolKind.TYPE, node, scope), source)
            elif kind == "shorthand_property_identifier":
                if target := self._program.follow(scope, Link((word(node),))):
                    shape.borrowed[word(node)] = target
            elif kind in _METHODS or kind in _FIELDS or kind == "property_identifier":
                name = name or word(node)
                if name.startswith(("#", "[")) or (body.type == "class_body" and _is_private(node)):
                    continue
                is_method = kind in _METHODS and not has_token(node, "get") and not has_token(node, "set")
                member = shape.members.setdefault(name, Entity(name, f"{entity.defined_at}.{name}"))
                member.declarations.append(
                    Declaration(SymbolKind.METHOD if is_method else SymbolKind.PROPERTY, node, scope)
                )
        if body.type not in ("object_type", "object") or len(shape.members) + len(shape.borrowed) > before:
            shape.bodies.append(body)


def _parts(node: Node) -> list[Node]:
    if node.type in _COMPOUNDS:
        return children(node)
    if node.type == "assignment_expression":
        return [assigned_value(node)]
    if node.type in _HOLDERS:
        part = node.child_by_field_name("type") or node.child_by_field_name("value")
        return [part] if part else []
    if node.type == "conditional_type":
        return children(node)[-2:]
    if node.type in ("new_expression", "satisfies_expression"):
        return children(node)[:1]
    if node.type == "class" or node.type.endswith("_declaration"):
        return [part for part in children(node) if part.type in _BODIES or part.type in _COMPOUNDS]
    return []


def _mapped_from(node: Node) -> Node | None:
    """The `Other` of `[K in keyof Other]`, unless `as` renames its keys."""
    clause = next((part for part in children(node) if part.type == "mapped_type_clause"), None)
    keys = clause.child_by_field_name("type") if clause and not clause.child_by_field_name("alias") else None
    return children(keys)[0] if keys and keys.type == "index_type_query" else None


def _is_private(node: Node) -> bool:
    return any(part.type == "accessibility_modifier" and word(part) == "private" for part in node.children)


def _keeps_members(entity: Entity) -> bool:
    """Whether it is a type such as `Simplify<T>`, which has the members of its first argument."""
    for declaration in entity.declarations:
        parameters = children(declaration.node.child_by_field_name("type_parameters"))
        if declaration.kind is SymbolKind.TYPE and parameters:
            first = re.escape(name_of(parameters[0]))
            value = declaration.scope.file.text(declaration.node.child_by_field_name("value"))
            return bool(
                re.search(rf"(?:^|& |in keyof |(?:{'|'.join(_KEEPS_MEMBERS)})<\s*){first}\b(?! extends|\[)", value)
            )
    return False
