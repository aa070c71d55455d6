"""A web site on loopback whose routes a test can change while it runs."""

import hashlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TYPES = {"md": "text/markdown", "txt": "text/plain", "xml": "application/xml", "json": "application/json"}


@dataclass
class Response:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    status: int = 0


class Site:
    """A route is text, bytes, a Response, or a function of the handler that returns one or replies itself."""

    def __init__(self, routes=None, ssl_context=None):
        self.routes = dict(routes or {})
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if ssl_context:
            self._server.socket = ssl_context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if ssl_context else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        request = Request(unquote(urlsplit(self.path).path), {k.lower(): v for k, v in self.headers.items()})
        site.requests.append(request)
        route = site.routes.get(request.path, Response(status=404))
        if callable(route) and (route := route(self)) is None:
            return
        response = route if isinstance(route, Response) else Response(route)
        body = response.body.encode() if isinstance(response.body, str) else response.body
        kind = TYPES.get(request.path.rpartition(".")[2], "text/html")
        headers = {"Content-Type": f"{kind}; charset=utf-8", "ETag": f'"{hashlib.sha1(body).hexdigest()}"'}
        headers |= response.headers
        unchanged = response.status == 200 and self.headers["If-None-Match"] == headers["ETag"]
        request.status, body = (304, b"") if unchanged else (response.status, body)
        self.send_response(request.status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
