import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from support.product import agent, build, cli, cli_json, refs, write_files, write_source

from anydocs.clients import launch
from anydocs.text import jsonc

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
    monkeypatch.delenv("ANYDOCS_PROJECT", raising=False)
    monkeypatch.setattr(launch, "repository_url", lambda: None)  # whatever this checkout's remote is
    return tmp_path / "project"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def entry(project, client="claude-code"):
    name, _, (key,), _ = FILES[client]
    text = (project / name.removesuffix("c")).read_text(encoding="utf-8")
    return (tomllib.loads if client == "codex" else jsonc.loads)(text)[key]["anydocs"]


def chosen(project):
    return yaml.safe_load((project / "anydocs.yaml").read_bytes())["sources"]


def with_servers(project, **servers):
    write_files(project, {".mcp.json": json.dumps({"mcpServers": servers})})


def everything_in(project):
    return b"".join(contents(project).values()).decode()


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
    assert command == ["anydocs"]
    with agent(command=[str(Path(sys.executable).with_name("anydocs"))], index=words_index) as docs:
        assert refs(docs.search("telefax")) == ["bolt/v1/fax"]
    assert (project / instructions).read_text(encoding="utf-8").startswith("# Our rules\n\n- Before you answer")
    written = contents(project)
    assert "Nothing to change" in cli("setup", client, index=words_index).stdout
    assert contents(project) == written


def test_each_client_is_told_to_load_the_tools_in_time(project):
    cli("setup", "claude-code", "codex", "opencode")
    assert entry(project)["alwaysLoad"] is True
    assert entry(project, "codex")["startup_timeout_sec"] == 60
    assert entry(project, "opencode")["codemode"] is False


def test_clients_and_sources_are_found_from_the_project(project):
    cli("add", write_files(project / "wiki", {"a.md": "# A"}), "--no-vectors")
    files = {
        "pyproject.toml": '[project]\ndependencies = ["Pydantic>=2"]\n[dependency-groups]\ndev = ["ruff"]',
        "requirements-dev.txt": "# redis\r\nopenai_agents==1\r\n",
        "package.json": '\ufeff{"devDependencies": {"@prisma/client": "1"}}',
        ".claude/settings.json": "{}",
    }
    write_files(project, files)
    assert "Clients: claude-code\n" in cli("setup").stdout
    wiki = {"id": "wiki", "strategy": "folder", "entry": "./wiki", "vectors": False}
    assert chosen(project) == ["claude-code", "prisma", wiki]  # the others are served at their own versions
    assert "ANYDOCS_SOURCES" not in everything_in(project)
    assert "Nothing to change" in cli("setup").stdout


def test_setup_and_doctor_tell_what_each_dependency_has(project):
    write_files(project, {"package.json": '{"dependencies": {"guided": "1", "typed": "1", "absent": "1"}}'})
    guide = {f"docs/{name}.md": f"# {name}\n\n" + "How to use it, at some length. " * 150 for name in "abcdef"}
    for name, more in (("guided", guide), ("typed", {})):
        described = {
            "package.json": json.dumps({"name": name, "version": "1.0.0"}),
            "index.d.ts": "export function f(): void;",
        }
        write_files(project / "node_modules" / name, described | more)
    for said in (cli("setup", "cursor").stdout, cli("doctor").stdout):
        for line in ("With a guide: guided 1.0.0", "With an API only: typed 1.0.0", "With nothing yet: absent"):
            assert line in said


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


