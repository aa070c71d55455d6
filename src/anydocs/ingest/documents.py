"""A file of a folder, a repository or a bucket, as a page."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote

from anydocs.catalog.spec import is_web_url
from anydocs.catalog.strategies import FileSource
from anydocs.ingest import limits
from anydocs.ingest.content import decode, decoding_notes
from anydocs.ingest.formats import DATA_SUFFIXES, SUFFIXES, format_of, read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.html.page import WebPage, read_html
from anydocs.ingest.formats.rst.detect import is_rst
from anydocs.ingest.locations import MAX_PATH_CHARS
from anydocs.ingest.outcomes import Failed, Gone, RawPage
from anydocs.ingest.tree import Tree
from anydocs.text.safe import printable


class PageFile(NamedTuple):
    name: str  # below the source's root, with `/` between folders
    path: str


def documents(
    source: FileSource, names: Iterable[str], is_api: Callable[[str], bool] = lambda _: False
) -> list[PageFile]:
    """The files that are pages. A path has no suffix, unless two files would then share it."""
    wanted = [
        name for name in sorted(names) if _is_page(source, name) and (format_of(name) != "openapi" or is_api(name))
    ]
    limits.check_page_count(len(wanted))
    stems = [_path(posixpath.splitext(name)[0]) for name in wanted]
    counts = Counter(stems)
    return [
        PageFile(name, stem if counts[stem] == 1 else _path(name)) for name, stem in zip(wanted, stems, strict=True)
    ]


def document_page(
    source: FileSource,
    document: PageFile,
    data: bytes,
    *,
    own_url: str = "",
    format_name: str = "",
    tree: Tree | None = None,
    tree_name: str = "",
) -> RawPage | Gone | Failed:
    """`own_url` is cited when neither the source nor the file gives a public address.

    With no `format_name`, the file's suffix tells its format.
    """
    name = quote(document.name, errors="surrogateescape")
    stem = posixpath.splitext(name)[0]
    format_name = format_name or format_of(document.name) or "plain"
    address = source.base_url + name
    is_html = format_name == "html"
    try:
        if len(data) > limits.PAGE_BYTES:
            raise limits.too_large(limits.PAGE_BYTES)
        text = decode(data, html=is_html)
        if format_name == "plain" and is_rst(text):
            format_name = "rst"
        file = RawFile(text, document.name, address if source.base_url else "", tree, tree_name)
        page = WebPage()
        if is_html:
            page = read_html(text, file.url)
            content = page.document
        else:
            content = read_as(format_name, file)
        content.notes += decoding_notes(data, text)
        stated = content.fields.get("source_url", "")
        stated = stated if is_web_url(stated) else ""
    except Exception as error:
        return Failed.because(document.path, error)
    if page.not_a_page or not text.strip() or "\0" in text:
        return Gone(document.path, page.not_a_page or "it is empty, or is not text")
    if source.url_template:
        url = source.url_template.replace("{path}", stem).replace("{file}", name)
    elif source.base_url:
        url = source.base_url + (name if is_html else re.sub(r"(^|/)(?:_?index|README)$", r"\1", stem))
    else:
        url, address = (stated, stated) if stated else (own_url, address)
    return RawPage(document.path, url, content, "", page.description, address)


def _path(name: str) -> str:
    """As one would type it: plain spaces, composed accents, and nothing that is not text."""
    return unicodedata.normalize(
        "NFC", " ".join(printable(name.encode(errors="replace").decode().replace("?", "_")).split())
    )


def _is_page(source: FileSource, name: str) -> bool:
    hidden = any(part.startswith(".") for part in name.split("/"))
    usable = name.lower().endswith(SUFFIXES + DATA_SUFFIXES) and len(name) <= MAX_PATH_CHARS
    return (
        usable and not hidden and source.admits(name, f"/{name}", posixpath.splitext(name)[0], source.base_url + name)
    )
