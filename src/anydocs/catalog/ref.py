"""The name of a page, a section or a passage: `source/path#anchor~N`."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

from anydocs.errors import RequestError
from anydocs.text.links import percent_escaped

MAX_REF_CHARS = 3000
URI_SCHEME = "anydocs://"
_UNSAFE_IN_PATH = re.compile(r'[\s\x00-\x1f#%?()"]')
_UNSAFE_IN_ANCHOR = re.compile(r'[\s\x00-\x1f%~()"]')
_WRAPPED = re.compile(r"\[.*\]\((.*)\)|<(.*)>|`(.*)`|\"(.*)\"")
_FILE_OF_RELEASE = re.compile(r"((?:pypi|npm):@?[^@]+@[^/]+)/.+")
_NUMBERED = re.compile(r"(.*)~([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Ref:
    """`str(ref)` is the form that replies print, and that `parse` reads back."""

    source: str
    path: str
    anchor: str = ""
    passage: int = 0  # counted from 1 in the section, or in the page if there is no anchor; 0 names no passage

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises RequestError for text that is no ref."""
        address = Address.parse(text)
        if not address.head or not address.rest or address.is_link:
            raise RequestError(f"{text[:200]!r} is no ref. A ref is source/path#anchor.")
        return cls(address.head.lower(), unquote(address.rest), address.anchor, address.passage)

    def __str__(self) -> str:
        page = f"{self.source}/{_UNSAFE_IN_PATH.sub(percent_escaped, self.path)}"
        fragment = _UNSAFE_IN_ANCHOR.sub(percent_escaped, self.anchor) if self.anchor else ""
        if self.passage:
            fragment += f"~{self.passage}"
        return f"{page}#{fragment}" if fragment else page


@dataclass(frozen=True, slots=True)
class Address:
    """What someone gave to name a page: a ref, a URL, a link or the end of a path. Only an index can tell which."""

    page: str  # all before the fragment, as it was written
    head: str  # of that, what is before the first slash: the source, if this is a ref
    rest: str
    fragment: str
    anchor: str
    passage: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Quotes or link syntax around it are dropped. Raises RequestError past the limit."""
        if len(text) > MAX_REF_CHARS:
            raise RequestError(f"The path has {len(text):,} characters, and the limit is {MAX_REF_CHARS:,}.")
        text = text.encode(errors="replace").decode().strip()
        if wrapped := _WRAPPED.fullmatch(text):
            text = "".join(wrapped.groups(""))
        page, _, fragment = text.removeprefix(URI_SCHEME).partition("#")
        return cls._of(page, fragment)

    def at_section(self, section: str) -> Self:
        """The same page, at a section that is given as a heading, an anchor or a whole ref."""
        return self._of(self.page, self.parse(section).fragment or section.strip().lstrip("# "))

    @property
    def is_link(self) -> bool:
        """A URL, or a path from a site's root."""
        return not self.head or self.head.endswith(":")

    @property
    def release(self) -> str:
        """The package, if this is how a page of one is cited: `pypi:flask@2.2.5/docs/cli.rst`."""
        found = _FILE_OF_RELEASE.fullmatch(self.page)
        return found[1] if found else ""

    @classmethod
    def _of(cls, page: str, fragment: str) -> Self:
        head, _, rest = page.partition("/")
        if numbered := _NUMBERED.fullmatch(fragment):
            return cls(page, head, rest, fragment, unquote(numbered[1]), int(numbered[2]))
        return cls(page, head, rest, fragment, unquote(fragment), 0)
