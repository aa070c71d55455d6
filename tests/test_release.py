"""The client, against servers that behave as GitHub does: each file redirects to another origin."""

import json
import os
import shutil
import ssl
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import trustme
from support.product import (
    agent,
    build,
    cli,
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

from anydocs.library import refresh, stock
from anydocs.library.library import Library
from anydocs.release import origin
from anydocs.settings import Settings

LATEST = "/team/docs/releases/latest/download/"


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


def test_with_no_release_the_sources_are_built_here_until_one_appears(hub, home, model, monkeypatch, request):
    shutil.copytree(model, home / "cache" / "model")
    monkeypatch.delenv("ANYDOCS_RELEASE_URL")
    monkeypatch.setattr(origin, "repository_url", lambda: "the repository")
    monkeypatch.setattr(origin, "github_release", lambda repository: hub.front.url + LATEST)
    for module in (stock, refresh):
        monkeypatch.setattr(module, "packaged", lambda name: hub.folder / "sources")
    stock.catalogue.cache_clear()
    request.addfinalizer(stock.catalogue.cache_clear)
    hub.front.routes.clear()
    assert "one/page-2" in cli("search", "topic2", "-s", "one").stdout
    held = Library(Settings.from_environ()).scope()["one"]
    assert (held.origin, held.summary.vectors) == (stock.LOCAL, True)
    hub.publish_change()
    assert cli("update").exit_code == 0
    assert "zebras" in cli("read", "one/page-0").stdout
