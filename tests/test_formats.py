"""Real samples of each publishing format, and the results that they must give."""

import json
import re
from collections import defaultdict
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest
from support.reading import page_of, parsed

from anydocs.catalog.spec_files import make_source
from anydocs.ingest.content import decode
from anydocs.ingest.exports import is_export, split_export
from anydocs.ingest.formats.html.page import read_html
from anydocs.ingest.http import Fetcher
from anydocs.ingest.limits import unzipped
from anydocs.ingest.listing import list_pages
from anydocs.ingest.llms_txt import read_links
from anydocs.ingest.make_page import make_page
from anydocs.ingest.sitemap import read_sitemap
from anydocs.ingest.strategies.export import export_pages
from anydocs.text.anchors import page_anchors
from anydocs.text.links import loose_key, page_key

STYLES = {"codex": "github", "docusaurus": "github", "fumadocs": "github", "github-slugger": "github"}
STYLES |= {"mintlify": "collapse", "mkdocs-material": "mkdocs"}


@pytest.fixture
def samples(shared):
    expected = json.loads((shared / "formats" / "expected.json").read_bytes())

    def in_folder(folder):
        found = {name: values for name, values in expected.items() if name.startswith(folder)}
        assert found
        return [
            (name, decode(unzipped((shared / "formats" / name).read_bytes(), 10**8)), v) for name, v in found.items()
        ]

    return in_folder


def test_llms_txt_links(samples):
    for name, text, expected in samples("llms-txt") + samples("llms-full/openai-agents"):
        assert not is_export(text), name
        if "list_links" in expected:
            assert len(read_links(text, "https://site.example/llms.txt")) == expected["list_links"], name


@pytest.mark.parametrize(
    ("name", "base", "pages", "followed"),
    [
        ("claude-code-locale-indexes-tail", "https://code.claude.com/docs/", 1, 0),
        ("claude-code.txt", "https://code.claude.com/docs/", 189, 0),
        ("codex", "https://developers.openai.com/codex/", 94, 0),
        ("cursor", "https://cursor.com/docs/", 124, 0),
        ("fumadocs", "https://site.example/", 114, 0),
        ("llmstxt", "https://llmstxt.org/", 3, 0),
        ("mintlify", "https://docs.comfy.org/", 0, 8),
        ("mkdocs", "https://pawamoy.github.io/mkdocs-llmstxt/", 2, 0),
        ("openai-agents", "https://openai.github.io/openai-agents-python/", 38, 0),
        ("shadcn", "https://ui.shadcn.com/", 109, 0),
        ("starlight", "https://microsoft.github.io/genaiscript/", 0, 0),
        ("vitepress", "https://sinonjs.org/", 222, 0),
    ],
)
def test_llms_txt_pages(samples, name, base, pages, followed):
    ((_, text, _),) = samples(f"llms-txt/{name}")
    entry, others = base + "llms.txt", []

    def answer(request):
        if str(request.url) != entry and request.url.path != "/robots.txt":
            others.append(request.url)
        return httpx.Response(200, text=text if str(request.url) == entry else "")

    with closing(Fetcher([entry], transport=httpx.MockTransport(answer), resolver=lambda host: ["8.8.8.8"])) as fetcher:
        listing = list_pages(make_source({"id": "x", "strategy": "llms-txt", "entry": entry}, where=""), fetcher)
    # A link that is named like a file is fetched too, and only the answer tells whether it is a page.
    certain = [location for location, _ in listing.pages if not location.is_named_like_a_file]
    assert (len(certain), len(others)) == (pages, followed)
    assert not any(location.url.endswith((".md", "/index")) for location, _ in listing.pages)


def test_exports(samples):
    for name, text, expected in samples("llms-full"):
        if "pages" not in expected:
            continue
        assert is_export(text), name
        host = urlsplit(expected["pages"][0]["url"] or "").netloc or "site.example"
        source = make_source({"id": "x", "strategy": "llms-full", "entry": f"https://{host}/all.txt"}, where="")
        pages = [
            make_page(raw.read(), slug_style="github", base_url="") for raw in export_pages(source, split_export(text))
        ]
        assert len({page.path for page in pages}) == expected["page_count"], name
        for page, right in zip(pages, expected["pages"], strict=True):
            assert right["title"] is None or page.title == right["title"].replace("`", ""), name
            assert page_key(urlsplit(page.url).path) == page_key(urlsplit(right["url"] or "").path), name
            assert not re.search("</page>|</doc>|<SYSTEM>|Section titled", page.text), name


def test_sitemaps(samples):
    for name, text, expected in samples("sitemap"):
        sitemap = read_sitemap(text)
        urls = (
            sitemap.invalid if "broken" in name else sitemap.children if expected["kind"] == "index" else sitemap.pages
        )
        assert (len(urls), urls[0]) == (expected["locs"], expected["first"]), name


def test_html(samples):
    for name, text, expected in samples("html"):
        read = read_html(text, "https://site.example/page")
        if expected["redirect"]:
            assert (read.document.blocks, read.redirect) == ([], "https://site.example/immer/faq")
            continue
        page = page_of(read.document)
        assert page.title == expected["title"], name
        found = [(loose_key(section.heading), section.anchor) for section in page.sections if section.anchor]
        assert found == [(loose_key(h["text"]), h["anchor"]) for h in expected["headings"] if h["anchor"]], name
        assert "```" in page.text, name
        assert not re.search("Skip to|On this page|¶|Edit this page", page.text), name


def test_markdown(samples):
    without_footer = {"cursor-cli-parameters": 1, "cursor-rules": 1, "cursor-service-accounts": 1}
    for name, text, expected in samples("markdown"):
        page = parsed(text)
        assert page.title == expected["title"], name
        count = len(expected["subheadings"]) + len(expected.get("html_headings", ()))
        assert len(page.sections) - 1 == count - without_footer.get(name[9:-3], 0), name
        assert not re.search("export const|Documentation Index|complete documentation index", page.text), name


def test_a_twin_and_its_html_agree_on_anchors(samples):
    for twin, rendered, style in (
        ("vitepress-sinon", "vitepress.html", "vitepress"),
        ("cursor-rules", "cursor-rules", "cursor"),
    ):
        anchors = {section.anchor for section in parsed(samples(f"markdown/{twin}")[0][1], style=style).sections}
        assert {heading["anchor"] for heading in samples(f"html/{rendered}")[0][2]["headings"]} - {None} <= anchors


def test_anchor_rules(shared):
    groups, results = defaultdict(list), defaultdict(list)
    for number, line in enumerate((shared / "formats" / "anchors.jsonl").read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        groups[row["generator"], number if row["evidence"] == "link" else row["page"]].append(row)
    for (generator, _), rows in groups.items():
        anchors = page_anchors([(row["level"], row["heading"]) for row in rows], STYLES.get(generator, generator))
        results[generator] += [(row["heading"], row["anchor"], got) for row, got in zip(rows, anchors, strict=True)]
    for generator, rows in results.items():
        wrong = [row for row in rows if row[1] != row[2]]
        print(generator, len(rows), wrong)
        assert len(wrong) <= len(rows) / 100, (generator, wrong)
