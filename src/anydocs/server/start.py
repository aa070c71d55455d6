"""Starting a server. The SDK's import is most of the time, so downloads and the model get going beside it."""

import gc
import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from anydocs.errors import AnydocsError
from anydocs.library.library import Library
from anydocs.library.refresh import Refresher
from anydocs.settings import Settings


def serve_stdio(settings: Settings) -> NoReturn:
    gc.disable()  # importing makes many objects and frees none
    refresher = started(Library(settings))
    import anyio
    from mcp.server import NotificationOptions
    from mcp.server.stdio import stdio_server

    from anydocs.server.app import make_server

    async def run() -> None:
        server = make_server(refresher, announces_changes=True)
        async with stdio_server() as (reader, writer):
            gc.freeze()
            gc.enable()
            await server.run(reader, writer, server.create_initialization_options(NotificationOptions(tools_changed=True)))

    with suppress(KeyboardInterrupt):
        anyio.run(run)
    # Nothing is ever half-written, so a download or a grep need not be waited for.
    sys.stderr.flush()
    os._exit(0)


def started(library: Library) -> Refresher:
    refresher = Refresher(library)
    refresher.start()
    if sys.platform == "win32":
        # Loading numpy's or onnxruntime's DLLs while another thread reads stdin can deadlock there.
        from anydocs import embedding

        for name in ("numpy", "rapidfuzz", "regex", *("onnxruntime", "tokenizers") * embedding.available()):
            __import__(name)
    threading.Thread(target=_warm_up, args=(library,), name="warm-up", daemon=True).start()
    return refresher


def _warm_up(library: Library) -> None:
    with suppress(AnydocsError):
        if any(held.summary.vectors for held in library.scope().values()) and (embedder := library.embedder()):
            embedder.load()
        import anydocs.replies.search  # noqa: F401
