"""The id that a documentation generator gives each heading of a page."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# No real heading is this long, and inline parsing is not linear on every input.
MAX_HEADING_CHARS = 1000

# {#id}, its MDX spellings \{#id\} and {/* #id */}, Python-Markdown's {: #id .class }, and Fumadocs' [#id].
_EXPLICIT_ID = re.compile(
    r"""(?: \\?\{ :?\ ?\#([^\s{}\\]*) (?:\ [^{}]*)? \\?\}
          | \{/\*\ ?\#([^\s{}*]+)\ ?\*/\}
          | \\?\[\#([^\s\[\]\\]+)\\?\] )\Z""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"[`*\[<\\~]|&#?\w+;|(?<![^\W_])_")
_ONE_CODE_SPAN = re.compile(r"`([^`\s](?:[^`]*[^`\s])?)`")
_NOT_WORD = re.compile(r"[^\w -]")
_DASHES = re.compile(r"-{2,}")
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u231a-\u23ff\ufe0f\u200d]")


def heading_text(markdown: str) -> str:
    """The words that a reader sees in a heading, less any explicit id."""
    return " ".join(_render(split_explicit_id(markdown)[0]).split())


def page_anchors(headings: Sequence[tuple[int, str]], style: str, *, given: Sequence[str | None] = ()) -> list[str]:
    """The id of each (level, Markdown) heading of one page, in order; "" where the site gives none.

    `given` has each heading's own id, or None. Without it, ids are looked for in the Markdown.
    """
    rule = _RULES[style]
    if given:
        written = [(markdown, own_id) for (_, markdown), own_id in zip(headings, given, strict=True)]
    else:
        written = [split_explicit_id(markdown) for _, markdown in headings]
    slugs = [rule.slug(_render(text, rule.typography)) if own_id is None else own_id for text, own_id in written]
    levels = [level for level, _ in headings]
    without_id = rule.without_id(levels, slugs)
    numbering = _Numbering(rule, taken={own_id for _, own_id in written if own_id})
    anchors = []
    for place, (slug, (_, own_id)) in enumerate(zip(slugs, written, strict=True)):
        if own_id is not None:
            anchors.append(own_id)
        else:
            anchors.append("" if place in without_id else numbering.claim(slug))
    return anchors


def split_explicit_id(markdown: str) -> tuple[str, str | None]:
    markdown = markdown.strip()
    if markdown.endswith(("}", "]")):
        found = _EXPLICIT_ID.search(markdown, max(0, len(markdown) - MAX_HEADING_CHARS))
        if found:
            return markdown[: found.start()].rstrip(), found[1] or found[2] or found[3] or ""
    return markdown, None


def _render(markdown: str, typography: Callable[[str], str] = str) -> str:
    """Untrimmed, as generators see it: a badge at the end leaves a space, and so a dash."""
    markdown = markdown[:MAX_HEADING_CHARS]
    if not _MARKUP.search(markdown):
        return typography(markdown)
    if code := _ONE_CODE_SPAN.fullmatch(markdown):
        return code[1]
    pieces = []
    for token in _inline_parser().parseInline(markdown)[0].children or ():
        if token.type == "text":
            pieces.append(typography(token.content))
        elif token.type == "code_inline":
            pieces.append(token.content)
    return "".join(pieces)


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")


def _github(text: str) -> str:
    return _NOT_WORD.sub(_keep_marks, text.lower()).replace(" ", "-")


def _keep_marks(found: re.Match[str]) -> str:
    """Python's \\w lacks the combining marks that Devanagari and Thai are written with."""
    return found[0] if unicodedata.category(found[0]).startswith("M") else ""


def _starlight(text: str) -> str:
    return _github(text).removesuffix("-")


def _cursor(text: str) -> str:
    return _DASHES.sub("-", _github(text)).strip("-")


def _mintlify(text: str) -> str:
    dashed = re.sub(r"[\s.!~*()'-]+", "-", text.lower()).strip("-")
    return _EMOJI.sub("", re.sub(r'[?,;:"\[\]{}]', "", dashed))


def _verbatim(text: str) -> str:
    return re.sub(r"[^\w/-]", "", re.sub(r"[ .]", "-", text.lower()))


def _vitepress(text: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    slug = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", unaccented).strip("-").lower()
    return re.sub("^(?=[0-9])", "_", slug)


def _mkdocs(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(text)).strip().lower())


def _sphinx(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", _ascii(text).lower()).lstrip("-0123456789").rstrip("-")


def _mdbook(text: str) -> str:
    return _NOT_WORD.sub("", text.strip().lower()).replace(" ", "-")


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _curl_apostrophes(prose: str) -> str:
    return prose.replace("'", "’")


def _join_dashes(prose: str) -> str:
    return re.sub(r"(?<!-)--(?!-)", "—", prose)


def _none(levels: Sequence[int], slugs: Sequence[str]) -> set[int]:
    return set()


def _title(levels: Sequence[int], slugs: Sequence[str]) -> set[int]:
    """Where the layout prints the title, a twin's first H1 is no heading of the body."""
    return {0} if levels and levels[0] == 1 else set()


def _title_and_small_headings(levels: Sequence[int], slugs: Sequence[str]) -> set[int]:
    return _title(levels, slugs) | {place for place, level in enumerate(levels) if level > 4}


def _title_and_cards(levels: Sequence[int], slugs: Sequence[str]) -> set[int]:
    """Cursor's twins write cards as H3s. One can be told when it points ahead to the H2 of the same name."""
    last_h2 = {slug: place for place, slug in enumerate(slugs) if levels[place] == 2}
    cards = {place for place, slug in enumerate(slugs) if levels[place] == 3 and last_h2.get(slug, -1) > place}
    return _title(levels, slugs) | cards


@dataclass(frozen=True, slots=True)
class _Rule:
    slug: Callable[[str], str]
    typography: Callable[[str], str] = str  # what happens to prose, but not to code, before the slug is made
    without_id: Callable[[Sequence[int], Sequence[str]], set[int]] = _none
    repeat: str = "{slug}-"  # what comes before the number of a repeat
    first_number: int = 1
    numbers_empty_slugs: bool = False


_RULES = {
    "github": _Rule(_github),
    "collapse": _Rule(_mintlify, _curl_apostrophes, _title_and_small_headings, first_number=2),
    "verbatim": _Rule(_verbatim),
    "starlight": _Rule(_starlight, _join_dashes, _title),
    "cursor": _Rule(_cursor, without_id=_title_and_cards),
    "vitepress": _Rule(_vitepress),
    "mkdocs": _Rule(_mkdocs, repeat="{slug}_", numbers_empty_slugs=True),
    "sphinx": _Rule(_sphinx, repeat="id", numbers_empty_slugs=True),
    "mdbook": _Rule(_mdbook),
}
STYLES = tuple(_RULES)


class _Numbering:
    """Hands out each id of a page once."""

    def __init__(self, rule: _Rule, taken: set[str]) -> None:
        self._rule = rule
        self._taken = taken
        self._next: dict[str, int] = {}  # for each series of repeats, so that many repeats take linear time

    def claim(self, slug: str) -> str:
        if not slug and not self._rule.numbers_empty_slugs:
            return ""
        series = self._rule.repeat.format(slug=slug)
        anchor = slug
        while not anchor or anchor in self._taken:
            number = self._next.get(series, self._rule.first_number)
            self._next[series] = number + 1
            anchor = f"{series}{number}"
        self._taken.add(anchor)
        return anchor
