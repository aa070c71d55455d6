"""The last step for every page, whatever it was read from: none of its fields can drive a terminal or forge a line."""

import re
from dataclasses import replace
from urllib.parse import quote

from anydocs.text.markup import CONTROLS, printable
from anydocs.text.page import Page, Section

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


def _safe_section(section: Section) -> Section:
    return replace(
        section,
        heading=one_line(section.heading),
        anchor=safe_name(section.anchor),
        blocks=tuple(replace(block, text=printable(block.text)) for block in section.blocks),
        aliases=tuple(map(safe_name, section.aliases)),
    )
