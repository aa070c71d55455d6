"""Building one source's index, from its origin and from the last index."""

import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from anydocs import files
from anydocs.builder.collect import collect
from anydocs.builder.history import record_build
from anydocs.builder.job import Job, recipe_of
from anydocs.builder.report import Report, Watcher
from anydocs.catalog.holdings import Holdings
from anydocs.catalog.label import Label
from anydocs.catalog.package import Package
from anydocs.catalog.symbol import Symbol
from anydocs.embedding import Embedder
from anydocs.errors import AnydocsError, DamagedIndexError
from anydocs.index.changes import Changes, changes_between
from anydocs.index.content import Content, prepare_content
from anydocs.index.entry import Entry, name_by_content
from anydocs.index.reader import Index
from anydocs.index.writer import write_index
from anydocs.text.editions.declared import Declared
from anydocs.text.page import Page


def build_index(job: Job, watcher: Watcher) -> Report:
    """Never raises. After a failure the report has the cause, and the last good entry."""
    started = time.perf_counter()
    report = Report(job.spec.id, job.last, changes=Changes())
    try:
        with ExitStack() as stack:
            old = _open_last(job, report)
            if old:
                stack.enter_context(closing(old))
            entry = _Build(job, old, report, watcher).entry()
            record_build(job, old, entry, report)  # first: once the new index is served, its differences are lost
            report.entry = entry
    except (AnydocsError, OSError) as error:
        report.error = str(error).rstrip(".")
    except Exception as error:  # one site's oddity must not cost the other sources their build
        report.error = f"an unexpected {type(error).__name__}: {error}"
    report.seconds = time.perf_counter() - started
    return report


def _open_last(job: Job, report: Report) -> Index | None:
    if job.last is None:
        return None
    file = job.folder / job.last.index.name
    try:
        if not job.last.index.matches(file):  # or its altered pages would be carried over
            raise DamagedIndexError(f"{file} does not match its hash")
        return Index(file, job.spec.label)
    except DamagedIndexError as error:
        if not job.fetch:
            raise
        report.notes.append(f"the previous index was not used: {error}")
        return None


def _would_lose_guide(last: Holdings, new: Holdings) -> bool:
    return new.incomplete and new.release == last.release and bool(last.guide) and not new.guide


class _Build:
    def __init__(self, job: Job, old: Index | None, report: Report, watcher: Watcher) -> None:
        self._job = job
        self._old = old
        self._last = job.last if old else None
        self._report = report
        self._watcher = watcher
        self._declared: tuple[Declared, ...] = old.declared_versions() if old else ()
        self._holdings = Holdings(**old.summary.holdings()) if old else Holdings()
        self._symbols: Sequence[Symbol] = ()
        self._vectors = job.model is not None and job.spec.vectors
        # A page that answers 304 is not read again, so a change to the indexer or the spec must fetch anew.
        recipe = recipe_of(job.spec)
        self._recipe = job.last.recipe if job.last and not job.fetch else recipe

    def entry(self) -> Entry:
        job, last = self._job, self._last
        pages = self._pages()
        if pages is None:
            assert last
            return last
        content = prepare_content(
            job.spec, pages, vectors=self._vectors, declared=self._declared, symbols=self._symbols
        )
        content = replace(content, holdings=self._holdings)
        if last and last.summary.digest == content.digest and not job.force:
            label = replace(self._label(), changed_at=last.label.changed_at)
            return Entry(label, last.summary, last.index, self._recipe)
        entry = self._written(content)
        self._report.changes = changes_between(last, entry, job.folder)
        if last and self._report.changes == Changes():
            return replace(entry, label=replace(entry.label, changed_at=last.label.changed_at))
        return entry

    def _label(self) -> Label:
        label = self._job.spec.label
        if package := Package.parse(self._holdings.release):
            aliases = dict.fromkeys((*label.aliases, package.name, *self._holdings.import_names))
            return replace(label, version=package.version, aliases=tuple(aliases))
        return label

    def _pages(self) -> Iterable[Page] | None:
        """None if the last index stands as it is."""
        job, old, last = self._job, self._old, self._last
        if old and not job.fetch:
            self._symbols = old.symbols()
            return old.load_pages()
        same_recipe = last is not None and last.recipe == self._recipe and not job.force
        pages = collect(
            job.spec, old, conditional=same_recipe, settings=job.settings, report=self._report, watcher=self._watcher
        )
        if old and _would_lose_guide(old.summary, pages.holdings):
            self._report.notes.insert(0, "the last index is kept, as its guide could not be read again")
            return None
        all_kept = old is not None and not pages.fetched and len(pages.kept) == old.summary.pages
        same_settings = pages.declared == self._declared
        self._declared = pages.declared
        self._holdings = pages.holdings
        self._symbols = pages.symbols
        if old and same_recipe and same_settings and all_kept and old.summary.vectors == self._vectors:
            return None
        # Handed over one at a time, so that a large source is not held twice.
        fetched = (pages.fetched.popitem()[1] for _ in range(len(pages.fetched)))
        return chain(fetched, map(old.load_page, pages.kept) if old else ())

    def _written(self, content: Content) -> Entry:
        job = self._job
        with files.scratch(job.folder) as file:
            summary = write_index(
                file,
                content,
                embedder=Embedder(job.model) if job.model and self._vectors else None,
                previous=None if job.force else self._old,
                progress=lambda done, total: self._watcher.step(job.spec.id, "embedding", done, total),
            )
            index = name_by_content(file, job.spec.id)
        label = replace(self._label(), changed_at=datetime.now(UTC).isoformat(timespec="seconds"))
        return Entry(label, summary, index, self._recipe)
