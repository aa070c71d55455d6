"""A project's dependencies, from its lock files, its manifests and what is installed. Nothing of the project's runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from anydocs.catalog.dependency import Dependency
from anydocs.packages.project.find import find_project

__all__ = ["Project", "find_project", "read_project"]


@dataclass(frozen=True)
class Project:
    folder: Path
    dependencies: tuple[Dependency, ...] = ()  # direct ones first; of one name, the installed, then the newest
    watched: tuple[Path, ...] = ()  # files and folders, some not there yet, whose change calls for a new reading
    problems: tuple[str, ...] = ()


def read_project(folder: Path, environ: Mapping[str, str]) -> Project:
    """What cannot be read is among the problems, and spoils nothing else."""
    # Imported here, as `find_project` runs before the handshake and needs no parser.
    from anydocs.packages.project.collect import dependencies_of
    from anydocs.packages.project.files import Files

    files = Files(folder.resolve())
    dependencies = dependencies_of(files, environ)
    return Project(files.root, tuple(dependencies), tuple(files.watched), tuple(files.problems))
