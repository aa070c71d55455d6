"""Links as an index stores them: with a mark for the source's id, and another for its folder."""

import re
from typing import NamedTuple

ID_MARK = "\x7f"  # a control character, which no page's text keeps, and which JSON does not escape
ROOT_MARK = ID_MARK * 2
_UP = "/.."
_ROOT_AND_UPS = re.compile(rf"{ROOT_MARK}((?:/\.\.(?![^/)#?]))*)")
_FILE_SYSTEM = "file://"
_USUAL_ID_BYTES = 8


class Names(NamedTuple):
    """What the marks stand for."""

    id: str
    root: str  # a file: URL; empty for a source that is no folder

    def resolved(self, stored: str) -> str:
        if ID_MARK not in stored:
            return stored
        if ROOT_MARK in stored:
            stored = _ROOT_AND_UPS.sub(self._folder, stored)
        return stored.replace(ID_MARK, self.id)

    def resolved_bytes(self, stored: bytes) -> bytes:
        if self.root and ROOT_MARK.encode() in stored:
            return self.resolved(stored.decode()).encode()
        return stored.replace(ID_MARK.encode(), self.id.encode())

    def relative(self, url: str) -> str:
        """A file: URL in or near the folder, by its way from there. One that shares no folder with it stays."""
        root = self.root.rstrip("/")
        ups = ""
        while root.removeprefix(_FILE_SYSTEM):
            if url.startswith(f"{root}/"):
                return ROOT_MARK + ups + url.removeprefix(root)
            root = root.rpartition("/")[0]
            ups += _UP
        return url

    def may_add(self, trigram: str) -> bool:
        """Whether resolving can put these three lower-case characters into a text. A slash follows each mark."""
        names = f"{self.id}/ {self.root.lower()}/"
        return trigram in names or (trigram[1] == "/" and trigram[:2] in names)

    def _folder(self, marked: re.Match[str]) -> str:
        folder = self.root.rstrip("/")
        for _ in range(marked[1].count(_UP)):
            if folder.removeprefix(_FILE_SYSTEM):
                folder = folder.rpartition("/")[0]
        return folder


def shown_bytes(stored: str) -> int:
    """About how large a text is once resolved, whatever its source is called."""
    return len(stored.encode()) + stored.count(ID_MARK) * (_USUAL_ID_BYTES - len(ID_MARK))
