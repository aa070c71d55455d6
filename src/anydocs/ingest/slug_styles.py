"""Which `slug_style` gives the ids that a site really has."""

from collections.abc import Collection, Iterable

from anydocs.errors import IngestError
from anydocs.ingest.formats.html.page import element_ids
from anydocs.ingest.http import Fetcher
from anydocs.text.anchors import STYLES, page_anchors
from anydocs.text.page import Page


def rendered_ids(fetcher: Fetcher, url: str) -> tuple[set[str], bool]:
    """The ids, and whether any is a subheading's. Raises IngestError if the URL gives no HTML."""
    fetched = fetcher.get_page(url, accept="text/html")
    if fetched.status != 200 or not fetched.is_html:
        raise IngestError(f"HTTP {fetched.status}" if fetched.status != 200 else "it is not HTML")
    return element_ids(fetched.text)


def style_scores(pages: Iterable[tuple[Page, Collection[str]]]) -> dict[str, int]:
    """For each style, how many of the anchors that it would give these pages are among their ids."""
    scores = dict.fromkeys(STYLES, 0)
    for page, ids in pages:
        headings = [(section.level, section.blocks[0].text) for section in page.sections]
        for style in STYLES:
            scores[style] += sum(anchor in ids for anchor in page_anchors(headings, style)[1:] if anchor)
    return scores
