"""Where one file of Python, JavaScript or TypeScript uses a package. The code is parsed, and never run."""

from collections import ChainMap, deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from tree_sitter import Node

from anydocs.changes.usage_names import ApiNames, Value
from anydocs.packages.api.python.syntax import field_text, parts, text

Scope = ChainMap[str, Value | None]  # None for a name that hides one of an outer scope
Exports = Mapping[str, Mapping[str, Value]]  # of the project's own modules, by `module_word`

_FUNCTIONS = {
    "function_definition",
    "lambda",
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
}
_CLASSES = {"class_definition", "class_declaration", "abstract_class_declaration", "class"}
_ASSIGNMENTS = {"assignment", "assignment_expression", "variable_declarator", "public_field_definition"}
_MEMBERS = {"attribute", "member_expression", "nested_type_identifier"}
_NAMES = {"identifier", "type_identifier", "this", "super", "shorthand_property_identifier"}
# These have the value of the first thing in them that has one.
_WRAPPERS = {
    "await",
    "await_expression",
    "parenthesized_expression",
    "non_null_expression",
    "as_expression",
    "type",
    "type_annotation",
    "generic_type",
    "union_type",
    "argument_list",
    "class_heritage",
    "extends_clause",
}
_SPREADS = {"list_splat", "dictionary_splat", "spread_element"}
_CONSTRUCTORS = ("__init__", "constructor")
_INSTANCES = ("self", "cls", "this", "super")


@dataclass(frozen=True, slots=True)
class Use:
    value: Value
    line: int
    arguments: Mapping[str, int] | None = None  # of a call: the line of each parameter that it gives
    is_open: bool = False  # the call may give more, by `*`, `**` or `...`


