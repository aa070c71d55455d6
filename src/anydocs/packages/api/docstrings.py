"""A Python docstring as blocks. Google and NumPy style give the sections; the text in them is reST or Markdown."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.packages.api.bare_code import pieces
from anydocs.text.blocks import Block, Kind, code_span

_PARAMETERS = frozenset(
    """args, arguments, parameters, params, keyword args, keyword arguments, kwargs, other parameters, attributes,
    raises, warns, methods""".replace("\n    ", " ").split(", ")
)
_RESULTS = frozenset({"returns", "return", "yields", "yield", "receives"})
_CALLOUTS = frozenset({"note", "notes", "warning", "warnings", "tip", "caution", "deprecated"})
_EXAMPLES = frozenset({"example", "examples", "usage"})
_TITLES = _PARAMETERS | _RESULTS | _CALLOUTS | _EXAMPLES | {"see also", "references"}
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_GOOGLE_ENTRY = re.compile(r"(?P<name>[\w*.`\\]+(?:, [\w*`\\]+)*) *(?:\((?P<type>.*?)\))? *:(?: +(?P<text>.*)|$)")
_SIGNS_OF_RST = re.compile(r":[a-z:]+:`|^ *\.\. [\w:-]+::|::$|^ *:(?:param|returns?|raises?|rtype)\b|`_\b", re.M)
_SIGNS_OF_MARKDOWN = re.compile(r"\]\(\S+\)|\]\[[\w.]*\]|^(?:!!!|\?\?\?|#+) |(?<![`:\w])`[^`\n]+`(?![`_])", re.M)
# reST needs an empty line before a list of fields, which authors often leave out.
_FIELD_AFTER_TEXT = re.compile(r"^([^:\s].*\n)(?=:(?:param|returns?|raises?|rtype)\b)", re.M)
# mkdocstrings' links to other names. Code such as `table[row][column]` has none of these signs.
_CROSS_REFERENCE = re.compile(r"(?<![\w\])])\[(`[^`\n]+`[\w ]*|[\w ]+(?=\]\[\w+\.))\]\[[\w.]*\]")
_FENCE = re.compile(r"^ *```", re.M)
_PLAIN_LINE = re.compile(r"[A-Za-z][^`*_<>\[\]|\\\n]*(?<!:)")
_CODE_LINE = re.compile(
    r"(?:from \S+ )?import |[\w.\[\], ]+ = |[\w.]+\(|(?:async )?(?:def|class|with|for) .*:$|@\w|await "
)


@dataclass
class _Section:
    title: str = ""
    underlined: bool = False  # NumPy's style
    lines: list[str] = field(default_factory=list)


def docstring_blocks(doc: str) -> list[Block]:
    """`doc` has no common margin. No heading is among the blocks, so they stay in their symbol's section."""
    if _PLAIN_LINE.fullmatch(doc):  # most are, and need no parser
        return [Block(Kind.PARAGRAPH, doc)]
    is_markdown = _has_fence(doc) or (not _SIGNS_OF_RST.search(doc) and _SIGNS_OF_MARKDOWN.search(doc))
    markup = "markdown" if is_markdown and ">>>" not in _outside_fences(doc) else "rst"
    doc = _FIELD_AFTER_TEXT.sub(r"\1\n", doc) if markup == "rst" else _CROSS_REFERENCE.sub(r"\1", doc)
    return [block for section in _sections(doc) for block in _section_blocks(section, markup)]


def text_blocks(text: str, markup: str, depth: int = 0) -> list[Block]:
    """Of a piece of a docstring or comment, in that format."""
    text = textwrap.dedent(text).strip("\n")
    if _PLAIN_LINE.fullmatch(text):
        return [Block(Kind.PARAGRAPH, text, depth)]
    return [_within_a_section(block, depth) for block in _parsed(text, markup)] if text.strip() else []


@lru_cache(maxsize=4096)  # async twins and shared parameters repeat their text
def _parsed(text: str, markup: str) -> tuple[Block, ...]:
    # The empty line keeps an opening `---` from being taken for front matter.
    return tuple(read_as(markup, RawFile(f"\n{text}\n")).blocks)


def definition_blocks(term: str, text: str, markup: str) -> list[Block]:
    return [Block(Kind.TERM, term), *text_blocks(text, markup, depth=1)]


