"""The lines that an include asks for. Each function raises UnresolvedError if the text does not have them."""

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from anydocs.ingest.includes.includer import UnresolvedError

_NUMBER = r"\s*+(-?\d{1,9})?\s*+"
_MOST_REPEATS = 4  # or a short list of ranges could multiply a file past the limit on size


class Span(NamedTuple):
    """Both ends are included. Lines count from 1, and back from -1."""

    first: int = 1
    last: int = -1


class Markers(NamedTuple):
    """The comments around a named region. Group 1 of each pattern is the name, which an end may leave out."""

    start: re.Pattern[str]
    end: re.Pattern[str]

    def is_in(self, line: str) -> bool:
        return bool(self.start.search(line) or self.end.search(line))


def parse_spans(written: str, dash: str = "-") -> list[Span]:
    """Such as `1,4-6,9-`, where `dash` is what stands between the two ends."""
    spans = []
    for part in re.split("[,;]", written):
        first, has_dash, last = part.partition(dash)
        if not part.strip() or not re.fullmatch(_NUMBER, first) or not re.fullmatch(_NUMBER, last):
            raise UnresolvedError(f"{written[:40]} is not a range of lines")
        start = int(first.strip() or 1)
        spans.append(Span(start, int(last.strip() or -1) if has_dash else start))
    return spans


def in_spans(text: str, spans: Iterable[Span], *, gap: str | None = None) -> str:
    """`gap` is a line to put wherever lines between two spans are left out."""
    lines = text.split("\n")
    kept: list[str] = []
    previous = None
    for span in spans:
        first, last = (len(lines) + 1 + end if end < 0 else end for end in span)
        first = max(first, 1)
        if gap is not None and previous is not None and any(map(str.strip, lines[previous : first - 1])):
            kept.append(gap)
        kept += lines[first - 1 : max(last, 0)]
        previous = last
        if len(kept) > _MOST_REPEATS * len(lines):
            raise UnresolvedError("its ranges repeat the same lines too often")
    if not kept:
        raise UnresolvedError(f"its {len(lines):,} lines are outside that range")
    return "\n".join(kept)


def in_region(text: str, name: str, markers: Markers) -> str:
    """Every region of that name, without the markers of any region."""
    kept = []
    depth = 0  # of the regions that are open, from the wanted one inwards
    is_found = False
    for line in text.split("\n"):
        if start := markers.start.search(line):
            if depth or start[1] == name:
                depth += 1
                is_found = True
        elif end := markers.end.search(line):
            if end[1] == name:
                depth = 0
            elif depth > 1 or (depth and not end[1]):
                depth -= 1
        elif depth:
            kept.append(line)
    if not is_found:
        raise UnresolvedError(f"it has no region {name[:80]}")
    return "\n".join(kept)


def without_markers(text: str, markers: Markers) -> str:
    return "\n".join(line for line in text.split("\n") if not markers.is_in(line))


def after(text: str, sought: str, *, whole_lines: bool = False, inclusive: bool = False) -> str:
    """What follows the first `sought`, or the line that holds it."""
    start, end = _bounds(text, sought, whole_lines=whole_lines)
    return text[start if inclusive else end :]


def before(text: str, sought: str, *, whole_lines: bool = False, inclusive: bool = False) -> str:
    """What precedes the first `sought`, or the line that holds it."""
    start, end = _bounds(text, sought, whole_lines=whole_lines)
    return text[: end if inclusive else start].removesuffix("\n")


def dedented(text: str, columns: int | None = None) -> str:
    """Without that many columns of indent, or without all that the lines share. Only white space is taken."""
    if columns is None:
        return textwrap.dedent(text)
    return "\n".join(line[:columns].lstrip() + line[columns:] for line in text.split("\n"))


def _bounds(text: str, sought: str, *, whole_lines: bool) -> tuple[int, int]:
    start = text.find(sought)
    if start < 0:
        raise UnresolvedError(f"it does not contain {sought[:80]}")
    end = start + len(sought)
    if whole_lines:
        return text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    return start, end
