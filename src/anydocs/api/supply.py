"""The two ways to get what a call lacks: in the call itself, or in threads beside the calls."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from anydocs.api.library import Library
from anydocs.api.packages import Packages
from anydocs.builder.report import Watcher
from anydocs.embedding import Embedder
from anydocs.errors import DamagedIndexError
from anydocs.sync.background import WAIT_SECONDS, Background
from anydocs.sync.commands import is_stage, leave_rest_running, provide, provide_whole
from anydocs.sync.plan import Reach
from anydocs.sync.source import KnownSource

_POLL_SECONDS = 0.02
_RECHECK_SECONDS = 1  # calls in a loop need not each look for edited files
_HANDSHAKE_SECONDS = 0.1  # loading the model at once would hold up a server's first replies
_FIRST_LISTING_SECONDS = 0.25
_PACKAGE_POLL_SECONDS = 0.05
_BRIEF_SECONDS = 3  # what a first call that names no package gives all of them
_FETCH_SECONDS = 45  # clients give up on a tool after a minute


class Supply:
    def __init__(self, library: Library, *, one_off: bool) -> None:
        self.packages = Packages(library, one_off=one_off)
        self.shortfall = ""  # what the last call over all sources had to do without, and why
        self._library = library
        self._embedder: Embedder | None = None

    def prepare(self, names: list[str], *, guess: str = "", embeds: bool = False) -> None:
        """Before a call on those sources, or on all. `guess` may or may not be a source's id."""
        raise NotImplementedError

    def prepare_packages(self, source_ids: list[str]) -> None:
        """Before a call that names those sources, of which any may be packages."""
        raise NotImplementedError

    def complete(self, sources: list[KnownSource]) -> None:
        """Get every stage of those packages."""
        raise NotImplementedError

    def note_searched(self, source_ids: list[str]) -> None:
        """The packages among them get vectors."""
        raise NotImplementedError

    def widen_scope(self, names: Iterable[str]) -> None:
        """Take in optional sources that a call names, if the scope is open to that."""

    def await_scope(self) -> None:
        """Wait a moment if the sources in scope are still a guess."""

    def close(self) -> None:
        if self._embedder:  # Python may crash if it ends while a thread is loading a native library
            with suppress(DamagedIndexError):
                self._embedder.load()

    def _absent_packages(self, source_ids: list[str]) -> list[KnownSource]:
        packages = self._library.registry.inventory().packages
        return [source for source in packages if source.id in source_ids and not (source.ready or source.absence)]

    def _await_installed(self, source_ids: list[str], deadline: float) -> None:
        """For the first stage of those packages, but never for the network."""

        def is_coming() -> bool:
            absent = [source.id for source in self._absent_packages(source_ids)]
            actions = self._library.runner.due(absent) if absent else []
            return any(is_stage(action) and action.need.reach is Reach.FILES for action in actions)

        _wait_while(is_coming, deadline)

    def _package_ids(self) -> list[str]:
        return [source.id for source in self._library.registry.inventory().packages]

    def _preload_model(self, names: list[str], *, delay: float = 0) -> None:
        if self._embedder:
            return
        sources = [source for name, source in self._library.scope().items() if name in names or not names]
        if any(source.summary.vectors for source in sources) and (embedder := self._library.files.embedder()):
            self._embedder = embedder
            embedder.load_in_background(delay=delay)


class OnDemand(Supply):
    """Gets what a call needs before it runs, and leaves a due refresh to a process of its own."""

    def __init__(self, library: Library, watcher: Watcher | None) -> None:
        super().__init__(library, one_off=True)
        self._names_package = False
        self._watcher = watcher
        self._included: set[str] = set()
        self._checked_at: dict[frozenset[str], float] = {}

    def prepare(self, names: list[str], *, guess: str = "", embeds: bool = False) -> None:
        library = self._library
        if not names and guess in library.registry.inventory().known:
            self.widen_scope([guess])
            names = [guess] if guess in library.scope() else []
        self.widen_scope(names)
        checked_at = self._checked_at.get(frozenset(names))
        if checked_at is None or time.monotonic() - checked_at > _RECHECK_SECONDS:
            provide(library.runner, names, self._watcher)
            self._checked_at[frozenset(names)] = time.monotonic()
        if checked_at is None:
            leave_rest_running(library.runner, names)
            if not (names or self._names_package):
                self._await_installed(self._package_ids(), time.monotonic() + _BRIEF_SECONDS)
        self.shortfall = ""
        if not names and (missing := library.registry.inventory().missing):
            cause = library.runner.status().last_error or "`anydocs update` fetches or builds them."
            self.shortfall = f"Not here yet: {', '.join(missing)}. {cause}"
        if embeds:
            self._preload_model(names)

    def prepare_packages(self, source_ids: list[str]) -> None:
        self._names_package = bool(source_ids)
        if absent := self._absent_packages(source_ids):
            provide(self._library.runner, [source.id for source in absent], self._watcher)

    def complete(self, sources: list[KnownSource]) -> None:
        for source in sources:
            provide_whole(self._library.runner, source, self._watcher)

    def note_searched(self, source_ids: list[str]) -> None:
        if self.packages.mark_searched(source_ids):
            leave_rest_running(self._library.runner, source_ids)

    def widen_scope(self, names: Iterable[str]) -> None:
        if self._library.settings.sources:
            return
        for name in names:
            if name not in self._included and name not in self._library.scope():
                self._included.add(name)
                self._library.registry.include(name)


class InBackground(Supply):
    """Keeps the whole scope here and fresh. A call waits a few seconds at most for a source that is on its way."""

    def __init__(self, library: Library) -> None:
        super().__init__(library, one_off=False)
        self._started_at = time.monotonic()
        self._background = Background(library.runner)
        self._background.start()
        self._preload_model([], delay=_HANDSHAKE_SECONDS)

    def prepare(self, names: list[str], *, guess: str = "", embeds: bool = False) -> None:
        if embeds and self._embedder:
            self._embedder.hurry()
        names = names or [guess]
        deadline = time.monotonic() + self._background.wait_seconds(names)
        while time.monotonic() < deadline and self._background.wait_seconds(names):
            time.sleep(_POLL_SECONDS)

    def prepare_packages(self, source_ids: list[str]) -> None:
        if absent := self._absent_packages(source_ids):
            self._background.ask_for([source.key for source in absent])
            self._await_installed(source_ids, time.monotonic() + WAIT_SECONDS)
        elif not source_ids and self._absent_packages(self._package_ids()):
            self._background.ask_for([])
            self._await_installed(self._package_ids(), self._started_at + _BRIEF_SECONDS)

    def complete(self, sources: list[KnownSource]) -> None:
        """What takes too long goes on behind the reply."""
        self._background.ask_for([source.key for source in sources])
        ids = [source.id for source in sources]
        _wait_while(
            lambda: bool(ids) and any(map(is_stage, self._library.runner.due(ids))), time.monotonic() + _FETCH_SECONDS
        )

    def note_searched(self, source_ids: list[str]) -> None:
        if self.packages.mark_searched(source_ids):
            self._background.rouse()

    def await_scope(self) -> None:
        deadline = time.monotonic() + _FIRST_LISTING_SECONDS
        while self._background.awaits_listing() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self._background.stop()
        super().close()


def _wait_while(condition: Callable[[], bool], deadline: float) -> None:
    while time.monotonic() < deadline and condition():
        time.sleep(_PACKAGE_POLL_SECONDS)
