"""The user's own sources: a YAML file each, in the config folder."""

from dataclasses import replace
from pathlib import Path

from anydocs import files
from anydocs.catalog.label import Label
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import load_sources, source_files
from anydocs.errors import ConfigError
from anydocs.sync.plan import Need
from anydocs.sync.providers.building import BuildingProvider
from anydocs.sync.source import KnownSource, Wanted

_Specs = tuple[dict[str, Source], dict[str, ConfigError]]


class OwnProvider(BuildingProvider):
    origin = "own"
    title = "your own"
    lasting = True

    _stamps: object = None
    _loaded: _Specs = ({}, {})

    def applies(self) -> bool:
        return super().applies() or "ingest_doc" in self.settings.tools

    def watched(self) -> list[Path]:
        return [*super().watched(), self.settings.own_sources_dir]

    def sources(self) -> list[KnownSource]:
        specs, errors = self._reload()
        sources = {name: self._unread(name, str(error)) for name, error in errors.items()}
        sources |= {name: self.offered(spec, default=True) for name, spec in specs.items()}
        # Beside ANYDOCS_INDEX, only what ingest_doc was given is served.
        served = [name for name in sources if not self.settings.index or (self.settings.documents_dir / name).is_dir()]
        return [replace(sources[name], private=True, error=str(errors.get(name, ""))) for name in served]

    def spec(self, source_id: str) -> Source:
        specs, errors = self._loaded
        if source_id not in specs:
            raise errors.get(source_id) or ConfigError(f"{source_id} has been removed.")
        return specs[source_id]

    def needs(self, wanted: Wanted) -> list[Need]:
        before = self._loaded
        if self._reload() is not before:  # a file that is edited in place leaves its folder's time stamp as it was
            self.revision += 1
        return super().needs(wanted)

    def _unread(self, name: str, error: str) -> KnownSource:
        """A slip in the YAML does not take away the index that it last gave."""
        source = self.stored(self.key(name), Label(name, name), default=True)
        return source if source.ready or self._old_index(source) else self.unreadable(name, error)

    def _reload(self) -> _Specs:
        folder = self.settings.own_sources_dir
        stamps = [(file, files.stamp(str(file))) for file in source_files(folder)]
        if stamps != self._stamps:
            self._loaded, self._stamps = load_sources(folder), stamps
        return self._loaded
