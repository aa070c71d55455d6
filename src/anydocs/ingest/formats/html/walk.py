"""From a tree to blocks, in one pass and without recursion, as old pages nest a thousand unclosed tags."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from lxml import etree

from anydocs.ingest.formats.html.callouts import callout_kind, take_label
from anydocs.ingest.formats.html.code import code_language, code_text, is_listing
from anydocs.ingest.formats.html.formulas import grouped
from anydocs.ingest.formats.html.headings import heading_anchor, is_signature, literal_heading, own_id
from anydocs.ingest.formats.html.icons import text_alternative
from anydocs.ingest.formats.html.tables import filled_rows, rows_of
from anydocs.ingest.formats.html.tabs import Tab, take_tabs
from anydocs.ingest.formats.html.tree import HEADINGS, Element, visible, words_of
from anydocs.ingest.formats.html.writer import LINE_BREAK, Writer, inline_code, one_line
from anydocs.text.blocks import Block, Kind, table_row
from anydocs.text.links import absolute_url

Closer = Callable[[], None]  # what to do where an element ends

_DIVISIONS = """address article aside body center details dialog div dl fieldset figcaption figure footer form header
    hgroup hr legend main nav p section tbody td tfoot th thead tr""".split()
_ALIAS_TAGS = frozenset({"a", "span", "section", "p", "li", "dt", "details", "table", "figure"})
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*", "del": "~~", "s": "~~", "strike": "~~"}
_SIGNATURE_LEVEL = 4
_NESTED_PARTS = 8  # cells and headings are read by a walk of their own; deeper ones are plain text


def blocks_of(content: Element, base_url: str) -> list[Block]:
    """Changes the tree."""
    resolve = lru_cache(maxsize=None)(partial(absolute_url, page_url=base_url))
    return _Walk(_Page(resolve, take_tabs(content))).blocks_in(content)


@dataclass(frozen=True, slots=True)
class _Page:
    resolve: Callable[[str], str]
    tabs: dict[Element, Tab]


def _read_whole() -> None:
    """The closer of an element whose opener has dealt with all that it holds."""


class _Walk:
    def __init__(self, page: _Page, *, nesting: int = 0, is_heading: bool = False) -> None:
        self._page = page
        self._nesting = nesting
        self._is_heading = is_heading
        self._writer = Writer()
        self._item_numbers: list[int | None] = []  # the next one of each open list; None for bullets

    def blocks_in(self, root: Element) -> list[Block]:
        pieces = self._writer.pieces
        closers: list[Closer | None] = []
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if event == "start":
                closer = None if element is root else self._open(element)
                closers.append(closer)
                if closer is _read_whole:
                    walker.skip_subtree()
                elif text := element.text:
                    pieces.append(text)
            else:
                if closer := closers.pop():
                    closer()
                if (tail := element.tail) and element is not root:
                    pieces.append(tail)
        self._writer.end_paragraph()
        return self._writer.blocks

    def _open(self, element: Element) -> Closer | None:
        tag = str(element.tag)
        if element.keys():
            if tag in _ALIAS_TAGS and (alias := own_id(element)):
                self._note_alias(tag, alias)
            if tab := self._page.tabs.get(element):
                return self._tab(element, tab)
            if kind := callout_kind(element):
                self._writer.open_lead(Kind.CALLOUT, take_label(element, kind))
                return self._writer.close_lead
            if tag in ("div", "code") and is_listing(element):
                return self._listing(element)
            if element.get("role") == "tab" or element.get("data-as") == "p":
                return self._division(element)
            if tag in ("span", "i") and len(element) == 0 and not element.text:
                return self._picture(element)
        opener = _OPENERS.get(tag)
        return opener(self, element) if opener else None

    def _note_alias(self, tag: str, alias: str) -> None:
        if tag not in ("a", "span"):
            self._writer.end_paragraph()
        self._writer.aliases.append(alias)

    def _line_in(self, element: Element, *, is_heading: bool = False) -> str:
        if len(element) == 0 or self._nesting >= _NESTED_PARTS:
            return words_of(element)
        walk = _Walk(self._page, nesting=self._nesting + 1, is_heading=is_heading)
        blocks = walk.blocks_in(element)
        self._writer.aliases += [alias for block in blocks for alias in block.aliases] + walk._writer.aliases
        return one_line(blocks)

    def _division(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        return self._writer.end_paragraph

    def _heading(self, element: Element) -> Closer:
        if next(element.iterdescendants("pre", "table", "ul", "ol", *HEADINGS), None) is not None:
            return self._division(element)  # it was never closed
        self._writer.end_paragraph()
        if text := self._line_in(element, is_heading=True).strip("¶ "):
            level = HEADINGS.index(str(element.tag)) + 1
            self._writer.add(Block(Kind.HEADING, literal_heading(text), level=level, anchor=heading_anchor(element)))
        return _read_whole

    def _listing(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        code = code_text(element)
        if code.strip():
            self._writer.add(Block(Kind.CODE, code, self._writer.depth, language=code_language(element)))
        return _read_whole

    def _quotation(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        self._writer.quotes += 1
        return self._end_quotation

    def _end_quotation(self) -> None:
        self._writer.end_paragraph()
        self._writer.quotes -= 1

    def _list(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        start = element.get("start", "")
        first_number = int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1
        self._item_numbers.append(first_number if element.tag == "ol" else None)
        return self._end_list

    def _end_list(self) -> None:
        self._writer.end_paragraph()
        self._item_numbers.pop()

    def _item(self, element: Element) -> Closer:
        label = "-"
        if self._item_numbers and (number := self._item_numbers[-1]) is not None:
            label = f"{number}."
            self._item_numbers[-1] = number + 1
        self._writer.open_lead(Kind.ITEM, label)
        return self._writer.close_lead

    def _term(self, element: Element) -> Closer:
        if not is_signature(element):
            self._writer.open_lead(Kind.TERM)
            return self._writer.close_lead
        # Headed by its dotted name, so that it can be found and cited.
        name = own_id(element)
        self._writer.add(Block(Kind.HEADING, inline_code(name), level=_SIGNATURE_LEVEL, anchor=name))
        self._writer.add(Block(Kind.CODE, words_of(element)))
        return _read_whole

    def _definition(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        term = element.getprevious()
        if term is not None and is_signature(term):
            return self._writer.end_paragraph
        self._writer.depth += 1
        return self._end_definition

    def _end_definition(self) -> None:
        self._writer.end_paragraph()
        self._writer.depth -= 1

    def _caption(self, element: Element) -> Closer:
        self._writer.end_paragraph()
        end_bold = self._mark("**", "**{}**".format)

        def end_caption() -> None:
            if end_bold:
                end_bold()
            self._writer.end_paragraph()

        return end_caption

    def _table(self, element: Element) -> Closer:
        rows = rows_of(element)
        if not rows:
            return self._division(element)
        self._writer.end_paragraph()
        for caption in element.iterchildren("caption"):
            self._writer.pieces.append(self._line_in(caption))
            self._writer.end_paragraph()
        for row in filled_rows(rows, self._line_in):
            if alias := own_id(row.element):
                self._writer.aliases.append(alias)
            if any(row.cells):
                self._writer.add(table_row(row.cells, header=row.is_header, depth=self._writer.depth))
        return _read_whole

    def _tab(self, panel: Element, tab: Tab) -> Closer:
        self._writer.add(Block(Kind.TAB, tab.name, self._writer.depth))
        if panel.tag == "pre":
            self._listing(panel)
            panel.clear(keep_tail=True)
        if tab.is_last:
            return partial(self._writer.add, Block(Kind.TABS_END, depth=self._writer.depth))
        return self._writer.end_paragraph

    def _mark(self, name: str, wrap: Callable[[str], str]) -> Closer | None:
        """Marks mean nothing inside code, or inside their own kind."""
        if name in self._writer.marks or "code" in self._writer.marks:
            return None
        self._writer.open_mark(name, wrap)
        return partial(self._writer.close_mark, name)

    def _emphasis(self, element: Element) -> Closer | None:
        sign = _EMPHASIS[str(element.tag)]
        return None if self._is_heading else self._mark(sign, lambda text: f"{sign}{text}{sign}")

    def _code(self, element: Element) -> Closer | None:
        return self._listing(element) if is_listing(element) else self._mark("code", inline_code)

    def _script(self, element: Element) -> Closer | None:
        """A power or an index. Neither an ordinal's ending nor a footnote's link is one."""
        sign = "^" if element.tag == "sup" else "_"
        if element.find("a") is not None or element.text in ("st", "nd", "rd", "th", "®", "™"):
            return None
        self._writer.pieces.append(sign)
        return self._mark(sign, grouped)

    def _link(self, element: Element) -> Closer | None:
        target = element.get("href", "").strip()
        if target.startswith("#") and len(element) == 0 and (element.text or "").strip() in ("#", "¶", "§", "🔗"):
            return _read_whole  # a permalink
        url = "" if self._is_heading or not target else self._page.resolve(visible(target))
        return self._mark("link", lambda label: f"[{label.replace(LINE_BREAK, ' ')}]({url})") if url else None

    def _picture(self, element: Element) -> Closer:
        if not self._is_heading and (text := text_alternative(element)):
            self._writer.pieces.append(f" {text} ")
        return _read_whole

    def _input(self, element: Element) -> None:
        parent = element.getparent()
        if element.get("type") == "checkbox" and parent is not None and parent.tag in ("li", "td", "p"):
            self._writer.pieces.append("[ ] " if element.get("checked") is None else "[x] ")

    def _line_break(self, element: Element) -> None:
        self._writer.pieces.append(LINE_BREAK)


_OPENERS: dict[str, Callable[[_Walk, Element], Closer | None]] = {
    **dict.fromkeys(_DIVISIONS, _Walk._division),
    **dict.fromkeys(HEADINGS, _Walk._heading),
    **dict.fromkeys(_EMPHASIS, _Walk._emphasis),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _Walk._code),
    **dict.fromkeys(("pre", "xmp", "textarea"), _Walk._listing),
    **dict.fromkeys(("ul", "ol", "menu"), _Walk._list),
    **dict.fromkeys(("summary", "caption"), _Walk._caption),
    **dict.fromkeys(("sup", "sub"), _Walk._script),
    **dict.fromkeys(("img", "svg"), _Walk._picture),
    "a": _Walk._link,
    "blockquote": _Walk._quotation,
    "br": _Walk._line_break,
    "dd": _Walk._definition,
    "dt": _Walk._term,
    "input": _Walk._input,
    "li": _Walk._item,
    "table": _Walk._table,
}
