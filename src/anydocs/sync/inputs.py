"""Where a spec's pages come from, and a cheap sign of whether they have changed."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from anydocs.builder.job import recipe_of
from anydocs.catalog.key import short_hash
from anydocs.catalog.spec import Source
from anydocs.catalog.strategies import FolderSource
from anydocs.errors import AnydocsError
from anydocs.index.connections import Database
from anydocs.ingest.formats import DATA_SUFFIXES, SUFFIXES
from anydocs.sync.plan import Reach

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_IGNORE_FILES = (".gitignore", ".git/info/exclude")  # their rules reach into the folders below
_INDEXES_REMEMBERED = 256
_WATCHED_NAMES = (*SUFFIXES, *DATA_SUFFIXES, ".gitignore")


def reach_of(spec: Source) -> Reach:
    if spec.watched_paths:
        return Reach.FILES
    return Reach.LOOPBACK if all(map(_is_on_this_machine, spec.addresses)) else Reach.NETWORK


def fingerprint_of(spec: Source, index_file: Path | None = None) -> str:
    """It changes with the spec, the indexer, each document of a source on disk, and what its last index included."""
    return recipe_of(spec) + stamps_print(spec, index_file)


def stamps_print(spec: Source, index_file: Path | None = None) -> str:
    from anydocs.ingest.git_listing import top_of_tree

    if reach_of(spec) is not Reach.FILES:
        return ""
    stamps = {stamp for path in spec.watched_paths for stamp in _stamps(path)}
    if index_file and isinstance(spec, FolderSource):
        with suppress(AnydocsError, OSError, ValueError):  # the build says what is wrong with the index or the folders
            if names := _consulted(index_file):
                top = top_of_tree(Path(os.path.commonpath([path.resolve() for path in spec.watched_paths])))
                stamps.update(stamp for name in names for stamp in _stamp(f"{top}/{name}"))
    return short_hash(repr(sorted(stamps)))


@lru_cache(_INDEXES_REMEMBERED)  # an index file never changes
def _consulted(index_file: Path) -> frozenset[str]:
    from anydocs.ingest.reading import Reading

    with closing(Database(index_file)) as database:
        rows = database.rows("select distinct last_modified from pages")
    return frozenset(name for (stored,) in rows for name in Reading.parse(stored).consulted)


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
