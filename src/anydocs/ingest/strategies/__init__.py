"""One module a strategy. Each has `read(job)`, which yields outcomes and raises IngestError if the source is lost."""

from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Generic, TypeVar

from anydocs.catalog.spec import Source
from anydocs.catalog.strategies import SiteSource
from anydocs.errors import IngestError
from anydocs.ingest.code_docs import CodeDocs
from anydocs.ingest.http import Fetcher
from anydocs.ingest.outcomes import Failed, Gone, Notice, Outcome, RawPage, Unchanged, VersionSettings
from anydocs.ingest.variables import header_values
from anydocs.ingest.version_settings import declared_on_site
from anydocs.net.url_secrets import redacted, without_secrets
from anydocs.settings import Settings
from anydocs.text.page import Validators

Spec = TypeVar("Spec", bound=Source, covariant=True)


@dataclass(frozen=True)
class Job(Generic[Spec]):
    source: Spec
    known: Mapping[str, Validators]  # by path: the pages that may be reported as unchanged
    fetcher: Fetcher
    settings: Settings
    previous_urls: Callable[[], Iterable[str]] = tuple  # of the last build's pages
    code_docs: CodeDocs | None = None


def fetcher_for(source: Source, settings: Settings) -> Fetcher:
    headers = header_values(source.request_headers, settings.environ)
    return Fetcher(
        [*source.entry, source.base_url], headers=headers, environ=settings.environ, offline=settings.offline
    )


def ingest(
    source: Source,
    known: Mapping[str, Validators],
    settings: Settings,
    *,
    previous_urls: Callable[[], Iterable[str]] = tuple,
    code_docs: CodeDocs | None = None,
) -> Generator[Outcome]:
    strategy = import_module(f"{__name__}.{source.reader}")
    with closing(fetcher_for(source, settings)) as fetcher:
        try:
            with closing(strategy.read(Job(source, known, fetcher, settings, previous_urls, code_docs))) as outcomes:
                yield from map(_without_secrets, _with_site_versions(source, outcomes, fetcher))
        except IngestError as error:
            raise IngestError(redacted(fetcher.variables.hidden(str(error)))) from None


def _with_site_versions(source: Source, outcomes: Iterable[Outcome], fetcher: Fetcher) -> Generator[Outcome]:
    paths = []
    for outcome in outcomes:
        if isinstance(outcome, RawPage | Unchanged | Failed):
            paths.append(outcome.path)
        yield outcome
    if isinstance(source, SiteSource) and source.editions:
        try:
            yield VersionSettings(declared_on_site(source.base_url, paths, fetcher))
        except IngestError as error:
            yield Notice(f"the site could not be asked which version is current: {error}")


def _without_secrets(outcome: Outcome) -> Outcome:
    """Whatever a strategy found passes here before it is shown or saved."""
    match outcome:
        case RawPage():
            url, fetched_from = without_secrets(outcome.url), without_secrets(outcome.fetched_from, wary=True)
            return replace(outcome, url=url, fetched_from=fetched_from)
        case Notice():
            return replace(outcome, message=redacted(outcome.message))
        case Gone() | Failed():
            return replace(outcome, reason=redacted(outcome.reason))
    return outcome
