"""The replies of fetch_docs, ingest_doc and refresh_index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from anydocs.errors import IngestError
from anydocs.replies.reply import Line, Name, Reply

if TYPE_CHECKING:
    from anydocs.api.results import Ingested, Source, UpdateResult


def ingest_reply(ingested: Ingested) -> Reply:
    outcome = "Stored and searchable: " if ingested.changed else "Already stored, so nothing changed: "
    lines: list[Line] = [[outcome, Name(str(ingested.ref))]]
    if not ingested.served_after_restart:
        lines.append([f"After a restart it is served only if ANYDOCS_SOURCES names {ingested.ref.source}."])
    return Reply(lines)


def fetch_reply(source: Source) -> Reply:
    caveat = f" ({source.caveat})" if source.caveat else ""
    return Reply(
        [[f'{source.package} is indexed{caveat}: {source.pages:,} pages. Search it with source="{source.id}".']]
    )


def update_reply(result: UpdateResult) -> Reply:
    """Raises IngestError, with the same text, if anything failed."""
    outcomes = [source.error or f"{source.id}: {source.summary}" for source in result.sources]
    text = "\n".join([*outcomes, *result.remarks, *result.errors]) or "Nothing here is refreshed from elsewhere."
    if result.failed:
        raise IngestError(text)
    return Reply([[text]])
