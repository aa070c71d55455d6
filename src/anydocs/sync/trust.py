"""Which entries of a project's anydocs.yaml the user has approved. An entry that changes needs approving again."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from anydocs import files
from anydocs.catalog.key import short_hash
from anydocs.catalog.project_file import ProjectFile
from anydocs.catalog.spec import Source
from anydocs.settings import Settings


def waiting_specs(settings: Settings, project: ProjectFile) -> list[Source]:
    """Those that reach outside the project and are not approved as they now stand."""
    outside = [spec for spec in project.specs.values() if not stays_inside(spec, project.folder)]
    approved = _approved(settings, project.folder) if outside else set()
    return [spec for spec in outside if _mark(spec) not in approved]


def stays_inside(spec: Source, folder: Path) -> bool:
    """Whether it reads nothing but files of the project, wherever links lead."""
    top = folder.resolve()
    paths = spec.watched_paths
    return bool(paths) and all(path.is_absolute() and path.resolve().is_relative_to(top) for path in paths)


def approve(settings: Settings, folder: Path, specs: Iterable[Source]) -> None:
    marks = _approved(settings, folder) | set(map(_mark, specs))
    record = {"project": str(folder.resolve()), "approved": sorted(marks)}
    files.write_text(trust_file(settings, folder), json.dumps(record, indent=1))


def trust_file(settings: Settings, folder: Path) -> Path:
    return trust_folder(settings) / f"{short_hash(str(folder.resolve()))}.json"


def trust_folder(settings: Settings) -> Path:
    return settings.config_dir / "trusted"


def _approved(settings: Settings, folder: Path) -> set[str]:
    try:
        return set(json.loads(trust_file(settings, folder).read_bytes())["approved"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _mark(spec: Source) -> str:
    """Where its links lead is part of it, as a commit can change that without touching the entry."""
    targets = [str(path.resolve()) for path in spec.watched_paths]
    return hashlib.sha256(
        json.dumps([spec.model_dump(mode="json", exclude_defaults=True), targets]).encode()
    ).hexdigest()
