"""The project that a command is run in, and which sources it has use for besides its dependencies' own docs."""

import re
import tomllib
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from anydocs.catalog.spec import Source
from anydocs.clients.known import dig
from anydocs.ingest.content import decode
from anydocs.packages.project import find_project, read_project
from anydocs.settings import Settings


def project_folder(settings: Settings) -> Path:
    """Where anydocs.yaml is, or is to be."""
    return find_project(settings, settings.project or Path.cwd()) or settings.project or Path.cwd()


def proposed_sources(
    project: Path, sources: Iterable[Source], settings: Settings, *, planned_files: Collection[str]
) -> list[str]:
    """`planned_files` count as present, so that a second run proposes what the first did."""
    dependencies = [found.package for found in read_project(project, settings.environ).dependencies if found.direct]
    used = {_normalized(name) for name in (*(package.name for package in dependencies), *_configured_tools(project))}
    # A site under a dependency's own name would take the place of the docs at its version.
    taken = {package.plain_id for package in dependencies}
    planned = {name.partition("/")[0] for name in planned_files}

    def is_used(source: Source) -> bool:
        by_package = any(fnmatchcase(name, _normalized(pattern)) for pattern in source.packages for name in used)
        return by_package or any(name in planned or (project / name).exists() for name in source.project_files)

    return [source.id for source in sources if source.id not in taken and is_used(source)]


def _configured_tools(project: Path) -> list[str]:
    """[tool.ruff] shows its use as well as a dependency does."""
    try:
        return list(dig(tomllib.loads(decode((project / "pyproject.toml").read_bytes())), ("tool",)))
    except (OSError, ValueError):  # reading the dependencies reports it
        return []


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())
