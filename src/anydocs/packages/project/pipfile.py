"""Pipfile and Pipfile.lock. In both, every table that is not a setting is a group of packages."""

import re
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_json, parse_toml, require, string, strings, table, tables
from anydocs.packages.project.pyproject import provenance_in

_SETTINGS = ("_meta", "source", "requires", "scripts", "pipenv", "pipfile")


def read(files: Files, file: Path) -> list[Entry]:
    lock = parse_json(files.text(file))
    require(lock, "default", "_meta")
    return list(_entries(file, lock, tables(lock, "_meta", "sources"), direct=False))


def declared(files: Files, file: Path) -> list[Entry]:
    manifest = files.optional(file, parse_toml)
    return list(_entries(file, manifest, tables(manifest, "source"), direct=True))


def _entries(file: Path, groups: Table, sources: list[Table], *, direct: bool) -> Iterator[Entry]:
    urls = {string(source, "name"): string(source, "url") for source in sources}
    for group in groups:
        if group in _SETTINGS:
            continue
        for name, package in table(groups, group).items():
            wanted = string(package) or string(package, "version")
            pin = re.fullmatch(r"===?\s*([^*,\s=]+)", wanted)
            index = string(package, "index") or next(iter(urls), "")
            if string(package, "path") != ".":  # the project itself
                yield Entry(
                    file=file,
                    name=canonicalize_name(name),
                    version=pin[1] if pin else "",
                    direct=direct,
                    requirement=wanted if direct and wanted != "*" else "",
                    provenance=provenance_in(table(package)),
                    registry=urls.get(index, index),
                    hashes=tuple(strings(package, "hashes")),
                    markers=tuple(filter(None, [string(package, "markers")])),
                )
