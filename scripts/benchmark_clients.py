"""Bare clients for the benchmark, so that it times the server and not a client library."""

import http.client
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from anydocs.errors import RequestError

COMMAND = [sys.executable, "-m", "anydocs"]
Call = Callable[[str, dict[str, str]], str]
_VERSION = "2025-06-18"


@contextmanager
def serving(environ: dict[str, str], *words: str) -> Iterator["subprocess.Popen[bytes]"]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*COMMAND, *words], env=os.environ | environ, stdin=pipe, stdout=pipe, stderr=pipe
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def over_stdio(process: "subprocess.Popen[bytes]") -> Call:
    """Returns once the handshake is done."""

    def exchange(message: bytes) -> bytes:
        assert process.stdin and process.stdout
        process.stdin.write(message + b"\n")
        process.stdin.flush()
        return process.stdout.readline()

    exchange(
        _request(
            "initialize", protocolVersion=_VERSION, capabilities={}, clientInfo={"name": "benchmark", "version": "1"}
        )
    )
    exchange(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n' + _request("tools/list"))
    return lambda tool, arguments: _text(exchange(_request("tools/call", name=tool, arguments=arguments)))


def address_of(process: "subprocess.Popen[bytes]") -> str:
    assert process.stderr
    return urlsplit(process.stderr.readline().split()[-1].decode()).netloc


@contextmanager
def over_http(address: str) -> Iterator[Call]:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": _VERSION,
    }

    def call(tool: str, arguments: dict[str, str]) -> str:
        connection.request("POST", "/mcp", _request("tools/call", name=tool, arguments=arguments), headers)
        return _text(connection.getresponse().read())

    with closing(http.client.HTTPConnection(address)) as connection:
        yield call


def over_cli(environ: dict[str, str]) -> Call:
    commands = {
        "search_docs": "search",
        "read_doc": "read",
        "grep_docs": "grep",
        "list_pages": "pages",
        "list_sources": "sources",
    }

    def call(tool: str, arguments: dict[str, str]) -> str:
        options = [f"--source={value}" for name, value in arguments.items() if name == "source"]
        words = [
            *COMMAND,
            commands[tool],
            *options,
            "--",
            *(value for name, value in arguments.items() if name != "source"),
        ]
        done = subprocess.run(words, env=os.environ | environ, capture_output=True, encoding="utf-8")
        if done.returncode > 1:
            raise RequestError(done.stderr)
        return done.stdout

    return call


def milliseconds(call: Call, tool: str, arguments: dict[str, str]) -> float:
    started = time.perf_counter()
    call(tool, arguments)
    return (time.perf_counter() - started) * 1000


def megabytes(process: "subprocess.Popen[bytes]") -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def index_variable(folder: Path) -> dict[str, str]:
    return {"ANYDOCS_INDEX": str(folder.absolute())}


def _request(method: str, **params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def _text(reply: bytes) -> str:
    result = json.loads(reply).get("result", {"isError": True})
    if result.get("isError"):
        raise RequestError(f"A call failed: {reply[:300]!r}")
    return str(result["content"][0]["text"])
