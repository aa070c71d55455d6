"""How a web site publishes its pages."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast
from urllib.parse import urljoin, urlsplit

from anydocs.catalog.spec import Source, folder_of
from anydocs.catalog.spec_files import make_source
from anydocs.catalog.strategies import ExportSource
from anydocs.errors import IngestError
from anydocs.ingest.detect import traits
from anydocs.ingest.detect.folders import base_of_listing, folder_meant, folders_upwards
from anydocs.ingest.exports import is_export, split_export
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.html.page import site_name
from anydocs.ingest.formats.openapi.detect import is_api_description
from anydocs.ingest.http import Fetched, Fetcher, origin_of
from anydocs.ingest.listing import Listing, list_pages
from anydocs.ingest.llms_txt import read_links, read_title
from anydocs.ingest.locations import TWIN_SUFFIX, Location, locate
from anydocs.ingest.outcomes import RawPage
from anydocs.ingest.pages import asks_to_log_in, follow_refreshes, web_page
from anydocs.ingest.sitemap import is_sitemap
from anydocs.ingest.strategies.export import export_pages
from anydocs.net.url_secrets import VARIABLE

_EXPORT_PAGES_READ = 300  # to tell its slug style
_PAGE_OPENING_CHARS = 40  # enough to find where an export's first page starts
_LINES_PER_LINK = 20  # at most, in a list of pages
_LINES_PER_LINK_IN_MARKDOWN = 2  # such a file is more likely a page itself
_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml", "sitemap.xml.gz")
_SITEMAPS_ABOVE = _SITEMAPS[:2]  # only the usual names are tried in the folders above

Keys = dict[str, Any]


def detect_site(
    url: str, given: Mapping[str, Any], fetcher: Fetcher, remarks: list[str], *, is_feed: Callable[[str], bool]
) -> Keys:
    url = url.partition("#")[0]
    fetched = fetcher.get_document(url)
    if fetched.status not in (200, 403, 404):  # many a base URL has no page of its own
        hint = " A private site needs --header." if fetched.status == 401 else ""
        raise IngestError(f"{url} answered HTTP {fetched.status}.{hint}")
    if asks_to_log_in(url, fetched):
        raise IngestError(f"{url} redirects to a login page. A private site needs --header.")
    site = _Site(given, fetcher, remarks)
    is_text = fetched.status == 200 and not fetched.is_html
    if is_text and is_api_description(fetched.text):  # before feeds, as JSON on one line looks like one
        return {"strategy": "openapi", "entry": url, "title": read_as("openapi", RawFile(fetched.text)).title}
    if is_text and is_feed(fetched.text):
        return {"strategy": "ndjson", "entry": url}
    if is_text and is_export(fetched.text) and (keys := site.from_export(fetched, None)):
        return keys
    if is_text and (is_sitemap(fetched.text) or _is_index(fetched)) and (keys := site.from_list(fetched)):
        return keys
    if given.get("headers"):
        check_origin(url, fetched.url)
    # As from `latest/` to a version. A page that leads further into its own folder stays the entry.
    end = follow_refreshes(fetched, fetcher)
    if end.status == 200 and not end.url.startswith(folder_of(fetched.url)):
        remarks.append(f"It leads to {end.url}, which is read instead.")
        url, fetched = end.url, end
    if keys := site.from_base(url, fetched):
        return keys
    status = f"It answered HTTP {fetched.status}, and there" if fetched.status != 200 else "There"
    hint = " A private site needs --header." if fetched.status == 403 else ""
    raise IngestError(
        f"No documentation was found at {url}. {status} is no llms.txt, sitemap or export with pages below it.{hint}"
    )


def check_origin(typed: str, reached: str) -> None:
    """Raises IngestError unless `reached` may be given what is private to `typed`."""
    if origin_of(reached) != origin_of(typed):
        raise IngestError(
            f"{typed} leads to {origin_of(reached)}, and a private header or variable goes only to the origin that "
            "you gave. If the docs are there, add that address; if it is a login page, check the variable's value."
        )


@dataclass
class _Site:
    given: Mapping[str, Any]
    fetcher: Fetcher
    remarks: list[str]

    def from_export(self, fetched: Fetched, base: str | None, *, needs_urls: bool = False) -> Keys | None:
        pieces = split_export(fetched.text)
        entry = self._entry(fetched)
        base = base or self._base(fetched, [piece.url for piece in pieces if "://" in piece.url])
        source = cast(ExportSource, self._source("llms-full", [entry], base))
        pages = list(export_pages(source, pieces))
        if not pages or (needs_urls and not pages[0].url):
            return None
        if not pages[0].url:
            self.remarks.append("The export gives its pages no URLs, so they are cited by name only.")
        first_page_start = max(fetched.text.find(pieces[0].markdown[:_PAGE_OPENING_CHARS]), 0)
        title = read_title(fetched.text[:first_page_start])
        keys = {"strategy": "llms-full", "entry": entry, "base_url": source.base_url, "title": title}
        texts = {page.path: f"{page.title}\n{page.markdown}" for page in pages}
        keys |= traits.editions(source, self.fetcher, list(texts), texts.__getitem__, self.remarks)
        read = [raw for page in pages[:_EXPORT_PAGES_READ] if isinstance(raw := page.read(), RawPage)]
        return keys | traits.slug_style(source, self.fetcher, read)

    def from_list(self, fetched: Fetched) -> Keys | None:
        links = re.findall(r"<loc>\s*([^<\s]+)", fetched.text)
        links = links or [link.url for link in read_links(fetched.text, fetched.url)]
        entry = self._entry(fetched)
        base = self._base(fetched, links)
        strategy = "sitemap" if is_sitemap(fetched.text) else "llms-txt"
        listing = list_pages(self._source(strategy, [entry], base), self.fetcher)
        listings = {}
        if listing.pages:
            listings[entry] = listing
        else:
            self.remarks += [notice.message for notice in listing.notices]
        if strategy == "llms-txt":
            listings |= self._first_listing(self._sitemaps(base), base)
        return self._listed(strategy if listing.pages else "sitemap", listings, base)

    def from_base(self, url: str, fetched: Fetched) -> Keys | None:
        is_page = fetched.status == 200 and fetched.is_html
        page = web_page(fetched) if is_page else None
        base = self.given.get("base_url") or folder_meant(url, fetched.url, page.links if page else [])
        keys = self._from_listings(base)
        if keys and self._lists_only_itself(keys, base):
            keys = self._from_listings(urljoin(base, "..")) or keys
        keys = keys or self._from_exports(base, needs_urls=is_page)
        if not keys and page and (page.is_signpost or not page.not_a_page):
            keys = self._crawl(fetched, page.links, base)
        if keys and is_page and not keys.get("title"):
            keys["title"] = site_name(fetched.text)
        return keys

    def _lists_only_itself(self, keys: Keys, base: str) -> bool:
        """Then the URL was one page of the docs, and not their root."""
        fewest_pages, _ = keys["expect_pages"]
        if fewest_pages > 1 or "base_url" in self.given or urlsplit(base).path == "/":
            return False
        listing = list_pages(self._source(keys["strategy"], keys["entry"], base), self.fetcher)
        return [location.key for location, _ in listing.pages] == [""]

    def _from_exports(self, base: str, *, needs_urls: bool) -> Keys | None:
        for export in self._exports(base):
            if keys := self.from_export(export, base, needs_urls=needs_urls):
                return keys
        return None

    def _crawl(self, fetched: Fetched, links: list[str], base: str) -> Keys:
        source = self._source("crawl", [fetched.url], base)
        linked = [location for link in (base, *links) if (location := locate(source, link))]
        text_of = traits.prose_reader(source, self.fetcher, linked)
        entry = self._entry(fetched) if locate(source, self._entry(fetched)) else fetched.url
        keys = {"strategy": "crawl", "entry": entry, "base_url": base}
        return keys | traits.linked_translations(source, [page.path for page in linked], text_of, self.remarks)

    def _entry(self, fetched: Fetched) -> str:
        """A private source stays where the user put it, wherever that redirects."""
        is_private = self.given.get("headers") or VARIABLE.search(fetched.asked)
        return fetched.asked if is_private else fetched.lasting_url

    def _base(self, fetched: Fetched, links: list[str]) -> str:
        """A file that is served from a store may list the pages of the site that redirected there."""
        entry = self._entry(fetched)
        at_entry = origin_of(entry) != origin_of(fetched.url) and any(
            link.startswith(urljoin(entry, "/")) for link in links
        )
        return base_of_listing(entry if at_entry else fetched.url, links)

    def _from_listings(self, base: str) -> Keys | None:
        index = self._first_listing((folder + "llms.txt" for folder in folders_upwards(base)), base)
        sitemap = self._first_listing(self._sitemaps(base), base)
        return self._listed("llms-txt" if index else "sitemap", index | sitemap, base)

    def _listed(self, strategy: str, listings: dict[str, Listing], base: str) -> Keys | None:
        entries: list[str] = []
        pages: dict[str, Location] = {}
        for url, listing in listings.items():
            if new_pages := {location.key: location for location, _ in listing.pages if location.key not in pages}:
                if entries:
                    self.remarks.append(f"{url} adds {len(new_pages):,} pages that {entries[0]} lacks.")
                self.remarks += [notice.message for notice in listing.notices]
                entries.append(url)
                pages |= new_pages
        if not entries:
            return None
        keys = {"strategy": strategy, "entry": entries, "base_url": base, "title": listings[entries[0]].title}
        source = self._source(strategy, entries, base)
        text_of = traits.prose_reader(source, self.fetcher, pages.values())
        keys |= traits.editions(source, self.fetcher, [page.path for page in pages.values()], text_of, self.remarks)
        source = source.model_copy(update={name: keys[name] for name in ("include", "exclude") if name in keys})
        kept = [location for location in pages.values() if source.admits(location.path, location.url)]
        keys |= traits.page_suffix(self.fetcher, kept)
        source = source.model_copy(update={"page_suffix": keys.get("page_suffix", "")})
        return keys | traits.slug_style(source, self.fetcher, traits.markdown_samples(source, self.fetcher, kept))

    def _first_listing(self, urls: Iterator[str], base: str) -> dict[str, Listing]:
        for url in urls:
            with suppress(IngestError):
                if (listing := list_pages(self._source("llms-txt", [url], base), self.fetcher)).pages:
                    return {url: listing}
        return {}

    def _sitemaps(self, base: str) -> Iterator[str]:
        # Only the site's own host: an entry is trusted as if the user had named it.
        announced = [url for url in self.fetcher.announced_sitemaps(base) if url.startswith(urljoin(base, "/"))]
        above = (folder + name for folder in folders_upwards(base)[1:] for name in _SITEMAPS_ABOVE)
        return iter(dict.fromkeys(chain((base + name for name in _SITEMAPS), announced, above)))

    def _exports(self, base: str) -> Iterator[Fetched]:
        folders = dict.fromkeys([base, urljoin(base, "/")])
        for url in (folder + name for folder in folders for name in ("llms-full.txt", "llms.txt")):
            with suppress(IngestError):
                fetched = self.fetcher.get_listing(url)
                if not fetched.is_html and is_export(fetched.text):
                    yield fetched

    def _source(self, strategy: str, entries: list[str], base: str) -> Source:
        return make_source(
            {"id": "site", "strategy": strategy, "entry": entries, "base_url": base, **self.given}, where=base
        )


def _is_index(fetched: Fetched) -> bool:
    """A Markdown page may have a list of links too, but they are not most of it."""
    lines = sum(1 for line in fetched.text.split("\n") if line.strip() and not line.startswith(("#", ">")))
    lines_per_link = _LINES_PER_LINK_IN_MARKDOWN if TWIN_SUFFIX.search(fetched.url) else _LINES_PER_LINK
    return 0 < lines <= len(read_links(fetched.text, fetched.url)) * lines_per_link
