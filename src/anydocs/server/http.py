"""Streamable HTTP, stateless, so that replicas can stand behind any load balancer."""

import hmac
import ipaddress
import socket
import sys
from collections.abc import Sequence

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from anydocs.api.docs import Docs
from anydocs.api.library import Library
from anydocs.errors import ConfigError
from anydocs.server.app import make_server
from anydocs.settings import Settings

MAX_REQUEST_BYTES = 2 * 2**20
HEALTH = "/health"
_WAITING_CONNECTIONS = 1024
_SHUTDOWN_SECONDS = 2
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def serve_http(settings: Settings, *, host: str, port: int, token: str | None, allowed_hosts: Sequence[str]) -> None:
    """Raises ConfigError rather than serve another machine without a token."""
    if not _is_loopback(host) and not (token and allowed_hosts):
        raise ConfigError(
            f"--host {host!r} is reachable from other machines, so it needs both a token (--token or ANYDOCS_TOKEN) "
            "and the name that clients use (--allowed-host)."
        )
    if allowed_hosts and not token:
        raise ConfigError(
            "--allowed-host lets in other machines through a proxy, so it needs a token (--token or ANYDOCS_TOKEN)."
        )
    library = Library(settings, shared=bool(allowed_hosts), long_lived=True)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_WAITING_CONNECTIONS
        )
    except OSError as error:
        raise ConfigError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    docs = Docs.over(library, background=True)

    async def health(request: Request) -> JSONResponse:
        ready = sum(source.ready for source in docs.scope().values())
        return JSONResponse({"status": "ok" if ready else "starting", "sources": ready}, 200 if ready else 503)

    own_name = f"[{host}]" if ":" in host else host
    names = [*_LOOPBACK_NAMES, *allowed_hosts]
    if _is_loopback(host):
        names.append(own_name)
    hosts = [form for name in names for form in (name, f"{name}:*")]
    app = make_server(docs, settings, over_http=True).streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        transport_security=TransportSecuritySettings(
            allowed_hosts=hosts,
            allowed_origins=[f"{scheme}://{name}" for scheme in ("http", "https") for name in hosts],
        ),
        custom_starlette_routes=[Route(HEALTH, health)],
    )
    print(f"anydocs is serving http://{own_name}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        _guarded(app, token) if token else app, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
    )
    uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """The SDK's own check is OAuth's, and would send clients looking for an authorization server."""

    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == HEALTH:
            await app(scope, receive, send)
            return
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode("latin-1"), token.encode()):
            await app(scope, receive, send)
            return
        refusal = JSONResponse({"error": "A valid bearer token is required."}, 401, {"WWW-Authenticate": "Bearer"})
        await refusal(scope, receive, send)

    return check


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
