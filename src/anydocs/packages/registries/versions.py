"""Comparing and choosing versions: PEP 440 for Python, and npm's own rules for npm."""

import bisect
from collections.abc import Collection
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError
from anydocs.packages.registries.http import MissingError

_NEAREST_ON_EACH_SIDE = 2
_RANGE_CHARS = 256


def same_version(ecosystem: Ecosystem, one: str, other: str) -> bool:
    key = _key(ecosystem, one)
    return one == other or (key is not None and key == _key(ecosystem, other))


def in_order(ecosystem: Ecosystem, versions: Collection[str]) -> list[str]:
    """The oldest first, less any that are not versions by the ecosystem's rules."""
    keys = {version: key for version in versions if (key := _key(ecosystem, version)) is not None}
    return sorted(keys, key=keys.__getitem__)


def is_npm_range(requirement: str) -> bool:
    import nodesemver

    return len(requirement) <= _RANGE_CHARS and nodesemver.valid_range(requirement, False) is not None


def newest(ecosystem: Ecosystem, versions: Collection[str], requirement: str) -> str | None:
    """The newest that the range allows. A pre-release counts only where the package manager would take it."""
    ordered = in_order(ecosystem, versions)
    if ecosystem is Ecosystem.NPM:
        import nodesemver

        if not is_npm_range(requirement):
            raise IngestError(f"{requirement[:80]!r} is not a range of versions")
        found: str | None = nodesemver.max_satisfying(ordered, requirement or "*")
        return found
    try:
        allowed = list(SpecifierSet(requirement).filter(ordered))
    except InvalidSpecifier as error:
        raise IngestError(f"{requirement[:80]!r} is not a range of versions") from error
    return allowed[-1] if allowed else None


def no_such_version(package: Package, requirement: str, versions: Collection[str]) -> MissingError:
    ecosystem = package.ecosystem
    ordered = in_order(ecosystem, versions)
    wanted = _key(ecosystem, package.version)
    if wanted is None or not _is_prerelease(ecosystem, package.version):
        ordered = [version for version in ordered if not _is_prerelease(ecosystem, version)] or ordered
    if wanted is None:  # npm's `3` or `3.22`
        wanted = _key(ecosystem, f"{package.version}.0") or _key(ecosystem, f"{package.version}.0.0")
    place = len(ordered)
    if wanted is not None:
        place = bisect.bisect(ordered, wanted, key=lambda version: _key(ecosystem, version))
    nearest = ", ".join(ordered[max(0, place - _NEAREST_ON_EACH_SIDE) : place + _NEAREST_ON_EACH_SIDE])
    what = package.version or f"that matches {requirement[:80] or '*'}"
    return MissingError(f"the registry has no version {what}" + (f"; the nearest are {nearest}" if nearest else ""))


def _is_prerelease(ecosystem: Ecosystem, version: str) -> bool:
    return Version(version).is_prerelease if ecosystem is Ecosystem.PYPI else "-" in version.partition("+")[0]


def _key(ecosystem: Ecosystem, version: str) -> Any:
    """What it is compared by. None if it is not a version."""
    if ecosystem is Ecosystem.PYPI:
        try:
            return Version(version)
        except InvalidVersion:
            return None
    import nodesemver

    parsed = nodesemver.parse(version, False)
    if parsed is None:
        return None
    # A release follows its pre-releases, and in those a word follows a number.
    prerelease = [(isinstance(part, str), part) for part in parsed.prerelease]
    return parsed.major, parsed.minor, parsed.patch, not prerelease, prerelease
