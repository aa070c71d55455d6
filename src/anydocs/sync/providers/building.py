"""The part that providers share when their sources are built on this machine, from a spec."""

import time
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

from anydocs import embedding
from anydocs.builder.job import Job
from anydocs.builder.report import Report
from anydocs.catalog.key import SourceKey
from anydocs.catalog.spec import Source
from anydocs.errors import ConfigError
from anydocs.settings import Settings
from anydocs.store import format_1
from anydocs.store.model import find_model
from anydocs.store.store import HISTORY_SUFFIX
from anydocs.sync.inputs import fingerprint_of, reach_of
from anydocs.sync.plan import Need, Reach, Step
from anydocs.sync.providers.base import Provider, Task
from anydocs.sync.source import KnownSource, Wanted


def lasting_history(settings: Settings, key: SourceKey) -> Path:
    """The history of a source that is built here is the only copy, so it is not in the cache."""
    return settings.data_dir / "history" / key.origin / f"{quote(key.name, safe='')}{HISTORY_SUFFIX}"


class BuildingProvider(Provider):
    fallback: ClassVar[bool] = False

    @abstractmethod
    def spec(self, source_id: str) -> Source:
        """As it stands now. Raises ConfigError."""

    def offered(self, spec: Source, *, default: bool) -> KnownSource:
        return replace(self.stored(self.key(spec.id), spec.label, default=default), wants_vectors=spec.vectors)

    def history_file(self, key: SourceKey) -> Path:
        return lasting_history(self.settings, key)

    def needs(self, wanted: Wanted) -> list[Need]:
        return [need for source in wanted.of(self.origin) if (need := self._need(source))]

    def perform(self, task: Task) -> Report | None:
        assert task.source
        step, pointer = task.action.step, task.source.pointer
        if step is Step.CONVERT:
            if old := self._old_index(task.source):
                self.adopt(old, task, "")
            return None
        # Words come first, so that there is soon something to search.
        words_first = step is Step.GET and not task.policy.requested
        edit_first = step is Step.REFRESH and not task.policy.requested and not task.source.summary.vectors
        job = Job(
            spec=self.spec(task.source.id),
            folder=self.store.indexes,
            settings=self.settings,
            last=pointer.entry if pointer else None,
            model=None if words_first or edit_first else find_model(self.settings),
            fetch=step is not Step.ADD_VECTORS,
            force=task.policy.force,
            history=self.history_file(task.source.key),
        )
        report = task.worker.run("source.build_index", job, task.watcher)
        if report.entry is None or report.error:
            return report
        if step is Step.ADD_VECTORS:
            return self._keep_vectors(job, report, task)
        self.store.point(task.source.key, report.entry, task.action.need.fingerprint)
        return report

    def _keep_vectors(self, job: Job, report: Report, task: Task) -> Report | None:
        """They were made without the source's own lock, so it may have been edited or removed meanwhile."""
        key = task.action.need.key
        with self.store.lock(key):
            current = self.store.pointer(key)
            if current is None:
                return None
            fingerprint = current.fingerprint
            if current.entry != job.last:
                spec = self.spec(job.spec.id)
                fingerprint = fingerprint_of(spec, self.store.file_of(current.entry))
                again = replace(job, spec=spec, last=report.entry, fetch=True)
                again = replace(again, history=None)  # the edit was recorded when it was indexed by words
                report = task.worker.run("source.build_index", again, task.watcher)
            if report.entry and not report.error:
                self.store.point(key, report.entry, fingerprint)
        return report

    def _need(self, source: KnownSource) -> Need | None:
        convertible = not source.ready and self._old_index(source) is not None
        try:
            spec = self.spec(source.id)
        except ConfigError:  # a slip in the YAML does not take away the index that it last gave
            return Need(key=source.key, convertible=True) if convertible else None
        fingerprint, reach, pointer = fingerprint_of(spec, source.file), reach_of(spec), source.pointer
        ages = reach is not Reach.FILES and not (spec.is_fixed and source.summary.is_all_within(self.settings.fetch))
        return Need(
            key=source.key,
            reach=reach,
            held=source.ready,
            convertible=convertible,
            outdated=pointer is not None and pointer.fingerprint != fingerprint,
            age=abs(time.time() - pointer.checked_at) if pointer and ages else None,
            costly=True,
            fallback=self.fallback,
            lacks_vectors=spec.vectors and not source.summary.vectors and embedding.available(),
            fingerprint=fingerprint,
        )

    def _old_index(self, source: KnownSource) -> format_1.OldIndex | None:
        return format_1.built_index(self.store.folder / self.origin, source.id)
