"""All the dependencies under a project's folder, checked, each once, and in order."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from anydocs.catalog.dependency import Basis, Dependency, Provenance
from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError, RequestError
from anydocs.ingest.git_listing import has_git, list_unignored
from anydocs.packages.project import find, javascript, python
from anydocs.packages.project.entry import Match, version_order
from anydocs.packages.project.files import Files
from anydocs.packages.project.workspaces import npm_members, python_members

MAX_FOLDERS = 5000  # that are searched for further projects
_EXPECTED = (*find.PYTHON_LOCKS, *find.NPM_LOCKS, "pyproject.toml", "Pipfile", "requirements.txt", "package.json")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


def dependencies_of(files: Files, environ: Mapping[str, str]) -> list[Dependency]:
    if not find.names_in(files.root):
        with files.reading(files.root):
            list(files.root.iterdir())  # for the cause, unless it is only empty
    found: list[Dependency] = []
    python_read: set[Path] = set()
    npm_read: set[Path] = set()
    for folder in (files.root, *_inner_projects(files, environ)):
        names = find.names_in(folder)
        if folder not in python_read | npm_read:
            files.watch(*(folder / name for name in _EXPECTED))
        if find.has_python(folder, names) and (folder not in python_read or names & set(find.PYTHON_LOCKS)):
            members = python_members(files, folder)
            python_read.update(members, [folder / "requirements"])
            found += _checked(files, Ecosystem.PYPI, python.read(files, members, environ))
        if find.has_npm(names) and (folder not in npm_read or names & set(find.NPM_LOCKS)):
            members = npm_members(files, folder)
            npm_read.update(members)
            found += _checked(files, Ecosystem.NPM, javascript.read(files, members))
    return _each_once(found)


def _inner_projects(files: Files, environ: Mapping[str, str]) -> list[Path]:
    folders = list(islice(_folders_below(files.root), MAX_FOLDERS + 1))
    if len(folders) > MAX_FOLDERS:
        files.report(files.root, f"only the first {MAX_FOLDERS:,} folders were searched for projects")
    projects = [folder for folder in folders if find.is_project(folder, find.names_in(folder))]
    if not projects or not has_git(environ):
        return projects
    try:
        unignored = {path.parent for path in list_unignored(files.root, environ).paths}
    except IngestError as error:
        files.report(files.root, f"ignored folders are read too, as git cannot tell which they are: {error}")
        return projects
    return [folder for folder in projects if folder in unignored or folder / "requirements" in unignored]


def _folders_below(root: Path) -> Iterator[Path]:
    level = [root]
    for _ in range(find.MAX_DEPTH):
        parents, level = level, []
        for parent in parents:
            for child in find.own_folders(parent):
                level.append(child)
                yield child


def _checked(files: Files, ecosystem: Ecosystem, matches: Iterator[Match]) -> Iterator[Dependency]:
    for match in matches:
        entry = match.entry
        try:
            package = Package.named(ecosystem, entry.name, entry.version or match.installed_version)
            if entry.alias:
                Package.named(ecosystem, entry.alias)
        except RequestError as error:
            files.report(entry.file, f"an entry is left out: {error}")
            continue
        is_published = entry.provenance is Provenance.REGISTRY
        yield Dependency(
            package=package,
            basis=Basis.LOCKED if entry.version else Basis.INSTALLED if package.version else Basis.RANGE,
            direct=entry.direct,
            requirement=entry.requirement,
            provenance=entry.provenance,
            registry=_CREDENTIALS.sub("", entry.registry) if is_published else "",
            hashes=entry.hashes,
            alias=entry.alias,
            folder=entry.folder or entry.file.parent,
            installed=match.installed,
        )


def _each_once(found: list[Dependency]) -> list[Dependency]:
    found.sort(key=lambda one: version_order(one.package.version), reverse=True)
    found.sort(key=lambda one: (not one.direct, one.package.ecosystem, one.package.name, one.installed is None))
    kept: dict[object, Dependency] = {}
    seen: set[Package] = set()
    for one in found:
        if one.direct or one.package not in seen:
            wanted = "" if one.package.version else one.requirement
            kept.setdefault((one.package, wanted, one.alias, one.provenance), one)
        seen.add(one.package)
    return list(kept.values())
