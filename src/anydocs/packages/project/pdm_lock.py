"""pdm.lock. A name repeats for each set of extras, and the index is told only by pyproject.toml or a file's URL."""

from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_toml, require, string, tables
from anydocs.packages.project.pyproject import provenance_in


def read(files: Files, file: Path) -> list[Entry]:
    lock = parse_toml(files.text(file))
    require(lock, "package", "metadata")
    sources = tables(files.optional(file.with_name("pyproject.toml"), parse_toml), "tool", "pdm", "source")
    packages = sorted(tables(lock, "package"), key=lambda package: "extras" in package)
    return [_entry(file, package, sources) for package in packages]


def _entry(file: Path, package: Table, sources: list[Table]) -> Entry:
    archives = tables(package, "files")
    urls = [string(place, "url") for place in (*sources, *archives)]
    return Entry(
        file=file,
        name=canonicalize_name(string(package, "name")),
        version=string(package, "version"),
        provenance=provenance_in(package),
        registry=next(filter(None, urls), ""),
        hashes=tuple(filter(None, (string(archive, "hash") for archive in archives))),
        markers=tuple(filter(None, [string(package, "marker")])),
    )
