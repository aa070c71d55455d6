"""From a dependency to its files: the installed copy, else an archive from the user's own registry."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.requirements import InvalidRequirement, Requirement

from anydocs.catalog.dependency import Basis, Dependency, Provenance
from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError, RequestError
from anydocs.ingest import limits
from anydocs.ingest.tree import Tree
from anydocs.net.client import make_client
from anydocs.packages import installed
from anydocs.packages.archives import ARCHIVE_BYTES, open_archive
from anydocs.packages.contents import Contents
from anydocs.packages.metadata import archive_contents, package_json
from anydocs.packages.registries.http import MissingError, PrivateError
from anydocs.packages.registries.versions import is_npm_range, same_version
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.packages.registries.npm import NpmRegistries
    from anydocs.packages.registries.pypi import PythonRegistries

_NPM_DEPENDENCIES = ("dependencies", "optionalDependencies", "peerDependencies")
_ORIGINS = {
    Provenance.GIT: "a git repository",
    Provenance.PATH: "a path",
    Provenance.URL: "a URL",
    Provenance.WORKSPACE: "the workspace",
}


def refusal(dep: Dependency, settings: Settings) -> str | None:
    """Why no registry may be asked for it, if the settings or its provenance forbid that."""
    if dep.provenance is not Provenance.REGISTRY:
        return f"it comes from {_ORIGINS[dep.provenance]}, so it is read only from an installed copy"
    if settings.index:
        return "nothing is fetched while ANYDOCS_INDEX is set"
    if settings.offline:
        return "nothing is fetched while ANYDOCS_OFFLINE is set"
    if settings.fetch == "installed":
        return "nothing is fetched while ANYDOCS_FETCH is `installed`"
    return None


class Opener:
    """Every failure is an IngestError that starts with the package. It remembers answers, so keep it briefly."""

    def __init__(self, settings: Settings, private: Collection[Package] = ()) -> None:
        """`private` are the project's private packages, with no version: `related` asks no registry for them."""
        self.problems: list[str] = []  # why `related` gave None for a package that should have been there
        self._settings = settings
        self._private = private
        self._client = make_client()
        self._related: dict[tuple[Package, str], Contents | None] = {}

    def __enter__(self) -> Opener:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def refusal(self, dep: Dependency) -> str | None:
        return refusal(dep, self._settings)

    def is_private(self, dep: Dependency) -> bool:
        """Whether it is, or may be, another package than the default registry's of that name. Makes no request."""
        if dep.provenance is not Provenance.REGISTRY:
            return True
        try:
            return (self._python if dep.package.ecosystem is Ecosystem.PYPI else self._npm).is_private(dep)
        except IngestError:
            return True

    def resolve(self, dep: Dependency) -> Package:
        """With its version. One that a user typed is checked, and comes back as the registry writes it."""
        is_settled = dep.basis is not Basis.NAMED or dep.installed or self.refusal(dep)
        if dep.package.version and is_settled:
            return dep.package
        if dep.installed:
            return self.code(dep).package
        with _about(dep.package):
            return Package.named(dep.package.ecosystem, dep.package.name, self._registries(dep).resolve(dep))

    def versions(self, dep: Dependency) -> list[str]:
        """The oldest first, with pre-releases but without yanked ones."""
        with _about(dep.package):
            return self._registries(dep).versions(dep)

    def code(self, dep: Dependency) -> Contents:
        """The installed copy, else the wheel or tarball, else the code in the sdist."""
        with _about(dep.package):
            cause = "it is not installed"
            if dep.installed:
                try:
                    return _installed_copy(dep, dep.installed)
                except IngestError as error:
                    cause = f"its installed copy cannot be read ({error})"
            if refusal := self.refusal(dep):
                raise IngestError(f"{cause}, and {refusal}")
            registries = self._registries(dep)
            package = Package.named(dep.package.ecosystem, dep.package.name, registries.resolve(dep))
            contents = archive_contents(open_archive(registries.code(dep)))
            _check_version(package, contents.package)
            return replace(contents, package=package)

    def sdist(self, dep: Dependency) -> Tree | None:
        """The whole of it. None for npm, for a release without one, and where no registry may be asked."""
        if dep.package.ecosystem is not Ecosystem.PYPI or self.refusal(dep):
            return None
        dep = replace(dep, package=self.resolve(dep))
        with _about(dep.package), suppress(PrivateError):
            data = self._python.sdist(dep)
            return None if data is None else open_archive(data)
        return None

    def archive(self, path: Path) -> Contents:
        """A wheel, sdist or tarball on disk."""
        tree = self.archive_tree(path)
        with _about(path):
            return archive_contents(tree)

    def archive_tree(self, path: Path) -> Tree:
        """All of an archive on disk: an sdist has its guide outside its code."""
        with _about(path):
            if not path.is_file():
                raise IngestError("there is no such file")
            if path.stat().st_size > ARCHIVE_BYTES:
                raise limits.too_large(ARCHIVE_BYTES)
            return open_archive(path.read_bytes())

    def related(self, dep: Dependency, contents: Contents, name: str) -> Contents | None:
        """A package that `contents` draws on, by npm name or Python import name. Failures go to `problems`."""
        key = (contents.package, name)
        if key not in self._related:
            self._related[key] = None
            try:
                with _about(name[:100]):
                    other = self._related_dependency(dep, contents, name)
                self._related[key] = self.code(other) if other else None
            except IngestError as error:
                # Most packages have no @types package, and that is no fault.
                if not (name.startswith("@types/") and isinstance(error, MissingError)):
                    self.problems.append(str(error))
        return self._related[key]

    def _related_dependency(self, dep: Dependency, contents: Contents, name: str) -> Dependency | None:
        if contents.package.ecosystem is Ecosystem.PYPI:
            found = _python_neighbour(contents, name) or _python_requirement(contents, name)
        else:
            found = _npm_neighbour(dep, contents, name) or _npm_requirement(contents, name)
        if found is None or found.installed:
            return found
        if found.package in self._private:
            raise IngestError("it is private to the project and not installed, so it was not asked for")
        # What a private package depends on may be private too, and `@types/NAME` would give its name away.
        if self.refusal(dep) or self.is_private(dep):
            return None
        return found if dep.package.ecosystem is Ecosystem.NPM or self._python.is_from_default(dep) else None

    def _registries(self, dep: Dependency) -> PythonRegistries | NpmRegistries:
        if refusal := self.refusal(dep):
            raise IngestError(refusal)
        return self._python if dep.package.ecosystem is Ecosystem.PYPI else self._npm

    @cached_property
    def _python(self) -> PythonRegistries:
        from anydocs.packages.registries.pypi import PythonRegistries

        return PythonRegistries(self._client, self._settings.environ)

    @cached_property
    def _npm(self) -> NpmRegistries:
        from anydocs.packages.registries.npm import NpmRegistries

        return NpmRegistries(self._client, self._settings.environ)


