"""Reading one version of a package, stage by stage. A stage that fails costs only what it would have added."""

import json
import posixpath
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from anydocs.catalog.dependency import Dependency, Provenance
from anydocs.catalog.holdings import Holdings
from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.strategies import PackageSource
from anydocs.catalog.symbol import Api
from anydocs.errors import IngestError
from anydocs.ingest.outcomes import Failed, Notice, Outcome, PackageRead, RawPage
from anydocs.ingest.tree import Tree
from anydocs.net.url_secrets import redacted
from anydocs.packages.api.autodoc import Reference
from anydocs.packages.api.pages import api_outcomes
from anydocs.packages.contents import Contents
from anydocs.packages.opener import Opener
from anydocs.packages.registries.versions import same_version
from anydocs.packages.repository import open_remote
from anydocs.packages.shelf import Place, Shelf
from anydocs.packages.tags import Repository, tag_for
from anydocs.settings import FETCH_LEVELS, Settings
from anydocs.text.safe import one_line

_REMARK_CHARS = 300


def read_package(source: PackageSource, settings: Settings) -> Generator[Outcome]:
    """Raises IngestError if the package itself cannot be had."""
    level = min(source.fetch or settings.fetch, settings.fetch, key=FETCH_LEVELS.index)
    settings = replace(settings, fetch=level)
    with Opener(settings, source.private) as opener:
        yield from _Reading(source, settings, opener).outcomes()


class _Reading:
    def __init__(self, source: PackageSource, settings: Settings, opener: Opener) -> None:
        self._settings = settings
        self._opener = opener
        self._shelf = Shelf(source)
        self._remarks: list[str] = []
        self._incomplete = False
        self._archive = None if source.package else Path(source.entry[0])
        if source.package:
            dependency = source.dependency or Dependency(package=source.package)
            self._contents = opener.code(dependency)
        else:
            self._contents = opener.archive(Path(source.entry[0]))
            # It may be private, or differ from the release of that name.
            dependency = Dependency(package=self._contents.package, provenance=Provenance.PATH)
        self._package = self._contents.package
        self._dependency = replace(dependency, package=self._package)

    def outcomes(self) -> Iterator[Outcome]:
        shelf = self._shelf
        api = Api("")
        entries: list[Outcome] = []
        with self._stage("its API could not be read"):
            api = self._api()
            shelf.code_docs = Reference(api, has_entries=True)
            entries = list(api_outcomes(api, self._package))
        self._read_prose()
        for entry in entries:
            if isinstance(entry, Failed):
                shelf.note_failure(entry)
            else:
                yield replace(entry, url=str(self._package)) if isinstance(entry, RawPage) else entry
        taken = {entry.path for entry in entries if isinstance(entry, RawPage)}
        for path, page in shelf.pages.items():
            yield replace(page, path=f"guide/{path}") if path in taken else page
        if shelf.unread:
            self._remarks.append(f"{len(shelf.unread):,} of its pages could not be read, such as {shelf.unread[0]}")
        self._remarks += [f"part of its API is missing: {problem}" for problem in self._opener.problems[:1]]
        remarks = tuple(redacted(one_line(remark))[:_REMARK_CHARS] for remark in self._remarks)
        yield from map(Notice, remarks)
        yield from map(Notice, api.notes)
        yield from shelf.notices
        yield PackageRead(
            Holdings(
                guide=shelf.guide,
                api=bool(api.symbols),
                changelog=shelf.has_changelog,
                fetched="installed" if self._settings.offline or self._settings.index else self._settings.fetch,
                incomplete=self._incomplete,
                remarks=remarks,
                release=str(self._package),
                import_names=self._contents.import_names,
            )
        )

    def _api(self) -> Api:
        def related(name: str) -> Contents | None:
            return self._opener.related(self._dependency, self._contents, name)

        if self._package.ecosystem is Ecosystem.PYPI:
            from anydocs.packages.api import python

            return python.read_api(self._contents, related)
        from anydocs.packages.api import typescript

        return typescript.read_api(self._contents, related)

    def _read_prose(self) -> None:
        shelf = self._shelf
        own = Place("package", self._contents.tree, self._cite)
        shelf.add_readme(self._contents, own)
        with self._stage("its own docs could not be read"):
            shelf.add_skills(own)
            shelf.add_docs(own)
        if self._package.ecosystem is Ecosystem.PYPI and not (shelf.has_guide_folder and shelf.has_changelog):
            with self._stage("its sdist could not be read"):
                if sdist := self._sdist():
                    shelf.add_docs(Place("sdist", sdist, self._cite))
        may_fetch = self._settings.fetch == "repository" and not self._opener.refusal(self._dependency)
        if may_fetch and not shelf.has_guide_folder:
            with self._stage("its repository could not be read"):
                self._read_repository()
        shelf.finish()

    def _sdist(self) -> Tree | None:
        if self._archive:
            return None if self._archive.suffix == ".whl" else self._opener.archive_tree(self._archive)
        return self._opener.sdist(self._dependency)

    def _read_repository(self) -> None:
        if self._opener.is_private(self._dependency):
            return
        repository = Repository.parse(self._contents.repository)
        if repository is None:
            self._remarks.append("it names no public repository")
            return
        home = (self._contents.repository_folder or repository.folder).removeprefix("./").strip("/.")
        with open_remote(repository, self._settings.environ) as remote:
            tag = tag_for(self._package, remote.tags())
            tree = remote.tree_at(tag) if tag else None
            if not tag or not tree or _has_other_version(tree, home, self._package):
                self._remarks.append(f"{repository.url} has no tag for {self._package.version}, so no guide is from it")
                return

            def cite(name: str) -> str:
                return repository.file_url(tag, name) or self._cite(name)

            self._shelf.add_docs(Place("repository", tree, cite, home, tree.fetch))
            is_main = posixpath.basename(repository.path).removesuffix(".git").lower() == self._package.name
            if self._shelf.guide_is_shared and not is_main:
                self._remarks.append(f"its guide is that of all of {repository.url}, at {tag}")
            if tree.failure:
                raise IngestError(tree.failure)

    def _cite(self, name: str) -> str:
        """A file of the release. Its address in a registry or on this machine would be true for one user only."""
        return f"{self._package}/{quote(name, errors='surrogateescape')}"

    @contextmanager
    def _stage(self, failure: str) -> Iterator[None]:
        try:
            yield
        except IngestError as error:
            self._incomplete = True
            self._remarks.append(f"{failure}: {str(error).removeprefix(f'{self._package}: ')}")
        except Exception as error:  # one package's oddity; trying again would not help
            self._remarks.append(f"{failure}: an unexpected {type(error).__name__}: {error}")


def _has_other_version(tree: Tree, home: str, package: Package) -> bool:
    """In a repository of several packages, a bare tag may be that of another."""
    if not home or package.ecosystem is not Ecosystem.NPM:
        return False
    with suppress(ValueError, KeyError, TypeError):
        version = str(json.loads(tree.text(f"{home}/package.json") or "")["version"])
        is_placeholder = version.startswith("0.0.0")  # filled in on publishing
        return not is_placeholder and not same_version(package.ecosystem, version, package.version)
    return False
