"""HTML, read straight from lxml's tree into blocks."""

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.formats.html.chrome import drop_controls
from anydocs.ingest.formats.html.page import read_html
from anydocs.ingest.formats.html.tree import parse_html
from anydocs.ingest.formats.html.walk import blocks_of
from anydocs.ingest.formats.html.writer import one_line
from anydocs.text.blocks import Block


def read(file: RawFile) -> Document:
    """A whole page, without the site around it. What is no page, such as a redirect, has a note and no blocks."""
    page = read_html(file.text, file.url)
    return Document(notes=[page.not_a_page]) if page.not_a_page else page.document


def read_fragment(html: str, url: str = "") -> list[Block]:
    """HTML inside another format. All of it is content. Raises IngestError past a limit."""
    root = parse_html(f"<body>{html}")
    drop_controls(root)
    return blocks_of(root, url)


def inline_fragment(html: str, url: str = "") -> str:
    """The same as one line of inline Markdown, as for a table's cell."""
    return one_line(read_fragment(html, url))
