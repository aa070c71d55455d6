"""The client, against servers that behave as GitHub does: each file redirects to another origin."""

import json
import os
import shutil
import sqlite3
import ssl
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme
from support.product import (
    agent,
    build,
    cli,
    copied_checkout,
    eventually,
    llms_site,
    manifest,
    numbered_pages,
    refs,
    request,
    running,
    write_source,
)
from support.site import Response

from anydocs.api.library import Library
from anydocs.catalog import recipes
from anydocs.index.connections import read_only_uri
from anydocs.release import origin
from anydocs.settings import Settings
from anydocs.sync import commands

LATEST = "/team/docs/releases/latest/download/"
API = "/api/v3/repos/team/docs/releases"
INDEX_TAG = "index-2030-02-01-042300"


class Hub:
    def __init__(self, serve, folder):
        self.front, self.files, self.site = serve(), serve(), serve()
        self.folder = folder
        for name in ("one", "two"):
            write_source(folder / "sources", name, strategy="llms-txt", entry=f"{self.site.url}/{name}/llms.txt")
        self.site.routes = llms_site(numbered_pages(3), "/one/") | llms_site(numbered_pages(2), "/two/")
        self.publish()

    def publish(self, out=None):
        if out is None:
            out = self.folder / "out"
            assert build(self.folder / "sources", out).exit_code == 0
        self.files.routes = {f"/{file.name}": file.read_bytes() for file in out.iterdir() if file.suffix != ".db"}
        self.front.routes = {
            LATEST + path[1:]: Response(status=302, headers={"Location": self.files.url + path})
            for path in self.files.routes
        }

    def publish_code(self, *, count=1, token=None):
        """Releases of code come after the index's, which moves to its own tag. With a token, all is private."""
        moved = {path.removeprefix(LATEST): response for path, response in self.front.routes.items()}
        assets = [{"id": n, "name": name} for n, name in enumerate(moved)]
        other = [{"id": 99, "name": "manifest.json"}]
        releases = [{"tag_name": f"v{n}", "assets": []} for n in range(count)] + [
            {"tag_name": "index-2030-03-01-042300", "assets": other, "draft": True},
            {"tag_name": "index-2030-01-01-042300", "assets": other},
            {"tag_name": INDEX_TAG, "assets": assets},
        ]

        def listing(handler):
            query = {name: int(value) for name, value in parse_qsl(urlsplit(handler.path).query)}
            return json.dumps(releases[(query["page"] - 1) * query["per_page"] :][: query["per_page"]])

        def private(route):
            def answer(handler):
                if handler.headers["Authorization"] != f"Bearer {token}":
                    return Response(status=404)
                return route(handler) if callable(route) else route

            return answer

        routes = {API: listing, f"{API}/latest": json.dumps(releases[0])}
        if token:
            routes |= {f"{API}/assets/{n}": response for n, response in enumerate(moved.values())}
            self.front.routes = {path: private(route) for path, route in routes.items()}
        else:
            folder = f"/team/docs/releases/download/{INDEX_TAG}/"
            self.front.routes = routes | {folder + name: response for name, response in moved.items()}

    def publish_change(self):
        """Returns the path of the changed source's new file."""
        self.site.routes |= llms_site(
            {"page-0": "# Page 0\n\nNow about zebras.\n", "page-1": numbered_pages(2)["page-1"]}, "/one/"
        )
        self.publish()
        return "/" + manifest(self.folder / "out")["one"]["file"]


@pytest.fixture
def hub(serve, tmp_path, monkeypatch):
    made = Hub(serve, tmp_path)
    monkeypatch.setenv("ANYDOCS_RELEASE_URL", made.front.url + LATEST)
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    return made


def serves_the_old_index():
    return "one/page-2" in cli("search", "topic2", "-s", "one", offline=1).stdout


def test_a_first_run_fetches_only_its_scope_and_the_next_needs_no_network(hub):
    with agent(sources="one") as docs:
        assert refs(docs.search("topic2"))[0] == "one/page-2"
    assert [path.split("-")[0] for path in hub.files.paths] == ["/manifest.json", "/one"]
    hub.front.requests.clear()
    with agent(sources="one") as docs:
        assert refs(docs.search("topic2"))[0] == "one/page-2"
    assert hub.front.paths == []


