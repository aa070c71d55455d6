"""A limit on a whole exchange. httpx limits only each wait, so a peer that drips bytes could hold it for ever."""

import ssl
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import httpcore

T = TypeVar("T")
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@dataclass
class Allowance:
    """Time that several requests share, such as a page's redirects and retries."""

    seconds: float
    spent: float = 0

    @property
    def is_used_up(self) -> bool:
        return self.spent >= self.seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        """Meanwhile, this thread's network calls time out when the allowance ends."""
        started = time.monotonic()
        token = _deadline.set(started + self.seconds - self.spent)
        try:
            yield
        finally:
            _deadline.reset(token)
            self.spent += time.monotonic() - started


def in_time(call: Callable[[], T], discard: Callable[[T], None] = lambda _: None) -> T:
    """For a call that takes no timeout, such as a name lookup. Raises TimeoutError; a late result is discarded."""
    deadline = _deadline.get()
    if deadline is None:
        return call()
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return result.result(deadline - time.monotonic())
    except TimeoutError:
        result.add_done_callback(lambda late: None if late.exception() else discard(late.result()))
        raise


class DeadlineBackend(httpcore.SyncBackend):
    """Its connections obey a running Allowance. `wait_seconds` limits a wait with no timeout, such as SOCKS's."""

    def __init__(self, wait_seconds: float) -> None:
        self._wait_seconds = wait_seconds

    def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore.NetworkStream:
        connect = partial(super().connect_tcp, *arguments, **options)
        try:
            return _Stream(in_time(connect, lambda stream: stream.close()), self._wait_seconds)
        except TimeoutError as error:
            raise httpcore.ConnectTimeout from error


@dataclass
class _Stream(httpcore.NetworkStream):
    inner: httpcore.NetworkStream
    wait_seconds: float

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.inner.read(max_bytes, self._shortened(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.inner.write(buffer, self._shortened(timeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self.inner.start_tls(ssl_context, server_hostname, self._shortened(timeout)), self.wait_seconds)

    def close(self) -> None:
        self.inner.close()

    def get_extra_info(self, info: str) -> Any:
        return self.inner.get_extra_info(info)

    def _shortened(self, timeout: float | None) -> float:
        wait = timeout or self.wait_seconds
        if (deadline := _deadline.get()) is not None:
            wait = min(wait, deadline - time.monotonic())
        if wait <= 0:
            self.close()
            raise httpcore.ReadTimeout
        return wait
