"""Read-only SQLite files, of which a process keeps only so many open."""

import os
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from anydocs.errors import AnydocsError, DamagedIndexError, UnreadableIndexError

MAX_OPEN = 64  # a quarter of macOS's default limit on open files
_CACHE_KB = 200  # the system's cache serves as well, and is shared
_PRIMARY_CODE = 0xFF  # https://sqlite.org/rescode.html#primary_result_codes_versus_extended_result_codes
# Our statements are fixed, so a plain SQLITE_ERROR means that the file lacks a table or a column.
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

# A connection is either in `_idle` or with the one thread that is using it, so none is closed in use.
# A thread holds one of `_turns` for as long as it has a connection out, so `_busy` never passes MAX_OPEN.
_idle: OrderedDict[object, sqlite3.Connection] = OrderedDict()  # by Database token, least recently used first
_busy = 0
_turns = threading.Semaphore(MAX_OPEN)
_lock = threading.Lock()


class Database:
    """May be used from any thread. It opens its file when needed, and again after it had to make room."""

    def __init__(self, file: Path) -> None:
        self._file = file.absolute()
        self._token = object()
        self._in_use = threading.Lock()

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Raises DamagedIndexError for a missing or corrupt file, and UnreadableIndexError for any other fault."""
        global _busy
        with self._in_use, _turns:
            connection = self._take()
            try:
                connection = connection or _connect(self._file)
                return connection.execute(sql, values).fetchall()
            except (sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
                raise _translated(self._file, error) from error
            finally:
                with _lock:
                    _busy -= 1
                    if connection:
                        _idle[self._token] = connection

    def close(self) -> None:
        with self._in_use:
            self.__del__()

    def __del__(self) -> None:
        # Without `_lock`, which the collector may find held by this very thread. One pop is atomic.
        if connection := _idle.pop(self._token, None):
            connection.close()

    def _take(self) -> sqlite3.Connection | None:
        """Its open connection, or else room for one."""
        global _busy
        with _lock:
            connection = _idle.pop(self._token, None)
            _busy += 1
            while len(_idle) + _busy > MAX_OPEN:
                _idle.popitem(last=False)[1].close()
            return connection


def read_only_uri(file: PurePath) -> str:
    """An absolute path as SQLite wants it. It refuses a host, so a network share's server stays in the path."""
    path = file.as_posix()
    if not path.startswith("/"):  # a drive letter
        path = f"/{path}"
    # immutable: the file never changes once written, so SQLite need not lock or re-check it.
    return f"file://{quote(os.fsencode(path), safe='/:')}?mode=ro&immutable=1"


def damaged(file: Path, cause: object) -> DamagedIndexError:
    return DamagedIndexError(f"The index {file} cannot be read: {cause}. It must be fetched or built again.", file)


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(read_only_uri(file), uri=True, check_same_thread=False)
    try:
        connection.execute(f"pragma cache_size = -{_CACHE_KB}")
    except BaseException:
        connection.close()
        raise
    return connection


def _translated(file: Path, error: Exception) -> AnydocsError:
    if isinstance(error, MemoryError):
        return _unreadable(file, "there is not enough memory")
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:  # not SQLite's own error, but Python's at text that is not UTF-8
        return damaged(file, "some of its text is not UTF-8")
    if code & _PRIMARY_CODE in _DAMAGE_CODES:
        return damaged(file, error)
    try:
        file.open("rb").close()  # SQLite does not say why it cannot open a file, and the system does
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return damaged(file, "the file is missing")
    except OSError as refusal:
        return _unreadable(file, refusal.strerror)
    return _unreadable(file, error)


def _unreadable(file: Path, cause: object) -> UnreadableIndexError:
    return UnreadableIndexError(
        f"The index {file} cannot be read just now: {cause}. The file is kept; remove that cause and try again."
    )
