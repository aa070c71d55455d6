"""The catalogue: the sources whose YAML comes with anydocs."""

from functools import cache

from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import load_sources
from anydocs.settings import packaged


@cache
def catalogue() -> dict[str, Source]:
    return load_sources(packaged("sources"), trusted=True)[0]
