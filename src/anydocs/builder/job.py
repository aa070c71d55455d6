"""What the builder is asked to do. These cross into another process, so they hold plain values only."""

from dataclasses import dataclass
from pathlib import Path

from anydocs.catalog.key import short_hash
from anydocs.catalog.spec import Source
from anydocs.index.entry import Entry
from anydocs.index.summary import indexer_id
from anydocs.settings import Settings


def recipe_of(spec: Source) -> str:
    """It changes with the spec and with the indexer: all that decides what is made of the same files."""
    return short_hash(indexer_id() + spec.model_dump_json())


@dataclass(frozen=True, kw_only=True)
class Job:
    spec: Source
    folder: Path  # where the last index lies, and the new one goes
    settings: Settings
    last: Entry | None = None
    model: Path | None = None  # the model's folder; None for words only
    fetch: bool = True  # otherwise the last index's pages are indexed again
    force: bool = False
    history: Path | None = None  # the file that its differences are added to


@dataclass(frozen=True)
class Conversion:
    entry: Entry  # of an earlier format
    file: Path
    folder: Path  # where the new index goes
