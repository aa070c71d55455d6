"""Which packages are served: the project's direct dependencies, those that its file adds, and those that calls name."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from anydocs.catalog.dependency import Basis, Dependency
from anydocs.catalog.key import SourceKey
from anydocs.catalog.package import Package
from anydocs.errors import RequestError
from anydocs.packages.project.find import names_in
from anydocs.settings import Settings
from anydocs.store.store import POINTER_SUFFIX, Store
from anydocs.sync.dependencies import DependencyList, cache_file, load_list, read_list
from anydocs.sync.pins import ORIGIN, Pin, any_version
from anydocs.sync.project import CurrentProject


@dataclass(frozen=True)
class Choice:
    pin: Pin
    by_version: bool = False  # its id has its version
    aside: bool = False  # it is another version than the project's, so only a call that names it gets it
    is_fetched: bool = False  # on request, so it is served whatever ANYDOCS_SOURCES says


class PackageScope:
    """May be used from any thread."""

    def __init__(self, settings: Settings, store: Store, project: CurrentProject) -> None:
        self.revision = 0
        self._settings = settings
        self._store = store
        self._project = project
        self._list = DependencyList()
        self._loaded_for: Path | None = None
        self._added: dict[Package, Choice] = {}

    @property
    def listed(self) -> DependencyList:
        folder = self._project.folder
        if folder and folder != self._loaded_for:
            self._list, self._loaded_for = load_list(cache_file(self._settings, folder)), folder
        return self._list

    def expects_dependencies(self) -> bool:
        """Until the project's files have been read, any folder with something in it may have some."""
        folder, listed = self._project.folder, self.listed
        if listed.watched:
            return bool(listed.direct or listed.indirect_rows)
        return folder is not None and bool(names_in(folder))

    def is_current(self) -> bool:
        return self._project.folder is None or self.listed.is_current()

    def read_again(self) -> None:
        folder = self._project.folder
        assert folder
        kept = load_list(cache_file(self._settings, folder))  # another process may have just read them
        self._list = kept if kept.is_current() else read_list(self._settings, folder)
        self._loaded_for = folder
        self.revision += 1

    def add(self, package: Package, *, by_version: bool = False, is_fetched: bool = False) -> Pin:
        """Serve it from now on. With no version, it follows the project's."""
        pin = self.pin_of(package)
        before = self._added.get(package)
        if before is None or is_fetched > before.is_fetched:
            self._added[package] = Choice(pin, by_version, is_fetched=is_fetched)
            self.revision += 1
        return pin

    def drop(self, key: SourceKey) -> None:
        self._added = {package: choice for package, choice in self._added.copy().items() if choice.pin.key != key}
        self.revision += 1

    def choices(self) -> list[Choice]:
        """In the order in which they get their ids."""
        file = self._project.file
        pins = [pin for pin in self.listed.direct if not (file and file.excludes(pin.package))]
        pins += map(self.pin_of, file.packages if file else ())
        pins += filter(None, map(self.locked, self._settings.sources))
        chosen: dict[SourceKey, Choice] = {}
        seen: set[Package] = set()
        for choice in [*map(Choice, pins), *self._added_choices()]:
            package = any_version(choice.pin.package)
            if first := chosen.get(choice.pin.key):
                choice = replace(first, is_fetched=first.is_fetched or choice.is_fetched)
            elif package in seen:
                choice = replace(choice, by_version=True, aside=choice.pin not in pins)
            chosen[choice.pin.key] = choice
            seen.add(package)
        return list(chosen.values())

    def pin_of(self, package: Package) -> Pin:
        """As the project has it, if it does."""
        if pin := self._in_project(package):
            return pin
        dependency = Dependency(package=package, basis=Basis.NAMED if package.version else Basis.RANGE, direct=False)
        other = self._in_project(any_version(package))
        if other and other.place:  # no version of a private package is looked up by its name
            private = replace(dependency, provenance=other.dependency.provenance, registry=other.dependency.registry)
            return Pin(private, other.place, other.imports)
        return Pin(dependency, imports=other.imports if other else ())

    def locked(self, name: str) -> Pin | None:
        """The project's package that has that name, import name or id."""
        listed = self.listed
        direct = next((pin for pin in listed.direct if name in pin.names or pin.may_have_id(name)), None)
        pin = direct or listed.indirect_by_name.get(name)
        return pin or next((pin for pin in listed.indirect if pin.may_have_id(name)), None)

    def stored(self, source_id: str) -> Package | None:
        """The package in the store whose id with its version is that, as an earlier command may have printed it."""
        return next((one for one in self.all_stored() if Pin(Dependency(package=one)).versioned_id == source_id), None)

    def all_stored(self) -> list[Package]:
        packages = []
        for file in (self._store.folder / ORIGIN).glob(f"*{POINTER_SUFFIX}"):
            with suppress(RequestError):  # a private package's key is no package's name
                packages.append(Package.parse(unquote(file.name.removesuffix(POINTER_SUFFIX))))
        return list(filter(None, packages))

    def has(self, package: Package) -> bool:
        return self._in_project(package) is not None

    def _added_choices(self) -> list[Choice]:
        choices = []
        for package, choice in self._added.copy().items():
            is_other = not self.has(package) and self.has(any_version(package))
            by_version = choice.by_version or is_other
            choices.append(replace(choice, pin=self.pin_of(package), by_version=by_version, aside=is_other))
        return choices

    def _in_project(self, package: Package) -> Pin | None:
        listed = self.listed
        if direct := next((pin for pin in listed.direct if pin.is_of(package)), None):
            return direct
        nearest = listed.indirect_by_name.get(package.name.lower())
        return next((pin for pin in (nearest, *listed.indirect) if pin and pin.is_of(package)), None)
