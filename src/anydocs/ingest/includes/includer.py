"""Finds and reads what one page includes, from its tree and from nowhere else."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.content import decode, decoding_notes
from anydocs.ingest.formats.document import Includes, RawFile
from anydocs.text.safe import printable

MARK_OPENING = "[unresolved include: "
_TARGET_CHARS = 200


class UnresolvedError(IngestError):
    """Says why an include cannot be resolved. A reader catches it, and writes `Includer.mark` in its place."""


class Includer:
    """One for each page. Its `record` belongs on the page's Document."""

    def __init__(self, file: RawFile) -> None:
        self.tree = file.tree
        self.record = Includes()
        self._open = [(file.tree_name or file.name, "")]  # the page, then each file and part being read within it
        self._bytes = 0
        self._count = 0

    @property
    def page(self) -> str:
        return self._open[0][0]

    @property
    def current(self) -> str:
        """The file whose text is being read: the page, or the innermost `inside`."""
        return self._open[-1][0]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.current)

    def find(self, target: str, folders: Iterable[str] | None = None) -> str:
        """The target's name in the tree, from the first of `folders` that has it (by default, the current file's)."""
        if self.tree is None:
            raise UnresolvedError("the page came without the files around it")
        for folder in [self.folder] if folders is None else folders:
            if name := self.tree.resolve(folder, target):
                return name
            self.record.missing.add(posixpath.normpath(posixpath.join(folder, target)))
        raise UnresolvedError("no such file, or it is hidden, ignored or outside the source")

    def read(self, name: str, charset: str | None = None) -> str:
        """The text of a file that `find` gave, without its last line end."""
        self._count += 1
        if self._count > limits.INCLUDES:
            raise UnresolvedError(f"the page has more than the limit of {limits.INCLUDES:,} includes")
        self.spend(0)
        if self.tree is None or not self.tree.has(name):
            self.record.missing.add(name)
            raise UnresolvedError("no such file")
        self.record.files.add(name)
        try:
            data = self.tree.read(name)
        except IngestError as error:
            raise UnresolvedError(str(error)) from error
        self.spend(len(data))
        text = decode(data, charset)
        if "\0" in text:
            raise UnresolvedError("it is not text")
        self.record.notes += [f"{name}: {note}" for note in decoding_notes(data, text)]
        return printable(text).removesuffix("\n")

    @contextmanager
    def inside(self, name: str, part: str = "") -> Iterator[None]:
        """Wraps the reading of included markup, which may include more. A file may include a `part` of itself."""
        if (name, part) in self._open:
            raise UnresolvedError("it includes itself")
        if len(self._open) > limits.INCLUDE_NESTING:
            raise UnresolvedError(f"includes are nested deeper than the limit of {limits.INCLUDE_NESTING}")
        self.record.partials.add(name)
        self._open.append((name, part))
        try:
            yield
        finally:
            self._open.pop()

    def mark(self, target: str, reason: object) -> str:
        """Counts an include as unresolved, and gives the Markdown that stands for it, in prose or in code."""
        shown = " ".join(target.replace("`", "'").split())[:_TARGET_CHARS]
        self.record.unresolved.append(f"{shown} ({reason})")
        return f"{MARK_OPENING}`{shown}`]"

    def spend(self, size: int) -> None:
        """Counts text that an include adds to the page."""
        self._bytes += size
        if self._bytes > limits.INCLUDED_BYTES:
            raise UnresolvedError(f"the page includes more than the limit of {limits.INCLUDED_BYTES // 2**20} MiB")
