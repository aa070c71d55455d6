"""Where this machine keeps each kind of source."""

from dataclasses import dataclass
from pathlib import Path

from anydocs.settings import Settings

MANUAL = "anydocs"


@dataclass(frozen=True)
class Places:
    own_sources: Path  # the user's YAML
    enabled: Path  # an empty file for each optional source of the catalogue that the user added
    documents: Path  # text handed to ingest_doc, a folder a source
    own_build: Path
    local_build: Path  # the catalogue's sources, built here for want of a release
    unpacked: Path  # indexes of a build folder that came without them
    manual: Path

    @classmethod
    def of(cls, settings: Settings) -> "Places":
        config, cache = settings.config_dir, settings.cache_dir
        derived = (cache / name for name in ("own", "local", "unpacked", "manual"))
        return cls(config / "sources", config / "enabled", settings.data_dir / "documents", *derived)
