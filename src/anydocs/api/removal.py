"""Dropping a source that the user added."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from anydocs.errors import ConfigError
from anydocs.settings import SOURCE_ID, Settings
from anydocs.sync import own
from anydocs.sync.registry import Registry


@dataclass(frozen=True)
class Removed:
    id: str
    kept_text: Path | None  # the folder of its ingested text, if that is still there


def remove_source(settings: Settings, source_id: str, *, purge: bool) -> Removed:
    """`purge` deletes its ingested text too. Raises ConfigError for an id that the user did not add."""
    settings = settings.without_scope()
    registry, name = Registry(settings), source_id.strip().lower()
    enabled, documents = settings.enabled_dir / name, settings.documents_dir / name
    is_own = own.source_file(registry, name) is not None
    if not SOURCE_ID.fullmatch(name) or not (is_own or enabled.is_file() or (purge and documents.is_dir())):
        scope = registry.inventory().scope
        added = [other for other in scope if scope[other].private or (settings.enabled_dir / other).is_file()]
        raise ConfigError(
            f"You added no source {source_id!r}. Yours are: {', '.join(added) or 'none'}. "
            "ANYDOCS_SOURCES chooses among the others."
        )
    if is_own:
        own.remove_source(registry, name)
    else:
        enabled.unlink(missing_ok=True)
    if purge and documents.is_dir():
        shutil.rmtree(documents)
    return Removed(name, documents if documents.is_dir() else None)
