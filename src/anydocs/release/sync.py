"""Bringing the cache up to a release."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from anydocs import embedding
from anydocs.errors import ReleaseError
from anydocs.release.cache import ReleaseCache
from anydocs.release.manifest import Manifest
from anydocs.release.model import download_model
from anydocs.release.remote import MissingError, Progress, Remote
from anydocs.settings import Settings


@dataclass
class Synced:
    updated: list[str] = field(default_factory=list)
    current: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    no_release: bool = False  # the repository can be seen, and has never published one


def sync(
    cache: ReleaseCache,
    settings: Settings,
    wanted: Callable[[], Iterable[str]],
    *,
    max_age: float,
    progress: Progress | None,
    force: bool = False,
) -> Synced:
    """`wanted` is asked once the manifest is here, since that can change the scope. One failure stops nothing else."""
    synced = Synced()
    try:
        with closing(Remote(cache.url, token=settings.github_token)) as remote:
            try:
                manifest = cache.fetch_manifest(remote, max_age=max_age)
            except MissingError as error:
                synced.no_release = error.no_releases
                raise
            names = [name for name in wanted() if name in manifest.entries]
            for name in names:
                try:
                    manifest, changed = _fetch(cache, remote, manifest, name, progress, force)
                    (synced.updated if changed else synced.current).append(name)
                except (ReleaseError, OSError) as error:
                    synced.errors.append(_message(error))
            here = cache.entries()
            if embedding.available() and any(here[name].summary.vectors for name in names if name in here):
                download_model(settings.model_dir, remote, progress)
            cache.prune()
    except (ReleaseError, OSError) as error:
        synced.errors.append(_message(error))
    return synced


def _fetch(
    cache: ReleaseCache, remote: Remote, manifest: Manifest, name: str, progress: Progress | None, force: bool
) -> tuple[Manifest, bool]:
    try:
        return manifest, name in manifest.entries and cache.fetch(remote, manifest.entries[name], progress, force=force)
    except MissingError:  # `latest` may have moved since the manifest was read
        newer = cache.fetch_manifest(remote, max_age=0)
        if newer.entries.get(name) in (None, manifest.entries[name]):
            raise
        return newer, cache.fetch(remote, newer.entries[name], progress, force=force)


def _message(error: Exception) -> str:
    return f"The cache cannot be written: {error}." if isinstance(error, OSError) else str(error)
