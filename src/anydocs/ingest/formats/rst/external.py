"""Directives whose text is in the code's docstrings."""

from typing import TYPE_CHECKING

from anydocs.ingest.code_docs import Wanted, object_blocks
from anydocs.ingest.formats.rst.tree import Call
from anydocs.text.blocks import Kind

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer


def write_autodoc(writer: "Writer", full_name: str, call: Call) -> None:
    """What stands under the heading of an autodoc directive's target."""
    wanted = Wanted(
        name=full_name,
        level=max(writer.level, 1) + 1,
        members=_names(call, "members"),
        all_members="members" in call.options,
        excluded=_names(call, "exclude-members"),
    )
    for block in object_blocks(writer.file.tree, wanted, call.name.removeprefix("auto").capitalize()):
        if block.kind is Kind.HEADING and block.anchor:
            writer.claim(block.anchor)
        writer.add(block)


def _names(call: Call, option: str) -> tuple[str, ...]:
    return tuple(call.options.get(option, "").replace(",", " ").split())
