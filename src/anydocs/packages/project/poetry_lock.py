"""poetry.lock."""

from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_toml, require, string, table, tables

_KINDS = {"": Provenance.REGISTRY, "legacy": Provenance.REGISTRY, "git": Provenance.GIT, "url": Provenance.URL}


def read(files: Files, file: Path) -> list[Entry]:
    lock = parse_toml(files.text(file))
    require(lock, "package", "metadata")
    return [_entry(file, package, lock) for package in tables(lock, "package")]


def _entry(file: Path, package: Table, lock: Table) -> Entry:
    name = string(package, "name")
    archives = tables(package, "files") or tables(lock, "metadata", "files", name)  # the latter before format 2
    markers = [string(package, "markers"), *map(string, table(package, "markers").values())]  # one, or one a group
    return Entry(
        file=file,
        name=canonicalize_name(name),
        version=string(package, "version"),
        provenance=_KINDS.get(string(package, "source", "type"), Provenance.PATH),
        registry=string(package, "source", "url"),
        hashes=tuple(filter(None, (string(archive, "hash") for archive in archives))),
        markers=tuple(filter(None, markers)),
    )
