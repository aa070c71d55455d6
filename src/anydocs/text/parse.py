"""A fetched page, as clean Markdown in sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from anydocs.text.anchors import heading_text, page_anchors
from anydocs.text.boilerplate import without_banners, without_footer
from anydocs.text.format_1 import section_blocks
from anydocs.text.front_matter import split_front_matter
from anydocs.text.links import absolute_url, plain
from anydocs.text.markup import ALIAS, Cleaner, attributes, printable
from anydocs.text.page import Page, RawPage, Section
from anydocs.text.safe import one_line, safe_page
from anydocs.text.scanner import Code, Export, Prose, split_blocks
from anydocs.text.tables import data_table

MAX_LINE_BYTES = 4000  # a longer line is wrapped, so that any line fits in a reply
MAX_HEADING_CHARS = 200
MAX_ANCHOR_CHARS = 300
MAX_DESCRIPTION_CHARS = 400

_HEADING = re.compile(
    r"""^[ \t]*+(?:
      (?:<div[^<>\n]*+>[ ]*+)?(?P<hashes>\#{1,6}+)[ \t\xa0]++(?P<atx>\S.*+)
    | (?P<aliases>(?:<a[ ][^<>\n]*+></a>[ ]*+)*+)<h(?P<level>[1-6])(?P<attributes>[^<>]*+)>
      (?P<inner>(?:(?!</?h[1-6])[\s\S])*+)</h[1-6]>
    | <Update[ ][^<>\n]*?label="(?P<release>[^"\n]++)"(?:[ ]description="(?P<date>[^"\n]*+)")?[^<>\n]*+>
    | (?<![^\n]\n)(?<![ \t])(?P<setext>[^\s<>|*+\-:!].{0,150}+)\n(?P<underline>={3,}+|-{3,}+)[ ]*+$
    )(?:\n++\[Section[ ]titled[ ][^\n]*\]\(\#(?P<given>[^\s)]++)\))?""",
    re.M | re.X,
)
_REFERENCE = re.compile(
    r"^ {0,3}\[([^\[\]\n^]++)\]:[ \t]*+<?([^\s<>]*[/#.][^\s<>]*+)>?(?:[ \t]++[\"'(].*+)?[ \t]*+$", re.M
)
_EXPLICIT_ID = re.compile(r"\\?\{ ?:? ?#[^\s{}]*+[^{}]*+\}$|\[#[^\s\[\]]++\]$|\{/\* ?#\S++ ?\*/\}$")
_TABLE_RULE = re.compile(r"\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:? *+)?")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}+|>|\*\*\*\*")


@dataclass
class _Part:
    """A heading as written, and the clean text below it."""

    level: int
    heading: str
    pieces: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)


def parse_page(raw: RawPage, *, slug_style: str, base_url: str) -> Page:
    fields, body = split_front_matter(printable(raw.markdown.replace("\r\n", "\n").replace("\r", "\n")))
    blocks = list(split_blocks(without_footer(body)))
    references = {
        label.lower(): target
        for block in blocks
        if isinstance(block, Prose) and "]:" in block.text
        for label, target in _REFERENCE.findall(block.text)
    }
    address = raw.fetched_from or raw.url or base_url + raw.path
    cleaner = Cleaner(body, lambda target: absolute_url(target, address), references)
    intro, *parts = _parts(blocks, cleaner)
    anchors = page_anchors([(part.level, part.heading) for part in parts], slug_style)
    title = fields.get("title", "")
    # An H1 is the page's own when nothing comes before it but a breadcrumb.
    own = next((n for n, part in enumerate(parts[:2]) if part.level == 1 and not (n and parts[0].pieces)), None)
    one_of_several = (title or raw.title) and intro.pieces and sum(part.level == 1 for part in parts) > 1
    if own is not None and not one_of_several:
        title = title or heading_text(parts[own].heading)
        intro.pieces += parts[own].pieces
        intro.aliases += [anchors[own], *parts[own].aliases]
        parts, anchors = parts[own + 1 :], anchors[own + 1 :]
    title = _short(title or raw.title or raw.path.removesuffix("/index").rpartition("/")[2], MAX_HEADING_CHARS)
    description = _short(fields.get("description", ""), MAX_DESCRIPTION_CHARS)
    if description and not any(description[:60] in plain(piece) for piece in intro.pieces[:2]):
        intro.pieces.insert(0, f"> {description}")
    if not description and intro.pieces and intro.pieces[0].startswith("> "):
        description = plain(intro.pieces[0].partition("\n\n")[0].replace("\n> ", " ")[2:])
    sections = [_section(1, title, title, "", intro)]
    taken = {""}
    for part, anchor in zip(parts, anchors, strict=True):
        shown = ALIAS.sub("", cleaner.line(_EXPLICIT_ID.sub("", part.heading)))
        anchor = "" if anchor in taken or len(anchor) > MAX_ANCHOR_CHARS else anchor
        taken.add(anchor)
        sections.append(_section(max(2, part.level), heading_text(part.heading), shown, anchor, part))
    description = _short(description or raw.description, MAX_DESCRIPTION_CHARS)
    return safe_page(Page(raw.path, raw.url, title, description, tuple(sections), raw.validators))


