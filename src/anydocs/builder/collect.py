"""A source's pages for this build: the fetched ones, and those that carry over from the last."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field

from anydocs.builder.report import Report, Watcher
from anydocs.builder.sameness import LastBuild, turned_into_one_text
from anydocs.catalog.holdings import Holdings
from anydocs.catalog.spec import Source
from anydocs.catalog.strategies import PackageSource
from anydocs.catalog.symbol import Symbol
from anydocs.errors import IngestError
from anydocs.index.reader import Index
from anydocs.ingest import limits
from anydocs.ingest.make_page import make_page
from anydocs.ingest.outcomes import (
    ApiRead,
    Failed,
    Gone,
    Listed,
    Notice,
    Outcome,
    PackageRead,
    RawPage,
    StandIn,
    Unchanged,
    VersionSettings,
)
from anydocs.ingest.strategies import ingest
from anydocs.packages.api.autodoc import docs_in_tree
from anydocs.settings import Settings
from anydocs.text.editions.declared import Declared
from anydocs.text.page import Page
from anydocs.text.safe import one_line

MAX_FAILED_SHARE = 0.1


@dataclass
class Collected:
    fetched: dict[str, Page] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)  # paths whose previous text stands
    declared: tuple[Declared, ...] = ()
    holdings: Holdings = field(default_factory=Holdings, kw_only=True)
    symbols: tuple[Symbol, ...] = field(default=(), kw_only=True)


def collect(
    source: Source, old: Index | None, *, conditional: bool, settings: Settings, report: Report, watcher: Watcher
) -> Collected:
    """Raises IngestError when too many pages fail, or their number is not what the source expects."""
    previous = old.validators() if old else {}
    tally = _Tally(source, set(previous))
    tally.declared = old.declared_versions() if old else ()
    known = previous if conditional else {}
    done = 0

    def previous_urls() -> list[str]:
        return [page.url for page in old.load_pages()] if old else []

    def read() -> Generator[Outcome]:
        if isinstance(source, PackageSource):
            from anydocs.packages.strategy import read_package

            return read_package(source, settings)
        return ingest(source, known, settings, previous_urls=previous_urls, code_docs=docs_in_tree)

    try:
        with closing(read()) as outcomes:
            for outcome in outcomes:
                tally.add(outcome)
                if source.knows_total:
                    tally.check_failures()
                if not isinstance(outcome, ApiRead | Listed | Notice | PackageRead | VersionSettings):
                    done += 1
                watcher.step(source.id, "reading pages", done, tally.total)
        if old:
            tally.fail_hidden_pages(LastBuild(previous.keys(), old.load_page))
    finally:
        report.notes += tally.all_notes()
    tally.check_failures()
    pages = tally.collected()
    pages.holdings = tally.holdings
    pages.symbols = tally.symbols
    _check_count(source, len(pages.fetched) + len(pages.kept), report)
    return pages


@dataclass
class _Tally:
    """What has become of the source's pages so far."""

    source: Source
    previous: set[str]
    total: int = 0
    symbols: tuple[Symbol, ...] = ()
    holdings: Holdings = field(default_factory=Holdings)
    declared: tuple[Declared, ...] = ()
    fetched: dict[str, Page] = field(default_factory=dict)
    unchanged: set[str] = field(default_factory=set)
    gone: dict[str, Gone] = field(default_factory=dict)
    failed: list[Failed] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    reader_notes: list[str] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        match outcome:
            case Listed():
                self.total = max(outcome.total, self.total)
            case VersionSettings():
                self.declared = outcome.declared
            case PackageRead():
                self.holdings = outcome.holdings
            case ApiRead():
                self.symbols = outcome.symbols
            case Notice():
                self.notices.append(outcome)
            case RawPage() if outcome.path not in self.fetched:
                self._parse(outcome)
            case Unchanged():
                self.unchanged.add(outcome.path)
            case Gone():
                self.gone[outcome.path] = outcome
            case Failed():
                self.failed.append(outcome)

    def fail_hidden_pages(self, last: LastBuild) -> None:
        """A page behind a login form or some other wall has failed: it has neither changed nor gone."""
        stand_ins = [
            page
            for page in self.gone.values()
            if isinstance(page, StandIn) and last.would_lose(page.path, page.markdown)
        ]
        hidden = [
            Failed(page.path, page.reason) for page in stand_ins if page.is_login or last.are_many(len(stand_ins))
        ]
        alike = sorted(turned_into_one_text(self.fetched.values(), last))
        reason = f"it is one of {len(alike):,} pages that turned into the same text, as behind a login or an outage"
        hidden += [Failed(path, reason) for path in alike]
        for page in hidden:
            self.fetched.pop(page.path, None)
            self.gone.pop(page.path, None)
        self.failed += hidden
        if self.source.lists_itself:
            self._check_not_reduced_to_one(last)
            if hidden:
                self.notices.append(Notice("the links of some pages could not be followed", hides_pages=True))

    def check_failures(self) -> None:
        allowed = self.total * MAX_FAILED_SHARE
        if self.total > 1:
            allowed = max(allowed, 1)  # one page fails alone, however small the source
        if len(self.failed) > allowed:
            example = one_line(f"{self.failed[0].path}: {self.failed[0].reason}")
            raise IngestError(f"more than a tenth of its {self.total} pages could not be read, such as {example}")

    def all_notes(self) -> list[str]:
        """Failures first, as a summary shows only so many."""
        notes = []
        for page in self.failed:
            kept = " (its previous text is kept)" if page.path in self.previous else ""
            notes.append(f"failed {page.path}: {page.reason}{kept}")
        notes += [notice.message for notice in self.notices]
        notes += [f"left out {page.path}: {page.reason}" for page in self.gone.values()]
        notes += self.reader_notes
        return list(map(one_line, notes))

    def collected(self) -> Collected:
        kept = self.unchanged | {page.path for page in self.failed}
        if any(notice.hides_pages for notice in self.notices):
            kept |= self.previous - self.gone.keys()
        return Collected(self.fetched, (kept & self.previous) - self.fetched.keys(), self.declared)

    def _parse(self, raw: RawPage) -> None:
        try:
            page = make_page(raw, slug_style=self.source.slug_style, base_url=self.source.base_url)
        except Exception as error:
            self.failed.append(Failed.because(raw.path, error))
        else:
            self.fetched[page.path] = page
            self.reader_notes += [f"{page.path}: {note}" for note in raw.document.notes]

    def _check_not_reduced_to_one(self, last: LastBuild) -> None:
        if len(self.fetched) != 1 or self.failed or not last.are_many(len(self.previous)):
            return
        (page,) = self.fetched.values()
        if page.path not in self.previous or last.would_lose(page.path, page.text):
            raise IngestError(
                f"its {len(self.previous):,} pages turned into one, {page.title!r}, as behind a login or an outage"
            )


def _check_count(source: Source, count: int, report: Report) -> None:
    limits.check_page_count(count)
    if count == 0:
        cause = f" ({report.notes[0]})" if report.notes else "; check `entry`, `base_url`, `include` and `exclude`"
        raise IngestError(f"it has no pages{cause}")
    fewest, most = source.expected_range or (count, count)
    if not fewest <= count <= most:
        side = "few" if count < fewest else "many"
        raise IngestError(f"too {side} pages: it has {count}, and `expect_pages` allows {fewest} to {most}")
