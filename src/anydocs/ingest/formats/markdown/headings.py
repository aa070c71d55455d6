"""The headings in a stretch of prose, in any of their spellings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from anydocs.ingest.formats.markdown.components import attributes
from anydocs.text.anchors import split_explicit_id

_HEADING = re.compile(
    r"""^(?P<margin>[ \t]*+)(?:
      (?:<div[^<>\n]*+>[ ]*+)?(?P<hashes>\#{1,6}+)[ \t\xa0]++(?P<atx>\S.*+)
    | (?P<aliases>(?:<a[ ][^<>\n]*+></a>[ ]*+)*+)<h(?P<level>[1-6])(?P<attributes>[^<>]*+)>
      (?P<inner>(?:(?!</?h[1-6])[\s\S])*+)</h[1-6]>
    | <Update[ ][^<>\n]*?label="(?P<release>[^"\n]++)"(?:[ ]description="(?P<date>[^"\n]*+)")?[^<>\n]*+>
    | (?<![^\n]\n)(?<![ \t])(?P<setext>[^\s<>|*+\-:!].{0,150}+)\n(?P<underline>={3,}+|-{3,}+)[ ]*+$
    )(?:\n++\[Section[ ]titled[ ][^\n]*\]\(\#(?P<given>[^\s)]++)\))?""",
    re.M | re.X,
)
_SIGNS = ("#", "<h", "<Update", "\n===", "\n---")


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    written: str  # without its id
    anchor: str | None
    indent: int


def split_at_headings(prose: str) -> Iterator[Heading | str]:
    if not any(sign in prose for sign in _SIGNS):  # most stretches have none, and this is quicker than the pattern
        yield prose
        return
    start = 0
    for found in _HEADING.finditer(prose):
        yield prose[start : found.start()] + (found["aliases"] or "")
        yield _heading(found)
        if found["date"]:
            yield found["date"] + "\n"
        start = found.end()
    yield prose[start:]


def _heading(found: re.Match[str]) -> Heading:
    anchor: str | None = None
    if found["hashes"]:
        level = len(found["hashes"])
        text, anchor = split_explicit_id(re.sub(r" #++$", "", found["atx"].rstrip()))
    elif found["release"]:  # an entry of a Mintlify changelog, which has an anchor as a heading has
        level = 2
        text = found["release"]
    elif found["level"]:
        level = int(found["level"])
        text = found["inner"].replace("\n", " ").strip()
        anchor = attributes(found["attributes"]).get("id", "")
    else:
        level = 1 if found["underline"].startswith("=") else 2
        text, anchor = split_explicit_id(found["setext"])
    return Heading(level, text, found["given"] or anchor, len(found["margin"].expandtabs(4)))
