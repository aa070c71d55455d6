"""mkdocstrings' `::: name`, which stands for the docs of an object in the code."""

import re
from dataclasses import replace

from anydocs.ingest.code_docs import Wanted, object_blocks
from anydocs.ingest.formats.markdown.components import CALLOUT_KINDS
from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.formats.markdown.includes.forms import Form
from anydocs.text.blocks import Block, Kind, to_markdown

_MEMBERS = re.compile(r"\bmembers: *+(\[[^\]\n]*+\]|(?:\n *+- .*+)++|(?<=:members: )\w.*+)")  # the last: mkautodoc
_NO_MEMBERS = re.compile(r"\bmembers: *+(?:false|no)\b", re.I)
_CLOSER = re.compile(r"^[ \t]*+:{3,}+[ \t]*+$", re.M)
_DEEPEST_HEADING = 6


def _note_heading(found: re.Match[str], expansion: Expansion) -> None:
    expansion.heading_level = len(found[0])


def _object(found: re.Match[str], expansion: Expansion) -> str | None:
    name = found["target"]
    options = found["options"] or ""
    # A name without a dot could open a callout or a box, but those have no options, and are closed.
    if "." not in name and not options and (name.lower() in CALLOUT_KINDS or expansion.has(_CLOSER)):
        return None
    listed = _MEMBERS.search(options)
    level = len(found["hashes"] or "") or min(expansion.heading_level + 1, _DEEPEST_HEADING)
    members = tuple(re.findall(r"\w[\w.]*+", listed[1])) if listed else ()
    wanted = Wanted(
        name=name, level=level + 1, members=members, all_members=not listed and not _NO_MEMBERS.search(options)
    )
    blocks = [
        Block(Kind.HEADING, f"`{name}`", level=level, anchor=name),
        *object_blocks(expansion.includer.tree, wanted),
    ]
    text = to_markdown(
        [replace(block, text=f"{block.text} {{#{block.anchor}}}") if block.anchor else block for block in blocks]
    )
    expansion.includer.spend(len(text))
    return text.rstrip("\n") + "\n"


FORMS = (
    Form(re.compile(r"^#{1,6}(?= (?!:::))", re.M), _note_heading),
    Form(
        re.compile(
            r"^(?P<margin>[ \t]*+)(?:(?P<hashes>#{1,6}) )?::: ++(?P<target>\w++(?:\.\w++)*+)[ \t]*+$"
            r"(?P<options>(?=\n[ \t]++(?:options|handler|selection|rendering|:docstring|:members):)"
            r"(?:\n(?P=margin)[ \t]++\S.*+)++)?",
            re.M,
        ),
        _object,
    ),
)
