"""The sources in scope, as records."""

from dataclasses import replace

from anydocs.api.results import Source, SourceList
from anydocs.api.snapshot import Snapshot
from anydocs.sync.source import KnownSource


def sources(snapshot: Snapshot) -> SourceList:
    return SourceList(tuple(map(source_record, snapshot.sources.values())), tuple(snapshot.notices))


def source_record(source: KnownSource) -> Source:
    label, summary = source.label, source.summary
    return Source(
        id=label.id,
        title=label.title,
        tags=label.tags,
        aliases=label.aliases,
        base_url=label.base_url,
        optional=label.optional,
        root=label.root,
        changed_at=label.changed_at,
        pages=summary.pages,
        passages=summary.passages,
        versions=summary.versions,
        locales=summary.locales,
        digest=summary.digest,
        model=summary.model,
        indexer=summary.indexer,
        format=summary.format,
        vectors=summary.vectors,
        ready=source.ready,
        package=str(replace(source.pin.package, version=label.version)) if source.pin else "",
        caveat=source.absence or label.caveat,
    )
