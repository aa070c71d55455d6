"""What this machine knows of a release: its manifest as last fetched, or that there is none."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

from anydocs import files
from anydocs.catalog.key import SourceKey, short_hash
from anydocs.errors import ReleaseError
from anydocs.release import manifest
from anydocs.release.manifest import Manifest
from anydocs.release.origin import release_url
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.release.remote import Remote

ORIGIN = "release"


class Listing:
    def __init__(self, settings: Settings, url: str) -> None:
        self.url = url
        self.key = SourceKey(ORIGIN, short_hash(url))
        self.folder = settings.cache_dir / "listings" / short_hash(url)
        self.format_1_folder = settings.cache_dir / "releases" / f"{short_hash(url)}-1"
        self._file = self.folder / manifest.NAME
        self._absence = self.folder / "absent"
        self._token = settings.github_token

    def manifest(self) -> Manifest | None:
        """None if it was never fetched, or the copy is damaged."""
        file = self._file if self._file.exists() else self.format_1_folder / manifest.NAME
        try:
            return Manifest.parse(file.read_bytes(), self.url + manifest.NAME)
        except (ReleaseError, FileNotFoundError, NotADirectoryError):
            return None

    def is_absent(self) -> bool:
        """Whether the repository was seen to have no releases at all."""
        return self._absence.exists()

    def age(self) -> float:
        """Seconds since the release's host last answered."""
        return min(files.age(self._file), files.age(self._absence))

    def remote(self, *, timeout: float | None = None) -> Remote:
        from anydocs.release.remote import Remote

        return Remote(self.url, token=self._token, timeout=timeout)

    def fetch(self, *, timeout: float | None = None) -> Manifest:
        """Raises ReleaseError or OSError, and then keeps the old copy."""
        with closing(self.remote(timeout=timeout)) as remote:
            fetched = remote.manifest()
        files.write_text(self._file, fetched.text)
        files.discard(self._absence)
        return fetched

    def record_absence(self) -> None:
        files.write_text(self._absence, "")


def find_listing(settings: Settings) -> Listing | None:
    """None where no release is to be used. Raises ConfigError."""
    url = None if settings.index else release_url(settings)
    return Listing(settings, url) if url else None
