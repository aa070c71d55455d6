"""Changes to a project's files, held back until all of them are known to be sound."""

import difflib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anydocs import files
from anydocs.clients import toml
from anydocs.clients.known import dig
from anydocs.errors import ConfigError
from anydocs.text import jsonc


@dataclass
class Edit:
    project: Path
    name: str
    before: str
    after: str

    def diff(self) -> str:
        """A patch that gives the very bytes that `apply` writes."""
        before, after = (re.findall(r".*\n|.+", text) for text in (self.before, self.after))
        lines = difflib.unified_diff(before, after, f"a/{self.name}", f"b/{self.name}")
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def apply(self) -> None:
        file = (self.project / self.name).resolve()  # a link stays a link
        with files.replacing(file) as draft:
            draft.touch()
            if file.exists():
                shutil.copymode(file, draft)
            draft.write_bytes(self.after.encode())


class Editor:
    """A project's files, as they are and as they would be."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.edits: dict[Path, Edit] = {}

    def edit(self, name: str) -> Edit:
        file = (self.project / name).resolve()
        if file not in self.edits:
            try:
                text = file.read_bytes().decode() if file.exists() else ""
            except (OSError, UnicodeError) as error:
                raise ConfigError(f"{name} cannot be read as UTF-8 text, so nothing was changed: {error}") from error
            self.edits[file] = Edit(self.project, name, text, text)
        return self.edits[file]

    def config(self, name: str) -> Any:
        try:
            return (toml.loads if name.endswith(".toml") else jsonc.loads)(self.edit(name).after)
        except ValueError as error:
            raise ConfigError(f"{name} cannot be parsed: {error}. Nothing was changed.") from error

    def set(self, name: str, values: dict[tuple[str, ...], Any]) -> None:
        """A value of None removes its key, which must be there."""
        syntax = toml if name.endswith(".toml") else jsonc
        edit, expected = self.edit(name), self.config(name)
        try:
            for path, value in values.items():
                edit.after = (
                    syntax.without(edit.after, path) if value is None else syntax.with_value(edit.after, path, value)
                )
                expected = _with(expected, path, value)
            if self.config(name) != expected:
                raise ValueError("adding it would change the meaning of other lines")
        except ValueError as error:
            raise ConfigError(f"{name} has no place for the entry, so nothing was changed: {error}.") from error

    def add_line(self, name: str, line: str, *, unless: str) -> None:
        edit = self.edit(name)
        if not re.search(unless, edit.after):
            newline = "\r\n" if "\r\n" in edit.after else "\n"
            if edit.after.strip():  # an empty line sets it apart
                edit.after += newline if edit.after.endswith("\n") else newline + newline
            edit.after += line + newline


def _with(config: Any, path: tuple[str, ...], value: Any) -> Any:
    if value is None and len(path) == 1:
        return {key: kept for key, kept in config.items() if key != path[0]}
    if not path:
        return value
    return dig(config, ()) | {path[0]: _with(dig(config, path[:1]), path[1:], value)}
