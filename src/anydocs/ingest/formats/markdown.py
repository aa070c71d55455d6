"""Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.anchors import split_explicit_id
from anydocs.text.blocks import Block, Kind
from anydocs.text.boilerplate import without_banners, without_footer
from anydocs.text.format_1 import section_blocks
from anydocs.text.front_matter import split_front_matter
from anydocs.text.links import absolute_url
from anydocs.text.markup import ALIAS, Cleaner, attributes
from anydocs.text.scanner import Code, Export, Prose, split_blocks
from anydocs.text.tables import data_table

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
_TABLE_RULE = re.compile(r"\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:? *+)?")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}+|>|\*\*\*\*")


@dataclass
class _Part:
    """A heading as written, and the clean text below it."""

    level: int
    heading: str
    pieces: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)


def read(file: RawFile) -> Document:
    fields, body = split_front_matter(file.text)
    blocks = list(split_blocks(without_footer(body)))
    references = {
        label.lower(): target
        for block in blocks
        if isinstance(block, Prose) and "]:" in block.text
        for label, target in _REFERENCE.findall(block.text)
    }
    cleaner = Cleaner(body, lambda target: absolute_url(target, ""), references)
    found: list[Block] = []
    for number, part in enumerate(_parts(blocks, cleaner)):
        if number:
            written, anchor = split_explicit_id(part.heading)
            shown = ALIAS.sub("", cleaner.line(written))
            found.append(
                Block(Kind.HEADING, shown, 0, written, level=part.level, anchor=anchor, aliases=tuple(part.aliases))
            )
        found += section_blocks("\n" + "".join(f"{piece}\n\n" for piece in part.pieces))
    generator = "mintlify" if "## Documentation Index" in file.text[:200] else ""
    return Document(found, fields.pop("title", ""), fields.pop("description", ""), fields, generator=generator)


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
            yield re.sub(r"^(?=```|~~~)", r"\\", "\n".join(run), flags=re.M)
            run = []


def _fence(code: Code) -> str:
    text = "\n".join(code.lines).strip("\n")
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
