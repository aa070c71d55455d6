"""Reading a frozen dataclass back from the JSON that it was written as."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any, TypeVar

Record = TypeVar("Record")


def from_json(kind: type[Record], values: Mapping[str, Any]) -> Record:
    """Other keys are ignored. Raises TypeError for a missing key or a value of the wrong type.

    A field has the type of its default: text where there is none, and texts for a tuple.
    """
    found = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name not in values:
            continue
        value = values[field.name]
        expected = str if field.default is MISSING else type(field.default)
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        if type(value) is not expected:
            raise TypeError(f"{field.name} is {value!r}")
        found[field.name] = value
    return kind(**found)
