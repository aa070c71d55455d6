"""The folders and sites that a project's anydocs.yaml describes."""

from dataclasses import replace
from pathlib import Path

from anydocs.catalog.key import SourceKey
from anydocs.catalog.project_file import NAME
from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import load_sources
from anydocs.errors import ConfigError
from anydocs.settings import MANUAL
from anydocs.sync.providers.building import BuildingProvider
from anydocs.sync.source import KnownSource
from anydocs.sync.trust import trust_folder, waiting_specs


class ProjectProvider(BuildingProvider):
    origin = "project"
    title = NAME

    _notices: tuple[str, ...] = ()

    def watched(self) -> list[Path]:
        return [*super().watched(), trust_folder(self.settings)]

    def key(self, source_id: str) -> SourceKey:
        return SourceKey.within(self.origin, str(self.project.folder), source_id)

    def sources(self) -> list[KnownSource]:
        project = self.project.file
        if project is None:
            return []
        refusals = {spec.id: self._refusal(spec) for spec in project.specs.values()}
        self._notices = (*project.problems, *filter(None, refusals.values()))
        served = [spec for spec in project.specs.values() if not refusals[spec.id]]
        return [replace(self.offered(spec, default=True), private=True) for spec in served]

    def notices(self) -> list[str]:
        return list(self._notices)

    def spec(self, source_id: str) -> Source:
        """Checked each time, as a pull can change an entry, or where a link leads, under a running server."""
        project = self.project.file
        if project is None or source_id not in project.specs:
            raise ConfigError(f"{NAME} no longer has {source_id}.")
        if project.specs[source_id] in waiting_specs(self.settings, project):
            raise ConfigError(_waits(source_id))
        return project.specs[source_id]

    def _refusal(self, spec: Source) -> str:
        """A clone must not be able to pass its text off as docs that the user already relies on."""
        if spec.id == MANUAL or (spec.id in catalogue() and not catalogue()[spec.id].optional):
            return f"{NAME}: the id {spec.id} belongs to a source that anydocs ships. Give that entry another `id`."
        own = load_sources(self.settings.own_sources_dir)[0].get(spec.id)
        if own and own.entry != spec.entry:
            return f"{NAME}: {spec.id} is not served, as a source of your own has that id."
        assert self.project.file
        return _waits(spec.id) if spec in waiting_specs(self.settings, self.project.file) else ""


def _waits(source_id: str) -> str:
    return f"{NAME}: {source_id} reaches outside the project, so it waits until the user runs `anydocs trust`."
