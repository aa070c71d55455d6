"""A passage as the pieces that an excerpt may quote whole: sentences, rows and a few lines of code."""

import re
from typing import NamedTuple

from anydocs.text.blocks import END_OF_TABS
from anydocs.text.languages import canonical
from anydocs.text.links import plain

_SENTENCE_END = re.compile(r"[.!?](?= ++[^a-z])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!^\d\.)(?<!^\d\d\.) ++|[。！？]")
_OWN_LINE = re.compile(r" *(?:[-*+] |\d+\. |\||\*\*|>|\[tab: )")
_CODE_CHARS = 240
PROSE, ROW, CODE, HEADER = range(4)


class Unit(NamedTuple):
    text: str
    kind: int
    line: int  # units with the same number come from one paragraph, row or list item
    opens: bool  # whether it is the first of them


def split_units(text: str, opener: str = "", language: str = "") -> list[Unit]:
    """Without the section's heading, link targets, fences and tables' rules. `opener` is the passage's.

    With `language`, code in any other is left out.
    """
    fence = opener[: len(opener) - len(opener.lstrip("`"))]
    info = opener[len(fence) :]
    lines: list[tuple[str, int]] = []
    continues = False
    for line in (text.partition("\n")[2] if text[0] == "#" and not fence else text).split("\n"):
        if fence:
            if line == fence:
                fence, continues = "", False
            elif language and (canonical(info.strip().partition(" ")[0]) or "text") != language:
                continue
            elif continues and len(lines[-1][0]) + len(line) < (_CODE_CHARS if line.strip() else _CODE_CHARS // 3):
                lines[-1] = f"{lines[-1][0]}\n{line}", CODE
            elif continues := bool(line.strip()):
                lines.append((line, CODE))
        elif line.startswith("```"):
            info = line.lstrip("`")
            fence, continues = line[: len(line) - len(info)], False
        elif not line or line == END_OF_TABS:
            continues = False
        elif line.startswith("|-") and lines:
            lines[-1] = lines[-1][0], HEADER
        elif continues and not _OWN_LINE.match(line):
            lines[-1] = f"{lines[-1][0]} {line}", PROSE
        else:
            continues = line[0] != "|"
            lines.append((line, PROSE if continues else ROW))
    units = []
    for number, (line, kind) in enumerate(lines):
        if kind == CODE:
            units.append(Unit(line.rstrip(), kind, number, True))
            continue
        shown = plain(line).strip().removeprefix("> ") if kind == PROSE else plain(line).strip("| ")
        start = 0
        for stop in _SENTENCE_END.finditer(shown, 25):  # a shorter sentence says little alone
            units.append(Unit(shown[start : stop.start() + 1], kind, number, not start))
            start = stop.end()
        if start < len(shown):
            units.append(Unit(shown[start:], kind, number, not start))
    return units