def test_with_nothing_configured_the_release_decides_the_sources(hub):
    with agent() as docs:
        assert refs(docs.search("topic2"))[0] == "one/page-2"
        assert docs.tools()["search_docs"].input_schema["properties"]["source"]["enum"] == ["one", "two"]


def test_the_model_comes_with_the_release(hub, vector_index):
    hub.publish(vector_index)
    with agent(sources="bolt") as docs:
        assert refs(docs.search("biggest attachment size"))[0] == "bolt/v2/limits#uploads"


def test_a_stalled_host_delays_neither_the_handshake_nor_the_exit(hub):
    released = threading.Event()
    hub.front.routes[LATEST + "manifest.json"] = lambda handler: released.wait(60) and None
    with running(sources="codex") as server:
        request(server, "initialize")
        request(server, "tools/list")
        result = request(server, "tools/call", name="search_docs", arguments={"query": "hooks"})
        assert result["isError"]
        assert "not here yet. The download is waiting for the release's host." in result["content"][0]["text"]
        server.stdin.close()
        assert server.wait(timeout=5) == 0  # long before the download would time out
    released.set()


def cut_off(data):
    return Response(data[: len(data) // 2], headers={"Content-Length": str(len(data)), "Connection": "close"})


@pytest.mark.parametrize(
    "damage", [cut_off, lambda data: data[::-1], lambda data: data + b"x", lambda data: Response(status=404)]
)
def test_a_bad_download_leaves_the_old_index_serving(hub, home, damage):
    assert cli("update").exit_code == 0
    path = hub.publish_change()
    good, hub.files.routes[path] = hub.files.routes[path], damage(hub.files.routes[path])
    assert cli("update").exit_code == 2
    assert serves_the_old_index()
    assert not list(home.rglob("*.part"))
    hub.files.routes[path] = good
    assert "one: 2 pages (0 new, 1 changed, 1 removed)" in cli("update").stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda values: values | {"format": 99}, "The code and the release differ"),
        (lambda values: values | {"sources": {"one": values["sources"]["one"] | {"file": "../x"}}}, "'../x'"),
        (lambda values: values | {"sources": {"../x": values["sources"]["one"]}}, "'../x'"),
        (lambda values: values | {"sources": {"one": values["sources"]["one"] | {"title": 7}}}, "title is 7"),
        (
            lambda values: values | {"sources": {"one": values["sources"]["one"] | {"unpacked_size": 9}}},
            "does not unpack",
        ),
        (lambda values: [], "not a valid manifest"),
    ],
)
def test_a_bad_manifest_leaves_the_old_index_serving(hub, change, cause):
    cli("update")
    hub.publish_change()
    hub.files.routes["/manifest.json"] = json.dumps(change(json.loads(hub.files.routes["/manifest.json"])))
    assert cause in cli("update").stderr
    assert serves_the_old_index()


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size stands in for a full disk")
def test_a_full_disk_leaves_the_old_index_serving(hub):
    cli("update")
    hub.publish_change()
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); import anydocs.__main__"
    with running("update", command=[sys.executable, "-B", "-c", limited]) as process:
        assert "The cache cannot be written" in process.communicate(timeout=60)[1]
    assert serves_the_old_index()


@pytest.mark.parametrize("step", range(4))
def test_a_kill_at_any_rename_leaves_the_old_index_serving(hub, home, step):
    cli("update")
    hub.publish_change()
    dying = (
        f"import os, sys; left = iter(range({step}, -1, -1))\n"
        "sys.addaudithook(lambda event, _: event == 'os.rename' and not next(left) and os._exit(9))\n"
        "import anydocs.__main__"
    )
    with running("update", command=[sys.executable, "-B", "-c", dying]) as process:
        assert process.wait(timeout=60) == 9
    assert serves_the_old_index()
    assert cli("update").exit_code == 0
    assert "zebras" in cli("read", "one/page-0").stdout


