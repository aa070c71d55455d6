"""The open sources. Each call takes a snapshot, which notices any file that a refresh has moved."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs import embedding, files
from anydocs.errors import AnydocsError, ConfigError, DamagedIndexError, ReleaseError
from anydocs.library.manual import manual_index
from anydocs.library.places import Places
from anydocs.library.stock import BUILD, OWN, PACKAGE, RELEASE, Held, Stock, checkout_build, take_stock, watched_paths
from anydocs.release.cache import ReleaseCache
from anydocs.release.origin import release_url
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.index.reader import Index
    from anydocs.library.snapshot import Snapshot

_ID_LOOKUP_SECONDS = 3
_CLOCK_TICK = 0.05  # two writes this close may leave a folder with the same time stamp


class Library:
    """May be used from any thread. Raises ConfigError if the scope names an unknown source.

    `also` adds ids to the default scope. A `shared` library leaves out the user's own sources unless they are named.
    A `partial` one raises only if it knows none of the scope: a project's entry may name a teammate's source.
    """

    def __init__(
        self, settings: Settings, *, also: Iterable[str] = (), shared: bool = False, partial: bool = False
    ) -> None:
        self.settings = settings
        self.places = Places.of(settings)
        url = None if settings.index else release_url(settings)
        self.release = ReleaseCache(settings.cache_dir, url) if url else None
        self.busy: Callable[[], str] = str
        self.trouble = ""
        self._also = tuple(also)
        self._shared = shared
        self._made: list[str] = []
        self._watched = [str(path) for path in watched_paths(settings, self.places, self.release)]
        self._lock = threading.RLock()
        self._stamp: object = None
        self._stock = Stock()
        self._snapshot: Snapshot | None = None
        self._open: dict[Held, Index] = {}
        self._embedder: embedding.Embedder | None = None
        self._check_scope(partial)

    def stock(self) -> Stock:
        stamp = [_stamp(path) for path in self._watched]
        with self._lock:
            if stamp != self._stamp:
                try:
                    self._stock = take_stock(self.settings, self.places, self.release)
                except AnydocsError:
                    if self._stamp is None:  # later, a broken build folder leaves the open indexes serving
                        raise
                self._stamp, self._snapshot = stamp, None
                self._open = {held: index for held, index in self._open.items() if held in self._stock.known.values()}
            return self._stock

    def scope(self) -> dict[str, Held]:
        stock = self.stock()
        default = [name for name in stock.default if not (self._shared and stock.known[name].origin == OWN)]
        names = [*(self.settings.sources or [*default, *self._also]), *self._made]
        return {name: stock.known[name] for name in names if name in stock.known}

    def lacking_notice(self) -> str:
        lacking = ", ".join(name for name in self.settings.sources if name not in self.stock().known)
        return lacking and f"Not served: {lacking}. ANYDOCS_SOURCES names it, but this machine has no such source."

    def include(self, source_id: str) -> None:
        """Serve a source that this server has just made, whatever its scope."""
        with self._lock:
            self._made.append(source_id)
            self._snapshot = None

    def snapshot(self) -> Snapshot:
        self.stock()
        with self._lock:
            if self._snapshot is None:
                self._snapshot = self._new_snapshot()
            return self._snapshot

    def embedder(self) -> embedding.Embedder | None:
        """None until the model is on this machine, or where it cannot run."""
        with self._lock:
            if self._embedder is None and embedding.available():
                folders = filter(None, (self.settings.index or checkout_build(), self.settings.model_dir))
                if folder := next(filter(embedding.has_model, folders), None):
                    self._embedder = embedding.Embedder(folder)
            return self._embedder

    def open(self, held: Held) -> Index:
        """Raises DamagedIndexError."""
        from anydocs.index.reader import Index

        with self._lock:
            if (index := self._open.get(held)) is None:
                index = self._open[held] = Index(self._file(held), on_damage=lambda: self._discard(held))
            return index

    def look_up_release(self) -> None:
        """Fetch the manifest once, briefly, to learn which ids there are. Raises ReleaseError."""
        from anydocs.release.remote import Remote

        assert self.release
        try:
            with closing(
                Remote(self.release.url, token=self.settings.github_token, timeout=_ID_LOOKUP_SECONDS)
            ) as remote:
                self.release.fetch_manifest(remote, max_age=5, patience=_ID_LOOKUP_SECONDS)
        except OSError as error:
            raise ReleaseError(f"The manifest cannot be stored: {error}") from error

    def _new_snapshot(self) -> Snapshot:
        from anydocs.library.snapshot import Snapshot, Status

        scope = self.scope()
        summaries = {name: held.summary for name, held in scope.items()}
        for name in (name for name, held in scope.items() if held.origin == PACKAGE):
            with suppress(DamagedIndexError):
                summaries[name] = self.open(scope[name]).summary
        ready = frozenset(name for name, held in scope.items() if held.ready)
        return Snapshot(
            summaries,
            ready,
            lambda name: self.open(scope[name]),
            self.embedder,
            lambda: Status(self.busy(), f"{self.trouble} {self.lacking_notice()}".strip()),
        )

    def _file(self, held: Held) -> Path:
        if held.entry is None or held.folder is None:
            return manual_index(self.places.manual)
        file = held.folder / held.entry.index_name
        packed = held.folder / held.entry.packed.name
        if file.is_file() or not packed.is_file():
            return file
        from anydocs.release.packing import unpack

        file = self.places.unpacked / held.entry.index_name
        try:
            if not file.is_file():
                unpack(packed, held.entry, file)
        except (ReleaseError, OSError) as error:
            raise DamagedIndexError(f"{packed} cannot be unpacked: {error}") from error
        return file

    def _discard(self, held: Held) -> None:
        """A damaged file of the cache goes, so that it counts as missing and is fetched or built again."""
        if held.origin == RELEASE and self.release:
            self.release.forget([held.summary.id])
        elif held.origin != BUILD:
            for file in (held.folder or self.places.manual).glob(f"{held.summary.id}-{'?' * 16}.db"):
                files.discard(file)
        self._stamp = ()
        self._open = {other: index for other, index in self._open.items() if other != held}

    def _check_scope(self, partial: bool) -> None:
        def unknown() -> list[str]:
            known = self.stock().known
            return [name for name in self.settings.sources if name not in known]

        cause = ""
        if unknown() and self.release and not self.settings.offline:
            try:
                self.look_up_release()
            except ReleaseError as error:
                cause = f" The release could not be asked for more: {error}"
        if (names := unknown()) and not (partial and self.scope()):
            cause = (
                self._stock.errors.get(names[0]) or f"The valid ids are: {', '.join(sorted(self._stock.known))}.{cause}"
            )
            raise ConfigError(f"ANYDOCS_SOURCES names {', '.join(map(repr, names))}, which is no source. {cause}")


def _stamp(path: str) -> object:
    try:
        stat = os.stat(path)  # noqa: PTH116 - on every call's path, where pathlib's overhead shows
    except OSError:
        return None
    now = time.time()
    return stat.st_mtime_ns, stat.st_ino, stat.st_size, now if abs(now - stat.st_mtime) < _CLOCK_TICK else 0
