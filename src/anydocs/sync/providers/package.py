"""Packages at the project's versions. Each is built in stages: what is on this machine first, and then the rest."""

import time
from collections.abc import Collection
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from anydocs import embedding, files
from anydocs.builder.job import Job
from anydocs.builder.report import Report
from anydocs.catalog.dependency import Basis, Provenance
from anydocs.catalog.key import SourceKey, short_hash
from anydocs.catalog.label import Label
from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec import Source
from anydocs.catalog.strategies import PackageSource
from anydocs.index.summary import indexer_id
from anydocs.settings import FETCH_LEVELS, Settings
from anydocs.store.model import find_model
from anydocs.store.store import Pointer, Store
from anydocs.sync.dependencies import stamps_of
from anydocs.sync.package_scope import Choice, PackageScope
from anydocs.sync.pins import ORIGIN, Pin
from anydocs.sync.plan import Need, Reach, Role, Step
from anydocs.sync.project import CurrentProject
from anydocs.sync.providers.base import Provider, Task
from anydocs.sync.source import KnownSource, Wanted
from anydocs.text.safe import shortened

INSTALLED, REGISTRY, REPOSITORY = FETCH_LEVELS
_REMARK_CHARS = 120


class PackageProvider(Provider):
    origin = ORIGIN
    title = "the project's list of dependencies"

    def __init__(self, settings: Settings, store: Store, project: CurrentProject) -> None:
        super().__init__(settings, store, project)
        self.scope = PackageScope(settings, store, project)
        self.hurried: set[SourceKey] = set()  # a call waits for every stage of these
        self._searched = store.folder / "searched"  # an empty file for each package that is to have vectors

    def stamp(self) -> object:
        return self.revision, self.scope.revision

    def activity(self, name: str) -> str:
        return ""  # replies name the packages that are still to come

    def notices(self) -> list[str]:
        return list(self.scope.listed.problems)

    def sources_beside(self, taken: Collection[str]) -> list[KnownSource]:
        ids = set(taken)
        sources = []
        for choice in self.scope.choices():
            source = self._source(choice, choice.pin.free_id(ids, by_version=choice.by_version))
            ids.add(source.id)
            sources.append(source)
        return sources

    def mark_searched(self, source: KnownSource) -> None:
        """Raises OSError."""
        if not source.wants_vectors:
            files.write_text(self._searched_file(source.key), "")
            self.revision += 1

    def needs(self, wanted: Wanted) -> list[Need]:
        needs = [self._need(source) for source in wanted.of(self.origin) if source.pin and not source.absence]
        if self.project.folder:
            key = SourceKey.within(self.origin, str(self.project.folder), "project")
            held = self.scope.is_current()
            needs.append(Need(key=key, role=Role.LISTING, reach=Reach.FILES, behind=True, held=held))
        return needs

    def perform(self, task: Task) -> Report | None:
        source, need = task.source, task.action.need
        if source is None:
            self.scope.read_again()
            return None
        assert source.pin
        last = source.pointer.entry if source.pointer else None
        is_due = need.outdated or need.incomplete or need.age is not None or task.policy.force
        if task.action.step is Step.REFRESH and not is_due:
            return Report(source.id, last)  # a version never changes
        adds_vectors = task.action.step is Step.ADD_VECTORS
        job = Job(
            spec=PackageSource.of(
                source.pin.dependency, fetch=_level_of(need.fingerprint), private=self.scope.listed.private
            ),
            folder=self.store.indexes,
            settings=self.settings,
            last=last,
            model=find_model(self.settings) if adds_vectors else None,  # words first, at every stage
            fetch=not adds_vectors,
            force=task.policy.force,
        )
        report = replace(task.worker.run("source.build_index", job, task.watcher), id=source.id)
        if report.entry and not report.error:
            if adds_vectors:
                self._keep_vectors(source, report)
            else:
                self.store.point(source.key, report.entry, need.fingerprint)
        return report

    def _keep_vectors(self, source: KnownSource, report: Report) -> None:
        """They were made without the source's own lock, so another process may have built its next stage meanwhile."""
        assert source.pointer and report.entry
        with self.store.lock(source.key):
            current = self.store.pointer(source.key)
            if current and current.entry == source.pointer.entry:
                self.store.point(source.key, replace(report.entry, label=current.entry.label), current.fingerprint)

    def _source(self, choice: Choice, source_id: str) -> KnownSource:
        pin = choice.pin
        pointer = self.store.pointer(pin.key)
        if pointer and not pin.imports:
            pin = replace(pin, imports=pointer.entry.summary.import_names)
        built = pointer.entry.label if pointer else Label(source_id, source_id)
        label = replace(
            built,
            id=source_id,
            title=pin.package.name,
            aliases=() if choice.aside else tuple(sorted(pin.names - {pin.package.name.lower()})),
            version=pin.package.version or built.version,
            caveat="; ".join(filter(None, (_basis_in_words(pin), self._stage_in_words(pin, pointer)))),
        )
        return KnownSource(
            pin.key,
            label,
            default=not self.settings.sources or source_id in self.settings.sources or choice.is_fetched,
            pointer=pointer,
            file=self.store.file_of(pointer.entry) if pointer else None,
            wants_vectors=self._searched_file(pin.key).exists(),
            pin=pin,
            aside=choice.aside,
            absence="" if pointer else self._why_absent(pin),
            site=self._site(pin, pointer),
        )

    def _need(self, source: KnownSource) -> Need:
        pin, pointer = source.pin, source.pointer
        assert pin
        dependency, furthest = pin.dependency, self._furthest(pin)
        # A private package may be installed anew under the same version.
        made_from = indexer_id() + (
            stamps_of([str(dependency.installed)]) if pin.place and dependency.installed else ""
        )
        outdated = pointer is not None and not pointer.fingerprint.endswith(f" {made_from}")
        incomplete = _falls_short(pointer, furthest)
        if pointer and not (outdated and _level_of(pointer.fingerprint) == INSTALLED):
            level = furthest
        else:
            level = INSTALLED if dependency.installed else min(furthest, REGISTRY, key=FETCH_LEVELS.index)
        can_be_built = bool(dependency.installed) or level != INSTALLED
        may_change = not pin.package.version or source.summary.incomplete
        return Need(
            key=source.key,
            reach=Reach.FILES if level == INSTALLED else Reach.NETWORK,
            behind=True,
            hurried=source.key in self.hurried,
            favoured=source.wants_vectors,
            held=source.ready,
            outdated=outdated and can_be_built,
            incomplete=incomplete,
            age=abs(time.time() - pointer.checked_at) if pointer and may_change and level != INSTALLED else None,
            costly=True,
            optional=True,
            lacks_vectors=source.wants_vectors and not source.summary.vectors and embedding.available(),
            fingerprint=f"{level} {made_from}",
        )

    def _furthest(self, pin: Pin) -> str:
        return self.settings.fetch if pin.dependency.provenance is Provenance.REGISTRY else INSTALLED

    def _why_absent(self, pin: Pin) -> str:
        if pin.dependency.installed:
            return ""
        if (provenance := pin.dependency.provenance) is not Provenance.REGISTRY:
            return f"{pin.package} is not installed, and a {provenance} package is never looked up by its name."
        if self.settings.fetch == INSTALLED:
            return f"{pin.package} is not installed, and ANYDOCS_FETCH is {INSTALLED}."
        if self.settings.offline:
            return f"{pin.package} is not installed, and ANYDOCS_OFFLINE is set."
        return ""

    def _stage_in_words(self, pin: Pin, pointer: Pointer | None) -> str:
        if pointer is None or pointer.entry.summary.guide:
            return ""
        if _falls_short(pointer, self._furthest(pin)):
            return "offline, so no guide was fetched" if self.settings.offline else "no guide fetched yet"
        return shortened("; ".join(pointer.entry.summary.remarks), _REMARK_CHARS)

    def _site(self, pin: Pin, pointer: Pointer | None) -> str:
        """The catalogue's source for a package that has no guide of its own, however far we went."""
        furthest = self._furthest(pin)
        if pointer is None or furthest == INSTALLED or pointer.entry.summary.guide:
            return ""
        if _falls_short(pointer, furthest) and not self.store.failure(pin.key):
            return ""
        recipes = catalogue().values()
        return next((spec.id for spec in recipes if _covers(spec, pin)), "")

    def _searched_file(self, key: SourceKey) -> Path:
        return self._searched / short_hash(str(key))


def _covers(recipe: Source, pin: Pin) -> bool:
    return any(fnmatchcase(pin.package.name, glob) for glob in recipe.packages)


def _level_of(fingerprint: str) -> str:
    """How far a build goes, or went."""
    level = fingerprint.partition(" ")[0]
    return level if level in FETCH_LEVELS else INSTALLED


def _falls_short(pointer: Pointer | None, level: str) -> bool:
    return pointer is not None and FETCH_LEVELS.index(_level_of(pointer.fingerprint)) < FETCH_LEVELS.index(level)


def _basis_in_words(pin: Pin) -> str:
    dependency = pin.dependency
    if dependency.basis is Basis.INSTALLED:
        return "as installed, not locked"
    if dependency.basis is Basis.RANGE:
        return f"newest in {dependency.requirement[:40]}, not locked" if dependency.requirement else "newest release"
    return ""
