"""Driving anydocs as its users do: by its commands, and over MCP."""

import gc
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import yaml
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from anydocs.cli.build import main as build_command
from anydocs.cli.group import group

COMMAND = [sys.executable, "-m", "anydocs"]

ROOT = Path(__file__).resolve().parents[2]


def cli(*words, **environ):
    try:
        return CliRunner().invoke(group, list(map(str, words)), env=variables(environ), catch_exceptions=False)
    finally:
        gc.enable()  # a command expects its process to end with it


def cli_json(*words, **environ):
    return json.loads(cli(*words, "--json", **environ).stdout)


def build(sources, out, *options, vectors=False):
    words = ["--sources", sources, "--out", out, *options, *["--no-vectors"] * (not vectors)]
    return CliRunner().invoke(build_command, list(map(str, words)), catch_exceptions=False)


def variables(short_names):
    return {f"ANYDOCS_{name.upper()}": str(value) for name, value in short_names.items()}


def write_source(folder, source_id, **keys):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{source_id}.yaml").write_text(yaml.safe_dump({"id": source_id, **keys}), encoding="utf-8")
    return folder


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def copied_checkout(folder):
    for name in ("src", "docs", "sources"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def llms_site(pages, root="/docs/"):
    """The routes of a site that lists a Markdown twin for each page."""
    listing = "# Site\n\n## Docs\n\n" + "".join(f"- [{path}]({root}{path}.md)\n" for path in pages)
    return {f"{root}llms.txt": listing} | {f"{root}{path}.md": text for path, text in pages.items()}


def numbered_pages(count):
    return {f"page-{n}": f"# Page {n}\n\nThis page is about topic{n}.\n" for n in range(count)}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["sources"]


def refs(reply):
    return re.findall(r"^[a-z][a-z0-9-]*/\S+", reply, re.M)


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Agent:
    """The official client, without the awaits."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def do(self, method, *arguments, **options):
        return self._portal.call(lambda: getattr(self.client, method)(*arguments, **options))

    def run(self, coroutine_function):
        return self._portal.call(coroutine_function, self.client)

    def tools(self):
        return {tool.name: tool for tool in self.do("list_tools").tools}

    def result(self, tool, **arguments):
        return self.do("call_tool", tool, arguments)

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        assert "unexpected" not in result.content[0].text
        return result.content[0].text

    def search(self, query, **arguments):
        return self.call("search_docs", query=query, **arguments)

    def read(self, path, **arguments):
        return self.call("read_doc", path=path, **arguments)


@contextmanager
def agent(url=None, *, mode="auto", command=COMMAND, env=None, **environ):
    server = url or StdioServerParameters(
        command=command[0], args=command[1:], env=env or os.environ | variables(environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, mode=mode)) as client:
        yield Agent(portal, client)


@contextmanager
def running(*words, command=COMMAND, **environ):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*command, *words], env=os.environ | variables(environ), encoding="utf-8", **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def http_server(*options, **environ):
    with running("serve", "--http", "--port=0", *options, **environ) as process:
        yield process.stderr.readline().split()[-1]


def request(process, method, **params):
    """One JSON-RPC exchange by hand, for tests about the process itself."""
    if method == "initialize":
        params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=process.stdin, flush=True)
    while "id" not in (reply := json.loads(process.stdout.readline())):
        pass
    if method == "initialize":
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin, flush=True)
    return reply["result"]
