"""The downloaded part of one release URL. A source is served only once its pointer names a whole, checked file."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs import files
from anydocs.errors import ReleaseError
from anydocs.index.summary import FORMAT
from anydocs.release import manifest
from anydocs.release.manifest import Entry, Manifest

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from anydocs.release.remote import Progress, Remote

_REST_SECONDS = 600
KEEP_SECONDS = 7 * 86400  # another server may still be reading a file that its pointer has left


class ReleaseCache:
    def __init__(self, cache_dir: Path, url: str) -> None:
        self.url = url
        self.folder = cache_dir / "releases" / f"{hashlib.sha256(url.encode()).hexdigest()[:16]}-{FORMAT}"
        self.pointers = self.folder / "pointers"
        self.manifest_file = self.folder / manifest.NAME

    def manifest(self) -> Manifest | None:
        try:
            return Manifest.read(self.folder) if self.manifest_file.is_file() else None
        except ReleaseError:
            return None

    def age(self) -> float:
        """Seconds since the manifest was fetched."""
        return files.age(self.manifest_file)

    def record_attempt(self, *, failed: bool) -> None:
        with suppress(OSError):
            if failed:
                files.write_text(self.folder / "failed", "")
            else:
                files.discard(self.folder / "failed")

    def failed_lately(self) -> bool:
        """So that one command after another need not wait for a host that is down."""
        return files.age(self.folder / "failed") < _REST_SECONDS

    def entries(self) -> dict[str, Entry]:
        """The sources that are here, whole."""
        found = (self.entry(pointer.stem) for pointer in sorted(self.pointers.glob("*.json")))
        return {entry.summary.id: entry for entry in found if entry}

    def entry(self, source_id: str) -> Entry | None:
        try:
            entry = Entry.from_json(json.loads((self.pointers / f"{source_id}.json").read_bytes()))
            return entry if (self.folder / entry.index_name).stat().st_size == entry.unpacked_size else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def fetch_manifest(self, remote: "Remote", *, max_age: float, patience: float = -1) -> Manifest:
        """Of servers that start together, one fetches it. Raises ReleaseError or OSError, and then keeps the old."""
        with self._lock(manifest.NAME).acquire(timeout=patience):
            if self.age() >= max_age or (current := self.manifest()) is None:
                current = remote.manifest()
                current.write(self.folder)
            return current

    def fetch(self, remote: "Remote", entry: Entry, progress: "Progress | None", *, force: bool = False) -> bool:
        """Download, hash, unpack, rename, and only then move the pointer. Returns whether anything changed."""
        from anydocs.release.packing import unpack

        with self._lock(entry.summary.id):
            before = self.entry(entry.summary.id)
            if before and before.index_name == entry.index_name and not force:
                return False
            for draft in self.folder.glob(f".{entry.summary.id}-{'?' * 16}.db*.part"):  # left by a kill
                files.discard(draft)
            packed = self.folder / entry.packed.name
            try:
                remote.download(entry.packed, packed, progress)
                unpack(packed, entry, self.folder / entry.index_name)
            finally:
                files.discard(packed)
            if before:
                with suppress(OSError):
                    os.utime(self.folder / before.index_name)  # its week starts now
            files.write_text(self.pointers / f"{entry.summary.id}.json", json.dumps(entry.to_json()))
            return True

    def forget(self, source_ids: Iterable[str]) -> None:
        for source_id in source_ids:
            files.discard(self.pointers / f"{source_id}.json")

    def prune(self) -> None:
        named = {entry.index_name for entry in self.entries().values()}
        for file in self.folder.iterdir():
            ours = manifest.INDEX_NAME.fullmatch(file.name) or files.DRAFT.fullmatch(file.name)
            if ours and file.name not in named and files.age(file) > KEEP_SECONDS:
                files.discard(file)

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        (self.folder / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "locks" / f"{name}.lock")
