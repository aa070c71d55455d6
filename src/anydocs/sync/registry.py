"""Which sources there are, and which are in scope. A few time stamps tell each call whether that has changed."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from anydocs import files
from anydocs.errors import AnydocsError
from anydocs.settings import Settings
from anydocs.store.store import Store
from anydocs.sync.providers import PROVIDERS
from anydocs.sync.source import KnownSource


@dataclass(frozen=True, eq=False)
class Inventory:
    """All by id. The same object is given until something changes."""

    known: dict[str, KnownSource] = field(default_factory=dict)  # what would serve each id
    scope: dict[str, KnownSource] = field(default_factory=dict)  # those of them that are served
    wanted: dict[str, KnownSource] = field(default_factory=dict)  # what to keep fresh, for each id in scope
    errors: dict[str, str] = field(default_factory=dict)  # descriptions that cannot be read
    lacking: tuple[str, ...] = ()  # what ANYDOCS_SOURCES names but no provider has

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(name for name, source in self.scope.items() if not source.ready)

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
        providers = (kind(settings, self.store) for kind in PROVIDERS)
        self.providers = {provider.origin: provider for provider in providers if provider.applies()}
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
        return [name for name in self._default_ids(known) if name in known]

    def include(self, source_id: str) -> None:
        """Serve a source that this process has just made, whatever its scope."""
        with self._lock:
            self._included.append(source_id)
            self._stamps = None

    def _read_stamps(self) -> list[object]:
        revisions = [provider.revision for provider in self.providers.values()]
        return [*revisions, *map(files.stamp, self._watched)]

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
        return Inventory(
            known,
            scope={name: known[name] for name in names},
            wanted={name: best[name] for name in names},
            errors=errors,
            lacking=tuple(name for name in self.settings.sources if name not in known),
        )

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
        return list(dict.fromkeys([*public, *enabled, *private]))
