"""Which lines of Markdown or MDX are code, which are prose, and which are not content at all.

A CommonMark parser cannot do this: MDX indents prose inside components, which CommonMark reads as code.
"""

import html
import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from anydocs.ingest.formats.markdown.hugo import SHORTCODE, shortcode_of

_FENCE = re.compile(r"((?:[ \t]*+>)*+[ \t]*+)((?:[-*+]|\d{1,3}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_DIRECTIVE = re.compile(r" *+\{([A-Za-z][\w:-]*+)\}(.*+)")
_COLON_FENCE = re.compile(r"([ \t]*+)()(:{3,}+)( *+\{[A-Za-z][\w:-]*+\}.*+)")  # with the groups of _FENCE
_CONTAINER = re.compile(r"[-*+:]\s|\d+[.)]\s|[<{|]|!!!|\?\?\?|===|\[\^")
_IMPORT = re.compile(r"import\s++(?:[\w\s{},*$]{1,2000}?\sfrom\s*+)?[\"'][^\"'\n]++[\"'];?[ \t]*$", re.M)
_EXPORT = re.compile(r"export (?:(?:const|let|var) [\w$]+ *[=:]|(?:default|function|async function) .*[({])")
_HIDDEN = re.compile(r"[ \t]*+(?:(<!--)|(\{/\*)|<(script|style|svg|pre|AgentInstructions|SYSTEM)(?=[\s>]|$))")
_LANGUAGE = re.compile(r"\{?\.?([\w+#-]{0,30})")
_TITLE = re.compile(
    r"""\b(?:title|filename)=["']([^"'`]{1,80})["']|\[([^\]`]{1,80})\]|^\S+ +([^=`{]{1,80}?)(?: +\w+=|$)"""
)
_RUST_TOOL_FLAG = re.compile(r"ignore.*|no_run|noplay\w+|editable|mdbook-runnable|test_harness|edition\d+")
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_CODE_INDENT = 4
_SPECIAL_OPENINGS = frozenset("`~:<{ie>-*+0123456789")
_LOOKAHEAD_LINES = 40


class Prose(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str
    language: str = ""
    title: str = ""
    indent: int = 0
    bullet: str = ""  # of a list item that opens on the fence's own line
    is_quoted: bool = False


class Export(NamedTuple):
    """An MDX `export` statement."""

    text: str


class Directive(NamedTuple):
    """MyST's, between fences of backticks or of colons."""

    name: str
    argument: str
    text: str
    indent: int
    bullet: str
    is_quoted: bool
    is_fenced: bool  # as code is, and not by colons


class CodeLines(NamedTuple):
    """Where a block of code stands among a text's lines."""

    start: int  # its opening fence, if it has one
    end: int  # the line after the code
    resume: int  # the line after the block
    marker: str = ""  # of its fence; indented code has none
    language: str = ""


Piece = Prose | Code | Export | Directive


def outside_fences(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each line that is not fenced code."""
    lines = text.split("\n")
    offset = resume = 0
    for number, line in enumerate(lines):
        if number >= resume:
            if fence := _FENCE.match(line):
                resume = _fence_end(lines, number, fence)[1]
            else:
                yield offset, line
        offset += len(line) + 1


def code_lines(lines: list[str]) -> Iterator[CodeLines]:
    """Fenced code, and indented code that nothing could be holding."""
    contained = False
    number = 0
    while number < len(lines):
        line = lines[number]
        after_blank = number == 0 or not lines[number - 1].strip()
        code = None
        if fence := _FENCE.match(line):
            language = _language_and_title(fence[4].strip())[0]
            code = CodeLines(number, *_fence_end(lines, number, fence), fence[3], language)
        elif line.strip() and indent_of(line) < _CODE_INDENT:
            contained = bool(_CONTAINER.match(line.lstrip())) or (contained and (line[0] == " " or not after_blank))
        elif line.strip() and after_blank and not contained and line.lstrip()[0] != "<":
            end = _indented(lines, number)[1]
            code = CodeLines(number, end, end)
        if code:
            yield code
        number = code.resume if code else number + 1


def split_pieces(text: str, *, mdx: bool) -> Iterator[Piece]:
    """Code comes without its container's indent."""
    lines = text.split("\n")
    unclosed: set[str] = set()
    prose: list[str] = []
    contained = False  # indented lines belong to a list item or a component, and so are not code
    number = 0
    while number < len(lines):
        line = lines[number]
        content = line.lstrip()
        if not content:
            prose.append("")
            number += 1
            continue
        indent = indent_of(line)
        after_blank = number == 0 or not lines[number - 1].strip()
        if indent >= _CODE_INDENT and after_blank and not contained and not _FENCE.match(line) and content[0] != "<":
            special: tuple[Piece | None, int] | None = _indented(lines, number)
        elif content[0] in _SPECIAL_OPENINGS:
            special = _special(lines, number, unclosed, mdx=mdx)
        else:
            special = None
        if indent < _CODE_INDENT:
            opens = bool(_CONTAINER.match(content)) and not content.startswith("</")
            contained = opens or (contained and (indent > 0 or not after_blank) and content[0] != "#")
        if special is None:
            prose.append(line)
            number += 1
            continue
        block, number = special
        if block is not None:
            yield Prose("\n".join(prose))
            yield block
            prose = []
    yield Prose("\n".join(prose))


def _special(lines: list[str], start: int, unclosed: set[str], *, mdx: bool) -> tuple[Piece | None, int] | None:
    """The block that is not prose and opens at `start` (None if it is to be dropped), and the line after it."""
    line = lines[start]
    if fence := _FENCE.match(line) or (":::" in line and _COLON_FENCE.match(line)):
        return _fenced(lines, start, fence)
    if "{{" in line and (code := _shortcode_code(lines, start, unclosed)):
        return code
    if line.startswith("<SYSTEM") and start > 0:
        return None  # an export opens with such a banner; further down it is part of a prompt
    if (hidden := _HIDDEN.match(line)) and (mdx or not hidden[2]):
        return _hidden(lines, start, hidden, unclosed)
    if not mdx:
        return None
    if line.startswith("import ") and (found := _IMPORT.match("\n".join(lines[start : start + _LOOKAHEAD_LINES]))):
        return None, start + found[0].count("\n") + 1
    if _EXPORT.match(line) and (end := _export_end(lines, start, unclosed)):
        return Export("\n".join(lines[start:end])), end
    return None


def _fence_end(lines: list[str], start: int, fence: re.Match[str]) -> tuple[int, int]:
    """The number of the line after the code, and of the line after the closing fence if there is one."""
    prefix, bullet, marker, _ = fence.groups("")
    is_quoted = ">" in prefix
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if marker not in line and not is_quoted:
            continue
        content = line.lstrip(" \t>" if is_quoted else " \t")
        margin = len(line) - len(content)
        is_fence = content.startswith(marker) and not content.rstrip().strip(marker[0])
        if is_fence and margin < len(prefix + bullet) + _CODE_INDENT:
            return number, number + 1
        if is_quoted and ">" not in line[:margin]:
            return number, number
    return len(lines), len(lines)


def _fenced(lines: list[str], start: int, fence: re.Match[str]) -> tuple[Code | Directive, int]:
    prefix, bullet, marker, info = fence.groups("")
    end, resume = _fence_end(lines, start, fence)
    text = "\n".join(lines[start + 1 : end])
    if prefix or bullet:
        padding = r"[ \t>]" if ">" in prefix else r"[ \t]"
        text = re.sub(rf"(?m)^{padding}{{1,{len(prefix + bullet)}}}", "", text)
    language, title = _language_and_title(info.strip())
    indent = len(prefix.expandtabs(_CODE_INDENT)) - prefix.count(">")
    is_quoted = ">" in prefix
    if named := _DIRECTIVE.fullmatch(info):
        is_fenced = marker[0] != ":"
        return Directive(named[1], named[2].strip(), text, indent, bullet.strip(), is_quoted, is_fenced), resume
    return Code(text.strip("\n"), language, title, indent, bullet.strip(), is_quoted), resume


def _shortcode_code(lines: list[str], start: int, unclosed: set[str]) -> tuple[Code, int] | None:
    """The content of a Hugo shortcode that holds code, such as `highlight`."""
    line = lines[start].lstrip()
    opener = SHORTCODE.match(line)
    if not opener or opener["slash"] or opener["name"] in unclosed or opener["arguments"].rstrip().endswith("/"):
        return None
    call = shortcode_of(opener)
    if call.code_language is None:
        return None
    closer = re.compile(rf"\{{\{{[<%] *+/ *+{call.name} *+[>%]\}}\}}")
    inside = []
    for number in range(start, len(lines)):
        text, *rest = closer.split(line[opener.end() :] if number == start else lines[number], maxsplit=1)
        inside.append(text)
        if not rest:
            continue
        if number == start and rest[0].strip():
            return None  # within one line of prose
        code = textwrap.dedent("\n".join(inside)).strip("\n").rstrip()
        indent = indent_of(lines[start])
        lines[number] = rest[0]
        return Code(code, _language_and_title(call.code_language)[0], call.tab_name, indent), number
    unclosed.add(call.name)
    return None


@lru_cache
def _language_and_title(info: str) -> tuple[str, str]:
    named = _LANGUAGE.match(info)
    language = named[1].lower() if named else ""
    if info.startswith("rust,"):  # an example may be marked as one that panics or does not compile
        flags = re.findall(r"[\w-]++", info)[1:]
        return language, ", ".join(flag for flag in flags if not _RUST_TOOL_FLAG.fullmatch(flag))
    titled = _TITLE.search(info)
    title = (titled[1] or titled[2] or titled[3]) if titled else ""
    return language, "" if title.lower() == language else title


def _indented(lines: list[str], start: int) -> tuple[Code, int]:
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number].strip():
            if indent_of(lines[number]) < _CODE_INDENT:
                break
            end = number + 1
    return Code(re.sub(r"(?m)^(?: {0,3}\t| {1,4})", "", "\n".join(lines[start:end]))), end


def _export_end(lines: list[str], start: int, unclosed: set[str]) -> int | None:
    """A statement ends at an unindented line that closes it, outside any template literal."""
    if "export" in unclosed:
        return None
    if lines[start].count("`") % 2 == 0 and lines[start].rstrip()[-1] not in "{[(>=,":
        return start + 1
    backticks = 0
    doubtful = None  # the first such line that seemed to be inside one, for when a stray backtick misleads
    for number in range(start, len(lines)):
        line = lines[number].rstrip()
        if line.startswith("```") and doubtful:
            break
        backticks += line.count("`") - line.count("\\`") - line.count("'`'") - line.count('"`"')
        last_of_paragraph = number + 1 == len(lines) or not lines[number + 1].strip()
        closes = line[:1] in ("}", "]", ")") and line[-1] in "}]);"
        if closes or (last_of_paragraph and line.endswith((">;", "`;")) and _next_is_unindented(lines, number)):
            if backticks % 2 == 0:
                return number + 1
            doubtful = doubtful or number + 1
    else:
        unclosed.add("export")
    return doubtful


def _next_is_unindented(lines: list[str], number: int) -> bool:
    return not next((line for line in lines[number + 1 : number + _LOOKAHEAD_LINES] if line), "").startswith(" ")


def _hidden(lines: list[str], start: int, opener: re.Match[str], unclosed: set[str]) -> tuple[Piece | None, int] | None:
    closer = _COMMENT_ENDS.get(opener[1] or opener[2], f"</{opener[3]}>")
    if closer in unclosed:  # remembered, or a page of openers would be searched once for each
        return None
    end = next((number for number in range(start, len(lines)) if closer in lines[number]), None)
    if end is None:
        unclosed.add(closer)
        return None
    last, _, rest = lines[end].partition(closer)
    if end == start and rest.strip():
        return None  # within one line of prose, where the inline pass sees it
    inside = "\n".join([*lines[start:end], last])
    lines[end] = rest
    if opener[3] != "pre":
        return None, end if rest.strip() else end + 1
    code = html.unescape(re.sub(r"</?[a-z][^<>]*+>", "", inside))
    return Code(code.strip("\n"), indent=indent_of(inside)), end


def indent_of(line: str) -> int:
    if "\t" in line:
        line = line.expandtabs(_CODE_INDENT)
    return len(line) - len(line.lstrip())
