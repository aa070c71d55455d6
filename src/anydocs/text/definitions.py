"""Lines that define a name: a table's row, a list item or a label that opens with it."""

import re
from collections.abc import Iterable

from anydocs.text.blocks import Kind
from anydocs.text.layout import BlockPart
from anydocs.text.links import plain

_TERM_CHARS = 120
_DEFINITION = re.compile(
    r"^(?:\| *+(?P<cell>[^|\n]{1,160}+)\|| *+(?:[-*+] |\d++\. )?(?P<lead>\*\*[^*\n]{1,120}+\*\*|`[^`\n]{1,120}+`))",
    re.M,
)


def defined_names(text: str) -> list[str]:
    """The opening name of each such line. `text` has its links reduced to their labels."""
    return [cell or lead for cell, lead in _DEFINITION.findall(text)]


def names_defined_in(parts: Iterable[BlockPart]) -> list[str]:
    """Code defines nothing, and a term is a name however it is written."""
    names = []
    for shape, markdown in parts:
        if shape.kind is Kind.TERM:
            names += defined_names(plain(markdown)) or [plain(markdown).strip()[:_TERM_CHARS]]
        elif shape.kind is not Kind.CODE:
            names += defined_names(plain(markdown))
    return names


def defines(line: str, name: str) -> bool:
    return any(mentions(opening, name) for opening in defined_names(line))


def mentions(text: str, name: str) -> bool:
    """Whether `name` stands in `text` whole, in any letter case."""
    return re.search(rf"(?<![\w-])-{{0,2}}{re.escape(name)}(?![\w-]|\.\w)", text, re.I) is not None
