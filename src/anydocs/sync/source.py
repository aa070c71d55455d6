"""A source that some provider offers, and what is held of it."""

from dataclasses import dataclass
from pathlib import Path

from anydocs.catalog.key import SourceKey
from anydocs.catalog.label import Label
from anydocs.index.summary import Summary
from anydocs.store.store import Pointer
from anydocs.sync.pins import Pin

_NOTHING_HELD = Summary()


@dataclass(frozen=True)
class KnownSource:
    key: SourceKey
    label: Label
    default: bool  # served when nothing names the sources
    pointer: Pointer | None = None  # None until its index is on this machine
    file: Path | None = None
    wants_vectors: bool = False  # it is built on this machine, and its spec asks for them
    private: bool = False  # the user's own, which a shared server leaves out unless it is named
    error: str = ""  # why its description cannot be read
    pin: Pin | None = None  # of a package
    aside: bool = False  # only a call that names it gets it
    absence: str = ""  # why it cannot be had, where that is known without trying
    site: str = ""  # the id of the source that stands in for a package's guide
    history: Path | None = None  # where its history is, once it has one

    @property
    def id(self) -> str:
        return self.label.id

    @property
    def ready(self) -> bool:
        return self.pointer is not None

    @property
    def summary(self) -> Summary:
        return self.pointer.entry.summary if self.pointer else _NOTHING_HELD


@dataclass(frozen=True)
class Wanted:
    """What is to be here and fresh."""

    sources: tuple[KnownSource, ...]
    open_ended: bool = False  # and whatever else an origin turns out to list

    def of(self, *origins: str) -> list[KnownSource]:
        return [source for source in self.sources if source.key.origin in origins]
