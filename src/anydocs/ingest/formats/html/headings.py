"""The id that leads to a heading."""

import re

from anydocs.ingest.formats.html.tree import HEADINGS, Element, classes_of

_NOT_IN_A_REF = frozenset(" {}")
_CODE_OR_MARKUP = re.compile(r"(?P<code>``.*?``|`[^`]*+`)|(?<!\S)(?=[^\s`]*?(?:<[\w/]|\*|(?<![^\W_])_))[^\s`]++")


def own_id(element: Element) -> str:
    """Empty for none, and for one that no ref could hold."""
    found = element.get("id") or (element.get("name") if element.tag == "a" else "") or ""
    return found if found.isprintable() and _NOT_IN_A_REF.isdisjoint(found) else ""


def heading_anchor(heading: Element) -> str:
    """Its own id, or that of the section which it opens, or that of an empty link in or before it."""
    if anchor := own_id(heading):
        return anchor
    parent = heading.getparent()
    is_in_section = parent is not None and (parent.tag == "section" or "section" in classes_of(parent))
    if parent is not None and is_in_section and own_id(parent):
        is_first = next(heading.itersiblings(*HEADINGS, preceding=True), None) is None
        if is_first:
            return own_id(parent)
    markers = list(heading.iter("a", "span"))
    before = heading.getprevious()
    if before is not None and before.tag == "a" and not before.text and not (before.tail or "").strip():
        markers.append(before)
    return next(filter(None, map(own_id, markers)), "")


def literal_heading(text: str) -> str:
    """A heading's words are later read as Markdown, so `List<T>` and `__init__` are made code."""
    if not re.search(r"[<*_]", text):
        return text
    return _CODE_OR_MARKUP.sub(lambda found: found["code"] or f"`{found[0]}`", text)


def is_signature(term: Element) -> bool:
    """Whether a `dt` describes an object in Sphinx's API reference."""
    return term.tag == "dt" and "sig" in classes_of(term) and bool(own_id(term))
