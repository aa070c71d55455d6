"""ingest_doc and refresh_index: the tools that change what is served."""

import threading
from contextlib import closing

from anydocs.api.library import Library
from anydocs.errors import IngestError, RequestError
from anydocs.replies.reply import Reply
from anydocs.sync import commands, documents
from anydocs.text.links import make_ref

MAX_TEXT_CHARS = 1_000_000
_storing = threading.Lock()


def ingest_doc(library: Library, url: str = "", text: str = "", source: str = "notes", title: str = "") -> Reply:
    settings, url, source = library.settings, url.strip(), source.strip().lower()
    if bool(url) == bool(text.strip()):
        raise RequestError("Give either `url` or `text`.")
    if len(text) > MAX_TEXT_CHARS or len(title) > 200 or "\0" in text:
        raise RequestError(f"`text` must be text of at most {MAX_TEXT_CHARS:,} characters, and `title` of at most 200.")
    if url:
        if settings.offline or settings.index:
            raise RequestError("This server uses no network, so it cannot fetch a URL. Give the page's `text`.")
        from anydocs.ingest.http import Fetcher
        from anydocs.ingest.pages import read_public_page

        with closing(Fetcher()) as fetcher:
            url, text = read_public_page(url, fetcher)
    try:
        with _storing:
            path, changed = documents.store_document(
                documents.documents_folder(library.registry, source), text, title=title.strip(), url=url
            )
    except OSError as error:
        raise IngestError(f"The text could not be stored: {error}.") from error
    for report in commands.update(library.runner, [source]).reports:
        if report.error and not report.optional:
            raise IngestError(f"The text is stored, but {report.failure_sentence}")
    ref = make_ref(source, path)
    lines = [f"Stored and searchable: {ref}" if changed else f"Already stored, so nothing changed: {ref}"]
    if settings.sources and source not in settings.sources:
        lines.append(f"After a restart it is served only if ANYDOCS_SOURCES names {source}.")
    return Reply("\n".join(lines), lambda: {"ref": ref, "changed": changed})


def refresh_index(library: Library, force: bool = False) -> Reply:
    update = commands.update(library.runner, force=force)
    lines = [r.failure_sentence if r.error else f"{r.id}: {r.headline}" for r in update.reports] + update.remarks
    text = "\n".join(lines + update.errors) or "Nothing here is refreshed from elsewhere."
    if update.failed:
        raise IngestError(text)
    return Reply(text, lambda: {"lines": lines})
