"""pnpm-lock.yaml. A package's key is `name@1.0.0` in format 9, `/name@1.0.0` in 6, and `/name/1.0.0` in 5."""

import re
from dataclasses import replace
from pathlib import Path

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_yaml, require, string, table
from anydocs.packages.project.package_json import asked, entry_for, resolved_at, split_name

_FORMAT_5_KEY = re.compile(r"/((?:@[^/]+/)?[^/@]+)/([0-9][^_/]*)(?:_.*)?")
_KINDS = {"git": Provenance.GIT, "directory": Provenance.PATH}


def read(files: Files, file: Path, declared: list[Entry]) -> list[Entry]:
    # From pnpm 11, a first document may lock pnpm itself (pnpm/pnpm#13805).
    documents = [text for text in re.split(r"(?m)^---[ \t]*$", files.text(file)) if text.strip()]
    lock = parse_yaml(documents[-1] if documents else "")
    require(lock, "lockfileVersion")
    by_key = {_bare(key): _entry(file, key, table(package)) for key, package in table(lock, "packages").items()}
    entries = list(by_key.values())
    ranges = {(entry.folder, entry.imported_as): entry.requirement for entry in declared}
    for path, importer in (table(lock, "importers") or {".": lock}).items():
        folder = files.inside(file.parent, path) or file.parent
        for name, value in asked(table(importer)).items():
            version = _bare(string(value) or string(value, "version"))
            keys = (f"{name}@{version}", f"/{name}@{version}", f"/{name}/{version}", version)
            found = next((by_key[key] for key in keys if key in by_key), None)
            if found is None:
                is_member = version.startswith("link:") and not string(value, "specifier").startswith(("link", "file"))
                found = entry_for(file, name, "workspace:" if is_member else version)
            wanted = ranges.get((folder, name), entry_for(file, name, string(value, "specifier")).requirement)
            entries.append(found.asked_for(folder, name, wanted))
    return entries


def _bare(key: str) -> str:
    """Without the peers and patches that it was resolved with."""
    return key.partition("(")[0]


def _entry(file: Path, key: str, package: Table) -> Entry:
    old = _FORMAT_5_KEY.fullmatch(key)
    name, version = (old[1], old[2]) if old else split_name(_bare(key).removeprefix("/"))
    entry = entry_for(file, name, version)
    resolution = table(package, "resolution")
    provenance = _KINDS.get(string(resolution, "type"), entry.provenance)
    if provenance is Provenance.REGISTRY and not entry.version and not resolution.get("tarball"):
        provenance = Provenance.URL
    entry = replace(
        entry,
        name=string(package, "name") or entry.name,
        version=string(package, "version") or entry.version,
        requirement="",
        provenance=provenance,
        hashes=tuple(string(resolution, "integrity").split()),
    )
    return resolved_at(entry, string(resolution, "tarball"))
