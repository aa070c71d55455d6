"""What `anydocs setup` would write. Nothing is written until every file has been read and understood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anydocs.clients.editor import Edit, Editor
from anydocs.clients.known import Client, dig
from anydocs.clients.launch import server_command
from anydocs.clients.project import proposed_sources
from anydocs.library.library import Library
from anydocs.library.stock import OWN, catalogue
from anydocs.settings import split_names

RULE = (
    "- Before you answer about, configure or write code for a tool or library that the `anydocs` MCP server covers, "
    "call its `search_docs` tool and cite what it returns: your memory of those docs is out of date."
)
# Where the index is must be the same for the client as it was here. Tokens are never written.
_CARRIED_OVER = ("INDEX", "RELEASE_URL", "HOME", "MODEL", "OFFLINE", "SYNC", "TOOLS")


@dataclass
class Plan:
    sources: tuple[str, ...]
    edits: list[Edit]
    remarks: list[str]


def plan_setup(project: Path, clients: Sequence[Client], library: Library) -> Plan:
    """Raises ConfigError for a file that cannot be parsed."""
    editor = Editor(project)
    configs = {client.name: editor.config(client.config_file(project)) for client in clients}
    sources = library.settings.sources or _sources(project, clients, configs, library)
    environment = _environment(library) | ({"ANYDOCS_SOURCES": ",".join(sources)} if sources else {})
    remarks = []
    for client in clients:
        path = client.entry_path(configs[client.name])
        entry = dig(configs[client.name], path)
        if "url" in entry or "httpUrl" in entry:
            remarks.append(f"{client.config_file(project)} names a server by URL, so its entry is left as it is.")
        else:
            values = client.launch(server_command()) | {k: v for k, v in client.settings.items() if k not in entry}
            settings = {(*path, key): value for key, value in values.items()}
            settings |= {(*path, client.environment_key, name): value for name, value in environment.items()}
            editor.set(client.config_file(project), settings)
        editor.add_line(
            _instruction_file(editor, client, configs[client.name]),
            RULE,
            unless=r"anydocs.*search_docs|search_docs.*anydocs",
        )
    return Plan(sources, [edit for edit in editor.edits.values() if edit.after != edit.before], remarks)


def _sources(project: Path, clients: Sequence[Client], configs: dict[str, Any], library: Library) -> tuple[str, ...]:
    stock = library.stock()
    manifest = library.release.manifest() if library.release else None
    available = {n for n, held in stock.known.items() if held.ready or manifest is None or n in manifest.entries}
    planned = [client.config_file(project) for client in clients]
    proposed = [
        name for name in proposed_sources(project, catalogue().values(), planned_files=planned) if name in available
    ]
    chosen = [
        name
        for client in clients
        for entry in [dig(configs[client.name], (*client.entry_path(configs[client.name]), client.environment_key))]
        for name in split_names(str(entry.get("ANYDOCS_SOURCES", "")))
        if name in stock.known
    ]
    # What the user added, or their own index offers, is nothing that a dependency file could propose.
    added = [
        n
        for n in stock.default
        if n not in catalogue() or stock.known[n].origin == OWN or (library.places.enabled / n).exists()
    ]
    return tuple(dict.fromkeys(chosen + proposed + added)) if chosen or proposed else ()


def _environment(library: Library) -> dict[str, str]:
    settings = library.settings
    values = {name: settings.environ.get(f"ANYDOCS_{name}", "").strip() for name in _CARRIED_OVER}
    values |= {
        name: str(path)
        for name, path in (("INDEX", settings.index), ("HOME", settings.home), ("MODEL", settings.model))
        if path
    }
    return {f"ANYDOCS_{name}": value for name, value in values.items() if value}


def _instruction_file(editor: Editor, client: Client, config: Any) -> str:
    project = editor.project
    if client.name == "gemini":
        names = dig(config, ("context",)).get("fileName") or client.instructions
        name = str(names[0] if isinstance(names, list) else names)
        return name if re.fullmatch(r"\w[\w. -]*", name) else client.instructions
    if client.name == "codex" and (project / "AGENTS.override.md").exists():
        return "AGENTS.override.md"
    if client.name != "claude-code":
        return client.instructions
    name = next((n for n in ("CLAUDE.md", ".claude/CLAUDE.md") if (project / n).exists()), "")
    if not name and (project / "AGENTS.md").exists():
        # A new CLAUDE.md would hide AGENTS.md from Claude Code, unless it imports it.
        editor.add_line("CLAUDE.md", "@AGENTS.md", unless="@AGENTS.md")
    return "AGENTS.md" if "@AGENTS.md" in editor.edit(name or "CLAUDE.md").after else name or "CLAUDE.md"
