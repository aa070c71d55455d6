import gzip
import sys
import time

import pytest
from support.product import (
    build,
    cli,
    cli_json,
    eventually,
    llms_site,
    manifest,
    numbered_pages,
    refs,
    running,
    write_files,
    write_source,
)
from support.site import Response

from anydocs.embedding import Embedder
from anydocs.ingest import http, limits


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    """Twenty pages, and their source's YAML."""
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.01)
    monkeypatch.setenv("ANYDOCS_INDEX", str(tmp_path / "out"))
    started = serve(llms_site(numbered_pages(20)))
    started.describe = lambda name="demo", **keys: write_source(
        tmp_path / "sources", name, **{"strategy": "llms-txt", "entry": f"{started.url}/docs/llms.txt"} | keys
    )
    started.build = lambda *options, **more: build(tmp_path / "sources", tmp_path / "out", *options, **more)
    started.describe()
    return started


def paths():
    return [page["path"] for page in cli_json("pages", "demo")["pages"]]


def test_three_strategies_give_the_same_pages(site):
    pages = numbered_pages(20)
    locs = "".join(f"<url><loc>{site.url}/docs/{path}</loc></url>" for path in pages)
    site.routes["/docs/sitemap.xml"] = f"<urlset>{locs}</urlset>"
    site.routes["/docs/all.txt"] = "".join(f"@@ /{path}\n{text}" for path, text in pages.items())
    site.describe("by-map", strategy="sitemap", entry=f"{site.url}/docs/sitemap.xml", page_suffix=".md")
    site.describe(
        "whole",
        strategy="llms-full",
        entry=f"{site.url}/docs/all.txt",
        delimiter="^@@ (?P<path>.*)$",
        url_template=site.url + "/docs{path}",
    )
    assert site.build().exit_code == 0
    for path in pages:
        assert len({cli("read", f"{source}/{path}").stdout for source in ("demo", "by-map", "whole")}) == 1
    assert all(request.headers["user-agent"].startswith("anydocs/") for request in site.requests)


def test_include_and_exclude(site):
    site.describe(include=["*/docs/page-1*"], exclude="page-1?")
    site.build()
    assert paths() == ["page-1"]


def test_too_few_and_too_many_pages_fail_and_the_others_build(site, tmp_path):
    site.describe("few", expect_pages=26)
    site.describe("many", expect_pages=[1, 19])
    site.describe("fits", expect_pages=16)
    site.describe("typo", exlude="x")
    result = site.build()
    assert result.exit_code == 1
    assert "few: FAILED: too few pages: it has 20, and `expect_pages` allows 21 to 32" in result.stderr
    assert "many: FAILED: too many pages" in result.stderr
    assert "typo.yaml: unknown key 'exlude'. The nearest valid key is 'exclude'" in result.stderr
    assert list(manifest(tmp_path / "out")) == ["demo", "fits"]


def test_a_rebuild_asks_conditionally_and_changes_nothing(site, tmp_path):
    site.build()
    before = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    site.requests.clear()
    assert "0 new, 0 changed, 0 removed" in site.build().stdout
    assert {request.status for request in site.requests if request.path.endswith(".md")} == {304}
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before
    site.requests.clear()
    site.build("--force")
    assert {request.status for request in site.requests if request.path.endswith(".md")} == {200}
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_changes_are_counted_and_touch_one_source(site, serve, tmp_path):
    site.describe("other", entry=serve(llms_site(numbered_pages(2))).url + "/docs/llms.txt")
    site.build()
    before = manifest(tmp_path / "out")
    pages = numbered_pages(21) | {"page-1": "# Page 1\n\nRewritten.\n"}
    del pages["page-2"]
    site.routes |= llms_site(pages) | {"/docs/page-3.md": Response(status=410), "/docs/page-4.md": Response(status=500)}
    output = site.build().stdout
    assert "demo: 19 pages (1 new, 1 changed, 2 removed)" in output
    assert "left out page-3: HTTP 410" in output
    assert "failed page-4: HTTP 500 (its previous text is kept)" in output
    assert "topic4" in cli("read", "demo/page-4").stdout
    after = manifest(tmp_path / "out")
    assert (after["other"] == before["other"], after["demo"]["file"] == before["demo"]["file"]) == (True, False)
    assert len(list((tmp_path / "out").glob("demo-*"))) == 2