def test_when_latest_moves_midway_the_manifest_is_fetched_again(hub):
    stale = iter([hub.files.routes["/manifest.json"]])
    hub.publish_change()
    fresh = hub.files.routes["/manifest.json"]
    hub.files.routes["/manifest.json"] = lambda handler: next(stale, fresh)
    assert cli("update").exit_code == 0
    assert "zebras" in cli("read", "one/page-0").stdout


def test_a_private_release_is_read_through_the_api_and_the_token_stays_at_its_origin(hub):
    api = "/api/v3/repos/team/docs/releases/"
    assets = dict(enumerate(hub.front.routes.items()))
    listing = json.dumps({"assets": [{"id": n, "name": path.removeprefix(LATEST)} for n, (path, _) in assets.items()]})

    def private(response):
        return lambda handler: response if handler.headers["Authorization"] == "Bearer t0ken" else Response(status=404)

    hub.front.routes = {f"{api}assets/{n}": private(moved) for n, (_, moved) in assets.items()} | {
        f"{api}latest": private(listing)
    }
    assert cli("update").exit_code == 2
    assert cli("update", github_token="t0ken").exit_code == 0
    assert serves_the_old_index()
    assert not any("authorization" in seen.headers for seen in hub.files.requests)


def test_eight_servers_on_one_empty_cache_download_each_file_once(hub):
    def ask(_):
        with agent(sources="one,two") as docs:
            return refs(docs.search("topic2", source="one"))[0]

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(ask, range(8))) == {"one/page-2"}
    assert set(Counter(hub.files.paths).values()) == {1}


def test_a_running_server_serves_a_new_release_and_drops_a_removed_page(hub):
    with agent(sync="1s") as docs:
        assert "topic2" in docs.read("one/page-2")
        hub.publish_change()
        eventually(lambda: "zebras" in docs.read("one/page-0"))
        assert "no page" in docs.error("read_doc", path="one/page-2")


def test_refresh_index_counts_what_changed(hub):
    with agent(tools="refresh_index", sync="manual") as docs:
        docs.search("topic2")
        hub.publish_change()
        assert docs.call("refresh_index") == "one: 2 pages (0 new, 1 changed, 1 removed)\ntwo: 2 pages (up to date)"
        assert "two: 2 pages (0 new, 0 changed, 0 removed)" in docs.call("refresh_index", force=True)


@pytest.mark.parametrize(
    ("environ", "age", "due"),
    [
        ({}, 60, False),
        ({}, 4000, True),
        ({"sync": "manual"}, 10**6, False),
        ({"sync": "6h"}, 4000, False),
        ({"offline": 1}, 10**6, False),
    ],
)
def test_when_a_refresh_is_due(hub, home, environ, age, due):
    cli("update")
    os.utime(next(home.rglob("manifest.json")), (time.time() - age,) * 2)
    hub.front.requests.clear()
    cli("update", "--if-due", **environ)
    assert bool(hub.front.paths) == due


def test_offline_with_an_empty_cache_says_so_and_asks_nobody(hub):
    with agent(offline=1) as docs:
        assert "ANYDOCS_OFFLINE is set" in docs.error("search_docs", query="hooks")
    assert hub.front.paths == []


def test_a_damaged_cached_index_is_fetched_again(hub, home):
    cli("update")
    file = next(home.rglob("one-*.db"))
    file.write_bytes(bytes(file.stat().st_size))
    assert "cannot be read" in cli("search", "topic2", "-s", "one").stderr
    assert "one/page-2" in cli("search", "topic2", "-s", "one").stdout


def test_old_files_go_after_a_week(hub, home):
    cli("update")
    old = next(home.rglob("one-*.db"))
    hub.publish_change()
    cli("update")
    assert old.exists()
    os.utime(old, (time.time() - 8 * 86400,) * 2)
    cli("update")
    assert not old.exists()


def test_a_release_url_with_a_query_is_refused_and_not_shown(hub, tmp_path):
    url = f"{hub.files.url}/?sig=hunter2"
    for result in (cli("update", release_url=url), build(hub.folder / "sources", tmp_path / "next", "--previous", url)):
        assert "must be a folder" in result.stderr
        assert "hunter2" not in result.output
    assert hub.files.paths == []


