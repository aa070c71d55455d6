"""A page as it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from anydocs.text.blocks import Block, to_markdown


class Validators(NamedTuple):
    """What lets the next build ask whether a page has changed."""

    etag: str = ""
    last_modified: str = ""


NO_VALIDATORS = Validators()


@dataclass(frozen=True, slots=True)
class Section:
    level: int  # 1 for the introduction, which every page has first
    heading: str  # plain text
    anchor: str  # empty where the site gives the heading no id
    blocks: tuple[Block, ...]  # from its own heading up to the next
    aliases: tuple[str, ...] = ()  # other ids that lead here

    @property
    def text(self) -> str:
        return to_markdown(self.blocks)


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    url: str
    title: str
    description: str
    sections: tuple[Section, ...]
    validators: Validators = NO_VALIDATORS

    @property
    def text(self) -> str:
        return "".join(section.text for section in self.sections)
