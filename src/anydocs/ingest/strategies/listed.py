"""`llms-txt` and `sitemap`: fetch each page that the entries list. One source may mix both kinds of entry."""

from collections import Counter
from collections.abc import Iterator

from anydocs.catalog.strategies import ListedSource
from anydocs.ingest.http import in_parallel
from anydocs.ingest.listing import list_pages
from anydocs.ingest.llms_txt import Link
from anydocs.ingest.locations import Location, locate
from anydocs.ingest.outcomes import Gone, Listed, Outcome, StandIn
from anydocs.ingest.pages import PageOutcome, PageReader, Repeats
from anydocs.ingest.strategies import Job
from anydocs.text.links import page_key


def read(job: Job[ListedSource]) -> Iterator[Outcome]:
    listing = list_pages(job.source, job.fetcher)
    yield from listing.notices
    yield Listed(len(listing.pages))
    # Addresses that may be one page are fetched whole each time, to compare them.
    spellings = Counter(page_key(location.url) for location, _ in listing.pages)
    alike = {
        location.path for location, _ in listing.pages if spellings[page_key(location.url)] > 1 and not location.is_twin
    }
    known = {path: validators for path, validators in job.known.items() if path not in alike}
    reader = PageReader(job.source, job.fetcher, known)
    listed = {location.key for location, _ in listing.pages}

    def read_page(page: tuple[Location, Link]) -> PageOutcome:
        location = page[0]
        outcome, leads_to = reader.read(*page)
        if isinstance(outcome, StandIn) and outcome.is_login:
            return outcome
        if isinstance(outcome, Gone) and len(leads_to) == 1:  # a stub that forwards the reader
            target = locate(job.source, leads_to[0])
            if target and target.key not in listed:
                return reader.read(target, page[1])[0]
        if outcome.path != location.path and location._replace(path=outcome.path).key in listed:
            return Gone(location.path, f"it redirects to {outcome.path}")
        return outcome

    repeats = Repeats()
    for outcome in in_parallel(read_page, listing.pages):
        if not (outcome.path in alike and repeats.is_repeat(outcome)):
            yield outcome
