"""The sources as one call sees them. A refresh makes a new snapshot and never changes this one's files."""

from collections.abc import Sequence
from functools import cached_property

from anydocs.catalog.recipes import catalogue
from anydocs.embedding import Embedder
from anydocs.errors import DamagedIndexError, NotReadyError, RequestError
from anydocs.index.reader import Index
from anydocs.search.products import Names
from anydocs.search.refs import nearest
from anydocs.settings import MANUAL
from anydocs.store.opened import OpenFiles
from anydocs.sync.registry import Inventory
from anydocs.sync.runner import Runner
from anydocs.sync.source import KnownSource

OTHER_PACKAGES = "For another package or version, give the source as pypi:NAME@VERSION or npm:NAME@VERSION."
_NAMES_SHOWN = 12
_FAILURES_TOLD = 5


class Snapshot:
    def __init__(self, inventory: Inventory, files: OpenFiles, runner: Runner) -> None:
        self.inventory = inventory
        self.sources = inventory.scope  # whether here yet or not
        self.ready = frozenset(name for name, source in self.sources.items() if source.ready)
        self.damaged: set[str] = set()
        self._files = files
        self._runner = runner
        self._indexes: dict[str, Index] = {}

    def open_index(self, source_id: str) -> Index:
        """Of a source that is ready. Raises DamagedIndexError."""
        if source_id not in self._indexes:
            source = self.sources[source_id]
            assert source.file
            self._indexes[source_id] = self._files.index(source.file, source.label)
        return self._indexes[source_id]

    def indexes(self, source: str = "", *, tag: str = "") -> list[Index]:
        """Every source named, or all that are here. Raises RequestError, NotReadyError or DamagedIndexError."""
        names = self._tagged(self.ids(source) or [name for name in self.sources if not self.sources[name].aside], tag)
        here = [name for name in names if name in self.ready]
        missing = [name for name in names if name not in self.ready]
        if not here or (source and missing):
            reason = self._why_missing(missing, named=bool(source))
            raise NotReadyError(
                f"The index of {self._listed(missing) or 'any source'} is not here yet. {reason}".rstrip()
            )
        indexes = []
        for name in here:
            try:
                if name in self.damaged and not source:
                    continue
                indexes.append(self.open_index(name))
            except DamagedIndexError:
                if source:  # otherwise one damaged file would silence the rest
                    raise
                self.damaged.add(name)
        return indexes or [self.open_index(here[0])]

    def ids(self, source: str) -> list[str]:
        """Of the sources that `source` names, by id or title and with commas between. Raises RequestError."""
        if not source:
            return []
        whole = None if ":" in source and "," in source else self._id(source)  # a title may have a comma of its own
        names = [source] if whole else [name for name in source.split(",") if name.strip()] or [source]
        ids = []
        for name in names:
            if not (found := self._id(name)):
                cause = self.inventory.errors.get(name.strip().lower()) or self._choices(name)
                raise RequestError(f"There is no source {name[:80]!r}. {cause}")
            ids.append(found)
        return list(dict.fromkeys(ids))

    def with_sites(self, source: str) -> str:
        """`source`, and the site that stands in for the guide of any package in it."""
        ids = self.ids(source)
        sites = [site for name in ids if (site := self.sources[name].site) in self.ready]
        return ",".join([*ids, *sites]) if sites else source

    def embedder(self, indexes: Sequence[Index]) -> Embedder | None:
        """None where search must run on words alone."""
        embedder = self._files.embedder() if any(index.summary.vectors for index in indexes) else None
        try:
            if embedder:
                embedder.load()
        except DamagedIndexError:
            return None
        return embedder

    @cached_property
    def names(self) -> Names:
        return Names(source.label for source in self.sources.values() if not source.aside)

    @cached_property
    def absent_names(self) -> Names:
        """Of the products that are known of but cannot be searched here."""
        labels = {name: spec.label for name, spec in catalogue().items()}
        labels |= {name: source.label for name, source in self.sources.items()}
        return Names(label for name, label in labels.items() if name not in self.ready)

    @property
    def pending_notice(self) -> str:
        """For a call over all sources, while some are on their way or are damaged."""
        if self.damaged:
            return f"Not searched, as their index is damaged: {', '.join(sorted(self.damaged))}."
        missing = list(self.inventory.missing)
        busy = self._runner.status().busy if missing else ""
        pending = self._coming_packages() + (missing if busy or self.ready == {MANUAL} else [])
        sentence = f"Not searched, as they are not here yet: {self._listed(pending)}. {busy}" if pending else ""
        return sentence.rstrip()

    def stale_notice(self, source_id: str) -> str:
        """For a source that answers from its last good index although it has changed."""
        cause = self._runner.why_stale(self.sources[source_id].key)
        return f"{source_id} has changed, and this is its earlier text: {cause}" if cause else ""

    @property
    def notices(self) -> list[str]:
        status = self._runner.status()
        waiting = len(self.ready) < len(self.sources)  # a routine refresh is nothing to remark on
        notices = [status.busy if waiting else "", status.last_error, self.inventory.lacking_notice]
        failures = [self._package_failure(source) for source in self.inventory.packages if not source.ready]
        return list(filter(None, [*notices, *self.inventory.notices, *list(filter(None, failures))[:_FAILURES_TOLD]]))

    def _coming_packages(self) -> list[str]:
        """First those that a call has asked for."""
        absent = [one for one in self.inventory.packages if not (one.ready or one.aside or one.absence)]
        coming = [source for source in absent if not self._package_failure(source)]
        return [source.id for source in sorted(coming, key=lambda source: source.key not in self._runner.asked)]

    def _package_failure(self, source: KnownSource) -> str:
        failure = None if source.absence else self._runner.registry.store.failure(source.key)
        return failure.message if failure else ""

    def _why_missing(self, names: list[str], *, named: bool) -> str:
        sources = [self.sources[name] for name in names]
        packages = [source for source in sources if source.pin]
        if packages and (named or len(packages) == len(sources)):
            return packages[0].absence or self._package_failure(packages[0]) or "It is on its way. Try again shortly."
        status = self._runner.status()
        if status.busy:
            return f"{status.busy} Try again shortly."
        if coming := [name for name in self._coming_packages() if name in names]:
            return f"{status.last_error} Still being indexed: {self._listed(coming)}. Try again shortly.".lstrip()
        return status.last_error

    def _listed(self, names: list[str]) -> str:
        shown = names[:_NAMES_SHOWN]
        return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")

    def _choices(self, wrong: str) -> str:
        """And what is wrong with the project's files, which may be why it is unknown."""
        if len(self.sources) <= _NAMES_SHOWN:
            choices = f"The sources are: {', '.join(self.sources) or 'none'}."
        else:
            choices = f"The nearest: {', '.join(nearest(wrong, list(self.sources)))}. list_sources has them all."
        if self.inventory.packages:
            choices += f" {OTHER_PACKAGES}"
        return " ".join([choices, *self.inventory.notices[:1]])

    def _tagged(self, names: list[str], tag: str) -> list[str]:
        if not tag:
            return names
        tags = {name: {own.lower() for own in self.sources[name].label.tags} for name in names}
        if tagged := [name for name in names if tag.strip().lower() in tags[name]]:
            return tagged
        choices = ", ".join(sorted(set().union(*tags.values()))) or "none"
        raise RequestError(f"No source here has the tag {tag[:50]!r}. The tags are: {choices}.")

    def _id(self, source: str) -> str | None:
        name = source.strip().lower()
        if name in self.sources:
            return name
        if package := self.inventory.package_called(name):
            return package
        mentions = self.names.mentions(name)
        if len(mentions) == 1 and (mentions[0].start, mentions[0].end) == (0, len(name)):
            return mentions[0].source
        return None
