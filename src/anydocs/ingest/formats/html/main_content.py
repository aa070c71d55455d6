"""The part of a page that is its content, without the site around it."""

from collections import Counter

from anydocs.ingest.formats.html.chrome import drop_controls, drop_navigation, drop_site_frame, text_outside_controls
from anydocs.ingest.formats.html.tree import HEADINGS, Element, holds, is_inside, text_of

_LANDMARKS = ("//@role[.='main']/..", "//main", "//@id[.='content' or .='main-content' or .='main']/..")
_PROSE_TAGS = ("p", "pre", "td", "dd")
_SAMPLED_BLOCKS = 2000
_NEARLY_ALL = 0.9


def main_content(root: Element) -> Element:
    """Changes the tree."""
    drop_controls(root)
    content = _landmark(root)
    if content is None:
        drop_site_frame(root)
        content = _around_title(root)
    drop_navigation(content)
    return _lone_article(content)


def _landmark(root: Element) -> Element | None:
    """The element that the page marks as its content, if that has the title or half of the prose."""
    prose = _prose_sizes(root)
    for path in _LANDMARKS:
        found: list[Element] = root.xpath(path)
        best = max(found, key=prose.__getitem__, default=None)
        if best is None:
            continue
        has_half = prose[best] * 2 >= prose[root] and text_of(best).strip()
        # An id such as `main` may be no more than a heading's anchor.
        if best.tag not in ("h1", "h2", "h3", "a") and (holds(best, "h1") or has_half):
            return best
    return None


def _around_title(root: Element) -> Element:
    """The narrowest division that holds the title and nearly all of the prose."""
    title = next(root.iter("h1"), None)
    if title is not None:
        prose = _prose_sizes(root)
        for ancestor in title.iterancestors("div", "td"):
            if prose[ancestor] > prose[root] * _NEARLY_ALL and not is_inside(ancestor, "article", "section"):
                return ancestor
    return root


def _lone_article(content: Element) -> Element:
    """The first article, if nothing beside it is written as content."""
    article = next(content.iterdescendants("article"), None)
    if article is None or not holds(article, "h1"):
        return content
    branch = article
    while branch is not content and (parent := branch.getparent()) is not None:
        has_loose_text = (parent.text or "").strip() or any((sibling.tail or "").strip() for sibling in parent)
        if has_loose_text or any(_is_written(sibling) for sibling in parent if sibling is not branch):
            return content
        branch = parent
    return article


def _is_written(element: Element) -> bool:
    if any(text_of(part).strip() for part in element.iter("article", "section")):
        return True
    lists_this_page = any(link.get("href", "").startswith("#") for link in element.iter("a"))
    has_heading = element.tag in HEADINGS or holds(element, *HEADINGS)
    return (has_heading and not lists_this_page) or bool(text_outside_controls(element).strip())


def _prose_sizes(root: Element) -> Counter[Element]:
    """How many characters of prose each element holds, by an even sample."""
    blocks = [*root.iter(*_PROSE_TAGS), *root.xpath("//span/@data-as[.='p']/..")]
    sizes: Counter[Element] = Counter()
    for block in blocks[:: 1 + len(blocks) // _SAMPLED_BLOCKS]:
        if holds(block, *_PROSE_TAGS):  # what it holds is counted instead
            continue
        size = len(text_of(block))
        for ancestor in block.iterancestors():
            sizes[ancestor] += size
    return sizes
