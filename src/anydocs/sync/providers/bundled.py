"""The product's own manual. It is indexed on first use, by words, so that it needs no network."""

from functools import cache

from anydocs.catalog.key import SourceKey
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import make_source
from anydocs.settings import MANUAL, packaged
from anydocs.sync.providers.building import BuildingProvider
from anydocs.sync.source import KnownSource


class BundledProvider(BuildingProvider):
    origin = "bundled"
    title = "comes with anydocs"

    def key(self, source_id: str) -> SourceKey:
        """Two installs of anydocs may share the cache, each with its own manual."""
        return SourceKey.within(self.origin, str(packaged("docs")), source_id)

    def sources(self) -> list[KnownSource]:
        return [self.offered(_manual(), default=False)]

    def spec(self, source_id: str) -> Source:
        return _manual()


@cache
def _manual() -> Source:
    keys = {"id": MANUAL, "tags": "manual", "strategy": "folder", "entry": str(packaged("docs"))}
    return make_source(keys | {"optional": True, "vectors": False}, where="The manual")
