"""Notes and warnings, as the generators mark them."""

import re
from functools import lru_cache
from itertools import islice

from anydocs.ingest.formats.html.tree import HEADINGS, Element, replace_with_text, words_of

_KINDS = (
    "danger",
    "warning",
    "caution",
    "error",
    "important",
    "attention",
    "deprecated",
    "tip",
    "hint",
    "info",
    "note",
)
_BARE_CLASSES = frozenset({"danger", "warning", "caution", "important", "tip", "note"})
_BOX_CLASS = re.compile(
    r"(?:theme-|markdown-|starlight-)?(?:admonition|admonitionblock|callout|alert|custom-block|aside|notecard)"
)
_TITLE_CLASS = re.compile(r"(?:^|[\s_-]|admonition)(?:title|heading)(?![^\s_])", re.I)
_TITLE_REACH = 8  # a title is among the box's first elements, after an icon at most
_TITLE_CHARS = 200


def callout_kind(element: Element) -> str:
    """Such as "Warning"; empty for an element that is no callout."""
    if element.tag not in ("div", "aside", "blockquote", "details", "p"):
        return ""
    stated = element.get("data-callout-type")
    return _kind_by_class(f"callout {stated}" if stated else element.get("class", ""))


def take_label(callout: Element, kind: str) -> str:
    """Its title, which is taken out of the tree, with its kind where the title does not say that."""
    for element in islice(callout.iterdescendants(), _TITLE_REACH):
        is_title = element.tag == "summary" or _TITLE_CLASS.search(element.get("class", ""))
        if not is_title or element.tag in HEADINGS:
            continue
        title = words_of(element).rstrip(":")
        if 0 < len(title) <= _TITLE_CHARS:
            replace_with_text(element)
            return title if kind == "Note" or kind.lower() in title.lower() else f"{kind} ({title})"
    return kind


@lru_cache(maxsize=4096)
def _kind_by_class(classes: str) -> str:
    names = classes.lower().split()
    if _BARE_CLASSES.isdisjoint(names) and not any(map(_BOX_CLASS.fullmatch, names)):
        return ""
    words = re.split(r"[\s_-]+", classes.lower())
    return next((kind for kind in _KINDS if kind in words), "note").capitalize()
