"""How a web site publishes its pages."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from posixpath import commonpath
from typing import Any, cast
from urllib.parse import urljoin, urlsplit

from anydocs.catalog.spec import Source, folder_of
from anydocs.catalog.spec_files import make_source
from anydocs.catalog.strategies import ExportSource
from anydocs.errors import IngestError
from anydocs.ingest.detect import traits
from anydocs.ingest.exports import is_export, split_export
from anydocs.ingest.formats.html.page import site_name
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
Keys = dict[str, Any]
_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml", "sitemap.xml.gz")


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
        title = read_title(fetched.text[: max(fetched.text.find(pieces[0].markdown[:40]), 0)])
        keys = {"strategy": "llms-full", "entry": entry, "base_url": source.base_url, "title": title}
        keys |= traits.editions(source, [page.path for page in pages], self.remarks)
        read = [raw for page in pages[:_EXPORT_PAGES_READ] if isinstance(raw := page.read(), RawPage)]
        return keys | traits.slug_style(source, self.fetcher, read)

    def from_list(self, fetched: Fetched) -> Keys | None:
        links = re.findall(r"<loc>\s*([^<\s]+)", fetched.text) or [
            link.url for link in read_links(fetched.text, fetched.url)
        ]
        entry, base = self._entry(fetched), self._base(fetched, links)
        kind = "sitemap" if is_sitemap(fetched.text) else "llms-txt"
        listing = list_pages(self._source(kind, [entry], base), self.fetcher)
        self.remarks += [notice.message for notice in listing.notices if not listing.pages]
        found = {entry: listing} if listing.pages else {}
        if kind == "sitemap":
            return self._listed(kind, found, base) if found else None
        return self._listed(kind if found else "sitemap", found | self._first_listing(self._sitemaps(base), base), base)

    def from_base(self, url: str, fetched: Fetched) -> Keys | None:
        is_page = fetched.status == 200 and fetched.is_html
        page = web_page(fetched) if is_page else None
        base = self.given.get("base_url") or _folder_meant(url, fetched.url, page.links if page else [])
        title = site_name(fetched.text) if is_page else ""
        keys = self._from_listings(base)
        if keys and keys["expect_pages"][0] == 1 and "base_url" not in self.given and urlsplit(base).path != "/":
            listed = list_pages(self._source(keys["strategy"], keys["entry"], base), self.fetcher).pages
            if [location.key for location, _ in listed] == [""]:  # the URL was one page of the docs, not their root
                keys = self._from_listings(urljoin(base, "..")) or keys
        exports = [] if keys else list(self._exports(base))
        keys = keys or next(filter(None, (self.from_export(e, base, needs_urls=is_page) for e in exports)), None)
        if not keys and page and (page.is_signpost or not page.not_a_page):
            source = self._source("crawl", [fetched.url], base)
            linked = [location.path for link in page.links if (location := locate(source, link))]
            entry = self._entry(fetched) if locate(source, self._entry(fetched)) else fetched.url
            keys = {"strategy": "crawl", "entry": entry, "base_url": base}
            keys |= traits.linked_translations(source, linked, self.remarks)
        return keys and keys | {"title": keys.get("title") or title}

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
        return _base_of(entry if at_entry else fetched.url, links)

    def _from_listings(self, base: str) -> Keys | None:
        index = self._first_listing((folder + "llms.txt" for folder in _upwards(base)), base)
        return self._listed(
            "llms-txt" if index else "sitemap", index | self._first_listing(self._sitemaps(base), base), base
        )

    def _listed(self, strategy: str, listings: dict[str, Listing], base: str) -> Keys | None:
        entries: list[str] = []
        pages: dict[str, Location] = {}
        for url, listing in listings.items():
            if fresh := {location.key: location for location, _ in listing.pages if location.key not in pages}:
                self.remarks += [f"{url} adds {len(fresh):,} pages that {entries[0]} lacks."] if entries else []
                self.remarks += [notice.message for notice in listing.notices]
                entries.append(url)
                pages |= fresh
        if not entries:
            return None
        keys = {"strategy": strategy, "entry": entries, "base_url": base, "title": listings[entries[0]].title}
        source = self._source(strategy, entries, base)
        keys |= traits.editions(source, [location.path for location in pages.values()], self.remarks)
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
        above = (folder + name for folder in _upwards(base)[1:] for name in _SITEMAPS[:2])
        return iter(dict.fromkeys(chain((base + name for name in _SITEMAPS), announced, above)))

    def _exports(self, base: str) -> Iterator[Fetched]:
        for url in dict.fromkeys(
            folder + name for folder in (base, urljoin(base, "/")) for name in ("llms-full.txt", "llms.txt")
        ):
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
    return len(read_links(fetched.text, fetched.url)) * (2 if TWIN_SUFFIX.search(fetched.url) else 20) >= lines > 0


def _base_of(list_url: str, links: list[str]) -> str:
    """The list's own folder, or the one above it that holds most of the pages on its host."""
    paths = [
        urlsplit(link).path + "/"
        for link in links
        if link.partition("://")[2].startswith(urlsplit(list_url).netloc + "/")
    ]
    if not paths or sum(path.startswith(urlsplit(folder_of(list_url)).path) for path in paths) * 2 >= len(paths):
        return folder_of(list_url)
    return urljoin(list_url, "/") + f"{commonpath(paths)}/".lstrip("/")


def _folder_meant(typed: str, final: str, links: list[str]) -> str:
    """`/docs` means `/docs/`, also when it redirects to its first page; `/docs/intro.html` means `/docs/`."""
    folder = typed.partition("?")[0].rstrip("/") + "/"
    if re.search(r"\.(?:html?|md|txt|xml|gz)$", urlsplit(typed).path):
        return folder_of(final)
    if not (final + "/").startswith(folder):
        return final.partition("?")[0] if urlsplit(final).path.endswith("/") else _folder_meant(final, final, links)
    is_leaf = links and not typed.endswith("/") and not any(link.startswith(folder) for link in links)
    return folder_of(final) if is_leaf else folder


def _upwards(base: str) -> list[str]:
    folders = [base]
    while (parent := urljoin(folders[-1], "..")) != folders[-1] and len(folders) < 5:
        folders.append(parent)
    return folders
