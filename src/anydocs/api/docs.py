"""`anydocs.Docs`. Each method imports its work on first use: a server's handshake must not wait for numpy."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from anydocs.api.library import Library
from anydocs.api.supply import InBackground, OnDemand, Supply
from anydocs.catalog.ref import Address, Ref
from anydocs.errors import RequestError
from anydocs.settings import MANUAL, Settings

if TYPE_CHECKING:
    from anydocs.api import results
    from anydocs.api.changes import PackageChanges, Upgrades
    from anydocs.api.site_changes import SiteChanges
    from anydocs.api.snapshot import Snapshot
    from anydocs.builder.report import Watcher
    from anydocs.sync.source import KnownSource


class Docs:
    """The docs on this machine. May be used from any thread. Every failure is an AnydocsError.

    `sources` is the scope, in place of ANYDOCS_SOURCES. A call first gets what it lacks, and tells `watcher` of its
    progress; with `background`, threads get it instead, and keep it fresh.

    Wherever a method takes `source`, that is an id, a title or a package, or several with commas between.
    """

    def __init__(
        self,
        sources: str | Iterable[str] = (),
        *,
        background: bool = False,
        settings: Settings | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        settings = settings or Settings.from_environ()
        if scope := _names(sources):
            settings = replace(settings, sources=tuple(scope))
        self._open(Library(settings, also=[MANUAL], long_lived=background), background, watcher)

    @classmethod
    def over(cls, library: Library, *, background: bool = False, watcher: Watcher | None = None) -> Self:
        """For the parts of anydocs that choose their scope in other ways."""
        docs = cls.__new__(cls)
        docs._open(library, background, watcher)
        return docs

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the background work and let go of the files. A download or a build in hand is finished first."""
        self._closed = True
        vars(self).pop("_upgrades", None)  # its comparisons hold indexes open
        self._supply.close()
        self._library.close()

    def search(
        self,
        query: str,
        source: str = "",
        *,
        limit: int = 8,
        code: str = "",
        version: str = "",
        locale: str = "",
        tag: str = "",
    ) -> results.SearchResult:
        """The best sections for a question, keywords, an identifier or an error, with excerpts."""
        with self._reading(source, about=query, embeds=True) as snapshot:
            from anydocs.api.search import search
            from anydocs.search.filters import Filters

            filters = Filters(version=version, locale=locale, code=code)
            result = search(snapshot, query, snapshot.with_sites(source), limit=limit, filters=filters, tag=tag)
        self._supply.note_searched([hit.page.source for hit in result.hits[:1]])
        return result

    def answer(self, question: str, source: str = "") -> results.Answer:
        """The docs' own sentences that answer it, with their citations."""
        with self._reading(source, about=question, embeds=True) as snapshot:
            from anydocs.api.search import answer

            return answer(snapshot, question, snapshot.with_sites(source))

    def read(
        self,
        path: Ref | str,
        source: str = "",
        *,
        section: str = "",
        part: int = 1,
        query: str = "",
        whole: bool = False,
    ) -> results.Reading:
        """One part of a page or a section, or the `whole` of it, by its ref, its URL or the end of its path."""
        address = Address.parse(str(path))
        if section:
            address = address.at_section(section)
        with self._reading(source, guess=address.head) as snapshot:
            from anydocs.api.read import read

            return read(snapshot, address, source, part=part, query=query, whole=whole)

    def text(self, ref: Ref | str) -> str:
        """The Markdown of a page or a section, uncut."""
        address = Address.parse(str(ref))
        with self._reading(guess=address.head) as snapshot:
            from anydocs.api.read import whole_text

            return whole_text(snapshot, address)

    def grep(
        self, pattern: str, source: str = "", *, ignore_case: bool = True, prefix: str = "", part: int = 1
    ) -> results.GrepResult:
        """One part of the lines that match a regex."""
        with self._reading(source) as snapshot:
            from anydocs.api.grep import grep

            return grep(snapshot, pattern, source, ignore_case=ignore_case, prefix=prefix, part=part)

    def changes(
        self, source: str, *, since: str = "", until: str = "", query: str = "", part: int = 1, fetch: bool = True
    ) -> PackageChanges | SiteChanges:
        """One part of what changed between two versions of a package, or all that did in a site or folder.

        With `fetch`, the versions of a package that are not held are got from its registry.
        """
        self._check_open()
        if not source.strip():
            raise RequestError("Give a `source`: a package such as pypi:flask, or the id of a site or folder.")
        since, until = since.strip(), until.strip()
        if package := self._upgrades.versions.named(source):
            return self._upgrades.changes(package, since, until, query=query, part=part, fetch=fetch)
        with self._reading(source) as snapshot:
            from anydocs.api.site_changes import site_changes

            return site_changes(snapshot, source, since=since, until=until, query=query)

    def sources(self, *, everything: bool = False) -> results.SourceList:
        """Those in scope. With `everything`, the optional ones too, and nothing is fetched."""
        from anydocs.api.sources import sources

        if everything:
            known = self._library.registry.inventory().known
            return sources(Library(self._library.settings, also=known).snapshot())
        with self._reading() as snapshot:
            return sources(snapshot)

    def pages(self, source: str = "", *, prefix: str = "") -> tuple[results.Page, ...]:
        """Every page of one source whose path starts with `prefix`."""
        with self._reading(source) as snapshot:
            from anydocs.api.pages import pages

            return pages(snapshot, source, prefix)

    def listing(self, source: str = "", *, prefix: str = "") -> results.Listing:
        """The same pages in brief: their titles, or their folders if there are many."""
        with self._reading(source) as snapshot:
            from anydocs.api.pages import listing

            return listing(snapshot, source, prefix)

    def pages_after(self, last: Ref | None, count: int) -> tuple[results.Page, ...]:
        """The next pages of all sources, in order. A refresh between two calls neither repeats nor skips any."""
        with self._reading() as snapshot:
            from anydocs.api.pages import pages_after

            return pages_after(snapshot, last, count)

    def ingest(self, text: str = "", *, url: str = "", source: str = "notes", title: str = "") -> results.Ingested:
        """Add some text, or a public page, to a source of the user's own. It is searchable on return."""
        from anydocs.api.writing import ingest

        self._check_open()
        return ingest(self._library, url=url, text=text, source=source, title=title)

    def fetch(self, package: str) -> results.Source:
        """Index any version of any package, written as `pypi:NAME[@VERSION]`, and serve it from now on."""
        from anydocs.api.writing import fetch

        self._check_open()
        return fetch(self._library, self._supply, package)

    def update(self, sources: str | Iterable[str] = (), *, force: bool = False) -> results.UpdateResult:
        """Refresh those sources, or all in scope. One that fails stops no other, and is in the result."""
        from anydocs.api.writing import update

        return update(self._library, self._in_scope(sources), force=force, watcher=self._watcher)

    def update_if_due(self, sources: str | Iterable[str] = ()) -> None:
        """Only what ANYDOCS_SYNC says it is time for."""
        runner = self._library.runner
        runner.run(runner.policy(), only=self._in_scope(sources))

    def scope(self, *, settled: bool = False) -> dict[str, KnownSource]:
        """What is known of each source, with nothing fetched. `settled` waits a moment for a release's first list."""
        if settled:
            self._supply.await_scope()
        return self._library.scope()

    @property
    def project(self) -> Path | None:
        """The folder of the project whose dependencies are served."""
        return self._library.registry.project.folder

    @property
    def covers_dependencies(self) -> bool:
        packages = self._library.registry.packages
        return packages is not None and packages.scope.expects_dependencies()

    def look_for_project(self, folders: Iterable[Path]) -> None:
        """In or above those folders, unless there is one already."""
        self._library.registry.project.look_in(folders)

    @property
    def shortfall(self) -> str:
        """A sentence on the sources that the last call could not get, if it named none."""
        return self._supply.shortfall

    @cached_property
    def _upgrades(self) -> Upgrades:
        from anydocs.api.changes import Upgrades

        return Upgrades(self._library, self._supply)

    def _open(self, library: Library, background: bool, watcher: Watcher | None) -> None:
        self._library = library
        self._watcher = watcher
        self._closed = False
        self._supply: Supply = InBackground(library) if background else OnDemand(library, watcher)

    def _reading(
        self, source: str = "", *, guess: str = "", about: str = "", embeds: bool = False
    ) -> AbstractContextManager[Snapshot]:
        """`guess` may be a source's id, and `about` is a query, which may name packages."""
        self._check_open()
        packages = self._supply.packages
        names = packages.ids(_names(source))
        if names or not guess:
            self._supply.prepare_packages(names or packages.named_in(about))
        else:
            self._supply.prepare_packages(packages.opening(guess))
        self._supply.prepare(names, guess=guess.lower(), embeds=embeds)
        return self._library.reading()

    def _in_scope(self, sources: str | Iterable[str]) -> list[str]:
        self._check_open()
        names = self._supply.packages.ids(_names(sources))
        self._supply.widen_scope(names)
        return names

    def _check_open(self) -> None:
        if self._closed:
            raise RequestError("This Docs is closed. Make a new one.")


def _names(sources: str | Iterable[str]) -> list[str]:
    given = sources.split(",") if isinstance(sources, str) else sources
    return list(dict.fromkeys(name.strip().lower() for name in given if name.strip()))