@pytest.mark.parametrize(
    ("repository", "written"),
    [
        ("https://git.example/anydocs", "https://git.example/anydocs"),
        ("https://me:s3cret@git.example/anydocs?token=s3cret", "https://git.example/anydocs"),
        ("git@git.example:team/anydocs.git", "ssh://git@git.example/team/anydocs.git"),
        ("ssh://me:s3cret@git.example:2222/anydocs", "ssh://git.example:2222/anydocs"),
        ("/srv/git/anydocs", None),
        ("C:\\git\\anydocs", None),
        ("file:///srv/git/anydocs", None),
        ("../anydocs", None),
    ],
)
def test_the_command_is_one_that_a_teammate_can_run(project, monkeypatch, repository, written):
    monkeypatch.setattr(launch, "installed_from", lambda: {"revision": "v1"})
    monkeypatch.setattr(launch, "repository_url", lambda: repository)
    cli("setup", "opencode")
    uvx = ["uvx", "--python", ">=3.11,<3.14", "--from", f"git+{written}@v1", "anydocs"]
    assert entry(project, "opencode")["command"] == (uvx if written else ["anydocs"])
    assert "Nothing to change" in cli("setup", "opencode").stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("/home/me/.local/bin/anydocs", "anydocs"),
        ("C:\\tools\\anydocs.exe serve", "anydocs"),
        ("/venv/bin/python3.12 -P -m anydocs", "anydocs"),
        ("uvx --from /src/anydocs anydocs", "anydocs"),
        ("uv --directory=/src/anydocs run anydocs", "anydocs"),
        ("uv run anydocs", "uv run anydocs"),
        ("cmd /c uvx anydocs", "cmd /c uvx anydocs"),
        (
            "uvx --from git+https://t0ken@git.example/a@v2 anydocs",
            "uvx --python >=3.11,<3.14 --from git+https://git.example/a@v2 anydocs",
        ),
    ],
)
def test_our_entry_is_found_by_its_command_and_keeps_what_a_team_can_share(project, before, after):
    command, *args = before.split()
    with_servers(project, docs={"command": command, "args": args})
    cli("setup", "claude-code")
    (ours,) = json.loads((project / ".mcp.json").read_bytes())["mcpServers"].values()
    assert [ours["command"], *ours["args"]] == after.split()


@pytest.mark.parametrize(
    "line",
    [
        "npx -y server-filesystem /home/me/src/anydocs",
        "uvx -q mcp-server-git --repository anydocs",
        "uvx --from anydocs other-server",
        "uv run --directory anydocs server.py",
        "python anydocs.py",
        "python -m other anydocs",
        "docker run --name anydocs",
        "/opt/anydocs/anydocs.sh",
    ],
)
@pytest.mark.parametrize("name", ["other", "anydocs"])
def test_another_server_is_never_taken_for_ours(project, name, line):
    other = {"command": line.split()[0], "args": line.split()[1:]}
    with_servers(project, **{name: other})
    said = cli("setup", "claude-code").stdout
    servers = json.loads((project / ".mcp.json").read_bytes())["mcpServers"]
    assert servers[name] == other
    assert servers.keys() == {name, "anydocs"}
    assert ("left as it is" in said) == (name == "anydocs")


@pytest.mark.parametrize("shell", [{}, {"sources": "merger,uv"}])
def test_a_private_source_is_named_only_on_request(project, tmp_path, shell):
    cli("add", write_files(tmp_path / "merger", {"a.md": "# Plan"}), "--no-vectors")
    assert "nothing ties them to this project: merger" in cli("setup", *FILES, **shell).stdout
    assert "merger" not in everything_in(project)
    cli("setup", "cursor", "--sources", "merger")
    assert chosen(project) == ["merger"]


def test_no_file_has_a_path_of_this_machine_or_a_secret(project, home, words_index):
    with_servers(
        project, anydocs={"command": sys.executable, "args": ["-m", "anydocs"], "env": {"ANYDOCS_HOME": str(home)}}
    )
    shell = {"index": words_index, "model": home, "github_token": "s3cret", "release_url": "http://127.0.0.1:9/?s3cret"}
    assert "ANYDOCS_INDEX" in cli("setup", *FILES, **shell).stdout
    for private in (home.name, words_index.name, Path(sys.executable).name, "s3cret", "bolt"):
        assert private not in everything_in(project)


def test_a_source_that_this_machine_lacks_is_kept(project):
    with_servers(project, anydocs={"command": "anydocs", "env": {"ANYDOCS_SOURCES": "uv, TeamWiki"}})
    assert "no such source: teamwiki" in cli("setup", "claude-code").stdout
    assert chosen(project) == ["uv", "teamwiki", "claude-code"]
    assert "ANYDOCS_SOURCES" not in everything_in(project)
    assert cli("setup", "claude-code", "--sources", "teamwiki").exit_code == 0
    assert "--sources names 'teamwikki'" in cli("setup", "claude-code", "--sources", "teamwikki").stderr


