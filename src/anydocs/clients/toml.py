"""Setting one value in TOML, with its comments kept. The same two functions as for JSON."""

from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def loads(text: str) -> Any:
    """Raises ValueError."""
    return _document(text).unwrap()


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    document = _document(text)
    table: Any = document
    for depth, key in enumerate(path[:-1]):
        if key not in table:
            inline = key == "env" or isinstance(table, InlineTable)
            table[key] = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=depth == 0)
        table = table[key]
        if not isinstance(table, dict):
            raise ValueError(f"{key} is not a table")
    if table.get(path[-1]) == value:
        return text
    table[path[-1]] = value
    written = "\ufeff" * text.startswith("\ufeff") + tomlkit.dumps(document)
    return written.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else written


def _document(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff"))
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from error
