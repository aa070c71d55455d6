"""Plain text, which stays as it is. Only a `#` heading that stands alone and a closed fence are given a meaning."""

import re

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.blocks import Block, Kind

_PIECE = re.compile(
    r"""^(?:
      ```(?P<language>[\w+\#-]*+)\n(?P<code>(?:(?!```).*+\n)++)```$
    | (?P<hashes>\#{1,6})[ ](?P<heading>\S.*+)(?=\n\n|\n?\Z)
    | (?P<paragraph>[ \t]*+\S.*+(?:\n(?!```)[ \t]*+\S.*+)*+)
    )""",
    re.M | re.X,
)


def read(file: RawFile) -> Document:
    return Document([_block(found) for found in _PIECE.finditer(file.text)], has_links=False)


def _block(found: re.Match[str]) -> Block:
    if found["code"]:
        return Block(Kind.CODE, found["code"].removesuffix("\n"), language=found["language"])
    if found["heading"]:
        return Block(Kind.HEADING, found["heading"].rstrip(), level=len(found["hashes"]))
    return Block(Kind.PARAGRAPH, found["paragraph"])