def test_a_teammate_who_lacks_a_source_is_served_the_rest(words_index):
    with agent(index=words_index, sources="bolt,teamwiki") as docs:
        assert refs(docs.search("telefax")) == ["bolt/v1/fax"]
        assert "NOTE: " in (listing := docs.call("list_sources"))
        assert "Not served: teamwiki" in listing


def test_a_scope_that_the_client_fills_in_is_kept(project):
    with_servers(project, anydocs={"command": "anydocs", "env": {"ANYDOCS_SOURCES": "${DOCS:-uv,ruff}"}})
    cli("setup", "claude-code")
    assert entry(project)["env"]["ANYDOCS_SOURCES"] == "${DOCS:-uv,ruff}"


def test_a_dry_run_is_the_patch_of_the_real_run(project, serve, tmp_path, monkeypatch):
    pages = write_files(tmp_path / "docs", {"a.md": "# A\n\nText."})
    build(write_source(tmp_path / "sources", "cursor", strategy="folder", entry=str(pages)), tmp_path / "out")
    release = serve({f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir()})
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    files = {".mcp.json": JSON % "mcpServers", "AGENTS.md": "No\fnewline", "requirements.txt": "ruff"}
    patched = write_files(tmp_path / "patched", files)
    write_files(project, files)
    shown = cli("setup", *FILES, "--dry-run", release_url=release.url).stdout_bytes
    done = cli("setup", *FILES, release_url=release.url).stdout_bytes
    assert done.startswith(shown[: shown.index(b"--- a/")])
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=shown, cwd=patched, check=True)
    assert contents(project) == {project / file.relative_to(patched): text for file, text in contents(patched).items()}


def test_codex_starts_without_us_and_passes_on_what_we_need(project):
    before = '[mcp_servers.anydocs]\ncommand = "anydocs"\nrequired = true\nenv_vars = ["MINE"]\n'
    before += "[mcp_servers.x]\nrequired = true\n"
    write_files(project, {".codex/config.toml": before})
    cli("setup", "codex")
    assert "required" not in entry(project, "codex")
    assert {"MINE", "SSH_AUTH_SOCK", "ALL_PROXY", "ANYDOCS_OFFLINE"} <= set(entry(project, "codex")["env_vars"])
    assert "[mcp_servers.x]\nrequired = true\n" in everything_in(project)


def test_the_secrets_of_served_sources_are_passed_by_name(project, home, serve):
    for name in ("wiki", "merger"):
        keys = {"entry": f"{serve().url}/llms.txt", "headers": {"X-Key": f"${{{name.upper()}_KEY}}"}}
        write_source(home / "config" / "sources", name, strategy="llms-txt", **keys)
    cli("setup", "codex", "gemini", "cursor", "--sources", "wiki")
    for name in ("WIKI_KEY", "ANYDOCS_GITHUB_TOKEN", "SSH_AUTH_SOCK"):
        assert name in entry(project, "codex")["env_vars"]
        assert entry(project, "gemini")["env"][name] == f"${name}"
    assert "MERGER" not in everything_in(project)
    assert entry(project, "cursor")["type"] == "stdio"


def test_an_entry_that_stops_opencode_1_is_moved(project):
    ours = {"command": ["anydocs"], "environment": {"ANYDOCS_SOURCES": "teamwiki"}}
    write_files(project, {"opencode.json": json.dumps({"mcp": {"servers": {"anydocs": ours}}}, indent=2)})
    cli("setup", "opencode")
    assert '"servers"' not in everything_in(project)
    assert "teamwiki" in chosen(project)


@pytest.mark.parametrize("key", "abc")
@pytest.mark.parametrize(
    "text", ['{"a":1,"b":[2],"c":{}}', '{\r\n "a": 1 /* , */, // x\r\n "b": 2, // y\r\n "c": 3,\r\n}']
)
def test_removing_a_json_member_keeps_the_rest(text, key):
    after = jsonc.without(text, [key])
    assert jsonc.loads(after) == {name: value for name, value in jsonc.loads(text).items() if name != key}
    assert after.count("/") == text.count("/")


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
