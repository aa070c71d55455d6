"""All the files of one repository, folder, bucket or archive: what a page may include, and nothing else."""

import hashlib
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.code_docs import CodeDocs
from anydocs.ingest.content import decode

Fact = TypeVar("Fact")


class DeletedError(IngestError):
    """The file was listed, but is no longer there."""


class Tree(ABC):
    """`names` are relative to its top, with `/` between folders. Whoever makes one leaves out what is hidden."""

    code_docs: CodeDocs | None = None  # fills in its pages' autodoc and mkdocstrings

    def __init__(self, names: Collection[str], list_rest: Callable[[], Collection[str]] = tuple) -> None:
        """`list_rest` is called only when `names` do not suffice: a repository may be far larger than its docs."""
        self._at_hand = frozenset(names)
        self._list_rest = list_rest
        self._facts: dict[object, Any] = {}

    @cached_property
    def names(self) -> frozenset[str]:
        return self._at_hand.union(self._list_rest())

    def has(self, name: str) -> bool:
        return name in self._at_hand or name in self.names

    def read(self, name: str) -> bytes:
        """Raises IngestError for a name that is not in the tree, or a file that is too large or cannot be read."""
        if not self.has(name):
            raise IngestError(f"there is no file {name[:200]}")
        return self._read(name)

    def stamp(self, name: str) -> str:
        """Changes with the file. By content and not by time, so that equal folders give equal indexes."""
        try:
            return hashlib.sha256(self.read(name)).hexdigest()
        except IngestError:
            return ""

    def text(self, name: str) -> str | None:
        """With `\\n` as its only line end. None if it cannot be had."""
        try:
            return decode(self.read(name)).replace("\r\n", "\n").replace("\r", "\n")
        except IngestError:
            return None

    def resolve(self, folder: str, target: str) -> str | None:
        """The name of the file that `target` means when seen from `folder`, if the tree has it."""
        name = posixpath.normpath(posixpath.join(folder, target))
        return name if self.has(name) else None

    def fact(self, find: Callable[["Tree"], Fact]) -> Fact:
        """What `find` makes of this tree, such as a generator's settings, worked out once."""
        if find not in self._facts:
            self._facts[find] = find(self)
        found: Fact = self._facts[find]
        return found

    @abstractmethod
    def _read(self, name: str) -> bytes: ...


class DiskTree(Tree):
    def __init__(self, top: Path, names: Collection[str], list_rest: Callable[[], Collection[str]] = tuple) -> None:
        super().__init__(names, list_rest)
        self.top = top

    def _read(self, name: str) -> bytes:
        file = self.top / name
        try:
            if file.stat().st_size > limits.PAGE_BYTES:
                raise limits.too_large(limits.PAGE_BYTES)
            return file.read_bytes()
        except OSError as error:
            raise IngestError(error.strerror or str(error)) from error


class MemoryTree(Tree):
    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(files)
        self._files = files

    def _read(self, name: str) -> bytes:
        return self._files[name]


class NotingTree(Tree):
    """Another tree, as one page sees it. It notes the files that were asked for, whether they are there or not."""

    def __init__(self, tree: Tree) -> None:
        super().__init__((), lambda: tree.names)
        self._tree = tree
        self.code_docs = tree.code_docs
        self._asked: set[str] = set()
        self._behind_facts: set[NotingTree] = set()

    @property
    def consulted(self) -> set[str]:
        return self._asked.union(*(tree.consulted for tree in list(self._behind_facts)))

    @property
    def names(self) -> frozenset[str]:
        return self._tree.names

    def has(self, name: str) -> bool:
        self._asked.add(name)
        return self._tree.has(name)

    def fact(self, find: Callable[[Tree], Fact]) -> Fact:
        shared: dict[object, tuple[Fact, NotingTree]] = self._tree.fact(_noted_facts)
        if find not in shared:
            noting = NotingTree(self._tree)
            shared[find] = find(noting), noting
        found, noting = shared[find]
        if noting is not self:
            self._behind_facts.add(noting)
        return found

    def _read(self, name: str) -> bytes:
        return self._tree.read(name)


def _noted_facts(_: Tree) -> dict[object, Any]:
    return {}


def is_hidden(name: str) -> bool:
    # A repository's index or an archive can hold any path, so it matters that `..` counts as hidden.
    return any(part.startswith(".") or part == "node_modules" for part in name.split("/"))


def folders_above(name: str) -> Iterator[str]:
    """From the file's own folder up to the top, which is ""."""
    while name:
        name = posixpath.dirname(name)
        yield name
