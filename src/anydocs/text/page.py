"""A page as it is fetched, and as it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from anydocs.text.blocks import Block, to_markdown


class Validators(NamedTuple):
    """What lets the next build ask whether a page has changed."""

    etag: str = ""
    last_modified: str = ""


NO_VALIDATORS = Validators()


@dataclass(frozen=True, slots=True)
class RawPage:
    """Markdown or MDX as its site wrote it, front matter and all.

    A heading that ends in `{#id}` has that id; one that ends in `{#}` has none on the site.
    """

    path: str  # below the source's base, with no leading or trailing slash; "index" for the root
    url: str  # what a reader opens; empty where the page has no address of its own
    markdown: str
    title: str = ""  # from the listing, for a page that does not give its own
    description: str = ""  # likewise
    fetched_from: str = ""  # what relative links resolve against, where that is not `url`
    validators: Validators = NO_VALIDATORS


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
