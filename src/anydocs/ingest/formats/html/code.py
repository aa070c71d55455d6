"""Code listings. Highlighters mark lines with elements, and name the language on the listing or near it."""

import re
from itertools import chain, islice

from lxml import etree

from anydocs.ingest.formats.html.tree import Element, classes_of, holds, text_of, visible

_LANGUAGE_CLASS = re.compile(r"(?:^| )(?:(?:language|lang|highlight(?:-source)?)-|brush: ?|sourceCode )([\w+#]+)")
_NO_LANGUAGE = ("default", "none")
_WRAPPERS = 6  # how far above a listing its language may be named
_LINE_TAGS = ("div", "p", "li", "tr")
_LINE_CLASSES = frozenset({"line", "code-line", "token-line", "ec-line", "cm-line"})


def code_text(listing: Element) -> str:
    has_line_elements = holds(listing, "br", *_LINE_TAGS) or "\n" not in text_of(listing).strip("\n")
    text = _text_by_lines(listing) if len(listing) and has_line_elements else text_of(listing)
    return visible(text).replace("\xa0", " ").strip("\n")


def code_language(listing: Element) -> str:
    for element in chain(listing.iterchildren("code"), [listing], islice(listing.iterancestors(), _WRAPPERS)):
        name = element.get("data-language") or element.get("data-lang") or element.get("language")
        if not name and (found := _LANGUAGE_CLASS.search(element.get("class", ""))):
            name = found[1]
        if name:
            return "" if name in _NO_LANGUAGE else re.sub(r"[^\w+#-]", "", name)
    return ""


def is_listing(element: Element) -> bool:
    """Whether an element other than `pre` holds lines of code."""
    if element.tag == "code":
        return len(element) > 1 and all(map(_is_line, element))
    return "fragment" in classes_of(element) and len(element) > 0 and _is_line(element[0])  # Doxygen


def _is_line(element: Element) -> bool:
    return element.tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(classes_of(element))


def _text_by_lines(listing: Element) -> str:
    pieces = ["\n"]
    for event, element in etree.iterwalk(listing, events=("start", "end")):
        is_line = element is not listing and _is_line(element)
        is_mid_line = not pieces[-1].endswith("\n")
        if event == "start":
            if element.tag == "br" or (is_line and is_mid_line):
                pieces.append("\n")
            text = element.text or ""
        else:
            text = "" if element is listing else element.tail or ""
            if is_line:
                if is_mid_line or (len(element) == 0 and not element.text):
                    pieces.append("\n")
                text = text.removeprefix("\n")
        if text:
            pieces.append(text)
    return "".join(pieces)
