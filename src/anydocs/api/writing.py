"""The calls that change what is served."""

import threading
from collections.abc import Collection
from contextlib import closing

from anydocs.api.library import Library
from anydocs.api.results import Ingested, Source, SourceUpdate, UpdateResult
from anydocs.api.sources import source_record
from anydocs.api.supply import Supply
from anydocs.builder.report import Report, Watcher
from anydocs.catalog.ref import Ref
from anydocs.errors import IngestError, NotReadyError, RequestError
from anydocs.settings import Settings
from anydocs.sync import commands, documents

MAX_TEXT_CHARS = 1_000_000
MAX_TITLE_CHARS = 200
_storing = threading.Lock()


def ingest(library: Library, *, url: str, text: str, source: str, title: str) -> Ingested:
    url, source = url.strip(), source.strip().lower()
    if bool(url) == bool(text.strip()):
        raise RequestError("Give either `url` or `text`.")
    if len(text) > MAX_TEXT_CHARS or len(title) > MAX_TITLE_CHARS or "\0" in text:
        raise RequestError(
            f"`text` must be text of at most {MAX_TEXT_CHARS:,} characters, and `title` of at most {MAX_TITLE_CHARS}."
        )
    if url:
        url, text = _fetched(url, library.settings)
    try:
        with _storing:
            folder = documents.documents_folder(library.registry, source)
            path, changed = documents.store_document(folder, text, title=title.strip(), url=url)
    except OSError as error:
        raise IngestError(f"The text could not be stored: {error}.") from error
    for report in commands.update(library.runner, [source]).reports:
        if report.error and not report.optional:
            raise IngestError(f"The text is stored, but {report.failure_sentence}")
    scope = library.settings.sources
    return Ingested(Ref(source, path), changed, served_after_restart=not scope or source in scope)


def fetch(library: Library, supply: Supply, package: str) -> Source:
    source = supply.packages.add(package)
    with supply.packages.hurrying(source):
        supply.complete([source])
    source = library.scope().get(source.id, source)
    if source.ready:
        return source_record(source)
    if cause := source.absence or library.runner.failure_of(source.id):
        supply.packages.drop(source)
        raise IngestError(cause)
    raise NotReadyError(f"{package.strip()} is still being indexed, as the source {source.id}. Try again shortly.")


def update(library: Library, source_ids: Collection[str], *, force: bool, watcher: Watcher | None) -> UpdateResult:
    done = commands.update(library.runner, source_ids, force=force, watcher=watcher)
    return UpdateResult(tuple(map(_record, done.reports)), tuple(done.remarks), tuple(done.errors), done.failed)


def _fetched(url: str, settings: Settings) -> tuple[str, str]:
    if settings.offline or settings.index:
        raise RequestError("This server uses no network, so it cannot fetch a URL. Give the page's `text`.")
    from anydocs.ingest.http import Fetcher
    from anydocs.ingest.pages import read_public_page

    with closing(Fetcher()) as fetcher:
        return read_public_page(url, fetcher)


def _record(report: Report) -> SourceUpdate:
    if report.error:
        return SourceUpdate(report.id, summary="", error=report.failure_sentence)
    return SourceUpdate(report.id, summary=report.headline, error="")
