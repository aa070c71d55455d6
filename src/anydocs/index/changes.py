"""What differs between two builds of a source."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from anydocs.errors import DamagedIndexError
from anydocs.index.entry import Entry

if TYPE_CHECKING:
    from anydocs.index.reader import Index


class Changes(NamedTuple):
    new: int = 0
    changed: int = 0
    removed: int = 0

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.removed:,} removed"


def changes_between(old: Entry | None, new: Entry, folder: Path) -> Changes:
    """Both files are in `folder`. With no old one that can be read, every page is new."""
    from anydocs.index.reader import Index

    if old is None:
        return Changes(new=new.summary.pages)
    try:
        # Under one label, so that a moved folder or a new id is no change to the pages.
        with (
            closing(Index(folder / old.index.name, new.label)) as before,
            closing(Index(folder / new.index.name, new.label)) as after,
        ):
            return _compare(before, after)
    except DamagedIndexError:
        return Changes(new=new.summary.pages)


def _compare(old: Index, new: Index) -> Changes:
    before = {path: number for number, path in enumerate(old.paths)}
    pairs = [(before[path], number) for number, path in enumerate(new.paths) if path in before]
    changed = sum(_content(old, was) != _content(new, now) for was, now in pairs)
    return Changes(len(new.paths) - len(pairs), changed, len(before) - len(pairs))


def _content(index: Index, number: int) -> tuple[str, str, bytes]:
    page = index.page(number)
    return page.title, page.description, b"".join(index.encoded_texts(page.first_passage, page.end_passage))
