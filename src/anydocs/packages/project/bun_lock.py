"""bun.lock: JSON with trailing commas. A registry's package is `[name@version, tarball or "", needs, integrity]`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, parse_json, require, string, strings, table
from anydocs.packages.project.package_json import asked, entry_for, resolved_at, split_name
from anydocs.text import jsonc


def read(files: Files, file: Path, declared: list[Entry]) -> list[Entry]:
    lock = parse_json(files.text(file), jsonc.loads)
    require(lock, "lockfileVersion")
    by_key = {key: _entry(file, fields) for key, fields in table(lock, "packages").items()}
    entries = list(by_key.values())
    ranges = {(entry.folder, entry.imported_as): entry.requirement for entry in declared}
    for path, member in table(lock, "workspaces").items():
        folder = files.inside(file.parent, path) or file.parent
        for name, value in asked(table(member)).items():
            # A version that could not be hoisted is listed under the name of the member that needs it.
            nested = by_key.get(f"{string(member, 'name')}/{name}") if path else None
            if found := nested or by_key.get(name):
                wanted = ranges.get((folder, name), entry_for(file, name, string(value)).requirement)
                entries.append(found.asked_for(folder, name, wanted))
    return entries


def _entry(file: Path, fields: Any) -> Entry:
    resolution, tarball, integrity = [*strings(fields), "", "", ""][:3]
    entry = replace(entry_for(file, *split_name(resolution)), requirement="")
    if entry.provenance is not Provenance.REGISTRY:
        return entry
    return resolved_at(replace(entry, hashes=tuple(integrity.split())), tarball)
