"""What `anydocs setup` would write. Nothing is written until every file has been read and understood."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anydocs.api.library import Library
from anydocs.catalog.project_edit import spec_item, with_sources, without_defaults, without_ids
from anydocs.catalog.project_file import NAME, ProjectFile, read_project_file
from anydocs.clients import environment
from anydocs.clients.editor import Edit, Editor
from anydocs.clients.known import OPENCODE_2_SERVERS, Client, command_of, dig
from anydocs.clients.launch import is_machine_path, runs_anydocs, server_command
from anydocs.clients.project import project_folder
from anydocs.clients.scope import Scope, choose_scope, lies_in
from anydocs.errors import ConfigError
from anydocs.settings import SOURCE_ID, Settings, split_names

RULE = (
    "- Before you answer about, configure or write code for a tool or library that the `anydocs` MCP server covers, "
    "call its `search_docs` tool and cite what it returns: your memory of those docs is out of date."
)
_VARIABLE = re.compile(r"\$|\{env:")  # which the client fills in


@dataclass
class Plan:
    sources: tuple[str, ...]
    edits: list[Edit]
    remarks: list[str]


def plan_setup(project: Path, clients: Sequence[Client], library: Library, asked: tuple[str, ...]) -> Plan:
    """Raises ConfigError for a file that cannot be parsed, or if `asked` has a source that nobody knows."""
    editor = Editor(project)
    chosen = read_project_file(project_folder(library.settings))
    named = [*chosen.ids, *chosen.specs, *(name for client in clients for name in _named_sources(editor, client))]
    known = library.registry.inventory().known
    if unknown := [name for name in asked if name not in known and name not in named]:
        valid = ", ".join(sorted(known))
        cause = library.registry.inventory().errors.get(unknown[0]) or f"The valid ids are: {valid}."
        raise ConfigError(f"--sources names {', '.join(map(repr, unknown))}, which is no source. {cause}")
    files = [client.config_file(project) for client in clients]
    scope = choose_scope(project, library, asked=asked, named=named, planned_files=files)
    remarks = [*chosen.problems, *scope.remarks]
    if not library.settings.index:
        _write_project_file(editor, chosen, scope, outright=bool(asked))
    if unwritten := environment.unwritten_names(library.settings):
        remarks.append(f"Not written, being this machine's: {', '.join(unwritten)}. Start the client with them set.")
    for client, file in zip(clients, files, strict=True):
        changes = _write_entry(editor, client, scope, library.settings, outright=bool(asked))
        remarks += [f"{file}: {remark}" for remark in changes]
        instructions = _instruction_file(editor, client, editor.config(file))
        editor.add_line(instructions, RULE, unless=r"anydocs.*search_docs|search_docs.*anydocs")
    return Plan(scope.names, [edit for edit in editor.edits.values() if edit.after != edit.before], remarks)


def _write_project_file(editor: Editor, chosen: ProjectFile, scope: Scope, *, outright: bool) -> None:
    """A folder of the project is described in full, so that a teammate has it too. All else goes by its id."""
    if not scope.names:
        return
    edit = editor.edit(Path(os.path.relpath(chosen.folder / NAME, editor.project)).as_posix())
    folders = {spec.id: spec for spec in scope.definitions if lies_in(chosen.folder, spec)}
    text = without_ids(edit.after, set(chosen.ids) - set(scope.names)) if outright else edit.after
    new = [name for name in scope.names if name not in (*chosen.ids, *chosen.specs)]
    text = with_sources(text, [spec_item(folders[name], chosen.folder) if name in folders else name for name in new])
    # What a team wrote by hand says for itself whether it wants the default sources.
    edit.after = without_defaults(text) if outright or not edit.before else text


def _named_sources(editor: Editor, client: Client) -> list[str]:
    config = editor.config(client.config_file(editor.project))
    value = str(dig(config, (*client.entry_path(config), client.environment_key)).get("ANYDOCS_SOURCES") or "")
    return [name for name in split_names(value) if SOURCE_ID.fullmatch(name) and not _VARIABLE.search(value)]


def _write_entry(editor: Editor, client: Client, scope: Scope, settings: Settings, *, outright: bool) -> list[str]:
    """Returns what the user should know about it."""
    file = client.config_file(editor.project)
    path = client.entry_path(editor.config(file))
    entry = dig(editor.config(file), path)
    present = command_of(entry)
    if "url" in entry or "httpUrl" in entry:
        return ["it names a server by URL, so its entry is left as it is."]
    if present and not runs_anydocs(present):
        return [f"its `anydocs` entry runs {present[0]}, so it is left as it is."]
    if path[:-1] == OPENCODE_2_SERVERS:
        path = _move_for_opencode_1(editor, file, path)

    remarks = []
    command = server_command(present)
    if command == ["anydocs"] and command != present:
        remarks.append("no repository to install from is known, so the entry needs `anydocs` on each user's PATH.")
    values = client.launch(command) if command != present else {}
    values |= {key: value for key, value in client.settings.items() if key not in entry}
    if client.name == "codex":
        listed = entry["env_vars"] if isinstance(entry.get("env_vars"), list) else []
        needed = dict.fromkeys(environment.needed_names(scope.definitions))
        values["env_vars"] = listed + [name for name in needed if name not in listed]
        if entry.get("required"):
            values["required"] = None
            remarks.append("`required` is taken out, as it stops Codex whenever the server cannot start.")

    present_variables = dig(entry, (client.environment_key,))
    variables: dict[str, str | None] = dict(environment.written_values(settings))
    is_ours_to_change = outright or not _VARIABLE.search(str(present_variables.get("ANYDOCS_SOURCES")))
    if is_ours_to_change and settings.index and scope.names:  # beside ANYDOCS_INDEX, no project's file is read
        variables["ANYDOCS_SOURCES"] = ",".join(scope.names)
    elif is_ours_to_change and "ANYDOCS_SOURCES" in present_variables:
        variables["ANYDOCS_SOURCES"] = None
        remarks.append(f"ANYDOCS_SOURCES has moved to {NAME}, so that the project's dependencies are served too.")
    if client.name == "gemini":
        secrets = environment.secret_names(scope.definitions)
        variables |= {name: f"${name}" for name in secrets if name not in present_variables}
    for name in environment.PATHS:
        value = str(present_variables.get(name, ""))
        if is_machine_path(value) and value == settings.environ.get(name):  # the client inherits it anyway
            variables[name] = None
            remarks.append(f"{name} is taken out, as it is a path of this machine.")
        elif is_machine_path(value):
            remarks.append(f"{name} is a path that a teammate may not have. Set it in your environment instead.")

    editor.set(file, {(*path, key): value for key, value in values.items()})
    editor.set(file, {(*path, client.environment_key, name): value for name, value in variables.items()})
    return remarks


def _move_for_opencode_1(editor: Editor, file: str, path: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the entry's path. Among other servers it stays, for that file is opencode 2's in any case."""
    config = editor.config(file)
    if len(dig(config, OPENCODE_2_SERVERS)) > 1 or path[-1] in config["mcp"]:
        return path
    moved = ("mcp", path[-1])
    editor.set(file, {OPENCODE_2_SERVERS: None, moved: dig(config, path)})
    return moved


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
