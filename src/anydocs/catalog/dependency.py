"""A package as one project has it: which version, how that is known, and where it may be fetched from."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from anydocs.catalog.package import Package


class Basis(StrEnum):
    """How the version is known. Replies say so unless it is locked or named."""

    LOCKED = "locked"
    INSTALLED = "installed"
    RANGE = "range"  # it is to be the newest that `requirement` allows
    NAMED = "named"  # by the user or an agent


class Provenance(StrEnum):
    """Only a REGISTRY package is ever looked up by name. The others are read from their installed copy."""

    REGISTRY = "registry"
    GIT = "git"
    PATH = "path"
    URL = "url"
    WORKSPACE = "workspace"


@dataclass(frozen=True, kw_only=True)
class Dependency:
    package: Package  # under its real name; with no version if the basis is RANGE
    basis: Basis = Basis.NAMED
    direct: bool = True
    requirement: str = ""  # the range that the project asks for
    provenance: Provenance = Provenance.REGISTRY
    # The index or tarball URL that the project's files give, if any. They are untrusted: it is only compared with the
    # user's own registries, and if it is none of them, the package is private and is not asked for anywhere.
    registry: str = ""
    hashes: tuple[str, ...] = ()  # that its archives may have: `sha256:HEX`, or npm's `sha512-BASE64`
    alias: str = ""  # the name that the project imports it by, where npm has given it another
    folder: Path | None = None  # of the project or workspace member that depends on it
    installed: Path | None = None  # of this very version: its .dist-info folder, or its folder in node_modules
