"""A package's modules, read when first needed, and what each name in them means."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace

from anydocs.catalog.symbol import SymbolKind
from anydocs.errors import IngestError
from anydocs.ingest.tree import Tree
from anydocs.packages.api.python import deprecation
from anydocs.packages.api.python.reader import read_module
from anydocs.packages.api.python.records import Definition, Import, LazyName, Module
from anydocs.packages.api.python.signatures import without_receiver
from anydocs.packages.api.python.syntax import head, is_dotted, last_name, parse_expression, strings_in
from anydocs.packages.contents import Contents

Thing = Definition | Module
_COMPILED = re.compile(r"(?:\.[\w-]+)?\.(?:so|pyd)$")
_WRAPPING = re.compile(r"[\w.]*(?:factory|wrap|cache|deprecat|decorat|alias)\w*\(\s*(?P<target>[\w.]+)\s*[,)]")
_CLASS_ALIAS = re.compile(r"(?:(?:\w+\.)?Annotated\[\s*)?(?P<target>[A-Z_]\w*)(?:,|$)")  # `Url`, `Annotated[Url, ...]`
_ACCESSOR = re.compile(r"\w*Accessor\(.*, *(?P<target>[\w.]+)\)")
_MAX_ANCESTORS = 64  # SQLAlchemy's deepest classes have about 35
_STANDARD = sys.stdlib_module_names | {"typing_extensions", "_typeshed"}


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in _STANDARD


class Files:
    """The modules of one tree, by their names."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.sources: dict[str, str] = {}
        self.stubs: dict[str, str] = {}
        self.packages: set[str] = set()
        self.compiled: set[str] = set()
        for file in sorted(tree.names):
            if not file.endswith((".py", ".pyi", ".so", ".pyd")):
                continue
            stem = _COMPILED.sub("", file).removesuffix(".py").removesuffix(".pyi")
            names = stem.removesuffix("/__init__").split("/")
            names[0] = names[0].removesuffix("-stubs")  # PEP 561
            if not all(name.isidentifier() for name in names):
                continue
            module = ".".join(names)
            if file.endswith((".py", ".pyi")):
                (self.stubs if file.endswith(".pyi") else self.sources)[module] = file
            else:
                self.compiled.add(module)
            folders = len(names) if stem.endswith("/__init__") else len(names) - 1
            self.packages.update(".".join(names[: count + 1]) for count in range(folders))
        self.modules = {*self.sources, *self.stubs, *self.packages, *self.compiled}


