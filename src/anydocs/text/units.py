"""A passage as the pieces that an excerpt may quote whole: sentences, rows and a few lines of code."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from anydocs.text.blocks import Kind
from anydocs.text.languages import code_language
from anydocs.text.layout import BlockPart
from anydocs.text.links import plain

_SENTENCE_END = re.compile(r"[.!?](?= ++[^a-z])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!^\d\.)(?<!^\d\d\.) ++|[。！？]")
_SHORTEST_SENTENCE = 25  # a shorter one says little alone
_STARTS_ANEW = re.compile(r"\n(?= *(?:\*\*|>))")  # within a block: a bold label, or a line of a quote
_CODE_CHARS = 240
_CODE_CHARS_AT_A_GAP = 80  # an empty line ends a unit sooner
PROSE, ROW, CODE, HEADER = range(4)
# Blocks of any other kind are prose. A heading opens its section, and is shown apart.
_UNIT_KINDS = {Kind.CODE: CODE, Kind.ROW: ROW, Kind.TABLE_HEADER: HEADER, Kind.HEADING: None, Kind.TABS_END: None}


class Unit(NamedTuple):
    text: str
    kind: int
    line: int  # units with the same number come from one paragraph, row or list item
    opens: bool  # whether it is the first of them
    part: int  # the position of its block among the passage's parts


def split_units(parts: Iterable[BlockPart], language: str = "") -> list[Unit]:
    """Without the section's heading, link targets, fences and tables' rules.

    With `language`, code in any other is left out.
    """
    units = []
    for number, (line, kind, part) in enumerate(_lines(parts, language)):
        start = 0
        if kind != CODE and len(line) > _SHORTEST_SENTENCE:
            while stop := _SENTENCE_END.search(line, start or _SHORTEST_SENTENCE):
                units.append(Unit(line[start : stop.start() + 1], kind, number, not start, part))
                start = stop.end()
        if start < len(line):
            units.append(Unit(line[start:], kind, number, not start, part))
    return units


def split_sentences(prose: str) -> list[str]:
    """Short ones too, so that an edit to one sentence leaves its neighbours as they were."""
    starts = [0, *(stop.end() for stop in _SENTENCE_END.finditer(prose)), len(prose)]
    return [prose[start:end].rstrip() for start, end in pairwise(starts) if start < end]


def _lines(parts: Iterable[BlockPart], language: str) -> list[tuple[str, int, int]]:
    """Each paragraph, row or few lines of code, with the kind of its units and the position of its part."""
    lines = []
    for number, part in enumerate(parts):
        kind = _UNIT_KINDS.get(part.shape.kind, PROSE)
        if kind == PROSE:
            prose = part.markdown.strip()
            if "\n" in prose:
                lines += [(_one_line(line), PROSE, number) for line in _STARTS_ANEW.split(prose)]
            else:
                lines.append((plain(prose).removeprefix("> "), PROSE, number))
        elif kind == CODE:
            if not language or code_language(part.shape.language) == language:
                lines += [(code, CODE, number) for code in _code_runs(part.text)]
        elif kind is not None:
            lines.append((plain(part.markdown.partition("\n")[0]).strip("| "), kind, number))
    return lines


def _one_line(prose: str) -> str:
    return plain(prose.replace("\n", " ")).strip().removeprefix("> ")


def _code_runs(code: str) -> Iterator[str]:
    if len(code) < _CODE_CHARS and "\n\n" not in code:  # most code is short, and needs no look at each line
        if code.strip():
            yield code.lstrip("\n").rstrip()
        return
    run = ""
    for line in code.split("\n"):
        is_empty = not line or line.isspace()
        if run and len(run) + len(line) < (_CODE_CHARS_AT_A_GAP if is_empty else _CODE_CHARS):
            run = f"{run}\n{line}"
            continue
        if run:
            yield run.rstrip()
        run = "" if is_empty else line
    if run:
        yield run.rstrip()
