"""Whether an excerpt quotes its page truly. It reads both as text, and shares no code with what made the excerpt."""

import re
from collections.abc import Iterator
from typing import NamedTuple

GAP = "…"
_FENCE = re.compile(r" *(`{3,})([^`]*)")
_LINK_TARGET = re.compile(r"\]\([^\s)]*\)?")
# A line that stands for what is left out, and may name it.
_NAMED_GAP = re.compile(
    r" *…(?: (?:(?:over )?\d+ (?:lines? of [^…]+|(?:list item|term|row)s?(?: or more)?)"
    r"|a table|other tabs|more text|\(the section ends here\)))?"
)


class Code(NamedTuple):
    info: str  # its language and title
    text: str


def faults(excerpt: str, page: str) -> list[str]:
    """What is wrong with a hit's excerpt, without the reply's indent, given its page's Markdown. Empty if nothing."""
    quoted, source = list(_pieces(excerpt)), list(_pieces(page))
    examples = [piece for piece in source if isinstance(piece, Code)]
    found = []
    if not _stand_in_order(_unbroken_runs(excerpt), _letters(page)):
        found.append("a gap is not marked")
    prose = _letters("\n".join(piece for piece in source if isinstance(piece, str)))
    for piece in quoted:
        if isinstance(piece, Code):
            if not any(_is_quotation(piece, example) for example in examples):
                found.append("code is changed, or cut without a mark")
        elif any(run not in prose for run in _unbroken_runs(piece)):
            found.append("text outside a fence is not the page's prose")
    for piece, following in zip(quoted, [*quoted[1:], GAP], strict=False):
        leads_in = isinstance(piece, str) and piece.rstrip().endswith(":")
        if leads_in and isinstance(following, str) and following.strip() == GAP:
            found.append("a lead-in leads to nothing")
    return list(dict.fromkeys(found))


def _pieces(markdown: str) -> Iterator[str | Code]:
    """Each line of prose, and each block of code. A fence that is never closed is prose."""
    lines = markdown.split("\n")
    number = 0
    while number < len(lines):
        fence = _FENCE.fullmatch(lines[number])
        end = next((n for n in range(number + 1, len(lines)) if lines[n] == fence[1]), 0) if fence else 0
        if fence and end:
            yield Code(fence[2], "\n".join(lines[number + 1 : end]))
            number = end
        elif lines[number].strip():
            yield lines[number]
        number += 1


def _is_quotation(quoted: Code, example: Code) -> bool:
    """Code must agree to the character, but for what the marks stand for."""
    if quoted.info != example.info or GAP not in quoted.text:
        return quoted == example
    runs = [run.strip() for run in quoted.text.split(GAP)]
    text = example.text.strip()
    return text.startswith(runs[0]) and text.endswith(runs[-1]) and _stand_in_order(runs, text)


def _unbroken_runs(text: str) -> list[str]:
    lines = (GAP if _NAMED_GAP.fullmatch(line) else line for line in text.split("\n"))
    return [_letters(run) for run in "\n".join(lines).split(GAP)]


def _stand_in_order(runs: list[str], text: str) -> bool:
    position = 0
    for run in runs:
        position = text.find(run, position)
        if position < 0:
            return False
        position += len(run)
    return True


def _letters(text: str) -> str:
    """Of any script, with digits. Markup and link targets do not count."""
    return re.sub(r"[\W_]+", "", _LINK_TARGET.sub("", text))
