"""One module a format. Each has `read(file)`, which gives a Document and raises IngestError past a limit."""

import posixpath
from dataclasses import replace
from importlib import import_module

from anydocs.ingest.formats.document import Document, RawFile, Reader
from anydocs.text.safe import printable

# A module's name, and the suffixes of its files. A reader is imported when its format is first met.
FORMATS = {
    "markdown": (".md", ".markdown"),
    "mdx": (".mdx",),
    "html": (".html", ".htm"),
    "rst": (".rst",),
    "asciidoc": (".adoc", ".asciidoc"),
    "notebook": (".ipynb",),
    "plain": (".txt",),
}
_BY_SUFFIX = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes}
SUFFIXES = tuple(_BY_SUFFIX)
DATA_SUFFIXES = (".json", ".yaml", ".yml")  # such a file is a page only if `openapi.detect` says so


def format_of(file_name: str) -> str | None:
    suffix = posixpath.splitext(file_name)[1].lower()
    return "openapi" if suffix in DATA_SUFFIXES else _BY_SUFFIX.get(suffix)


def read_as(format_name: str, file: RawFile) -> Document:
    """Line ends are made alike and control characters taken out first, so that no reader meets them."""
    read: Reader = import_module(f"{__name__}.{format_name}").read
    return read(replace(file, text=printable(file.text.replace("\r\n", "\n").replace("\r", "\n"))))
