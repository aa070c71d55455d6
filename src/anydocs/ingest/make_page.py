"""A document of any format as a page: titled, in sections, with anchors and absolute links."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial

from anydocs.ingest.outcomes import RawPage
from anydocs.text.anchors import heading_text, page_anchors
from anydocs.text.blocks import Block, Kind
from anydocs.text.links import absolute_url, plain, rewrite_links
from anydocs.text.page import Page, Section
from anydocs.text.safe import one_line, safe_page

MAX_LINE_BYTES = 4000  # a longer line is wrapped, so that any line fits in a reply
MAX_HEADING_CHARS = 200
MAX_ANCHOR_CHARS = 300
MAX_DESCRIPTION_CHARS = 400
_MAX_BYTES_PER_CHAR = 4
_DESCRIPTION_OPENING_CHARS = 60  # a page that opens with this much of its description has it already


@dataclass
class _Part:
    """A heading, and the blocks up to the next."""

    heading: Block
    anchor: str = ""
    body: list[Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return heading_text(_as_written(self.heading))


def make_page(raw: RawPage, *, slug_style: str, base_url: str) -> Page:
    document = raw.document
    blocks: Iterable[Block] = document.blocks
    if document.has_links:
        address = raw.fetched_from or raw.url or base_url + raw.path
        resolve = cache(partial(absolute_url, page_url=address))  # a page repeats its links
        blocks = (_with_absolute_links(block, resolve) for block in blocks)
    intro, *parts = _parts(blocks, slug_style)

    title = document.title
    own = _own_heading(intro, parts, has_title=bool(title or raw.title))
    if own is not None:
        title = title or parts[own].name
        intro.body += parts[own].body
        intro.heading = replace(intro.heading, aliases=(parts[own].anchor, *parts[own].heading.aliases))
        parts = parts[own + 1 :]
    file_name = raw.path.removesuffix("/index").rpartition("/")[2]
    title = _short(title or raw.title or _first_heading(intro, parts) or file_name, MAX_HEADING_CHARS)
    intro.heading = replace(intro.heading, text=title)

    description = _short(document.description, MAX_DESCRIPTION_CHARS)
    if description and not _opens_with(intro.body, description):
        intro.body.insert(0, Block(Kind.QUOTE, description))
    if not description and intro.body and intro.body[0].kind is Kind.QUOTE:
        description = plain(intro.body[0].text)
    description = _short(description or raw.description, MAX_DESCRIPTION_CHARS)

    sections = [_section(intro, level=1, name=title)]
    sections += [_section(part, level=max(2, part.heading.level), name=part.name) for part in parts]
    return safe_page(Page(raw.path, raw.url, title, description, tuple(sections), raw.validators))


def _with_absolute_links(block: Block, resolve: Callable[[str], str]) -> Block:
    if block.kind is Kind.CODE or "](" not in block.text:
        return block
    text = rewrite_links(block.text, lambda target, _: resolve(target))
    return block if text == block.text else replace(block, text=text)


def _parts(blocks: Iterable[Block], slug_style: str) -> list[_Part]:
    """The first is what stands before any heading. No two have the same anchor."""
    parts = [_Part(Block(Kind.HEADING))]
    for block in blocks:
        if block.kind is Kind.HEADING:
            parts.append(_Part(block))
        else:
            parts[-1].body.append(block)
    headings = [part.heading for part in parts[1:]]
    anchors = page_anchors(
        [(heading.level, _as_written(heading)) for heading in headings],
        slug_style,
        given=[heading.anchor for heading in headings],
    )
    for part, anchor in zip(parts[1:], anchors, strict=True):
        part.anchor = anchor
    taken = set()
    for part in parts:
        if part.anchor in taken or len(part.anchor) > MAX_ANCHOR_CHARS:
            part.anchor = ""
        taken.add(part.anchor)
    return parts


def _as_written(heading: Block) -> str:
    return heading.label or heading.text


def _own_heading(intro: _Part, parts: list[_Part], *, has_title: bool) -> int | None:
    """Which part's heading is the page's own: an H1 with nothing before it but a breadcrumb."""
    levels = [part.heading.level for part in parts]
    if has_title and intro.body and levels.count(1) > 1:
        return None  # its author uses H1 for sections
    if levels[:1] == [1]:
        return 0
    if levels[1:2] == [1] and not parts[0].body:
        return 1
    return None


def _first_heading(intro: _Part, parts: list[_Part]) -> str:
    """Of any level; but not one that follows text and has others like it, which names only its section."""
    if not parts:
        return ""
    has_siblings = any(part.heading.level <= parts[0].heading.level for part in parts[1:])
    return "" if intro.body and has_siblings else parts[0].name


def _opens_with(blocks: list[Block], description: str) -> bool:
    opening = description[:_DESCRIPTION_OPENING_CHARS]
    return any(opening in plain(block.text) for block in blocks)


def _section(part: _Part, *, level: int, name: str) -> Section:
    aliases = dict.fromkeys(alias for block in (part.heading, *part.body) for alias in block.aliases)
    heading = Block(Kind.HEADING, part.heading.text, level=level)
    return Section(
        level,
        _short(name, MAX_HEADING_CHARS),
        part.anchor,
        tuple(map(_as_stored, (heading, *part.body))),
        tuple(alias for alias in aliases if alias and alias != part.anchor),
    )


def _as_stored(block: Block) -> Block:
    """With its long lines wrapped, and without the ids that its section now holds."""
    if block.aliases:
        block = replace(block, aliases=())
    if len(block.label) > MAX_HEADING_CHARS and block.kind is Kind.CALLOUT:
        block = replace(block, label="Note", text=f"{block.label}\n{block.text}")
    if len(block.text) * _MAX_BYTES_PER_CHAR <= MAX_LINE_BYTES:
        return block
    return replace(block, text="\n".join(piece for line in block.text.split("\n") for piece in _line_pieces(line)))


def _line_pieces(line: str) -> Iterator[str]:
    """Cut after a sentence if one ends late enough, else between words, else anywhere."""
    start = 0
    while len(head := line[start : start + MAX_LINE_BYTES + 1].encode(errors="replace")) > MAX_LINE_BYTES:
        piece = head[:MAX_LINE_BYTES].decode(errors="ignore")
        cut = piece.rfind(". ") + 1
        if cut <= len(piece) // 2:
            cut = piece.rfind(" ")
        if cut <= 0:
            cut = len(piece)
        yield piece[:cut]
        start += cut
        if line[start] == " ":
            start += 1
    yield line[start:]


def _short(text: str, limit: int) -> str:
    return one_line(text[: limit * _MAX_BYTES_PER_CHAR])[:limit].rstrip()
