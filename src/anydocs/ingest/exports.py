"""A whole site in one file, split into its pages."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from anydocs.ingest.formats.markdown.scanner import outside_fences
from anydocs.ingest.llms_txt import read_links
from anydocs.text.safe import unescaped

_PREAMBLE_CHARS = 5000  # a style that first shows later than this is some page's content
_MAX_ABOUT_CHARS = 1000  # a longer opening piece is a page
_CLOSING_TAGS_CHARS = 100
_URL = r"(?P<url>https?://\S++)[ \t]*+$"
_URL_FIELD = re.compile(r"""^(?:url|source|source_url|canonical|[ ]+html):[ ]++["']?((?:https?://|/)[^\s"']*+)""", re.M)
_FIELDS = r"(?P<fields>[\w-]++:.*+\n(?:(?:[\w-]++:|[ \t]|-[ ]).*+\n|\n){0,100}+)"
_ABOUT_THE_EXPORT = re.compile(r"# (?:Start of .* documentation\s*$|.*(?:full|complete) documentation)", re.I)


class Piece(NamedTuple):
    url: str  # absolute, from the root, or empty
    markdown: str
    title: str = ""


class _Boundary(NamedTuple):
    start: int  # where the previous page ends
    body: int
    url: str = ""
    opening: str = ""  # what stands for the boundary's own text
    title: str = ""


def split_export(text: str, delimiter: str = "") -> list[Piece]:
    """With no `delimiter`, the style is worked out from the text."""
    if delimiter:
        marks = re.finditer(delimiter, text, re.M)
        return _pieces(text, [_Boundary(m.start(), m.end(), m["path"] or "") for m in marks])
    prose = {offset for offset, line in outside_fences(text) if line.startswith(("# ", "---"))}
    for style in _STYLES:
        boundaries = list(style(text, prose))
        if boundaries and boundaries[0].start < _PREAMBLE_CHARS and (len(boundaries) > 1 or boundaries[0].url):
            return _pieces(text, boundaries)
    pieces = _pieces(text, [_Boundary(offset, offset) for offset in sorted(prose) if text[offset] == "#"])
    return [piece for piece in pieces if not _is_about_the_export(piece)]


def is_export(text: str) -> bool:
    """Whether a file holds pages, as opposed to links to them."""
    lines = sum(1 for line in text.split("\n") if line.strip() and not line.startswith(("#", "URL:", "Description:")))
    return len(read_links(text, "")) * 2 < lines and len(split_export(text)) > 1


def _is_about_the_export(piece: Piece) -> bool:
    return len(piece.markdown) <= _MAX_ABOUT_CHARS and bool(_ABOUT_THE_EXPORT.match(piece.markdown))


def _pieces(text: str, boundaries: list[_Boundary]) -> list[Piece]:
    pieces = []
    for here, following in pairwise([*boundaries, _Boundary(len(text), len(text))]):
        body = (here.opening + text[here.body : following.start]).strip("\n")
        ending = re.sub(r"(?:</(?:page|docs?|project|\w+(?=>\s*</project))>\s*)+$", "", body[-_CLOSING_TAGS_CHARS:])
        pieces.append(Piece(here.url.strip(), body[:-_CLOSING_TAGS_CHARS] + ending + "\n", here.title))
    return pieces


def _path_lines(text: str, prose: set[int]) -> Iterator[_Boundary]:
    for found in re.finditer(r"^===(/\S*)===[ \t]*$", text, re.M):
        yield _Boundary(found.start(), found.end(), found[1])


def _doc_tags(text: str, prose: set[int]) -> Iterator[_Boundary]:
    for found in re.finditer(r'<doc title="([^"\n]*+)"(?: \w++="[^"\n]*+")*+>', text):
        url = re.search(r' (?:src|url)="([^"]+)"', found[0])
        yield _Boundary(found.start(), found.end(), unescaped(url[1]) if url else "", "", unescaped(found[1]))


def _front_matter(text: str, prose: set[int]) -> Iterator[_Boundary]:
    """Between `---` lines, in a `<page>` or not, or between long rules."""
    for found in re.finditer(rf"^(?P<page><page>\n)?(?P<rule>-{{3,}}+)\n{_FIELDS}(?P=rule)$", text, re.M):
        url = _URL_FIELD.search(found["fields"])
        named = url or re.search(r"^title:", found["fields"], re.M)
        if named and (found["page"] or len(found["rule"]) > 3 or found.start() in prose):
            yield _Boundary(found.start(), found.end(), url[1] if url else "", f"---\n{found['fields']}---")


def _title_then_url(text: str, prose: set[int]) -> Iterator[_Boundary]:
    for found in re.finditer(rf"^(# .++)\n\n?(?:Source|URL): {_URL}", text, re.M):
        yield _Boundary(found.start(), found.end(), found["url"], found[1])


def _url_first(text: str, prose: set[int]) -> Iterator[_Boundary]:
    for found in re.finditer(rf"^(?:Source|URL): {_URL}", text, re.M):
        yield _Boundary(found.start(), found.end(), found["url"])


def _path_in_title(text: str, prose: set[int]) -> Iterator[_Boundary]:
    for found in re.finditer(r"^(# .{1,300}) \(((?:/|https?://)[^\s()]*+)\)[ \t]*$", text, re.M):
        yield _Boundary(found.start(), found.end(), found[2], found[1])


_STYLES: tuple[Callable[[str, set[int]], Iterator[_Boundary]], ...] = (
    _path_lines,
    _doc_tags,
    _title_then_url,
    _front_matter,
    _path_in_title,
    _url_first,
)
