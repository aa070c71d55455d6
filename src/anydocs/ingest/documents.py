"""A file of a folder, a repository or a bucket, as a page."""

import posixpath
from typing import NamedTuple
from urllib.parse import quote

from anydocs.catalog.spec import is_web_url
from anydocs.catalog.strategies import FileSource
from anydocs.ingest import limits
from anydocs.ingest.content import decode, decoding_notes
from anydocs.ingest.formats import format_of, read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.html.page import WebPage, read_html
from anydocs.ingest.formats.rst.detect import is_rst
from anydocs.ingest.outcomes import Failed, Gone, RawPage
from anydocs.ingest.routes import route
from anydocs.ingest.tree import Tree


class PageFile(NamedTuple):
    name: str  # below the source's root, with `/` between folders
    path: str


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
        content.notes += decoding_notes(data, text) + content.includes.notes
        stated = content.fields.get("source_url", "")
        stated = stated if is_web_url(stated) else ""
    except Exception as error:
        return Failed.because(document.path, error)
    if page.not_a_page or not text.strip() or "\0" in text:
        return Gone(document.path, page.not_a_page or "it is empty, or is not text")
    if source.url_template:
        # Before a suffix, `{path}` means the file, as on a forge.
        is_routed = "{path}" in source.url_template and "{path}." not in source.url_template
        if is_routed and content.fields.keys() & {"slug", "id"}:
            stem = route(document.name, content.fields, tree, tree_name)
        url = source.url_template.replace("{path}", stem).replace("{file}", name)
    elif source.base_url:
        url = source.base_url + (name if is_html else route(document.name, content.fields, tree, tree_name))
    else:
        url, address = (stated, stated) if stated else (own_url, address)
    return RawPage(document.path, url, content, "", page.description, address)
