"""The reply of read_doc."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from anydocs.replies.labels import edition_label, page_details, tokens_label
from anydocs.replies.reply import Line, Location, Markdown, Name, Note, Reply, call, joined
from anydocs.text.safe import shortened

if TYPE_CHECKING:
    from anydocs.api.results import Heading, Reading

_URL_CHARS = 2000
_OUTLINE_BYTES = 5000
_HEADING_CHARS = 60
_TOP_LEVEL = 2  # of an outline, as the page's title is level 1
_CODE_OR_NOTE = re.compile(r"^(`{3,}).*+\n(?s:.*?)^\1$|^(?P<note>NOTE:)", re.M)


def read_reply(reading: Reading) -> Reply:
    edition = edition_label(reading.page, with_current=reading.page.is_package or bool(reading.page.caveat))
    location = f"{reading.url[:_URL_CHARS] or reading.ref} {edition}".rstrip()
    body = _text(reading) if reading.passages is None else _passages(reading)

    def details() -> dict[str, Any]:
        return {
            "ref": str(reading.ref),
            "url": reading.url,
            "part": reading.part,
            "next_part": reading.next_part,
            "text": joined(body),
            "page": page_details(reading.page),
        }

    return Reply([[Location(location)], *body], details, found=reading.passages != ())


def _text(reading: Reading) -> list[Line]:
    lines: list[Line] = [[_quoted(reading.text)]]
    if reading.next_part is None:
        return lines
    following = call("read_doc", path=str(reading.ref), part=reading.next_part, query=reading.language)
    if reading.outline is None:
        return [*lines, [], ["… Continue with ", following]]
    ending = f"The whole text ({tokens_label(reading.page.size)} tokens) continues with "
    return [*lines, [], *_outline(reading.outline, is_cut=reading.outline_is_cut), [], [ending, following]]


def _passages(reading: Reading) -> list[Line]:
    lines: list[Line] = [[Note(reading.note)]] if reading.note else []
    for passage in reading.passages or ():
        if lines:
            lines.append([])
        lines += [["[", Name(str(passage.ref)), "]"], [_quoted(passage.text)]]
    return lines


def _quoted(text: str) -> Markdown:
    """A page's own `NOTE:` is moved off the margin, where only ours stand. Code stays as it is."""
    if "NOTE:" in text:
        text = _CODE_OR_NOTE.sub(lambda found: f" {found[0]}" if found["note"] else found[0], text)
    return Markdown(text)


def _outline(headings: tuple[Heading, ...], *, is_cut: bool) -> list[Line]:
    """As much as fits. Every heading is also in the text, which the later parts give."""
    lines: list[Line] = [["Sections (tokens):"]]
    size = 0
    for heading in headings:
        indent, ref = "  " * (heading.level - _TOP_LEVEL), str(heading.ref)
        label = f"  {shortened(heading.text, _HEADING_CHARS)} ({tokens_label(heading.size)})"
        size += len(f"{indent}{ref}{label}".encode())
        if size > _OUTLINE_BYTES:
            is_cut = True
            break
        lines.append([indent, Name(ref), label])
    if is_cut:
        lines.append(["More sections follow; `query` finds the right one."])
    return lines
