"""MDX: Markdown with imports and components."""

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.formats.markdown import read_dialect


def read(file: RawFile) -> Document:
    return read_dialect(file, mdx=True)
