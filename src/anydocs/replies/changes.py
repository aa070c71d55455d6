"""ingest_doc and refresh_index: the tools that change what is served."""

import threading
from contextlib import closing

from anydocs import embedding
from anydocs.errors import IngestError, RequestError
from anydocs.index.changes import Changes
from anydocs.library import own
from anydocs.library.builds import builder_command, run_builder
from anydocs.library.refresh import Refresher
from anydocs.library.update import Update
from anydocs.replies.reply import Reply
from anydocs.text.links import make_ref

MAX_TEXT_CHARS = 1_000_000
_storing = threading.Lock()


def ingest_doc(refresher: Refresher, url: str = "", text: str = "", source: str = "notes", title: str = "") -> Reply:
    library = refresher.library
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
            path, changed = own.store_document(
                own.documents_folder(library, source), text, title=title.strip(), url=url
            )
    except OSError as error:
        raise IngestError(f"The text could not be stored: {error}.") from error
    held = library.scope()[source]
    if changed or not held.ready or path not in library.open(held).paths:
        vectors = embedding.available() and embedding.has_model(settings.model_dir)
        (built,) = run_builder(
            settings, builder_command(library.places.own_sources, library.places.own_build, [source], vectors=vectors)
        )
        if built.error:
            raise IngestError(f"The text is stored, but {built.error}")
    ref = make_ref(source, path)
    lines = [f"Stored and searchable: {ref}" if changed else f"Already stored, so nothing changed: {ref}"]
    if settings.sources and source not in settings.sources:
        lines.append(f"After a restart it is served only if ANYDOCS_SOURCES names {source}.")
    return Reply("\n".join(lines), lambda: {"ref": ref, "changed": changed})


def refresh_index(refresher: Refresher, force: bool = False) -> Reply:
    update = Update(refresher, force=force, progress=lambda name, done, size: None)
    update.download()
    for command in update.builds():
        for built in run_builder(refresher.library.settings, command):
            if built.error:
                update.errors.append(built.error)
            else:
                pages = refresher.library.scope()[built.id].summary.pages
                update.lines.append(f"{built.id}: {pages:,} pages ({Changes(*built.changes)})")
    text = "\n".join(update.lines + update.errors) or "Nothing here is refreshed from elsewhere."
    if update.errors:
        raise IngestError(text)
    return Reply(text, lambda: {"lines": update.lines})
