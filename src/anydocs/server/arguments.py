"""A tool's arguments as models really send them: numbers in quotes, nulls, and names that are nearly right."""

import re
from collections.abc import Mapping
from typing import Any

from anydocs.errors import RequestError
from anydocs.text.links import loose_key

_OTHER_NAMES = {
    "query": ("q", "question", "search", "keywords", "topic", "text"),
    "question": ("q", "query"),
    "path": ("ref", "url", "uri", "id", "doc", "file"),
    "pattern": ("regex", "query", "q"),
    "source": ("library", "libraryname", "product"),
    "limit": ("k", "topk", "n", "count", "maxresults"),
    "section": ("anchor", "heading"),
    "prefix": ("path", "folder"),
    "text": ("content",),
}
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def read_arguments(
    tool: str, given: Mapping[str, Any], types: Mapping[str, type], required: tuple[str, ...]
) -> dict[str, Any]:
    """Raises RequestError, naming the valid arguments."""
    arguments = {}
    for key, value in sorted(given.items(), key=lambda item: item[0] in types):  # an exact name has the last word
        if value is None or value == "":
            continue
        name = key if key in types else _meant(key, types)
        if name is None:
            raise RequestError(f"{tool} has no argument {key[:60]!r}. It takes: {', '.join(types) or 'none'}.")
        arguments[name] = _converted(name, value, types[name])
    if missing := [name for name in required if name not in arguments]:
        raise RequestError(f"{tool} needs `{missing[0]}`, which is missing or empty.")
    return arguments


def _meant(key: str, types: Mapping[str, type]) -> str | None:
    loose = loose_key(key)
    fitting = [name for name in types if loose_key(name) in loose or loose in _OTHER_NAMES.get(name, ())]
    return fitting[0] if len(fitting) == 1 else None


def _converted(name: str, value: Any, kind: type) -> Any:
    text = str(value).strip().lower() if kind is not str else ""
    if kind is str and isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value).encode(errors="replace").decode()
    if kind is int and re.fullmatch(r"-?[0-9]{1,9}(?:\.0)?", text):
        return int(float(text))
    if kind is bool and text in _TRUTH:
        return _TRUTH[text]
    expected = {str: "text", int: "a whole number", bool: "true or false"}[kind]
    raise RequestError(f"`{name}` must be {expected}, not {str(value)[:60]!r}.")
