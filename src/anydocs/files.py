"""Writing a file so that a reader, a crash or a full disk never meets half of it."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = re.compile(r"\..+\.[0-9a-f]{8}\.part")


class InUseError(PermissionError):
    """A file could not be replaced, and is as it was."""


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` only if the block ends well."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.part")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _move_into_place(draft, file)
    finally:
        discard(draft)


def _move_into_place(draft: Path, file: Path) -> None:
    """Windows refuses to replace a file that a server has open. One that has the same bytes need not be."""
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
