"""The URLs of a sitemap or a sitemap index."""

import re
from typing import NamedTuple

from lxml import etree

from anydocs.catalog.spec import is_web_url
from anydocs.errors import IngestError

_OPENING_CHARS = 5000  # room for a comment or a style sheet before the root element


class Sitemap(NamedTuple):
    pages: list[str]
    children: list[str]
    invalid: list[str]


def is_sitemap(text: str) -> bool:
    return text.lstrip()[:1] == "<" and bool(
        re.search(r"<(?:\w+:)?(?:urlset|sitemapindex)\b", text[:_OPENING_CHARS], re.I)
    )


def read_sitemap(text: str) -> Sitemap:
    """Raises IngestError for broken XML: reading a cut-off list would remove the pages after the cut."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(re.sub(r"^\s*<\?xml\s[^>]*>", "", text).strip(), parser)
    except (etree.XMLSyntaxError, ValueError) as error:
        raise IngestError(f"it is not well-formed XML: {error}") from error
    sitemap = Sitemap(pages=[], children=[], invalid=[])
    for entry in root.iterchildren("{*}url", "{*}sitemap"):
        url = (entry.findtext("{*}loc") or "").strip()
        if not is_web_url(url):
            sitemap.invalid.append(url)
        elif etree.QName(entry).localname == "sitemap":
            sitemap.children.append(url)
        else:
            sitemap.pages.append(url)
    return sitemap
