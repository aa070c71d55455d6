"""Directives whose text is somewhere else: in another file, or in the code's docstrings."""

from typing import TYPE_CHECKING

from anydocs.ingest.formats.rst.roles import code_span
from anydocs.ingest.formats.rst.tree import Call
from anydocs.text.blocks import Block, Kind

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer


def write_included(writer: "Writer", call: Call, depth: int) -> None:
    """The file is not read: the page and the notes say that it is missing."""
    target = call.options.get("file") or call.options.get("url") or call.argument
    writer.add(Block(Kind.PARAGRAPH, f"[unresolved include: {code_span(target)}]", depth))
    writer.notes.append(f"unresolved include: {target}")


def autodoc_blocks(full_name: str, call: Call) -> list[Block]:
    """What stands under the heading of an autodoc directive's target. Docstrings are not read, so it is only named."""
    text = f"{call.name.removeprefix('auto').capitalize()} {code_span(full_name)}"
    if members := call.options.get("members", "").replace(",", " ").split():
        text += f", with {', '.join(map(code_span, members))}"
    return [Block(Kind.PARAGRAPH, f"{text} (see its docstring).")]
