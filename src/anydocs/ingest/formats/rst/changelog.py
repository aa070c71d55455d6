"""The `changelog` extension's directives: a section for each release, and a list item for each change."""

from dataclasses import replace
from typing import TYPE_CHECKING

from anydocs.ingest.formats.rst.tree import Directive
from anydocs.text.blocks import Block, Kind

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer


def write_release(writer: "Writer", node: Directive, depth: int) -> None:
    options = dict(node.call.options)
    version = options.pop("version")
    anchor = f"change-{version}"
    with writer.subsection(writer.inline.markdown(version, escape=True), anchor if writer.claim(anchor) else ""):
        writer.add_text(Kind.PARAGRAPH, node.call.argument, 0)
        if facts := _facts(options):
            writer.add(Block(Kind.PARAGRAPH, facts))
        writer.write(node.children, 0)


def write_change(writer: "Writer", node: Directive, depth: int) -> None:
    options = dict(node.call.options)
    tags, facts = options.pop("tags", ""), _facts(options)
    position = writer.add_led(Kind.ITEM, "-", node.children, depth)
    item = writer.blocks[position]
    words = [tags and f"[{tags}]", writer.inline.markdown(node.call.argument), item.text, facts and f"({facts})"]
    writer.blocks[position] = replace(item, text=" ".join(filter(None, words)))


def _facts(options: dict[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in options.items() if value)
