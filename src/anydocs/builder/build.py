"""Building sources into a folder that is a complete release."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from anydocs import embedding, files
from anydocs.builder.job import Job
from anydocs.builder.previous import Previous, manifest_or_empty
from anydocs.builder.report import Report, Watcher, download_progress
from anydocs.builder.source import build_index
from anydocs.catalog.spec import Source
from anydocs.errors import AnydocsError, ConfigError, ReleaseError
from anydocs.index.entry import INDEX_NAME, Entry
from anydocs.release.manifest import Manifest, PackedEntry, history_name
from anydocs.release.packing import pack
from anydocs.settings import Settings
from anydocs.store.model import get_model


@dataclass(frozen=True)
class Options:
    out: Path
    previous: str = ""  # a folder or a release URL; `out` if empty
    vectors: bool = True
    force: bool = False
    publishable: bool = True  # otherwise the model is left in the cache
    complete: bool = True  # the previous build's other sources are carried over


def build(
    sources: Iterable[Source],
    options: Options,
    settings: Settings,
    watcher: Watcher,
    *,
    keep: Collection[str] | None = None,
) -> list[Report]:
    """A source that fails keeps its last good file. With `keep`, entries that it does not name are dropped."""
    sources = list(sources)
    for source in sources:
        if any(options.out.resolve().is_relative_to(path) for path in source.watched_paths):
            raise ConfigError(f"{source.id} indexes a folder that holds {options.out}, where its index would go.")
    reports = []
    with (
        editing(options.out) as manifest,
        closing(Previous(options.previous or str(options.out), settings)) as previous,
    ):
        release = _Release(options, settings, previous, watcher)
        model = release.model() if options.vectors and any(source.vectors for source in sources) else None
        for source in sources:
            report, entry = release.build_source(source, model)
            if entry and not (report.error and source.id in manifest.entries):
                manifest.entries[source.id] = entry
                manifest.list_histories(options.out)
                manifest.write(options.out)  # at once, so that a kill loses only the source in hand
            watcher.finished(report)
            reports.append(report)
        if keep is not None:
            for name in manifest.histories.keys() - set(keep):
                files.discard(options.out / history_name(name))
            manifest.entries = {name: entry for name, entry in manifest.entries.items() if name in keep}
        elif options.previous and options.complete:
            for name in previous.manifest.histories.keys() - manifest.entries.keys() - {s.id for s in sources}:
                previous.fetch_history(name, options.out)
            for name in previous.manifest.entries.keys() - manifest.entries.keys() - {source.id for source in sources}:
                manifest.entries[name] = previous.restore(previous.manifest.entries[name], options.out, watcher)
        if model is None and options.publishable and manifest.has_model:
            release.provide_model(options.out)
    return reports


@contextmanager
def editing(folder: Path) -> Iterator[Manifest]:
    """A build folder's manifest, under its lock. Afterwards it is written, and files that it does not name go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            manifest = manifest_or_empty(folder)
            yield manifest
            manifest.list_histories(folder)
            if manifest != manifest_or_empty(folder):
                manifest.write(folder)
            named = {asset.name for entry in manifest.entries.values() for asset in (entry.index, entry.packed)}
            for file in folder.iterdir():
                if files.DRAFT.fullmatch(file.name) or (INDEX_NAME.fullmatch(file.name) and file.name not in named):
                    files.discard(file)
    except OSError as error:
        raise ReleaseError(f"The build folder {folder} cannot be written: {error}.") from error


@dataclass
class _Release:
    options: Options
    settings: Settings
    previous: Previous
    watcher: Watcher

    def build_source(self, source: Source, model: Path | None) -> tuple[Report, PackedEntry | None]:
        started, out = time.perf_counter(), self.options.out
        last, notes = None, []
        if published := self.previous.manifest.entries.get(source.id):
            try:
                last = self.previous.restore(published, out, self.watcher)
            except (AnydocsError, OSError) as error:
                notes.append(f"the previous index was not used: {error}")
        try:
            self.previous.fetch_history(source.id, out)
        except (AnydocsError, OSError) as error:  # to build on without it would lose it for good
            return Report(source.id, last, error=f"its history could not be fetched: {error}".rstrip(".")), last
        job = Job(
            spec=source,
            folder=out,
            settings=self.settings,
            last=last,
            model=model,
            force=self.options.force,
            history=out / history_name(source.id),
        )
        report = build_index(job, self.watcher)
        report.entry = entry = self._packed(report.entry, last) if report.entry else None
        report.notes[:0] = notes
        report.seconds = time.perf_counter() - started
        return report, entry

    def model(self) -> Path:
        if not embedding.available():
            raise ConfigError("onnxruntime is not installed on this platform; build with --no-vectors.")
        folder = self.options.out if self.options.publishable else self.settings.model_dir
        self.provide_model(folder)
        return folder

    def provide_model(self, folder: Path) -> None:
        previous = self.previous
        release = previous.remote if previous.manifest.has_model else None
        try:
            get_model(
                self.settings,
                folder,
                nearby=filter(None, [previous.folder]),
                release=release,
                from_publisher=release is None,
                progress=download_progress(self.watcher),
            )
        except ReleaseError as error:
            raise ReleaseError(f"The model could not be fetched: {error} --no-vectors builds without it.") from error

    def _packed(self, entry: Entry, last: PackedEntry | None) -> PackedEntry:
        if last and last.index == entry.index:
            return PackedEntry.of(entry, last.packed)
        self.watcher.step(entry.label.id, "packing", 0, 0)
        return PackedEntry.of(entry, pack(self.options.out / entry.index.name))
