"""npm registries. One version is asked for where that is enough: the list of all of them can be 50 MB."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote

import httpx

from anydocs.catalog.dependency import Dependency
from anydocs.catalog.package import Ecosystem
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.packages.archives import ARCHIVE_BYTES
from anydocs.packages.registries.hashes import check_hash
from anydocs.packages.registries.http import MissingError, Registry, get
from anydocs.packages.registries.npm_settings import NpmSettings
from anydocs.packages.registries.versions import in_order, is_npm_range, newest, no_such_version, same_version

_ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"
_ANSWERS_KEPT = 8


@dataclass(frozen=True)
class _Release:
    version: str
    tarball: str
    hashes: tuple[str, ...]


@dataclass(frozen=True)
class _Listing:
    releases: dict[str, _Release]
    tags: dict[str, str]


class NpmRegistries:
    def __init__(self, client: httpx.Client, environ: Mapping[str, str]) -> None:
        self._client = client
        self._environ = environ
        self._listing = lru_cache(_ANSWERS_KEPT)(self._fetch_listing)
        self._one = lru_cache(_ANSWERS_KEPT)(self._fetch_one)

    @cached_property
    def _settings(self) -> NpmSettings:
        return NpmSettings(self._environ)

    def is_private(self, dep: Dependency) -> bool:
        if not dep.registry and not self._settings.has_scope_of(dep.package.name):
            return False
        return self._registry(dep) != self._settings.default

    def versions(self, dep: Dependency) -> list[str]:
        return in_order(Ecosystem.NPM, self._listing(self._registry(dep), dep.package.name).releases)

    def resolve(self, dep: Dependency) -> str:
        return self._release(dep).version

    def code(self, dep: Dependency) -> bytes:
        release = self._release(dep)
        data = get(self._client, self._registry(dep), release.tarball, limit=ARCHIVE_BYTES).body
        check_hash(data, locked=dep.hashes, listed=release.hashes)
        return data

    def _registry(self, dep: Dependency) -> Registry:
        return self._settings.for_package(dep.package.name, dep.registry)

    def _release(self, dep: Dependency) -> _Release:
        registry, name = self._registry(dep), dep.package.name
        wanted = dep.package.version or dep.requirement.strip() or "latest"
        if not is_npm_range(wanted):
            if not wanted.replace("-", "").replace(".", "").isalnum():
                raise IngestError(f"{wanted[:80]!r} is not a range of versions")
            found = self._one(registry, name, wanted) or self._tagged(registry, name, wanted)
        elif dep.package.version or in_order(Ecosystem.NPM, [wanted]):
            found = self._exact(registry, name, wanted)
        else:
            found = self._in_range(registry, name, wanted)
        if found is None:
            raise no_such_version(dep.package, dep.requirement, self.versions(dep))
        return found

    def _tagged(self, registry: Registry, name: str, tag: str) -> _Release | None:
        listing = self._listing(registry, name)
        return listing.releases.get(listing.tags.get(tag, ""))

    def _exact(self, registry: Registry, name: str, version: str) -> _Release | None:
        found = self._one(registry, name, version)
        if found and same_version(Ecosystem.NPM, found.version, version):  # some registries take `3` as a range
            return found
        return self._listing(registry, name).releases.get(version)

    def _in_range(self, registry: Registry, name: str, requirement: str) -> _Release | None:
        """As npm does, the one tagged `latest` if the range allows it."""
        latest = self._one(registry, name, "latest") or self._tagged(registry, name, "latest")
        if latest and newest(Ecosystem.NPM, [latest.version], requirement):
            return latest
        releases = self._listing(registry, name).releases
        return releases.get(newest(Ecosystem.NPM, releases, requirement) or "")

    def _fetch_one(self, registry: Registry, name: str, version: str) -> _Release | None:
        """None also where the registry has no such route, as some private ones do not."""
        try:
            return _release(self._json(registry, f"{quote(name, safe='@')}/{quote(version)}", "application/json"))
        except MissingError:
            return None

    def _fetch_listing(self, registry: Registry, name: str) -> _Listing:
        try:
            fields = self._json(registry, quote(name, safe="@"), _ABBREVIATED)
        except MissingError:
            raise MissingError(f"the registry at {registry.host} has no package of that name") from None
        releases = filter(None, map(_release, _object(fields.get("versions")).values()))
        tags = {tag: str(version) for tag, version in _object(fields.get("dist-tags")).items()}
        return _Listing({release.version: release for release in releases}, tags)

    def _json(self, registry: Registry, path: str, accept: str) -> dict[str, Any]:
        reply = get(self._client, registry, f"{registry.url}{path}", limit=limits.LISTING_BYTES, accept=accept)
        try:
            return _object(json.loads(reply.body, object_hook=_slimmed))
        except (ValueError, RecursionError) as error:
            raise IngestError(f"the answer of the registry at {registry.host} is not JSON") from error


def _slimmed(fields: dict[str, Any]) -> dict[str, Any]:
    """A version's entry is cut down as soon as it is read, which spares most of the memory."""
    is_version = "version" in fields and isinstance(fields.get("dist"), dict)
    return {"version": fields["version"], "dist": fields["dist"]} if is_version else fields


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _release(entry: object) -> _Release | None:
    version, dist = _object(entry).get("version"), _object(_object(entry).get("dist"))
    if not isinstance(version, str) or not isinstance(dist.get("tarball"), str):
        return None
    hashes = str(dist.get("integrity") or "").split()
    if dist.get("shasum"):
        hashes.append(f"sha1:{dist['shasum']}")
    return _Release(version, dist["tarball"], tuple(hashes))
