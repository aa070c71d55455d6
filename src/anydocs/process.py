"""Starting another anydocs process, and ending this one."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

_cores = os.cpu_count() or 1


def usable_cores() -> int:
    return _cores


def keep_to_half_the_cores() -> None:
    """For a process whose work nobody waits for."""
    global _cores
    _cores = max(1, (os.cpu_count() or 1) // 2)


def module_command(module: str = "anydocs") -> list[str]:
    """-P: the working directory is the user's project, and nothing may be imported from it."""
    return [sys.executable, "-P", "-m", module]


def exit_now(status: int) -> NoReturn:
    """Without waiting for a download, a grep or the model's loading. No file is ever left half-written."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


def release_freed_memory() -> None:
    """glibc keeps what one thread has freed for that thread alone, until it is asked to give it back."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none
            trim(0)
