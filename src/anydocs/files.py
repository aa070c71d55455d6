"""Writing a file so that a reader, a crash or a full disk never meets half of it."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = re.compile(r"\..+\.[0-9a-f]{8}\.part")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` only if the block ends well."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.part")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    finally:
        discard(draft)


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
