"""Gives each thing one name, the nearest to the package's top, and keeps its other names as aliases."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from anydocs.catalog.symbol import Api, Symbol, SymbolKind
from anydocs.packages.api.jsdoc import deprecation
from anydocs.packages.api.typescript.describe import describe
from anydocs.packages.api.typescript.entries import is_typed
from anydocs.packages.api.typescript.program import Program
from anydocs.packages.api.typescript.scopes import Entity, link_in
from anydocs.packages.api.typescript.shapes import Shapes
from anydocs.packages.api.typescript.source_docs import SourceDocs
from anydocs.packages.contents import Contents

_TYPE_NAME = re.compile(r"""(?<![\w$.])(?:import\([^()]*\)\.|[a-z_]\w*\.)?[A-Z$][\w$]+(?:\.[\w$]+)*""")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_NAMELESS = ("", "default", "_default", "exports")


@dataclass(slots=True)
class Place:
    name: str
    parent: Entity | None
    internal: bool
    aliases: list[str] = field(default_factory=list)


def package_api(contents: Contents, related: Callable[[str], Contents | None]) -> Api:
    program = Program(contents, related)
    walk = _Walk(program)
    try:
        walk.run()
    except RecursionError:
        program.notes.append("its declarations nest too deeply, so the API is incomplete")
    symbols = walk.symbols()
    if not symbols:
        program.notes.append("no declarations or exports were found")
    return Api("ts" if program.main.has_types else "js", symbols, list(dict.fromkeys(program.notes)))


class _Walk:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._shapes = Shapes(program)
        self._source_docs = SourceDocs(program.shipped)
        self._places: dict[Entity, Place] = {}
        self._taken: set[str] = set()
        self._waiting: deque[Entity] = deque()
        self._described: dict[Entity, Symbol] = {}
        self._bases: dict[Entity, list[Entity]] = {}
        self._used: deque[Entity] = deque()  # by a public signature, and perhaps not exported
        self._picked: deque[tuple[Entity, str, Entity]] = deque()  # claimed last, so that their owners come first
        self._top: Entity | None = None

    def run(self) -> None:
        modules = self._entry_modules()
        values = {name: self._program.value(module) for name, module in modules.items()}
        for name, module in modules.items():
            # `lodash/map` is another name for `lodash.map`, which the first module is about to claim.
            if values[name] is module or not self._places:
                self._claim(values[name], name, None)
                self._add_import_names(module, values[name])
        self._top = next(iter(self._places), None)
        self._visit_waiting()
        for name, value in values.items():
            self._claim(value, name, None)
        if self._program.globals.bodies and not any(place.parent for place in self._places.values()):
            self._claim(self._program.globals, "globalThis", None)
        self._visit_waiting()
        while self._used or self._picked:
            if not self._used:
                member, name, holder = self._picked.popleft()
                self._claim(member, name, holder, internal=self._places[holder].internal)
                self._visit_waiting()
                continue
            entity = self._used.popleft()
            if entity not in self._places:
                name = f"{self._program.main.name}.{entity.name}"
                is_free = entity.name not in _NAMELESS and name not in self._taken
                self._claim(entity, name if is_free else entity.defined_at, self._top, internal=True)
                self._visit_waiting()

    def symbols(self) -> list[Symbol]:
        parents = {place.parent for place in self._places.values()}
        inherited = self._inherited_by_public()
        symbols = []
        for entity, symbol in self._described.items():
            place = self._places[entity]
            bases = tuple(self._places[base].name for base in self._bases[entity] if base in self._places)
            is_empty = not (entity.declarations or place.parent or place.aliases or bases or entity in parents)
            if not is_empty or (entity is self._top and len(self._described) > 1):
                parent = self._places[place.parent].name if place.parent else ""
                aliases = tuple(place.aliases)
                internal = symbol.internal or (place.internal and place.parent not in inherited)
                if place.parent and not place.internal:
                    symbol = _under_exported_name(symbol, entity.name)
                symbols.append(replace(symbol, parent=parent, aliases=aliases, bases=bases, internal=internal))
        return symbols

    def _inherited_by_public(self) -> set[Entity]:
        """The members of these are public, even where they themselves are not exported."""
        heirs = [entity for entity in self._described if not self._places[entity].internal and not _is_member(entity)]
        return {ancestor for heir in heirs for ancestor in self._shapes.lineage(heir)[1:]}

    def _entry_modules(self) -> dict[str, Entity]:
        program, layout = self._program, self._program.main
        files = dict(layout.exported)
        if not files and (main := layout.entry("")):
            files[""] = main
            module = program.load(layout, main)
            if module and not layout.has_types and program.value(module) is module and not program.exports(module):
                # A bundle hides its exports, but each function may also have a file, such as `lodash/map`.
                files |= layout.top_scripts()
        files |= {path: file for path, file in layout.loose_entries().items() if not program.is_loaded(file)}
        modules = {}
        for subpath in sorted(files, key=lambda path: (path.count("/"), path)):
            if is_typed(files[subpath]) or not layout.has_types:
                module = program.load(layout, files[subpath])
                if module and module.bodies[0].owner is not program.globals:
                    modules[f"{layout.name}/{subpath}".rstrip("/")] = module
        return modules | {name: module for name, module in program.ambient.items() if "*" not in name}

    def _add_import_names(self, module: Entity, value: Entity) -> None:
        """Such as `_` and `React`."""
        for name in (module.bodies[0].global_name, value.name):
            if name not in _NAMELESS and not (len(name) == 1 and name.isalpha()):
                self._claim(value, name, None)

    def _claim(self, entity: Entity, name: str, parent: Entity | None, *, internal: bool = False) -> None:
        if name in self._taken:
            return
        self._taken.add(name)
        if entity in self._places:
            self._places[entity].aliases.append(name)
        else:
            self._places[entity] = Place(name, parent, internal)
            self._waiting.append(entity)

    def _visit_waiting(self) -> None:
        while self._waiting:
            self._visit(self._waiting.popleft())

    def _visit(self, entity: Entity) -> None:
        place, shape = self._places[entity], self._shapes.of(entity)
        symbol = self._with_source_doc(describe(entity, self._shapes, place.name), entity)
        if place.parent and re.match(r"[_~].", place.name.rpartition(".")[2]):
            symbol = replace(symbol, internal=True)
        place.internal |= symbol.internal
        self._bases[entity] = list(shape.bases)
        self._described[entity] = symbol

        members = shape.borrowed | shape.members
        if entity is self._top and symbol.kind in (SymbolKind.VARIABLE, SymbolKind.FUNCTION):
            for base in shape.bases:  # users write `lodash.map`, not `LoDashStatic.map`
                members = self._shapes.of(base).members | members
        for base in shape.bases:
            if _only_passes_on(entity, base):
                members = self._shapes.of(base).members | members
        exports = self._program.exports(entity)
        named = members | exports
        default = named.pop("default") if "default" in exports else None
        for name in sorted(named, key=lambda name: named[name].name != name):
            if name in shape.borrowed and _is_member(named[name]):
                self._picked.append((named[name], f"{place.name}.{name}", entity))
            else:
                self._claim(named[name], f"{place.name}.{name}", entity, internal=place.internal)
        if default:
            if default.name not in _NAMELESS and default not in self._places:
                self._claim(default, f"{place.name}.{default.name}", entity, internal=place.internal)
            self._claim(default, f"{place.name}.default", entity, internal=place.internal)
            if default.declarations:  # `axios.get` is a member of the default export
                self._bases[entity].append(default)
        self._used += shape.bases
        self._note_used_types(entity, symbol)

    def _note_used_types(self, entity: Entity, symbol: Symbol) -> None:
        if not entity.declarations:
            return
        scope = entity.declarations[0].scope
        if self._places[entity].internal and scope.file.layout is not self._program.main:
            return
        for name in dict.fromkeys(_TYPE_NAME.findall(_COMMENT.sub("", "\n".join(symbol.signatures)))):
            link = link_in(name)
            used = self._program.follow(scope, link, stay=True) if link else None
            if used and used.declarations and not _is_member(used):
                self._used.append(used)

    def _with_source_doc(self, symbol: Symbol, entity: Entity) -> Symbol:
        """The authors' own comment also replaces a shorter one from `@types`."""
        program, parent = self._program, self._places[entity].parent
        has_own_types = program.main is program.shipped
        if not entity.declarations or (has_own_types and (symbol.doc or not program.main.has_types)):
            return symbol
        is_member = _is_member(entity) and parent is not self._top
        doc = self._source_docs.find(entity, parent.name if parent and is_member else "")
        if len(doc) <= len(symbol.doc.split("\n\n@description ")[0]):
            return symbol
        if symbol.deprecated is None and len(symbol.signatures) == 1:
            symbol = replace(symbol, deprecated=deprecation(doc))
        return replace(symbol, doc=doc)


def _under_exported_name(symbol: Symbol, local_name: str) -> Symbol:
    """After `export { stringType as string }`, users can write only `string`."""
    name = symbol.name.rpartition(".")[2]
    if name == local_name or name in _NAMELESS:
        return symbol
    declared = re.compile(rf"^((?:async )?(?:const|let|var|function\*?) ){re.escape(local_name)}(?![\w$])", re.M)
    signatures = (declared.sub(lambda found: found[1] + name, text, count=1) for text in symbol.signatures)
    return replace(symbol, signatures=tuple(signatures))


def _only_passes_on(entity: Entity, base: Entity) -> bool:
    """As in `interface Response extends core.Response`, where users know only the first."""
    layouts = {item.scope.file.layout for item in (*entity.declarations, *base.declarations)}
    return entity.name == base.name and len(layouts) > 1


def _is_member(entity: Entity) -> bool:
    return any(item.kind in (SymbolKind.METHOD, SymbolKind.PROPERTY) for item in entity.declarations)
