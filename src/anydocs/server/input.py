"""The server's side of stdin. The SDK's own hands each line's reading to a pool, there and back."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import anyio
from mcp.os.win32.utilities import rebind_std_handle_to_fd


def protocol_input() -> anyio.AsyncFile[str]:
    """From now on, whatever else reads stdin, such as a child process, finds it empty and cannot take a message."""
    descriptor = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    if sys.platform == "win32":
        rebind_std_handle_to_fd(sys.stdin.fileno())
    return cast("anyio.AsyncFile[str]", _lines(descriptor))


async def _lines(descriptor: int) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def receive() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError), os.fdopen(descriptor, encoding="utf-8", errors="replace") as wire:
                for line in wire:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=receive, name="stdin", daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line