class Library:
    """A look-up leaves the package only with `abroad`, since opening another package may mean downloading it."""

    def __init__(self, contents: Contents, related: Callable[[str], Contents | None]) -> None:
        self.own = Files(contents.tree)
        self.unread: list[str] = []
        self._related = related
        self._others: dict[str, Files | None] = {}
        self._modules: dict[str, Module] = {}
        self._found: dict[tuple[str, str], Thing] = {}
        self._missing: set[tuple[str, str, bool]] = set()
        self._seeking: set[tuple[str, str]] = set()
        self._classes: dict[Definition, Definition | None] = {}
        self._offered: dict[Module, frozenset[str]] = {}
        self._ancestors: dict[tuple[Definition, bool], list[Definition]] = {}

    def module(self, name: str, *, abroad: bool = False) -> Module | None:
        if name in self._modules and (abroad or name in self.own.modules):
            return self._modules[name]
        files = self.own if name in self.own.modules else self._other(name) if abroad else None
        if files is None or name not in files.modules:
            return None
        module = self._modules[name] = Module(name, name in files.packages)
        if name in files.sources:
            self._read(module, files.tree, files.sources[name])
        if name in files.stubs:
            module.stub = Module(name, module.is_package, is_stub=True)
            self._read(module.stub, files.tree, files.stubs[name])
        return module

    def _read(self, module: Module, tree: Tree, file: str) -> None:
        source = tree.text(file)
        try:
            if source is None or not read_module(module, source):
                self.unread.append(file)
        except RecursionError:
            self.unread.append(file)

    def _other(self, module: str) -> Files | None:
        top = module.partition(".")[0]
        if is_standard(top) or top in self.own.modules or not top:
            return None
        if top not in self._others:
            try:
                contents = self._related(top)
            except IngestError:
                contents = None
            self._others[top] = Files(contents.tree) if contents else None
        return self._others[top]

    def is_own(self, module: str) -> bool:
        return module.partition(".")[0] in self.own.modules

    def resolve(self, module: str, dotted: str, *, abroad: bool = False) -> Thing | None:
        """What `a.b.c` means in that module."""
        abroad = abroad or not self.is_own(module)
        found: Thing | None = self.module(module, abroad=abroad)
        for name in dotted.split(".") if dotted else ():
            if isinstance(found, Module):
                found = self._lookup(found, name, abroad)
            elif found:
                found = self._attribute(found, name)
        return found

    def _lookup(self, module: Module, name: str, abroad: bool) -> Thing | None:
        key = module.name, name
        if key in self._found:
            return self._found[key]
        if key in self._seeking or (*key, abroad) in self._missing:  # as in a package's `from . import name`
            return self.module(f"{module.name}.{name}", abroad=abroad and not self.is_own(module.name))
        self._seeking.add(key)
        try:
            found = self._in_file(module, name, abroad)
            typed = self._in_file(module.stub, name, abroad) if module.stub else None
        finally:
            self._seeking.discard(key)
        found = _merged(found, typed) or self.module(f"{module.name}.{name}", abroad=not self.is_own(module.name))
        if found:
            self._found[key] = found
        elif not self._seeking:
            self._missing.add((*key, abroad))
        return found

    def _in_file(self, file: Module, name: str, abroad: bool) -> Thing | None:
        bound = file.scope.get(name)
        found = self._follow(bound, abroad)
        if found is None and name in file.fallbacks:
            found = self._follow(file.fallbacks[name], abroad)
        lazy = file.lazy.get(name)
        if lazy and lazy.deprecated is not None and (bound is None or getattr(bound, "typing_only", False)):
            return _old_name(file, name, lazy, found or self._first(lazy.places))
        if found or bound:
            return found
        for star in reversed(file.stars):
            source = self.module(star, abroad=abroad)
            if source and name in self.offered(source) and (found := self._lookup(source, name, abroad)):
                return found
        return self._first(lazy.places) if lazy else None

    def _first(self, places: tuple[Import, ...]) -> Thing | None:
        # These are guesses, which must not open other packages.
        found = (self.resolve(place.module, place.name) for place in places if self.is_own(place.module))
        return next(filter(None, found), None)

    def _follow(self, bound: Definition | Import | None, abroad: bool) -> Thing | None:
        if isinstance(bound, Import):
            return (
                self.resolve(bound.module, bound.name, abroad=abroad) if abroad or self.is_own(bound.module) else None
            )
        if bound and bound.is_variable and is_dotted(bound.value):
            target = self.resolve(bound.module, bound.value)
            if isinstance(target, Module) or (target and not target.is_variable and not bound.doc):
                return target
            if target and target.signatures:
                return replace(target, name=bound.name, path=bound.path, doc=bound.doc)
        return (self._wrapped(bound) or bound) if bound else None

    def _wrapped(self, variable: Definition) -> Definition | None:
        """`name = some_factory(function)` is called as that function is."""
        call = _WRAPPING.match(variable.value)
        target = self.resolve(variable.module, call["target"]) if call else None
        if call is None or not isinstance(target, Definition):
            return None
        if target.kind is SymbolKind.CLASS:
            target = _bound(target.members["__init__"]) if "__init__" in target.members else None
        if target is None or not target.signatures:
            return None
        deprecated = deprecation.from_decorators([variable.value])
        return replace(
            target,
            name=variable.name,
            path=variable.path,
            doc=variable.doc or target.doc,
            deprecated=target.deprecated if deprecated is None else deprecated,
        )

    def _attribute(self, owner: Definition, name: str) -> Definition | None:
        holder = self.class_of(owner) if owner.is_variable else owner
        found = self.member(holder, name) if holder else None
        if found is None or not found.signatures:
            return found
        if "staticmethod" in found.decorators or not (owner.is_variable or "classmethod" in found.decorators):
            return replace(found)
        return _bound(found)

    def member(self, owner: Definition, name: str) -> Definition | None:
        return next((found.members[name] for found in [owner, *self.ancestors(owner)] if name in found.members), None)

    def class_of(self, variable: Definition) -> Definition | None:
        """The class that a variable is declared or made as, or is another name for."""
        if variable.kind is SymbolKind.PROPERTY and "Accessor(" not in variable.value:
            return None
        if variable in self._classes:
            return self._classes[variable]
        self._classes[variable] = None  # in case of `x = x.copy()`
        made_as = variable.value if variable.value.startswith(f"{head(variable.value)}(") else ""
        name = variable.annotation.strip("\"'") or head(made_as)
        if variable.kind is SymbolKind.PROPERTY:  # only one that is there to group methods, as in `Series.str.lower`
            accessor = _ACCESSOR.fullmatch(variable.value)
            name = accessor["target"] if accessor else ""
        alias = None if name else _CLASS_ALIAS.match(variable.value)
        name = alias["target"] if alias else name
        found = self.resolve(variable.module, name, abroad=bool(alias)) if is_dotted(name) else None
        if isinstance(found, Definition) and found.kind is SymbolKind.CLASS:
            self._classes[variable] = found
        return self._classes[variable]

    def ancestors(self, heir: Definition, *, abroad: bool = False) -> list[Definition]:
        """In the order of lookup: a base comes after all of its heirs."""
        if (heir, abroad) not in self._ancestors:
            self._ancestors[heir, abroad] = []  # in case it inherits from itself
            line: list[Definition] = []
            for written in heir.bases:
                for base in filter(None, (self._base(heir.module, name, abroad) for name in _named_bases(written))):
                    line += [base, *self.ancestors(base, abroad=abroad)]
            ordered = reversed(dict.fromkeys(reversed(line)))
            self._ancestors[heir, abroad] = [base for base in ordered if base is not heir][:_MAX_ANCESTORS]
        return self._ancestors[heir, abroad]

    def _base(self, module: str, name: str, abroad: bool) -> Definition | None:
        found = self.resolve(module, name, abroad=abroad) if name else None
        if isinstance(found, Definition) and found.is_variable and head(found.value) and "(" not in found.value:
            found = self.resolve(found.module, head(found.value), abroad=abroad)
        return found if isinstance(found, Definition) and found.kind is SymbolKind.CLASS else None

    def offered(self, module: Module) -> frozenset[str]:
        """What `from module import *` brings."""
        if module not in self._offered:
            self._offered[module] = frozenset()
            names = self.listed(module)
            if names is None or not all(file.listed_in_full for file in module.files):
                names = (names or set()) | {name for name in self.bound_names(module) if not name.startswith("_")}
            self._offered[module] = frozenset(names)
        return self._offered[module]

    def bound_names(self, module: Module) -> set[str]:
        names: set[str] = set()
        for file in module.files:
            names.update(file.scope)
            for star in file.stars:
                source = self.module(star, abroad=True)
                names.update(self.offered(source) if source else ())
        return names - module.deleted

    def listed(self, module: Module) -> set[str] | None:
        """Its `__all__`, if it has one."""
        if all(file.listed is None for file in module.files):
            return None
        names: set[str] = set()
        for file in module.files:
            names.update(file.listed or ())
            for written in file.listed_from:
                names.update(self._other_list(file, written))
        return {name for name in names if name.isidentifier()}

    def _other_list(self, file: Module, written: str) -> frozenset[str]:
        bound = file.scope.get(written)
        found: Thing | None
        if isinstance(bound, Import) and bound.name == "__all__":
            found = self.module(bound.module, abroad=True)
        elif last_name(written) == "__all__" and "." in written:
            path = written.removesuffix(".__all__")
            found = self.module(f"{file.name}.{path}") or self.resolve(file.name, path)
        else:
            found = bound if isinstance(bound, Definition) else None
        if isinstance(found, Module):
            return self.offered(found)
        value = parse_expression(found.value) if found else None
        if value and value.type == "dictionary":
            return frozenset(file.lazy)
        return frozenset(strings_in(value) if value else ())


