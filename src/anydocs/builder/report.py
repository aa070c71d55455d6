"""What became of one source in a build or a download, and who is told along the way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from anydocs.index.changes import Changes
from anydocs.index.entry import Entry

DOWNLOADING = "downloading"  # the stage whose counts are bytes


@dataclass
class Report:
    id: str
    entry: Entry | None = None  # after a failure, the last good one
    error: str = ""
    changes: Changes | None = None  # None where the origin had nothing newer
    notes: list[str] = field(default_factory=list)  # pages that went or failed, and other things to know
    seconds: float = 0
    optional: bool = False  # all works without it, so its failure is no fault

    @property
    def headline(self) -> str:
        """Of a success."""
        assert self.entry
        return f"{self.entry.summary.pages:,} pages ({self.changes or 'up to date'})"

    @property
    def failure_sentence(self) -> str:
        """An error is a sentence of its own, or the clause that says why a source failed."""
        return self.error if self.error.endswith(".") else f"{self.id} could not be built: {self.error}."


class Watcher(Protocol):
    def step(self, name: str, stage: str, done: int, total: int) -> None: ...

    def finished(self, report: Report) -> None: ...


def download_progress(watcher: Watcher) -> Callable[[str, int, int], None]:
    return lambda name, done, size: watcher.step(name, DOWNLOADING, done, size)
