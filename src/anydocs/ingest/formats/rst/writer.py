"""The parser's tree as a flat list of blocks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from docutils import nodes

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.formats.rst.directives import write_directive
from anydocs.ingest.formats.rst.inline import Inline, is_label, target_names
from anydocs.ingest.formats.rst.objects import Scope
from anydocs.ingest.formats.rst.parser import MAX_NESTING, parse
from anydocs.ingest.formats.rst.tables import write_table
from anydocs.ingest.formats.rst.tree import Directive, Field, Foreign, Heading, Item, Term
from anydocs.ingest.includes.includer import Includer
from anydocs.text.anchors import heading_text
from anydocs.text.blocks import Block, Kind, code_span

_DEEPEST_LEVEL = 6
_PAGE_SETTINGS = frozenset({"orphan", "tocdepth", "nosearch", "no-search", "nocomments"})
_NAMED_FIELD = re.compile(
    r"(param|parameter|arg|argument|key|keyword|type|[ic]?var|vartype|raises?) (?:(.+) )?(\S+)", re.S
)


class Writer:
    """Writes one page. Directives, objects and tables are written by their own modules, through its public methods."""

    def __init__(self, file: RawFile, includer: Includer | None = None) -> None:
        self.file = file
        self._parsed = parse(file.text, includer or Includer(file))
        self.inline = Inline(self._parsed, file)
        self.blocks: list[Block] = []
        self.notes: list[str] = []
        self.scope = Scope()
        self.language = ""  # of code that names none
        self.level = 0  # of the section that is open
        self.aliases: list[str] = []  # for the next block
        self.following: nodes.Node | None = None  # what comes after the node being written, labels aside
        self.is_past_subsection = False  # the last heading's text is over, and the section around it goes on
        self._titles: dict[int, str] = {}  # the last of each level
        self._anchors: set[str] = set()
        self._numbered_anchors = 0

    def document(self) -> Document:
        self.write(self._parsed.document.children, 0)
        if self.aliases and self.blocks:
            self.blocks[-1] = replace(self.blocks[-1], aliases=(*self.blocks[-1].aliases, *self.aliases))
        if self._parsed.is_too_deep:
            self.notes.append(f"markup nested more than {MAX_NESTING} deep is kept as it was written")
        return Document(self.blocks, notes=self.notes, includes=self._parsed.includer.record)

    def add(self, block: Block) -> None:
        if block.kind is Kind.HEADING:
            self.is_past_subsection = False
        elif self.is_past_subsection and not block.depth and block.kind is not Kind.TABS_END:
            # A section ends only at a heading, so the outer one needs another.
            title = f"{self._titles.get(self.level, '')} (continued)".strip()
            self.add(Block(Kind.HEADING, title, level=min(max(self.level, 1) + 1, _DEEPEST_LEVEL), anchor=""))
        if self.aliases:
            aliases = dict.fromkeys(alias for alias in self.aliases if alias and alias != block.anchor)
            block = replace(block, aliases=(*block.aliases, *aliases))
            self.aliases = []
        self.blocks.append(block)

    def add_text(self, kind: Kind, markup: str, depth: int) -> None:
        if text := self.inline.markdown(markup).strip():
            self.add(Block(kind, text, depth))

    def add_code(self, code: str, depth: int, *, language: str = "", label: str = "") -> None:
        if code := code.strip("\n"):
            language = language or ("pycon" if code.startswith(">>>") else self.language)
            self.add(Block(Kind.CODE, code, depth, label, language))

    def add_heading(self, text: str, level: int, anchor: str) -> None:
        self.level = level
        self._titles[level] = text
        self.add(Block(Kind.HEADING, text, level=min(level, _DEEPEST_LEVEL), anchor=anchor))

    @contextmanager
    def subsection(self, title: str, anchor: str, *, takes_what_follows: bool = False) -> Iterator[None]:
        """For what has a section of its own although its author gave it no heading."""
        outer_level = self.level
        self.add_heading(title, max(outer_level, 1) + 1, anchor)
        yield
        self.level = outer_level
        self.is_past_subsection = not takes_what_follows

    def add_led(self, kind: Kind, label: str, children: Sequence[nodes.Node], depth: int) -> int:
        """An item or a callout, which takes its first paragraph as its own text. Gives its place in `blocks`."""
        has_lead = bool(children) and isinstance(children[0], nodes.paragraph)
        text = self.inline.markdown(children[0].astext()) if has_lead else ""
        self.add(Block(kind, text, depth, label))
        position = len(self.blocks) - 1
        self.write(children[1:] if has_lead else children, depth + 1)
        return position

    def claim(self, anchor: str) -> bool:
        """Whether the anchor was still free."""
        is_free = bool(anchor) and anchor not in self._anchors
        self._anchors.add(anchor)
        return is_free

    def write(self, children: Sequence[nodes.Node], depth: int) -> None:
        number = 0  # of the last item, in a numbered list
        for node, following in zip(children, _followers(children), strict=True):
            self.following = following
            if isinstance(node, Item):
                marker = node.rawsource
                written = marker.strip("().")
                number = int(written) if written.isdecimal() else number + 1
                self.add_led(Kind.ITEM, marker.replace("#", str(number)), node.children, depth)
            elif isinstance(node, nodes.Element):
                number = 0
                self._write_element(node, depth)

    def _write_element(self, node: nodes.Element, depth: int) -> None:
        match node:
            case nodes.paragraph():
                self.add_text(Kind.PARAGRAPH, node.astext(), depth)
            case Directive():
                write_directive(self, node, depth)
            case Foreign():
                self._write_foreign(node.blocks, depth)
            case Heading():
                self._write_heading(node)
            case nodes.literal_block() | nodes.doctest_block():
                self.add_code(node.astext(), depth)
            case Field():
                self._write_field(node, depth)
            case Term():
                self.add_text(Kind.TERM, node.rawsource, depth)
                self.write(node.children, depth + 1)
            case nodes.target():
                if is_label(node):
                    self.aliases += [nodes.make_id(name) for name in target_names(node)]
            case nodes.table():
                write_table(self, node, depth)
            case nodes.footnote() | nodes.citation():
                content = [child for child in node.children if not isinstance(child, nodes.label)]
                self.add_led(Kind.ITEM, f"- [{_footnote_label(node)}]", content, depth)
            case _:
                # Also block quotes: in practice they are lists and prose that were indented for looks.
                self.write(node.children, depth)

    def _write_foreign(self, blocks: list[Block], depth: int) -> None:
        """Its headings go below the section that is open."""
        top = min((block.level for block in blocks if block.kind is Kind.HEADING), default=0)
        for block in blocks:
            if block.kind is Kind.HEADING:
                self.add(replace(block, level=min(block.level - top + self.level + 1, _DEEPEST_LEVEL)))
            else:
                self.add(replace(block, depth=block.depth + depth))
        self.is_past_subsection |= bool(top and self.level)

    def _write_heading(self, node: Heading) -> None:
        text = self.inline.markdown(node.rawsource, escape=True)
        anchor = nodes.make_id(heading_text(text))
        is_free = self.claim(anchor)
        if not is_free or anchor in self.aliases:
            self._numbered_anchors += 1  # docutils numbers a section whose id is taken, even by its own label
        if not is_free:
            # A label is the safer link: Sphinx's numbers also count footnotes and the like.
            anchor = next((alias for alias in self.aliases if self.claim(alias)), f"id{self._numbered_anchors}")
        self.add_heading(text, node.level, anchor)

    def _write_field(self, node: Field, depth: int) -> None:
        if node.rawsource in _PAGE_SETTINGS and not self.blocks:
            return
        name = self.inline.markdown(node.rawsource)
        if "`" not in name and (found := _NAMED_FIELD.fullmatch(name)):
            type_name = f" ({found[2]})" if found[2] else ""
            name = f"{found[1]} {code_span(found[3])}{type_name}"
        self.add(Block(Kind.TERM, f"{name}:", depth))
        self.write(node.children, depth + 1)


def _followers(children: Sequence[nodes.Node]) -> list[nodes.Node | None]:
    """For each node, the next that is neither a target nor an empty directive before a heading."""
    followers: list[nodes.Node | None] = []
    following: nodes.Node | None = None
    for node in reversed(children):
        followers.append(following)
        is_mark = isinstance(node, Directive) and not node.children and isinstance(following, Heading)
        if not is_mark and not isinstance(node, nodes.target | nodes.system_message):
            following = node
    return followers[::-1]


def _footnote_label(node: nodes.Element) -> str:
    if not node.get("auto"):
        return node.children[0].astext()
    return "*" if node["auto"] == "*" else "#" + "".join(target_names(node))