def _bound(method: Definition) -> Definition:
    implementation = method.implementation and without_receiver(method.implementation)
    return replace(method, implementation=implementation, overloads=tuple(map(without_receiver, method.overloads)))


def _named_bases(written: str) -> list[str]:
    """A call such as `Manager.from_queryset(QuerySet)` makes a class out of those that it names."""
    if not written.endswith(")"):
        return [head(written)]
    given = [name.strip() for name in written.partition("(")[2].removesuffix(")").split(",")]
    if last_name(written) == "with_metaclass":
        given = given[1:]
    return [head(written).rpartition(".")[0], *filter(is_dotted, given)]


def _old_name(file: Module, name: str, lazy: LazyName, target: Thing | None) -> Definition:
    """It gets an entry of its own, so that the new name is not called deprecated too."""
    old = Definition(name, SymbolKind.VARIABLE, file.name, f"{file.name}.{name}", deprecated=lazy.deprecated)
    if isinstance(target, Definition):
        return replace(target, name=name, path=old.path, deprecated=lazy.deprecated or target.deprecated or "")
    return old


def _merged(source: Thing | None, stub: Thing | None) -> Thing | None:
    """The source has the docstring and the real defaults, and the stub has the types."""
    if not isinstance(source, Definition) or not isinstance(stub, Definition) or source is stub:
        return source or stub
    if source.is_variable and not stub.is_variable:
        stub.doc = stub.doc or source.doc
        return stub
    source.doc = source.doc or stub.doc
    source.annotation = stub.annotation or source.annotation
    if source.deprecated is None:
        source.deprecated = stub.deprecated
    if source.signatures and stub.signatures:
        source.overloads = stub.signatures
    for name, member in stub.members.items():
        merged = _merged(source.members.get(name), member)
        if isinstance(merged, Definition):
            source.members[name] = merged
    return source
