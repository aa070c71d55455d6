"""HTML as a tree, and the small questions that every part of the reader asks of it."""

import re
from typing import TypeAlias

from lxml import etree

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.text.safe import printable

Element: TypeAlias = etree._Element
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

# References to control characters: lxml parses them, but then refuses to move the text that holds them.
_CONTROL_REFERENCE = re.compile(
    r"&#(?:0*+(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*+(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?", re.I
)
# A soft hyphen and a word joiner show nothing, yet would split a word for search. The other two are no characters.
_INVISIBLE = re.compile("[\xad\u2060\ufffe\uffff]")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F)) + b"\t\n"
# React's calls that move a streamed part into place: $RC and $RR name the place first, $RS the part.
_STREAMED_CALL = re.compile(r'\$R([CRS])\("([^"]{1,100})", ?"([^"]{1,100})"')


def parse_html(text: str) -> Element:
    """Raises IngestError for a page past the limits."""
    if text.count("<") > limits.HTML_ELEMENTS * 2:
        raise IngestError(f"it has more than the limit of {limits.HTML_ELEMENTS:,} HTML elements")
    calls = _STREAMED_CALL.findall(text)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=not calls, remove_pis=True, huge_tree=True)
    root = etree.fromstring(visible(_CONTROL_REFERENCE.sub("", text)).encode() or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise IngestError("its HTML nests too deeply")
    if root is None:  # nothing but white space or comments
        return etree.Element("html")
    if calls:
        _place_streamed_parts(root, calls)
        etree.strip_tags(root, etree.Comment)
    return root


def visible(text: str) -> str:
    """Without control characters and invisible break marks."""
    if text.isprintable() or (text.isascii() and not text.encode().translate(None, _PRINTABLE_ASCII)):
        return text  # many times quicker than the searches below
    return _INVISIBLE.sub("", printable(text))


def text_of(element: Element) -> str:
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def words_of(element: Element) -> str:
    """Its text on one line."""
    return " ".join(visible(text_of(element)).split())


def classes_of(element: Element) -> list[str]:
    return element.get("class", "").split()


def holds(element: Element, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None


def is_inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def replace_with_text(element: Element, text: str = "") -> None:
    """The element stays in the tree as a plain span, which is quicker than joining the texts around it."""
    element.clear(keep_tail=True)
    element.tag = "span"
    element.text = text


def _place_streamed_parts(root: Element, calls: list[tuple[str, str, str]]) -> None:
    """A streamed page sends a shell first. Its content follows in hidden elements, for a script to move."""
    by_id = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
    for function, first_id, second_id in calls:
        place_id, part_id = (second_id, first_id) if function == "S" else (first_id, second_id)
        place, part = by_id.pop(place_id, None), by_id.pop(part_id, None)
        if place is None or part is None or place.tag != "template" or part in place.iterancestors():
            continue
        if function != "S":
            _drop_placeholder(place)
        place.tag = "span"
        place.attrib.clear()
        place.text, part.text = part.text, None
        place.extend(list(part))


def _drop_placeholder(place: Element) -> None:
    """What is shown while a part loads stands between its template and the comment `/$`."""
    place.tail = None
    open_boundaries = 1
    for sibling in place.itersiblings():
        if isinstance(sibling, etree._Comment):
            if sibling.text == "/$":
                open_boundaries -= 1
            elif (sibling.text or "").startswith("$"):
                open_boundaries += 1
            if open_boundaries == 0:
                return
            sibling.tail = None
        else:
            sibling.clear()
