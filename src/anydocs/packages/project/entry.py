"""A package as one file writes it, before it is checked and matched with an installed copy."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import InvalidVersion, Version

from anydocs.catalog.dependency import Provenance


@dataclass(frozen=True, kw_only=True)
class Entry:
    file: Path
    name: str  # the real one; for Python, normalised
    version: str = ""  # only if the file pins it
    direct: bool = False
    requirement: str = ""
    provenance: Provenance = Provenance.REGISTRY
    registry: str = ""
    hashes: tuple[str, ...] = ()
    alias: str = ""
    folder: Path | None = None  # of the workspace member that asks for it
    markers: tuple[str, ...] = ()  # Python: it applies where any of them holds
    location: str = ""  # npm: where the lock puts it, from the lock's folder

    @property
    def imported_as(self) -> str:
        return self.alias or self.name

    def asked_for(self, folder: Path, name: str, requirement: str) -> "Entry":
        """The same package as a direct dependency, which `folder` knows by `name`."""
        alias = "" if name == self.name else name
        return replace(self, direct=True, folder=folder, alias=alias, requirement=requirement)


@dataclass(frozen=True)
class Match:
    """An entry with its installed copy, if it has one."""

    entry: Entry
    installed: Path | None = None
    installed_version: str = ""


def provenance_of(address: str) -> Provenance:
    """Of something that is given by its place and not by a version."""
    if re.match(r"(?:git|hg|svn|bzr)[+:@]|(?:github|gitlab|bitbucket|gist|ssh):", address):
        return Provenance.GIT
    if re.match(r"https?://", address, re.I):
        return Provenance.GIT if re.search(r"\.git(?:#|$)|#commit=|//codeload\.", address) else Provenance.URL
    return Provenance.PATH


def version_order(version: str) -> Version:
    """Of what PEP 440 cannot read, such as npm's `1.0.0-canary.3`, the leading numbers count, as a pre-release."""
    try:
        return Version(version[:100])
    except InvalidVersion:
        numbers = re.match(r"[0-9]+(?:\.[0-9]+)*", version[:100])
        return Version(f"{numbers[0] if numbers else 0}.dev0")
