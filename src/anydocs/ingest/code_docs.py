"""What autodoc and mkdocstrings ask of the code. `packages/api/autodoc.py` answers, as reading code is its job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from anydocs.text.blocks import Block, Kind, code_span

if TYPE_CHECKING:
    from anydocs.ingest.tree import Tree


@dataclass(frozen=True, slots=True, kw_only=True)
class Wanted:
    name: str
    level: int  # of its members' headings
    members: tuple[str, ...] = ()
    all_members: bool = False  # where none is named
    excluded: tuple[str, ...] = ()


# What stands under the object's heading; None if the code has no such object.
CodeDocs = Callable[["Tree", Wanted], list[Block] | None]


def object_blocks(tree: "Tree | None", wanted: Wanted, kind: str = "") -> list[Block]:
    """An object that cannot be found is only named."""
    if tree and tree.code_docs and (blocks := tree.code_docs(tree, wanted)):
        return blocks
    text = f"{kind} {code_span(wanted.name)}".lstrip()
    if wanted.members:
        text += f", with {', '.join(map(code_span, wanted.members))}"
    return [Block(Kind.PARAGRAPH, f"{text} (see its docstring).")]
