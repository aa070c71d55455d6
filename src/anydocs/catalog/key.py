"""What tells one source from all others on this machine, whatever id it is served under."""

import hashlib
import re
from dataclasses import dataclass
from typing import Self

_PLACE_CHARS = 16
_MAX_ID_CHARS = 64


@dataclass(frozen=True, slots=True, order=True)
class SourceKey:
    origin: str  # the provider that gets it
    name: str  # unique within that origin

    @classmethod
    def within(cls, origin: str, place: str, name: str) -> Self:
        """For an origin that can be at several places, such as releases' URLs."""
        return cls(origin, f"{name}.{short_hash(place)}")

    def __str__(self) -> str:
        return f"{self.origin}:{self.name}"


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:_PLACE_CHARS]


def id_from(name: str, *, prefix: str) -> str:
    """A valid source id. `prefix` goes before a name that does not start with a letter."""
    words = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return (words if words[:1].isalpha() else f"{prefix}-{words}")[:_MAX_ID_CHARS]
