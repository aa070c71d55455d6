"""Fetching one page of a site: its Markdown twin if it has one, else the page itself."""

import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from anydocs.catalog.spec import Source
from anydocs.catalog.strategies import ListedSource
from anydocs.errors import IngestError
from anydocs.ingest.content import decoding_notes
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.html.docsify import Docsify
from anydocs.ingest.formats.html.page import WebPage, read_html
from anydocs.ingest.http import PREFER_MARKDOWN, Fetched, Fetcher, ForbiddenError, origin_of
from anydocs.ingest.llms_txt import Link
from anydocs.ingest.locations import Location, locate, twins
from anydocs.ingest.outcomes import Failed, Gone, RawPage, StandIn, Unchanged
from anydocs.net.url_secrets import redacted, without_secrets
from anydocs.text.blocks import Block, Kind, to_markdown
from anydocs.text.links import page_key, plain
from anydocs.text.page import NO_VALIDATORS, Validators

PageOutcome = RawPage | Unchanged | Gone | Failed
_TEXT_TYPES = ("text/markdown", "text/x-markdown", "text/mdx", "text/plain", "text/html", "application/xhtml+xml", "")
_LOGIN = re.compile(r"""type=["']?password|<title>\s*+(?:log|sign)[ -]?(?:in|on)\b""", re.I)
_MAX_ERROR_PAGE_CHARS = 1000
_TOOL_NAME = re.compile(r"(?:^|/)(?:search|print)\.html$")
_TOOL_SIGN = re.compile(r"""content=["']noindex|searchtools\.js|id=["'][\w-]{0,20}search-results|window\.print\b""")
MAX_REFRESHES = 3  # redirects by a meta tag in a row, as from the root to `latest` to a version
_MISSING_PAGE = "anydocs-checks-for-a-missing-page"


def web_page(fetched: Fetched) -> WebPage:
    """Raises IngestError for HTML past the limits."""
    untyped = fetched.media_type in ("application/octet-stream", "binary/octet-stream") and "\0" not in fetched.text
    if fetched.media_type not in _TEXT_TYPES and not untyped:
        return WebPage(not_a_page=f"it is {fetched.media_type[:60]}")
    if fetched.is_html:
        return read_html(fetched.text, fetched.url)
    return _text_page(fetched)


def follow_refreshes(fetched: Fetched, fetcher: Fetcher) -> Fetched:
    """Where redirects by a meta tag end. They are followed within one origin."""
    for _ in range(MAX_REFRESHES):
        target = web_page(fetched).redirect if fetched.status == 200 and fetched.is_html else ""
        if not target.startswith(f"{origin_of(fetched.url)}/"):
            break
        fetched = fetcher.get_page(target)
    return fetched


def asks_to_log_in(url: str, fetched: Fetched) -> bool:
    return fetched.url != url and fetched.is_html and bool(_LOGIN.search(fetched.text))


def _is_web_page(fetched: Fetched) -> bool:
    return fetched.is_html or "markdown" in fetched.media_type


