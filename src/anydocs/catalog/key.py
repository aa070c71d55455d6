"""What tells one source from all others on this machine, whatever id it is served under."""

import hashlib
from dataclasses import dataclass
from typing import Self

_PLACE_CHARS = 16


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
