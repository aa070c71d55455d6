"""uv.lock, which itself tells the members of the workspace and what each asks for."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_toml, require, string, strings, table, tables

_PLACES = {"registry": Provenance.REGISTRY, "git": Provenance.GIT, "url": Provenance.URL}


def read(files: Files, file: Path) -> list[Entry]:
    lock = parse_toml(files.text(file))
    require(lock, "version", "package")
    packages = tables(lock, "package")
    members = set(strings(lock, "manifest", "members"))
    members |= {string(package, "name") for package in packages if _place(package) == "."}
    by_name = defaultdict(list)
    for package in packages:
        by_name[string(package, "name")].append((package, _entry(file, package, members)))
    entries = [entry for found in by_name.values() for package, entry in found if _place(package) != "."]
    for member in packages:
        if string(member, "name") not in members:
            continue
        folder = files.inside(file.parent, _place(member)) or file.parent
        ranges = {string(one, "name"): string(one, "specifier") for one in _asked(table(member, "metadata"))}
        for edge in _edges(member):
            name = string(edge, "name")
            for package, entry in by_name.get(name, []):
                # An edge has a version and a source only where the name alone would not do.
                is_meant = all(edge[key] == package.get(key) for key in ("version", "source") if key in edge)
                if is_meant and _place(package) != "." and package is not member:
                    entries.append(entry.asked_for(folder, entry.name, ranges.get(name, "")))
    return entries


def _place(package: Table) -> str:
    return string(package, "source", "editable") or string(package, "source", "virtual")


def _entry(file: Path, package: Table, members: set[str]) -> Entry:
    source = table(package, "source")
    provenance = next((kind for key, kind in _PLACES.items() if key in source), Provenance.PATH)
    archives = [table(package, "sdist"), *tables(package, "wheels")]
    return Entry(
        file=file,
        name=canonicalize_name(string(package, "name")),
        version=string(package, "version"),
        provenance=Provenance.WORKSPACE if string(package, "name") in members else provenance,
        registry=string(source, "registry"),
        hashes=tuple(filter(None, (string(archive, "hash") for archive in archives))),
        markers=tuple(strings(package, "resolution-markers")),
    )


def _edges(member: Table) -> Iterator[Table]:
    yield from tables(member, "dependencies")
    for key in ("optional-dependencies", "dev-dependencies"):
        for group in table(member, key).values():
            yield from tables(group)


def _asked(metadata: Table) -> Iterator[Table]:
    for group in table(metadata, "requires-dev").values():
        yield from tables(group)
    yield from tables(metadata, "requires-dist")
