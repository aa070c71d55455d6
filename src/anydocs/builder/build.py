"""Building sources into a folder that is a complete release."""

import hashlib
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from filelock import FileLock

import anydocs
from anydocs import embedding, files
from anydocs.builder.collect import collect
from anydocs.builder.previous import Previous, manifest_or_empty
from anydocs.builder.report import Report, Watcher
from anydocs.errors import AnydocsError, ConfigError, ReleaseError
from anydocs.index.changes import compare
from anydocs.index.draft import draft_index
from anydocs.index.reader import Index
from anydocs.index.writer import write_index
from anydocs.release import packing
from anydocs.release.manifest import INDEX_NAME, MODEL_ASSETS, Entry, Manifest
from anydocs.release.model import copy_model, download_model
from anydocs.settings import Settings
from anydocs.sources import Source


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
        if source.strategy == "folder" and any(options.out.resolve().is_relative_to(e) for e in source.entry):
            raise ConfigError(f"{source.id} indexes a folder that holds {options.out}, where its index would go.")
    reports = []
    with (
        editing(options.out) as manifest,
        closing(Previous(options.previous or str(options.out), settings)) as previous,
    ):
        embedder = (
            _embedder(options, previous, settings, watcher)
            if options.vectors and any(s.vectors for s in sources)
            else None
        )
        for source in sources:
            report = _SourceBuild(source, options, settings, watcher, embedder).run(previous)
            if report.entry and not (report.error and source.id in manifest.entries):
                manifest.entries[source.id] = report.entry
                manifest.write(options.out)  # at once, so that a kill loses only the source in hand
            watcher.finished(report)
            reports.append(report)
        if keep is not None:
            manifest.entries = {name: entry for name, entry in manifest.entries.items() if name in keep}
        elif options.previous and options.complete:
            for name in previous.manifest.entries.keys() - manifest.entries.keys() - {source.id for source in sources}:
                previous.restore(previous.manifest.entries[name], options.out).close()
                manifest.entries[name] = previous.manifest.entries[name]
        if embedder is None and options.publishable and MODEL_ASSETS[0] in manifest.assets:
            _provide_model(options.out, previous, settings, watcher)
    return reports


@contextmanager
def editing(folder: Path) -> Iterator[Manifest]:
    """A build folder's manifest, under its lock. Afterwards it is written, and files that it does not name go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            manifest = manifest_or_empty(folder)
            yield manifest
            if manifest != manifest_or_empty(folder):
                manifest.write(folder)
            named = {name for entry in manifest.entries.values() for name in (entry.index_name, entry.packed.name)}
            for file in folder.iterdir():
                if files.DRAFT.fullmatch(file.name) or (INDEX_NAME.fullmatch(file.name) and file.name not in named):
                    files.discard(file)
    except OSError as error:
        raise ReleaseError(f"The build folder {folder} cannot be written: {error}.") from error


def _embedder(options: Options, previous: Previous, settings: Settings, watcher: Watcher) -> embedding.Embedder:
    if not embedding.available():
        raise ConfigError("onnxruntime is not installed on this platform; build with --no-vectors.")
    folder = options.out if options.publishable else settings.model_dir
    _provide_model(folder, previous, settings, watcher)
    return embedding.Embedder(folder)


def _provide_model(folder: Path, previous: Previous, settings: Settings, watcher: Watcher) -> None:
    nearby = [settings.model_dir, *filter(None, [previous.folder])]
    if copy_model(folder, nearby):
        return
    release = previous.remote if MODEL_ASSETS[0] in previous.manifest.assets else None
    try:
        if settings.offline and not release:
            raise ReleaseError("ANYDOCS_OFFLINE is set.")
        download_model(
            settings.model_dir, release, lambda _, done, size: watcher.step("model", "downloading", done, size)
        )
    except ReleaseError as error:
        raise ReleaseError(f"The model could not be fetched: {error} --no-vectors builds without it.") from error
    copy_model(folder, nearby)


@dataclass
class _SourceBuild:
    source: Source
    options: Options
    settings: Settings
    watcher: Watcher
    embedder: embedding.Embedder | None

    def run(self, previous: Previous) -> Report:
        started = time.perf_counter()
        report = Report(self.source.id)
        with ExitStack() as stack:
            old = None
            if entry := previous.manifest.entries.get(self.source.id):
                try:
                    old = stack.enter_context(closing(previous.restore(entry, self.options.out)))
                    report.entry = entry
                except (AnydocsError, OSError) as error:
                    report.notes.append(f"the previous index was not used: {error}")
            try:
                report.entry = self._entry(old, report)
            except (AnydocsError, OSError) as error:
                report.error = str(error).rstrip(".")
            except Exception as error:  # one site's oddity must not cost the other sources their build
                report.error = f"an unexpected {type(error).__name__}: {error}"
        report.seconds = time.perf_counter() - started
        return report

    def _entry(self, old: Index | None, report: Report) -> Entry:
        last, force = report.entry, self.options.force
        recipe = hashlib.sha256((_parser_hash() + self.source.model_dump_json()).encode()).hexdigest()[:16]
        same_recipe = last is not None and last.recipe == recipe and not force
        known = old.validators() if old else {}
        pages = collect(
            self.source, old, conditional=same_recipe, settings=self.settings, report=report, watcher=self.watcher
        )
        vectors = self.embedder is not None and self.source.vectors
        if (
            last
            and same_recipe
            and not pages.fetched
            and pages.kept == known.keys()
            and last.summary.vectors == vectors
        ):
            return last
        # Handed over one at a time, so that a large source is not held twice.
        fetched = (pages.fetched.popitem()[1] for _ in range(len(pages.fetched)))
        kept = map(old.load_page, pages.kept) if old else ()
        draft = draft_index(self.source, chain(fetched, kept), vectors=vectors)
        same_digest = last is not None and last.summary.digest == draft.digest
        if last and same_digest and not force:
            return replace(last, recipe=recipe)
        file = self.options.out / f"{self.source.id}-{draft.digest}.db"
        try:
            with files.replacing(file) as target:
                summary = write_index(
                    target,
                    draft,
                    embedder=self.embedder,
                    previous=None if force else old,
                    changed_at=last.summary.changed_at if last and same_digest else "",
                    progress=self._progress("embedding"),
                )
                with closing(Index(target)) as new:
                    report.changes = compare(old, new)
                if old:
                    old.close()  # Windows cannot replace an open file
        except files.InUseError:
            if not (last and same_digest):
                raise
            report.notes.append("the index file is in use and already holds these pages, so it was kept")
            return replace(last, recipe=recipe)
        del draft  # packing needs memory of its own
        self._progress("packing")(0, 0)
        return Entry(summary, packing.pack(file), file.stat().st_size, recipe)

    def _progress(self, stage: str) -> Callable[[int, int], None]:
        return lambda done, total: self.watcher.step(self.source.id, stage, done, total)


@cache
def _parser_hash() -> str:
    """A page that answers 304 is not parsed again, so a change to the parser must make the builder fetch anew."""
    package = Path(anydocs.__file__).parent
    code = sorted(file for part in ("text", "ingest", "index") for file in (package / part).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()
