"""What a format's reader takes and gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from anydocs.text.blocks import Block

if TYPE_CHECKING:
    from anydocs.ingest.tree import Tree


@dataclass(frozen=True, slots=True)
class RawFile:
    text: str  # decoded, with "\n" as its only line end
    name: str = ""  # below the root of its folder, repository or archive; empty for a web page
    url: str = ""  # what relative links resolve against
    tree: "Tree | None" = None  # all the files around it, for includes and a generator's settings
    tree_name: str = ""  # its own name there, which is longer than `name` where the source is a subfolder


@dataclass(slots=True)
class Includes:
    """What a page took from other files, by their names in the tree."""

    files: set[str] = field(default_factory=set)  # all that were read for it
    partials: set[str] = field(default_factory=set)  # of those, the ones that became its markup, not a code sample
    missing: set[str] = field(default_factory=set)  # looked for in vain: if one appears, the page changes
    unresolved: list[str] = field(default_factory=list)  # "target (why)" for each mark in the page
    notes: list[str] = field(default_factory=list)  # of files that were read, but not cleanly


@dataclass(slots=True)
class Document:
    """One file, read. A heading is a block like any other: sections are made from them later."""

    blocks: list[Block] = field(default_factory=list)
    title: str = ""  # where it is given apart from the headings, as in front matter
    description: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)  # the rest of the front matter
    notes: list[str] = field(default_factory=list)  # what was left out or not understood, for the build's summary
    generator: str = ""  # the site generator, where the file shows it
    has_links: bool = True  # if not, what looks like [a](link) is left as it stands
    includes: Includes = field(default_factory=Includes)


Reader = Callable[[RawFile], Document]