def test_only_changed_text_is_embedded(site, model, monkeypatch):
    monkeypatch.setenv("ANYDOCS_MODEL", str(model))
    site.build(vectors=True)
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, text: embedded.append(text) or embed(self, text))
    site.routes["/docs/page-1.md"] = "# Page 1\n\nAll about sailing boats.\n"
    site.build(vectors=True)
    assert embedded == ["Page 1: All about sailing boats."]
    assert refs(cli("search", "yacht").stdout)[0] == "demo/page-1"


def test_previous_may_be_a_release_url(site, serve, tmp_path):
    site.build()
    release = serve(
        {f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir() if file.suffix != ".db"}
    )
    result = build(tmp_path / "sources", tmp_path / "next", "--previous", release.url)
    assert "0 new, 0 changed" in result.stdout
    assert manifest(tmp_path / "next") == manifest(tmp_path / "out")


def test_only_keeps_the_other_entries_and_a_full_build_drops_deleted_sources(site, tmp_path):
    site.describe("other")
    site.build()
    (tmp_path / "sources" / "other.yaml").unlink()
    site.build("--only", "demo")
    assert list(manifest(tmp_path / "out")) == ["demo", "other"]
    site.build()
    assert list(manifest(tmp_path / "out")) == ["demo"]
    assert "Its sources are demo" in site.build("--only", "nope").stderr


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({f"/docs/page-{n}.md": Response(status=403) for n in range(4)}, "more than a tenth"),
        ({"/docs/llms.txt": Response(status=404)}, "answered HTTP 404"),
        (
            {"/docs/llms.txt": Response(status=308, headers={"Location": "/"}), "/": "<html><p>Hi</p></html>"},
            "is a web page",
        ),
        ({"/docs/llms.txt": "# A\n\nText.\n\n# B\n\nMore text.\n"}, "its strategy is llms-full"),
        ({"/docs/llms.txt": "<urlset><url><loc>http://cut"}, "not well-formed"),
        ({"/robots.txt": Response(status=503)}, "robots.txt gave no answer"),
    ],
)
def test_a_failed_source_keeps_its_last_good_index(site, tmp_path, routes, cause):
    site.build()
    before = manifest(tmp_path / "out")
    site.routes |= routes
    result = site.build()
    assert result.exit_code == 1
    assert cause in result.stderr
    assert manifest(tmp_path / "out") == before
    assert len(paths()) == 20


def test_a_killed_build_leaves_the_last_good_index(site, tmp_path):
    site.build()
    site.routes["/docs/page-0.md"] = "# Changed\n"
    site.routes["/docs/page-9.md"] = lambda handler: time.sleep(5)
    site.requests.clear()
    words = ["--sources", tmp_path / "sources", "--out", tmp_path / "out", "--no-vectors"]
    with running(*words, command=[sys.executable, "-m", "anydocs.cli.build"]):
        eventually(lambda: "/docs/page-9.md" in site.paths)
    assert "topic0" in cli("read", "demo/page-0").stdout
    site.routes["/docs/page-9.md"] = "# Back\n"
    assert site.build().exit_code == 0


def test_one_dead_link_is_reported_and_costs_only_its_page(site):
    del site.routes["/docs/page-5.md"]
    result = site.build()
    assert (result.exit_code, len(paths())) == (0, 19)
    assert "left out page-5: HTTP 404" in result.stdout


def test_a_dead_nested_index_is_reported_and_its_pages_are_kept(site):
    site.routes |= {
        "/docs/llms.txt": "- [A](/docs/_llms/a.txt)\n- [B](/docs/_llms/b.md)\n- [French](/docs/_llms/fr.txt)\n",
        "/docs/_llms/a.txt": "- [0](/docs/page-0.md)\n- [Again](/docs/llms.txt)\n",
        "/docs/_llms/b.md": "- [1](../page-1.md)\n",
    }
    site.build()
    del site.routes["/docs/_llms/b.md"]
    assert "a nested index is missing its pages" in site.build().stdout
    assert paths() == ["page-0", "page-1"]
    assert "/docs/_llms/fr.txt" not in site.paths


