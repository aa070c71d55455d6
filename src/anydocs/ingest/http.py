"""Fetching from a documentation site: politely, within limits, and with private headers kept to their origin."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import MAXYEAR
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from http import HTTPStatus
from itertools import islice
from typing import TypeVar

import httpx
from protego import Protego

from anydocs.catalog.spec import is_web_url
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.addresses import AddressGuard, Resolver, resolve
from anydocs.ingest.content import decode, is_html
from anydocs.ingest.variables import UrlVariables
from anydocs.net.client import AGENT_NAME, describe, make_client
from anydocs.net.deadlines import Allowance
from anydocs.net.url_secrets import redacted, without_secrets
from anydocs.text.page import NO_VALIDATORS, Validators

CONNECTIONS_PER_HOST = 8
ATTEMPTS = 3
BACKOFF_SECONDS = 0.5
MAX_RETRY_AFTER = 120  # seconds; a site that asks for more is not waited for
MAX_CRAWL_DELAY = 10  # seconds
PREFER_MARKDOWN = "text/markdown, text/html;q=0.9, */*;q=0.5"
_RETRIED = (408, 429, 500, 502, 503, 504)  # the statuses that may pass
_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_BYTES = 2**20  # RFC 9309 asks for at least 500 KiB
_GZIP_LAYERS = 2  # a .gz file may be compressed once more in transit
_QUEUED_AHEAD = CONNECTIONS_PER_HOST * 3  # so that one slow page does not leave the other connections idle

T = TypeVar("T")
R = TypeVar("R")


class ForbiddenError(IngestError):
    """robots.txt rules the URL out."""


@dataclass(frozen=True)
class Fetched:
    url: str  # where the redirects ended, less any secret that they added
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None
    asked: str = ""
    is_signed: bool = False  # the redirects added a secret

    @property
    def lasting_url(self) -> str:
        """What to ask for next time. A signature expires, and its URL is no use without it."""
        return self.asked if self.is_signed else self.url

    @property
    def media_type(self) -> str:
        return str(self.headers.get("Content-Type", "")).partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        return decode(self.body, self.charset, html=self.media_type == "text/html")

    @property
    def is_html(self) -> bool:
        return is_html(self.text, declared=self.media_type in ("text/html", "application/xhtml+xml"))

    @property
    def validators(self) -> Validators:
        return Validators(self.headers.get("ETag", ""), self.headers.get("Last-Modified", ""))


@dataclass
class _Host:
    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(CONNECTIONS_PER_HOST))
    turn: threading.Lock = field(default_factory=threading.Lock)
    reading_robots: threading.Lock = field(default_factory=threading.Lock)
    robots: Protego | IngestError | None = None
    not_before: float = 0
    delay: float = 0


class Fetcher:
    """Thread-safe. `named` are the URLs that the user gave; `headers` go only to the first one's origin.

    `environ` has the values of the variables that they name.
    """

    def __init__(
        self,
        named: Iterable[str] = (),
        *,
        headers: Mapping[str, str] | None = None,
        environ: Mapping[str, str] | None = None,
        offline: bool = False,
        transport: httpx.BaseTransport | None = None,
        resolver: Resolver = resolve,
    ) -> None:
        named = list(filter(is_web_url, named))
        urls = list(map(_parsed, named))
        self.variables = UrlVariables(named, environ or {})
        self._guard = AddressGuard([url.host for url in urls], resolver=resolver, offline=offline)
        self._private_headers = {origin_of(urls[0]): dict(headers or {})} if urls else {}
        self._client = make_client(transport)
        self._hosts: dict[str, _Host] = {}
        self._closed = threading.Event()
        self._users = 0
        self._counting = threading.Lock()

    def close(self) -> None:
        """Returns at once. Requests in flight stop, and the last of them closes the connections."""
        self._closed.set()
        with self._in_use():
            pass

    def get_page(self, url: str, validators: Validators = NO_VALIDATORS, *, accept: str = PREFER_MARKDOWN) -> Fetched:
        """Any status is a result. Raises IngestError when there is no whole response."""
        conditions = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
        headers = {"Accept": accept} | {name: value for name, value in conditions.items() if value and value.isascii()}
        return self._follow(url, headers, limits.PAGE_BYTES, limits.PAGE_SECONDS)

    def get_document(self, url: str) -> Fetched:
        """Like a page, but it may be as large as a listing."""
        try:
            return self._follow(url, {}, limits.LISTING_BYTES, limits.LISTING_SECONDS)
        except IngestError as error:
            raise IngestError(f"{redacted(url)} cannot be read: {error}") from error

    def get_listing(self, url: str) -> Fetched:
        """Raises IngestError for any status but 200."""
        fetched = self.get_document(url)
        if fetched.status != HTTPStatus.OK:
            raise IngestError(f"{redacted(url)} answered HTTP {fetched.status}")
        return fetched

    def announced_sitemaps(self, url: str) -> list[str]:
        return list(self._robots(_parsed(url)).sitemaps)

    def _follow(self, start: str, headers: dict[str, str], limit: int, seconds: int, *, robots: bool = True) -> Fetched:
        first = url = _parsed(self.variables.filled(start))
        allowance = Allowance(seconds)
        for _ in range(limits.REDIRECTS + 1):
            with allowance.running():
                self._guard.check(url.host)
            if robots and not self._robots(url).can_fetch(str(url), AGENT_NAME):
                raise ForbiddenError("robots.txt forbids it")
            fetched = self._retried(url, headers | self._private_headers.get(origin_of(url), {}), limit, allowance)
            if fetched.status not in _REDIRECTS or "Location" not in fetched.headers:
                end = self.variables.hidden(fetched.url)
                shown = end if url == first else without_secrets(end, wary=True)
                return replace(fetched, url=shown, asked=start, is_signed=shown != end)
            url = _parsed(fetched.headers["Location"], url)
        raise IngestError(f"it redirects more than {limits.REDIRECTS} times")

    def _retried(self, url: httpx.URL, headers: dict[str, str], limit: int, allowance: Allowance) -> Fetched:
        host = self._host(url)
        attempt = 0
        while True:
            attempt += 1
            pause = BACKOFF_SECONDS * attempt
            try:
                with host.slots, self._in_use():
                    self._wait_turn(host)
                    with allowance.running():  # waiting for a turn is not the page's time
                        fetched = self._once(url, headers, limit)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                if allowance.is_used_up:
                    raise IngestError(f"it did not end within {allowance.seconds} seconds") from error
                if attempt == ATTEMPTS or isinstance(error, httpx.ReadTimeout):
                    raise IngestError(self.variables.hidden(describe(error))) from error
            else:
                asked = _retry_after(fetched.headers.get("Retry-After", ""))
                if fetched.status not in _RETRIED or attempt == ATTEMPTS or asked > MAX_RETRY_AFTER:
                    return fetched
                if asked:  # the whole host is asked to wait, not this one page
                    host.not_before = max(host.not_before, time.monotonic() + asked)
                    pause = 0
            self._closed.wait(pause)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._counting:
            self._users += 1
        try:
            yield
        finally:
            with self._counting:
                self._users -= 1
                if self._closed.is_set() and not self._users:
                    self._client.close()

    def _wait_turn(self, host: _Host) -> None:
        with host.turn:
            while (wait := host.not_before - time.monotonic()) > 0 and not self._closed.wait(wait):
                pass
            host.not_before = max(host.not_before, time.monotonic() + host.delay)
        if self._closed.is_set():
            raise IngestError("the build was stopped")

    def _once(self, url: httpx.URL, headers: dict[str, str], limit: int) -> Fetched:
        extensions = {"trace": self._guard.watcher(url.raw_host.decode())}
        with self._client.stream(
            "GET", url, headers=headers | {"Accept-Encoding": "gzip"}, extensions=extensions
        ) as reply:
            body = bytearray()
            # Raw, and unpacked below within the limit: httpx's decoders set none.
            for chunk in [reply.content] if reply.is_stream_consumed else reply.iter_raw():
                body += chunk
                if len(body) > limit:
                    raise limits.too_large(limit)
                if self._closed.is_set():
                    raise IngestError("the build was stopped")
        data = bytes(body)
        for _ in range(_GZIP_LAYERS):
            data = limits.unzipped(data, limit)
        data = self.variables.hidden_in_body(data)
        return Fetched(str(url), reply.status_code, reply.headers, data, reply.charset_encoding)

    def _robots(self, url: httpx.URL) -> Protego:
        """RFC 9309: a 4xx permits everything; a 5xx or no answer permits nothing."""
        host = self._host(url)
        with host.reading_robots:
            if host.robots is None:
                address = f"{origin_of(url)}/robots.txt"
                try:
                    fetched = self._follow(address, {}, _ROBOTS_BYTES, limits.PAGE_SECONDS, robots=False)
                    if fetched.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                        raise IngestError(f"HTTP {fetched.status}")
                    host.robots = Protego.parse(fetched.text if fetched.status == HTTPStatus.OK else "")
                    host.delay = min(host.robots.crawl_delay(AGENT_NAME) or 0, MAX_CRAWL_DELAY)
                except IngestError as error:
                    host.robots = IngestError(f"{address} gave no answer ({error})")
        if isinstance(host.robots, IngestError):
            raise IngestError(str(host.robots))
        return host.robots

    def _host(self, url: httpx.URL) -> _Host:
        return self._hosts.get(origin_of(url)) or self._hosts.setdefault(origin_of(url), _Host())


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In order, and never far ahead of the consumer, so that memory stays flat and stopping early is quick."""
    remaining = iter(items)
    pool = ThreadPoolExecutor(CONNECTIONS_PER_HOST)
    try:
        ahead = [pool.submit(work, item) for item in islice(remaining, _QUEUED_AHEAD)]
        while ahead:
            result = ahead.pop(0).result()
            ahead += [pool.submit(work, item) for item in islice(remaining, 1)]
            yield result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _parsed(url: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        parsed = base.join(url) if base else httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed.copy_with(fragment=None, userinfo=b"") if parsed.fragment or parsed.userinfo else parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise IngestError(f"{redacted(url)[:200]!r} is not an http or https URL")


def origin_of(url: httpx.URL | str) -> str:
    url = _parsed(url) if isinstance(url, str) else url
    return f"{url.scheme}://{url.netloc.decode()}"


def _retry_after(value: str) -> float:
    if value.strip().isdecimal():
        return float(value)
    date = parsedate_tz(value)
    if date is None:
        return 0
    year, *_ = date
    return max(0, mktime_tz(date) - time.time()) if year <= MAXYEAR else 0
