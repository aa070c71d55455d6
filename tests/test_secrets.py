"""What is private to a source reaches its own origin, and nothing else: no other host, no file, no terminal."""

import json
import os
import shutil
import subprocess
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from support.product import (
    COMMAND,
    build,
    cli,
    cli_json,
    copied_checkout,
    llms_site,
    numbered_pages,
    write_files,
    write_source,
)
from support.site import Response

from anydocs.ingest.http import Fetcher
from anydocs.ingest.pages import read_public_page
from anydocs.net.url_secrets import redacted, without_secrets

SECRET = "s3cretValue99"
HEADER = ("--header", "Authorization: Bearer ${TOKEN}")
FEED = '{"path": "a", "content": "hello"}\n'
PAGE = "<!doctype html><title>Start</title><main><h1>Start</h1><p>Continue with your account.</p></main>"
EXPORT = "".join(f"# Page {n}\nSource: https://docs.example/p{n}\n\nText {n}.\n\n" for n in range(4))


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)


def add(where, *options):
    return cli("add", where, "--id", "mine", "--no-vectors", *options)


def moved(to):
    return Response(status=302, headers={"Location": to})


def locked(body, token=SECRET):
    return lambda handler: body if parse_qs(urlsplit(handler.path).query).get("t") == [token] else Response(status=401)


def saved(home):
    return yaml.safe_load(next(home.rglob("mine.yaml")).read_text(encoding="utf-8"))


def assert_no_trace(home, *results):
    assert not [result.output for result in results if SECRET.lower() in result.output.lower()]
    files = [file for file in home.rglob("*") if file.is_file()]
    assert not [file for file in files if SECRET.lower().encode() in file.read_bytes().lower()]


def test_a_header_does_not_follow_a_site_to_another_origin(serve, home):
    other = serve({"/sso/": PAGE})
    result = add(serve({"/docs/": moved(f"{other.url}/sso/")}).url + "/docs/", *HEADER)
    assert result.exit_code == 2
    assert f"leads to {other.url}" in result.stderr
    assert SECRET not in str(other.requests)
    assert not list(home.rglob("*.yaml"))


@pytest.mark.parametrize("body", [FEED, EXPORT, llms_site(numbered_pages(3))["/docs/llms.txt"]])
@pytest.mark.parametrize(("query", "options"), [("", HEADER), (f"?t={SECRET}", ())])
def test_a_file_that_redirects_to_a_store_keeps_the_typed_entry(serve, home, body, query, options):
    store = serve(llms_site(numbered_pages(3)) | {"/docs/all.txt": locked(body) if query else body})
    entry = serve({"/all.txt": moved(f"{store.url}/docs/all.txt{query}")}).url + "/all.txt"
    result = add(entry, *options, *["--base-url", "https://docs.example/"] * (body == EXPORT))
    assert result.exit_code == 0, result.output
    assert saved(home)["entry"] in (entry, [entry])
    assert not any("authorization" in request.headers for request in store.requests)
    assert_no_trace(home, result)


@pytest.mark.parametrize(
    "form",
    [
        "http://HOST/feed?access_token=SECRET",
        "http://HOST/feed?format=ndjson&X-Amz-Signature=SECRET",
        "http://HOST/feed?unheard_of=SECRET",
        "http://HOST/feed?SECRET",
        "http://HOST/feed;jsessionid=SECRET",
        "HTTP://me:SECRET@HOST/feed",
        "git+http://SECRET@HOST/docs.git",
        "ssh://me:SECRET@HOST/docs.git",
        "HOST/feed?key=SECRET",
    ],
)
def test_a_typed_secret_is_refused_and_not_repeated(serve, home, form):
    site = serve({"/feed": FEED})
    result = add(form.replace("HOST", site.url.removeprefix("http://")).replace("SECRET", SECRET))
    assert (result.exit_code, site.requests) == (2, [])
    assert_no_trace(home, result)


@pytest.mark.parametrize(
    "line", ["entry: {url}", "entry: a\nbase_url: {url}", "entry: [{url}", "entry: a\nurl_template: {url}"]
)
def test_a_secret_in_a_source_file_is_refused_and_not_repeated(tmp_path, home, line):
    text = "id: mine\nstrategy: ndjson\n" + line.format(url=f"http://127.0.0.1:9/feed?apiKey={SECRET}")
    result = build(write_files(tmp_path / "sources", {"mine.yaml": text}), home / "out")
    assert result.exit_code != 0
    assert "may be a secret" in result.output or "cannot be read as YAML" in result.output
    assert_no_trace(home, result)


def test_an_ordinary_query_is_kept(serve, home):
    entry = serve({"/feed": FEED}).url + "/feed?format=ndjson&hl=en-US&v=2.1&spaceKey=ENG2&author=ann"
    assert add(entry).exit_code == 0
    assert saved(home)["entry"] == entry


