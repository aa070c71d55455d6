"""A folder that `anydocs-build` wrote: ANYDOCS_INDEX, or else `build/` in the checkout that the code runs from."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from anydocs.builder.report import Report
from anydocs.catalog.key import SourceKey
from anydocs.errors import ConfigError, ReleaseError
from anydocs.index.summary import FORMAT
from anydocs.release import manifest
from anydocs.release.manifest import Manifest, PackedEntry
from anydocs.settings import checkout_build
from anydocs.store.store import Pointer
from anydocs.sync.plan import Need, Reach
from anydocs.sync.providers.base import Task
from anydocs.sync.providers.installing import InstallingProvider
from anydocs.sync.source import KnownSource, Wanted


class BuildFolderProvider(InstallingProvider):
    """An index is served where it lies. One that is only there packed, or in an earlier format, goes to the store."""

    origin = "build"
    title = "build folder"

    _manifest = Manifest()

    @cached_property
    def folder(self) -> Path:
        folder = self.settings.index or checkout_build()
        assert folder
        return folder

    def applies(self) -> bool:
        return bool(self.settings.index or checkout_build())

    def watched(self) -> list[Path]:
        return [*super().watched(), self.folder / manifest.NAME]

    def sources(self) -> list[KnownSource]:
        """Raises ConfigError or ReleaseError only for ANYDOCS_INDEX, which has nothing to fall back on."""
        try:
            self._manifest = Manifest.read(self.folder)
        except ReleaseError:
            if self.settings.index:
                raise
            return []
        entries = self._manifest.entries.values()
        if self.settings.index and not entries:
            cause = " ".join(self._manifest.errors.values()) or "It has no manifest.json with a source."
            raise ConfigError(f"ANYDOCS_INDEX is {self.folder}, which holds no index. {cause}")
        all_optional = bool(self.settings.index) and all(entry.label.optional for entry in entries)
        sources = [self._source(entry, default=all_optional or not entry.label.optional) for entry in entries]
        sources = [replace(source, history=self.folder / manifest.history_name(source.id)) for source in sources]
        return sources + [self.unreadable(name, error) for name, error in self._manifest.errors.items()]

    def key(self, source_id: str) -> SourceKey:
        return SourceKey.within(self.origin, str(self.folder), source_id)

    def needs(self, wanted: Wanted) -> list[Need]:
        entries = self._manifest.entries
        return [
            Need(key=source.key, reach=Reach.FILES, fingerprint=entries[source.id].fingerprint)
            for source in wanted.of(self.origin)
            if not source.ready and source.id in entries
        ]

    def perform(self, task: Task) -> Report | None:
        assert task.source
        published = self._manifest.entries[task.source.id]
        file = self.folder / published.index.name
        if file.is_file():
            self.store.point(task.source.key, self.converted(published.unpacked, file, task), published.fingerprint)
        else:
            self.install(self.folder / published.packed.name, published, task)
        return None

    def _source(self, entry: PackedEntry, *, default: bool) -> KnownSource:
        key, file = self.key(entry.label.id), self.folder / entry.index.name
        if entry.summary.format == FORMAT and file.is_file():
            return KnownSource(key, entry.label, default, Pointer(entry.unpacked), file)
        source = self.stored(key, entry.label, default=default)
        is_current = source.pointer is not None and source.pointer.fingerprint == entry.fingerprint
        return source if is_current else KnownSource(key, entry.label, default)
