"""Directives whose text is in the code's docstrings."""

from anydocs.ingest.formats.rst.tree import Call
from anydocs.text.blocks import Block, Kind, code_span


def autodoc_blocks(full_name: str, call: Call) -> list[Block]:
    """What stands under the heading of an autodoc directive's target. Docstrings are not read, so it is only named."""
    text = f"{call.name.removeprefix('auto').capitalize()} {code_span(full_name)}"
    if members := call.options.get("members", "").replace(",", " ").split():
        text += f", with {', '.join(map(code_span, members))}"
    return [Block(Kind.PARAGRAPH, f"{text} (see its docstring).")]
