"""VitePress' code snippets and Markdown includes."""

import re

from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.formats.markdown.includes.forms import Form, fenced, language_of
from anydocs.ingest.formats.markdown.scanner import outside_fences
from anydocs.ingest.includes import selection
from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.ingest.includes.selection import Markers
from anydocs.ingest.tree import folders_above
from anydocs.text.anchors import split_explicit_id

_COMMENT = r"^\s*+(?://|/\*|<!--|#pragma|#|::|REM)? *+#?"
_REGIONS = Markers(
    re.compile(rf"{_COMMENT}(?<=[#\s])region ++([\w.-]++) *+(?:\*/|-->)?$", re.I),
    re.compile(rf"{_COMMENT}end ?region\b *+((?:\w[\w.-]*+)?)", re.I),
)
_TARGET = r"(?P<target>(?P<path>[@./\w][^\s#{\[>]{0,300}?)(?:#(?P<region>[\w.-]{1,200}?))?)"
_HEADING = re.compile(r"^(#{1,6}) ++(.++)", re.M)


def _find(path: str, includer: Includer) -> str:
    """`@` is the site's source folder. The settings that name it are hidden, but it is above the page."""
    if path.startswith("@"):
        return includer.find(path[1:].lstrip("/"), folders_above(includer.page))
    return includer.find(path)


def _snippet(found: re.Match[str], expansion: Expansion) -> str | None:
    if not re.search(r"/|\.\w", found["path"]):
        return None
    name = _find(found["path"], expansion.includer)
    text = expansion.includer.read(name)
    if found["region"]:
        text = selection.dedented(selection.in_region(text, found["region"], _REGIONS))
    # The braces hold the lines to colour, and perhaps a language.
    language = re.search(r"(?:^| )([a-z][\w#+-]*+)", found["braces"] or "")
    return fenced(text, language[1] if language else language_of(name), found["title"] or "")


def _include(found: re.Match[str], expansion: Expansion) -> str:
    name = _find(found["path"], expansion.includer)
    text = expansion.includer.read(name)
    if region := found["region"]:
        try:
            text = selection.in_region(text, region, _REGIONS)
        except UnresolvedError:
            text = _under_heading(text, region)
    if found["lines"]:
        text = selection.in_spans(text, selection.parse_spans(found["lines"].replace(",", "-")))
    return expansion.included(name, text, (region or "") + (found["lines"] or ""))


def _under_heading(text: str, anchor: str) -> str:
    headings = [(offset, found) for offset, line in outside_fences(text) if (found := _HEADING.match(line))]
    for number, (offset, heading) in enumerate(headings):
        title, own_id = split_explicit_id(heading[2])
        if anchor == (own_id or "-".join(re.findall(r"[^\W_]+", title.lower()))):
            ends = (end for end, later in headings[number + 1 :] if len(later[1]) <= len(heading[1]))
            return text[offset + heading.end() : next(ends, len(text))].strip("\n")
    raise UnresolvedError(f"it has no region or heading {anchor}")


FORMS = (
    Form(
        re.compile(
            rf"^(?P<margin>[ \t]*+)<<< *+{_TARGET} *+(?:\{{(?P<braces>[^}}\n]*+)\}})? *+(?:\[(?P<title>.*)\])? *+$",
            re.M,
        ),
        _snippet,
    ),
    Form(re.compile(rf"<!--\s*+@include:\s*+{_TARGET}(?:\{{(?P<lines>\d*+,\d*+)\}})?\s*+-->"), _include, in_code=True),
)
