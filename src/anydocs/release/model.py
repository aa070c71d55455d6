"""Getting the model's files into a folder."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from anydocs import files
from anydocs.embedding import MODEL_FILES
from anydocs.errors import ReleaseError
from anydocs.release.manifest import MODEL_ASSETS, Asset
from anydocs.release.packing import verify
from anydocs.release.remote import Progress, Remote


def copy_model(folder: Path, nearby: Iterable[Path]) -> bool:
    """From the first of the `nearby` folders that has sound files. Returns whether `folder` is now complete."""
    places = list(nearby)
    for asset in MODEL_ASSETS:
        if not _sound(folder, asset):
            if (origin := next((place for place in places if _sound(place, asset)), None)) is None:
                return False
            with files.replacing(folder / asset.name) as draft:
                shutil.copyfile(origin / asset.name, draft)
    return True


def download_model(folder: Path, release: Remote | None, progress: Progress | None = None) -> None:
    """From the release, or with none from the model's publisher. Raises ReleaseError or OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for asset, file in zip(MODEL_ASSETS, MODEL_FILES, strict=True):
            if _sound(folder, asset):
                continue
            if release:
                release.download(asset, folder / asset.name, progress)
            else:
                with closing(Remote(file.url)) as publisher:
                    publisher.download(asset, folder / asset.name, progress, url=file.url)


def _sound(folder: Path, asset: Asset) -> bool:
    try:
        verify(folder / asset.name, asset)
    except (OSError, ReleaseError):
        return False
    return True
