"""Indexes that were built elsewhere and published as a release."""

from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs import files
from anydocs.builder.report import Report, download_progress
from anydocs.catalog.key import SourceKey, short_hash
from anydocs.catalog.recipes import catalogue
from anydocs.errors import ReleaseError
from anydocs.index.changes import changes_between
from anydocs.index.entry import Entry
from anydocs.release.listing import ORIGIN, Listing, find_listing
from anydocs.release.manifest import Manifest, PackedEntry
from anydocs.settings import SOURCE_ID
from anydocs.store import format_1
from anydocs.sync.plan import Need, Role, Step
from anydocs.sync.providers.base import Task
from anydocs.sync.providers.installing import InstallingProvider
from anydocs.sync.providers.local import LocalProvider, catalogue_is_default
from anydocs.sync.source import KnownSource, Wanted

if TYPE_CHECKING:
    from anydocs.release.remote import Remote

_JUST_FETCHED_SECONDS = 60


class ReleaseProvider(InstallingProvider):
    origin = ORIGIN
    title = "release"

    _manifest: Manifest | None = None

    @cached_property
    def _found_listing(self) -> Listing | None:
        return find_listing(self.settings)

    @property
    def listing(self) -> Listing:
        assert self._found_listing
        return self._found_listing

    def applies(self) -> bool:
        return self._found_listing is not None

    def watched(self) -> list[Path]:
        return [*super().watched(), self.listing.folder]

    def key(self, source_id: str) -> SourceKey:
        return SourceKey.within(self.origin, self.listing.url, source_id)

    def activity(self, name: str) -> str:
        return "The download is waiting for the release's host."

    def sources(self) -> list[KnownSource]:
        manifest = self._manifest = self.listing.manifest()
        if self.listing.is_absent():
            return []
        labels = {name: spec.label for name, spec in catalogue().items()}
        labels |= {name: entry.label for name, entry in manifest.entries.items()} if manifest else {}
        labels |= self.store.labels(self.origin, ending=short_hash(self.listing.url))
        offered = self._offered_ids(manifest)
        names = dict.fromkeys([*(name for name in offered if name in labels), *labels])
        sources = {
            name: self.stored(self.key(name), labels[name], default=name in offered and not labels[name].optional)
            for name in names
        }
        for name, error in manifest.errors.items() if manifest else ():
            sources[name] = replace(sources[name], error=error) if name in sources else self.unreadable(name, error)
        return list(sources.values())

    def needs(self, wanted: Wanted) -> list[Need]:
        needs = [need for source in wanted.of(self.origin) if (need := self._source_need(source))]
        if (wanted.open_ended and self._may_list_more()) or wanted.of(self.origin, LocalProvider.origin):
            held = self._manifest is not None or self.listing.is_absent()
            needs.append(Need(key=self.listing.key, role=Role.LISTING, held=held, age=self.listing.age()))
        return needs

    def perform(self, task: Task) -> Report | None:
        if task.source is None:
            self._fetch_listing()
            return None
        if task.action.step is Step.CONVERT:
            if old := format_1.downloaded_index(self.listing, task.source.id):
                self.adopt(old, task, old.entry.fingerprint)
            return None
        before = task.source.pointer
        if before and not (task.action.need.outdated or task.policy.force):
            self._published(task.source.id)  # it may have left the release
            return Report(task.source.id, before.entry)
        entry = self._download(task.source.id, task)
        # Counting reads both indexes through, which only somebody who asked has a use for.
        counted = task.policy.requested
        changes = changes_between(before.entry if before else None, entry, self.store.indexes) if counted else None
        return Report(task.source.id, entry, changes=changes)

    def _may_list_more(self) -> bool:
        """A project that has turned the default sources off, and names none, has no use for the release."""
        project = self.project.file
        return project is None or project.defaults or bool(project.ids or self.settings.sources)

    def _offered_ids(self, manifest: Manifest | None) -> list[str]:
        """Until the manifest is here, they are a guess."""
        if manifest:
            return [name for name in (*manifest.entries, *manifest.errors) if SOURCE_ID.fullmatch(name)]
        downloaded = self.store.labels(self.origin, ending=short_hash(self.listing.url))
        return list(downloaded or (catalogue() if catalogue_is_default() else ()))

    def _source_need(self, source: KnownSource) -> Need | None:
        if not source.ready and format_1.downloaded_index(self.listing, source.id):
            return Need(key=source.key, convertible=True)
        if self._manifest is None:
            return None  # the listing comes first
        published = self._manifest.entries.get(source.id)
        fingerprint = published.fingerprint if published else ""
        outdated = bool(published and source.pointer and source.pointer.fingerprint != fingerprint)
        if source.ready and not outdated and self.store.failure(self.listing.key):
            return None  # whether it is up to date is not known
        return Need(key=source.key, held=source.ready, outdated=outdated, fingerprint=fingerprint)

    def _fetch_listing(self) -> None:
        from anydocs.release.remote import MissingError

        try:
            self.listing.fetch()
        except MissingError as error:
            if not error.no_releases or self.settings.release_url or self._manifest:
                raise
            self.listing.record_absence()

    def _published(self, source_id: str) -> PackedEntry:
        manifest = self.listing.manifest()
        if manifest is None or (source_id not in manifest.entries and self.listing.age() > _JUST_FETCHED_SECONDS):
            manifest = self.listing.fetch()
        if source_id not in manifest.entries:
            raise ReleaseError(manifest.errors.get(source_id, f"The release at {self.listing.url} has no {source_id}."))
        return manifest.entries[source_id]

    def _download(self, source_id: str, task: Task) -> Entry:
        from anydocs.release.remote import MissingError

        published = self._published(source_id)
        try:
            return self._download_entry(published, task)
        except MissingError:  # `latest` may have moved since the manifest was read
            newer = self.listing.fetch().entries.get(source_id, published)
            if newer == published:
                raise
            return self._download_entry(newer, task)

    def _download_entry(self, published: PackedEntry, task: Task) -> Entry:
        with closing(self.listing.remote()) as remote, files.scratch(self.store.indexes) as packed:
            remote.download(published.packed, packed, download_progress(task.watcher))
            self._download_history(remote, published.label.id)
            return self.install(packed, published, task)

    def _download_history(self, remote: "Remote", source_id: str) -> None:
        from anydocs.release.remote import MissingError

        file, manifest = self.history_file(self.key(source_id)), self.listing.manifest()
        with suppress(MissingError):  # a mirror may have copied only the indexes
            if manifest and source_id in manifest.histories:
                remote.download(manifest.histories[source_id], file)
                return
        files.discard(file)  # an older copy would pass for the whole history
