import json
import os
import sys
import tomllib

import pytest
from support.product import agent, build, cli, cli_json, refs, write_files, write_source

from anydocs.clients import jsonc, launch

JSON = '{\r\n\t// keep me\r\n\t"%s": {\r\n\t\t"other": {"command": "x"}, /* and me */\r\n\t},\r\n}\r\n'
FILES = {
    "claude-code": (".mcp.json", JSON % "mcpServers", ["mcpServers"], "CLAUDE.md"),
    "codex": (
        ".codex/config.toml",
        '# keep me\n[mcp_servers.other]\ncommand = "x" # and me\n',
        ["mcp_servers"],
        "AGENTS.md",
    ),
    "cursor": (".cursor/mcp.json", "\ufeff" + JSON % "mcpServers", ["mcpServers"], "AGENTS.md"),
    "opencode": ("opencode.jsonc", JSON % "mcp", ["mcp"], "AGENTS.md"),
    "vscode": (".vscode/mcp.json", JSON % "servers", ["servers"], "AGENTS.md"),
    "gemini": (".gemini/settings.json", JSON % "mcpServers", ["mcpServers"], "GEMINI.md"),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def entry(project):
    return json.loads((project / ".mcp.json").read_bytes())["mcpServers"]["anydocs"]


@pytest.mark.parametrize("client", FILES)
def test_the_file_keeps_all_that_it_had_and_its_command_answers(project, words_index, client):
    name, before, (key,), instructions = FILES[client]
    write_files(project, {name: before, instructions: "# Our rules"})
    assert cli("setup", client, index=words_index).exit_code == 0
    text = (project / name).read_bytes().decode()
    remaining = iter(text)
    assert all(character in remaining for character in before)
    assert text.count("\n") == text.count("\r\n") or client == "codex"
    servers = (tomllib.loads if client == "codex" else jsonc.loads)(text)[key]
    assert servers["other"] == {"command": "x"}
    ours = servers["anydocs"]
    command = ours["command"] if client == "opencode" else [ours["command"], *ours["args"]]
    with agent(command=command, env=ours.get("env") or ours["environment"]) as docs:
        assert refs(docs.search("telefax")) == ["bolt/v1/fax"]
    assert (project / instructions).read_text(encoding="utf-8").startswith("# Our rules\n\n- Before you answer")
    written = contents(project)
    assert "Nothing to change" in cli("setup", client, index=words_index).stdout
    assert contents(project) == written


def test_each_client_is_told_to_load_the_tools_in_time(project):
    cli("setup", "claude-code", "codex", "opencode")
    assert entry(project)["alwaysLoad"] is True
    assert tomllib.loads((project / ".codex/config.toml").read_text(encoding="utf-8"))["mcp_servers"]["anydocs"][
        "required"
    ]
    assert json.loads((project / "opencode.json").read_bytes())["mcp"]["servers"]["anydocs"]["codemode"] is False


def test_clients_and_sources_are_found_from_the_project(project, tmp_path):
    cli("add", write_files(tmp_path / "wiki", {"a.md": "# A"}))
    files = {
        "pyproject.toml": '[project]\ndependencies = ["Pydantic>=2"]\n[dependency-groups]\ndev = ["ruff"]',
        "requirements-dev.txt": "# redis\r\nopenai_agents==1\r\n",
        "package.json": '\ufeff{"devDependencies": {"@prisma/client": "1"}}',
        ".claude/settings.json": "{}",
    }
    write_files(project, files)
    assert "Clients: claude-code\n" in cli("setup").stdout
    assert entry(project)["env"]["ANYDOCS_SOURCES"] == "claude-code,openai-agents,prisma,pydantic,ruff,wiki"


def test_a_new_claude_md_does_not_hide_agents_md(project):
    write_files(project, {"AGENTS.md": "Rules.\n"})
    cli("setup", "claude-code", "cursor")
    assert (project / "CLAUDE.md").read_text(encoding="utf-8") == "@AGENTS.md\n"
    assert (project / "AGENTS.md").read_text(encoding="utf-8").count("search_docs") == 1


def test_a_dry_run_shows_the_diff_and_writes_nothing(project):
    assert '+    "anydocs": {' in cli("setup", "cursor", "--dry-run").stdout
    assert contents(project) == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", '{"a": 1 "b": 2}'),
        (".mcp.json", '{"mcpServers": []}'),
        (".mcp.json", b"\xff\xfe{\0"),
        (".codex/config.toml", "[a"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_everything(project, name, text):
    before = contents(write_files(project, {name: text}))
    result = cli("setup", "cursor", "claude-code", "codex")
    assert result.exit_code == 2
    assert name in result.stderr
    assert contents(project) == before


def test_one_command_leads_to_a_cited_answer(project, serve, tmp_path, monkeypatch):
    pages = write_files(tmp_path / "docs", {"hooks.md": "# Hooks\n\nHooks stop after a minute."})
    build(write_source(tmp_path / "sources", "cursor", strategy="folder", entry=str(pages)), tmp_path / "out")
    release = serve({f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir()})
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    assert cli("setup", "cursor", release_url=release.url, github_token="t0ken").exit_code == 0
    assert b"t0ken" not in b"".join(contents(project).values())
    assert "cursor/hooks" in cli("search", "hooks", "-s", "cursor", release_url=release.url, offline=1).stdout


def test_under_uvx_the_entry_does_not_name_the_temporary_command(monkeypatch, tmp_path):
    temporary = write_files(tmp_path / "archive-v0" / "abc" / "bin", {"anydocs": ""})
    (temporary / "anydocs").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(temporary / "python"))
    monkeypatch.setenv("PATH", str(temporary))
    monkeypatch.setattr(launch, "installed_from", lambda: {"git": "x", "revision": "v1"})
    monkeypatch.setattr(launch, "repository_url", lambda: "https://git.example/anydocs")
    assert launch.server_command() == ["uvx", "--from", "git+https://git.example/anydocs@v1", "anydocs"]


def test_doctor_checks_a_real_search(vector_index):
    findings = {finding["subject"]: finding for finding in cli_json("doctor", index=vector_index)}
    assert {finding["state"] for finding in findings.values()} == {"ok"}
    assert "a search found acme/" in findings["server"]["detail"]
    assert "build folder" in findings["bolt"]["detail"]


@pytest.mark.parametrize("environ", [{}, {"sources": "nope"}, {"index": os.devnull}])
def test_doctor_gives_a_next_step_for_each_fault(environ):
    faults = [finding for finding in cli_json("doctor", **environ) if finding["state"] == "FAULT"]
    assert faults
    assert all(fault["next_step"] for fault in faults)


def test_dotted_toml_keys_stay_where_they_were(project):
    before = 'mcp_servers.gh.command = "gh"\nsandbox_mode = "read-only"\n\n# my profile\n[profiles.x]\nmodel = "m"\n'
    write_files(project, {".codex/config.toml": before})
    assert cli("setup", "codex").exit_code == 0
    after = (project / ".codex/config.toml").read_text(encoding="utf-8")
    assert after.startswith(before)
    assert tomllib.loads(after)["mcp_servers"].keys() == {"gh", "anydocs"}


def test_an_entry_under_another_name_is_updated_and_doctor_sees_a_stale_one(project):
    write_files(project, {".mcp.json": '{"mcpServers": {"docs": {"command": "/gone/anydocs"}}}'})
    assert ".mcp.json runs /gone/anydocs, which is not on this machine" in cli("doctor").stdout
    cli("setup", "claude-code")
    assert list(json.loads((project / ".mcp.json").read_bytes())["mcpServers"]) == ["docs"]
