"""What package.json asks for, and npm's ways of writing a dependency."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry, provenance_of
from anydocs.packages.project.files import Files, Table, parse_json, parse_yaml, string, table

# Of a name in two groups, the later counts: a peer's range is only the widest that would do.
_GROUPS = ("peerDependencies", "devDependencies", "dependencies", "optionalDependencies")
EXACT = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+(?:[-+][\w.+-]+)?")


def asked(manifest: Table) -> Table:
    return {name: wanted for group in _GROUPS for name, wanted in table(manifest, group).items()}


def split_name(written: str) -> tuple[str, str]:
    """`@scope/name@rest` as its name and the rest."""
    name, _, rest = written[1:].partition("@")
    return written[:1] + name, rest


def entry_for(file: Path, name: str, wanted: str) -> Entry:
    """`wanted` is a version, a range, a tag, an alias or a place."""
    entry = Entry(file=file, name=name)
    if wanted.startswith("npm:"):
        wanted = wanted.removeprefix("npm:")
        if re.match(r"@|[\w.-]+@|[a-z][\w.-]+$", wanted) and not re.fullmatch(r"v[0-9.]+", wanted):
            real, wanted = split_name(wanted)
            entry = replace(entry, name=real, alias="" if real == name else name)
    if wanted.startswith("workspace:"):
        return replace(entry, provenance=Provenance.WORKSPACE)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+(?:#.*)?", wanted):  # GitHub's owner/name
        return replace(entry, provenance=Provenance.GIT)
    if re.search(r"[:/\\]|^\.|\.tgz$", wanted):
        return replace(entry, provenance=provenance_of(wanted))
    version = wanted.lstrip("=v")
    return replace(entry, requirement=wanted, version=version if EXACT.fullmatch(version) else "")


def resolved_at(entry: Entry, address: str) -> Entry:
    """A registry's tarball and any other have addresses alike. The user's own registries tell them apart later."""
    if not address or entry.provenance is not Provenance.REGISTRY:
        return entry
    if provenance_of(address) is Provenance.URL:
        return replace(entry, registry=address.partition("#")[0])
    return replace(entry, provenance=provenance_of(address))


def declared(files: Files, members: list[Path]) -> Iterator[Entry]:
    manifests = {member: files.optional(member / "package.json", parse_json) for member in members}
    own_names = {string(manifests[member], "name") for member in members[1:]}
    root = manifests[members[0]]
    settings = [files.optional(members[0] / name, parse_yaml) for name in ("pnpm-workspace.yaml", ".yarnrc.yml")]
    settings += [root, table(root, "workspaces")]
    for member, manifest in manifests.items():
        for name, value in asked(manifest).items():
            entry = entry_for(member / "package.json", name, _from_catalog(name, string(value), settings))
            if name in own_names and not entry.alias:
                entry = replace(entry, provenance=Provenance.WORKSPACE)
            yield entry.asked_for(member, name, entry.requirement)


def _from_catalog(name: str, wanted: str, settings: list[Table]) -> str:
    if not wanted.startswith("catalog:"):
        return wanted
    catalog = wanted.removeprefix("catalog:") or "default"
    ranges = [string(one, "catalogs", catalog, name) for one in settings]
    if catalog == "default":
        ranges += [string(one, "catalog", name) for one in settings]
    return next(filter(None, ranges), wanted)