def module_word(path: str) -> str:
    """What an import of one of the project's files ends with."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index") else file.stem


class CodeReader:
    def __init__(self, names: ApiNames, exports: Exports) -> None:
        self.uses: list[Use] = []
        self._names = names
        self._exports = exports
        self._own_modules: dict[str, Mapping[str, Value]] = {}
        self._functions: deque[tuple[Node, Scope]] = deque()

    def read(self, root: Node) -> dict[str, Value]:
        """Returns what other files may import from it."""
        scope: Scope = ChainMap()
        self._value(root, scope)
        while self._functions:  # last, as a function may use what is defined below it
            self._function(*self._functions.popleft())
        return {name: value for name, value in scope.items() if value}

    def _value(self, node: Node | None, scope: Scope) -> Value | None:
        """Notes every use in the node."""
        if node is None:
            return None
        kind = node.type
        if kind in _NAMES:
            return scope.get(text(node))
        if kind in _MEMBERS:
            return self._member(node, scope)
        if kind in ("call", "call_expression", "new_expression"):
            return self._call(node, scope)
        if kind in _FUNCTIONS and field_text(node, "name") in _CONSTRUCTORS:
            self._functions.appendleft((node, scope))  # it sets the fields that the other methods use
        elif kind in _FUNCTIONS:
            self._functions.append((node, scope))
        elif kind in _CLASSES:
            self._class(node, scope)
        elif kind in _ASSIGNMENTS:
            self._assignment(node, scope)
        elif kind == "as_pattern":
            self._bind(node.child_by_field_name("alias"), self._value(parts(node)[0], scope), scope)
        elif kind == "import_statement" and node.child_by_field_name("source"):
            self._script_import(node, scope)
        elif kind in ("import_statement", "import_from_statement"):
            self._python_import(node, scope)
        else:
            values = [self._value(child, scope) for child in node.named_children]
            if kind == "export_statement" and node.child_by_field_name("value"):
                scope["default"] = values[-1]
            return next(filter(None, values), None) if kind in _WRAPPERS else None
        return None

    def _note(self, value: Value | None, node: Node) -> Value | None:
        if value:
            self.uses.append(Use(value, _line(node)))
        return value

    def _member_of(self, owner: Value | None, name: Node) -> Value | None:
        return self._note(self._names.member(owner, text(name)), name) if owner else None

    def _member(self, node: Node, scope: Scope) -> Value | None:
        owner, name = parts(node)[0], parts(node)[-1]
        if owner.type in _NAMES:
            if (field := f"{text(owner)}.{text(name)}") in scope:
                return scope[field]
            if found := self._own_modules.get(text(owner), {}).get(text(name)):
                return found
        return self._member_of(self._value(owner, scope), name)

    def _call(self, node: Node, scope: Scope) -> Value | None:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        arguments = parts(node.child_by_field_name("arguments"))
        if function and function.type in ("identifier", "import"):
            if text(function) in ("require", "import") and arguments:
                return self._note(self._names.module(text(arguments[0])[1:-1]), node)
            if text(function) == "super":
                return scope.get("super")
        called = self._value(function, scope)
        for argument in arguments:
            self._value(argument, scope)
        if called is None or function is None:
            return None
        is_open = any(argument.type in _SPREADS for argument in arguments)
        self.uses.append(Use(called, function.end_point.row + 1, self._given(called, arguments), is_open))
        return self._names.result(called)

    def _given(self, called: Value, arguments: list[Node]) -> dict[str, int]:
        parameters = called.symbol.parameters if called.symbol else ()
        in_order = (parameter.name for parameter in parameters if not parameter.keyword_only)
        given = {}
        for argument in arguments:
            if argument.type == "keyword_argument":
                given[field_text(argument, "name")] = _line(argument)
            elif argument.type not in _SPREADS:
                parameter = next(in_order, "")
                given[parameter] = _line(argument)
                for entry in parts(argument) if argument.type == "object" else ():
                    key = text(entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry)
                    key = key.strip("'\"")
                    given[key] = given[f"{parameter}.{key}"] = _line(entry)
                    self._note(self._names.option(called, key), entry)
        return given

    def _assignment(self, node: Node, scope: Scope) -> None:
        field = node.child_by_field_name
        target = field("left") or field("name")
        declared = self._value(field("type"), scope)
        assigned = self._value(field("right") or field("value"), scope)
        if node.type == "public_field_definition":
            scope[f"this.{text(target)}"] = declared or assigned
        else:
            self._bind(target, declared or assigned, scope)

    def _bind(self, target: Node | None, value: Value | None, scope: Scope) -> None:
        if target is None:
            return
        if target.type == "object_pattern":
            for entry in parts(target):
                key = entry.child_by_field_name("key") or entry
                self._bind(entry.child_by_field_name("value") or entry, self._member_of(value, key), scope)
        elif target.type in _MEMBERS:
            self._value(target, scope)
            if value:  # a field is for the whole class
                owner = text(parts(target)[0])
                of_class = (names for names in scope.maps if owner in _INSTANCES and "super" in names)
                next(of_class, scope)[text(target)] = value
        else:
            self._own_modules.pop(text(target), None)
            scope[text(target)] = value

    def _class(self, node: Node, scope: Scope) -> None:
        body = node.child_by_field_name("body")
        heritage = [child for child in parts(node) if child.type in ("argument_list", "class_heritage")]
        base = self._value(heritage[0], scope) if heritage else None
        scope[field_text(node, "name")] = base
        inner = scope.new_child(dict.fromkeys(_INSTANCES, base))
        for member in parts(body):
            definition = member.child_by_field_name("definition") or member
            if definition.type in _FUNCTIONS and (name := definition.child_by_field_name("name")):
                self._member_of(base, name)  # it may override the package's
            self._value(member, inner)
        for name_in_body in [key for key in inner.maps[0] if "." not in key and key not in _INSTANCES]:
            inner[f"self.{name_in_body}"] = inner.pop(name_in_body)  # methods see it only through the instance

    def _function(self, node: Node, outer: Scope) -> None:
        scope = outer.new_child()
        alone = node.child_by_field_name("parameter")
        for parameter in [alone] if alone else parts(node.child_by_field_name("parameters")):
            field = parameter.child_by_field_name
            name = field("name") or field("pattern") or next(iter(parts(parameter)), parameter)
            self._value(field("value"), outer)
            if text(name) not in _INSTANCES:
                self._bind(name, self._value(field("type"), outer), scope)
        self._value(node.child_by_field_name("return_type"), outer)
        self._value(node.child_by_field_name("body"), scope)

    def _python_import(self, node: Node, scope: Scope) -> None:
        origin = field_text(node, "module_name")
        module = self._note(self._names.module(origin), node)
        for item in node.children_by_field_name("name"):
            name, alias = item.child_by_field_name("name") or item, field_text(item, "alias")
            local = alias or text(name)
            if module:
                scope[local] = self._member_of(module, name)
            elif not origin and (imported := self._note(self._names.module(text(name)), name)):
                top = local.partition(".")[0]
                scope[top] = imported if alias else self._names.module(top)
            else:
                scope[local] = self._exports.get(origin.rpartition(".")[2], {}).get(text(name))
                self._own_modules[local] = self._exports.get(text(name).rpartition(".")[2], {})

    def _script_import(self, node: Node, scope: Scope) -> None:
        origin = field_text(node, "source")[1:-1]
        module = self._note(self._names.module(origin), node)
        own = self._exports.get(module_word(origin), {}) if origin.startswith((".", "@/", "~/", "#")) else {}
        for clause in (part for child in parts(node) if child.type == "import_clause" for part in parts(child)):
            if clause.type == "identifier":
                default = self._names.member(module, "default") if module else own.get("default")
                scope[text(clause)] = self._note(default, clause) if default and default.symbol else module or default
            elif clause.type == "namespace_import":
                scope[text(parts(clause)[0])] = module
                self._own_modules[text(parts(clause)[0])] = own
            else:
                for item in parts(clause):
                    name = item.child_by_field_name("name") or item
                    value = self._member_of(module, name) if module else own.get(text(name))
                    scope[field_text(item, "alias") or text(name)] = value


def _line(node: Node) -> int:
    return node.start_point.row + 1
