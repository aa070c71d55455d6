"""The HTTP client that the builder and the downloader share."""

import ssl
import threading
from importlib.metadata import version
from urllib.request import getproxies

import httpx
import truststore
from socksio import SOCKSError

from anydocs.net.deadlines import DeadlineBackend
from anydocs.net.proxies import proxy_for
from anydocs.net.url_secrets import redacted

AGENT_NAME = "anydocs"
CONNECT_SECONDS = 10
READ_SECONDS = 20


def make_client(transport: httpx.BaseTransport | None = None) -> httpx.Client:
    """Trusts the system's certificates and follows the proxy variables. It follows no redirect unless asked to."""
    return httpx.Client(
        headers={"User-Agent": f"{AGENT_NAME}/{version('anydocs')} (documentation indexer)"},
        timeout=httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS, pool=None),
        transport=transport or _Router(),
    )


def describe(error: Exception) -> str:
    """httpx's timeouts often carry no text."""
    if isinstance(error, httpx.TimeoutException):
        return "it timed out"
    return redacted(str(error)) or type(error).__name__


class _Router(httpx.BaseTransport):
    """Chooses the proxy for each request, so a setting can fail only a request that needs it."""

    def __init__(self) -> None:
        self._settings = getproxies()
        self._routes: dict[str, httpx.HTTPTransport] = {}  # by proxy; "" is the direct one
        self._opening = threading.Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url, self._settings)
        with self._opening:
            if proxy not in self._routes:
                self._routes[proxy] = _route(proxy)
        try:
            return self._routes[proxy].handle_request(request)
        except SOCKSError as error:  # httpx lets these through
            raise httpx.ProxyError(f"the SOCKS proxy's answer cannot be read: {error}") from error

    def close(self) -> None:
        for route in list(self._routes.values()):
            route.close()


def _route(proxy: str) -> httpx.HTTPTransport:
    try:
        route = httpx.HTTPTransport(verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), proxy=proxy or None)
    except (ValueError, httpx.InvalidURL):
        # The setting is not repeated, as it may hold a password.
        raise httpx.ProxyError(
            "the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not an http, https or socks5 URL"
        ) from None
    route._pool._network_backend = DeadlineBackend(READ_SECONDS)  # httpx does not pass this option on to httpcore
    return route
