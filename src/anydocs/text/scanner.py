"""Which lines of Markdown or MDX are code, which are prose, and which are not content at all.

A CommonMark parser cannot do this: MDX indents prose inside components, which CommonMark reads as code.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"((?:[ \t]*+>)*+[ \t]*+)((?:[-*+]|\d{1,3}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_CONTAINER = re.compile(r"[-*+:]\s|\d+[.)]\s|[<{|]|!!!|\?\?\?|===|\[\^")
_IMPORT = re.compile(r"import\s++(?:[\w\s{},*$]{1,2000}?\sfrom\s*+)?[\"'][^\"'\n]++[\"'];?[ \t]*$", re.M)
_EXPORT = re.compile(r"export (?:(?:const|let|var) [\w$]+ *[=:]|(?:default|function|async function) .*[({])")
_HIDDEN = re.compile(r"[ \t]*+(?:(<!--)|(\{/\*)|<(script|style|svg|pre|AgentInstructions|SYSTEM)(?=[\s>]|$))")
_CONTENT_TAB = re.compile(r"([ \t]*+)===[+!]* +\"(.*)\"\s*$")
_LOOKAHEAD_LINES = 40


class Prose(NamedTuple):
    text: str


class Code(NamedTuple):
    info: str
    lines: list[str]


class Export(NamedTuple):
    """An MDX `export` statement."""

    text: str


Block = Prose | Code | Export


def outside_fences(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each line that is not fenced code."""
    lines = text.split("\n")
    offset = resume = 0
    for number, line in enumerate(lines):
        if number >= resume:
            if fence := _FENCE.match(line):
                resume = _fenced(lines, number, fence)[1]
            else:
                yield offset, line
        offset += len(line) + 1


def split_blocks(text: str) -> Iterator[Block]:
    """Code comes without its container's indent. MkDocs content tabs come as `<Tab>` tags, like everyone else's."""
    lines = text.split("\n")
    unclosed: set[str] = set()
    prose: list[str] = []
    contained = False  # indented lines belong to a list item or a component, and so are not code
    tab_indent = None
    number = 0
    while number < len(lines):
        line = lines[number]
        content = line.lstrip()
        if not content:
            prose.append("")
            number += 1
            continue
        indent = _indent(line)
        after_blank = number == 0 or not lines[number - 1].strip()
        if content[0] == "=" and (tab := _CONTENT_TAB.match(line)):
            line, tab_indent = f'<Tab title="{html.escape(tab[2])}">', indent
        elif tab_indent is not None and indent <= tab_indent:
            prose += ["</Tabs>", ""]
            tab_indent = None
        if indent >= 4 and after_blank and not contained and not _FENCE.match(line) and content[0] != "<":
            special: tuple[Block | None, int] | None = _indented(lines, number)
        else:
            special = _special(lines, number, unclosed) if content[0] in "`~<{ie>-*+0123456789" else None
        if indent < 4:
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


def _special(lines: list[str], start: int, unclosed: set[str]) -> tuple[Block | None, int] | None:
    """The block that is not prose and opens at `start` (None if it is to be dropped), and the line after it."""
    line = lines[start]
    if fence := _FENCE.match(line):
        return _fenced(lines, start, fence)
    if line.startswith("import ") and (found := _IMPORT.match("\n".join(lines[start : start + _LOOKAHEAD_LINES]))):
        return None, start + found[0].count("\n") + 1
    if _EXPORT.match(line) and (end := _export_end(lines, start, unclosed)):
        return Export("\n".join(lines[start:end])), end
    if hidden := _HIDDEN.match(line):
        return _hidden(lines, start, hidden, unclosed)
    return None


def _fenced(lines: list[str], start: int, fence: re.Match[str]) -> tuple[Code, int]:
    prefix, bullet, marker, info = fence.groups("")
    width = len(prefix) + len(bullet)
    padding = " \t>" if ">" in prefix else " \t"
    code: list[str] = []
    for number in range(start + 1, len(lines)):
        line = lines[number]
        content = line.lstrip(padding)
        margin = len(line) - len(content)
        if content.startswith(marker) and not content.rstrip().strip(marker[0]) and margin < width + 4:
            return Code(info.strip(), code), number + 1
        if ">" in prefix and ">" not in line[:margin]:
            return Code(info.strip(), code), number
        code.append(line[min(margin, width) :])
    return Code(info.strip(), code), len(lines)


def _indented(lines: list[str], start: int) -> tuple[Code, int]:
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number].strip():
            if _indent(lines[number]) < 4:
                break
            end = number + 1
    return Code("", [re.sub(r"^(?: {0,3}\t| {1,4})", "", line) for line in lines[start:end]]), end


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


def _hidden(lines: list[str], start: int, opener: re.Match[str], unclosed: set[str]) -> tuple[Block | None, int] | None:
    closer = "-->" if opener[1] else "*/}" if opener[2] else f"</{opener[3]}>"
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
        return None, end + (not rest.strip())
    return Code("", html.unescape(re.sub(r"</?[a-z][^<>]*+>", "", inside)).strip("\n").split("\n")), end


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
