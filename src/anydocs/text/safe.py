"""The last step for every page, whatever it was read from: none of its fields can drive a terminal or forge a line."""

import html
import re
from dataclasses import replace
from urllib.parse import quote

from anydocs.text.blocks import Block
from anydocs.text.page import Page, Section

# For a character class: C0 and C1 but for tab and newline, other line breaks, what hides or reorders text, surrogates.
CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u200b\ufeff\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{CONTROLS}]")
_COLOUR_OR_CONTROL = re.compile(rf"\x1b\[[0-9;]*+[mK]|[{CONTROLS}]")
_NOT_IN_A_NAME = re.compile(rf"[\t\n{CONTROLS}]")
_NOT_IN_A_URL = re.compile(rf"[\s{CONTROLS}]")


def safe_page(page: Page) -> Page:
    return replace(
        page,
        path=safe_name(page.path),
        url=_NOT_IN_A_URL.sub(lambda found: quote(found[0], errors="replace"), page.url),
        title=one_line(page.title),
        description=one_line(page.description),
        sections=tuple(map(_safe_section, page.sections)),
    )


def safe_name(name: str) -> str:
    """A mark stands for each control character, so that the name does not become another's."""
    return _NOT_IN_A_NAME.sub("\ufffd", name)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def unescaped(text: str) -> str:
    """For a file that lists many pages: `html.unescape` raises for a reference with thousands of digits."""
    return re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), text)


def printable(text: str) -> str:
    """Without control characters or colour codes, and with `\\n` as the only line break."""
    return _COLOUR_OR_CONTROL.sub(_visible, text) if _CONTROL.search(text) else text


def _visible(control: re.Match[str]) -> str:
    return " " if control[0].isspace() else ""


def _safe_section(section: Section) -> Section:
    return Section(
        level=section.level,
        heading=one_line(section.heading),
        anchor=safe_name(section.anchor),
        blocks=tuple(map(_safe_block, section.blocks)),
        aliases=tuple(map(safe_name, section.aliases)),
    )


def _safe_block(block: Block) -> Block:
    if not _CONTROL.search(block.text) and not _NOT_IN_A_NAME.search(block.label + block.language):
        return block
    return replace(block, text=printable(block.text), label=one_line(block.label), language=one_line(block.language))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
