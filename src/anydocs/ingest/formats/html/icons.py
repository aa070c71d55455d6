"""What a picture says in words."""

import re

from anydocs.ingest.formats.html.tree import Element, is_inside, words_of

_TICK = re.compile(r"\b(?:fa|bi|icon|lucide|octicon|mdi)-(?:circle-)?check\b")
_CROSS = re.compile(r"\b(?:fa|bi|icon|lucide|octicon|mdi)-(?:circle-)?(?:x|xmark|times|close)\b")


def text_alternative(picture: Element) -> str:
    """Of an image, a drawing or an empty element that a style sheet fills."""
    stated = picture.get("alt") or picture.get("aria-label") or picture.get("title")
    if stated is None and picture.tag == "svg":
        stated = " ".join(map(words_of, picture.iter("title", "text", "foreignobject")))
    if stated:
        return stated if picture.get("aria-hidden") != "true" or _is_alone_in_cell(picture) else ""
    classes = picture.get("class", "")
    sign = "✓" if _TICK.search(classes) else "✗" if _CROSS.search(classes) else ""
    return sign if sign and _is_alone_in_cell(picture) else ""


def _is_alone_in_cell(picture: Element) -> bool:
    parent = picture.getparent()
    return parent is not None and is_inside(picture, "td") and len(parent) == 1 and not words_of(parent)
