"""`crawl`: follow links below the base URL. Every page is fetched whole each time, as a 304 would hide its links."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from anydocs.catalog.strategies import CrawlSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.http import in_parallel
from anydocs.ingest.llms_txt import Link
from anydocs.ingest.locations import Location, locate
from anydocs.ingest.outcomes import Failed, Gone, Listed, Notice, Outcome, RawPage, counted
from anydocs.ingest.pages import PageOutcome, PageReader, Repeats
from anydocs.ingest.strategies import Job

# What generators add beside the pages, and the mark of a relative link that feeds on itself.
_NOT_DOCS = re.compile(r"(?:^|/)(?:_sources|_modules|_static|(?:genindex|py-modindex)\.html$)|(/[^/]+)\1\1")
_MOST_QUERIES = 5000  # at one path, since a script can make up links without end
_PREFER_HTML = "text/html, */*;q=0.5"


def read(job: Job[CrawlSource]) -> Iterator[Outcome]:
    source = job.source
    anywhere = source.model_copy(update={"include": (), "exclude": ()})
    reader = PageReader(anywhere, job.fetcher, {})
    wave = [location.by_query() for url in source.entry if (location := locate(anywhere, url))]
    if not wave:
        raise IngestError(f"its entry is not a page below its base_url, {source.base_url}")
    frontier = _Frontier(source, wave)
    repeats = Repeats()
    any_failed = False
    any_read = False
    while wave:
        yield Listed(len(frontier.seen))
        results = in_parallel(lambda location: reader.read(location, Link(""), accept=_PREFER_HTML), wave)
        for location, (outcome, links) in zip(wave, results, strict=True):
            if repeats.is_repeat(outcome) or frontier.was_wrong_guess(location, outcome):
                continue
            any_read = any_read or isinstance(outcome, RawPage)
            if isinstance(outcome, Failed):
                any_failed = True
                yield Notice(f"the links of {outcome.path} could not be followed", hides_pages=True)
            end_url = outcome.url if isinstance(outcome, RawPage) else location.listed
            if locate(source, location.listed) and locate(source, end_url):
                yield outcome
            frontier.add(links)
        wave = frontier.next_wave()
    yield from counted("links not followed, as they lead to files, views or a generator's extras", frontier.unfollowed)
    if any_failed and any_read:
        yield from _deleted_pages(job, reader, frontier.seen)


class _Frontier:
    """The pages that links have led to."""

    def __init__(self, source: CrawlSource, entries: list[Location]) -> None:
        self.seen = {location.path for location in entries}
        self.unfollowed: set[str] = set()
        self._source = source
        self._following: list[Location] = []
        self._linked = set(self.seen)  # less those that were only guessed, by dropping a query
        self._queries: Counter[str] = Counter()

    def add(self, links: list[str]) -> None:
        source = self._source
        for link in links:
            address, _, query = link.partition("#")[0].partition("?")
            bare = locate(source, address)
            if bare is None or _NOT_DOCS.search(bare.path):
                if address.startswith(source.base_url) and source.admits(address, urlsplit(address).path):
                    self.unfollowed.add(address.removeprefix(source.base_url))
                continue
            self._follow(bare)
            if not query:
                self._linked.add(bare.path)
            elif (found := locate(source, link)) and found.query and found.by_query().path not in self.seen:
                self._queries[bare.path] += 1
                if self._queries[bare.path] <= _MOST_QUERIES:
                    self._follow(found.by_query())
                else:
                    self.unfollowed.add(found.by_query().path)
        limits.check_page_count(len(self.seen))

    def next_wave(self) -> list[Location]:
        wave, self._following = self._following, []
        return wave

    def was_wrong_guess(self, location: Location, outcome: PageOutcome) -> bool:
        """A wiki's script may refuse to answer with no query."""
        is_guess = location.path not in self._linked and self._queries[location.path] > 0
        return is_guess and isinstance(outcome, Gone | Failed) and outcome.reason in ("HTTP 400", "HTTP 404")

    def _follow(self, location: Location) -> None:
        if location.path not in self.seen:
            self.seen.add(location.path)
            self._following.append(location)


def _deleted_pages(job: Job[CrawlSource], reader: PageReader, seen: set[str]) -> Iterator[Gone]:
    """A page that no link led to is kept while any page fails, as that one may link to it: unless it answers 404."""
    previous = (locate(job.source, url) for url in job.previous_urls())
    unseen = [found.by_query() for found in previous if found and found.by_query().path not in seen]
    for outcome, _ in in_parallel(lambda location: reader.read(location, Link(""), accept=_PREFER_HTML), unseen):
        if isinstance(outcome, Gone) and outcome.is_deleted:
            yield outcome
