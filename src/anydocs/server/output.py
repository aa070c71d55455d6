"""The server's side of stdout. The SDK's own goes to a thread and back twice a reply, which costs as much as a read."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import cast

import anyio

_DRAIN_SECONDS = 5  # at the end, for a client that has stopped reading


class _Output:
    """Writes in a thread of its own, so that a client that is slow to read does not stop us reading from it."""

    def __init__(self, descriptor: int) -> None:
        self.lines: SimpleQueue[str | None] = SimpleQueue()
        self.thread = threading.Thread(target=self._send, args=(descriptor,), name="stdout", daemon=True)

    async def write(self, line: str) -> None:
        self.lines.put(line)

    async def flush(self) -> None:
        """Each line is flushed as it is sent."""

    def _send(self, descriptor: int) -> None:
        with suppress(OSError), os.fdopen(descriptor, "wb") as wire:  # a client that has gone also ends stdin
            while (line := self.lines.get()) is not None:
                wire.write(line.encode())
                wire.flush()


@contextmanager
def protocol_output() -> Iterator[anyio.AsyncFile[str]]:
    """From now on, whatever else is printed goes to stderr, where it cannot pass for a message."""
    output = _Output(os.dup(sys.stdout.fileno()))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    output.thread.start()
    try:
        yield cast("anyio.AsyncFile[str]", output)
    finally:
        output.lines.put(None)
        output.thread.join(_DRAIN_SECONDS)
