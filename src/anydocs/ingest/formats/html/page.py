"""A web page: its content, where it leads, and whether it is a page at all."""

import re
from dataclasses import dataclass, field
from urllib.parse import urljoin

from anydocs.ingest.formats.document import Document
from anydocs.ingest.formats.html.docsify import Docsify, find_docsify
from anydocs.ingest.formats.html.main_content import main_content
from anydocs.ingest.formats.html.tree import Element, holds, is_inside, parse_html, visible, words_of
from anydocs.ingest.formats.html.walk import blocks_of
from anydocs.text.anchors import heading_text
from anydocs.text.blocks import Block, Kind

_TITLE_SEPARATOR = re.compile(r" [|·—–-] ")
_REFRESH = re.compile(r"\s*+(?P<seconds>[\d.]++)\s*+[;,]\s*+(?:url\s*+=\s*+)?['\"]?(?P<target>[^'\"]+)", re.I)
_ERROR_TITLE = re.compile(r"\W*(?:(?:error )?404\W*)?(?:(?:this )?(?:page )?(?:not |could not be )found|404)\W*$", re.I)
_SHELL_TEXT = re.compile(r"(?:loading|redirecting|please wait|.*enable javascript.*)?\W*$", re.I)
_LOGIN_TITLE = re.compile(r"\b(?:log|sign)[ -]?(?:in|on)\b", re.I)

# A page that says more than this has something of its own to say.
_NOTICE_CHARS = 1000  # an error, a redirect's notice, or a form that is titled as a login
_SHELL_CHARS = 200  # a shell, or a form with no such title
_ABOVE_TITLE_CHARS = 300  # a breadcrumb or a badge


@dataclass
class WebPage:
    document: Document = field(default_factory=Document)
    description: str = ""  # not the document's, which is shown with the page: this one is often the whole site's
    links: list[str] = field(default_factory=list)  # all of them, navigation and frames too
    redirect: str = ""  # where a meta refresh leads
    docsify: Docsify | None = None
    not_a_page: str = ""  # why, for an error page, a redirect or an empty shell
    is_signpost: bool = False  # no page itself, but its links lead to the pages
    is_shell: bool = False
    is_login: bool = False


def read_html(text: str, url: str) -> WebPage:
    """Raises IngestError for a page past the limits."""
    root = parse_html(text)
    base = _absolute(url, root.xpath("string(//base/@href)"))
    links = _links(root, base)
    if holds(root, "frameset"):
        return WebPage(links=links, not_a_page="it only holds frames", is_signpost=True)
    if docsify := find_docsify(root, base):
        return WebPage(links=docsify.first_files, docsify=docsify, not_a_page="it is Docsify's shell", is_signpost=True)
    if redirect := _redirect(root, base):
        return WebPage(links=[redirect], redirect=redirect, not_a_page=f"it only leads to {redirect}", is_signpost=True)

    window_title = _window_title(root)[0]
    description = _meta(root, "description")
    content = main_content(root)
    has_password_field = any(field.get("type", "").lower() == "password" for field in content.iter("input"))
    shows_code = holds(content, "pre", "code")
    blocks = blocks_of(content, base)
    opening = _opening_words(blocks)
    title = next((heading_text(block.text) for block in blocks if block.level == 1), window_title)

    if len(opening) < _NOTICE_CHARS and (_is_error_title(title) or _is_error_title(window_title)):
        return WebPage(links=links, not_a_page="it is an error page")
    form_chars = _NOTICE_CHARS if _LOGIN_TITLE.search(f"{title} {window_title}") else _SHELL_CHARS
    is_login = has_password_field and not shows_code and len(opening) < form_chars
    if not is_login and len(opening) < _SHELL_CHARS and _SHELL_TEXT.match(opening):
        return WebPage(links=links, not_a_page="it is an empty shell, which perhaps needs JavaScript", is_shell=True)
    return WebPage(Document(_title_first(blocks, title), title), description, links, is_login=is_login)


def site_name(text: str) -> str:
    root = parse_html(text)
    name = _meta(root, "og:site_name") or _window_title(root)[-1]
    return re.sub(r" v?\d+\.\d\S*", "", name)


def element_ids(text: str) -> tuple[set[str], bool]:
    """Everything that a URL's fragment can lead to, and whether any subheading is among it."""
    root = parse_html(text)
    has_anchored_heading = any(
        heading.xpath("boolean(@id or .//a/@id or .//a/@name or parent::section/@id)")
        for heading in root.iter("h2", "h3", "h4")
    )
    return set(map(str, root.xpath("//@id") + root.xpath("//a/@name"))), has_anchored_heading


def _links(root: Element, base: str) -> list[str]:
    targets = (element.get("href") or element.get("src") or "" for element in root.iter("a", "area", "frame", "iframe"))
    addresses = dict.fromkeys(target.partition("#")[0] for target in targets)
    return list(dict.fromkeys(_absolute(base, address) for address in addresses))


def _redirect(root: Element, base: str) -> str:
    """A page with content of its own may reload itself, or send only a browser without scripts elsewhere."""
    for meta in root.iter("meta"):
        refresh = _REFRESH.match(meta.get("content", ""))
        if refresh and meta.get("http-equiv", "").lower() == "refresh":
            is_at_once = refresh["seconds"] == "0" and not is_inside(meta, "noscript")
            prose_chars = sum(len(words_of(block)) for block in root.iter("p", "pre"))
            target = _absolute(base, refresh["target"])
            if target != base and (is_at_once or prose_chars < _NOTICE_CHARS):
                return target
    return ""


def _window_title(root: Element) -> list[str]:
    """Its parts: as a rule the page's name, then the site's."""
    title = next((title for title in root.iter("title") if not is_inside(title, "svg")), None)
    return _TITLE_SEPARATOR.split("" if title is None else words_of(title))


def _meta(root: Element, name: str) -> str:
    for meta in root.iter("meta"):
        if (meta.get("name") or meta.get("property") or "").lower() == name:
            return " ".join(visible(meta.get("content", "")).split())
    return ""


def _is_error_title(title: str) -> bool:
    return len(title) < _SHELL_CHARS and bool(_ERROR_TITLE.match(title))


def _opening_words(blocks: list[Block]) -> str:
    """Enough of the text to tell a notice from a page."""
    return " ".join(block.text[:_NOTICE_CHARS] for block in blocks[:_NOTICE_CHARS])


def _title_first(blocks: list[Block], title: str) -> list[Block]:
    chars_above = 0
    is_first_heading = True
    for number, block in enumerate(blocks):
        if block.level == 1 and (is_first_heading or chars_above < _ABOVE_TITLE_CHARS):
            return [block, *blocks[:number], *blocks[number + 1 :]]
        chars_above += len(block.text)
        if block.kind is Kind.HEADING:
            is_first_heading = False
    return [Block(Kind.HEADING, title, level=1, anchor=""), *blocks] if title else blocks


def _absolute(base: str, target: str) -> str:
    try:
        return urljoin(base, target.strip())
    except ValueError:
        return base
