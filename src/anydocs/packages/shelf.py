"""A package's prose, gathered from its installed copy, its sdist and its repository. The first of each kind counts."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from anydocs.catalog.package import Ecosystem
from anydocs.catalog.strategies import PackageSource
from anydocs.ingest.code_docs import CodeDocs
from anydocs.ingest.outcomes import Failed, Gone, Notice, RawPage
from anydocs.ingest.tree import MemoryTree, Tree
from anydocs.ingest.tree_pages import Folder, read_tree
from anydocs.packages import guide
from anydocs.packages.contents import Contents
from anydocs.packages.guide import Files
from anydocs.text.blocks import Kind
from anydocs.text.editions.names import is_news

_README_SUFFIXES = {"markdown": ".md", "rst": ".rst"}
_HISTORY_TITLE = r"(?:change ?log|changes|(?:release |version )?history|release (?:notes|information))"
_APPENDED_HISTORY = re.compile(
    rf"^(?:#{{1,2}} {_HISTORY_TITLE} *|(?:[=*#]{{3,}}\n)?{_HISTORY_TITLE}\n[=*#~-]{{3,}})$", re.I | re.M
)
_RELEASE_HEADING = re.compile(
    r"^(?:#+ \W*(?:version )?v?\d+\.\d.*|\W?(?:version )?v?\d+\.\d.*\n[=~^-]{3,})$", re.I | re.M
)
_LEAST_RELEASES = 2
_COPIED_SHARE = 0.85  # of a page's text: with so much of it in the README, it is a copy


@dataclass(frozen=True)
class Place:
    """One tree that may hold docs."""

    name: str  # as in Holdings.guide
    tree: Tree
    cite: Callable[[str], str]  # a file's address
    home: str = ""  # the package's own folder in it
    prepare: Callable[[list[str]], None] = lambda names: None  # is told which files are about to be read


@dataclass
class Shelf:
    source: PackageSource
    code_docs: CodeDocs | None = None
    pages: dict[str, RawPage] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # the pages that failed
    guide: str = ""
    has_guide_folder: bool = False
    guide_is_shared: bool = False  # it lies outside the package's own folder in a repository of several
    has_changelog: bool = False
    _readme: set[str] = field(default_factory=set)  # the texts of its blocks
    _history: tuple[Place, Files] | None = None  # that was appended to the README

    def add_readme(self, contents: Contents, place: Place) -> None:
        name = guide.find_readme(contents.tree)
        if contents.readme or name is None:
            text, address = (
                contents.readme,
                place.cite("METADATA" if contents.package.ecosystem is Ecosystem.PYPI else "package.json"),
            )
            suffix = _README_SUFFIXES.get(contents.readme_format, ".txt")
        else:
            text, address = contents.tree.text(name) or "", place.cite(name)
            suffix = posixpath.splitext(name)[1] or ".md"
        text, history = _split_history(text if text.strip() else contents.summary)
        texts = {f"README{suffix}": text.encode(), f"CHANGELOG{suffix}": history.encode()}
        memory = Place(place.name, MemoryTree(texts), lambda _: address)
        if text.strip():
            self._add(memory, Files("", [f"README{suffix}"]))
        if history:
            self._history = memory, Files("", [f"CHANGELOG{suffix}"])
        if readme := self.pages.get("README"):
            self.pages["README"] = replace(readme, title="" if _has_title(readme) else contents.package.name)
            self._readme = {block.text for block in readme.document.blocks}

    def add_skills(self, place: Place) -> None:
        for files in guide.find_skills(place.tree):
            self._add(place, files)

    def add_docs(self, place: Place) -> None:
        files = None if self.has_guide_folder else guide.find_guide(place.tree, place.home)
        if files and self._add(place, files):
            self.guide, self.has_guide_folder = place.name, True
            self.guide_is_shared = bool(place.home) and not files.folder.startswith(f"{place.home}/")
            changes = [name for name in files.names if guide.is_changelog(name)]
            if self._lists_releases(changes):
                self._mark_as_changelog(changes)
        loose = guide.loose_pages(place.tree, place.home)
        loose = Files(loose.folder, [name for name in loose.names if posixpath.splitext(name)[0] not in self.pages])
        if self._add(place, loose) and not self.guide and guide.size_of(place.tree, loose) >= guide.LEAST_GUIDE_BYTES:
            self.guide = place.name
        if not self.has_changelog and (name := guide.find_changelog(place.tree, place.home)):
            self._add_changelog(place, name)

    def note_failure(self, page: Failed) -> None:
        """However many fail, the rest is worth having: a release cannot be mended."""
        self.unread.append(page.path)
        self.notices.append(Notice(f"failed {page.path}: {page.reason}"))

    def finish(self) -> None:
        """The history in a README is often cut short, so it counts last."""
        if self._history and not self.has_changelog:
            self.has_changelog = self._add(*self._history)

    def _lists_releases(self, names: list[str]) -> bool:
        """A page called `releases` may only tell how often they come."""
        pages = filter(None, (self.pages.get(posixpath.splitext(name)[0]) for name in names))
        headings = (block.text for page in pages for block in page.document.blocks if block.kind is Kind.HEADING)
        return sum(bool(re.search(r"\d\.\d", heading)) for heading in headings) >= _LEAST_RELEASES

    def _add_changelog(self, place: Place, name: str) -> None:
        folder, file = posixpath.split(name)
        if "." not in file:  # only a name with a suffix is taken for a page
            address = place.cite(name)
            folder, file = "", f"{file}.txt"
            place = Place(place.name, MemoryTree({file: place.tree.read(name)}), lambda _: address)
        if self._add(place, Files(folder, [file])):
            self._mark_as_changelog([file])

    def _mark_as_changelog(self, names: list[str]) -> None:
        """Search knows release notes by their path or title, and `changes` or `history` alone could be anything."""
        self.has_changelog = True
        for name in names:
            page = self.pages.get(posixpath.splitext(name)[0])
            if page and not is_news(page.path):
                page.document.title = "Changelog"

    def _add(self, place: Place, files: Files) -> bool:
        """Whether that gave a page."""
        before = len(self.pages)
        place.prepare(files.in_tree)
        for page in self._read(place, files):
            if not self._is_copy_of_readme(page):
                path = page.path if page.path not in self.pages else f"{files.folder or place.name}/{page.path}"
                self.pages.setdefault(path, replace(page, path=path))
        return len(self.pages) > before

    def _read(self, place: Place, files: Files) -> Iterator[RawPage]:
        place.tree.code_docs = self.code_docs
        folder = Folder(place.tree, files.folder, files.names)
        folder = replace(folder, own_url=lambda name: place.cite(posixpath.join(files.folder, name)))
        for outcome in read_tree(self.source.model_copy(update={"editions": False}), folder, {}):
            match outcome:
                case RawPage():
                    yield outcome
                case Notice():
                    self.notices.append(outcome)
                case Failed():
                    self.note_failure(outcome)
                case Gone():
                    self.notices.append(Notice(f"left out {outcome.path}: {outcome.reason}"))

    def _is_copy_of_readme(self, page: RawPage) -> bool:
        texts = [block.text for block in page.document.blocks]
        copied = sum(len(text) for text in texts if text in self._readme)
        return copied > _COPIED_SHARE * sum(map(len, texts))


def _has_title(page: RawPage) -> bool:
    return any(block.level == 1 for block in page.document.blocks)


def _split_history(readme: str) -> tuple[str, str]:
    """Only where the releases run to its end: a section in the middle stays."""
    for heading in _APPENDED_HISTORY.finditer(readme):
        history = readme[heading.start() :]
        later = re.findall(r"^#{1,2} .*", readme[heading.end() :], re.M)
        is_last = not later or _RELEASE_HEADING.match(later[-1])
        if is_last and len(_RELEASE_HEADING.findall(history)) >= _LEAST_RELEASES:
            return readme[: heading.start()], history
        break
    return readme, ""
