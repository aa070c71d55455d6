"""Reading the files of an untrusted project: inside it, within limits, and with a record of what went wrong."""

import json
import os
import re
import stat
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from anydocs.errors import AnydocsError
from anydocs.ingest.content import decode
from anydocs.ingest.formats.openapi.data import as_dict, as_list, from_yaml
from anydocs.text.safe import printable

MAX_FILE_MB = 32  # the locks of the largest monorepos have a few
_MAX_PROBLEMS = 50
_MAX_CAUSE_CHARS = 200
_CONFLICT = re.compile(r"^<{7} ", re.M)

Table = dict[str, Any]


class Files:
    def __init__(self, root: Path) -> None:
        self.root = root
        # Both are sets that keep their order.
        self.watched: dict[Path, None] = {}
        self.problems: dict[str, None] = {}

    def watch(self, *paths: Path) -> None:
        self.watched.update(dict.fromkeys(paths))

    def report(self, file: Path, cause: str) -> None:
        name = file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else str(file)
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems[printable(f"{name}: {' '.join(cause.split())[:_MAX_CAUSE_CHARS].rstrip('.')}.")] = None
        else:
            self.problems[f"There are more problems than these {_MAX_PROBLEMS}."] = None

    def report_unread(self, lock: Path, others: Iterable[str]) -> None:
        for name in sorted(set(others) - {lock.name}):
            if os.path.lexists(lock.with_name(name)):
                self.report(lock, f"its versions count, and not those of {name} beside it")

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """A failure inside ends the block and becomes a problem of that file."""
        try:
            yield
        except RecursionError:
            self.report(file, "cannot be read: it is nested too deeply")
        except OSError as error:
            self.report(file, f"cannot be read: {error.strerror or error}")
        except (ValueError, yaml.YAMLError, AnydocsError) as error:
            self.report(file, f"cannot be read: {error}")

    def inside(self, folder: Path, relative: str) -> Path | None:
        """The path that a file of the project names, unless it leaves the project."""
        path = Path(os.path.normpath(folder / relative))
        if "\0" in relative or not path.is_relative_to(self.root):
            return None
        return path if Path(os.path.realpath(path)).is_relative_to(self.root) else None

    def text(self, file: Path) -> str:
        """Raises what `reading` catches."""
        if self.inside(file, ".") is None:
            raise ValueError("it is a link that leads out of the project")
        self.watch(file)
        text = read_text(file)
        if conflict := _CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            raise ValueError(f"it has an unresolved merge conflict at line {line}")
        return text

    def optional(self, file: Path, parse: Callable[[str], Table]) -> Table:
        """Empty if the file is absent, or cannot be read."""
        if os.path.lexists(file):
            with self.reading(file):
                return parse(self.text(file))
        return {}


def read_text(file: Path) -> str:
    """Raises OSError or ValueError."""
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise ValueError("it is not a regular file")
    if status.st_size > MAX_FILE_MB * 2**20:
        raise ValueError(f"it is larger than the limit of {MAX_FILE_MB} MB")
    return decode(file.read_bytes())


def parse_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from error


def parse_json(text: str, loads: Callable[[str], Any] = json.loads) -> Table:
    try:
        return _top(loads(text))
    except ValueError as error:
        raise ValueError(f"it is not valid JSON: {error}") from error


def parse_yaml(text: str) -> Table:
    try:
        return _top(from_yaml(text) or {})
    except (ValueError, yaml.YAMLError) as error:
        raise ValueError(f"it is not valid YAML: {error}") from error


def _top(value: Any) -> Table:
    if not isinstance(value, dict):
        raise ValueError("its top level should have keys and values")
    return value


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = as_dict(value).get(key)
    return value


def table(value: Any, *keys: str) -> Table:
    return as_dict(at(value, *keys))


def tables(value: Any, *keys: str) -> list[Table]:
    return [item for item in as_list(at(value, *keys)) if isinstance(item, dict)]


def string(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return found.strip() if isinstance(found, str) else ""


def strings(value: Any, *keys: str) -> list[str]:
    return [item.strip() for item in as_list(at(value, *keys)) if isinstance(item, str)]


def require(lock: Table, *keys: str) -> None:
    """Raises ValueError unless one of the keys is there, so that another kind of file is not read as an empty lock."""
    if not any(key in lock for key in keys):
        raise ValueError(f"it has no `{keys[0]}`, so it is not a lock file of this kind")
