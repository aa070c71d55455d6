"""Text as the page that a build makes of it."""

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.make_page import make_page
from anydocs.ingest.outcomes import RawPage


def page_of(document, *, path="page", style="github", **more):
    return make_page(RawPage(path, f"https://site.example/{path}", document, **more), slug_style=style, base_url="")


def parsed(text, format_name="markdown", **more):
    return page_of(read_as(format_name, RawFile(text)), **more)
