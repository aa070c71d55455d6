"""What every provider does: say which sources it has and what each lacks, and get them. It never decides when."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from anydocs.builder.job import Conversion
from anydocs.builder.report import Report, Watcher
from anydocs.catalog.key import SourceKey
from anydocs.catalog.label import Label
from anydocs.errors import DamagedIndexError
from anydocs.index.entry import Entry
from anydocs.settings import Settings
from anydocs.store.format_1 import OldIndex
from anydocs.store.store import HISTORY_SUFFIX, Store
from anydocs.sync.plan import Action, Need, Policy
from anydocs.sync.project import CurrentProject
from anydocs.sync.source import KnownSource, Wanted
from anydocs.sync.worker import Worker


@dataclass(frozen=True)
class Task:
    """An action, with all that it takes to carry it out. The action's lock is held."""

    action: Action
    source: KnownSource | None  # None for a listing or the model
    policy: Policy
    worker: Worker
    watcher: Watcher


class Provider(ABC):
    origin: ClassVar[str]  # in keys, and the folder of its pointers
    title: ClassVar[str]  # for people
    lasting: ClassVar[bool] = False  # what it got may be gone from its origin, so clean-up leaves it

    def __init__(self, settings: Settings, store: Store, project: CurrentProject) -> None:
        self.settings = settings
        self.store = store
        self.project = project
        self.revision = 0  # raised on finding a change to `sources` that `watched` does not show

    def applies(self) -> bool:
        """ANYDOCS_INDEX is served with nothing beside it."""
        return not self.settings.index

    def watched(self) -> list[Path]:
        """`sources` gives the same until the time stamp of one of these changes."""
        return [self.store.folder / self.origin]

    def stamp(self) -> object:
        return self.revision

    def sources(self) -> list[KnownSource]:
        return []

    def sources_beside(self, taken: Collection[str]) -> list[KnownSource]:
        """Those that choose their ids last, so that they take over none that is in scope."""
        return []

    def notices(self) -> list[str]:
        """What is wrong with its list of sources, though all else works."""
        return []

    @abstractmethod
    def needs(self, wanted: Wanted) -> list[Need]:
        """`wanted` has the sources of all providers."""

    @abstractmethod
    def perform(self, task: Task) -> Report | None:
        """The report of a source, and None for anything else. Raises AnydocsError or OSError."""

    def activity(self, name: str) -> str:
        """What a call that has to wait is told."""
        return f"{name} is being indexed on this machine, which can take some minutes."

    def key(self, source_id: str) -> SourceKey:
        return SourceKey(self.origin, source_id)

    def unreadable(self, source_id: str, error: str) -> KnownSource:
        return KnownSource(self.key(source_id), Label(source_id, source_id), default=False, error=error)

    def stored(self, key: SourceKey, label: Label, *, default: bool) -> KnownSource:
        """The source with what the store holds of it, and under the label that it was stored with."""
        pointer = self.store.pointer(key)
        if pointer is None:
            return KnownSource(key, label, default)
        file = self.store.file_of(pointer.entry)
        return KnownSource(key, pointer.entry.label, default, pointer, file, history=self.history_file(key))

    def history_file(self, key: SourceKey) -> Path:
        return self.store.pointer_file(key).with_suffix(HISTORY_SUFFIX)

    def converted(self, entry: Entry, file: Path, task: Task) -> Entry:
        """An index of an earlier format, written anew into the store."""
        report = task.worker.run("upgrade.upgrade", Conversion(entry, file, self.store.indexes), task.watcher)
        assert report.entry
        return report.entry

    def adopt(self, old: OldIndex, task: Task, fingerprint: str) -> None:
        """Take over what an earlier version left in the cache."""
        with suppress(DamagedIndexError):  # then it counts as missing, and is fetched
            self.store.point(task.action.need.key, self.converted(old.entry.unpacked, old.file, task), fingerprint)
        old.discard()
