"""Writing a file so that a reader, a crash or a full disk never meets half of it."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = re.compile(r"\..+\.[0-9a-f]{8}\.part")
_CLOCK_TICK_SECONDS = 0.05  # two writes this close may leave a folder with the same time stamp


class InUseError(PermissionError):
    """A file could not be replaced, and is as it was."""


@contextmanager
def scratch(folder: Path, name: str = "new") -> Iterator[Path]:
    """A path in `folder` to write to, which is deleted when the block ends unless it has been moved."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{name}.{os.urandom(4).hex()}.part"
    try:
        yield draft
    finally:
        discard(draft)


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` only if the block ends well."""
    with scratch(file.parent, file.name) as draft:
        yield draft
        move_into_place(draft, file)


def move_into_place(draft: Path, file: Path) -> None:
    """Windows refuses to replace a file that a server has open. One that has the same bytes need not be."""
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    try:
        draft.replace(file)
    except PermissionError as error:
        if not file.is_file():
            raise
        if sha256_of(draft) != sha256_of(file):
            raise InUseError(f"{file} is read-only, or open in another program, such as a running server") from error


def write_text(file: Path, text: str) -> None:
    with replacing(file) as draft:
        draft.write_bytes(text.encode())


def discard(file: Path) -> None:
    """Windows refuses to delete a file that a server has open; a later pass gets it."""
    with suppress(OSError):
        file.unlink()


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def age(file: Path) -> float:
    """Seconds since it was written; infinite if it is not there."""
    try:
        return abs(time.time() - file.stat().st_mtime)
    except OSError:
        return float("inf")


def is_repository(folder: Path) -> bool:
    """In a submodule or a linked work tree, `.git` is a file."""
    # Before Python 3.14, pathlib's check raises for a folder that is closed to us.
    return any(map(os.path.isfile, (folder / ".git", folder / ".git" / "HEAD")))


def touch(file: Path) -> None:
    """Only if it is there."""
    with suppress(OSError):
        os.utime(file)


def stamp(path: str) -> object:
    """A value that differs once the file, or the list of a folder's files, has changed."""
    try:
        stat = os.stat(path)  # noqa: PTH116 - on every call's path, where pathlib's overhead shows
    except OSError:
        return None
    now = time.time()
    is_recent = abs(now - stat.st_mtime) < _CLOCK_TICK_SECONDS
    return stat.st_mtime_ns, stat.st_ino, stat.st_size, now if is_recent else 0
