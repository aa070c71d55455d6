"""Which two versions of a package a question about changes means, and getting them."""

import re
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from anydocs.api.library import Library
from anydocs.api.supply import Supply
from anydocs.catalog.dependency import Basis, Dependency
from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError, NotReadyError, RequestError
from anydocs.packages.registries.http import MissingError
from anydocs.packages.registries.versions import in_order, newest, same_version
from anydocs.sync.commands import list_dependencies
from anydocs.sync.pins import any_version
from anydocs.sync.source import KnownSource

_NEWEST = ("newest", "latest")
_SERIES = re.compile(r"(\d+(?:\.\d+)?)(\.[x*])?")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_ANSWER_SECONDS = 600  # for which a registry's word on the newest release is kept


@dataclass(frozen=True)
class Side:
    package: Package
    meaning: str = ""  # why this version, unless it was given in full


class Versions:
    """May be used from any thread."""

    def __init__(self, library: Library, supply: Supply) -> None:
        self._library = library
        self._supply = supply
        self._answers: dict[Dependency, tuple[float, Package]] = {}

    def named(self, source: str) -> Side | None:
        """The package that `source` is, at the version in use if there is one. None for any other source."""
        registry = self._library.registry
        written = Package.parse(source)
        if written and written.version:
            return Side(written)
        list_dependencies(self._library.runner)
        if written and not (registry.packages and registry.packages.scope.has(written)):
            added = (_release(one) for one in self._library.scope().values() if not one.pin)
            return Side(next((one for one in added if one and any_version(one) == written), written))
        [name] = self._supply.packages.ids([source.strip().lower()])
        known = self._library.scope().get(name)
        if known is None or not known.pin:
            release = _release(known) if known else None
            return Side(release) if release else None
        assert registry.packages
        if not registry.packages.scope.has(known.pin.package):
            return Side(_release(known) or known.pin.package)
        if known.pin.package.version:
            return Side(known.pin.package, "the project's")
        # Only a range is declared, so the index tells which release stands for it.
        self._supply.prepare_packages([name])
        return Side(_release(self._library.scope()[name]) or known.pin.package, "the newest that the project allows")

    def pair(self, own: Side, since: str, until: str, *, fetch: bool) -> tuple[Side, Side]:
        """The older, and the newer. Raises RequestError or IngestError."""
        package = own.package
        if not (since or package.version):
            raise RequestError(f"The project has no version of {package} to start from. Give `since`, a version.")
        old = self._side(package, since, fetch) if since else own
        new = own if since and not until and package.version else self._side(package, until or _NEWEST[0], fetch)
        before, after = old.package.version, new.package.version
        if in_order(package.ecosystem, [before, after]) == [after, before]:
            if not (since or until):
                return old, old  # the project is ahead of the releases
            raise RequestError(f"{before} is newer than {after}. Give the older as `since`, and the newer as `until`.")
        return old, new

    def get(self, packages: list[Package], *, fetch: bool) -> list[KnownSource]:
        """Raises IngestError or NotReadyError."""
        served = self._supply.packages
        sources = [self._added_by_user(package) or self._serve(package, fetch) for package in packages]
        if fetch:
            pinned = [source for source in sources if source.pin]
            with ExitStack() as stack:
                for source in pinned:
                    stack.enter_context(served.hurrying(source))
                self._supply.complete(pinned)
        scope = self._library.scope()
        sources = [scope.get(source.id, source) for source in sources]
        causes = []
        for source in sources:
            if not source.ready and (cause := source.absence or self._library.runner.failure_of(source.id)):
                served.drop(source)
                causes.append(cause)
        if causes:
            raise IngestError(" ".join(causes))
        for package, source in zip(packages, sources, strict=True):
            if not source.ready:
                raise NotReadyError(f"{package} is still being indexed. Try again shortly.")
        return sources

    def _added_by_user(self, package: Package) -> KnownSource | None:
        """Or served for a range of the project's."""
        sources = (one for one in self._library.scope().values() if not (one.pin and one.pin.package.version))
        return next((source for source in sources if _release(source) == package), None)

    def _serve(self, package: Package, fetch: bool) -> KnownSource:
        if (not fetch or self._library.settings.index) and package.version not in self._held(package):
            raise IngestError(f"{package} is not held here, and this server fetches nothing.")
        return self._supply.packages.add(str(package), by_version=True)

    def _side(self, package: Package, written: str, fetch: bool) -> Side:
        if _DATE.fullmatch(written):
            raise RequestError(f"{package.name} is a package, so give a version such as 2 or 1.4.0, and not a date.")
        written = re.sub(r"^[vV](?=\d)", "", written)
        series = _SERIES.fullmatch(written)
        if not series and written.lower() not in _NEWEST:
            return Side(Package.named(package.ecosystem, package.name, written))
        held = self._held(package)
        may_be_whole = series and not series[2] and "." in written and package.ecosystem is Ecosystem.PYPI
        if may_be_whole and written in held:
            return Side(replace(package, version=written))
        wanted = f"the newest {series[1]}.x" if series else "the newest"
        allowed = "" if not series else f"=={series[1]}.*" if package.ecosystem is Ecosystem.PYPI else f"{series[1]}.x"
        if refusal := self._refusal(package, fetch):
            whole = [one for one in held if may_be_whole and same_version(package.ecosystem, one, written)]
            version = whole[0] if whole else newest(package.ecosystem, held, allowed)
            if version is None or (version == package.version and not series):
                have = ", ".join(in_order(package.ecosystem, held)) or "none"
                raise IngestError(f"{wanted.capitalize()} of {package.name} is not known: {refusal}. Held: {have}.")
            return Side(replace(package, version=version), "" if whole else f"{wanted} held here; {refusal}")
        if may_be_whole:
            with suppress(MissingError):
                return Side(self._ask(replace(package, version=written), ""))
        return Side(self._ask(any_version(package), allowed), wanted)

    def _refusal(self, package: Package, fetch: bool) -> str | None:
        if not fetch or self._library.registry.packages is None:
            return "this server fetches nothing"
        from anydocs.packages.opener import refusal

        return refusal(self._dependency(package), self._library.settings)

    def _dependency(self, package: Package) -> Dependency:
        """From where the project has it, so that a private package is not looked up elsewhere."""
        provider = self._library.registry.packages
        assert provider
        own = provider.scope.pin_of(any_version(package))
        basis = Basis.NAMED if package.version else Basis.RANGE
        dependency = Dependency(package=package, basis=basis, direct=False)
        if own.place:
            return replace(dependency, provenance=own.dependency.provenance, registry=own.dependency.registry)
        return dependency

    def _ask(self, package: Package, allowed: str) -> Package:
        from anydocs.packages.opener import Opener

        question = replace(self._dependency(package), requirement=allowed)
        asked_at, answer = self._answers.get(question, (0.0, None))
        if answer is None or time.monotonic() - asked_at > _ANSWER_SECONDS:
            with Opener(self._library.settings) as opener:
                answer = opener.resolve(question)
            self._answers[question] = (time.monotonic(), answer)
        return answer

    def _held(self, package: Package) -> set[str]:
        provider = self._library.registry.packages
        stored = provider.scope.all_stored() if provider else []
        releases = [*stored, *filter(None, map(_release, self._library.scope().values()))]
        return {one.version for one in releases if one.version and any_version(one) == any_version(package)}


def _release(source: KnownSource) -> Package | None:
    return Package.parse(source.summary.release)
