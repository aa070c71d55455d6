"""Refreshing everything in scope now, for `anydocs update` and refresh_index."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from anydocs.errors import ConfigError, DamagedIndexError
from anydocs.index.changes import compare
from anydocs.library.builds import builder_command, provide_model
from anydocs.library.refresh import Refresher
from anydocs.library.stock import LOCAL, OWN, RELEASE, catalogue
from anydocs.settings import packaged

if TYPE_CHECKING:
    from anydocs.release.remote import Progress


@dataclass
class Update:
    """First `download`, then run each of `builds`. `only` narrows both to some ids."""

    refresher: Refresher
    force: bool = False
    only: tuple[str, ...] = ()
    progress: "Progress | None" = None
    lines: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def download(self) -> None:
        library = self.refresher.library
        if library.settings.index:
            self.lines.append("ANYDOCS_INDEX is served as it stands; a new build there is picked up at once.")
            return
        if unknown := [name for name in self.only if name not in library.scope()]:
            raise ConfigError(f"There is no source {unknown[0]!r}. The sources are: {', '.join(library.scope())}.")
        self.errors += [error for name, error in library.stock().errors.items() if name in self.only or not self.only]
        if (self.only or library.settings.sources) and not self._names(RELEASE, LOCAL):
            return
        if library.settings.offline:
            self.lines.append("ANYDOCS_OFFLINE is set, so the release was not asked for.")
            return
        old = {}
        for name in self._names(RELEASE, LOCAL):
            with suppress(DamagedIndexError):
                if (held := library.scope()[name]).ready:
                    index = library.open(held)
                    index.check()  # a damaged file is forgotten, and so fetched again
                    old[name] = index
        synced = self.refresher.download(max_age=0, progress=self.progress, only=self.only, force=self.force)
        self.errors += [] if self.refresher.no_release else synced.errors
        for name in (name for name in synced.updated + synced.current if library.scope()[name].origin == RELEASE):
            new = library.open(library.scope()[name])
            changes = compare(old.get(name), new) if name in synced.updated else "up to date"
            self.lines.append(f"{name}: {new.summary.pages:,} pages ({changes})")

    def builds(self) -> Iterator[list[str]]:
        """The builder's commands, for the user's own sources and for those that no release provides."""
        library = self.refresher.library
        own = [name for name in self._names(OWN) if name not in library.stock().errors]
        unreleased = self.refresher.no_release and not (library.settings.offline or library.settings.index)
        local = [name for name in self._names(RELEASE, LOCAL) if name in catalogue() and unreleased]
        places = library.places
        for sources, out, names in (
            (places.own_sources, places.own_build, own),
            (packaged("sources"), places.local_build, local),
        ):
            if names:
                yield builder_command(
                    sources, out, names, vectors=provide_model(library, self.progress), force=self.force
                )

    def _names(self, *origins: str) -> list[str]:
        scope = self.refresher.library.scope()
        return [name for name, held in scope.items() if held.origin in origins and (name in self.only or not self.only)]
