"""What is on a page for getting around or for clicking, and not for reading.

A tag or a class only makes an element suspect. It goes when what it holds shows it to be navigation.
"""

import re
from functools import lru_cache

from lxml import etree

from anydocs.ingest.formats.html.callouts import callout_kind
from anydocs.ingest.formats.html.formulas import write_out_formulas
from anydocs.ingest.formats.html.tree import HEADINGS, Element, holds, is_inside, replace_with_text, text_of, words_of

_NEVER_SHOWN = ("script", "style", "select", "datalist", "iframe", "rp")
_CONTAINERS = ("div", "section", "ul", "ol", "nav", "aside", "header", "footer", "form", "details")
_FRAME_TAGS = ("nav", "aside", "header", "footer")
_FRAME_ROLES = ("navigation", "search", "banner", "contentinfo", "complementary")
_NAVIGATION_CLASS = re.compile(
    r"(?:^|[\s_-])(?:breadcrumbs?|pagination|sidebar|sphinxsidebar|toc|table-of-contents|navbar|related)(?![^\s_-])"
)
# Classes that one generator or another gives to its own widgets, and no author to content.
_WIDGET_CLASSES = frozenset(
    """headerlink hash-link sl-anchor-link linenos lineno line-numbers-wrapper line-numbers-rows theme-edit-this-page
    theme-doc-toc-mobile theme-doc-footer md-content__button md-source-file md-feedback viewcode-link
    skip-link""".split()
)
_SCREEN_READER_CLASSES = frozenset({"sr-only", "visually-hidden"})
_CONTROL_TAGS = ("a", "button", "label", "summary", *HEADINGS)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]")
_MENU_LABEL_WORDS = 8  # "On this page", or the last step of a breadcrumb
_NESTED_SUSPECTS = 4  # each is read whole, so deeper ones are kept unread
_NOSCRIPT_NOTICE_CHARS = 300


def drop_controls(root: Element) -> None:
    """Scripts, buttons, permalinks and line numbers."""
    write_out_formulas(root)  # first, as some are scripts
    etree.strip_elements(root, *_NEVER_SHOWN, with_tail=False)
    for element in list(root.iter("title", "template", "noscript", "button", "dialog")):
        if _is_control(element):
            replace_with_text(element)
    for element in root.xpath("//*[@class]"):
        classes = element.get("class", "")
        if _may_be_widget(classes) and _is_widget(element, set(classes.split())):
            replace_with_text(element)


def drop_site_frame(root: Element) -> None:
    """On a page that does not mark its content: the banner, the footer and dialogues, which belong to the site."""
    for element in list(root.iter("div", "header", "footer")):
        is_frame = element.tag == "footer" or element.get("role") in ("banner", "contentinfo", "dialog")
        if not is_frame or is_inside(element, "article", "section", "aside", "blockquote", "figure"):
            continue
        if not holds(element, "h1", "pre"):
            replace_with_text(element)


def drop_navigation(content: Element) -> None:
    kept: set[Element] = set()
    for element in list(content.iterdescendants(*_CONTAINERS)):
        if not _is_suspect(element):
            continue
        if sum(ancestor in kept for ancestor in element.iterancestors()) >= _NESTED_SUSPECTS:
            continue
        if _is_navigation(element):
            replace_with_text(element)
        else:
            kept.add(element)


def _is_control(element: Element) -> bool:
    match element.tag:
        case "title":
            return not is_inside(element, "svg")
        case "template":
            return element.get("shadowrootmode") is None
        case "noscript":
            return len(text_of(element)) < _NOSCRIPT_NOTICE_CHARS
        case "dialog":
            return not holds(element, "pre", "table")
    if element.get("role") == "tab":
        return False
    if element.get("aria-haspopup") == "menu" or is_inside(element, "pre"):
        return True
    if re.search(r"\bcopy", f"{element.get('class')} {element.get('aria-label')}", re.I):
        return not holds(element, "code")
    opens_a_panel = element.get("aria-expanded") is not None and element.get("aria-haspopup") is None
    parent = element.getparent()
    is_in_text = is_inside(element, "p", "dt", *HEADINGS) or (parent is not None and parent.tag in ("li", "td", "th"))
    return not (opens_a_panel or is_in_text or holds(element, "p", *HEADINGS))


@lru_cache(maxsize=4096)
def _may_be_widget(classes: str) -> bool:
    return not (_WIDGET_CLASSES | _SCREEN_READER_CLASSES | {"lang"}).isdisjoint(classes.split())


def _is_widget(element: Element, classes: set[str]) -> bool:
    if classes & _WIDGET_CLASSES:
        # Some themes put the heading's own words in the permalink, or mark the numbered listing itself.
        wraps_heading = "headerlink" in classes and len(words_of(element)) > 1 and _is_all_of_its_parent(element)
        is_listing = element.tag in ("pre", "code") or (element.tag != "td" and holds(element, "pre"))
        return not wraps_heading and not is_listing
    if classes & _SCREEN_READER_CLASSES:
        # Such text stands for an icon, unless it only explains a link or a heading that has words of its own.
        owner = next(element.iterancestors("a", "button", "figcaption", *HEADINGS), None)
        if owner is None:
            return element.tag in ("a", *HEADINGS[1:])
        return owner.tag != "a" or owner.get("href", "").startswith("#") or words_of(owner) != words_of(element)
    following = element.getnext()
    return element.tag == "span" and following is not None and following.tag == "pre"  # VitePress names the language


def _is_all_of_its_parent(element: Element) -> bool:
    parent = element.getparent()
    return parent is not None and len(parent) == 1 and words_of(parent) == words_of(element)


def _is_suspect(element: Element) -> bool:
    is_marked = element.tag in _FRAME_TAGS or element.get("role") in _FRAME_ROLES
    return (is_marked or _has_navigation_class(element.get("class", ""))) and not callout_kind(element)


@lru_cache(maxsize=4096)
def _has_navigation_class(classes: str) -> bool:
    return bool(_NAVIGATION_CLASS.search(classes))


def _is_navigation(element: Element) -> bool:
    """Links and their labels, with no sentence, code or table among them."""
    if holds(element, "h1", "pre", "table", "dl"):
        return False
    is_declared = element.tag == "nav" or element.get("role") in ("navigation", "search")
    has_own_section = element.tag == "section" or any(heading.get("id") for heading in element.iter(*HEADINGS))
    if (has_own_section or element.tag == "header") and holds(element, *HEADINGS) and not is_declared:
        return False
    if element.tag == "footer" and not is_inside(element, "blockquote", "figure") and not holds(element, "p", "li"):
        return True
    links = sum(1 for link in element.iter("a") if link.get("href"))
    if not links and not is_declared:
        return False
    prose = text_outside_controls(element)
    is_brief = len(re.findall(r"\w+", prose)) <= _MENU_LABEL_WORDS + links
    return is_brief and (is_declared or not _SENTENCE_END.search(prose))


def text_outside_controls(element: Element) -> str:
    texts = []
    walker = etree.iterwalk(element, events=("start",))
    for _, inner in walker:
        if inner.tag in _CONTROL_TAGS:
            walker.skip_subtree()
        else:
            texts.append(inner.text or "")
        if inner is not element:
            texts.append(inner.tail or "")
    return " ".join(texts)
