"""Finds the examples that a docstring does not mark as code, which would else run together as prose."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

_STATEMENT = re.compile(
    r"""(?:from [\w.]+ )?import [\w.]+(?:(?:,| as) \w+)*$
    |[\w.\[\]"']+(?:, \w+)* = \S
    |(?:await )?[\w.]+\((?:.*[),])?$
    |(?:async )?(?:def|class|with|for) .*[(=.].*:$
    |@[\w.]+(?:\(.*)?$""".replace("\n    ", "")
)
_COMMENT = re.compile(r"(?:^| )# .*")
# What stands below one of these lines is the markup's business: a literal block, directive, field, list or session.
_OWNS_WHAT_FOLLOWS = re.compile(r"\.\. |:\w|[-*+] |\d+[.)] |>>>|!!!|\?\?\?|.*::$")


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    is_code: bool


def pieces(text: str) -> Iterator[Piece]:
    lines = text.split("\n")
    done = number = 0
    lead_in, in_fence, after_indented = "", False, False
    while number < len(lines):
        line = lines[number]
        before = lines[number - 1].strip() if number else ""
        is_introduced = not before or (before.endswith(":") and not _STATEMENT.match(before))
        may_start = is_introduced and not in_fence and not after_indented
        if may_start and (before or line.startswith(" ")):
            may_start = not _OWNS_WHAT_FOLLOWS.match(lead_in)
        end = _end_of_code(lines, number) if may_start else number
        if end > number:
            yield Piece("\n".join(lines[done:number]), is_code=False)
            yield Piece(textwrap.dedent("\n".join(lines[number:end])), is_code=True)
            done = number = end
            continue
        if line.lstrip().startswith("```"):
            in_fence = not in_fence
        if line.strip():
            after_indented = line.startswith(" ")
        if line[:1].strip() and not (before and lead_in.startswith(">>>")):
            lead_in = line.rstrip()
        number += 1
    yield Piece("\n".join(lines[done:]), is_code=False)


def _end_of_code(lines: list[str], start: int) -> int:
    """The end of the paragraphs from there on that hold nothing but code, or else `start`."""
    margin = _indent(lines[start])
    end, has_statement = start, False
    for number in range(start, len(lines)):
        line = lines[number]
        code = _COMMENT.sub("", line).strip()
        if not line.strip():
            if not has_statement:
                break
            continue
        if _indent(line) < margin:
            break
        if _STATEMENT.match(code):
            has_statement = True
        elif code and not (has_statement and (_indent(line) > margin or code[0] in ")]}")):
            break
        following = lines[number + 1] if number + 1 < len(lines) else ""
        is_heading = not code and not lines[number - 1].strip()  # Markdown's looks like a comment
        if has_statement and not is_heading and (not following.strip() or _indent(following) < margin):
            end = number + 1
    # One line of its own may as well be a formula or a signature, and loses nothing as prose.
    return end if end - start > 1 or margin else start


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