def _within_a_section(block: Block, depth: int) -> Block:
    if block.kind is Kind.HEADING:
        return Block(Kind.PARAGRAPH, f"**{block.text}**", depth)
    return replace(block, depth=block.depth + depth) if depth else block


def _has_fence(text: str) -> bool:
    return "```" in text and bool(_FENCE.search(text))


def _outside_fences(doc: str) -> str:
    return "".join(_FENCE.split(doc)[::2])


def _sections(doc: str) -> list[_Section]:
    lines = doc.split("\n")
    sections = [_Section()]
    in_fence = False
    for number, line in enumerate(lines):
        current = sections[-1]
        title = line.rstrip().removesuffix(":")
        may_be_title = not in_fence and title.lower() in _TITLES
        following = next(filter(str.strip, lines[number + 1 : number + 3]), "") if may_be_title else ""
        if may_be_title and _UNDERLINE.fullmatch(following.rstrip()):
            sections.append(_Section(title, underlined=True))
        elif may_be_title and line.rstrip().endswith(":") and following.startswith(" "):
            sections.append(_Section(title))
        elif current.underlined and not current.lines and _UNDERLINE.fullmatch(line.rstrip()):
            current.lines.append("")
        elif current.title and not current.underlined and line[:1].strip() and not in_fence:
            sections.append(_Section(lines=[line]))  # Google's sections end with their indent
        else:
            current.lines.append(line)
        if _FENCE.match(line):
            in_fence = not in_fence
    return sections


def _section_blocks(section: _Section, markup: str) -> list[Block]:
    text = textwrap.dedent("\n".join(section.lines)).strip("\n")
    kind = section.title.lower()
    if not kind:
        return _prose_blocks(text, markup)
    if kind in _CALLOUTS and not section.underlined:
        return [Block(Kind.CALLOUT, label=section.title), *text_blocks(text, markup, depth=1)]
    title = Block(Kind.PARAGRAPH, f"**{section.title}**")
    if kind == "see also" and section.underlined:  # a name on each line, which would run together
        entries = _entries(text, underlined=True)
        items = (" ".join(f"- {head} {body}".split()) for head, body in entries)
        return [title, *text_blocks("\n".join(items), markup)]
    if kind in _PARAMETERS or (kind in _RESULTS and section.underlined):
        entries = _entries(text, underlined=section.underlined)
        return [title, *(block for head, body in entries for block in _entry_blocks(head, body, section, markup))]
    if kind in _EXAMPLES and _CODE_LINE.match(text) and not _has_fence(text):
        return [title, Block(Kind.CODE, text, language="python")]
    return [title, *_prose_blocks(text, markup)]


def _prose_blocks(text: str, markup: str) -> list[Block]:
    blocks = []
    for piece in pieces(text):
        if piece.is_code:
            blocks.append(Block(Kind.CODE, piece.text, language="python"))
        else:
            blocks += text_blocks(piece.text, markup)
    return blocks


def _entries(text: str, *, underlined: bool) -> Iterator[tuple[str, str]]:
    """Each unindented line that opens an entry, and the lines below it."""
    head, body = "", list[str]()
    for line in text.split("\n"):
        if line[:1].strip() and (underlined or _GOOGLE_ENTRY.match(line) or not head):
            if head or body:
                yield head, textwrap.dedent("\n".join(body))
            head, body = line.rstrip(), []
        else:
            body.append(line)
    yield head, textwrap.dedent("\n".join(body))


def _entry_blocks(head: str, body: str, section: _Section, markup: str) -> list[Block]:
    if section.underlined and head and not head.startswith(".. "):
        name, _, kind = head.partition(" :")
        if kind or body.strip() or " " not in name:
            return definition_blocks(_term(name, kind.strip()), body, markup)
    elif entry := _GOOGLE_ENTRY.match(head):
        text = f"{entry['text']}\n{body}" if entry["text"] else body
        return definition_blocks(_term(entry["name"], entry["type"] or ""), text, markup)
    return text_blocks(f"{head}\n{textwrap.indent(body, '   ')}", markup)


def _term(name: str, kind: str) -> str:
    shown = code_span(name.replace("\\", "").replace("`", ""))
    return f"{shown} ({kind.replace('``', '`')})" if kind else shown
