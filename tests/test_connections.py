"""Proxies, and the time limit of a page."""

import select
import socket
import socketserver
import threading
import time
from contextlib import closing, suppress

import httpx
import pytest
from support.product import cli, llms_site, numbered_pages, write_files
from support.site import Response

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.http import Fetcher
from anydocs.net import client as net_client
from anydocs.net.proxies import proxy_for


@pytest.fixture(autouse=True)
def _no_proxy_of_the_machine(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


class Socks(socketserver.BaseRequestHandler):
    """SOCKS 5, to loopback only."""

    def handle(self):
        client = self.request
        client.recv(16)
        client.sendall(b"\5\0")
        port = int.from_bytes(client.recv(300)[-2:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as site, suppress(OSError):
            client.sendall(b"\5\0\0\1" + bytes(6))
            while data := (ready := select.select([client, site], [], [])[0][0]).recv(65536):
                (site if ready is client else client).sendall(data)


@pytest.fixture
def socks():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.daemon_threads, server.ports = True, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
@pytest.mark.parametrize(("exceptions", "is_used"), [("fd00::/8,[::1]", True), ("::1, 127.0.0.0/8", False)])
def test_a_build_takes_a_socks_proxy(serve, socks, monkeypatch, scheme, exceptions, is_used):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{socks.server_address[1]}")
    monkeypatch.setenv("NO_PROXY", exceptions)
    result = cli("add", serve(llms_site(numbered_pages(2))).url + "/docs/llms.txt", "--no-vectors")
    assert result.exit_code == 0, result.output
    assert bool(socks.ports) == is_used


@pytest.mark.parametrize("proxy", ["socks4://me:hunter2@127.0.0.1:9", "http://me:hunter2@127.0.0.1:port"])
def test_an_unusable_proxy_fails_only_the_requests_that_need_it(serve, tmp_path, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    assert cli("add", write_files(tmp_path, {"a.md": "# A\n\nText."}), "--no-vectors").exit_code == 0
    with net_client.make_client() as client, pytest.raises(httpx.ProxyError, match="ALL_PROXY") as raised:
        client.get(serve().url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("rule", "covered", "other"),
    [
        ("fd00::/8", "[fd12::1]", "[fe80::1]"),
        ("[::1]", "[::1]:8080", "[::2]"),
        ("[::1]:8080", "[::1]:8080", "[::1]"),
        ("10.0.0.0/8", "10.2.3.4", "[::1]"),
        ("Corp.example", "docs.corp.example", "notcorp.example"),
        ("*.corp.example", "docs.corp.example", "example"),
        ("a.example, .b.example,,", "b.example", "c.example"),
        ("https://a.example:443/", "a.example", "a.example:8443"),
    ],
)
def test_the_exceptions_to_a_proxy(rule, covered, other):
    settings = {"https": "proxy.example:3128", "no": rule}
    assert proxy_for(httpx.URL(f"https://{covered}/"), settings) == ""
    assert proxy_for(httpx.URL(f"https://{other}/"), settings) == "http://proxy.example:3128"


def dripping(start, drop):
    def route(handler):
        handler.wfile.write(start)
        for _ in range(200):
            time.sleep(0.05)
            handler.wfile.write(drop)
        handler.close_connection = True

    return route


def slow_redirect(handler):
    time.sleep(0.2)
    return Response(status=302, headers={"Location": "/page"})


@pytest.mark.parametrize(
    "route",
    [
        dripping(b"HTTP/1.1 200 OK\r\n", b"X-Wait: 1\r\n"),
        dripping(b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
        dripping(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;", b"x"),
        dripping(b"HTTP/1.1 200 OK\r\n\r\n", b"x"),
        slow_redirect,
    ],
    ids=["headers", "interim replies", "chunk size", "body", "redirects"],
)
def test_no_phase_outlasts_the_limit_of_a_page(serve, monkeypatch, route):
    site = serve({"/page": route, "/quick": "# Quick"})
    with closing(Fetcher([site.url])) as fetcher:
        fetcher.get_page(f"{site.url}/quick")  # the slow page then reuses this connection
        monkeypatch.setattr(limits, "PAGE_SECONDS", 0.5)
        with pytest.raises(IngestError, match=r"did not end within 0\.5 seconds"):
            fetcher.get_page(f"{site.url}/page")
    assert site.paths.count("/page") <= 3
