"""The pages of a folder in a tree of files: on disk, in a repository, in a bucket or in an archive."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

from anydocs.catalog.strategies import FileSource
from anydocs.ingest.documents import PageFile, document_page
from anydocs.ingest.formats.document import Document
from anydocs.ingest.formats.openapi.detect import is_api_description
from anydocs.ingest.http import in_parallel
from anydocs.ingest.outcomes import Failed, Gone, Listed, Outcome, RawPage, Unchanged, VersionSettings, counted
from anydocs.ingest.page_files import choose, is_admitted, unread_formats
from anydocs.ingest.reading import Reading
from anydocs.ingest.tree import DeletedError, NotingTree, Tree, is_hidden
from anydocs.ingest.version_settings import declared_in_tree
from anydocs.text.blocks import Kind
from anydocs.text.page import Validators

_ETAG_CHARS = 24
_API_NAME = re.compile("openapi|swagger|(?<![a-z])api(?![a-z])", re.I)
_FRAGMENT_NAME = re.compile(r"(?:^|/)(?:_(?!index\.)|(?:partials|snippets|includes|fragments)/)", re.I)


@dataclass(frozen=True)
class Folder:
    tree: Tree
    name: str  # in the tree; "" for its top
    files: Collection[str]  # named from this folder
    unfollowed: Collection[str] = ()  # likewise: the symbolic links that are not among its files
    own_url: Callable[[str], str] = lambda _: ""  # a file's address, cited where it has no public one
    is_pasted: bool = False  # it holds what was given to `ingest_doc`
    is_remote: bool = False  # its files are worth fetching side by side

    @classmethod
    def of(cls, tree: Tree, name: str = "") -> Self:
        prefix = f"{name}/" if name else ""
        return cls(tree, name, [file.removeprefix(prefix) for file in tree.names if file.startswith(prefix)])

    def in_tree(self, file: str) -> str:
        return posixpath.join(self.name, file)

    def describes_api(self, file: str) -> bool:
        """Of a JSON or YAML file. Where it is costly or impossible to look, its name has a say."""
        is_named_so = bool(_API_NAME.search(file))
        if self.is_remote and not is_named_so:
            return False
        text = self.tree.text(self.in_tree(file))
        return is_named_so if text is None else is_api_description(text)

    def is_part(self, file: str) -> bool:
        """Whether its place says that it is only there to be included."""
        name = self.in_tree(file)
        if "modules" not in name.split("/"):  # which spares most sources the listing of their whole repository
            return False
        from anydocs.ingest.formats.asciidoc.antora import is_antora_part

        return is_antora_part(self.tree, name)


def read_tree(source: FileSource, folder: Folder, known: Mapping[str, Validators]) -> Iterator[Outcome]:
    """A `known` page is unchanged if its own file is, and every other that was consulted to read it."""
    choice = choose(source, folder.files, describes_api=folder.describes_api, is_part=folder.is_part)
    yield Listed(len(choice.pages))
    if source.editions:
        yield VersionSettings(declared_in_tree(folder.tree, folder.name, [file.name for file in choice.pages]))
    read = _Reader(source, folder, known).read
    results = in_parallel(read, choice.pages) if folder.is_remote else map(read, choice.pages)
    readings: dict[str, Reading] = {}
    fragments: dict[str, Outcome] = {}  # held back until it is known whether a page includes them
    for file, (outcome, reading) in zip(choice.pages, results, strict=True):
        readings[file.name] = reading
        if reading.is_fragment:
            fragments[file.name] = outcome
        else:
            yield outcome
    partials = _included(folder, readings) & fragments.keys()
    yield from (outcome for name, outcome in fragments.items() if name not in partials)

    pages = {name: reading for name, reading in readings.items() if name not in partials}
    unresolved = [f"{name}: {include}" for name, reading in pages.items() for include in reading.unresolved]
    consulted = {name for reading in readings.values() for name in reading.consulted}
    yield from counted("unresolved includes, marked in their pages", unresolved)
    yield from counted("symbolic links not followed", [name for name in folder.unfollowed if is_admitted(source, name)])
    yield from unread_formats([name for name in choice.unread if folder.in_tree(name) not in consulted])
    yield from choice.notices
    yield from counted("partials, which are not pages themselves", [*partials, *choice.parts])


def _included(folder: Folder, readings: Mapping[str, Reading]) -> set[str]:
    """The files that another takes as its markup. Of two that include each other, neither is the lesser."""
    names = {folder.in_tree(name): name for name in readings}
    partials = {folder.in_tree(name): set(reading.partials) for name, reading in readings.items()}
    return {names[part] for page in partials for part in partials[page] if part in names and page not in partials[part]}


def _is_fragment(name: str, document: Document) -> bool:
    """By its name, or as MDX without a title. Any other file stays a page, whoever else includes it."""
    has_title = document.title or any(block.kind is Kind.HEADING and block.level == 1 for block in document.blocks)
    return bool(_FRAGMENT_NAME.search(name)) or (name.lower().endswith(".mdx") and not has_title)


class _Result(NamedTuple):
    outcome: Outcome
    reading: Reading = Reading()


class _Reader:
    def __init__(self, source: FileSource, folder: Folder, known: Mapping[str, Validators]) -> None:
        self._source = source
        self._folder = folder
        self._known = known
        self._stamp = cache(folder.tree.stamp)

    def read(self, file: PageFile) -> _Result:
        folder = self._folder
        name = folder.in_tree(file.name)
        self._stamp(name)  # before the file is read, so that an edit in between is noticed next time
        if known := self._known.get(file.path):
            last = Reading.parse(known.last_modified)
            if known == self._validators(name, last):
                return _Result(Unchanged(file.path), last)
        try:
            data = folder.tree.read(name)
        except DeletedError as error:
            return _Result(Gone(file.path, str(error)))
        except Exception as error:
            return _Result(Failed.because(file.path, error))
        tree = NotingTree(folder.tree)
        page = document_page(
            self._source,
            file,
            data,
            own_url=folder.own_url(file.name),
            format_name="pasted" if folder.is_pasted and name.endswith(".md") else "",
            tree=tree,
            tree_name=name,
        )
        if not isinstance(page, RawPage):
            return _Result(page)
        includes = page.document.includes
        # What lies outside the tree can never come to be read, and is not to be watched.
        asked = tree.consulted | includes.missing
        consulted = {other for other in asked if not is_hidden(other) and not other.startswith("/")}
        is_fragment = _is_fragment(file.name, page.document)
        reading = Reading(sorted(consulted), sorted(includes.partials), includes.unresolved, is_fragment)
        return _Result(replace(page, validators=self._validators(name, reading)), reading)

    def _validators(self, name: str, reading: Reading) -> Validators:
        stamps = json.dumps([posixpath.basename(name), *map(self._stamp, (name, *reading.consulted))])
        return Validators(hashlib.sha256(stamps.encode()).hexdigest()[:_ETAG_CHARS], str(reading))
