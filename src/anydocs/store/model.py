"""Finding the model on this machine, and the one way to get it."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs import embedding, files
from anydocs.errors import ReleaseError
from anydocs.release.manifest import MODEL_ASSETS
from anydocs.settings import Settings, checkout_build

if TYPE_CHECKING:
    from anydocs.release.remote import Progress, Remote


def find_model(settings: Settings) -> Path | None:
    """The folder that has it. None also where it cannot run."""
    if not embedding.available():
        return None
    folders = filter(None, (settings.index or checkout_build(), settings.model_dir))
    return next(filter(embedding.has_model, folders), None)


def get_model(
    settings: Settings,
    folder: Path,
    *,
    nearby: Iterable[Path] = (),
    release: Remote | None = None,
    from_publisher: bool = True,
    progress: Progress | None = None,
) -> None:
    """Put sound files in `folder`: from this machine, the release or the publisher. Raises ReleaseError or OSError."""
    from filelock import FileLock

    folders = list(filter(None, (folder, settings.model_dir, settings.index, checkout_build(), *nearby)))
    for number, asset in enumerate(MODEL_ASSETS):
        origin = next((other for other in folders if asset.matches(other / asset.name)), None)
        if origin is None:
            if settings.offline and release is None:  # offline, a release is only ever one on this machine
                raise ReleaseError("ANYDOCS_OFFLINE is set.")
            origin = settings.model_dir  # so that it is downloaded once on a machine
            origin.mkdir(parents=True, exist_ok=True)
            with FileLock(origin / ".lock"):
                if not asset.matches(origin / asset.name):
                    _download(number, origin, release, from_publisher, progress)
        if origin != folder:
            with files.replacing(folder / asset.name) as draft:
                shutil.copyfile(origin / asset.name, draft)


def _download(
    number: int, folder: Path, release: Remote | None, from_publisher: bool, progress: Progress | None
) -> None:
    from anydocs.release.remote import Remote

    asset, url = MODEL_ASSETS[number], embedding.MODEL_FILES[number].url
    if release:
        try:
            release.download(asset, folder / asset.name, progress)
            return
        except ReleaseError:
            if not from_publisher:
                raise
    with closing(Remote(url)) as publisher:
        publisher.download(asset, folder / asset.name, progress, url=url)
