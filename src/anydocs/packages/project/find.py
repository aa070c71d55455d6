"""Which folder is the project, and which folders in it are projects too. This goes by the names of files."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from anydocs.files import is_repository
from anydocs.settings import Settings

MAX_DEPTH = 3  # of a project that no workspace names: services/billing/api
PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
NPM_LOCKS = ("pnpm-lock.yaml", "bun.lock", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json")
NAMED_PYLOCK = re.compile(r"pylock\.[^.]+\.toml")
REQUIREMENTS = re.compile(r"(?:.*[-_.])?requirements(?:[-_.].*)?\.(?:txt|in)", re.I)
_PYTHON_FILES = {*PYTHON_LOCKS, "pyproject.toml", "Pipfile"}
_NPM_FILES = {*NPM_LOCKS, "package.json", "pnpm-workspace.yaml", "bun.lockb"}
_TEAM_FILE = "anydocs.yaml"
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}
_NOT_THE_PROJECT = re.compile(
    r"\..*|_*(?:node_modules|bower_components|site-packages|pypackages|pycache|vendor|vendored|third[-_]?party"
    r"|build|dist|target|examples?|samples?|templates?|tests?|testdata|test[-_]data|(?:.*[-_])?fixtures?)_*",
    re.I,
)


def find_project(settings: Settings, start: Path) -> Path | None:
    """The nearest project at or above `start`; for a member of a workspace or monorepo, the root with the lock."""
    if settings.project is not None:
        return settings.project
    folders = _upwards(start.resolve())
    for place, folder in enumerate(folders):
        if _TEAM_FILE in (names := names_in(folder)):
            return folder
        if is_project(folder, names):
            return _root_of(folder, folders[place + 1 :])
    if folders and is_repository(folders[-1]):
        return folders[-1]
    if folders and any(is_project(child, names_in(child)) for child in own_folders(folders[0])):
        return folders[0]
    return None


def names_in(folder: Path) -> set[str]:
    try:
        return {path.name for path in folder.iterdir()}
    except (OSError, ValueError):
        return set()


def is_project(folder: Path, names: set[str]) -> bool:
    return has_python(folder, names) or has_npm(names)


def has_python(folder: Path, names: set[str]) -> bool:
    if names & _PYTHON_FILES or any(REQUIREMENTS.fullmatch(name) or NAMED_PYLOCK.fullmatch(name) for name in names):
        return True
    return "requirements" in names and any(name.endswith(".txt") for name in names_in(folder / "requirements"))


def has_npm(names: set[str]) -> bool:
    return bool(names & _NPM_FILES)


def subfolders(folder: Path) -> list[Path]:
    """Links are not followed."""
    try:
        with os.scandir(folder) as found:
            return sorted(folder / item.name for item in found if item.is_dir(follow_symlinks=False))
    except OSError:
        return []


def own_folders(folder: Path) -> Iterable[Path]:
    """The subfolders that may hold more of the same project."""
    for child in subfolders(folder):
        if not _NOT_THE_PROJECT.fullmatch(child.name) and not is_repository(child) and not is_environment(child):
            yield child


def is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / sign) for sign in _ENVIRONMENT_SIGNS)


def _upwards(start: Path) -> list[Path]:
    """As far as the top of the repository, and short of the home folder, the temporary one and the root."""
    home = Path.home().resolve()
    temporary = Path(tempfile.gettempdir()).resolve()
    folders = []
    for folder in (start, *start.parents):
        if home.is_relative_to(folder) or folder in (folder.parent, temporary):
            break
        folders.append(folder)
        if is_repository(folder):
            break
    return folders


def _root_of(project: Path, above: list[Path]) -> Path:
    names = names_in(project)
    wanted = {_TEAM_FILE}
    if not names & {*PYTHON_LOCKS, *NPM_LOCKS}:
        if has_npm(names):
            wanted |= {*NPM_LOCKS, "pnpm-workspace.yaml"}
        if has_python(project, names):
            wanted |= set(PYTHON_LOCKS)
    for place, folder in enumerate(above):
        held = names_in(folder)
        if held & wanted and _is_part(project, folder):
            return folder if _TEAM_FILE in held else _root_of(folder, above[place + 1 :])
    return project


def _is_part(project: Path, root: Path) -> bool:
    """Whether reading `root` takes in `project`."""
    steps = project.relative_to(root).parts
    if len(steps) <= MAX_DEPTH and not any(map(_NOT_THE_PROJECT.fullmatch, steps)):
        return True
    from anydocs.packages.project.files import Files
    from anydocs.packages.project.workspaces import npm_members, python_members

    files = Files(root)
    return project in npm_members(files, root) or project in python_members(files, root)
