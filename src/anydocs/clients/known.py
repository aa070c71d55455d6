"""Each client's files, and the entry that makes it load the tools before its first turn."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anydocs.clients.launch import runs_anydocs
from anydocs.errors import ConfigError

OPENCODE_2_SERVERS = ("mcp", "servers")  # stops opencode 1 from starting, while both versions read plain "mcp"


@dataclass(frozen=True, kw_only=True)
class Client:
    name: str
    config_files: tuple[str, ...]  # the first that exists, else the first
    servers_key: tuple[str, ...]
    signs: tuple[str, ...]  # in a project that uses it
    program: str
    instructions: str = "AGENTS.md"
    settings: Mapping[str, Any] = field(default_factory=dict)
    environment_key: str = "env"
    afterwards: str = ""

    def config_file(self, project: Path) -> str:
        return next((name for name in self.config_files if (project / name).exists()), self.config_files[0])

    def entry_path(self, config: Any) -> tuple[str, ...]:
        """Where our entry is, or would go. One that runs anydocs under another name is ours too."""
        keys = [self.servers_key]
        if self.name == "opencode":
            keys.append(OPENCODE_2_SERVERS)
        paths = [(*key, name) for key in keys for name in dig(config, key)]
        by_name = [path for path in paths if path[-1] == "anydocs"]
        by_command = [path for path in paths if runs_anydocs(command_of(dig(config, path)))]
        return next(iter(by_name + by_command), (*self.servers_key, "anydocs"))

    def launch(self, command: list[str]) -> dict[str, Any]:
        return {"command": command} if self.name == "opencode" else {"command": command[0], "args": command[1:]}


_CLIENTS = (
    Client(
        name="claude-code",
        config_files=(".mcp.json",),
        servers_key=("mcpServers",),
        signs=(".claude", "CLAUDE.md", ".mcp.json"),
        program="claude",
        instructions="CLAUDE.md",
        settings={"alwaysLoad": True},
    ),
    Client(
        name="codex",
        config_files=(".codex/config.toml",),
        servers_key=("mcp_servers",),
        signs=(".codex",),
        program="codex",
        settings={"startup_timeout_sec": 60},
        afterwards="Codex reads .codex/config.toml only in a project that you have marked as trusted.",
    ),
    Client(
        name="cursor",
        config_files=(".cursor/mcp.json",),
        servers_key=("mcpServers",),
        signs=(".cursor", ".cursorrules"),
        program="cursor",
        settings={"type": "stdio"},
    ),
    Client(
        name="opencode",
        config_files=("opencode.json", "opencode.jsonc"),
        servers_key=("mcp",),
        signs=("opencode.json", "opencode.jsonc", ".opencode"),
        program="opencode",
        settings={"type": "local", "codemode": False},
        environment_key="environment",
    ),
    Client(
        name="vscode",
        config_files=(".vscode/mcp.json",),
        servers_key=("servers",),
        signs=(".vscode",),
        program="code",
        settings={"type": "stdio"},
    ),
    Client(
        name="gemini",
        config_files=(".gemini/settings.json",),
        servers_key=("mcpServers",),
        signs=(".gemini", "GEMINI.md"),
        program="gemini",
        instructions="GEMINI.md",
    ),
)
CLIENTS = {client.name: client for client in _CLIENTS}


def clients_in_use(project: Path) -> list[Client]:
    """Those that the project shows signs of; else those installed; else the one whose file most others read too."""
    if project == Path.home():
        raise ConfigError("This is your home folder. Run `anydocs setup` in a project, or name the clients.")
    used = [client for client in _CLIENTS if any((project / sign).exists() for sign in client.signs)]
    return used or [client for client in _CLIENTS if shutil.which(client.program)] or [CLIENTS["claude-code"]]


def command_of(entry: dict[str, Any]) -> list[str]:
    parts = (entry.get("command", []), entry.get("args", []))
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def dig(value: Any, path: tuple[str, ...]) -> dict[str, Any]:
    """The object at `path`, or an empty one."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
