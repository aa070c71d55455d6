"""Adding and removing the user's own sources."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from anydocs import files
from anydocs.builder.job import Job, recipe_of
from anydocs.builder.report import Watcher
from anydocs.catalog.key import SourceKey
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import dump_source, load_source, source_files
from anydocs.errors import ConfigError
from anydocs.index.entry import Entry
from anydocs.settings import MANUAL
from anydocs.store import format_1
from anydocs.store.cleanup import erase
from anydocs.sync.inputs import stamps_print
from anydocs.sync.providers.building import lasting_history
from anydocs.sync.providers.own import OwnProvider
from anydocs.sync.registry import Registry
from anydocs.sync.worker import Worker


def own_key(source_id: str) -> SourceKey:
    return SourceKey(OwnProvider.origin, source_id)


def is_taken(registry: Registry, source_id: str) -> bool:
    """The id of an optional source that the user has not added is free."""
    taken = (MANUAL, *registry.added_ids(), *registry.inventory().errors)
    return source_id in taken or source_file(registry, source_id) is not None


def check_free(registry: Registry, source_id: str) -> None:
    if is_taken(registry, source_id):
        raise ConfigError(
            f"The id {source_id!r} is taken. Choose another with --id, or first `anydocs remove {source_id}`."
        )


def source_file(registry: Registry, source_id: str) -> Path | None:
    for file in source_files(registry.settings.own_sources_dir):
        try:
            if load_source(file).id == source_id:
                return file
        except ConfigError:
            if file.stem.lower() == source_id:
                return file
    return None


def save_source(registry: Registry, spec: Source) -> Path:
    """Hold the source's lock."""
    file = registry.settings.own_sources_dir / f"{spec.id}.yaml"
    if file.exists():
        raise ConfigError(f"{file} exists already, for another source. Choose another id.")
    files.write_text(file, dump_source(spec))
    return file


def add_source(
    registry: Registry, spec: Source, *, model: Path | None, watcher: Watcher, finish: Callable[[Entry], Source]
) -> Path | None:
    """Build it, and only then save what `finish` makes of its spec. Returns the YAML file; None if the build failed.

    One lock covers it all, so that of two adds of one id the second finds it taken.
    """
    key, store, settings = own_key(spec.id), registry.store, registry.settings
    with store.lock(key), closing(Worker(settings.environ, separate=False)) as worker:
        check_free(registry, spec.id)
        stamps = stamps_print(spec)  # first, so that an edit during the build is noticed
        job = Job(spec=spec, folder=store.indexes, settings=settings, model=model)
        report = worker.run("source.build_index", job, watcher)
        watcher.finished(report)
        if report.error or not report.entry:
            return None
        store.forget(key)  # whatever an earlier source of this id left
        file = save_source(registry, finish(report.entry))
        store.point(key, report.entry, recipe_of(load_source(file)) + stamps)
    return file


def remove_source(registry: Registry, source_id: str) -> None:
    """Its YAML, its index and its history. The files that it indexed are never touched."""
    key, store = own_key(source_id), registry.store
    with store.lock(key):
        if file := source_file(registry, source_id):
            file.unlink()
        erase(store, key, source_id)
        files.discard(lasting_history(registry.settings, key))
        if old := format_1.built_index(store.folder / key.origin, source_id):
            old.discard()
