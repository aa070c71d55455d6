"""What a sample of a site's pages shows: its twins' spelling, its editions, its anchors and its size."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import unquote

from anydocs.catalog.spec import Source
from anydocs.errors import IngestError
from anydocs.ingest.http import Fetcher, in_parallel
from anydocs.ingest.llms_txt import Link
from anydocs.ingest.locations import Location, twins
from anydocs.ingest.make_page import make_page
from anydocs.ingest.outcomes import RawPage
from anydocs.ingest.pages import PageReader, web_page
from anydocs.ingest.slug_styles import rendered_ids, style_scores
from anydocs.ingest.version_settings import declared_on_site
from anydocs.text.blocks import Kind, to_markdown
from anydocs.text.editions import read_editions
from anydocs.text.editions.declared import Declared
from anydocs.text.editions.likeness import TextOf, is_foreign, prose_of
from anydocs.text.editions.names import ALSO_WORDS, edition_named, is_locale
from anydocs.text.links import page_key
from anydocs.text.page import Page

SUFFIXES = (".md", "/index.md", ".html.md", "/index.html.md", ".md.txt", ".mdx")
_PAGES_COMPARED = 150  # to tell translations and versions from folders that are only named like them
_SAMPLED_PAGES = 16
_TWIN_SAMPLES = 3
_SMALL_SITE_GROWTH = 20  # pages
T = TypeVar("T")


def expected_pages(count: int) -> list[int]:
    """Sites grow by a fifth within months; half the pages gone is more likely a fault."""
    return [max(1, count // 2), max(count * 2, count + _SMALL_SITE_GROWTH)]


def page_suffix(fetcher: Fetcher, pages: Sequence[Location]) -> dict[str, Any]:
    without_twin = [page for page in pages if not page.is_twin]
    below_root = [page for page in without_twin if page.key]
    samples = _spread(below_root or without_twin, _TWIN_SAMPLES)

    def gives_markdown(urls: list[str]) -> bool:
        for url in urls:
            with suppress(Exception):  # the build names a page that cannot be read
                fetched = fetcher.get_page(url)
                if fetched.status == 200 and not fetched.is_html and not web_page(fetched).not_a_page:
                    return True
        return False

    if not samples or all(gives_markdown([page.listed]) for page in samples):
        return {}
    for suffix in SUFFIXES:
        if sum(gives_markdown(twins(page, suffix)[:1]) for page in samples) * 2 > len(samples):
            return {"page_suffix": suffix}
    return {}


def editions(
    source: Source, fetcher: Fetcher, paths: Sequence[str], text_of: TextOf, remarks: list[str]
) -> dict[str, Any]:
    """One locale is kept. Every version is, since search tells them apart."""
    declared: tuple[Declared, ...] = ()
    with suppress(IngestError):  # the build asks again, and reports it
        declared = declared_on_site(source.base_url, paths, fetcher)
    found = read_editions(paths, text_of, declared=declared, version=source.version, locale=source.locale)
    keys: dict[str, Any] = {}
    kept = [
        path for path, edition in zip(paths, found.pages, strict=True) if edition.locale in ("", *found.locales[:1])
    ]
    if source.locale and edition_named(source.locale, found.locales or ("en",)) is None:
        raise IngestError(f"The site has no locale {source.locale!r}; it has {', '.join(found.locales) or 'only one'}.")
    if len(found.locales) > 1:
        kept_folders: set[str] = set()
        other_folders: set[str] = set()
        for path, edition in zip(paths, found.pages, strict=True):
            if folder := re.match(rf"(?:.*?/)??{re.escape(edition.locale)}(?=/)", path):
                folders = kept_folders if edition.locale == found.locales[0] else other_folders
                folders.add(folder[0])
        if source.locale and kept_folders and not source.include:
            keys["include"] = _globs(kept_folders)
        else:
            keys["exclude"] = [*source.exclude, *_globs(other_folders)]
        remarks.append(f"It has the locales {', '.join(found.locales)}; {found.locales[0]} is kept (--locale chooses).")
    if len(found.versions) > 1:
        remarks.append(f"It has the versions {', '.join(found.versions)}; search answers from {found.versions[0]}.")
    return keys | {"expect_pages": expected_pages(len(kept))}


def prose_reader(source: Source, fetcher: Fetcher, pages: Iterable[Location]) -> TextOf:
    """It fetches a page when first asked for it, and only so many in all."""
    reader = PageReader(source, fetcher, {})
    locations = {location.path: location for location in pages}
    texts: dict[str, str] = {}

    def text_of(path: str) -> str:
        if path in locations and path not in texts and len(texts) < _PAGES_COMPARED:
            outcome, _ = reader.read(locations[path], Link(""))
            texts[path] = ""
            if isinstance(outcome, RawPage):
                texts[path] = prose_of(make_page(outcome, slug_style=source.slug_style, base_url=source.base_url))
        return texts.get(path, "")

    return text_of


def linked_translations(source: Source, paths: Sequence[str], text_of: TextOf, remarks: list[str]) -> dict[str, Any]:
    """For a crawl, whose pages are not known yet: the translations that the first page links to."""
    locales = {name: path for path in paths if is_locale(name := path.partition("/")[0])}
    own = source.locale or next((name for name in sorted(locales) if name.startswith("en")), "")
    others = {name for name in locales.keys() - {own} if name not in ALSO_WORDS or is_foreign(text_of(locales[name]))}
    if not own and others <= ALSO_WORDS and others and is_foreign(text_of("index")):
        others = set()  # the whole site is in another language than English
    if others:
        remarks.append(f"Translations are left out: {', '.join(sorted(others))}.")
    return {"exclude": [*source.exclude, *_globs(others)]} if others else {}


def markdown_samples(source: Source, fetcher: Fetcher, pages: Sequence[Location]) -> list[RawPage]:
    reader = PageReader(source, fetcher, {})
    outcomes = in_parallel(lambda page: reader.read(page, Link(""))[0], _spread(pages, _SAMPLED_PAGES))
    return [outcome for outcome in outcomes if isinstance(outcome, RawPage)]


def slug_style(source: Source, fetcher: Fetcher, pages: Sequence[RawPage]) -> dict[str, Any]:
    """By the ids in the pages' HTML or, where there is none, by the fragments that their links use."""
    samples = [page for page in _spread(pages, _SAMPLED_PAGES) if _needs_slugs(page)]  # HTML gives its own ids
    linked = defaultdict(set)
    for page in pages:
        for address, fragment in re.findall(
            r"\]\(([^\s()#]{0,300})#([^\s()]{1,300})\)", to_markdown(page.document.blocks)
        ):
            linked[page_key(address or page.path).rpartition("/")[2]].add(unquote(fragment))

    def ids(page: RawPage) -> set[str]:
        try:
            return rendered_ids(fetcher, page.url)[0]
        except IngestError:
            return linked.get(page_key(page.path).rpartition("/")[2], set())

    def evidence(page: RawPage) -> tuple[Page, set[str]] | None:
        with suppress(Exception):  # the build names a page that cannot be read
            return make_page(page, slug_style="github", base_url=source.base_url), ids(page)
        return None

    scores = style_scores(filter(None, in_parallel(evidence, samples)))
    mintlify = any(page.document.generator == "mintlify" for page in samples)
    return {"slug_style": max(scores, key=lambda style: (scores[style], mintlify and style == "collapse"))}


def _globs(folders: set[str]) -> list[str]:
    return [pattern for folder in sorted(folders) for pattern in (glob.escape(folder), f"{glob.escape(folder)}/*")]


def _spread(items: Sequence[T], count: int) -> list[T]:
    return list(items[:: max(1, len(items) // count)][:count])


def _needs_slugs(page: RawPage) -> bool:
    return any(block.kind is Kind.HEADING and block.anchor is None for block in page.document.blocks)
