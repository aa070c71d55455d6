import gzip
import json
import shutil
import subprocess
import sys

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer
from support.product import agent, build, cli, cli_json, llms_site, numbered_pages, refs, write_files, write_source
from support.site import Response

PAGES = {
    "a.md": "# Apples\n\nApples are red.\n",
    "b.md": "# Bananas\n\nBananas bend.\n",
    "c/d.md": "# Dates\n\nDates are sweet.\n",
}


def chosen(where, *options):
    result = cli("add", where, "--print", *options)
    assert result.exit_code == 0, result.output
    return yaml.safe_load(result.stdout)


def added(where, *options):
    result = cli("add", where, "--id", "mine", *options)
    assert result.exit_code == 0, result.output
    return {page["path"]: page for page in cli_json("pages", "mine")["pages"]}


def sitemap(urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def html(title, body="", links=()):
    menu = "".join(f'<a href="{link}">menuword</a>' for link in links)
    content = f"<main><h1>{title}</h1><p>About {title}.</p>{body}</main>"
    return f"<!doctype html><title>{title} | Widget Docs</title><nav>{menu}</nav>{content}"


def follows_changes(where, change, *options):
    """Add, search, change one page, delete one, update."""
    assert {"a", "b", "c/d"} <= added(where, *options).keys()
    assert refs(cli("search", "bananas", "-s", "mine").stdout)[0] == "mine/b"
    change()
    assert "(0 new, 1 changed, 1 removed)" in subprocess.check_output(
        [sys.executable, "-m", "anydocs", "update", "mine"], text=True
    )
    assert refs(cli("search", "green", "-s", "mine").stdout) == ["mine/a"]
    assert cli("search", "bananas", "-s", "mine").exit_code == 1


def change_files(folder):
    (folder / "a.md").write_text("# Apples\n\nApples are green.\n", encoding="utf-8")
    (folder / "b.md").unlink()


def test_a_folder(tmp_path):
    follows_changes(write_files(tmp_path, PAGES), lambda: change_files(tmp_path))
    assert {file.name for file in tmp_path.rglob("*")} == {"a.md", "c", "d.md"}


def test_a_git_repository_at_a_ref_and_subfolder(tmp_path):
    def commit():
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", "-C", tmp_path, "add", "-A"], check=True)
        subprocess.run(["git", "-C", tmp_path, *identity, "commit", "-qm", "Change"], check=True)

    write_files(tmp_path, {f"docs/{name}": text for name, text in PAGES.items()} | {"README.md": "# Bananas outside"})
    subprocess.run(["git", "init", "-q", "-b", "stable", tmp_path], check=True)
    commit()
    follows_changes(
        tmp_path.as_uri(), lambda: (change_files(tmp_path / "docs"), commit()), "--ref=stable", "--subfolder=docs"
    )
    assert "git fetch failed" in cli("add", tmp_path.as_uri(), "--id=other", "--ref=--upload-pack=x").stderr


def test_a_gzipped_feed_with_a_field_mapping(serve):
    def feed(pages):
        records = ({"meta": {"where": name[:-3]}, "words": text} for name, text in pages.items())
        return gzip.compress("\r\n\r\n".join(map(json.dumps, records)).encode())

    site = serve({"/dump": feed(PAGES)})
    assert "its keys are meta, words" in cli("add", f"{site.url}/dump").stderr
    changed = {"a.md": "# Apples\n\nApples are green.\n", "c/d.md": PAGES["c/d.md"]}
    follows_changes(
        f"{site.url}/dump",
        lambda: site.routes.update({"/dump": feed(changed)}),
        "--field=path=meta.where",
        "--field=content=words",
    )


def test_a_bucket_with_more_than_one_listing_of_keys(monkeypatch, caplog):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    client = boto3.client("s3", endpoint_url=endpoint)

    def change():
        client.put_object(Bucket="docs", Key="site/a.md", Body="# Apples\n\nApples are green.\n")
        client.delete_object(Bucket="docs", Key="site/b.md")
        caplog.clear()

    try:
        client.create_bucket(Bucket="docs")
        for name, text in (PAGES | {f"0/{path}.md": text for path, text in numbered_pages(1010).items()}).items():
            client.put_object(Bucket="docs", Key=f"site/{name}", Body=text)
        client.put_object(Bucket="docs", Key="site-private/x.md", Body="# Bananas")
        caplog.set_level("INFO", "werkzeug")
        follows_changes("s3://docs/site", change, "--endpoint-url", endpoint)
        assert len(cli_json("pages", "mine")["pages"]) == 1012
        assert sum("GET /docs/site/" in message for message in caplog.messages) == 1
    finally:
        client.close()
        server.stop()
        server._server.server_close()


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")
def test_a_folder_skips_hidden_and_ignored_files_and_links_that_leave_it(tmp_path):
    secrets = dict.fromkeys([".hidden/x.md", ".env.txt", "build/x.md", "c/private.md", "../outside.md"], "# Secret")
    others = {"page.html": html("Page"), "notes.txt": "Plain notes.", "a.mdx": "# Twin", "logo.png": "x"}
    folder = write_files(
        tmp_path / "docs", PAGES | secrets | others | {".gitignore": "build/\r\n", "c/.gitignore": "private.md"}
    )
    (folder / "leak.md").symlink_to(tmp_path / "outside.md")
    (folder / "peek.md").symlink_to(folder / ".env.txt")
    (folder / "up").symlink_to(tmp_path)
    assert list(added(folder)) == ["a.md", "a.mdx", "b", "c/d", "notes", "page"]


@pytest.mark.parametrize("where", ["/docs/", "/docs", "/docs/llms.txt", "/docs/map", "/docs/everything"])
def test_any_of_a_sites_urls_gives_all_its_pages(serve, where):
    pages = numbered_pages(4)
    site = serve(llms_site(pages))
    site.routes["/docs/map"] = gzip.compress(sitemap(f"{site.url}/docs/{path}" for path in pages).encode())
    site.routes["/docs/everything"] = "".join(f"===/{path}===\n{text}" for path, text in pages.items())
    assert {path: page["url"] for path, page in added(site.url + where).items()} == {
        p: f"{site.url}/docs/{p}" for p in pages
    }


@pytest.mark.parametrize("suffix", [".md", "/index.md", ".html.md", "/index.html.md", ".md.txt"])
def test_the_twins_spelling_is_found(serve, suffix):
    site = serve({"/llms.txt": "- [A](/a/)\n- [B](/b/)\n", "/a/": html("A"), "/b/": html("B")})
    site.routes |= {f"/{name}{suffix}": f"# From the twin of {name}\n" for name in "ab"}
    assert chosen(site.url)["page_suffix"] == suffix
    assert added(site.url)["a"]["title"] == "From the twin of a"


def test_markdown_is_asked_for_by_the_accept_header(serve):
    def negotiated(handler):
        wanted = handler.headers["Accept"].startswith("text/markdown")
        return Response("# Negotiated\n", headers={"Content-Type": "text/markdown"}) if wanted else html("A")

    assert added(serve({"/llms.txt": "- [A](/a)\n", "/a": negotiated}).url)["a"]["title"] == "Negotiated"


def test_a_sitemap_makes_up_for_a_cut_llms_txt(serve):
    site = serve(llms_site(numbered_pages(10)))
    site.routes["/docs/llms.txt"] = llms_site(numbered_pages(5))["/docs/llms.txt"]
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/maps/all.xml"
    site.routes["/maps/all.xml"] = f"<sitemapindex><sitemap><loc>{site.url}/maps/0.xml</loc></sitemap></sitemapindex>"
    site.routes["/maps/0.xml"] = sitemap(f"{site.url}/docs/page-{n}" for n in range(10))
    assert len(added(f"{site.url}/docs/llms.txt")) == 10


def test_one_locale_is_kept_and_every_version(serve):
    paths = [f"{locale}/{version}/intro" for locale in ("en", "ja", "fr") for version in ("v1", "v2", "next")]
    site = serve({f"/{path}": html(path) for path in paths})
    site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{path}" for path in paths)
    assert chosen(site.url, "--locale=ja")["include"] == ["ja", "ja/*"]
    assert list(added(site.url)) == ["en/next/intro", "en/v1/intro", "en/v2/intro"]
    assert refs(cli("search", "intro", "-s", "mine").stdout) == ["mine/en/v2/intro"]


def test_the_slug_rule_is_read_from_the_html(serve):
    site = serve(
        llms_site({"a": "# A\n\n## Use config.json & co\n"})
        | {"/docs/a": html("A", '<h2 id="use-config-json-co">x</h2>')}
    )
    assert chosen(f"{site.url}/docs/")["slug_style"] in ("vitepress", "sphinx")


def test_a_site_with_no_list_is_crawled_below_its_base(serve):
    site = serve(
        {
            "/docs/": html(
                "Home", links=["guide.html#top", "/blog/", "old", "secret/x", "ja/", "file.pdf", "mailto:a@b.example"]
            ),
            "/docs/guide.html": html("Guide", '<h2 id="real-id">Steps</h2><p>Do it.</p>', ["deep/er/", "index.html"]),
            "/docs/old": '<!doctype html><meta http-equiv="refresh" content="0; url=new">',
            "/robots.txt": "User-agent: *\nDisallow: /docs/secret/",
        }
        | {path: html(path) for path in ("/docs/deep/er/", "/docs/new", "/docs/secret/x", "/docs/ja/", "/blog/")}
    )
    assert chosen(f"{site.url}/docs/").items() >= {"id": "widget", "strategy": "crawl", "expect_pages": [2, 24]}.items()
    assert list(added(f"{site.url}/docs/")) == ["deep/er", "guide.html", "index", "new"]
    assert cli("read", "mine/guide.html#real-id").stdout == f"{site.url}/docs/guide.html#real-id\n## Steps\n\nDo it.\n"
    assert cli("grep", "menuword", "-s", "mine").exit_code == 1
    assert not {"/blog/", "/docs/secret/x"} & set(site.paths)


def test_a_site_that_gives_one_page_for_any_url_has_only_its_real_pages(serve):
    class CatchAll(dict):
        def get(self, path, default):
            return super().get(path, html("Welcome"))

    site = serve()
    site.routes = CatchAll({"/llms.txt": "- [A](/a)\n- [Lost](/lost)\n", "/a": html("A")})
    assert list(added(site.url)) == ["a"]


def test_a_private_site_is_added_without_its_secret_being_stored(serve, home, monkeypatch):
    routes = llms_site(numbered_pages(2))
    site = serve(
        {
            p: lambda h, text=text: text if h.headers["X-Key"] == "hunter2" else Response(status=401)
            for p, text in routes.items()
        }
    )
    monkeypatch.setenv("WIKI_KEY", "hunter2")
    assert "--header" in cli("add", f"{site.url}/docs/llms.txt").stderr
    refusal = cli("add", site.url, "--header", "X-Key: hunter2").stderr
    assert "must name a variable" in refusal
    assert "hunter2" not in refusal
    assert len(added(f"{site.url}/docs/llms.txt", "--header", "X-Key: ${WIKI_KEY}")) == 2
    assert not any(b"hunter2" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_ids_are_not_taken_twice_and_remove_frees_them(tmp_path, home):
    added(write_files(tmp_path, PAGES))
    for taken in ("mine", "codex", "anydocs"):
        assert "is taken" in cli("add", tmp_path, "--id", taken).stderr
    assert cli("remove", "mine").exit_code == 0
    assert "mine" not in cli("sources").stdout
    assert not list(home.rglob("mine*"))
    assert "You added no source" in cli("remove", "codex").stderr
    assert (tmp_path / "a.md").exists()


@pytest.mark.parametrize("where", ["no-such-thing", "empty"])
def test_a_failed_add_leaves_nothing(tmp_path, home, where):
    (tmp_path / "empty").mkdir()
    assert cli("add", tmp_path / where).exit_code == 2
    assert not list(home.rglob("*.yaml"))


def test_an_own_source_is_served_and_survives_the_loss_of_the_cache(tmp_path, home):
    added(write_files(tmp_path, PAGES))
    shutil.rmtree(home / "cache")
    with agent() as docs:
        assert refs(docs.search("bananas", source="mine"))[0] == "mine/b"


def test_a_catalogue_id_comes_from_the_release(serve, tmp_path, monkeypatch):
    write_source(
        tmp_path / "sources", "ruff", strategy="folder", entry=str(write_files(tmp_path / "docs", PAGES)), optional=True
    )
    build(tmp_path / "sources", tmp_path / "out")
    monkeypatch.setenv(
        "ANYDOCS_RELEASE_URL", serve({f"/{f.name}": f.read_bytes() for f in (tmp_path / "out").iterdir()}).url
    )
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    assert chosen("ruff")["entry"] == "https://docs.astral.sh/ruff/llms.txt"
    assert cli("add", "ruff").exit_code == 0
    with agent() as docs:
        assert refs(docs.search("bananas"))[0] == "ruff/b"
    assert cli("remove", "ruff").exit_code == 0
    assert "ruff" not in cli("sources").stdout


def test_ordinary_folders_and_odd_names_all_keep_their_pages(tmp_path):
    names = ["it/notes.md", "hr/notes.md", "2024-01-15/notes.md", "2024-02-15/notes.md", "my\u00a0note.md"]
    assert "my note" in added(write_files(tmp_path, {name: f"# Budget\n\nFor {name}." for name in names}))
    assert len(refs(cli("search", "budget", "-s", "mine").stdout)) == 5


def test_a_login_page_is_neither_added_nor_taken_for_a_removal(serve):
    login = Response(status=302, headers={"Location": "/login"})
    site = serve(llms_site(numbered_pages(4)) | {"/login": '<html><input type="password"></html>', "/private/": login})
    assert "needs --header" in cli("add", f"{site.url}/private/").stderr
    added(f"{site.url}/docs/")
    site.routes |= {"/docs/page-0.md": login, "/docs/page-1.md": login}
    assert cli("update").exit_code == 2
    assert len(cli_json("pages", "mine")["pages"]) == 4


def test_feed_records_are_told_apart_by_id_or_query_and_an_empty_one_is_left_out(tmp_path):
    records = [{"id": n, "source": "wiki", "content": "Text" * n} for n in range(3)]
    records += [{"url": f"https://kb.example/article?id={n}", "text": "Text"} for n in (7, 8)]
    feed = write_files(tmp_path, {"feed": "\n".join(map(json.dumps, records))}) / "feed"
    assert list(added(feed)) == ["1", "2", "article/id-7", "article/id-8"]
