"""How cleaned prose tells of its structure: by control characters, which never come from a page."""

import re
from dataclasses import dataclass

from anydocs.text.blocks import Block, Kind, block_markdown

ALIAS = re.compile("\x01([^\x01]*)\x01")  # around an element's id
MARK = re.compile("\x02([0-9]+)\x02")  # around a number in Marks
BREAK = "\x03"  # a new line with the indent of this one; a space in a table's row


@dataclass(frozen=True, slots=True)
class Mark:
    """Where a tag stood. With no block, it is the end of the component."""

    name: str
    block: Block | None = None
    is_empty: bool = False  # the tag closes itself


class Marks:
    """Those of one page."""

    def __init__(self) -> None:
        self._marks: list[Mark] = []

    def add(self, mark: Mark) -> str:
        """What stands for it in the text."""
        self._marks.append(mark)
        return f"{BREAK}\x02{len(self._marks) - 1}\x02{BREAK}"

    def find(self, text: str) -> Mark | None:
        found = MARK.fullmatch(text)
        return self._marks[int(found[1])] if found else None

    def flattened(self, text: str) -> str:
        """On one line, for a heading or a table's cell."""
        pieces = MARK.sub(self._as_text, text).replace(BREAK, "\n").split("\n")
        return " ".join(filter(None, map(str.strip, pieces)))

    def _as_text(self, found: re.Match[str]) -> str:
        block = self._marks[int(found[1])].block
        return block_markdown(block) if block and block.kind is not Kind.TABS_END else ""


def alias(own_id: str) -> str:
    return "\x01" + "".join(own_id.split()) + "\x01"
