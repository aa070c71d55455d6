"""All the files of one repository, folder, bucket or archive: what a page may include, and nothing else."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.content import decode

Fact = TypeVar("Fact")


class Tree(ABC):
    """`names` are relative to its top, with `/` between folders. Whoever makes one leaves out what is hidden."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = frozenset(names)
        self._facts: dict[object, Any] = {}

    def read(self, name: str) -> bytes:
        """Raises IngestError for a name that is not in the tree, or a file that is too large or cannot be read."""
        if name not in self.names:
            raise IngestError(f"there is no file {name[:200]}")
        return self._read(name)

    def text(self, name: str) -> str | None:
        """With `\\n` as its only line end. None if it cannot be had."""
        try:
            return decode(self.read(name)).replace("\r\n", "\n").replace("\r", "\n")
        except IngestError:
            return None

    def resolve(self, folder: str, target: str) -> str | None:
        """The name of the file that `target` means when seen from `folder`, if the tree has it."""
        name = posixpath.normpath(posixpath.join(folder, target))
        return name if name in self.names else None

    def fact(self, find: Callable[["Tree"], Fact]) -> Fact:
        """What `find` makes of this tree, such as a generator's settings, worked out once."""
        if find not in self._facts:
            self._facts[find] = find(self)
        found: Fact = self._facts[find]
        return found

    @abstractmethod
    def _read(self, name: str) -> bytes: ...


class DiskTree(Tree):
    def __init__(self, top: Path, names: Collection[str]) -> None:
        super().__init__(names)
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


def folders_above(name: str) -> Iterator[str]:
    """From the file's own folder up to the top, which is ""."""
    while name:
        name = posixpath.dirname(name)
        yield name
