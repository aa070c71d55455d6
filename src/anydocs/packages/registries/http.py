"""Requests to a registry. Its credentials go to its own origin and nowhere else, redirects included."""

import base64
from dataclasses import dataclass, field

import httpx

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.net.client import describe
from anydocs.net.deadlines import Allowance

_ARCHIVE_SUFFIXES = (".whl", ".tar.gz", ".tgz", ".zip", ".tar.bz2")


class MissingError(IngestError):
    """The registry answered, and does not have the package or the version."""


@dataclass(frozen=True)
class Registry:
    url: httpx.URL  # without credentials, and ending in a slash
    authorization: str = field(default="", repr=False)

    @classmethod
    def at(cls, written: str, authorization: str = "") -> "Registry":
        """Credentials in the URL win. Raises IngestError, without the URL, which may hold a password."""
        url = web_url(written)
        if url is None:
            raise IngestError("a registry in your pip, uv or npm settings is not an http or https URL")
        if url.userinfo:
            authorization = basic(url.username, url.password)
        path = url.raw_path.partition(b"?")[0].rstrip(b"/") + b"/"
        return cls(url.copy_with(username="", password="", raw_path=path, fragment=None), authorization)

    @property
    def host(self) -> str:
        """For messages. Some registries have a token in their path, so that is never shown."""
        return self.url.netloc.decode()

    def shares_origin(self, url: httpx.URL) -> bool:
        return (url.scheme, url.host, url.port) == (self.url.scheme, self.url.host, self.url.port)

    def serves(self, url: httpx.URL) -> bool:
        """Whether a lock file's URL means this registry. Archives are often kept beside the index, not below it."""
        if not self.shares_origin(url):
            return False
        return f"{url.path}/".startswith(self.url.path) or url.path.endswith(_ARCHIVE_SUFFIXES)


@dataclass(frozen=True)
class Reply:
    body: bytes
    url: str
    content_type: str


def web_url(written: str) -> httpx.URL | None:
    try:
        url = httpx.URL(written.strip())
        return url if url.scheme in ("http", "https") and url.host else None
    except (httpx.InvalidURL, ValueError):
        return None


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class PrivateError(IngestError):
    """The project takes the package from a registry that is not the user's."""


def private_error(written: str) -> PrivateError:
    url = web_url(written)
    where = url.netloc.decode()[:100] if url else "a place"
    return PrivateError(
        f"the project takes it from {where}, which is not a registry in your own pip, uv or npm settings, "
        "so it was not asked for anywhere. Install it, or add that registry to your user-level settings"
    )


def get(client: httpx.Client, registry: Registry, url: str, *, limit: int, accept: str = "*/*") -> Reply:
    """Raises MissingError for 404 and 410, and IngestError for any other failure."""
    try:
        with Allowance(limits.LISTING_SECONDS).running():
            return _follow(client, registry, url, limit, accept)
    except httpx.LocalProtocolError:  # its text would quote the header
        raise IngestError(f"your credentials for {registry.host} have characters that cannot be sent") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise IngestError(f"the registry at {registry.host} could not be reached: {describe(error)}") from error


def _follow(client: httpx.Client, registry: Registry, written: str, limit: int, accept: str) -> Reply:
    for _ in range(limits.REDIRECTS + 1):
        url = web_url(written)
        if url is None:
            raise IngestError(f"the registry at {registry.host} points to something that is not an http or https URL")
        headers = {"Accept": accept, "Accept-Encoding": "gzip"}
        if url.path.endswith(_ARCHIVE_SUFFIXES):
            headers["Accept-Encoding"] = "identity"
        if registry.authorization and registry.shares_origin(url):
            headers["Authorization"] = registry.authorization
        with client.stream("GET", url, headers=headers) as response:
            if response.has_redirect_location:
                written = str(url.join(response.headers["Location"]))
                continue
            _check_status(registry, response.status_code)
            return Reply(_body(response, limit), str(url), response.headers.get("Content-Type", ""))
    raise IngestError(f"the registry at {registry.host} redirected more than {limits.REDIRECTS} times")


def _check_status(registry: Registry, status: int) -> None:
    if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE, httpx.codes.METHOD_NOT_ALLOWED):
        raise MissingError(f"the registry at {registry.host} does not have it")
    if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
        cause = "it refused your credentials" if registry.authorization else "your settings have no credentials for it"
        raise IngestError(f"the registry at {registry.host} answered HTTP {status}: {cause}")
    if status != httpx.codes.OK:
        raise IngestError(f"the registry at {registry.host} answered HTTP {status}")


def _body(response: httpx.Response, limit: int) -> bytes:
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise limits.too_large(limit)
    chunks: list[bytes] = []
    size = 0
    for chunk in response.iter_raw():
        size += len(chunk)
        if size > limit:
            raise limits.too_large(limit)
        chunks.append(chunk)
    body = b"".join(chunks)
    # Some servers label a .tar.gz as gzip-encoded, and its hash is that of the packed bytes.
    is_encoded = "gzip" in response.headers.get("Content-Encoding", "")
    return (
        limits.unzipped(body, limit) if is_encoded and response.request.headers["Accept-Encoding"] == "gzip" else body
    )
