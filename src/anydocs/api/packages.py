"""The packages that a call is about: taking them into the scope, and getting any version of one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from anydocs.api.library import Library
from anydocs.catalog.package import Package
from anydocs.errors import RequestError
from anydocs.settings import SOURCE_ID
from anydocs.sync.commands import list_dependencies
from anydocs.sync.pins import Pin, any_version, names_in
from anydocs.sync.source import KnownSource

_NAME_AND_VERSION = re.compile(r"(@?[^@=\s]+)\s*(?:(?:@|==)\s*(\S+))?")


class Packages:
    """With `one_off`, a call may fetch what it names, and the ids that it prints must serve the next process too."""

    def __init__(self, library: Library, *, one_off: bool) -> None:
        self._library = library
        self._registry = library.registry
        self._provider = library.registry.packages
        self._one_off = one_off

    def ids(self, names: Iterable[str]) -> list[str]:
        """With each package's name made its id. Any other name stays as it is. Raises RequestError."""
        if not self._library.settings.sources or self._registry.inventory().packages:
            list_dependencies(self._library.runner)
        return [self._id(name) for name in names]

    def named_in(self, text: str) -> list[str]:
        """The ids of the packages that a query names. One that is only locked must be written as a name is."""
        if self._provider is None or not (text and self._registry.project.folder):
            return []
        names = names_in(text)
        scope, file = self._provider.scope, self._registry.project.file
        for name in () if self._library.settings.sources else filter(names.get, names):
            pin = scope.listed.indirect_by_name.get(name)
            if pin and not (file and file.excludes(pin.package)) and not self._is_served(name):
                scope.add(any_version(pin.package))
        sources = self._registry.inventory().packages
        return [one.id for one in sources if one.pin and not one.aside and not one.pin.names.isdisjoint(names)]

    def opening(self, ref_head: str) -> list[str]:
        """The id of the source that a ref starts with, or of the package that a dotted name does."""
        name = ref_head.lower()
        return [self._id(name)] if SOURCE_ID.fullmatch(name) else self.named_in(ref_head)

    def add(self, written: str, *, by_version: bool = False) -> KnownSource:
        """Serve any version of any package from now on. Raises RequestError."""
        if self._provider is None:
            raise RequestError("ANYDOCS_INDEX is served with nothing beside it, so no package can be fetched.")
        list_dependencies(self._library.runner)
        package = Package.parse(written) or self._of_the_project(written)
        by_version = (by_version or self._one_off) and not self._provider.scope.has(package)
        return self._served(self._provider.scope.add(package, by_version=by_version, is_fetched=True))

    @contextmanager
    def hurrying(self, source: KnownSource) -> Iterator[None]:
        """Meanwhile, all its stages go before other packages."""
        assert self._provider
        self._provider.hurried.add(source.key)
        try:
            yield
        finally:
            self._provider.hurried.discard(source.key)

    def drop(self, source: KnownSource) -> None:
        """For one that was added, but cannot be had."""
        assert self._provider
        self._provider.scope.drop(source.key)

    def mark_searched(self, source_ids: Iterable[str]) -> bool:
        """They get vectors. Returns whether that is news."""
        scope = self._library.scope()
        new = [source for name in source_ids if (source := scope.get(name)) and source.pin and not source.wants_vectors]
        for source in new:
            assert self._provider
            with suppress(OSError):  # words serve as well in a cache that cannot be written
                self._provider.mark_searched(source)
        return bool(new)

    def _id(self, name: str) -> str:
        inventory = self._registry.inventory()
        if name in inventory.scope:
            return name
        if served := inventory.package_called(name):
            return served
        if self._provider is None or self._library.settings.sources:
            return name
        scope = self._provider.scope
        package = Package.parse(name)
        if package is None:
            locked = scope.locked(name)
            package = any_version(locked.package) if locked else scope.stored(name)
            if locked and name == locked.versioned_id:
                package = locked.package
            return self._served(scope.add(package, by_version=not locked)).id if package else name
        is_here = scope.has(package) or self._registry.store.pointer(scope.pin_of(package).key)
        if not (is_here or self._one_off):
            raise RequestError(f'{package} is not indexed here. Call fetch_docs(package="{package}") first.')
        return self._served(scope.add(package, by_version=self._one_off and not scope.has(package))).id

    def _is_served(self, name: str) -> bool:
        inventory = self._registry.inventory()
        return name in inventory.scope or inventory.package_called(name) is not None

    def _served(self, pin: Pin) -> KnownSource:
        return next(source for source in self._registry.inventory().packages if source.key == pin.key)

    def _of_the_project(self, written: str) -> Package:
        """The project tells which registry a bare name means."""
        assert self._provider
        found = _NAME_AND_VERSION.fullmatch(written.strip())
        pin = self._provider.scope.locked(found[1].lower()) if found else None
        if found is None or pin is None:
            name = written.strip()[:80]
            raise RequestError(f"Say which registry {name!r} is from, as in pypi:flask@3.1.0 or npm:zod.")
        return Package.named(pin.package.ecosystem, pin.package.name, found[2] or "")
