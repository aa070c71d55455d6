"""The part of a web page that is its content, without the site around it."""

import re
from dataclasses import dataclass, field
from urllib.parse import urljoin

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.html_markdown import to_markdown
from anydocs.text.safe import printable

_NEVER_CONTENT = ("script", "style", "noscript", "template", "svg", "iframe", "img", "video", "select", "dialog", "nav")
_CHROME_ROLES = ("navigation", "search", "banner", "contentinfo", "complementary", "dialog")
_CHROME_CLASSES = re.compile(
    r"(?:^| )(?:headerlink|hash-link|header-anchor|sl-anchor-link|sr-only|visually-hidden|linenos|lineno"
    r"|line-numbers-wrapper"
    r"|(?:\S*[-_])?(?:breadcrumbs?|pagination|sidebar)|toc|table-of-contents|theme-doc-toc-\w+|theme-edit-this-page"
    r"|md-content__button|md-source-file|md-feedback|viewcode-link|navbar|sphinxsidebar|related|skip-link|lang)(?= |$)"
)
# lxml parses these, but then refuses to move the text that holds them.
_CONTROL_REFERENCE = re.compile(
    r"&#(?:0*+(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*+(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?|[\ufffe\uffff]",
    re.I,
)
_CONTAINERS = ("//article", "//*[@role='main']", "//main", "//*[@id='content' or @id='main-content' or @id='main']")
_ERROR_TITLE = re.compile(r"\W*(?:(?:error )?404\W*)?(?:(?:this )?(?:page )?(?:not |could not be )found|404)\W*$", re.I)
_SHELL_TEXT = re.compile(r"(?:loading|redirecting|please wait|.*enable javascript.*)?\W*$", re.I)

_LOGIN_TITLE = re.compile(r"\b(?:log|sign)[ -]?(?:in|on)\b", re.I)
_BARE_FORM_CHARS = 200
_TITLED_FORM_CHARS = 1000


@dataclass
class WebPage:
    markdown: str = ""
    title: str = ""
    description: str = ""
    redirect: str = ""  # where a meta refresh leads
    links: list[str] = field(default_factory=list)  # all of them, navigation too
    generator: str = ""
    not_a_page: str = ""  # why, for an error page or an empty shell
    is_shell: bool = False
    is_login: bool = False


def parse_html(text: str) -> HtmlElement:
    """Raises IngestError for a page past the limits."""
    if text.count("<") > limits.HTML_ELEMENTS * 2:
        raise IngestError(f"it has more than the limit of {limits.HTML_ELEMENTS:,} HTML elements")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return lxml.html.document_fromstring(printable(_CONTROL_REFERENCE.sub("", text)).encode(), parser=parser)
    except etree.ParserError:  # nothing but white space or comments
        return lxml.html.document_fromstring("<html></html>")


def read_html(text: str, url: str) -> WebPage:
    root = parse_html(text)
    base = _absolute(url, root.xpath("string(//base/@href)"))
    metas = {(m.get("name") or m.get("http-equiv") or "").lower(): m.get("content", "") for m in root.iter("meta")}
    page = WebPage(description=metas.get("description", ""), generator=metas.get("generator", ""))
    page.links = list(dict.fromkeys(_absolute(base, link.get("href", "").partition("#")[0]) for link in root.iter("a")))
    if refresh := re.match(r"\s*\d+\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", metas.get("refresh", ""), re.I):
        page.redirect = _absolute(base, refresh[1])
        page.not_a_page = f"it only leads to {page.redirect}"
        return page
    window_title = re.split(r" [|·—–-] ", " ".join(root.findtext(".//title", "").split()))[0]
    etree.strip_elements(root, "title", *_NEVER_CONTENT, with_tail=False)
    content = _content(root)
    headings = list(content.iter("h1")) or [h for h in root.iter("h1") if h.text_content().strip() == window_title]
    _drop_chrome(content)
    page.title = " ".join(headings[0].text_content().split()).strip("¶ ") if headings else ""
    page.title = page.title or window_title
    words = " ".join(content.text_content().split())
    page.is_login = _is_login_form(content, words, f"{page.title} {window_title}")
    if len(words) < 1000 and (_ERROR_TITLE.match(page.title) or _ERROR_TITLE.match(window_title)):
        page.not_a_page = "it is an error page"
    elif len(words) < 200 and _SHELL_TEXT.match(words):
        page.not_a_page = "it is an empty shell, which perhaps needs JavaScript"
        page.is_shell = True
    else:
        page.markdown = to_markdown(content, page.title, base)
    return page


def site_name(text: str) -> str:
    root = parse_html(text)
    title = re.split(r" [|·—–-] ", " ".join(root.findtext(".//title", "").split()))[-1]
    name = str(root.xpath("string(//meta[@property='og:site_name']/@content)")) or title
    return re.sub(r" v?\d+\.\d\S*", "", name)


def element_ids(text: str) -> tuple[set[str], bool]:
    """Everything that a URL's fragment can lead to, and whether any subheading is among it."""
    root = parse_html(text)
    headed = root.xpath("boolean((//h2 | //h3 | //h4)[@id or .//a/@id or .//a/@name or parent::section/@id])")
    return set(map(str, root.xpath("//@id | //a/@name"))), bool(headed)


def _content(root: HtmlElement) -> HtmlElement:
    """The narrowest marked container that holds most of the page's prose; else what the title and prose share."""
    blocks = root.xpath("//p | //pre | //td | //dd | //span[@data-as='p']")
    held: dict[HtmlElement, int] = {}
    for block in blocks[:: 1 + len(blocks) // 5000]:
        size = len(block.text_content())
        for ancestor in block.iterancestors():
            held[ancestor] = held.get(ancestor, 0) + size
    for path in _CONTAINERS:
        found = root.xpath(path)
        best: HtmlElement | None = max(found, key=lambda element: held.get(element, 0), default=None)
        if best is not None and held.get(best, 0) >= sum(held.get(element, 0) for element in found) * 0.5:
            titled = best.find(".//h1") is not None
            if titled or held.get(best, 0) * 2 >= held.get(root, 0):
                return best
    for title in root.iter("h1"):
        for ancestor in title.iterancestors():
            if ancestor.tag not in ("body", "html") and held.get(ancestor, 0) > held.get(root, 0) * 0.7:
                return ancestor
    return root


def _is_login_form(content: HtmlElement, words: str, titles: str) -> bool:
    """A password field and little else. A page that documents such a field says more, or shows its code."""
    has_field = any(field.get("type", "").lower() == "password" for field in content.iter("input"))
    limit = _TITLED_FORM_CHARS if _LOGIN_TITLE.search(titles) else _BARE_FORM_CHARS
    return has_field and len(words) < limit and not content.xpath(".//pre | .//code")


def _drop_chrome(content: HtmlElement) -> None:
    size = len(content.text_content())
    for element in list(content.iterdescendants()):
        marked = element.attrib or element.tag in ("footer", "aside", "header")
        # A class such as `has-sidebar` may be on the content's own wrapper.
        if marked and _is_chrome(element) and len(element.text_content()) <= max(size * 0.8, 200):
            element.drop_tree()


def _is_chrome(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    if element.tag == "aside":
        return not re.search("aside|note|admonition|callout|topic", classes)
    if element.tag == "header":
        return element.find(".//h1") is None and element.find(".//a") is not None
    if element.tag == "footer" or element.get("role") in _CHROME_ROLES or _CHROME_CLASSES.search(classes):
        return element.find(".//h1") is None
    return False


def _absolute(base: str, target: str) -> str:
    try:
        return urljoin(base, target.strip())
    except ValueError:
        return base
