"""What differs between two builds of a source."""

from typing import NamedTuple

from anydocs.index.reader import Index


class Changes(NamedTuple):
    new: int = 0
    changed: int = 0
    removed: int = 0

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.removed:,} removed"


def compare(old: Index | None, new: Index) -> Changes:
    if old is None:
        return Changes(new=new.summary.pages)
    before = {path: number for number, path in enumerate(old.paths)}
    pairs = [(before[path], number) for number, path in enumerate(new.paths) if path in before]
    changed = sum(_content(old, was) != _content(new, now) for was, now in pairs)
    return Changes(len(new.paths) - len(pairs), changed, len(before) - len(pairs))


def _content(index: Index, number: int) -> tuple[str, str, bytes]:
    page = index.page(number)
    return page.title, page.description, b"".join(index.encoded_texts(page.first_passage, page.end_passage))
