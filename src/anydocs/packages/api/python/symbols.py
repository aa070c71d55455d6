"""All the symbols of a package: what it offers, and the bases and types that those need."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from anydocs.catalog.symbol import Symbol, SymbolKind
from anydocs.packages.api.python.entries import describe
from anydocs.packages.api.python.library import Library
from anydocs.packages.api.python.naming import Name, Naming
from anydocs.packages.api.python.records import Definition
from anydocs.packages.api.python.supplied_docs import SuppliedDocs
from anydocs.packages.api.python.syntax import is_dotted

_TYPE_NAME = re.compile(r"(?<![\w.])[A-Z][a-z]\w+")
_UNINTERESTING = frozenset("__init__ __new__ __repr__ __str__ __hash__ __post_init__ __getstate__ __setstate__".split())


class SymbolMaker:
    def __init__(self, library: Library, naming: Naming) -> None:
        self._library = library
        self._naming = naming
        self._docs = SuppliedDocs(library)
        self._names = dict(naming.names)
        self._taken = {str(name) for names in self._names.values() for name in names}
        self._waiting = deque(self._names)
        self._types_sought: set[tuple[str, str]] = set()
        self._lines: dict[Definition, list[Definition]] = {}

    def symbols(self) -> list[Symbol]:
        """By name, but each class is followed by its members in the source's order."""
        inherited = set(self._inherited())
        groups = []
        while self._waiting:
            thing = self._waiting.popleft()
            name, *others = self._names[thing]
            entry = Symbol(
                name=str(name),
                kind=SymbolKind.FUNCTION,
                parent=name.module,
                aliases=tuple(dict.fromkeys(str(other) for other in others if other != name)),
                internal=name.internal,
            )
            groups.append(list(self._family(entry, thing, hide_members=name.internal and thing not in inherited)))
        groups += [[module] for module in self._modules([group[0] for group in groups])]
        return [symbol for group in sorted(groups, key=lambda group: group[0].name) for symbol in group]

    def _inherited(self) -> Iterator[Definition]:
        """The classes whose members users reach through an advertised one. Of other packages, only the main ones."""
        for thing, (name, *_) in self._names.items():
            if name.internal:
                continue
            is_main = "." not in name.module
            yield from (base for base in self._line(thing) if is_main or self._library.is_own(base.module))
            for member in thing.members.values():
                accessor = self._library.class_of(member) if "(" in member.value else None
                yield from [accessor] if accessor else []

    def _line(self, thing: Definition) -> list[Definition]:
        """Only an advertised class is worth opening another package for."""
        if thing not in self._lines:
            name = self._names[thing][0] if thing in self._names else None
            abroad = name is not None and not name.internal
            self._lines[thing] = self._library.ancestors(thing, abroad=abroad) if thing.bases else []
        return self._lines[thing]

    def _name_of(self, thing: Definition) -> str:
        """Enters it as internal, where it is defined, if it has no public name."""
        if thing not in self._names:
            last = thing.path.removeprefix(f"{thing.module}.").replace(".", "_")
            while f"{thing.module}.{last}" in self._taken:
                last = f"_{last}"
            self._taken.add(f"{thing.module}.{last}")
            self._names[thing] = [Name(thing.module, last, internal=True)]
            self._waiting.append(thing)
        return str(self._names[thing][0])

    def _family(self, entry: Symbol, thing: Definition, *, hide_members: bool) -> Iterator[Symbol]:
        line = self._line(thing)
        # An object such as `flask.request` has the members of its class.
        made_as = self._library.class_of(thing) if thing.is_variable else None
        bases = [made_as, *self._line(made_as)] if made_as else line
        if bases:
            entry = replace(entry, bases=tuple(map(self._name_of, bases)))
        entry = describe(entry, thing, line, self._docs)
        yield entry
        if not entry.internal or not hide_members:
            self._enter_types(thing.module, entry)
        for name, member in thing.members.items():
            member = self._meant(thing, member)
            is_special = name.startswith("__") and name.endswith("__") and name not in _UNINTERESTING
            if name.startswith("_") and not (is_special and member.signatures and (member.doc or name == "__call__")):
                continue
            child = Symbol(
                name=f"{entry.name}.{name}", kind=SymbolKind.METHOD, parent=entry.name, internal=hide_members
            )
            yield from self._family(child, member, hide_members=hide_members)

    def _meant(self, owner: Definition, member: Definition) -> Definition:
        """What `agg = aggregate` or `name = property(_get_name)` in a class stands for."""
        wrapped = re.match(r"(property|staticmethod|classmethod)\(\s*([\w.]+)\s*[,)]", member.value)
        name = wrapped[2] if wrapped else member.value
        if not member.is_variable or not is_dotted(name):
            return member
        sibling = self._library.member(owner, name) if name != member.name else None
        found = sibling or self._library.resolve(member.module, name)
        if not isinstance(found, Definition) or not found.signatures:
            return member
        decorators = (*found.decorators, wrapped[1]) if wrapped else found.decorators
        return replace(found, path=member.path, doc=member.doc or found.doc, decorators=decorators)

    def _enter_types(self, module: str, entry: Symbol) -> None:
        """A type that a public signature names can be looked up, even if it is defined in a private module."""
        if not self._library.is_own(module):
            return
        for name in _TYPE_NAME.findall(" ".join(entry.signatures)):
            if (module, name) not in self._types_sought:
                self._types_sought.add((module, name))
                found = self._library.resolve(module, name)
                is_type = isinstance(found, Definition) and (found.heading or "[" in found.value or "|" in found.value)
                if isinstance(found, Definition) and is_type and self._library.is_own(found.module):
                    self._name_of(found)

    def _modules(self, entries: list[Symbol]) -> Iterator[Symbol]:
        known = {names[0]: module for module, names in self._naming.modules.items()}
        taken = {entry.name for entry in entries}
        done: set[str] = set()
        for name in sorted({*known, *(entry.parent for entry in entries)}):
            while name and name not in done:
                done.add(name)
                module, parent = known.get(name), name.rpartition(".")[0]
                if name not in taken:  # as where a package's `from .parse import parse` hides the module
                    yield Symbol(
                        name=name,
                        kind=SymbolKind.MODULE,
                        parent=parent,
                        doc=next((file.doc for file in module.files if file.doc), "") if module else "",
                        deprecated=module.deprecated if module else None,
                        aliases=tuple(self._naming.modules[module][1:]) if module else (),
                        defined_at=module.name if module else name,
                        internal=module is None or self._naming.is_internal(name),
                    )
                name = parent
