"""What is known of a source without opening its index."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Summary:
    """Stored in the index and repeated in the manifest. Before a first download only the YAML's part is filled."""

    id: str
    title: str
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    base_url: str = ""
    optional: bool = False
    pages: int = 0
    passages: int = 0
    versions: tuple[str, ...] = ()  # the current one first
    locales: tuple[str, ...] = ()  # the default one first
    vectors: bool = False
    digest: str = ""
    changed_at: str = ""  # ISO 8601, UTC

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """Other keys are ignored. Raises TypeError for a missing key or a value of the wrong type."""
        known = {field.name: field.default for field in fields(cls)} | {"id": "", "title": ""}
        found = {name: tuple(v) if isinstance(v := values[name], list) else v for name in known if name in values}
        for name, value in found.items():
            texts = not isinstance(value, tuple) or all(isinstance(item, str) for item in value)
            if type(value) is not type(known[name]) or not texts:
                raise TypeError(f"{name} is {value!r}")
        return cls(**found)  # type: ignore[arg-type]
