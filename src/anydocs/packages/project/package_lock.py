"""package-lock.json and npm-shrinkwrap.json. Formats 2 and 3 list packages by path; format 1 nests them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_json, require, string, table
from anydocs.packages.project.package_json import asked, entry_for, resolved_at

_MODULES = "node_modules/"


def read(files: Files, file: Path, declared: list[Entry]) -> list[Entry]:
    lock = parse_json(files.text(file))
    require(lock, "lockfileVersion", "packages", "dependencies")
    packages = table(lock, "packages") or dict(_flattened(lock, ""))
    members = {entry.folder for entry in declared}
    by_path = {path: _entry(file, path, packages) for path in packages if _MODULES in path}
    wanted = list(declared)
    for path, package in packages.items():
        folder = None if _MODULES in path else files.inside(file.parent, path)
        if folder and folder not in members and (not path or not declared):  # its package.json is not there
            for name, value in asked(table(package)).items():
                entry = entry_for(file, name, string(value))
                wanted.append(entry.asked_for(folder, name, entry.requirement))
    entries = list(by_path.values())
    for one in wanted:
        folder = one.folder or file.parent
        start = PurePosixPath(folder.relative_to(file.parent).as_posix() if folder.is_relative_to(file.parent) else "")
        paths = (str(above / _MODULES / one.imported_as) for above in (start, *start.parents))
        if found := next((by_path[path] for path in paths if path in by_path), None):
            is_link = found.provenance is Provenance.PATH and one.provenance is Provenance.WORKSPACE
            if is_link or one.provenance in (Provenance.GIT, Provenance.URL):
                found = replace(found, provenance=one.provenance)
            entries.append(found.asked_for(folder, one.imported_as, one.requirement))
    return entries


def _flattened(parent: Table, prefix: str) -> Iterator[tuple[str, Table]]:
    for name, package in table(parent, "dependencies").items():
        yield f"{prefix}{_MODULES}{name}", table(package)
        yield from _flattened(table(package), f"{prefix}{_MODULES}{name}/")


def _entry(file: Path, path: str, packages: Table) -> Entry:
    package = table(packages, path)
    key = path.rpartition(_MODULES)[2]
    if package.get("link"):
        version = string(packages, string(package, "resolved"), "version")
        return Entry(file=file, name=key, version=version, provenance=Provenance.PATH, location=path)
    entry = entry_for(file, key, string(package, "version"))  # format 1 writes aliases and places as the version
    if (real := string(package, "name")) and real != key:
        entry = replace(entry, name=real, alias=key)
    if (package.get("inBundle") or package.get("bundled")) and not package.get("resolved"):
        entry = replace(entry, provenance=Provenance.PATH)  # it came inside another, and may never have been published
    entry = replace(entry, requirement="", location=path, hashes=tuple(string(package, "integrity").split()))
    return resolved_at(entry, string(package, "resolved"))
