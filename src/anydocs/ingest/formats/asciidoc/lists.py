"""Lists' markers. An item's depth comes from the order in which markers appear, not from its indent."""

import re
from dataclasses import dataclass

_ITEM = re.compile(r"\s*+(?P<marker>-|\*{1,5}|\.{1,5}|\d{1,9}\.|[a-zA-Z]\.|<(?:\d{1,3}|\.)>)[ \t]++(?P<text>.++)")
_TERM = re.compile(r"\s*+(?P<term>\S.{0,500}?)(?P<marker>:{2,4}|;;)(?:[ \t]++(?P<text>.*+))?")


@dataclass(frozen=True)
class Item:
    marker: str
    text: str
    term: str = ""  # in a description list

    @property
    def family(self) -> str:
        """What the markers of one list share."""
        if self.marker.startswith("<"):
            return "<>"
        return re.sub("[A-Z]", "A", re.sub("[a-z]", "a", re.sub(r"\d+", "1", self.marker)))


def list_item(line: str) -> Item | None:
    if item := _ITEM.fullmatch(line):
        return Item(item["marker"], item["text"])
    if ("::" in line or ";;" in line) and (term := _TERM.fullmatch(line)):
        return Item(term["marker"], term["text"] or "", term["term"])
    return None


class OpenLists:
    """Those that the next item may belong to, from the outermost in."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}  # by family: the number of its last item

    def __len__(self) -> int:
        return len(self._counts)

    def close(self) -> None:
        self._counts.clear()

    def add(self, item: Item, *, start: int) -> str:
        """Its label. Lists inside the item before it are closed."""
        self._counts[item.family] = number = self._counts.get(item.family, start - 1) + 1
        while next(reversed(self._counts)) != item.family:
            self._counts.popitem()
        if item.marker == "<.>":
            return f"<{number}>"
        if item.marker.startswith("."):
            return f"{number}."
        return "-" if item.marker.startswith("*") else item.marker
