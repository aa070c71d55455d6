"""What a file or a namespace declares, imports and exports, before any name is followed."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from anydocs.catalog.symbol import SymbolKind
from anydocs.packages.api.typescript.entries import is_declaration, is_typed, without_extension
from anydocs.packages.api.typescript.syntax import File, children, has_token, name_of, word

_KINDS = {
    "class": SymbolKind.CLASS,
    "class_declaration": SymbolKind.CLASS,
    "abstract_class_declaration": SymbolKind.CLASS,
    "interface_declaration": SymbolKind.INTERFACE,
    "enum_declaration": SymbolKind.ENUM,
    "type_alias_declaration": SymbolKind.TYPE,
    "function_declaration": SymbolKind.FUNCTION,
    "generator_function_declaration": SymbolKind.FUNCTION,
    "function_signature": SymbolKind.FUNCTION,
    "function_expression": SymbolKind.FUNCTION,
    "arrow_function": SymbolKind.FUNCTION,
}
# Bundlers end a file's name with a hash of eight characters, which changes with every release. A word is no hash.
_CHUNK_HASH = re.compile(r"[-.](?![A-Z]?[a-z-]+$)[\w-]{8}$")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_IMPORTED = re.compile(r"""(?:import|require)\(["']([^"']+)["'][^()]*\)((?:\.[\w$]+)*)""")


@dataclass(frozen=True, slots=True)
class Link:
    """Names to follow, from a module if one is given, else from the scope in which they are written."""

    names: tuple[str, ...]
    module: str = ""
    doc: str = ""


@dataclass(frozen=True, slots=True)
class Declaration:
    kind: SymbolKind
    node: Node
    scope: "Scope"


@dataclass(eq=False, slots=True)
class Entity:
    """One thing, with all the declarations that merge into it."""

    name: str
    defined_at: str
    declarations: list[Declaration] = field(default_factory=list)
    bodies: list["Scope"] = field(default_factory=list)  # of a module or namespace
    attached: dict[str, "Entity"] = field(default_factory=dict)  # by `thing.name = ...` in JavaScript
    export_doc: str = ""  # of an export that deprecates this name for it


def link_in(text: str) -> Link | None:
    """For `a.b`, `import("x").a` and `require("x").a`."""
    if found := _IMPORTED.fullmatch(text):
        return Link(tuple(found[2].split(".")[1:]), found[1])
    return Link(tuple(text.split("."))) if _DOTTED.fullmatch(text) else None


class Scope:
    def __init__(self, file: File, body: Node | None, parent: "Scope | None" = None, path: str = "") -> None:
        self.file: File = file
        self.parent: Scope | None = parent
        self.path: str = path or f"{file.layout.name}/{_CHUNK_HASH.sub('', without_extension(file.path))}"
        self.owner: Entity | None = None  # the namespace or module whose other bodies it sees
        self.locals: dict[str, Entity] = {}
        self.imports: dict[str, Link] = {}
        self.exports: dict[str, Link] = {}
        self.stars: list[str] = []
        self.assigned: Link | None = None  # by `export =` or `module.exports =`
        self.global_name = ""  # by `export as namespace`
        self.modules: list[tuple[str, Scope]] = []  # each `declare module`, and `declare global` with no name
        self.is_module = False
        self._lists_exports = False
        for node in children(body):
            self._read(node)
        # Declarations export everything, unless a statement says what is exported.
        if is_declaration(file.path) and not self._lists_exports:
            for name in self.locals:
                self.exports.setdefault(name, Link((name,)))

    def _read(self, node: Node) -> list[str]:
        """Returns the names that the statement declares."""
        match node.type:
            case "export_statement":
                self.is_module = True
                self._read_export(node)
            case "import_statement":
                self.is_module = True
                self._read_import(node)
            case "import_alias":
                alias, target = children(node)[0], children(node)[-1]
                self.imports[word(alias)] = Link(tuple(word(target).split(".")))
                return [word(alias)]
            case "ambient_declaration" if has_token(node, "global"):
                self.modules.append(("", Scope(self.file, children(node)[-1], self, "globalThis")))
            case "ambient_declaration" | "expression_statement" | "lexical_declaration" | "variable_declaration":
                return [name for child in children(node) for name in self._read(child)]
            case "module" | "internal_module":
                return self._read_namespace(node)
            case "variable_declarator":
                return self._read_variable(node)
            case "assignment_expression" if not is_typed(self.file.path):
                self._read_assignment(node)
            case kind if kind in _KINDS and name_of(node):
                self._declare(name_of(node), _KINDS[kind], node)
                return [name_of(node)]
        return []

    def _declare(self, name: str, kind: SymbolKind, node: Node) -> Entity:
        entity = self.locals.setdefault(name, Entity(name, f"{self.path}.{name}"))
        entity.declarations.append(Declaration(kind, node, self))
        return entity

    def _read_namespace(self, node: Node) -> list[str]:
        name, body = name_of(node), node.child_by_field_name("body")
        if has_token(node, "string"):
            self.modules.append((name, Scope(self.file, body, self, name)))
            return []
        scope = self
        parts = name.split(".")
        for depth, part in enumerate(parts, 1):
            entity = scope._declare(part, SymbolKind.MODULE, node)
            if scope is not self:
                scope.exports[part] = Link((part,))
            scope = Scope(self.file, body if depth == len(parts) else None, scope, entity.defined_at)
            scope.owner = entity
            entity.bodies.append(scope)
        return parts[:1]

    def _read_variable(self, node: Node) -> list[str]:
        name, value = name_of(node), node.child_by_field_name("value")
        link = link_in(self.file.text(value))
        if has_token(node, "object_pattern"):
            for part in children(node.child_by_field_name("name")):
                if link and part.type == "shorthand_property_identifier_pattern":
                    self.imports[word(part)] = Link((*link.names, word(part)), link.module)
            return []
        if link and link.module:
            self.imports[name] = link
        elif _DOTTED.fullmatch(name):
            self._declare(name, SymbolKind.VARIABLE, node)
            if value and value.type == "assignment_expression" and "module.exports" in _targets(value):
                self.assigned = Link((name,))
        return [name]

    def _read_assignment(self, node: Node) -> None:
        value = assigned_value(node)
        for target in _targets(node):
            owner, _, name = target.replace(".prototype.", ".").rpartition(".")
            if target == "module.exports":
                self.assigned = self._link_to(value, "exports")
            elif owner in ("exports", "module.exports"):
                if name != "__esModule" and word(value) != "void 0":
                    self.exports[name] = self._link_to(value, name, node)
            elif owner in self.locals:
                member = Entity(name, f"{self.path}.{owner}.{name}", [Declaration(SymbolKind.PROPERTY, node, self)])
                self.locals[owner].attached.setdefault(name, member)

    def _link_to(self, value: Node, name: str, assignment: Node | None = None) -> Link:
        is_name = value.type in ("identifier", "member_expression", "call_expression")
        if is_name and (link := link_in(self.file.text(value))):
            return link
        if assignment:
            self._declare(name, SymbolKind.VARIABLE, assignment)
            return Link((name,))
        name = name_of(value) or name
        self._declare(name, _KINDS.get(value.type, SymbolKind.VARIABLE), value)
        return Link((name,))

    def _read_import(self, node: Node) -> None:
        module = word(node.child_by_field_name("source"))
        for clause in children(node):
            if clause.type == "import_require_clause":
                self.imports[word(children(clause)[0])] = Link((), word(clause.child_by_field_name("source")))
            elif clause.type == "string":
                self.imports[f"import {module}"] = Link((), module)  # binds no name, but may bring augmentations
            elif clause.type == "import_clause":
                for part in children(clause):
                    self._read_imported(part, module)

    def _read_imported(self, part: Node, module: str) -> None:
        if part.type == "identifier":
            self.imports[word(part)] = Link(("default",), module)
            return
        for item in children(part):
            if part.type == "namespace_import":
                self.imports[word(item)] = Link((), module)
            else:
                self.imports[word(item.child_by_field_name("alias")) or name_of(item)] = Link((name_of(item),), module)

    def _read_export(self, node: Node) -> None:
        is_default = has_token(node, "default")
        if declaration := node.child_by_field_name("declaration"):
            for name in self._read(declaration):
                self.exports["default" if is_default else name] = Link((name,))
            return
        parts = children(node)
        if not parts:
            return
        module = word(node.child_by_field_name("source"))
        if has_token(node, "namespace"):
            self.global_name = word(parts[0])
            return
        self._lists_exports = True
        if is_default:
            self.exports["default"] = self._link_to(parts[-1], "default")
        elif has_token(node, "="):
            self.assigned = self._link_to(parts[-1], "exports")
        elif parts[0].type == "namespace_export":
            self.exports[word(parts[0].children[-1])] = Link((), module)
        elif parts[0].type == "export_clause":
            items = children(parts[0])
            for item in items:
                doc = self.file.doc(item) or (self.file.doc(node) if len(items) == 1 else "")
                name = word(item.child_by_field_name("alias")) or name_of(item)
                self.exports[name] = Link((name_of(item),), module, doc)
        elif module:
            self.stars.append(module)


def assigned_value(node: Node) -> Node:
    """The end of a chain such as `a = b = value`."""
    while node.type == "assignment_expression" and (right := node.child_by_field_name("right")):
        node = right
    return node


def _targets(node: Node) -> list[str]:
    targets = []
    while node.type == "assignment_expression" and (right := node.child_by_field_name("right")):
        targets.append(word(node.child_by_field_name("left")))
        node = right
    return targets
