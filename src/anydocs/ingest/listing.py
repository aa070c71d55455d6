"""The pages that a source's llms.txt files and sitemaps name, through any nested indexes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from anydocs.catalog.spec import Source, folder_of, is_web_url
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.exports import is_export
from anydocs.ingest.http import Fetcher
from anydocs.ingest.llms_txt import Link, read_links, read_title
from anydocs.ingest.locations import Location, locate
from anydocs.ingest.outcomes import Notice, counted
from anydocs.ingest.sitemap import is_sitemap, read_sitemap
from anydocs.text.editions.names import is_locale

_INDEX = re.compile(r"/_llms/|(?<!\.md)\.txt$|/sitemap[^/]*\.(?:md|xml|xml\.gz)$")
_BUNDLE_NAME = re.compile(r"/llms-(?:full|small|medium|ctx)[^/]*$|/_llms-txt/")
_BUNDLE_WORDS = re.compile(
    r"single[- ]file\b.{0,40}\b(?:export|manual|documentation)|\bgenerated from .{0,40}\bdocs set", re.I
)
_MOST_LINKS_A_PAGE = 4  # repeats are common, so only a flood stops the reading


class ExportError(IngestError):
    """The file holds the pages themselves."""


class ListedPage(NamedTuple):
    location: Location
    link: Link


@dataclass
class Listing:
    pages: list[ListedPage] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    title: str = ""


def list_pages(source: Source, fetcher: Fetcher) -> Listing:
    """Raises IngestError if an entry cannot be read; a nested index that cannot is reported instead."""
    listing = Listing()
    links: list[Link] = []
    queue = [(url, 0) for url in source.entry]
    seen = set(source.entry)
    unfollowed: set[str] = set()
    for url, depth in queue:
        try:
            found, children = _read(url, fetcher, listing)
        except IngestError as error:
            if depth == 0:
                raise
            if not isinstance(error, ExportError):
                listing.notices.append(Notice(f"a nested index is missing its pages: {error}", hides_pages=True))
            continue
        inside = [link for link in found if locate(source, link.url)]
        if depth == 0 and not (inside or children):
            cause = f"none of its {len(found)} links is a page below {source.base_url} that the globs admit"
            listing.notices.append(Notice(f"{url} adds nothing: {cause if found else 'it has no links'}"))
        elif outside := sorted({link.url for link in found} - {link.url for link in inside}):
            unfollowed.update(url for url in outside if not source.excludes(url) and not source.include)
        links += inside
        limits.check_page_count(len(links) // _MOST_LINKS_A_PAGE)
        for child in children:
            if child not in seen and _belongs(source, child, url):
                seen.add(child)
                queue.append((child, depth + 1))
                if depth >= limits.NESTING or len(queue) > limits.LISTINGS:
                    raise IngestError(
                        f"its indexes nest more than {limits.NESTING} deep or number over {limits.LISTINGS}"
                    )
    listing.notices += counted("listed links not followed, as they lead to files or out of the source", unfollowed)
    listing.pages = _distinct(source, links)
    limits.check_page_count(len(listing.pages))
    return listing


def _read(url: str, fetcher: Fetcher, listing: Listing) -> tuple[list[Link], list[str]]:
    fetched = fetcher.get_listing(url)
    if is_sitemap(fetched.text):
        try:
            sitemap = read_sitemap(fetched.text)
        except IngestError as error:
            raise IngestError(f"{url} cannot be read: {error}") from error
        if sitemap.invalid:
            message = f"{url} has {len(sitemap.invalid)} entries that are not URLs, such as {sitemap.invalid[0][:80]!r}"
            listing.notices.append(Notice(message))
        return [Link(page) for page in sitemap.pages], sitemap.children
    if fetched.is_html:
        moved = f" redirects to {fetched.url}, which" if fetched.url != url else ""
        raise IngestError(f"{url}{moved} is a web page, not a list of pages")
    if is_export(fetched.text):
        raise ExportError(f"{url} holds the pages themselves, so its strategy is llms-full")
    listing.title = listing.title or read_title(fetched.text)
    links = [link for link in read_links(fetched.text, fetched.url) if is_web_url(link.url) and not _is_bundle(link)]
    indexes = [link.url for link in links if _is_index(link)]
    return [link for link in links if not _is_index(link)], indexes


def _is_index(link: Link) -> bool:
    return bool(_INDEX.search(urlsplit(link.url).path))


def _is_bundle(link: Link) -> bool:
    return bool(_BUNDLE_NAME.search(link.url) or _BUNDLE_WORDS.search(f"{link.title} {link.description}"))


def _belongs(source: Source, index: str, parent: str) -> bool:
    """Neither another site's index, nor another product's, nor a translation's."""
    folder, base, above = (folder_of(url).partition("://")[2] for url in (index, source.base_url, parent))
    if source.excludes(index) or not (folder.startswith((base, above)) or base.startswith(folder)):
        return False
    segments = re.sub(r"\.\w+$", "", urlsplit(index).path).split("/")
    locales = {segment.lower() for segment in segments if is_locale(segment)}
    wanted = {(source.locale or "en").lower(), *urlsplit(source.base_url).path.lower().split("/")}
    return index.endswith((".xml", ".gz")) or not locales or any({name, name[:2]} & wanted for name in locales)


def _distinct(source: Source, links: list[Link]) -> list[ListedPage]:
    twins = [link.url for link in links if link.url.endswith(".md")]
    index_twins = sum(url.endswith("/index.md") for url in twins) * 2 > len(twins)
    located = [(found, link) for link in links if (found := locate(source, link.url, index_twins=index_twins))]
    queries = Counter(key for key, _ in {(location.key, location.query) for location, _ in located})
    pages: dict[str, ListedPage] = {}
    for location, link in sorted(located, key=lambda pair: queries[pair[0].key] > 1 and bool(pair[0].query)):
        if queries[location.key] > 1 and location.query:
            pages.setdefault(location.by_query().path, ListedPage(location.by_query(), link))
        else:
            known = pages.setdefault(location.key, ListedPage(location, link))
            if location.is_twin and not known.location.is_twin:
                pages[location.key] = ListedPage(location, known.link if known.link.title else link)
            elif location.is_twin and location.path != known.location.path and not index_twins:
                pages.setdefault(f"{location.path}/", ListedPage(location, link))  # a.md and a/index.md are two files
            elif location.path != known.location.path and not (location.is_twin or known.location.is_twin):
                pages.setdefault(f"{location.path}/", ListedPage(location, link))  # a.html and a/ may be two pages
    return list(pages.values())
