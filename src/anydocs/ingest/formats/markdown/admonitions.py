"""The lines that open a callout or a tab in MkDocs."""

import re

from anydocs.ingest.formats.markdown.components import CALLOUT_KINDS, callout
from anydocs.text.blocks import Block, Kind

_ADMONITION = re.compile(r"""(?:!!!|\?\?\?\+?) *+([\w-]++)(?: inline(?: end)?)?(?: ++"(.*)"| ++(.++))?""")
_SLASH_BLOCK = re.compile(r"/{3,}+ *+([\w-]++) *+(?:\| *+(.*+))?")


def admonition(line: str) -> Block | None:
    """`!!! note "Title"`. A sentence that opens with `!!!` is not one."""
    found = _ADMONITION.fullmatch(line)
    if not found:
        return None
    is_known = found[1].lower() in CALLOUT_KINDS
    if not is_known and (found[3] or not found[1].islower()):
        return None
    return callout(found[1], found[2] or found[3] or "")


def slash_block(line: str) -> Block | None:
    """PyMdown's `/// note | Title` and `/// tab | Name`."""
    found = _SLASH_BLOCK.fullmatch(line)
    if not found:
        return None
    kind, title = found.groups("")
    if kind == "tab" and title:
        return Block(Kind.TAB, title)
    if kind == "admonition":
        return callout("note", title)
    return callout(kind, title) if kind in CALLOUT_KINDS else None
