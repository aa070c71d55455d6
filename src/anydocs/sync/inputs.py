"""Where a spec's pages come from, and a cheap sign of whether they have changed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from anydocs.catalog.key import short_hash
from anydocs.catalog.spec import Source
from anydocs.index.summary import indexer_id
from anydocs.ingest.formats import DATA_SUFFIXES, SUFFIXES
from anydocs.sync.plan import Reach

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_IGNORE_FILES = (".gitignore", ".git/info/exclude")  # their rules reach into the folders below
_WATCHED_NAMES = (*SUFFIXES, *DATA_SUFFIXES, ".gitignore")


def reach_of(spec: Source) -> Reach:
    if spec.watched_paths:
        return Reach.FILES
    return Reach.LOOPBACK if all(map(_is_on_this_machine, spec.addresses)) else Reach.NETWORK


def fingerprint_of(spec: Source) -> str:
    """It changes with the spec, the indexer, and each document of a source that is on disk."""
    return spec_print(spec) + stamps_print(spec)


def spec_print(spec: Source) -> str:
    return short_hash(indexer_id() + spec.model_dump_json())


def stamps_print(spec: Source) -> str:
    if reach_of(spec) is not Reach.FILES:
        return ""
    return short_hash(repr(sorted(stamp for path in spec.watched_paths for stamp in _stamps(path))))


def _is_on_this_machine(address: str) -> bool:
    if Path(address).is_absolute():
        return True
    with suppress(ValueError):
        parts = urlsplit(address)
        return parts.scheme == "file" or bool(_LOOPBACK.fullmatch(parts.hostname or ""))
    return False


def _stamps(top: Path) -> Iterator[tuple[str, int, int, int]]:
    if top.is_file():
        yield from _stamp(str(top))
    for above in (top, *top.parents):
        for name in _IGNORE_FILES:
            yield from _stamp(f"{above}/{name}")
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for name in names:
            if name.lower().endswith(_WATCHED_NAMES):
                yield from _stamp(f"{folder}/{name}")


def _stamp(path: str) -> Iterator[tuple[str, int, int, int]]:
    with suppress(OSError):
        stat = os.stat(path)  # noqa: PTH116 - for each file each second, where pathlib's overhead shows
        # ctime tells of a copy that keeps its date, and of a file that has been made readable.
        yield path, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
