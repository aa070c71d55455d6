"""Starting a server. The SDK's import is most of the time, so all else waits until the handshake is done."""

import gc
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from anydocs import embedding
from anydocs.api.docs import Docs
from anydocs.api.library import Library
from anydocs.process import exit_now
from anydocs.server.sdk import import_sdk
from anydocs.settings import Settings

_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # more than a search has alive at once, so few calls wait for one


def serve_stdio(settings: Settings) -> NoReturn:
    gc.disable()  # importing makes many objects and frees none
    library = Library(settings, partial=True, long_lived=True)
    if notice := library.registry.inventory().lacking_notice:
        print(notice, file=sys.stderr)
    if sys.platform == "win32":
        _load_native_libraries()
    import_sdk()
    import anyio
    from mcp.server.lowlevel import NotificationOptions
    from mcp.server.stdio import stdio_server

    from anydocs.server.app import make_server
    from anydocs.server.input import protocol_input
    from anydocs.server.output import protocol_output

    async def run(output: anyio.AsyncFile[str]) -> None:
        # Only once the SDK is imported: the downloader shares packages with it, and imports from two threads race.
        docs = Docs.over(library, background=True)
        server = make_server(docs, settings, over_http=False)
        async with stdio_server(protocol_input(), output) as (reader, writer):
            gc.freeze()
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            gc.enable()
            await server.run(
                reader, writer, server.create_initialization_options(NotificationOptions(tools_changed=True))
            )

    with suppress(KeyboardInterrupt), protocol_output() as output:
        anyio.run(run, output)
    exit_now(0)


def _load_native_libraries() -> None:
    """On Windows, loading one while another thread reads stdin can deadlock."""
    runtime = ("onnxruntime", "tokenizers") if embedding.available() else ()
    for name in ("numpy", "Stemmer", "rapidfuzz", "regex", "zstandard", *runtime):
        import_module(name)
