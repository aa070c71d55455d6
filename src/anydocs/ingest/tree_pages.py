"""The pages of a folder in a tree of files: on disk, in a repository, in a bucket or in an archive."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from anydocs.catalog.strategies import FileSource
from anydocs.ingest.documents import PageFile, document_page, documents
from anydocs.ingest.formats.openapi.detect import is_api_description
from anydocs.ingest.http import in_parallel
from anydocs.ingest.outcomes import Failed, Gone, Listed, Outcome, RawPage, Unchanged, VersionSettings
from anydocs.ingest.tree import DeletedError, NotingTree, Tree
from anydocs.ingest.version_settings import declared_in_tree
from anydocs.text.page import Validators

_ETAG_CHARS = 24
_API_NAME = re.compile("openapi|swagger|(?<![a-z])api(?![a-z])", re.I)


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

    def describes_api(self, file: str) -> bool:
        """Of a JSON or YAML file. Where it is costly or impossible to look, its name has a say."""
        is_named_so = bool(_API_NAME.search(file))
        if self.is_remote and not is_named_so:
            return False
        text = self.tree.text(posixpath.join(self.name, file))
        return is_named_so if text is None else is_api_description(text)


def read_tree(source: FileSource, folder: Folder, known: Mapping[str, Validators]) -> Iterator[Outcome]:
    """A `known` page is unchanged if its own file is, and every other that was consulted to read it."""
    found = documents(source, folder.files, folder.describes_api)
    yield Listed(len(found))
    if source.editions:
        yield VersionSettings(declared_in_tree(folder.tree, folder.name, [file.name for file in found]))
    reader = _Reader(source, folder, known)
    yield from in_parallel(reader.read, found) if folder.is_remote else map(reader.read, found)


class _Reader:
    def __init__(self, source: FileSource, folder: Folder, known: Mapping[str, Validators]) -> None:
        self._source = source
        self._folder = folder
        self._known = known
        self._stamp = cache(folder.tree.stamp)

    def read(self, file: PageFile) -> Outcome:
        folder = self._folder
        name = posixpath.join(folder.name, file.name)
        known = self._known.get(file.path)
        self._stamp(name)  # before the file is read, so that an edit in between is noticed next time
        if known and known == self._validators(name, json.loads(known.last_modified or "[]")):
            return Unchanged(file.path)
        try:
            data = folder.tree.read(name)
        except DeletedError as error:
            return Gone(file.path, str(error))
        except Exception as error:
            return Failed.because(file.path, error)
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
            return page
        return replace(page, validators=self._validators(name, tree.consulted))

    def _validators(self, name: str, consulted: Iterable[str]) -> Validators:
        others = sorted(consulted)
        stamps = json.dumps([posixpath.basename(name), *map(self._stamp, (name, *others))])
        return Validators(
            hashlib.sha256(stamps.encode()).hexdigest()[:_ETAG_CHARS], json.dumps(others) if others else ""
        )
