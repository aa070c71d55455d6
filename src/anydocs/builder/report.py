"""What became of one source in a build."""

from dataclasses import dataclass, field
from typing import Protocol

from anydocs.index.changes import Changes
from anydocs.release.manifest import Entry


@dataclass
class Report:
    id: str
    entry: Entry | None = None  # after a failure, the last good one
    error: str = ""
    changes: Changes = field(default_factory=Changes)
    notes: list[str] = field(default_factory=list)  # pages that went or failed, and other things to know
    seconds: float = 0


class Watcher(Protocol):
    def step(self, source_id: str, stage: str, done: int, total: int) -> None: ...

    def finished(self, report: Report) -> None: ...