def test_retry_after_is_honoured(site):
    times = []

    def busy_once(handler):
        times.append(time.monotonic())
        return Response(status=429, headers={"Retry-After": "1"}) if len(times) == 1 else "# Page 0\n"

    site.routes["/docs/page-0.md"] = busy_once
    assert site.build().exit_code == 0
    assert times[1] - times[0] >= 1


def test_a_host_gets_a_bounded_number_of_requests_at_once(site):
    active, peaks = [], []

    def slow(handler):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.05)
        active.pop()
        return "# Page\n"

    site.routes |= {f"/docs/page-{n}.md": slow for n in range(20)}
    site.build()
    assert 1 < max(peaks) <= http.CONNECTIONS_PER_HOST


def test_robots_txt_is_obeyed(site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /docs/page-1*\nAllow: /docs/page-15\n"
    site.build()
    assert [path for path in paths() if path.startswith("page-1")] == ["page-15"]
    assert "/docs/page-1.md" not in site.paths


def test_a_redirect_is_judged_by_where_it_ends(site):
    moves = {"page-0": "/old/page.md", "page-1": "/docs/moved.md", "page-2": "/docs/page-3.md"}
    site.routes |= {f"/docs/{name}.md": Response(status=302, headers={"Location": to}) for name, to in moves.items()}
    site.routes |= {"/old/page.md": "# Old\n", "/docs/moved.md": "# Moved\n"}
    site.build()
    assert set(paths()) ^ set(numbered_pages(20)) == {"page-0", "page-1", "page-2", "moved"}


@pytest.mark.parametrize(
    "body",
    [
        "<html><title>404: Page not found</title><body><p>Sorry, we lost it.</p></body></html>",
        '<!doctype html><title>Docs</title><div id="root"></div><script src="app.js"></script>',
        "# Page Not Found\n\nTry the index.",
        "",
    ],
)
def test_a_200_that_is_no_page_is_left_out(site, body):
    site.routes["/docs/page-0.md"] = body
    site.build()
    assert "page-0" not in paths()


def endless(handler, piece):
    handler.send_response(200)
    handler.send_header("Connection", "close")
    handler.end_headers()
    while True:
        handler.wfile.write(piece)
        time.sleep(0.001)


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (lambda handler: endless(handler, b"x" * 2**20), "larger than the limit of 16 MiB"),
        (lambda handler: endless(handler, b"x"), "did not end within"),
        (
            lambda handler: Response(gzip.compress(bytes(2**25)), headers={"Content-Encoding": "gzip"}),
            "larger than the limit",
        ),
        (lambda handler: Response(gzip.compress(gzip.compress(bytes(2**25)))), "larger than the limit"),
        (lambda handler: Response(status=302, headers={"Location": "/docs/page-0.md"}), "redirects more than 10"),
        (lambda handler: Response(status=302, headers={"Location": "file:///etc/passwd"}), "not an http or https URL"),
        (lambda handler: "<html><body>" + "<i></i>" * 400_000, "HTML elements"),
    ],
)
def test_a_page_past_a_limit_fails_alone(site, monkeypatch, route, cause):
    monkeypatch.setattr(limits, "PAGE_SECONDS", 3)
    site.routes["/docs/page-0.md"] = route
    result = site.build()
    assert (result.exit_code, len(paths())) == (0, 19)
    assert cause in result.stdout


def test_an_eight_megabyte_html_page_is_indexed(site):
    body = "".join(f"<h2 id='s{n}'>Part {n}</h2><p>{'Plain words, and more of them. ' * 130}</p>" for n in range(2000))
    site.routes["/docs/page-0.md"] = f"<html><body><main><h1>Large</h1>{body}</main></body></html>"
    assert site.build().exit_code == 0
    assert "## Part 1999" in cli("read", "demo/page-0#s1999").stdout