@contextmanager
def _about(subject: object) -> Iterator[None]:
    try:
        yield
    except MissingError as error:
        raise MissingError(f"{subject}: {error}") from error
    except (IngestError, RequestError) as error:
        raise IngestError(f"{subject}: {error}") from error
    except OSError as error:
        raise IngestError(f"{subject}: {error.strerror or error}") from error


def _installed_copy(dep: Dependency, location: Path) -> Contents:
    read = installed.python_copy if dep.package.ecosystem is Ecosystem.PYPI else installed.npm_copy
    contents = read(location)
    if dep.package.version and dep.provenance is Provenance.REGISTRY:
        _check_version(dep.package, contents.package)
    return contents


def _check_version(wanted: Package, found: Package) -> None:
    if wanted.ecosystem is not found.ecosystem or not same_version(wanted.ecosystem, wanted.version, found.version):
        raise IngestError(f"the files are those of {found}")


def _neighbour(package: Package, location: Path | None) -> Dependency | None:
    """Read as a path, so that it is never asked for by name."""
    return Dependency(package=package, installed=location, provenance=Provenance.PATH) if location else None


def _python_neighbour(contents: Contents, module: str) -> Dependency | None:
    own = contents.location
    info = installed.find_python_copy(own.parent, module, besides=own) if own else None
    return _neighbour(Package(Ecosystem.PYPI, module), info)


def _npm_neighbour(dep: Dependency, contents: Contents, name: str) -> Dependency | None:
    package = Package.named(Ecosystem.NPM, name)
    # The project's own node_modules may have another version than this package needs, but its @types are the ones used.
    starts = [contents.location, dep.folder if dep.installed and name.startswith("@types/") else None]
    folders = (installed.find_npm_copy(start, name) for start in starts if start)
    return _neighbour(package, next(filter(None, folders), None))


def _python_requirement(contents: Contents, module: str) -> Dependency | None:
    """Only a name that the package itself requires: an import name alone could be a stranger's package."""
    name = re.sub(r"[-_.]+", "-", module).lower()
    for line in contents.requires:
        try:
            required = Requirement(line)
        except InvalidRequirement:
            continue
        package = Package.named(Ecosystem.PYPI, required.name)
        if not required.url and package.name in (name, f"py{name}", f"python-{name}"):
            return Dependency(package=package, basis=Basis.RANGE, requirement=str(required.specifier))
    return None


def _npm_requirement(contents: Contents, name: str) -> Dependency | None:
    fields = package_json(contents.tree)
    tables = [fields[key] for key in _NPM_DEPENDENCIES if isinstance(fields.get(key), dict)]
    requirement = next((str(table[name]) for table in tables if name in table), None)
    if requirement is None and name == "@types/" + contents.package.name.lstrip("@").replace("/", "__"):
        # @types packages follow their package's major and minor version, but often lag behind in the minor.
        major, _, rest = contents.package.version.partition(".")
        minor = rest.partition(".")[0]
        requirement = f"0.{minor}.x" if major == "0" else f">={major}.0.0 <={major}.{minor}"
    if alias := re.fullmatch(r"npm:(@?[^@]+)@?(.*)", requirement or ""):
        name, requirement = alias.groups()
    if requirement is None or not is_npm_range(requirement):
        return None
    return Dependency(package=Package.named(Ecosystem.NPM, name), basis=Basis.RANGE, requirement=requirement)
