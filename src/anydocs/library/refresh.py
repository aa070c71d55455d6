"""Getting what is missing and renewing what is old, beside the calls and never in their way."""

from __future__ import annotations

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs import embedding, files
from anydocs.library.builds import ATTEMPT, DAY, HOUR, build_unattended
from anydocs.library.library import Library
from anydocs.library.stock import LOCAL, OWN, RELEASE, catalogue
from anydocs.settings import packaged

if TYPE_CHECKING:
    from anydocs.release.remote import Progress
    from anydocs.release.sync import Synced

PATIENCE_SECONDS = 5  # how long a call waits for its index
_QUIET_START_SECONDS = 2
_RETRY_SECONDS = 15


class Refresher:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.no_release = library.release is None
        self._settings = library.settings
        self._wake = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._started = self._ended = time.monotonic() - _RETRY_SECONDS
        self._activity = ""
        library.busy = lambda: self._activity
        if self._settings.offline and self.missing():
            library.trouble = "ANYDOCS_OFFLINE is set, so nothing is downloaded."

    def start(self) -> None:
        if not self._settings.index:
            if self.lacks_anything():
                self._begin()
            threading.Thread(target=self._keep_fresh, name="refresh", daemon=True).start()

    def patience(self, source: str) -> float:
        """How long a call on that source, or on all, should wait for work in hand. It may set that work off."""
        scope = self.library.snapshot()
        needed = [name for name in ([source] if source in scope.sources else scope.sources) if name not in scope.ready]
        if (
            needed
            and self._idle.is_set()
            and time.monotonic() - self._ended > _RETRY_SECONDS
            and not self._settings.index
        ):
            self._begin()
            self._wake.set()
        if self._idle.is_set() or not (needed or self._lacks_model()):
            return 0
        if needed and (source or not scope.ready):
            return PATIENCE_SECONDS
        return max(0, self._started + PATIENCE_SECONDS - time.monotonic())  # there is something to answer from

    def awaits_first_manifest(self) -> bool:
        """Whether the sources in scope are still a guess: a release of the user's own may have any."""
        release, settings = self.library.release, self._settings
        guessed = (
            bool(settings.release_url)
            and not settings.sources
            and release is not None
            and not release.manifest_file.exists()
        )
        return guessed and not self._idle.is_set()

    def missing(self, *origins: str) -> list[str]:
        return [
            n for n, held in self.library.scope().items() if not held.ready and (held.origin in origins or not origins)
        ]

    def max_age(self, *, starting: bool) -> float:
        """How old the manifest may be before it is fetched again."""
        sync = self._settings.sync
        return sync if isinstance(sync, int) else float("inf") if sync == "manual" else HOUR if starting else DAY

    def is_due(self, max_age: float) -> bool:
        """Whether a download could bring anything."""
        release = self.library.release
        served = {name: held for name, held in self.library.scope().items() if held.origin in (RELEASE, LOCAL)}
        if self._settings.offline or release is None or not (served or release.manifest() is None):
            return False
        if self.missing(RELEASE) or self._lacks_model():
            return True
        manifest = release.manifest()
        latest = manifest.entries if manifest else {}
        behind = any(h.entry and n in latest and h.entry.index_name != latest[n].index_name for n, h in served.items())
        return max_age != float("inf") and (behind or release.age() >= max_age)

    def download(
        self, *, max_age: float, progress: Progress | None = None, only: tuple[str, ...] = (), force: bool = False
    ) -> Synced:
        from anydocs.release.sync import Synced, sync

        release = self.library.release
        if release is None or self._settings.offline:
            return Synced()

        def wanted() -> list[str]:
            names = [name for name, held in self.library.scope().items() if held.origin in (RELEASE, LOCAL)]
            return [name for name in names if name in only or not only]

        synced = sync(release, self._settings, wanted, max_age=max_age, progress=progress or self._report, force=force)
        self.no_release = synced.no_release and not self._settings.release_url and not release.entries()
        release.record_attempt(failed=bool(synced.errors))
        if not synced.errors and (lacking := [name for name in wanted() if name in self.missing()]):
            synced.errors.append(f"The release at {release.url} has no {', '.join(lacking)}.")
        self.library.trouble = "" if self.no_release else " ".join(dict.fromkeys(synced.errors))
        return synced

    def to_build_locally(self, *, max_age: float) -> list[str]:
        """The catalogue's sources, when there is definitely no release to get them from."""
        if not self.no_release or self._settings.offline or self._settings.index:
            return []
        stale = files.age(self.library.places.local_build / ATTEMPT) >= max(max_age, DAY) and max_age != float("inf")
        scope = self.library.scope()
        return [
            n
            for n, held in scope.items()
            if n in catalogue() and (held.origin == RELEASE or (held.origin == LOCAL and stale))
        ]

    def build_missing(self, *, max_age: float, only: str = "", catalogue_too: bool = True) -> None:
        places = self.library.places
        if own := self.missing(OWN):
            self._build(places.own_sources, places.own_build, own)
        local = [name for name in self.to_build_locally(max_age=max_age) if only in ("", name)]
        if local and catalogue_too:
            self._build(packaged("sources"), places.local_build, local)

    def _keep_fresh(self) -> None:
        starting = True
        if self._idle.is_set():
            self._wake.wait(_QUIET_START_SECONDS)  # a warm start has better things to do than import a downloader
        while True:
            max_age = self.max_age(starting=starting)
            try:
                if self.is_due(max_age):
                    self._begin()
                    self.download(max_age=min(max_age, HOUR) if self.missing(RELEASE) else max_age)
                self.build_missing(max_age=max_age)
            except Exception as error:  # whatever went wrong, the calls must learn of it and the next round must come
                self.library.trouble = f"The refresh failed: {error}"
            self._activity, self._ended, starting = "", time.monotonic(), False
            self._idle.set()
            self._wake.wait(min(max_age, 300 if self.library.trouble else HOUR))
            self._wake.clear()

    def _begin(self) -> None:
        self._started = time.monotonic()
        self._activity = (
            "The download is waiting for the release's host." if self.library.release else "It is being built."
        )
        self._idle.clear()

    def _report(self, name: str, done: int, size: int) -> None:
        self._activity = f"Downloading {name}: {done / 1e6:.1f} of {size / 1e6:.1f} MB."

    def _build(self, sources: Path, out: Path, names: list[str]) -> None:
        self._activity = f"{', '.join(names)} is being indexed on this machine, which can take some minutes."
        self._idle.clear()
        self.library.trouble = " ".join(build_unattended(self.library, sources, out, names))

    def lacks_anything(self) -> bool:
        return bool(self.missing(OWN)) or (not self._settings.offline and bool(self.missing() or self._lacks_model()))

    def _lacks_model(self) -> bool:
        wanted = any(held.summary.vectors and held.origin == RELEASE for held in self.library.scope().values())
        return wanted and embedding.available() and self.library.embedder() is None
