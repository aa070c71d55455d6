"""The open sources. Each call takes a snapshot, which notices any file that a refresh has moved."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from anydocs.errors import ConfigError, DamagedIndexError, ReleaseError
from anydocs.release.listing import find_listing
from anydocs.settings import Settings
from anydocs.store.opened import OpenFiles
from anydocs.sync.commands import list_dependencies
from anydocs.sync.registry import Registry
from anydocs.sync.runner import Runner
from anydocs.sync.source import KnownSource

if TYPE_CHECKING:
    from anydocs.api.snapshot import Snapshot

_ID_LOOKUP_SECONDS = 3


class Library:
    """May be used from any thread. Raises ConfigError if the scope names an unknown source.

    `also` adds ids to the default scope. A `shared` library leaves out the user's own sources unless they are named.
    A `partial` one raises only if it knows none of the scope: a project's entry may name a teammate's source.
    A `long_lived` one builds in another process.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        also: Iterable[str] = (),
        shared: bool = False,
        partial: bool = False,
        long_lived: bool = False,
    ) -> None:
        self.settings = settings
        self.registry = Registry(settings, also=also, shared=shared)
        self.runner = Runner(self.registry, separate=long_lived)
        self.files = OpenFiles(settings)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._check_scope(partial)

    def scope(self) -> dict[str, KnownSource]:
        return self.registry.inventory().scope

    def snapshot(self) -> Snapshot:
        inventory = self.registry.inventory()
        with self._lock:
            if self._snapshot is None or self._snapshot.inventory is not inventory:
                from anydocs.api.snapshot import Snapshot

                self.files.keep_only(source.file for source in inventory.scope.values() if source.file)
                self._snapshot = Snapshot(inventory, self.files, self.runner)
            return self._snapshot

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        """A snapshot for one call. A file that proves damaged goes, so that it is fetched or built again."""
        snapshot = self.snapshot()
        try:
            yield snapshot
        except DamagedIndexError as error:
            snapshot.damaged |= {name for name, source in snapshot.sources.items() if source.file == error.file}
            raise
        finally:
            for name in snapshot.damaged.copy():
                self.runner.discard_if_damaged(snapshot.sources[name])

    def close(self) -> None:
        """Each index closes when the last call that uses it ends."""
        with self._lock:
            self._snapshot = None
            self.files.keep_only(())

    def look_up_release(self) -> str:
        """Fetch the manifest, briefly, to learn which ids there are. Returns why that failed, if it did."""
        listing = None if self.settings.offline else find_listing(self.settings)
        if listing is None:
            return ""
        try:
            with self.registry.store.lock(listing.key).acquire(timeout=_ID_LOOKUP_SECONDS):
                if listing.age() > _ID_LOOKUP_SECONDS:  # of servers that start together, one asks
                    listing.fetch(timeout=_ID_LOOKUP_SECONDS)
        except (ReleaseError, OSError) as error:
            return f"The release could not be asked for more: {error}"
        return ""

    def _check_scope(self, partial: bool) -> None:
        if self.registry.inventory().lacking:
            list_dependencies(self.runner)
        cause = self.look_up_release() if self.registry.inventory().lacking else ""
        inventory = self.registry.inventory()
        if (names := inventory.lacking) and not (partial and inventory.scope):
            cause = (
                inventory.errors.get(names[0]) or f"The valid ids are: {', '.join(sorted(inventory.known))}. {cause}"
            )
            raise ConfigError(
                f"ANYDOCS_SOURCES names {', '.join(map(repr, names))}, which is no source. {cause}".strip()
            )
