"""`crawl`: follow links below the base URL. Every page is fetched whole each time, as a 304 would hide its links."""

import re
from collections.abc import Iterator

from anydocs.catalog.strategies import CrawlSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.http import in_parallel
from anydocs.ingest.llms_txt import Link
from anydocs.ingest.locations import Location, locate
from anydocs.ingest.outcomes import Failed, Gone, Listed, Notice, Outcome, RawPage
from anydocs.ingest.pages import PageReader
from anydocs.ingest.strategies import Job

# What generators add beside the pages, and the mark of a relative link that feeds on itself.
_NOT_DOCS = re.compile(
    r"(?:^|/)(?:_sources|_modules|_static|(?:genindex|py-modindex|search|print)\.html$)|(/[^/]+)\1\1"
)
_PREFER_HTML = "text/html, */*;q=0.5"


def read(job: Job[CrawlSource]) -> Iterator[Outcome]:
    source = job.source
    anywhere = source.model_copy(update={"include": (), "exclude": ()})
    reader = PageReader(anywhere, job.fetcher, {})
    wave = [location for url in source.entry if (location := locate(anywhere, url))]
    if not wave:
        raise IngestError(f"its entry is not a page below its base_url, {source.base_url}")
    seen = {location.key for location in wave}
    any_failed = False
    any_read = False
    while wave:
        yield Listed(len(seen))
        following: list[Location] = []
        results = in_parallel(lambda location: reader.read(location, Link(""), accept=_PREFER_HTML), wave)
        for location, (outcome, links) in zip(wave, results, strict=True):
            any_read = any_read or isinstance(outcome, RawPage)
            if isinstance(outcome, Failed):
                any_failed = True
                yield Notice(f"the links of {outcome.path} could not be followed", hides_pages=True)
            end_url = outcome.url if isinstance(outcome, RawPage) else location.listed
            if locate(source, location.listed) and locate(source, end_url):
                yield outcome
            for link in links:
                found = locate(source, link.partition("?")[0])
                if found and found.key not in seen and not _NOT_DOCS.search(found.path):
                    seen.add(found.key)
                    following.append(found)
            limits.check_page_count(len(seen))
        wave = following
    if any_failed and any_read:
        yield from _deleted_pages(job, reader, seen)


def _deleted_pages(job: Job[CrawlSource], reader: PageReader, seen: set[str]) -> Iterator[Gone]:
    """A page that no link led to is kept while any page fails, as that one may link to it: unless it answers 404."""
    previous = (locate(job.source, url) for url in job.previous_urls())
    unseen = [location for location in previous if location and location.key not in seen]
    for outcome, _ in in_parallel(lambda location: reader.read(location, Link(""), accept=_PREFER_HTML), unseen):
        if isinstance(outcome, Gone) and outcome.is_deleted:
            yield outcome
