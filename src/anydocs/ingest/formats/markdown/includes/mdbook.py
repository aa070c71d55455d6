"""mdBook's includes, and the lines of Rust that it hides."""

import re

from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.formats.markdown.includes.forms import Form, fenced, settings_file
from anydocs.ingest.includes import selection
from anydocs.ingest.includes.includer import Includer
from anydocs.ingest.includes.selection import Markers

_SETTINGS = ("book.toml",)
_ANCHORS = Markers(re.compile(r"ANCHOR:\s*+([\w-]++)"), re.compile(r"ANCHOR_END:\s*+([\w-]++)"))
_HIDDEN_LINE = re.compile(r"[ \t>]*+#(?: |$)")
_ESCAPED_HASH = re.compile(r"^([ \t>]*+)##")


def without_hidden_lines(code: str, language: str, includer: Includer) -> str:
    """They are there to make an example compile."""
    if language != "rust" or settings_file(includer, _SETTINGS) is None:
        return code
    return "\n".join(_ESCAPED_HASH.sub(r"\1#", line) for line in code.split("\n") if not _HIDDEN_LINE.match(line))


def _include(found: re.Match[str], expansion: Expansion) -> str:
    """`rustdoc_include` differs only in that it also hands the other lines to the compiler, hidden."""
    includer = expansion.includer
    path, _, part = found["target"].partition(":")
    name = includer.find(path)
    text = includer.read(name)
    if re.fullmatch(r"[\d:]++", part):
        text = selection.in_spans(text, selection.parse_spans(part, ":"))
    elif part:
        text = selection.in_region(text, part, _ANCHORS)
    text = selection.without_markers(text, _ANCHORS)
    if found["kind"] == "playground" and not expansion.code:
        return fenced(without_hidden_lines(text, "rust", includer), "rust")
    return expansion.included(name, text, part)


FORMS = (
    Form(
        re.compile(
            r"(?P<escape>\\)?\{\{ *+#(?P<kind>include|rustdoc_include|playground) ++"
            r"(?P<target>[^\s{}]++)[^{}\n]*+\}\}"
        ),
        _include,
        in_code=True,
        settings=_SETTINGS,
    ),
)
