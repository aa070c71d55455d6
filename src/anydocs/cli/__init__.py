"""The command line: one file a command."""

import gc
import os
import sys

from anydocs.process import exit_now


def main() -> None:
    # numpy would start a thread for each core, and nothing here multiplies large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if len(sys.argv) > 1 or "_ANYDOCS_COMPLETE" in os.environ:
        from anydocs.cli.group import group

        try:
            group(prog_name="anydocs")
        except SystemExit as end:  # click always ends so
            exit_now(end.code if isinstance(end.code, int) else 0)
    # An agent is waiting for the handshake, so the bare command goes without the argument parser.
    gc.disable()  # until the server is up: importing makes many objects and frees none
    from anydocs.errors import AnydocsError
    from anydocs.server.start import serve_stdio
    from anydocs.settings import Settings

    if sys.stdin.isatty():
        print("anydocs is waiting for an MCP client on stdin. `anydocs --help` lists the commands.", file=sys.stderr)
    try:
        serve_stdio(Settings.from_environ())
    except AnydocsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
