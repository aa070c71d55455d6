"""Which sources there are, and which are in scope. A few time stamps tell each call whether that has changed."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from anydocs import files
from anydocs.catalog.package import Package
from anydocs.catalog.project_file import NAME
from anydocs.errors import AnydocsError
from anydocs.settings import MANUAL, Settings
from anydocs.store.store import Store
from anydocs.sync.project import CurrentProject
from anydocs.sync.providers import PROVIDERS
from anydocs.sync.providers.local import LocalProvider
from anydocs.sync.providers.package import REPOSITORY, PackageProvider
from anydocs.sync.source import KnownSource


@dataclass(frozen=True, eq=False)
class Inventory:
    """All by id. The same object is given until something changes."""

    known: dict[str, KnownSource] = field(default_factory=dict)  # what would serve each id
    scope: dict[str, KnownSource] = field(default_factory=dict)  # those of them that are served
    wanted: dict[str, KnownSource] = field(default_factory=dict)  # what to keep fresh, for each id in scope
    errors: dict[str, str] = field(default_factory=dict)  # descriptions that cannot be read
    lacking: tuple[str, ...] = ()  # what ANYDOCS_SOURCES names but no provider has
    notices: tuple[str, ...] = ()  # on the project's files

    @cached_property
    def packages(self) -> list[KnownSource]:
        return [source for source in self.scope.values() if source.pin]

    @property
    def missing(self) -> tuple[str, ...]:
        """Packages apart, as no call waits for all of them."""
        return tuple(name for name, source in self.scope.items() if not (source.ready or source.pin))

    def package_called(self, name: str) -> str | None:
        """The id of a package, by its real name, its import name or `pypi:NAME[@VERSION]`. Raises RequestError."""
        package = Package.parse(name)
        for source in sorted(self.packages, key=lambda source: (source.aside, source.label.title.lower() != name)):
            assert source.pin
            if package is None and name in source.pin.names and not source.aside:
                return source.id
            if package and source.pin.is_of(replace(package, version="")):
                is_meant = package.version == source.label.version.lower() if package.version else not source.aside
                if is_meant:
                    return source.id
        # One that was added as a source of the user's own, or comes in a build folder.
        for source in self.scope.values() if package else ():
            label = source.label
            is_named = package and label.title.lower() == package.name and not source.pin
            if is_named and package and label.version and package.version in ("", label.version):
                return source.id
        return None

    @property
    def lacking_notice(self) -> str:
        if not self.lacking:
            return ""
        return f"Not served: {', '.join(self.lacking)}. ANYDOCS_SOURCES names it, but this machine has no such source."


class Registry:
    """May be used from any thread. Raises ConfigError or ReleaseError if ANYDOCS_INDEX cannot be served.

    `also` adds ids to the default scope. A `shared` registry leaves out the user's own sources unless they are named.
    """

    def __init__(self, settings: Settings, *, also: Iterable[str] = (), shared: bool = False) -> None:
        self.settings = settings
        self.store = Store(settings.cache_dir)
        self.project = CurrentProject(settings, shared=shared)
        providers = (kind(settings, self.store, self.project) for kind in PROVIDERS)
        self.providers = {provider.origin: provider for provider in providers if provider.applies()}
        self.packages = next((one for one in self.providers.values() if isinstance(one, PackageProvider)), None)
        watched = (path for provider in self.providers.values() for path in provider.watched())
        self._watched = list(dict.fromkeys(map(str, [self.store.indexes, settings.enabled_dir, *watched])))
        self._also = tuple(also)
        self._shared = shared
        self._included: list[str] = []
        self._lock = threading.Lock()
        self._stamps: object = self._read_stamps()
        self._inventory = self._take_inventory()

    def inventory(self) -> Inventory:
        stamps = self._read_stamps()
        with self._lock:
            if stamps != self._stamps:
                try:
                    self._inventory, self._stamps = self._take_inventory(), stamps
                except AnydocsError:  # a build folder that has broken leaves the open indexes serving
                    self._stamps = stamps
                except OSError:  # such as too many open files, which passes
                    pass
            return self._inventory

    def added_ids(self) -> list[str]:
        """The sources that are served when nothing names any: the default ones, and those that the user enabled."""
        known = self.inventory().known
        return [name for name in self._default_ids(known) if name in known and not known[name].pin]

    def include(self, source_id: str) -> None:
        """Serve a source that this process has just made, whatever its scope."""
        with self._lock:
            self._included.append(source_id)
            self._stamps = None

    def _read_stamps(self) -> list[object]:
        revisions = [provider.stamp() for provider in self.providers.values()]
        return [*revisions, self.project.stamp(), *map(files.stamp, self._watched)]

    def _take_inventory(self) -> Inventory:
        known: dict[str, KnownSource] = {}
        best: dict[str, KnownSource] = {}
        errors = {}
        for provider in self.providers.values():
            for source in provider.sources():
                if source.error:
                    errors[source.id] = source.error
                    if not (source.ready or source.default):
                        continue
                best[source.id] = source
                # What was built here serves until the release's index comes. Nothing stands in for the user's own.
                if source.ready or source.private or not (source.id in known and known[source.id].ready):
                    known[source.id] = source
        names = [name for name in self._scope_names(best) if name in known]
        notices = [notice for provider in self.providers.values() for notice in provider.notices()]
        inventory = Inventory(
            known,
            scope={name: known[name] for name in names},
            wanted={name: best[name] for name in names},
            errors=errors,
            notices=(*notices, *self._lacking_in_project(known)),
        )
        self._add_packages(inventory, best)
        return replace(inventory, lacking=tuple(name for name in self.settings.sources if name not in known))

    def _lacking_in_project(self, known: dict[str, KnownSource]) -> list[str]:
        lacking = [name for name in self.project.file.ids if name not in known] if self.project.file else []
        return (
            [f"Not served: {', '.join(lacking)}. {NAME} names it, but this machine has no such source."]
            if lacking
            else []
        )

    def _add_packages(self, inventory: Inventory, best: dict[str, KnownSource]) -> None:
        taken = {MANUAL, *inventory.scope, *inventory.errors, *self._default_ids(best)}
        packages = [source for provider in self.providers.values() for source in provider.sources_beside(taken)]
        taken.update(source.id for source in packages)
        for source in packages:
            if source.default:
                site = self._add_site(inventory, best.get(source.site), taken)
                inventory.scope[source.id] = inventory.wanted[source.id] = replace(source, site=site)
        for source in packages:
            inventory.known.setdefault(source.id, source)

    def _add_site(self, inventory: Inventory, site: KnownSource | None, taken: set[str]) -> str:
        """Serve the catalogue's site for a package that has no guide. Returns its id there, or "" if it is not."""
        if site is None or self.settings.sources or site.private:
            return ""
        if served := next((name for name, source in inventory.wanted.items() if source.key == site.key), None):
            return served
        held = inventory.known[site.id]
        if site.key.origin == LocalProvider.origin and not held.ready and self.settings.fetch != REPOSITORY:
            return ""  # reading a whole site goes further than a registry
        name = f"{site.id}-site" if site.id in taken else site.id
        if name in taken:
            return ""
        label = replace(held.label, id=name, caveat="today's site, not matched to the project's version")
        inventory.scope[name], inventory.wanted[name] = replace(held, label=label), site
        return name

    def _scope_names(self, sources: dict[str, KnownSource]) -> list[str]:
        if self.settings.sources:
            return [*self.settings.sources, *self._included]
        default = [name for name in self._default_ids(sources) if name in sources]
        offered = [name for name in default if not (self._shared and sources[name].private)]
        return [*offered, *self._also, *self._included]

    def _default_ids(self, sources: dict[str, KnownSource]) -> list[str]:
        default = [source for source in sources.values() if source.default]
        public = [source.id for source in default if not source.private]
        enabled = [] if self.settings.index else sorted(file.name for file in self.settings.enabled_dir.glob("*"))
        private = [source.id for source in default if source.private]
        if project := self.project.file:
            public = [*(public if project.defaults else ()), *project.ids]
        return list(dict.fromkeys([*public, *enabled, *private]))
