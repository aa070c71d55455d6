"""Which things a package offers, and under which of its names each one is entered."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from anydocs.catalog.symbol import SymbolKind
from anydocs.packages.api.python.library import Library, Thing, is_standard
from anydocs.packages.api.python.records import Definition, Import, Module
from anydocs.packages.api.python.syntax import is_dotted

# `test` and `testing` are not here: in Django and NumPy they are tools for users.
_SKIPPED = re.compile(r"tests|conftest|test_\w+|\w+_test|_*vendor(?:ed)?_*|_?third_?party|_?extern|__main__")
_INSIDES = frozenset({"internal", "internals", "impl", "compat"})
_MIN_LISTED_MODULES = 3  # an `__all__` with so many submodules is taken to name all that are meant for users
_TYPE_VARIABLE = re.compile(r"(?:\w+\.)?(?:TypeVar|ParamSpec|TypeVarTuple|getLogger|get_logger)\(")


@dataclass(frozen=True, slots=True)
class Name:
    module: str
    last: str
    internal: bool = False
    through_alias: bool = False  # `module` is not the name that the module is entered under

    def __str__(self) -> str:
        return f"{self.module}.{self.last}" if self.module else self.last


def is_private(dotted: str) -> bool:
    return dotted.startswith("_") or "._" in dotted


class Naming:
    def __init__(self, library: Library, tops: tuple[str, ...]) -> None:
        self._library = library
        self._tops = {top.partition(".")[0] for top in tops} & library.own.modules
        self._listed_modules: dict[str, set[str]] = {}
        self.names: dict[Definition, list[Name]] = defaultdict(list)  # the best first
        self.modules: dict[Module, list[str]] = {}  # likewise
        self.unresolved: list[str] = []
        self._gather()

    def _gather(self) -> None:
        wanted = (self._library.module(name) for name in sorted(self._library.own.modules) if self._is_wanted(name))
        self.modules = {module: [module.name] for module in wanted if module}
        exports: dict[Module, dict[Name, Thing]] = {}
        waiting = deque(self.modules)
        while waiting:
            module = waiting.popleft()
            exports[module] = dict(self._exports(module))
            for name, thing in exports[module].items():
                if isinstance(thing, Module) and not name.internal:
                    if thing not in self.modules:  # a private module, or another package's, with a public name
                        waiting.append(thing)
                    if str(name) not in self.modules.setdefault(thing, []):
                        self.modules[thing].append(str(name))
        for module, exported in exports.items():
            for name, thing in exported.items():
                if isinstance(thing, Definition):
                    others = [Name(other, name.last, name.internal, True) for other in self.modules[module][1:]]
                    self.names[thing] += [name, *others]
        for definition, names in self.names.items():
            names.sort(key=lambda name: _preference(name, definition))

    def _is_wanted(self, module: str) -> bool:
        top, *rest = module.split(".")
        if (self._tops and top not in self._tops) or any(_SKIPPED.fullmatch(name) for name in rest):
            return False
        return not is_private(module) and top != "tests"

    def is_internal(self, module: str) -> bool:
        """Whether a module that looks public is part of the machinery."""
        parent, _, last = module.rpartition(".")
        if not parent:
            return is_private(module)
        if last in _INSIDES or last.startswith("_") or self.is_internal(parent):
            return True
        if parent not in self._listed_modules:
            package = self._library.module(parent)
            listed = (self._library.listed(package) if package and "." not in parent else None) or set()
            self._listed_modules[parent] = {name for name in listed if f"{parent}.{name}" in self._library.own.packages}
        meant = self._listed_modules[parent]
        return len(meant) >= _MIN_LISTED_MODULES and last not in meant and module in self._library.own.packages

    def _exports(self, module: Module) -> Iterator[tuple[Name, Thing]]:
        library, shown_as = self._library, self.modules[module][0]
        listed = library.listed(module)
        is_complete = listed is not None and all(file.listed_in_full for file in module.files)
        lazy = {name for file in module.files for name in file.lazy}
        for name in sorted(library.bound_names(module) | lazy | (listed or set())):
            is_listed = name in (listed or ())
            if name.startswith("_") and not (is_listed and name.endswith("__")):
                continue
            if not is_listed and name not in lazy and not self._is_offered(module, name, is_complete):
                continue
            thing = self._meaning(module, name)
            if thing is None and (is_listed or self._is_reexported(module, name)):
                bound = module.scope.get(name)
                if not (isinstance(bound, Import) and is_standard(bound.module)):
                    self.unresolved.append(f"{shown_as}.{name}")
                thing = Definition(name, SymbolKind.VARIABLE, module.name, f"{module.name}.{name}")
            if thing is None or (isinstance(thing, Definition) and not is_listed and _TYPE_VARIABLE.match(thing.value)):
                continue
            is_foreign = isinstance(thing, Module) and not library.is_own(thing.name)
            if is_foreign and (not library.is_own(module.name) or not (is_listed or self._is_reexported(module, name))):
                continue
            is_left_out = is_complete and not is_listed and name not in lazy
            yield Name(shown_as, name, is_left_out or self.is_internal(shown_as)), thing

    def _meaning(self, module: Module, name: str) -> Thing | None:
        bound = module.scope.get(name)
        is_whole_package = isinstance(bound, Import) and not bound.name
        thing = self._library.resolve(module.name, name, abroad=not is_whole_package)
        if isinstance(thing, Definition) and thing.is_variable and "." in thing.value and is_dotted(thing.value):
            target = self._library.resolve(thing.module, thing.value, abroad=True)  # `Error = other.Error`
            if isinstance(target, Definition) and not target.is_variable and not thing.doc:
                return target
        return thing

    def _is_reexported(self, module: Module, name: str) -> bool:
        bound = module.scope.get(name)
        return isinstance(bound, Import) and (bound.explicit or bound.module in self._library.own.compiled)

    def _is_offered(self, module: Module, name: str, has_list: bool) -> bool:
        """Whether a name that is not in `__all__` is there for users, and not merely for the module's own code."""
        binders = [file for file in module.files if name in file.scope]
        if not binders:
            return self._is_offered_by_star(module, name)
        for file in binders:
            bound = file.scope[name]
            if isinstance(bound, Definition) or bound.explicit:
                return True
            if file.is_stub or (bound.typing_only and not file.is_lazy):
                continue
            from_below = f"{bound.module}.".startswith(f"{module.name}.")
            if (from_below and (bound.name or bound.module != module.name)) or (name in file.unused and not has_list):
                return True
        return False

    def _is_offered_by_star(self, module: Module, name: str) -> bool:
        """A star also brings along what the other module imported for its own use."""
        waiting, seen = [module], {module}
        while waiting:
            for star in [star for file in waiting.pop().files for star in file.stars]:
                source = self._library.module(star, abroad=True)
                if source is None or source in seen or name not in self._library.offered(source):
                    continue
                seen.add(source)
                if any(file.listed is not None for file in source.files):
                    return True
                if not any(name in file.scope for file in source.files):
                    waiting.append(source)
                elif self._is_offered(source, name, has_list=False):
                    return True
        return False


def _preference(name: Name, thing: Definition) -> tuple[object, ...]:
    is_above_home = thing.module.startswith(f"{name.module}.")
    depth = name.module.count(".")
    is_renamed = name.last != thing.name
    return name.through_alias, name.internal, depth, is_renamed, not is_above_home, len(str(name)), str(name)