def _parts(blocks: list[Prose | Code | Export], cleaner: Cleaner) -> list[_Part]:
    parts = [_Part(1, "")]
    for block in blocks:
        if isinstance(block, Code):
            parts[-1].pieces += filter(None, [_fence(block)])
        elif isinstance(block, Export):
            if re.match(r"[^=]*= *\[", block.text):
                _add_prose(parts[-1], data_table(block.text))
        else:
            prose = without_banners(_REFERENCE.sub("", block.text) if "]:" in block.text else block.text)
            start = 0
            for found in _HEADING.finditer(prose):
                before = cleaner.clean(prose[start : found.start()] + (found["aliases"] or ""))
                aliases = _add_prose(parts[-1], before)
                parts.append(_heading(found))
                parts[-1].aliases += aliases + ALIAS.findall(cleaner.line(parts[-1].heading))
                start = found.end()
            parts[-1].aliases += _add_prose(parts[-1], cleaner.clean(prose[start:]))
    return parts


def _heading(found: re.Match[str]) -> _Part:
    if found["hashes"]:
        level, text = len(found["hashes"]), re.sub(r" #++$", "", found["atx"].rstrip())
    elif found["release"]:  # an entry of a Mintlify changelog, which has an anchor as a heading has
        return _Part(2, found["release"], [found["date"]] if found["date"] else [])
    elif found["level"]:
        level, text = int(found["level"]), f"{found['inner']} {{#{attributes(found['attributes']).get('id', '')}}}"
    else:
        level, text = 1 if found["underline"][0] == "=" else 2, found["setext"]
    text = " ".join(text.split("\n")).strip()
    return _Part(level, f"{text} {{#{found['given']}}}" if found["given"] else text)


def _add_prose(part: _Part, prose: str) -> list[str]:
    """Returns the ids that stand after the last word, as those belong to the next heading."""
    pieces = ALIAS.split(prose)
    trailing: list[str] = []
    while len(pieces) > 1 and not pieces[-1].strip():
        trailing.insert(0, pieces[-2])
        del pieces[-2:]
    part.aliases += pieces[1::2]
    if text := "\n\n".join(_paragraphs("".join(pieces[::2]))):
        part.pieces.append(text)
    return trailing


def _paragraphs(prose: str) -> Iterator[str]:
    """Each run of lines without its margin; only list items keep what indent is left."""
    run: list[str] = []
    margin = 0
    for line in [*prose.split("\n"), ""]:
        content = line.strip()
        if content and not _RULE.fullmatch(content):
            indent = len(line) - len(line.lstrip())
            margin = min(margin, indent) if run else indent
            if "|" in content and _TABLE_RULE.fullmatch(content):
                content = "|-" * len(re.findall(r"-+", content)) + "|"
            nested = re.match(r"[-*+] |\d+\. ", content)
            run.append(" " * min(indent - margin, 12) + content if nested else content)
        elif run:
            # Prose that only looks like a fence once cleaned must not open one.
            yield re.sub(r"^(?=```|~~~)", r"\\", _wrapped("\n".join(run)), flags=re.M)
            run = []


def _fence(code: Code) -> str:
    text = _wrapped("\n".join(code.lines).strip("\n"))
    if not text.strip():
        return ""
    language = re.match(r"\{?\.?([\w+#-]{0,30})", code.info)
    title = re.search(
        r"""\b(?:title|filename)=["']([^"'`]{1,80})["']|\[([^\]`]{1,80})\]|^\S+ +([^=`{]{1,80}?)(?: +\w+=|$)""",
        code.info,
    )
    name = language[1].lower() if language else ""
    label = (title[1] or title[2] or title[3]) if title else ""
    marker = "`" * max([3, *(len(run) + 1 for run in re.findall(r"^ *+(`{3,100})", text, re.M))])
    info = name if label.lower() in ("", name) else f"{name or 'text'} {label}"
    return f"{marker}{info}\n{text}\n{marker}"


def _wrapped(text: str) -> str:
    if len(text) * 4 <= MAX_LINE_BYTES:
        return text
    return "\n".join(piece for line in text.split("\n") for piece in _line_pieces(line))


def _line_pieces(line: str) -> Iterator[str]:
    start = 0
    while len(head := line[start : start + MAX_LINE_BYTES + 1].encode()) > MAX_LINE_BYTES:
        piece = head[:MAX_LINE_BYTES].decode(errors="ignore")
        space = max(piece.rfind(". ") + 1, 0) or piece.rfind(" ")
        cut = space if space > len(piece) // 2 else piece.rfind(" ")
        cut = cut if cut > 0 else len(piece)
        yield piece[:cut]
        start += cut + (line[start + cut] == " ")
    yield line[start:]


def _section(level: int, heading: str, shown: str, anchor: str, part: _Part) -> Section:
    first_line = _wrapped(f"{'#' * level} {shown}".rstrip())
    text = "".join(f"{piece}\n\n" for piece in [first_line, *part.pieces])
    aliases = tuple(alias for alias in dict.fromkeys(part.aliases) if alias and alias != anchor)
    return Section(level, _short(heading, MAX_HEADING_CHARS), anchor, section_blocks(text), aliases)


def _short(text: str, limit: int) -> str:
    return one_line(text[: limit * 4])[:limit].rstrip()