@pytest.mark.parametrize("token", [SECRET, f"{SECRET}+/=&x #"])
def test_a_url_names_a_variable(serve, home, monkeypatch, token):
    monkeypatch.setenv("TOKEN", token)
    site = serve({"/feed": locked(FEED, token)})
    results = [add(site.url + "/feed?t=${TOKEN}"), cli("update", "mine")]
    assert [result.exit_code for result in results] == [0, 0]
    assert saved(home)["entry"] == site.url + "/feed?t=${TOKEN}"
    monkeypatch.delenv("TOKEN")
    assert "the variable TOKEN" in cli("add", site.url + "/feed?t=${TOKEN}").stderr
    assert_no_trace(home, *results)


@pytest.mark.parametrize(("folder", "query"), [("/docs/", "?t=VALUE"), ("/s/VALUE/", "")])
def test_a_variable_that_the_site_repeats_is_not_saved(serve, home, folder, query):
    site = serve()
    root, suffix = folder.replace("VALUE", SECRET), query.replace("VALUE", SECRET)
    listing = "# Site\n" + "".join(f"- [{name}]({site.url}{root}{name}.md{suffix})\n" for name in "ab")
    texts = {"llms.txt": listing, "a.md": "# A\n\nApples.", "b.md": f"# B\n\nSee [this](other{suffix})."}
    site.routes |= {root + name: locked(text) if query else text for name, text in texts.items()}
    result = add(f"{site.url}{folder}llms.txt{query}".replace("VALUE", "${TOKEN}"))
    assert result.exit_code == 0, result.output
    assert [page["path"] for page in cli_json("pages", "mine")["pages"]] == ["a", "b"]
    assert_no_trace(home, result, cli("read", "mine/b"))


def test_a_site_cannot_ask_for_a_variable(serve):
    other = serve({"/page": "# Page"})
    site = serve({"/page": "# Page"})
    environ = {"TOKEN": SECRET, "OTHER": "other"}
    with closing(Fetcher([site.url + "/?t=${TOKEN}"], environ=environ)) as fetcher:
        fetcher.get_page(other.url + "/${TOKEN}")
        fetcher.get_page(site.url + "/${OTHER}")
    assert (other.paths[-1], site.paths[-1]) == ("/${TOKEN}", "/${OTHER}")


def test_secrets_in_redirects_and_lists_reach_no_summary(serve, tmp_path, home):
    site = serve(llms_site(numbered_pages(30)))
    site.routes["/docs/llms.txt"] += f"- [More](/docs/more/llms.txt?sig={SECRET})\n"
    site.routes["/docs/page-0.md"] = moved(f"ftp://me:{SECRET}@127.0.0.1/?x={SECRET}")
    site.routes["/docs/page-1.md"] = moved(f"/docs/new.md?x={SECRET}")
    site.routes["/docs/new.md"] = "# New\n\nSee [this page]()."
    feed = json.dumps({"url": f"https://me:{SECRET}@kb.example/a?id=7&token={SECRET}", "text": "Text"})
    write_source(tmp_path, "site", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt")
    write_source(tmp_path, "feed", strategy="ndjson", entry=serve({"/feed": feed}).url + "/feed")
    result = build(tmp_path, home / "out")
    assert result.exit_code == 0, result.output
    assert "llms.txt?sig=***" in result.output
    assert "https://kb.example/a?id=7" in cli("read", "feed/a/id-7", index=home / "out").stdout
    assert_no_trace(home, result)


def test_one_page_is_cited_without_its_secret(serve):
    site = serve({"/a": moved(f"/b?x={SECRET}"), "/b": "# Page"})
    with closing(Fetcher([site.url])) as fetcher:
        assert read_public_page(f"{site.url}/a", fetcher)[0] == f"{site.url}/a"
        assert read_public_page(f"{site.url}/b?token={SECRET}&id=7", fetcher)[0] == f"{site.url}/b?id=7"


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_url_names_a_variable(serve, home, monkeypatch):
    monkeypatch.delenv("ANYDOCS_OFFLINE")  # it allows git no HTTP, even to loopback
    site = serve()
    result = add(site.url + "/${TOKEN}/docs.git")
    assert site.paths[0] == f"/{SECRET}/docs.git/info/refs"
    assert "${TOKEN}/docs.git" in result.stderr
    assert_no_trace(home, result)


@pytest.mark.parametrize("url", ["https://a.example/b?id=7&lang=ja#Part_2b", "ssh://git@a.example/b.git", "a; b? c"])
def test_what_holds_no_secret_is_unchanged(url):
    assert redacted(url) == without_secrets(url, wary=True) == url


def test_a_catalogue_source_can_be_added_without_vectors(serve, tmp_path, home):
    entry = serve(llms_site(numbered_pages(2))).url + "/docs/llms.txt"
    write_source(copied_checkout(tmp_path) / "sources", "mine", strategy="llms-txt", entry=entry, optional=True)
    environ = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    subprocess.run([*COMMAND, "add", "mine", "--no-vectors"], env=environ, check=True)
    assert saved(home)["vectors"] is False
    assert len(cli_json("pages", "mine")["pages"]) == 2