def test_a_proxy_is_used(hub, serve, monkeypatch):
    asked = []
    proxy = serve(
        {
            path: lambda h, data=data: asked.append(urlsplit(h.path).hostname) or data
            for path, data in hub.files.routes.items()
        }
    )
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)
    assert cli("update", release_url=hub.files.url).exit_code == 0
    assert (len(asked), hub.files.paths) == (3, [])


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's store is not a file")
def test_a_company_certificate_authority_is_trusted(hub, serve, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    secure = serve(hub.files.routes, ssl_context=context)
    assert "CERTIFICATE_VERIFY_FAILED" in cli("update", release_url=secure.url).stderr
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert cli("update", release_url=secure.url).exit_code == 0


@pytest.mark.parametrize(
    "remote",
    ["https://user:pw@github.com/team/docs.git", "git@github.com:team/docs.git", "ssh://git@github.com/team/docs"],
)
def test_the_release_url_comes_from_the_repository(remote):
    assert origin.github_release(remote) == "https://github.com" + LATEST
    assert origin.github_release("https://example.org/github.com/team/docs") is None


@pytest.fixture
def default_hub(hub, monkeypatch, request):
    """The hub as the repository that anydocs came from, with its two sources as the catalogue."""
    monkeypatch.delenv("ANYDOCS_RELEASE_URL")
    monkeypatch.setattr(origin, "repository_url", lambda: "the repository")
    monkeypatch.setattr(origin, "github_release", lambda repository: hub.front.url + LATEST)
    monkeypatch.setattr(recipes, "packaged", lambda name: hub.folder / "sources")
    recipes.catalogue.cache_clear()
    request.addfinalizer(recipes.catalogue.cache_clear)
    hub.site.requests.clear()
    return hub


def test_with_no_release_the_sources_are_built_here_until_one_appears(default_hub, home, model, monkeypatch):
    # The process that a command leaves behind would not share this one's stand-in for the repository.
    monkeypatch.setattr(commands, "module_command", lambda: [sys.executable, "-c", ""])
    hub = default_hub
    shutil.copytree(model, home / "cache" / "model")
    hub.front.routes = {API: "[]"}
    assert "one/page-2" in cli("search", "topic2", "-s", "one").stdout
    cli("update", "--if-due", "one")
    held = Library(Settings.from_environ()).scope()["one"]
    assert (held.key.origin, held.summary.vectors) == ("local", True)
    hub.publish_change()
    assert cli("update").exit_code == 0
    assert "zebras" in cli("read", "one/page-0").stdout


@pytest.mark.parametrize(("count", "token"), [(1, ""), (45, ""), (1, "t0ken")])
def test_when_code_is_the_latest_release_the_newest_index_is_read(default_hub, count, token):
    default_hub.publish_code(count=count, token=token)
    for source in ("one", "two"):  # the second comes by a manifest that is already cached
        assert f"{source}/page-1" in cli("search", "topic1", "-s", source, github_token=token).stdout
    assert default_hub.site.paths == []
    assert not any("authorization" in seen.headers for seen in default_hub.files.requests)


@pytest.mark.parametrize(
    ("listing", "token", "step"),
    [
        (Response(status=404), "", "set ANYDOCS_GITHUB_TOKEN"),
        (Response(status=404), "wrong", "Check that ANYDOCS_GITHUB_TOKEN may read"),
        (Response(status=403), "", "Try later"),
        ("<html>Sign in</html>", "", "did not describe a release"),
        ('[{"tag_name": "v1", "assets": []}]', "", "run the `index` workflow"),
    ],
)
def test_a_release_that_is_not_found_gives_the_next_step_and_no_crawl(default_hub, listing, token, step):
    default_hub.front.routes = {API: listing}
    for words in (["search", "topic2", "-s", "one"], ["update"]):
        result = cli(*words, github_token=token)
        assert result.exit_code == 2
        assert step in " ".join(result.stderr.split())
    assert default_hub.site.paths == []


@pytest.mark.parametrize(
    "source",
    [
        {"source": "github", "repo": "team/docs"},
        {"source": "git", "url": "git@github.com:team/docs.git"},
        {"source": "directory"},
        "a form that is not known",
    ],
)
def test_the_plugins_copy_finds_its_marketplaces_release(tmp_path, monkeypatch, source):
    plugins = tmp_path / "plugins"
    copy = copied_checkout(plugins / "cache" / "ours" / "anydocs" / "6ca2d1f6e373")
    clone = plugins / "marketplaces" / "ours"
    if "github" not in str(source):
        subprocess.run(["git", "init", "-q", clone], check=True)
        subprocess.run(["git", "-C", clone, "remote", "add", "origin", "https://github.com/team/docs"], check=True)
    known = {
        "other": {"source": {"source": "github", "repo": "other/plugins"}},
        "ours": {"source": source, "installLocation": str(clone)},
    }
    (plugins / "known_marketplaces.json").write_text(json.dumps(known), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(copy / "src"))
    with running("doctor", release_url="", offline=1, sources="anydocs") as process:
        assert "https://github.com" + LATEST in process.communicate(timeout=60)[0]


@pytest.mark.parametrize("redirected", [False, True])
def test_offline_a_previous_release_on_another_machine_is_not_asked(hub, serve, tmp_path, monkeypatch, redirected):
    proxy = serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("ANYDOCS_OFFLINE", "1")
    elsewhere = "http://releases.invalid/"
    near = serve({"/manifest.json": Response(status=302, headers={"Location": elsewhere})})
    result = build(hub.folder / "sources", tmp_path / "next", "--previous", near.url if redirected else elsewhere)
    assert "ANYDOCS_OFFLINE is set, and releases.invalid is not this machine" in result.stderr
    assert proxy.paths == []


@pytest.fixture
def open_indexes(monkeypatch):
    """As on Windows while a server runs: an index file that exists can be neither replaced nor deleted."""
    replace, unlink = Path.replace, Path.unlink

    def refusing(draft, file):
        if file.suffix == ".db" and file.exists():
            raise PermissionError(13, "Access is denied")
        return replace(draft, file)

    def refusing_unlink(file, **options):
        if file.suffix == ".db":
            raise PermissionError(13, "Access is denied")
        return unlink(file, **options)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(Path, "unlink", refusing_unlink)


def test_a_forced_download_works_while_the_index_is_open(hub, open_indexes):
    cli("update")
    assert cli("update", "--force").exit_code == 0
    assert serves_the_old_index()


def test_a_damaged_index_that_is_open_is_not_passed_as_sound(hub, home, open_indexes):
    cli("update")
    file = next(home.rglob("one-*.db"))
    file.write_bytes(bytes(file.stat().st_size))
    assert "open in another program" in cli("update", "--force").stderr


@pytest.mark.parametrize("new_etag", [False, True])
def test_a_forced_build_works_while_the_index_is_open(hub, open_indexes, new_etag):
    if new_etag:  # the same text, but not the same file
        hub.site.routes["/one/page-0.md"] = Response(hub.site.routes["/one/page-0.md"], headers={"ETag": '"new"'})
    assert build(hub.folder / "sources", hub.folder / "out", "--force").exit_code == 0
    assert "one/page-2" in cli("search", "topic2", index=hub.folder / "out").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="only elsewhere is //tmp/x a local file")
def test_sqlite_opens_a_network_path(tmp_path):
    file = tmp_path / "50% of #1?.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("pragma user_version = 7")
    on_a_share = PureWindowsPath(f"/{file}")
    assert on_a_share.drive.startswith("\\\\")
    with closing(sqlite3.connect(read_only_uri(on_a_share), uri=True)) as db:
        assert db.execute("pragma user_version").fetchone() == (7,)


def test_a_drive_letter_follows_an_empty_host():
    assert read_only_uri(PureWindowsPath(r"C:\My docs\a.db")).startswith("file:///C:/My%20docs/a.db?")
