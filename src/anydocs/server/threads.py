"""Running calls off the event loop, so that a slow one holds up no other.

Nothing tells beforehand which call will be slow, and going back through the loop takes longer than many a call. So the
loop waits for each call's thread directly, and goes on without it only once it has proved slow.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
QUICK_SECONDS = 0.02  # nearly all calls end sooner; it is the longest that one can hold the loop
_Job = tuple[Callable[[], Any], Future[Any]]


class Threads:
    """Not a ThreadPoolExecutor, which would hold up the exit and take turns among threads whose caches are cold."""

    def __init__(self) -> None:
        self._idle: list[SimpleQueue[_Job]] = []  # each thread's inbox, the last used on top

    async def run(self, work: Callable[[], T]) -> T:
        """If the caller is cancelled, the work runs on and its result is dropped."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        inbox = self._idle.pop() if self._idle else self._start_thread()
        inbox.put((work, future))
        try:
            future.exception(timeout=QUICK_SECONDS)
        except TimeoutError:
            return await asyncio.wrap_future(future)
        return future.result()

    def _start_thread(self) -> SimpleQueue[_Job]:
        inbox: SimpleQueue[_Job] = SimpleQueue()
        threading.Thread(target=self._serve, args=(inbox,), name="call", daemon=True).start()
        return inbox

    def _serve(self, inbox: SimpleQueue[_Job]) -> None:
        while True:
            self._do(*inbox.get())
            self._idle.append(inbox)

    @staticmethod
    def _do(work: Callable[[], Any], future: Future[Any]) -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # even a native library's panic must reach the caller
            future.set_exception(error)
