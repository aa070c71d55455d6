"""Python indexes, through the simple API (PEP 503 and PEP 691)."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import httpx
from pypi_simple import ACCEPT_JSON_PREFERRED, DistributionPackage, ProjectPage, UnsupportedRepoVersionError

from anydocs.catalog.dependency import Dependency
from anydocs.catalog.package import Ecosystem
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.packages.archives import ARCHIVE_BYTES
from anydocs.packages.registries.hashes import check_hash
from anydocs.packages.registries.http import MissingError, Registry, get
from anydocs.packages.registries.pypi_settings import Indexes, read_indexes
from anydocs.packages.registries.versions import in_order, newest, no_such_version, same_version

_LISTINGS_KEPT = 4


@dataclass(frozen=True)
class _Listing:
    index: Registry
    releases: dict[str, list[DistributionPackage]]  # by version


class PythonRegistries:
    def __init__(self, client: httpx.Client, environ: Mapping[str, str]) -> None:
        self._client = client
        self._environ = environ
        self._listing = lru_cache(_LISTINGS_KEPT)(self._fetch_listing)

    @cached_property
    def _indexes(self) -> Indexes:
        return read_indexes(self._environ)

    def is_private(self, dep: Dependency) -> bool:
        return bool(dep.registry) and self._indexes.default not in self._indexes.for_locked(dep.registry)

    def is_from_default(self, dep: Dependency) -> bool:
        """Without a lock file, only asking tells whether an extra index has it."""
        return self._listing(dep.package.name, dep.registry).index == self._indexes.default

    def versions(self, dep: Dependency) -> list[str]:
        """Less the yanked ones."""
        releases = self._listing(dep.package.name, dep.registry).releases
        kept = [version for version, files in releases.items() if not all(file.is_yanked for file in files)]
        return in_order(Ecosystem.PYPI, kept)

    def resolve(self, dep: Dependency) -> str:
        """The version as the index writes it. A yanked one is taken only if it is asked for exactly (PEP 592)."""
        releases = self._listing(dep.package.name, dep.registry).releases
        if wanted := dep.package.version:
            found = next((version for version in releases if same_version(Ecosystem.PYPI, version, wanted)), None)
        else:
            is_pinned = dep.requirement.strip().startswith("==") and "*" not in dep.requirement
            found = newest(Ecosystem.PYPI, releases if is_pinned else self.versions(dep), dep.requirement)
        if found is None:
            raise no_such_version(dep.package, dep.requirement, self.versions(dep))
        return found

    def code(self, dep: Dependency) -> bytes:
        """A wheel, or the sdist where there is none."""
        return self._download(dep, self._files(dep))

    def sdist(self, dep: Dependency) -> bytes | None:
        sdists = [file for file in self._files(dep) if file.package_type == "sdist"]
        return self._download(dep, sdists) if sdists else None

    def _files(self, dep: Dependency) -> list[DistributionPackage]:
        version = self.resolve(dep)
        releases = self._listing(dep.package.name, dep.registry).releases
        return [file for other in releases if same_version(Ecosystem.PYPI, other, version) for file in releases[other]]

    def _download(self, dep: Dependency, files: list[DistributionPackage]) -> bytes:
        locked = {written.lower() for written in dep.hashes}

        def drawbacks(file: DistributionPackage) -> tuple[bool | int, ...]:
            is_unlocked = locked.isdisjoint(_hashes(file))
            is_for_python_2 = "-py2-" in file.filename or "-cp2" in file.filename
            is_compiled = not file.filename.endswith("-any.whl")
            return (
                is_unlocked,
                file.package_type != "wheel",
                file.is_yanked,
                is_for_python_2,
                is_compiled,
                file.size or 0,
            )

        file = min(files, key=drawbacks)
        if (file.size or 0) > ARCHIVE_BYTES:
            raise limits.too_large(ARCHIVE_BYTES)
        index = self._listing(dep.package.name, dep.registry).index
        data = get(self._client, index, file.url, limit=ARCHIVE_BYTES).body
        check_hash(data, locked=dep.hashes, listed=_hashes(file))
        return data

    def _fetch_listing(self, name: str, locked_registry: str) -> _Listing:
        """From the first index that has the name. If one fails, the next is not asked: the name may be private."""
        indexes = self._indexes.for_locked(locked_registry)
        for index in indexes:
            try:
                page = self._page(index, name)
            except MissingError:
                continue
            releases: dict[str, list[DistributionPackage]] = {}
            for file in page.packages:
                if file.version and file.package_type in ("wheel", "sdist"):
                    releases.setdefault(file.version, []).append(file)
            return _Listing(index, releases)
        hosts = " or ".join(dict.fromkeys(index.host for index in indexes))
        raise MissingError(f"the registry at {hosts} has no package of that name")

    def _page(self, index: Registry, name: str) -> ProjectPage:
        url = f"{index.url}{name}/"
        reply = get(self._client, index, url, limit=limits.LISTING_BYTES, accept=ACCEPT_JSON_PREFERRED)
        try:
            if "json" in reply.content_type:
                return ProjectPage.from_json_data(json.loads(reply.body), reply.url)
            return ProjectPage.from_html(name, reply.body, reply.url)
        except (ValueError, RecursionError, UnsupportedRepoVersionError) as error:
            raise IngestError(f"the answer of the registry at {index.host} is not a list of files") from error


def _hashes(file: DistributionPackage) -> list[str]:
    return [f"{kind}:{digest}".lower() for kind, digest in file.digests.items()]