class Repeats:
    """Tells another spelling of a page's address from another page, by what each gave."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, int]] = set()

    def is_repeat(self, outcome: PageOutcome) -> bool:
        if not isinstance(outcome, RawPage):
            return False
        # Without links, whose targets may carry the spelling along.
        mark = page_key(outcome.url), hash(plain(to_markdown(outcome.document.blocks)))
        is_known = mark in self._seen
        self._seen.add(mark)
        return is_known


def _text_page(fetched: Fetched) -> WebPage:
    text = fetched.text
    opening = text.strip().partition("\n")[0].strip("# ").lower()
    if not opening:
        return WebPage(not_a_page="it is empty")
    if len(text) < _MAX_ERROR_PAGE_CHARS and opening in ("404", "404 not found", "not found", "page not found"):
        return WebPage(not_a_page="it is an error page")
    return WebPage(read_as("markdown", RawFile(text, url=fetched.url)))


class PageReader:
    """May be used from many threads."""

    def __init__(self, source: Source, fetcher: Fetcher, known: Mapping[str, Validators]) -> None:
        self._source = source
        self._page_suffix = source.page_suffix if isinstance(source, ListedSource) else ""
        self._fetcher = fetcher
        self._known = known
        self._probing = threading.Lock()
        self._catch_all: list[Block] | None = None
        self._docsify: Docsify | None = None  # once its shell has been read

    def read(self, location: Location, link: Link, *, accept: str = PREFER_MARKDOWN) -> tuple[PageOutcome, list[str]]:
        """What became of the page, and the URLs that it leads to. The outcome has the path where redirects end."""
        own_url = location.url if location.is_twin else location.listed
        results = []
        for url in (*twins(location, self._page_suffix), own_url):
            try:
                results.append(self._read(url, location, link, accept))
            except ForbiddenError as error:
                results.append((Gone(location.path, str(error)), []))
            except Exception as error:
                return Failed.because(location.path, error), []
            outcome = results[-1][0]
            if isinstance(outcome, RawPage | Unchanged):
                return results[-1]
            # Object stores answer 403 for a twin that was only guessed at.
            if isinstance(outcome, Failed) and (location.is_twin or outcome.reason != "HTTP 403"):
                return results[-1]
        hidden = [result for result in results if isinstance(result[0], StandIn)]
        if hidden and (location.is_twin or isinstance(results[-1][0], StandIn)):
            return hidden[-1]
        return results[0] if location.is_twin else results[-1]

    def _read(
        self, url: str, location: Location, link: Link, accept: str, refreshes: int = 0
    ) -> tuple[PageOutcome, list[str]]:
        validators = self._known.get(location.path, NO_VALIDATORS)
        fetched = self._fetcher.get_page(url, validators, accept=accept)
        if fetched.status in (404, 410):
            return Gone(location.path, f"HTTP {fetched.status}", is_deleted=True), []
        if asks_to_log_in(url, fetched):
            return Failed(location.path, "it redirects to a login page"), []
        end = locate(self._source, fetched.url) if fetched.url != url else location
        if end is None:
            return Gone(location.path, f"it redirects out of the source, to {fetched.url.partition('?')[0]}"), []
        if location.is_by_query and not end.is_by_query:
            end = end.by_query()
        if fetched.status == 304 and validators != NO_VALIDATORS:
            return Unchanged(location.path), []
        if fetched.status != 200:
            return Failed(location.path, f"HTTP {fetched.status}"), []
        if location.is_named_like_a_file and url == location.listed and not _is_web_page(fetched):
            return Gone(location.path, "it is a file, not a page"), []
        if _TOOL_NAME.search(location.path) and _TOOL_SIGN.search(fetched.text):
            return Gone(location.path, "it is the site's search form or print view"), []
        page = web_page(fetched)
        if page.redirect and refreshes < MAX_REFRESHES and (target := locate(self._source, page.redirect)):
            outcome, links = self._read(target.listed, target, link, accept, refreshes + 1)
            if isinstance(outcome, RawPage | Unchanged):
                return outcome, links
            return replace(outcome, path=location.path), links

        is_same_page = end.key == location.key
        path = location.path if is_same_page else end.path
        cited = location.url if is_same_page and end.is_twin else end.url
        links = page.links
        self._docsify = page.docsify or self._docsify
        if self._docsify and not fetched.is_html:
            links = self._docsify.links(fetched.text, fetched.url)
            cited = self._docsify.page_url(fetched.url)
            if self._docsify.is_menu(fetched.url):
                return Gone(location.path, "it is a menu"), links

        blocks = page.document.blocks
        if page.is_login:
            return StandIn(location.path, "it is a login form", to_markdown(blocks), is_login=True), links
        if page.is_shell:
            return StandIn(location.path, page.not_a_page), links
        if page.not_a_page:
            return Gone(location.path, page.not_a_page), links
        if fetched.is_html and end.key and blocks == self._page_for_any_url():
            return StandIn(location.path, "the site gives this same page for any URL", to_markdown(blocks)), []
        page.document.notes += decoding_notes(fetched.body, fetched.text)
        description = link.description or page.description
        return RawPage(path, cited, page.document, link.title, description, fetched.url, fetched.validators), links

    def _page_for_any_url(self) -> list[Block]:
        with self._probing:
            if self._catch_all is None:
                self._catch_all = []
                with suppress(Exception):  # its oddities are not the fault of the page in hand
                    url = self._source.base_url + _MISSING_PAGE
                    fetched = self._fetcher.get_page(url)
                    if (fetched.status, fetched.url) == (200, url):
                        self._catch_all = web_page(fetched).document.blocks
            return self._catch_all


def read_public_page(url: str, fetcher: Fetcher) -> tuple[str, str]:
    """Where the URL ends, and its Markdown. A fetcher that was named no host reaches public addresses only."""
    try:
        fetched = follow_refreshes(fetcher.get_page(url), fetcher)
        page = web_page(fetched) if fetched.status == 200 else WebPage(not_a_page=f"it answered HTTP {fetched.status}")
        if page.not_a_page:
            raise IngestError(page.not_a_page)
        if page.is_login:
            raise IngestError("it is a login form")
    except IngestError as error:
        raise IngestError(f"{redacted(url)[:200]} cannot be ingested: {error}.") from error
    return without_secrets(fetched.lasting_url), _markdown_with_ids(page) if fetched.is_html else fetched.text


def _markdown_with_ids(page: WebPage) -> str:
    blocks = [
        replace(block, text=f"{block.text} {{#{block.anchor}}}") if block.kind is Kind.HEADING else block
        for block in page.document.blocks
    ]
    return to_markdown(blocks)
