"""A source's pages for this build: the fetched ones, and those that carry over from the last."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field

from anydocs.builder.report import Report, Watcher
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.outcomes import Failed, Gone, Listed, Notice, Unchanged
from anydocs.ingest.strategies import ingest
from anydocs.settings import Settings
from anydocs.sources import Source
from anydocs.text.page import Page, RawPage, Validators
from anydocs.text.parse import parse_page

MAX_FAILED_SHARE = 0.1


@dataclass
class Collected:
    fetched: dict[str, Page] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)  # paths whose previous text stands


def collect(
    source: Source,
    previous: Mapping[str, Validators],
    *,
    conditional: bool,
    settings: Settings,
    report: Report,
    watcher: Watcher,
) -> Collected:
    """Raises IngestError when too many pages fail, or their number is not what the source expects."""
    pages = Collected()
    failed: list[Failed] = []
    gone: set[str] = set()
    total = done = 0
    incomplete = False
    with closing(ingest(source, previous if conditional else {}, settings)) as outcomes:
        for outcome in outcomes:
            match outcome:
                case Listed():
                    total = max(outcome.total, total)
                case Notice():
                    report.notes.append(outcome.message)
                    incomplete |= outcome.hides_pages
                case RawPage() if outcome.path not in pages.fetched:
                    page = parse_page(outcome, slug_style=source.slug_style, base_url=source.base_url)
                    pages.fetched[outcome.path] = page
                case Unchanged():
                    pages.kept.add(outcome.path)
                case Gone():
                    gone.add(outcome.path)
                    report.notes.append(f"left out {outcome.path}: {outcome.reason}")
                case Failed():
                    failed.append(outcome)
                    kept = " (its previous text is kept)" * (outcome.path in previous)
                    report.notes.append(f"failed {outcome.path}: {outcome.reason}{kept}")
                    if source.strategy != "crawl":  # a crawl does not know its total until it ends
                        _check_failures(failed, total)
            done += not isinstance(outcome, Listed | Notice)
            watcher.step(source.id, "reading pages", done, total)
    _check_failures(failed, total)
    pages.kept |= {outcome.path for outcome in failed} | (previous.keys() - gone if incomplete else set())
    pages.kept = (pages.kept & previous.keys()) - pages.fetched.keys()
    _check_count(source, len(pages.fetched) + len(pages.kept), report)
    return pages


def _check_failures(failed: list[Failed], total: int) -> None:
    if len(failed) > total * MAX_FAILED_SHARE:
        raise IngestError(
            f"more than a tenth of its {total} pages could not be read, such as {failed[0].path}: {failed[0].reason}"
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
