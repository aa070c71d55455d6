"""The catalogue's sources, built on this machine when there is no release to get them from."""

from functools import cached_property

from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec import Source
from anydocs.release import manifest
from anydocs.release.listing import Listing, find_listing
from anydocs.settings import checkout_build
from anydocs.sync.providers.building import BuildingProvider
from anydocs.sync.source import KnownSource


class LocalProvider(BuildingProvider):
    origin = "local"
    title = "built locally"
    fallback = True

    @cached_property
    def _listing(self) -> Listing | None:
        return find_listing(self.settings)

    def sources(self) -> list[KnownSource]:
        if self._listing and not self._listing.is_absent():
            built = self.store.labels(self.origin)  # they serve until the release's indexes come
            return [self.offered(spec, default=False) for name, spec in catalogue().items() if name in built]
        is_default = catalogue_is_default()
        return [self.offered(spec, default=is_default and not spec.optional) for spec in catalogue().values()]

    def spec(self, source_id: str) -> Source:
        return catalogue()[source_id]


def catalogue_is_default() -> bool:
    """Whoever has built sources in their checkout has chosen those."""
    folder = checkout_build()
    return not (folder and (folder / manifest.NAME).is_file())
