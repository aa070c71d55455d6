"""Content HTML as Markdown that keeps code, tables, tabs and the headings' real ids."""

import html
import re
from typing import Any

import lxml.html
from lxml import etree
from lxml.html import HtmlElement
from markdownify import MarkdownConverter

from anydocs.errors import IngestError
from anydocs.text.links import absolute_url

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_SPAN = 50
_MARKS = {"a": "[{}]({})", "b": "**{}**", "strong": "**{}**", "em": "*{}*", "code": "`{}`"}
_PLAIN_WORDS = re.compile(r"[\w./-]++(?: [\w./-]++)*+")
_TAB_SETS = re.compile(r"\b(?:tabbed-set|tab-set|vp-code-group)\b")
_TAB_PANELS = re.compile(r"\b(?:tabbed-block|tab-content)\b")
_LANGUAGE = re.compile(r"(?:^| )(?:language|lang|highlight(?:-source)?)-([\w+#]+)")


def to_markdown(content: HtmlElement, title: str, base_url: str) -> str:
    """Changes `content`. Raises IngestError for HTML that nests too deeply."""
    _mark_tabs(content)
    for block in list(content.iter("pre")):
        _flatten_code(block)
    for heading in list(content.iter(*_HEADINGS, "dt")):
        _mark_heading(heading)
    for link in content.iter("a"):
        target = link.get("href", "")
        link.attrib.clear()
        link.set("href", absolute_url(target, base_url) if target else "")
    for element in content.xpath(".//span[@data-as='p'] | .//p[@class='admonition-title'] | .//summary"):
        element.tag = "p" if element.tag == "span" else "caption-line"
    for element in content.xpath(".//p//button | .//li/button | .//td/button"):  # a word of the sentence
        element.tag = "span"
    for table in content.iter("table"):
        _fill_row_spans(table)
    etree.strip_elements(content, "button", "input", "label", with_tail=False)
    etree.strip_tags(content, "span")
    _fold_simple_marks(content)
    converter = _Converter(bullets="-", autolinks=False, table_infer_header=True, bs4_options="lxml")
    try:
        markdown = converter.convert(lxml.html.tostring(content, encoding="unicode", with_tail=False)).strip()
    except RecursionError as error:
        raise IngestError("its HTML nests too deeply") from error
    own_title = re.search(r"^# .*\n?", markdown, re.M) if content.find(".//h1") is not None else None
    if own_title and own_title.start() < 300:  # what stands above the title is a breadcrumb or a badge
        return f"{own_title[0]}\n{markdown[: own_title.start()]}{markdown[own_title.end() :]}\n"
    return f"# {_escaped(title)} {{#}}\n\n{markdown}\n" if title else f"{markdown}\n"


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        return _escaped(text)

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags or not text.strip():
            return text
        return f"\n\n{'#' * n} {' '.join(text.split())} {{#{el.get('id', '')}}}\n\n"

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        code = el.get_text().strip("\n")
        if "_inline" in parent_tags:
            return "".join(f" `{line.strip()}` " for line in code.split("\n") if line.strip())
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
        return f"\n\n{fence}{el.get('lang', '')}\n{code}\n{fence}\n\n"

    def convert_caption_line(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_tab_panel(self, el: Any, text: str, parent_tags: set[str]) -> str:
        end = "</Tabs>\n\n" if el.get("last") else ""
        return f'\n\n<Tab title="{html.escape(el["title"])}">\n\n{text}\n\n{end}'

    def convert_sup(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text[:1].isdigit() or text[:1] == "-" else text

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        cell = " ".join(re.sub(r"(?<!\\)\|", r"\\|", text).split())
        return f" {cell} |" + " |" * (_span(el.get("colspan", "")) - 1)

    convert_th = convert_td

    def convert_dd(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f" {text} " if "_inline" in parent_tags else f"\n\n{text.strip()}\n\n"


def _escaped(text: str) -> str:
    """So that text which looks like a tag, an entity, a heading or a fence stays text."""
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")
    return re.sub(r"(?m)^(\s*)(?=#+ |```)(.)", lambda found: f"{found[1]}&#{ord(found[2])};", text)


def _fold_simple_marks(content: HtmlElement) -> None:
    """Most elements are a few plain words in bold, code or a link, and the converter's time goes by elements."""
    for element in content.xpath(".//*[self::p or self::li or self::td]/*[not(*)]"):
        text = element.text or ""
        if (mark := _MARKS.get(element.tag)) and _PLAIN_WORDS.fullmatch(text):
            target = element.get("href", "")
            element.tag, element.text = "span", mark.format(text, target) if target or element.tag != "a" else text
    etree.strip_tags(content, "span")


def _span(attribute: str) -> int:
    return min(int(attribute), _MAX_SPAN) if re.fullmatch(r"[0-9]{1,4}", attribute) else 1


def _fill_row_spans(table: HtmlElement) -> None:
    """Markdown has no spans, so a cell is repeated in each row that it covers."""
    rows = table.xpath("tr | */tr")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if (span := _span(cell.get("rowspan", ""))) > 1 and number + 1 < len(rows) and column < _MAX_SPAN:
                repeat = lxml.html.Element("td", rowspan=str(span - 1))
                repeat.text = cell.text_content()[:200]
                rows[number + 1].insert(column, repeat)


def _mark_tabs(content: HtmlElement) -> None:
    for labels, panels in _tab_sets(content):
        for label, panel in zip(labels, panels, strict=False):
            panel.addprevious(wrapper := lxml.html.Element("tab-panel", title=" ".join(label.text_content().split())))
            wrapper.append(panel)
            if panel is panels[-1]:
                wrapper.set("last", "true")
    for tab_list in content.xpath(".//*[@role='tablist']"):
        tab_list.drop_tree()


def _tab_sets(content: HtmlElement) -> list[tuple[list[HtmlElement], list[HtmlElement]]]:
    sets = []
    for tab_list in content.xpath(".//*[@role='tablist']"):
        for holder in list(tab_list.iterancestors())[:3]:
            if panels := holder.xpath("*[@role='tabpanel'] | *[not(@role)]/*[@role='tabpanel']"):
                sets.append((tab_list.xpath(".//*[@role='tab']"), panels))
                break
    for holder in content.iter("div"):
        if _TAB_SETS.search(holder.get("class", "")):
            panels = [e for e in holder.xpath("* | */*") if _TAB_PANELS.search(e.get("class", ""))]
            sets.append((holder.xpath("label | */label"), panels or holder.xpath("*[@class='blocks']/*")))
    return sets


def _flatten_code(block: HtmlElement) -> None:
    """Highlighters mark lines with elements, and name the language on the block or near it."""
    near = [*block.findall("code"), block, *list(block.iterancestors())[:6]]
    names = (
        e.get("data-language") or e.get("language") or "".join(_LANGUAGE.findall(e.get("class", ""))[:1]) for e in near
    )
    language = next(filter(None, names), "")
    etree.strip_elements(block, "button", with_tail=False)
    for element in block.iter("br", "div"):
        innermost = element.tag == "br" or element.find(".//div") is None
        if innermost and not element.text_content().endswith("\n") and not (element.tail or "").startswith("\n"):
            element.tail = "\n" + (element.tail or "")
    code = block.text_content()
    block.clear(keep_tail=True)
    block.text = code
    block.set("lang", "" if language in ("default", "none") else re.sub(r"[^\w+#-]", "", language))
    for table in block.xpath("ancestor::table[contains(@class, 'highlighttable')]"):
        for part in table.iter("table", "tbody", "tr", "td"):
            part.tag = "div"


def _mark_heading(heading: HtmlElement) -> None:
    if heading.tag == "dt":
        if not (heading.get("id") and "sig" in heading.get("class", "")):
            return
        # A signature in an API reference: headed by its dotted name, so that it can be found and cited.
        signature = lxml.html.Element("pre")
        signature.text = " ".join(heading.text_content().split())
        own_id = heading.get("id", "")
        heading.clear(keep_tail=True)
        heading.tag, heading.text = "h4", own_id
        heading.set("id", own_id)
        heading.addnext(signature)
    parent = heading.getparent()
    is_section = parent is not None and (parent.tag == "section" or "section" in parent.get("class", "").split())
    opens = parent is not None and is_section and next(parent.iterchildren(*_HEADINGS), None) is heading
    inner = heading.xpath("string(.//a/@id | .//a/@name | .//span/@id)")
    own_id = heading.get("id") or (parent.get("id") if parent is not None and opens else "") or inner
    heading.set("id", "" if re.search(r"[\s{}]", own_id) else own_id)
    for button in heading.iter("button"):  # an accordion's title
        button.tag = "span"
    for link in list(heading.iter("a")):
        if link.get("href", "").startswith("#") and not re.search(r"\w", link.text_content()):
            link.drop_tree()
        else:
            link.drop_tag()
