"""pylock.toml and pylock.NAME.toml (PEP 751). `packaging.pylock` would refuse the whole file for one odd entry."""

from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_toml, require, string, table, tables

_PLACES = {"vcs": Provenance.GIT, "directory": Provenance.PATH, "archive": Provenance.URL}


def read(files: Files, file: Path) -> list[Entry]:
    lock = parse_toml(files.text(file))
    require(lock, "lock-version")
    packages = [package for package in tables(lock, "packages") if string(package, "directory", "path") != "."]
    return [_entry(file, package) for package in packages]


def _entry(file: Path, package: Table) -> Entry:
    archives = [*tables(package, "wheels"), table(package, "sdist")]
    provenance = next((kind for key, kind in _PLACES.items() if key in package), Provenance.REGISTRY)
    # `index` is optional, and pip leaves it out. The address of an archive then tells where it is from.
    registry = string(package, "index") or string(archives[0], "url")
    if (not registry and "path" in archives[0]) or "path" in table(package, "archive"):
        provenance = Provenance.PATH
    digests = filter(None, (string(archive, "hashes", "sha256") for archive in archives))
    return Entry(
        file=file,
        name=canonicalize_name(string(package, "name")),
        version=string(package, "version"),
        provenance=provenance,
        registry=registry,
        hashes=tuple(f"sha256:{digest}" for digest in digests),
        markers=tuple(filter(None, [string(package, "marker")])),
    )
