"""The manual's "What leaves the machine", held for every command and tool, whatever the dependencies try."""

import os
import socketserver
import subprocess
import sys
import threading
from importlib.metadata import distribution
from pathlib import Path

import pytest
from support.product import COMMAND, agent, llms_site, write_files, write_source
from support.registry import install_npm

from anydocs.cli.group import COMMANDS
from anydocs.server.tools import TOOLS
from anydocs.settings import OPTIONAL_TOOLS

PRIVATE = "zugzwang"  # a word of every query, which no request may hold
PROGRAMS = {"anydocs": COMMAND, "anydocs-build": [str(Path(sys.executable).with_name("anydocs-build"))]}
COMMAND_LINES = [
    "anydocs update",
    "anydocs add {site}/docs/llms.txt --id mine",
    f"anydocs search hooks {PRIVATE}",
    f"anydocs read acme/guide/hooks --query {PRIVATE}",
    f"anydocs grep hooks|{PRIVATE}",
    f"anydocs changes walrus --query {PRIVATE} --until 1.0.0",
    "anydocs sources --all",
    "anydocs pages acme",
    "anydocs setup cursor --sources acme --yes",
    "anydocs trust --revoke",
    "anydocs doctor",
    "anydocs remove mine",
    "anydocs serve",
    "anydocs completion zsh",
    "anydocs-build --sources sources --out out --previous {release}/",
]
CALLS = {
    "search_docs": {"query": f"when is a hook stopped {PRIVATE}"},
    "read_doc": {"path": "acme/guide/hooks", "query": PRIVATE},
    "grep_docs": {"pattern": PRIVATE},
    "list_pages": {"source": "acme"},
    "list_sources": {},
    "list_changes": {"source": "acme", "query": PRIVATE},
    "fetch_docs": {"package": "npm:walrus"},
    "answer_question": {"question": f"What is {PRIVATE}?"},
    "ingest_doc": {"text": f"# Note\n\nRemember {PRIVATE}."},
    "refresh_index": {},
}
# Python code that ignores the proxy variables is stopped and recorded by this, in every process.
SITECUSTOMIZE = """
import os, sys

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1", "localhost"):
        with open(os.environ["DIRECT_LOG"], "a", encoding="utf-8") as log:
            print(event, host, file=log)
        raise OSError("no network")

sys.addaudithook(watch)
"""


class Machine:
    """A new user's machine. Anything not meant for loopback meets a proxy that records it and forwards nothing."""

    def __init__(self, folder, proxy_url, model):
        self.proxied = []
        self.user = folder / "user"
        self.user.mkdir()
        self.project = folder / "project"
        self.project.mkdir()
        write_files(self.project, {"package.json": '{"dependencies": {"walrus": "file:../walrus"}}'})
        install_npm(self.project, "walrus", "1.0.0", {"README.md": "# walrus\n\nIt rests on the ice."})
        self._direct_log = write_files(folder, {"direct.log": ""}) / "direct.log"
        hook = write_files(folder / "hook", {"sitecustomize.py": SITECUSTOMIZE})
        # Hardly anything is inherited: onnxruntime keeps quiet by itself when it sees the variables of a CI service.
        self.environ = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        self.environ |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.user))
        for name, value in {"http": proxy_url, "https": proxy_url, "all": proxy_url, "no": "127.0.0.1"}.items():
            self.environ[f"{name}_proxy"] = self.environ[f"{name.upper()}_PROXY"] = value
        self.environ |= {
            "PYTHONPATH": os.pathsep.join(filter(None, (str(hook), os.environ.get("PYTHONPATH")))),
            "DIRECT_LOG": str(self._direct_log),
            "ANYDOCS_HOME": str(folder / "anydocs"),
            "ANYDOCS_PROJECT": str(self.project),
            "ANYDOCS_MODEL": str(model),
            "ANYDOCS_TOOLS": ",".join(OPTIONAL_TOOLS),
        }

    def run(self, command):
        return subprocess.run(command, env=self.environ, cwd=self.project, input="", capture_output=True, text=True)

    def run_line(self, line, **urls):
        program, *words = line.format(**urls).split()
        return self.run([*PROGRAMS[program], *words])

    def leaks(self):
        """Requests for other hosts, and files outside anydocs' own folders, such as a device id."""
        files = [str(file.relative_to(self.user)) for file in self.user.rglob("*") if file.is_file()]
        return self.proxied + self._direct_log.read_text(encoding="utf-8").splitlines() + files


