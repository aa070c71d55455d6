"""Reads one file: what it defines, imports and lists. The bodies of functions are hardly looked into."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from anydocs.catalog.symbol import SymbolKind
from anydocs.packages.api.python import deprecation
from anydocs.packages.api.python.constructors import add_tuple_fields
from anydocs.packages.api.python.lazy import read_lazy_names
from anydocs.packages.api.python.records import Definition, Import, Module
from anydocs.packages.api.python.signatures import read_annotation, read_signature
from anydocs.packages.api.python.syntax import (
    SEQUENCES,
    STRINGS,
    arguments,
    descendants,
    docstring,
    field_text,
    is_dotted,
    last_name,
    one_line,
    parse,
    parts,
    string_value,
    strings_in,
    text,
    unwrapped,
    without_margin,
)

_COMPOUND = frozenset(
    "block if_statement try_statement with_statement elif_clause else_clause except_clause finally_clause ERROR".split()
)
_TYPE_CHECKING = re.compile(r"(?:\w+\.)?_?(?:TYPE_CHECKING|MYPY)\b")
_NEVER = re.compile(r"__name__ == .__main__.|(?:\w+\.)?PY2|sys\.version_info(?:\[0\] (?:== 2|< 3)| < \(3,(?: 0)?\))")
_RARELY = re.compile(r"sys\.version_info(?:\[:2\])? <|not (?:\w+\.)?TYPE_CHECKING")
_UNUSED_ON_PURPOSE = re.compile(r"#.*(?:noqa(?!:)|noqa:.*F401|unused-?import)", re.I)
_CONSTRUCTORS = ("__init__", "__post_init__")


@dataclass(frozen=True, slots=True)
class _Branch:
    """Where a statement stands."""

    owner: Definition | None = None  # the class
    is_fallback: bool = False  # in an `else` or `except`: what the first branch binds counts for more
    typing_only: bool = False


def read_module(module: Module, source: str) -> bool:
    """Fills in the module. False if part of it has syntax that could not be read."""
    root = parse(source)
    reader = _Reader(module)
    module.doc = docstring(root)
    reader.read(root, _Branch())
    for getter in reader.getters:
        read_lazy_names(module, getter)
    if deprecation.may_warn(source):
        module.deprecated = deprecation.from_warning(parts(root))
    if module.listed is None:
        module.unused = _unused_imports(module, source)
    return not reader.met_damage and not root.is_error


def _unused_imports(module: Module, source: str) -> set[str]:
    imported = [name for name, bound in module.scope.items() if isinstance(bound, Import)]
    only_imports = all(isinstance(bound, Import) or bound.is_variable for bound in module.scope.values())
    if not module.is_package and not only_imports:
        return set()
    uses = Counter(re.findall(r"(?<![\w.])\w+", source.replace(module.doc, "", 1)))
    return {name for name in imported if uses[name] <= 1}


class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.getters: list[Node] = []
        self.met_damage = False
        self._typed: set[Definition] = set()  # the functions that only type checkers see

    def read(self, block: Node, branch: _Branch) -> None:
        for node in block.named_children:
            kind = node.type
            if kind == "expression_statement":
                self._expression(node, branch)
            elif kind in ("function_definition", "class_definition", "decorated_definition"):
                self._definition(node, branch)
            elif kind in ("import_statement", "import_from_statement") and branch.owner is None:
                self._import(node, branch)
            elif kind == "type_alias_statement":
                alias = self._new(last_name(field_text(node, "left")), SymbolKind.TYPE, branch)
                alias.heading, alias.doc = one_line(node), _attribute_doc(node)
                self._bind(alias.name, alias, branch)
            elif kind == "delete_statement" and branch.owner is None:
                self.module.deleted.update(map(text, descendants(node, "identifier", "attribute", "subscript")))
            elif kind == "if_statement":
                self._conditional(node, branch)
            elif kind in _COMPOUND:
                self.met_damage = self.met_damage or node.is_error
                self.read(node, replace(branch, is_fallback=True) if kind == "except_clause" else branch)

    def _conditional(self, node: Node, branch: _Branch) -> None:
        condition = field_text(node, "condition")
        body, others = node.child_by_field_name("consequence"), node.children_by_field_name("alternative")
        bodies = [] if body is None or _NEVER.fullmatch(condition) else [body]
        ordered = [*others, *bodies] if _RARELY.match(condition) else [*bodies, *others]
        for number, block in enumerate(ordered):
            typing_only = branch.typing_only or (block == body and bool(_TYPE_CHECKING.match(condition)))
            self.read(block, _Branch(branch.owner, branch.is_fallback or number > 0, typing_only))

    def _new(self, name: str, kind: SymbolKind, branch: _Branch) -> Definition:
        return Definition(
            name, kind, self.module.name, f"{branch.owner.path if branch.owner else self.module.name}.{name}"
        )

    def _bound(self, name: str, branch: _Branch) -> Definition | Import | None:
        return (branch.owner.members if branch.owner else self.module.scope).get(name)

    def _bind(self, name: str, bound: Definition | Import, branch: _Branch) -> None:
        earlier = self._bound(name, branch)
        is_placeholder = isinstance(earlier, Definition) and (earlier.value == "None" or earlier.on_instance)
        if isinstance(earlier, Definition) and isinstance(bound, Definition) and not bound.is_variable:
            is_placeholder = earlier.is_variable  # `Name = str` for type checkers, and else the real class
        if earlier and branch.is_fallback and not is_placeholder:
            if isinstance(earlier, Definition) and isinstance(bound, Definition):
                earlier.doc = earlier.doc or bound.doc
                if earlier in self._typed and earlier.signatures and bound.implementation:  # as with a stub
                    earlier.overloads, earlier.implementation = earlier.signatures, bound.implementation
            if branch.owner is None:
                self.module.fallbacks.setdefault(name, bound)
        elif branch.owner is None:
            if isinstance(earlier, Definition) and isinstance(bound, Import):  # perhaps of a compiled twin
                self.module.fallbacks[name] = earlier
            self.module.scope[name] = bound
            self.module.deleted.discard(name)
        elif isinstance(bound, Definition):
            branch.owner.members[name] = bound

    def _import(self, node: Node, branch: _Branch) -> None:
        source = self.module.absolute(field_text(node, "module_name").replace(" ", ""))
        if node.named_children[-1].type == "wildcard_import":
            self.module.stars.append(source)
        on_purpose = bool(_UNUSED_ON_PURPOSE.search(text(node) + _comment_beside(node)))
        for item in node.children_by_field_name("name"):
            name, alias = field_text(item, "name") or text(item), field_text(item, "alias")
            if name == "__all__":
                self.module.scope[alias or name] = Import(source, name)
                if not alias:
                    self.module.listed, self.module.listed_from = [], [name]
            elif node.type == "import_from_statement":
                self._bind(alias or name, Import(source, name, on_purpose or alias == name, branch.typing_only), branch)
            else:
                name = name if alias else name.partition(".")[0]
                self._bind(alias or name, Import(name, typing_only=branch.typing_only), branch)

    def _definition(self, node: Node, branch: _Branch) -> None:
        decorators = tuple(text(parts(child)[0]) for child in node.named_children if child.type == "decorator")
        node = node.child_by_field_name("definition") or node
        is_class = node.type == "class_definition"
        found = self._new(field_text(node, "name"), SymbolKind.CLASS if is_class else SymbolKind.FUNCTION, branch)
        found.decorators = decorators
        found.doc = docstring(node.child_by_field_name("body"))
        found.deprecated = deprecation.from_decorators(decorators)
        if is_class:
            self._class(node, found, branch)
        else:
            self._function(node, found, branch)

    def _class(self, node: Node, found: Definition, branch: _Branch) -> None:
        bases, body = node.child_by_field_name("superclasses"), node.child_by_field_name("body")
        found.heading = f"class {found.name}{one_line(node.child_by_field_name('type_parameters'))}{one_line(bases)}"
        found.bases = tuple(one_line(base) for base in parts(bases) if base.type != "keyword_argument")
        for base in found.bases:
            add_tuple_fields(found, base)
        earlier = self._bound(found.name, branch)
        if earlier and found.name in found.bases:  # `class Thing(Thing)` extends what the name meant until now
            hidden = f"_earlier_{found.name}"
            self.module.scope[hidden] = earlier
            found.bases = tuple(hidden if base == found.name else base for base in found.bases)
        if body:
            self.read(body, _Branch(found))
        self._bind(found.name, found, branch)

    def _function(self, node: Node, found: Definition, branch: _Branch) -> None:
        names = [last_name(decorator) for decorator in found.decorators]
        earlier = self._bound(found.name, branch)
        if {"setter", "deleter", "expression", "comparator"} & set(names) and earlier:
            return
        if found.name == "__getattr__" and branch.owner is None:
            self.getters.append(node)
        if branch.typing_only:
            self._typed.add(found)
        signature = read_signature(node)
        if "overload" in names:
            found.overloads = (signature,)
        else:
            found.implementation = signature
            self._read_body(node, found, branch)
        if isinstance(earlier, Definition) and earlier.overloads and not earlier.implementation:
            found.overloads = earlier.overloads + found.overloads
            found.doc = found.doc or earlier.doc if found.implementation else earlier.doc or found.doc
            if not found.implementation and earlier.deprecated is None:
                found.deprecated = None  # only some of its overloads are
            branch = replace(branch, is_fallback=False)
        self._bind(found.name, found, branch)

    def _read_body(self, node: Node, found: Definition, branch: _Branch) -> None:
        body = node.child_by_field_name("body")
        found.deprecated_parameters.update(deprecation.parameters_in_decorators(found.decorators))
        if body and found.implementation and deprecation.may_warn(text(body)):
            names = {parameter.name for parameter in found.implementation.parameters}
            found.deprecated_parameters.update(deprecation.parameters_in_body(parts(body), names))
            if found.deprecated is None and not re.search("warn|deprecat", found.name):  # which warns for others
                found.deprecated = deprecation.from_warning(parts(body))
        if body and branch.owner and found.name in _CONSTRUCTORS:
            self._instance_attributes(body, branch.owner)

    def _instance_attributes(self, block: Node, owner: Definition) -> None:
        for node in block.named_children:
            if node.type in _COMPOUND:
                self._instance_attributes(node, owner)
            assignment = node.child(0) if node.type == "expression_statement" else None
            if assignment is None or assignment.type != "assignment":
                continue
            for target in _targets(assignment):
                receiver, _, name = text(target).partition(".")
                if receiver == "self" and name.isidentifier() and not name.startswith("_"):
                    attribute = self._instance_attribute(name, owner)
                    attribute.doc = attribute.doc or _attribute_doc(node)
                    if attribute.on_instance and not attribute.annotation:
                        attribute.annotation = one_line(assignment.child_by_field_name("type"))

    def _instance_attribute(self, name: str, owner: Definition) -> Definition:
        if name not in owner.members:
            owner.members[name] = self._new(name, SymbolKind.PROPERTY, _Branch(owner))
            owner.members[name].on_instance = True
        return owner.members[name]

    def _expression(self, statement: Node, branch: _Branch) -> None:
        node = statement.child(0)
        if node is None:
            return
        if node.type == "assignment":
            self._assignment(statement, node, branch)
        elif node.type == "augmented_assignment" and field_text(node, "left") == "__all__":
            self._list(node.child_by_field_name("right"), extend=True)
        elif node.type == "call":
            called = field_text(node, "function")
            if called in ("__all__.extend", "__all__.append"):
                for argument in arguments(node).positional:
                    self._list(argument, extend=True)
            elif called.endswith("add_newdoc"):
                self.module.doc_calls.append(text(node))

    def _assignment(self, statement: Node, node: Node, branch: _Branch) -> None:
        value = node.child_by_field_name("right")
        while value and value.type == "assignment":
            value = value.child_by_field_name("right")
        is_unpacked = any(target.type in SEQUENCES for target in parts(node)[:1])
        for target in _targets(node):
            name = text(target)
            if name == "__all__":
                self._list(value, extend=branch.is_fallback or "__all__" in text(value).replace(".__all__", ""))
            elif name in ("__getattr__", "sys.modules[__name__]") and branch.owner is None:
                self.getters.extend([value] if value else [])
            elif name == "__slots__" and branch.owner and value:
                for slot in filter(str.isidentifier, strings_in(value)):
                    self._instance_attribute(slot, branch.owner)
            elif target.type == "identifier":
                self._variable(name, statement, "" if is_unpacked else text(value), branch)
            elif name.endswith(".__doc__") or target.type == "subscript":
                owner = f"{branch.owner.name}." if branch.owner and target.type == "attribute" else ""
                self.module.items[owner + one_line(target).replace("'", '"')] = text(value)
            elif branch.owner is None and name.count(".") == 1:
                owner_name, _, member = name.partition(".")
                extended = self.module.scope.get(owner_name)
                if isinstance(extended, Definition) and extended.kind is SymbolKind.CLASS:
                    self._variable(member, statement, text(value), _Branch(extended, is_fallback=True))

    def _variable(self, name: str, statement: Node, value: str, branch: _Branch) -> None:
        annotation = read_annotation(statement.named_children[0].child_by_field_name("type"))
        earlier = self._bound(name, branch)
        is_thing = isinstance(earlier, Import) or (earlier is not None and not earlier.is_variable)
        if is_thing and (not value or re.search(rf"\b{name}\b", value)):
            return  # `f = wrap(f)` leaves it what it was
        found = self._new(name, SymbolKind.PROPERTY if branch.owner else SymbolKind.VARIABLE, branch)
        found.annotation, found.value, found.deprecated = annotation.written, value, annotation.deprecated
        found.doc = annotation.doc or _attribute_doc(statement)
        if not branch.owner and add_tuple_fields(found, value):
            found.kind, found.heading, found.value = SymbolKind.CLASS, f"class {name}(NamedTuple)", ""
        elif isinstance(earlier, Definition) and earlier.is_variable:
            found.annotation = found.annotation or earlier.annotation
            found.doc, found.value = found.doc or earlier.doc, found.value or earlier.value
        self._bind(name, found, branch)

    def _list(self, value: Node | None, *, extend: bool) -> None:
        module = self.module
        if module.listed is None or not extend:
            module.listed, module.listed_from, module.listed_in_full = [], [], True
        waiting = [value] if value else []
        while waiting:
            node = unwrapped(waiting.pop())
            if node.type in STRINGS:
                module.listed.append(string_value(node) or "")
            elif node.type in (*SEQUENCES, "list_splat") or node.type == "binary_operator":
                waiting += parts(node)
            elif node.type == "call" and field_text(node, "function") in ("list", "tuple", "set", "sorted"):
                waiting += arguments(node).positional
            elif is_dotted(text(node)):
                module.listed_from.append(text(node))
            else:
                module.listed_in_full = False


def _targets(assignment: Node | None) -> Iterator[Node]:
    while assignment and assignment.type == "assignment":
        left = assignment.child_by_field_name("left")
        if left:
            yield from descendants(left, "identifier", "attribute", "subscript")
        assignment = assignment.child_by_field_name("right")


def _comment_beside(statement: Node) -> str:
    following = statement.next_sibling
    is_beside = following and following.type == "comment" and following.start_point.row == statement.end_point.row
    return text(following) if is_beside else ""


def _attribute_doc(statement: Node) -> str:
    """The string below an assignment, or Sphinx's `#:` comments above or beside it."""
    following = statement.next_named_sibling
    if following and following.type == "comment":
        beside = _comment_beside(statement)
        if beside.startswith("#:"):
            return beside.removeprefix("#:").strip()
        following = following.next_named_sibling
    if following and following.type == "expression_statement":
        first = following.child(0)
        if first and first.type in STRINGS:
            return without_margin(string_value(first) or "")
    # The comments above a block's first statement are outside the block.
    above = statement.prev_sibling or (statement.parent.prev_sibling if statement.parent else None)
    lines = []
    while above and above.type == "comment" and text(above).startswith("#:"):
        if above.start_point.column != statement.start_point.column:
            break
        lines.append(text(above).removeprefix("#:"))
        above = above.prev_sibling
    return without_margin("\n" + "\n".join(reversed(lines))) if lines else ""
