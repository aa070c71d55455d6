"""Which files and addresses become pages, what they are called, and what the summary says of the rest."""

import random
import subprocess
import sys

import pytest
from support.product import cli, cli_json, write_files
from support.site import Response

from anydocs.catalog.ref import Ref

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs links, or names that Windows refuses")


def add(where, *options):
    result = cli("add", where, "--id", "d", "--no-vectors", *options)
    assert result.exit_code == 0, result.output
    return result.output


def pages():
    return {page["path"]: page for page in cli_json("pages", "d")["pages"]}


def repository(folder, files):
    write_files(folder, files)
    subprocess.run(["git", "-C", folder, "init"], check=True, capture_output=True)
    return folder


def html(title, *links):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<html><body><main><h1>{title}</h1><p>All about {title}. {anchors}</p></main></body></html>"


def by_query(routes):
    """The test site looks at paths alone."""

    def answer(request):
        path = request.path
        return routes.get(path) or routes.get(path.partition("?")[0]) or Response(status=404)

    return {path.partition("?")[0]: answer for path in routes}


def test_an_imported_partial_is_no_page_and_its_edits_are_noticed(tmp_path):
    page = "import A from './_a.mdx';\nimport B from '../parts/b.mdx';\n\n# Install\n\n<A />\n\n<B />\n"
    files = {"docs/install.mdx": page, "docs/_a.mdx": "Alpha.", "parts/b.mdx": "Beta.", "docs/_alone.mdx": "Alone."}
    assert "partials, which are not pages themselves: 1 (_a.mdx)" in add(repository(tmp_path, files) / "docs")
    assert list(pages()) == ["_alone", "install"]
    assert "Beta." in cli("read", "d/install").output
    write_files(tmp_path, {"parts/b.mdx": "Gamma."})
    assert "Gamma." in cli("read", "d/install").output
    assert list(pages()) == ["_alone", "install"]


def test_unresolved_includes_are_counted_for_unchanged_pages_too(tmp_path):
    files = {"docs/a.md": "# A\n\n{{#include ../secret.txt}}\n", "secret.txt": "Hush.", ".gitignore": "secret.txt"}
    assert "marked in their pages: 1 (a.md: ../secret.txt" in add(repository(tmp_path, files) / "docs")
    assert "marked in their pages: 1" in cli("update", "d").output
    assert "Hush" not in cli("read", "d/a").output


@posix_only
def test_the_summary_counts_what_is_no_page(tmp_path):
    names = "docs/a.md docs/a.rst docs/b.pdf docs/c.pdf docs/d.png docs/e.json elsewhere/f.md".split()
    write_files(tmp_path, dict.fromkeys(names, "Text.") | {"docs/api.yaml": "openapi: 3.0.0\ninfo:\n  title: Jobs\n"})
    (tmp_path / "docs/billing").symlink_to("../elsewhere")
    said = add(tmp_path / "docs")
    assert "not read: 3 (2 .pdf, 1 .json)" in said
    assert "links not followed: 1 (billing)" in said
    assert "longer paths: 2 (a.md, a.rst)" in said
    assert list(pages()) == ["a.md", "a.rst", "api"]


@posix_only
def test_links_are_followed_within_the_repository_but_not_to_ignored_files(tmp_path):
    names = "docs/a.md README.md guides/b.md guides/ignored.md guides/.hidden.md".split()
    repository(tmp_path, dict.fromkeys(names, "Text.") | {".gitignore": "ignored.md"})
    links = {"readme.md": "../README.md", "more": "../guides", "up": "..", "leak.md": "../guides/ignored.md"}
    for name, target in links.items():
        (tmp_path / "docs" / name).symlink_to(target)
    assert "links not followed: 2 (leak.md, up)" in add(tmp_path / "docs")
    assert list(pages()) == ["a", "more/b", "readme"]


