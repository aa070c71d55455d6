"""reStructuredText with Sphinx's additions.

docutils finds the structure (parser.py) and the inline markup (inline.py). None of its directives, roles or
transforms is run and no configuration is read, so a page cannot make it open a file or an address. What a page
includes comes from its tree (includes.py).
"""

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.blocks import Block


def read(file: RawFile) -> Document:
    # Imported here, so that asking `detect` about a text file does not load docutils.
    from anydocs.ingest.formats.rst.writer import Writer

    return Writer(file).document()


def fragment_blocks(text: str) -> list[Block]:
    """The blocks of a docstring, whose common indentation the caller has removed."""
    return read(RawFile(text)).blocks