@pytest.fixture
def machine(tmp_path, model):
    class Record(socketserver.StreamRequestHandler):
        def handle(self):
            watched.proxied.append(self.rfile.readline(200).decode("latin-1").strip())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Record) as proxy:
        watched = Machine(tmp_path, f"http://127.0.0.1:{proxy.server_address[1]}", model)
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield watched
        proxy.shutdown()


def test_every_program_command_and_tool_is_watched():
    lines = [line.split() for line in COMMAND_LINES]
    assert {words[0] for words in lines} == {script.name for script in distribution("anydocs").entry_points}
    assert {words[1] for words in lines if words[0] == "anydocs"} == set(COMMANDS)
    assert CALLS.keys() == TOOLS.keys()


def test_the_watch_sees_requests_through_the_proxy_and_around_it(machine):
    machine.run([sys.executable, "-c", "import urllib.request; urllib.request.urlopen('http://a.invalid/')"])
    machine.run([sys.executable, "-c", "import socket; socket.create_connection(('b.invalid', 80))"])
    assert machine.leaks() == ["GET http://a.invalid/ HTTP/1.1", "socket.getaddrinfo b.invalid"]


def test_only_the_release_and_the_users_sites_are_asked_and_never_about_a_query(machine, serve, vector_index):
    def published(file):
        return lambda handler: asked.append(handler.path) or file.read_bytes()

    asked = []
    release = serve({f"/{file.name}": published(file) for file in vector_index.iterdir() if file.is_file()})
    site = serve(llms_site({"p": "# P\n\nA walrus rests on the ice."}))
    machine.environ["ANYDOCS_RELEASE_URL"] = f"{release.url}/"
    write_source(machine.project / "sources", "site", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt")
    assert machine.run_line(COMMAND_LINES[0]).returncode == 0
    # The server stays up while the commands run, as telemetry is sent some seconds after the model loads.
    with agent(env=machine.environ) as docs:
        for tool, arguments in CALLS.items():
            docs.call(tool, **arguments)
        for line in COMMAND_LINES[1:]:
            done = machine.run_line(line, site=site.url, release=release.url)
            assert done.returncode == 0, f"{line}: {done.stdout}{done.stderr}"
    assert machine.leaks() == []
    assert "/manifest.json" in asked
    assert PRIVATE not in repr([asked, release.requests, site.requests])


def test_offline_nothing_is_asked_of_anyone(machine):
    urls = {"site": "http://site.invalid", "release": "http://release.invalid"}
    machine.environ |= {"ANYDOCS_OFFLINE": "1", "ANYDOCS_RELEASE_URL": urls["release"] + "/"}
    write_source(machine.project / "sources", "site", strategy="llms-txt", entry=f"{urls['site']}/llms.txt")
    with agent(env=machine.environ) as docs:
        for tool, arguments in [*CALLS.items(), ("ingest_doc", {"url": urls["site"]})]:
            docs.result(tool, **arguments)
        for line in COMMAND_LINES:
            done = machine.run_line(line, **urls)
            assert "Traceback" not in done.stderr
            assert machine.leaks() == [], line


@pytest.mark.parametrize("inherited", [{}, {"ORT_DISABLE_TELEMETRY": "0"}])
def test_a_program_that_uses_the_package_gets_no_device_id(machine, model, inherited):
    machine.environ |= inherited
    script = (
        "import sys, pathlib; from anydocs.embedding import Embedder;"
        "print(len(Embedder(pathlib.Path(sys.argv[1])).embed('walrus')))"
    )
    assert machine.run([sys.executable, "-c", script, str(model)]).stdout.strip() == "384"
    assert machine.leaks() == []
