"""Follows imports, exports and names across the files of a package, and into the packages that it draws on."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from anydocs.packages.api.jsdoc import deprecation
from anydocs.packages.api.typescript.entries import Layout, is_declaration
from anydocs.packages.api.typescript.scopes import Entity, Link, Scope
from anydocs.packages.api.typescript.syntax import File
from anydocs.packages.contents import Contents

_REFERENCE = re.compile(rb"""^/// *<reference +path=["']([^"'\n]+)""", re.M)
_SPECIFIER = re.compile(r"((?:@[\w.-]+/)?[\w-][\w.-]*)(?:/(.*))?")


class Program:
    def __init__(self, contents: Contents, related: Callable[[str], Contents | None]) -> None:
        self.notes: list[str] = []
        self.ambient: dict[str, Entity] = {}  # by `declare module "name"` outside a module
        self.globals = Entity("globalThis", "globalThis")
        # What is neither exported nor declared in a namespace may be a member of a value.
        self.find_member: Callable[[Entity, str], Entity | None] = lambda entity, name: entity.attached.get(name)
        self._related = related
        self._modules: dict[tuple[Layout, str], Entity | None] = {}
        self._imported: dict[tuple[Layout, str, str], Entity | None] = {}
        self._exports: dict[Entity, dict[str, tuple[Scope, Link]]] = {}
        self._following: set[tuple[Scope, Link]] = set()
        self._deprecated_names: dict[tuple[Scope, Link], Entity] = {}
        self.shipped = Layout(contents, contents.package.name)
        self.main = self._with_types(self.shipped)
        self._layouts: dict[str, Layout | None] = {self.main.name: self.main}

    def is_loaded(self, path: str) -> bool:
        return (self.main, path) in self._modules

    def load(self, layout: Layout, path: str) -> Entity | None:
        """A file as a module. What it imports of its own package is read too, since any file may augment another."""
        waiting, scopes = [path], []
        while waiting:
            name = waiting.pop()
            if (layout, name) not in self._modules and (scope := self._parse(layout, name)):
                scopes.append(scope)
                waiting += self._neighbours(scope)
        for scope in scopes:
            self._add_declared_modules(scope)
        return self._modules[layout, path]

    def module(self, scope: Scope, specifier: str) -> Entity | None:
        key = (scope.file.layout, posixpath.dirname(scope.file.path), specifier)
        if key not in self._imported:
            self._imported[key] = self._find_module(*key)
        return self._imported[key]

    def value(self, module: Entity) -> Entity:
        """What an import of the whole module gives: itself, unless it has `export =`."""
        for body in module.bodies:
            if body.assigned and (found := self.follow(body, body.assigned)):
                return found
        return module

    def exports(self, entity: Entity) -> dict[str, Entity]:
        found = {name: self.export(entity, name) for name in self._links(entity)}
        return {name: target for name, target in found.items() if target}

    def export(self, entity: Entity, name: str) -> Entity | None:
        place = self._links(entity).get(name)
        target = self.follow(*place) if place else None
        if place and target and place[1].doc and deprecation(place[1].doc) is not None:
            renamed = replace(target, name=name, defined_at=f"{place[0].path}.{name}", export_doc=place[1].doc)
            return self._deprecated_names.setdefault(place, renamed)
        return target

    def follow(self, scope: Scope, link: Link, *, stay: bool = False) -> Entity | None:
        """With `stay`, a name that is imported from another package is not followed."""
        if (scope, link) in self._following or (stay and link.module and not link.module.startswith((".", "#"))):
            return None
        self._following.add((scope, link))
        try:
            if link.module:
                module = self.module(scope, link.module)
                found, names = module and self.value(module), link.names
                if found and found is not module and names[:1] == ("default",):
                    found, names = self.export(found, "default") or found, names[1:]
            else:
                found, names = self._look_up(scope, link.names[0], stay=stay), link.names[1:]
            for name in names:
                found = found and (self.export(found, name) or self.find_member(found, name))
            return found
        finally:
            self._following.discard((scope, link))

    def _look_up(self, start: Scope, name: str, *, stay: bool) -> Entity | None:
        scope: Scope | None = start
        while scope:
            if name in scope.locals:
                return scope.locals[name]
            if name in scope.imports:
                return self.follow(scope, scope.imports[name], stay=stay)
            if scope.owner and (found := self.export(scope.owner, name)):
                return found
            scope = scope.parent
        return self.export(self.globals, name)

    def _links(self, entity: Entity) -> dict[str, tuple[Scope, Link]]:
        if entity not in self._exports:
            links = {name: (body, link) for body in reversed(entity.bodies) for name, link in body.exports.items()}
            self._exports[entity] = links  # before the stars, which may lead back here
            for body in entity.bodies:
                for specifier in body.stars:
                    module = self.module(body, specifier)
                    if module is None:
                        self.notes.append(f"{body.file.path} re-exports {specifier[:100]}, which could not be read")
                        continue
                    for name, place in list(self._links(self.value(module)).items()):
                        if name != "default":
                            links.setdefault(name, place)
            self._exports[entity] = links
        return self._exports[entity]

    def _parse(self, layout: Layout, path: str) -> Scope | None:
        self._modules[layout, path] = None
        text = layout.tree.text(path)
        if text is None:
            self.notes.append(f"{path} is too large or cannot be read")
            return None
        file = File(layout, path, text)
        scope = Scope(file, file.root)
        self._modules[layout, path] = Entity("", scope.path, bodies=[scope])
        return scope

    def _neighbours(self, scope: Scope) -> list[str]:
        links = [*scope.imports.values(), *scope.exports.values()]
        paths = {name for name in (*scope.stars, *(link.module for link in links)) if name.startswith(".")}
        paths.update(path.decode() for path in _REFERENCE.findall(scope.file.source))
        folder = posixpath.dirname(scope.file.path)
        return [file for path in sorted(paths) if (file := scope.file.layout.file(posixpath.join(folder, path)))]

    def _add_declared_modules(self, scope: Scope) -> None:
        if not scope.is_module and is_declaration(scope.file.path):
            self._merge(self.globals, scope)
        for name, body in scope.modules:
            if not name:
                self._merge(self.globals, body)
            elif not scope.is_module:
                self._merge(self.ambient.setdefault(name, Entity("", name)), body)
            elif module := self.module(scope, name):
                self._merge(self.value(module), body)

    def _merge(self, target: Entity, body: Scope) -> None:
        body.owner = target
        if target.bodies:
            body.path = target.bodies[0].path
        for name, entity in body.locals.items():
            existing = self.export(target, name)
            if existing and existing is not entity:
                existing.declarations += entity.declarations
                for inner in entity.bodies:
                    self._merge(existing, inner)
                body.locals[name] = existing
            else:
                entity.defined_at = f"{body.path}.{name}"
        target.bodies.append(body)
        if body.stars or body.exports.keys() - self._links(target).keys():
            # Any module may have passed on the target's names with `export *`.
            self._exports = {}

    def _find_module(self, layout: Layout, folder: str, specifier: str) -> Entity | None:
        if specifier in self.ambient:
            return self.ambient[specifier]
        if specifier.startswith("."):
            path = layout.file(posixpath.join(folder, specifier))
        elif specifier.startswith("#"):
            path = layout.private_import(specifier)
        elif (parts := _SPECIFIER.fullmatch(specifier)) and (other := self._layout(parts[1])):
            layout, path = other, other.entry(parts[2] or "")
        else:
            return None
        module = self.load(layout, path) if path else None
        return self.ambient.get(specifier, module)

    def _layout(self, name: str) -> Layout | None:
        if name not in self._layouts:
            contents = self._related(name)
            self._layouts[name] = self._with_types(Layout(contents, name)) if contents else self._types_of(name)
        return self._layouts[name]

    def _with_types(self, layout: Layout) -> Layout:
        return layout if layout.has_types else self._types_of(layout.name) or layout

    def _types_of(self, name: str) -> Layout | None:
        contents = self._related("@types/" + name.removeprefix("@").replace("/", "__"))
        layout = Layout(contents, name) if contents else None
        return layout if layout and layout.has_types else None
