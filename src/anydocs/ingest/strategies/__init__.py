"""One module a strategy. Each has `read(job)`, which yields outcomes and raises IngestError if the source is lost."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module

from anydocs.ingest.http import Fetcher, header_values
from anydocs.ingest.outcomes import Outcome
from anydocs.settings import Settings
from anydocs.sources import Source
from anydocs.text.page import Validators

_MODULES = {"llms-txt": "listed", "sitemap": "listed", "llms-full": "export"}


@dataclass(frozen=True)
class Job:
    source: Source
    known: Mapping[str, Validators]  # by path: the pages that may be reported as unchanged
    fetcher: Fetcher
    settings: Settings


def fetcher_for(source: Source, settings: Settings) -> Fetcher:
    headers = header_values(source.headers, settings.environ)
    return Fetcher([*source.entry, source.base_url], headers=headers, offline=settings.offline)


def ingest(source: Source, known: Mapping[str, Validators], settings: Settings) -> Generator[Outcome]:
    strategy = import_module(f"{__name__}.{_MODULES.get(source.strategy, source.strategy)}")
    with closing(fetcher_for(source, settings)) as fetcher:
        yield from strategy.read(Job(source, known, fetcher, settings))