def test_too_many_pages_or_nested_indexes_are_refused(site, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 10)
    assert "the limit of 10 pages" in site.build().stderr
    site.routes |= {f"/docs/{'llms' if n == 0 else n}.txt": f"- [Next](/docs/{n + 1}.txt)" for n in range(9)}
    assert "nest more than 5 deep" in site.build().stderr


def test_a_list_cannot_name_local_files_or_leave_the_base(site, tmp_path):
    (tmp_path / "secret.md").write_text("# Secret", encoding="utf-8")
    site.routes["/secret.md"] = "# Secret"
    targets = [(tmp_path / "secret.md").as_uri(), "/docs/../secret.md", "/docs/%2e%2e/secret.md", "/docs/page-0.md"]
    site.routes["/docs/llms.txt"] = "".join(f"- [x]({target})\n" for target in targets)
    site.build()
    assert paths() == ["page-0"]


def test_private_headers_reach_their_origin_only_and_are_never_written(site, serve, tmp_path, monkeypatch):
    elsewhere = serve({"/page.md": "# Elsewhere"})
    site.routes["/docs/page-0.md"] = Response(status=302, headers={"Location": f"{elsewhere.url}/page.md"})
    site.describe(headers={"X-Key": "key ${DOCS_KEY}"})
    assert "the variable DOCS_KEY" in site.build().stderr
    monkeypatch.setenv("DOCS_KEY", "s3cr3t-value")
    result = site.build()
    assert {request.headers["x-key"] for request in site.requests} == {"key s3cr3t-value"}
    assert "/page.md" in elsewhere.paths
    assert not any("x-key" in request.headers for request in elsewhere.requests)
    written = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert not any(b"s3cr3t" in data for data in [*written, result.output.encode()])


def test_links_written_for_a_folder_url_and_changelog_entries_are_understood(site):
    entries = (
        '<Update label="2.1.7" description="May 1">\n  Faster.\n</Update>\n<Update label="2.1.8">\n  Safer.\n</Update>'
    )
    site.routes |= llms_site(
        {"a/b": "# B\n\nSee [C](../c) and [log](../../changelog).", "a/c": "# C", "changelog": entries}
    )
    site.describe(slug_style="collapse")
    site.build()
    assert "See [C](demo/a/c) and [log](demo/changelog)." in cli("read", "demo/a/b").stdout
    assert refs(cli("search", "what changed in release 2.1.8").stdout)[0] == "demo/changelog#2-1-8"


def test_only_with_previous_gives_a_complete_release(site, tmp_path):
    site.describe("other")
    site.build()
    build(tmp_path / "sources", tmp_path / "next", "--only=demo", "--previous", tmp_path / "out")
    assert manifest(tmp_path / "next") == manifest(tmp_path / "out")
    assert len(list((tmp_path / "next").glob("*.zst"))) == 2


def test_someone_elses_manifest_is_not_built_over(site, tmp_path):
    write_files(tmp_path / "out", {"manifest.json": '{"name": "my app"}'})
    assert "not anydocs' own" in site.build().stderr
    assert (tmp_path / "out" / "manifest.json").read_bytes() == b'{"name": "my app"}'


def test_several_folders_keep_files_of_the_same_name(site, tmp_path):
    write_files(tmp_path, {"sales/a.md": "# A", "legal/a.md": "# B", "other/a.md": "# C"})
    site.describe(strategy="folder", entry=["../sales", "../legal"])
    site.build()
    assert paths() == ["legal/a", "sales/a"]


def test_links_are_read_however_a_list_writes_them(site):
    forms = "- [a](page-0.md), [b](page-1.md)\n| [c](page-2.md) | x |\n"
    forms += "### [d](page-3.md)\n1. <a href='page-4.md'>e</a>\n- [f](my page.md)"
    site.routes |= {"/docs/llms.txt": forms, "/docs/my page.md": "# Mine"}
    site.build()
    assert paths() == ["my page", *numbered_pages(5)]
