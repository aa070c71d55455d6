"""Plain text, which stays as it is. Only Markdown's headings and closed fences are given a meaning."""

import re

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.blocks import Block, Kind

# A single `#` with text straight below it is more often a comment than a heading.
_PIECE = re.compile(
    r"""^(?:
      (?P<fence>`{3,6}+)(?P<language>[\w+\#-]*+)(?:[ ](?P<title>.{1,80}+))?\n
      (?P<code>(?:(?!(?P=fence)).*+\n)++)(?P=fence)$
    | (?P<hashes>\#{2,6}|\#(?=.*+(?:\n\n|\n?\Z)))[ ](?P<heading>\S.*+)
    | (?P<paragraph>[ \t]*+\S.*+(?:\n(?!```)[ \t]*+\S.*+)*+)
    )""",
    re.M | re.X,
)


def read(file: RawFile) -> Document:
    return Document([_block(found) for found in _PIECE.finditer(file.text)], has_links=False)


def _block(found: re.Match[str]) -> Block:
    if found["code"]:
        return Block(
            Kind.CODE, found["code"].removesuffix("\n"), label=found["title"] or "", language=found["language"]
        )
    if found["heading"]:
        return Block(Kind.HEADING, found["heading"].rstrip(), level=len(found["hashes"]))
    return Block(Kind.PARAGRAPH, found["paragraph"])
