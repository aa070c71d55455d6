"""Check that the real clients accept what `anydocs setup` writes, and connect to the server.

    uv run scripts/check_clients.py [--installs FOLDER] [CLIENT]...

Needs Linux, git, npm, uv and `unshare`. It checks the last commit, which uvx installs as it would for a user.
One user runs `setup`. A teammate with another home folder gets a copy of the project, and runs each client
with an empty environment and no network. No account is needed. The exit status is 1 if any client fails.
"""

import argparse
import fcntl
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from anydocs.clients.launch import PYTHONS

CHECKOUT = Path(__file__).resolve().parents[1]
REPOSITORY = "https://git.example/anydocs"  # each home's git configuration points it at this checkout
CLIENT_SECONDS = 120
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1  # see netdevice(7)
CONNECTED = r"anydocs\b.*(?<!not )\bconnected"


@dataclass(frozen=True)
class Client:
    name: str
    package: str
    program: str
    expected: str = CONNECTED
    meaning: str = "connected"
    listing: str = '"$0" mcp list'  # for sh, with the program as $0


CLIENTS = (
    Client("claude-code", "@anthropic-ai/claude-code", "claude"),
    Client("codex", "@openai/codex", "codex", r"anydocs\s+uvx\b.*\benabled", "enabled (its list starts no server)"),
    Client("opencode-1.18", "opencode-ai@1.18", "opencode"),
    Client("opencode", "opencode-ai", "opencode"),
    # Its first call starts a background service, which answers before it has read the project.
    Client("opencode-2", "@opencode/cli", "opencode", listing='"$0" mcp list >/dev/null; sleep 15; "$0" mcp list'),
    Client("gemini", "@google/gemini-cli", "gemini"),
)


def install(client: Client, installs: Path) -> Path:
    folder = installs / client.name
    program = folder / "node_modules" / ".bin" / client.program
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = ["npm", "install", "--prefix", str(folder), "--no-audit", "--no-fund", client.package]
        subprocess.run(command, stdout=sys.stderr, check=True)
    return program


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def output_of(*command: str) -> str:
    return subprocess.check_output(command, encoding="utf-8").strip()


def search_path() -> str:
    programs = [shutil.which(name) or sys.exit(f"{name} is not on the PATH.") for name in ("uvx", "node", "git")]
    folders = [str(Path(program).parent) for program in programs]
    return os.pathsep.join([str(Path(sys.base_prefix) / "bin"), *folders, os.defpath])


def redirect_git(home: Path) -> Path:
    write(home / ".gitconfig", f'[url "{CHECKOUT.as_uri()}"]\ninsteadOf = {REPOSITORY}\n')
    return home / ".gitconfig"


def set_up_project(home: Path) -> Path:
    """Serves the built-in manual, so that there is nothing to download."""
    project = home / "project"
    project.mkdir(parents=True)
    environ = {name: value for name, value in os.environ.items() if not name.startswith("ANYDOCS_")}
    environ |= {"ANYDOCS_HOME": str(home / "anydocs"), "ANYDOCS_OFFLINE": "1", "PATH": search_path()}
    environ["GIT_CONFIG_GLOBAL"] = str(redirect_git(home))
    uvx = ["uvx", "--python", PYTHONS, "--from", f"git+{REPOSITORY}", "anydocs"]
    setup = ["setup", "claude-code", "codex", "opencode", "gemini", "--sources", "anydocs", "--yes"]
    subprocess.run([*uvx, *setup], cwd=project, env=environ, stdout=sys.stderr, check=True)
    return project


def hand_to_teammate(original: Path, home: Path) -> Path:
    """The teammate has what no project can carry: uv's downloads, and each client's trust in the folder."""
    project = Path(shutil.copytree(original, home / "work"))
    subprocess.run(["git", "init", "--quiet", str(project)], check=True)
    redirect_git(home)
    write(home / ".config/uv/uv.toml", uv_settings())
    trusted = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["anydocs"]}
    write(home / ".claude.json", json.dumps({"projects": {str(project): trusted}}))
    write(home / ".codex/config.toml", f'[projects."{project}"]\ntrust_level = "trusted"\n')
    write(home / ".gemini/trustedFolders.json", json.dumps({str(project): "TRUST_FOLDER"}))
    return project


def uv_settings() -> str:
    """uv files its downloads by index, so the teammate must name the same one."""
    index = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL")
    settings = f"offline = true\ncache-dir = {json.dumps(output_of('uv', 'cache', 'dir'))}\n"
    return settings + (f"index-url = {json.dumps(index)}\n" if index else "")


def run_cut_off(command: list[str], project: Path) -> subprocess.CompletedProcess[str]:
    """In its own network and process namespaces, so that nothing it starts outlives it."""
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    words = [*unshare, sys.executable, str(Path(__file__).resolve()), "--inside", *command]
    try:
        return subprocess.run(
            words,
            cwd=project,
            env={"HOME": str(project.parent), "PATH": search_path()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=CLIENT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 1, f"No answer in {CLIENT_SECONDS} s.")


def run_inside(command: list[str]) -> int:
    """A new network namespace has its loopback down, and opencode talks to itself over it."""
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    return subprocess.call(command)


def check(client: Client, program: Path, project: Path) -> bool:
    version = re.search(r"\d+\.\d+\.\d+", run_cut_off([str(program), "--version"], project).stdout)
    listing = run_cut_off(["sh", "-c", client.listing, str(program)], project)
    text = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", listing.stdout)
    holds = listing.returncode == 0 and re.search(client.expected, text, re.I) is not None
    print(f"| {client.name} | {version[0] if version else '?'} | {client.meaning if holds else 'FAILED'} |", flush=True)
    if not holds:
        print(text, file=sys.stderr)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=", ".join(client.name for client in CLIENTS))
    parser.add_argument("--installs", type=Path, metavar="FOLDER", help="Keep the clients here, for the next run.")
    options = parser.parse_args()
    if unknown := set(options.clients) - {client.name for client in CLIENTS}:
        parser.error(f"no such client: {', '.join(sorted(unknown))}")
    clients = [client for client in CLIENTS if client.name in options.clients or not options.clients]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        programs = {client: install(client, (options.installs or root / "clients").resolve()) for client in clients}
        original = set_up_project(root / "first")
        projects = {client: hand_to_teammate(original, root / f"teammate-{client.name}") for client in clients}
        shutil.rmtree(root / "first")
        print("| Client | Version | `mcp list` |\n|---|---|---|", flush=True)
        results = [check(client, programs[client], projects[client]) for client in clients]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(run_inside(sys.argv[2:]) if sys.argv[1:2] == ["--inside"] else main())
