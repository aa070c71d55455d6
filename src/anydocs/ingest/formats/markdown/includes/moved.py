"""Markdown that is shown somewhere else than where it was written."""

import posixpath
import re
from collections.abc import Callable

from anydocs.ingest.formats.markdown.scanner import outside_fences

_RELATIVE_LINK = re.compile(r"`[^`]*+`|(?P<opening>\]\(|^\[[^\]^]++\]: ++)(?![\w+.-]++:|[/#<{])(?P<path>[^\s()#?]++)")
_DEEPEST_HEADING = 6


def with_moved_links(text: str, written_in: str, shown_in: str) -> str:
    """Relative links lead where they did."""

    def moved(found: re.Match[str]) -> str:
        if not found["path"]:
            return found[0]
        target = posixpath.join("/", posixpath.dirname(written_in), found["path"])
        return found["opening"] + posixpath.relpath(target, "/" + posixpath.dirname(shown_in))

    if posixpath.dirname(written_in) == posixpath.dirname(shown_in):
        return text
    return with_changed_prose(text, lambda line: _RELATIVE_LINK.sub(moved, line))


def with_deeper_headings(text: str, levels: int) -> str:
    def deeper(hashes: re.Match[str]) -> str:
        return "#" * min(max(len(hashes[0]) + levels, 1), _DEEPEST_HEADING)

    return with_changed_prose(text, lambda line: re.sub(r"^#{1,6}(?= )", deeper, line))


def with_changed_prose(text: str, change: Callable[[str], str]) -> str:
    pieces = []
    done = 0
    for offset, line in outside_fences(text):
        pieces += [text[done:offset], change(line)]
        done = offset + len(line)
    return "".join(pieces) + text[done:]
