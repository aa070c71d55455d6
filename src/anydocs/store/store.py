"""The cache's index files, and the pointer, lock and last failure of each source.

    indexes/ID-HASH.db      never changed once written; sources with the same content share one
    ORIGIN/NAME.pointer     which file serves the source, and what it was made from
    ORIGIN/NAME.history     a copy of the history that its release has
    failures/HASH.json      the last failed attempt, for backing off
    locks/HASH.lock         held while the source is fetched or built

All of it is derived, so whatever cannot be read counts as absent, and is made again.
"""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from anydocs import files, records
from anydocs.catalog.key import SourceKey, short_hash
from anydocs.catalog.label import Label
from anydocs.index.entry import HASH_CHARS, Entry, parse_entry
from anydocs.index.summary import FORMAT

if TYPE_CHECKING:
    from filelock import BaseFileLock

POINTER_SUFFIX = ".pointer"
HISTORY_SUFFIX = ".history"
_NO_FILE = (FileNotFoundError, NotADirectoryError, IsADirectoryError)
UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, RecursionError, *_NO_FILE)


@dataclass(frozen=True)
class Pointer:
    entry: Entry
    fingerprint: str = ""  # of what the index was made from, in its provider's own terms
    checked_at: float = 0.0  # when its origin was last asked


@dataclass(frozen=True)
class Failure:
    message: str
    fingerprint: str = ""  # of what failed; with another, there is no reason to wait
    count: int = 0  # in a row
    at: float = 0.0


class Store:
    """May be used from any thread and by many processes. Methods that write raise OSError."""

    def __init__(self, cache_dir: Path) -> None:
        self.folder = cache_dir
        self.indexes = cache_dir / "indexes"
        self._failures = cache_dir / "failures"

    def file_of(self, entry: Entry) -> Path:
        return self.indexes / entry.index.name

    def pointer_file(self, key: SourceKey) -> Path:
        return self.folder / key.origin / (quote(key.name, safe="") + POINTER_SUFFIX)

    def pointer_files(self) -> list[Path]:
        return list(self.folder.glob(f"*/*{POINTER_SUFFIX}"))

    def pointer(self, key: SourceKey) -> Pointer | None:
        """None unless it names a file that is here, whole, and of this format."""
        pointer = read_pointer(self.pointer_file(key))
        if pointer is None or pointer.entry.summary.format != FORMAT:
            return None
        try:
            is_whole = self.file_of(pointer.entry).stat().st_size == pointer.entry.index.size
        except FileNotFoundError:
            return None
        return pointer if is_whole else None

    def labels(self, origin: str, *, ending: str = "") -> dict[str, Label]:
        """By id, of the sources of that origin that have a pointer, and whose keys end so."""
        pointers = map(read_pointer, sorted((self.folder / origin).glob(f"*{ending}{POINTER_SUFFIX}")))
        return {pointer.entry.label.id: pointer.entry.label for pointer in pointers if pointer}

    def point(self, key: SourceKey, entry: Entry, fingerprint: str) -> None:
        """Serve the source from the entry's file, which must be in `indexes`. Hold the source's lock."""
        before = self.pointer(key)
        if before is None or before.entry.index != entry.index:
            entry = self._shared(entry)
        values = {"entry": entry.to_json(), "fingerprint": fingerprint, "checked_at": time.time()}
        files.write_text(self.pointer_file(key), json.dumps(values))
        if before:
            files.touch(self.file_of(before.entry))  # its time of grace starts now

    def forget(self, key: SourceKey) -> None:
        files.discard(self.pointer_file(key))
        self.record_failure(key, None)

    def discard_if_damaged(self, entry: Entry) -> bool:
        """Only a wrong hash is damage: a file that cannot be opened just now may be sound. Returns whether it went."""
        file = self.file_of(entry)
        with suppress(OSError):
            if not entry.index.matches(file):
                files.discard(file)
                return True
        return False

    def lock(self, key: SourceKey) -> BaseFileLock:
        from filelock import FileLock

        folder = self.folder / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / f"{short_hash(str(key))}.lock")

    def failure(self, key: SourceKey) -> Failure | None:
        try:
            return records.from_json(Failure, json.loads(self._failure_file(key).read_bytes()))
        except (*UNREADABLE, OSError):
            return None

    def record_failure(self, key: SourceKey, failure: Failure | None) -> None:
        if failure is None:
            files.discard(self._failure_file(key))
        else:
            files.write_text(self._failure_file(key), json.dumps(asdict(failure)))

    def _failure_file(self, key: SourceKey) -> Path:
        return self._failures / f"{short_hash(str(key))}.json"

    def _shared(self, entry: Entry) -> Entry:
        """The entry with the name of an older file of the same content, if there is one. Then its own copy goes."""
        twins = sorted(self.indexes.glob(f"*-{entry.index.sha256[:HASH_CHARS]}.db"), key=files.age, reverse=True)
        for twin in twins:
            if twin.name == entry.index.name:
                break
            if entry.index.matches(twin):
                files.touch(twin)
                files.discard(self.file_of(entry))
                return replace(entry, index=entry.index._replace(name=twin.name))
        return entry


def read_pointer(file: Path) -> Pointer | None:
    """Raises OSError only for a file that is there but cannot be opened."""
    try:
        values = json.loads(file.read_bytes())
        return Pointer(parse_entry(values["entry"]), str(values["fingerprint"]), float(values["checked_at"]))
    except UNREADABLE:
        return None
