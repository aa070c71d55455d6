"""Setting or removing one value in TOML, with its comments kept. The same functions as for JSON."""

from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def loads(text: str) -> Any:
    """Raises ValueError."""
    return _document(text).unwrap()


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    document = _document(text)
    servers = document.get(path[0], {})
    if isinstance(servers, dict) and not isinstance(servers, InlineTable) and path[1] not in servers:
        # At the end, where it can take no other table's keys or comments. tomlkit would put it beside its siblings.
        gap = ""
        if text.strip():
            gap = "\n" if text.endswith("\n") else "\n\n"
        document = _document(f"{text}{gap}[{path[0]}.{path[1]}]\n")
    table: Any = document
    for key in path[:-1]:
        if key not in table:
            table[key] = tomlkit.inline_table()
        table = table[key]
        if not isinstance(table, dict):
            raise ValueError(f"{key} is not a table")
    if table.get(path[-1]) == value:
        return text
    table[path[-1]] = value
    return _written_like(text, document)


def without(text: str, path: Sequence[str]) -> str:
    document = _document(text)
    table: Any = document
    for key in path[:-1]:
        table = table[key]
    del table[path[-1]]
    return _written_like(text, document)


def _written_like(text: str, document: tomlkit.TOMLDocument) -> str:
    written = tomlkit.dumps(document)
    if text.startswith("\ufeff"):
        written = "\ufeff" + written
    return written.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else written


def _document(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff"))
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from error
