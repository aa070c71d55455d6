"""What reading one file came to, beyond its text. It is stored with the page, for builds that do not read it again."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self


@dataclass(frozen=True)
class Reading:
    """Files go by their names in the tree. It stands in a page's `last_modified`, which a file has no other use for."""

    consulted: list[str] = field(default_factory=list)  # all that were read or looked for
    partials: list[str] = field(default_factory=list)  # those that became its markup
    unresolved: list[str] = field(default_factory=list)  # its includes that failed
    is_fragment: bool = False  # it looks made to be included

    @classmethod
    def parse(cls, stored: str) -> Self:
        return cls(**json.loads(stored)) if stored.startswith("{") else cls()

    def __str__(self) -> str:
        values = {key: value for key, value in asdict(self).items() if value}
        return json.dumps(values) if values else ""