@posix_only
def test_every_ref_reads_back_whatever_the_file_is_called(tmp_path):
    chance = random.Random(13)
    pieces = [*"aA #%?~()[]<>`\"'\\&+:é\t", "%20", "%2F", "%25", "e\u0301", "index", ".md", ".html", "~1", "/"]
    names = {"".join(chance.choices(pieces, k=chance.randint(1, 3))).lstrip("./") + "x"[: n % 2] for n in range(150)}
    for number, name in enumerate(sorted(names)):
        file = tmp_path / f"{name.replace('/.', '/').rstrip('/') or 'a'}{chance.choice(['.md', '.md', '.txt'])}"
        if not any(parent.is_file() for parent in file.parents):
            write_files(tmp_path, {file.relative_to(tmp_path): f"# Title {number}\n\nText."})
    add(tmp_path)
    found = pages().values()
    assert len(found) == sum(file.is_file() for file in tmp_path.rglob("*"))
    for page in found:
        ref = str(Ref("d", page["path"]))
        assert f"# {page['title']}\n" in cli("read", ref).output, ref


@pytest.mark.parametrize("folder", ["src", "docs", "docs/source", "website/content/en", "packages/docs/content"])
def test_a_source_is_named_after_its_project(tmp_path, folder):
    write_files(tmp_path / "kettle" / folder, {"index.md": "# Welcome\n\nText."})
    lines = cli("add", tmp_path / "kettle" / folder, "--print").output.splitlines()
    assert {"id: kettle", "title: kettle"} <= set(lines)


def test_urls_follow_front_matter_and_titles_the_first_heading(tmp_path):
    files = {
        "docusaurus.config.js": "",
        "docs/Retry.md": "---\nid: retries\n---\n### Trying again\n\nText.",
        "docs/02-setup/01-install.md": "---\nslug: /install\n---\nText.",
        "docs/02-setup/02-run.md": "---\nid: other\nslug: start\n---\nText.",
        "docs/02-setup/index.md": "---\nid: overview\n---\nText.",
        "docs/2024-01-05-news.md": "Text.",
    }
    add(repository(tmp_path, files) / "docs", "--base-url", "http://127.0.0.1:9/docs/")
    found = pages()
    routes = {page["url"].removeprefix("http://127.0.0.1:9/docs/") for page in found.values()}
    assert routes == {"retries", "install", "setup/start", "setup/", "2024-01-05-news"}
    assert found["Retry"]["title"] == "Trying again"


def test_a_crawl_takes_pages_named_like_files_and_those_of_a_wiki(serve):
    names = ["package.json", "api/search.html", "api/client.html", "api/client/", "w.php?title=A", "w.php?title=B"]
    extras = ["w.php?title=A&action=edit", "api/client/?x=1", "print.html", "guide.pdf"]
    routes = {f"/{name}": html(name, "/w.php?title=B") for name in names}
    routes["/package.json"] = Response(routes["/package.json"], headers={"Content-Type": "text/html"})
    routes["/print.html"] = html("Everything").replace("<body>", '<meta name="robots" content="noindex"><body>')
    site = serve(by_query(routes | {"/": html("Home", *names, *extras)}))
    assert "extras: 1 (guide.pdf)" in add(f"{site.url}/")
    assert sorted(page["title"] for page in pages().values()) == sorted([*names, "Home"])
    assert "All about w.php?title=A" in cli("read", f"{site.url}/w.php?title=A").output
    assert "(d/w.php/title=B)" in cli("read", "d/w.php/title=A").output


def test_a_sitemap_may_tell_pages_apart_by_their_query(serve):
    site = serve(by_query({"/w?p=1": html("One"), "/w?p=2": html("Two"), "/a?x=1": html("Alone")}))
    urls = "".join(f"<url><loc>{site.url}/{name}</loc></url>" for name in ("w?p=1", "w?p=2", "a?x=1"))
    site.routes["/sitemap.xml"] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
    add(f"{site.url}/sitemap.xml")
    assert list(pages()) == ["a", "w/p=1", "w/p=2"]
