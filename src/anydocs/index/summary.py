"""What an index says of itself. It knows neither its source's id nor any path of the machine that made it."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from anydocs.catalog.holdings import Holdings
from anydocs.embedding import MODEL_ID

FORMAT = 2
_INDEXER_PACKAGES = ("text", "ingest", "index", "packages")


@dataclass(frozen=True, slots=True)
class Summary(Holdings):
    """Stored in the index, and repeated in its entry so that it is known without opening the file."""

    pages: int = 0
    passages: int = 0
    versions: tuple[str, ...] = ()  # the current one first
    locales: tuple[str, ...] = ()  # the default one first
    digest: str = ""  # of all that decided its content
    model: str = ""  # that made its vectors; empty for words only
    indexer: str = ""  # the code that made it
    format: int = FORMAT

    @property
    def vectors(self) -> bool:
        """Those of another model are of no use."""
        return self.model == MODEL_ID


@cache
def indexer_id() -> str:
    """A hash of the code from a file to its index, so that a fix to it reaches users with no new format."""
    package = Path(__file__).resolve().parents[1]
    modules = sorted(file for part in _INDEXER_PACKAGES for file in (package / part).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in modules)).hexdigest()[:16]
