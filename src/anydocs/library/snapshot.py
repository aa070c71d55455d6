"""The sources as one call sees them. A refresh makes a new snapshot and never changes this one's files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from anydocs.embedding import Embedder
from anydocs.errors import DamagedIndexError, NotReadyError, RequestError
from anydocs.index.reader import Index
from anydocs.index.summary import Summary
from anydocs.library.open_files import make_room_for_indexes
from anydocs.library.places import MANUAL
from anydocs.library.stock import catalogue, summary_of
from anydocs.search.products import Names


@dataclass(frozen=True)
class Status:
    busy: str = ""  # what is being fetched or built just now
    trouble: str = ""  # why the last attempt failed


@dataclass(eq=False)
class Snapshot:
    sources: Mapping[str, Summary]  # those in scope, whether here yet or not
    ready: frozenset[str]
    open_index: Callable[[str], Index]
    model: Callable[[], Embedder | None] = lambda: None
    status: Callable[[], Status] = Status
    _damaged: set[str] = field(default_factory=set)
    _most_open: int = field(default_factory=make_room_for_indexes)

    @classmethod
    def of(cls, indexes: Sequence[Index], embedder: Embedder | None) -> "Snapshot":
        by_id = {index.summary.id: index for index in indexes}
        return cls(
            {name: i.summary for name, i in by_id.items()}, frozenset(by_id), by_id.__getitem__, lambda: embedder
        )

    def indexes(self, source: str = "", *, tag: str = "") -> list[Index]:
        """Every source named, or all that are here. Raises RequestError, NotReadyError or DamagedIndexError."""
        names = self.ids(source) or list(self.sources)
        if tag:
            tags = {own.lower() for name in names for own in self.sources[name].tags}
            names = [name for name in names if tag.strip().lower() in map(str.lower, self.sources[name].tags)]
            if not names:
                raise RequestError(
                    f"No source here has the tag {tag[:50]!r}. The tags are: {', '.join(sorted(tags)) or 'none'}."
                )
        here = [name for name in names if name in self.ready]
        missing = [name for name in names if name not in self.ready]
        if not here or (source and missing):
            status = self.status()
            reason = f"{status.busy} Try again shortly." if status.busy else status.trouble
            raise NotReadyError(f"The index of {', '.join(missing) or 'any source'} is not here yet. {reason}".rstrip())
        if len(here) > max(self._most_open, 1):
            raise RequestError(
                f"The system's limit on open files is too low for {len(here)} sources at once. "
                "Name a `source`, or raise the limit (ulimit -n)."
            )
        indexes = []
        for name in here:
            try:
                indexes.append(self.open_index(name))
                self._damaged.discard(name)
            except DamagedIndexError:
                if source or (not indexes and name == here[-1]):  # else one damaged file would silence the rest
                    raise
                self._damaged.add(name)
        return indexes

    def ids(self, source: str) -> list[str]:
        """Of the sources that `source` names, by id or title and with commas between. Raises RequestError."""
        if not source:
            return []
        whole = self._id(source)  # a title may have a comma of its own
        names = [source] if whole else [name for name in source.split(",") if name.strip()] or [source]
        ids = []
        for name in names:
            if not (found := self._id(name)):
                raise RequestError(f"There is no source {name[:80]!r}. The sources are: {', '.join(self.sources)}.")
            ids.append(found)
        return list(dict.fromkeys(ids))

    def embedder(self, indexes: Sequence[Index]) -> Embedder | None:
        """None where search must run on words alone."""
        embedder = self.model() if any(index.summary.vectors for index in indexes) else None
        try:
            if embedder:
                embedder.load()
        except DamagedIndexError:
            return None
        return embedder

    @cached_property
    def names(self) -> Names:
        return Names(self.sources.values())

    @cached_property
    def absent_names(self) -> Names:
        """Of the products that are known of but cannot be searched here."""
        listed = {name: summary_of(source) for name, source in catalogue().items()} | dict(self.sources)
        return Names(summary for name, summary in listed.items() if name not in self.ready)

    @property
    def pending_notice(self) -> str:
        """For a call over all sources, while some are on their way or are damaged."""
        if self._damaged:
            return f"Not searched, as their index is damaged: {', '.join(sorted(self._damaged))}."
        missing = [name for name in self.sources if name not in self.ready]
        busy = self.status().busy if missing else ""
        if busy or (missing and self.ready == {MANUAL}):
            return f"Not searched, as they are not here yet: {', '.join(missing)}. {busy}".rstrip()
        return ""

    @property
    def notices(self) -> list[str]:
        status = self.status()
        waiting = len(self.ready) < len(self.sources)  # a routine refresh is nothing to remark on
        return list(filter(None, (status.busy if waiting else "", status.trouble)))

    def _id(self, source: str) -> str | None:
        name = source.strip().lower()
        if name in self.sources:
            return name
        mentions = self.names.mentions(name)
        if len(mentions) == 1 and mentions[0][1:] == (0, len(name)):
            return mentions[0].source
        return None
