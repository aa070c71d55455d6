"""The HTTP client that the builder and the downloader share."""

import ssl
from importlib.metadata import version

import httpx
import truststore

AGENT_NAME = "anydocs"
CONNECT_SECONDS = 10
READ_SECONDS = 20


def make_client(transport: httpx.BaseTransport | None = None) -> httpx.Client:
    """Trusts the system's certificates and follows the proxy variables. It follows no redirect unless asked to."""
    return httpx.Client(
        headers={"User-Agent": f"{AGENT_NAME}/{version('anydocs')} (documentation indexer)"},
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        timeout=httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS, pool=None),
        transport=transport,
    )


def describe(error: Exception) -> str:
    """httpx's timeouts often carry no text."""
    return "it timed out" if isinstance(error, httpx.TimeoutException) else str(error) or type(error).__name__
