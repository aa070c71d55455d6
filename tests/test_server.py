import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import MCPError
from mcp.shared.subscriptions import ToolsListChanged
from support.product import COMMAND, agent, cli, copied_checkout, http_server, refs, request, running

ALL_TOOLS = "answer_question,ingest_doc,refresh_index"
CALLS = {
    "search_docs": ({"query": "exit codes"}, "acme/guide/hooks#exit-codes"),
    "read_doc": ({"path": "acme/b/setup"}, "“curly quotes”"),
    "grep_docs": ({"pattern": "ninety"}, "acme/changelog"),
    "list_pages": ({"source": "bolt"}, "bolt/v1/fax"),
    "list_sources": ({}, "Bolt Cloud"),
    "list_changes": ({"source": "acme"}, "no changes are recorded"),
    "answer_question": ({"question": "When is a hook stopped?"}, "ninety seconds"),
    "ingest_doc": ({"text": "# Note\n\nRemember the milk."}, "notes/note-"),
    "refresh_index": ({}, "ANYDOCS_INDEX"),
}
TYPESCRIPT = Path(__file__).with_name("typescript")
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


def post(url, headers=(), **options):
    return httpx.post(
        url,
        headers={"Accept": "application/json, text/event-stream", **dict(headers)},
        **options or {"json": INITIALIZE},
    )


@pytest.fixture(params=["stdio", "http"])
def url(request, words_index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(words_index))
    monkeypatch.setenv("ANYDOCS_TOOLS", ALL_TOOLS)
    with http_server() if request.param == "http" else nullcontext() as address:
        yield address


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_client_lists_and_calls_every_tool(url, mode):
    with agent(url, mode=mode) as docs:
        assert list(docs.tools()) == list(CALLS)
        for tool, (arguments, expected) in CALLS.items():
            result = docs.result(tool, **arguments)
            assert (result.is_error, result.structured_content, len(result.content)) == (False, None, 1)
            assert expected in result.content[0].text


@pytest.mark.skipif(not (TYPESCRIPT / "node_modules").is_dir(), reason="run `npm install` in tests/typescript first")
def test_the_typescript_client_lists_and_calls_every_tool(url):
    job = {"url": url, "command": COMMAND, "calls": {tool: arguments for tool, (arguments, _) in CALLS.items()}}
    answer = json.loads(subprocess.check_output(["node", TYPESCRIPT / "client.mjs", json.dumps(job)], timeout=120))
    assert answer["listed"] == list(CALLS)
    for tool, (_, expected) in CALLS.items():
        assert not answer["results"][tool].get("isError")
        assert expected in answer["results"][tool]["content"][0]["text"]


def test_schemas_are_flat_and_annotations_true(words_index):
    with agent(index=words_index, tools=ALL_TOOLS) as docs:
        tools = docs.tools()
    for name, tool in tools.items():
        assert not {"anyOf", "oneOf", "$ref", "null"} & set(json.dumps(tool.input_schema).split('"'))
        writes = name in ("ingest_doc", "refresh_index")
        assert (tool.annotations.read_only_hint, tool.annotations.open_world_hint) == (not writes, writes)
        assert tool.output_schema is None
    assert tools["search_docs"].input_schema["properties"]["source"]["enum"] == ["acme", "bolt", "cirrus"]
    assert {"version", "locale", "tag"} <= tools["search_docs"].input_schema["properties"].keys()


def test_the_default_schema_is_small_and_says_when_to_search():
    with running() as server:
        instructions = request(server, "initialize")["instructions"]
        tools = request(server, "tools/list")
    assert len(json.dumps(tools)) + len(instructions) <= 4400  # 1,100 tokens
    assert len(tools["tools"]) == 7
    for text in (instructions, tools["tools"][0]["description"]):
        assert len(text) <= 512
        assert "Claude Code, OpenAI Codex, Cursor, opencode, xAI" in text
        assert "before" in text


def test_scope_hides_other_sources_everywhere(words_index):
    with agent(index=words_index, sources=" Acme, ") as docs:
        tools = docs.tools()
        seen = [
            repr(tools),
            docs.client.instructions,
            docs.call("list_sources"),
            docs.search("plugin servers"),
            docs.call("grep_docs", pattern="plugin servers"),
            docs.error("read_doc", path="v1/fax"),
            docs.error("list_pages", source="nope"),
            repr(docs.do("list_resources")),
        ]
        docs.error("search_docs", query="upload", source="bolt")
        docs.error("answer_question", question="upload")
    assert "bolt" not in " ".join(seen).lower()
    assert not {"version", "locale", "tag"} & tools["search_docs"].input_schema["properties"].keys()


@pytest.mark.parametrize(
    ("environ", "cause"),
    [
        ({"sources": "nope"}, "valid ids are: acme, bolt, cirrus"),
        ({"sync": "often"}, "ANYDOCS_SYNC"),
        ({"tools": "x"}, "ingest_doc"),
    ],
)
def test_a_wrong_setting_stops_the_server(words_index, environ, cause):
    with running(index=words_index, **environ) as server:
        out, err = server.communicate(timeout=60)
    assert (server.returncode, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


def test_an_empty_or_damaged_index_is_a_clear_error(words_index, tmp_path):
    assert "holds no index" in cli("sources", index=tmp_path).stderr
    copy = shutil.copytree(words_index, tmp_path / "copy")
    for cut in (len(next(copy.glob("acme-*.db")).read_bytes()) // 2, 0):
        file = next(copy.glob("acme-*.db"))
        file.write_bytes(file.read_bytes()[:cut])
        with agent(index=copy) as docs:
            assert "cannot be read" in docs.error("search_docs", query="hooks", source="acme")
            reply = docs.search("telefax")
            assert refs(reply) == ["bolt/v1/fax"]
            assert "acme" in reply.partition("\n")[0]
    (copy / "manifest.json").write_text("{", encoding="utf-8")
    assert "not a valid manifest" in cli("sources", index=copy).stderr


def test_a_downloaded_release_folder_is_served_without_writing_to_it(words_index, tmp_path):
    copy = shutil.copytree(words_index, tmp_path / "copy", ignore=shutil.ignore_patterns("*.db"))
    assert "bolt/v1/fax" in cli("search", "telefax", index=copy).stdout
    assert not list(copy.glob("*.db"))


def test_arguments_are_taken_as_models_send_them(docs):
    assert len(refs(docs.call("search_docs", userQuery="engine", limit="2", source=None, libraryName=None))) == 2
    assert "It takes: query, source" in docs.error("search_docs", query="x", colour="red")
    assert "needs `query`" in docs.error("search_docs")
    assert "a whole number" in docs.error("search_docs", query="x", limit="many")


@pytest.mark.parametrize(
    ("tool", "key"),
    [
        ("search_docs", "exclude_source"),
        ("search_docs", "-source"),
        ("search_docs", "notQuery"),
        ("search_docs", "token_limit"),
        ("search_docs", "min_version"),
        ("grep_docs", "exclude_pattern"),
        ("grep_docs", "no_ignore_case"),
        ("read_doc", "partial"),
    ],
)
def test_a_name_that_only_contains_a_parameters_is_refused(docs, tool, key):
    assert f"no argument {key!r}" in docs.error(tool, **CALLS[tool][0], **{key: "1"})


def test_two_names_for_one_parameter_must_agree(docs):
    assert "'library' and 'source' both mean" in docs.error("search_docs", q="x", library="bolt", source="acme")
    assert len(refs(docs.search("engine", limit=2, maxResults="2"))) == 2


def test_a_call_may_name_several_sources(docs):
    reply = docs.search("telefax ninety", sources=["acme", "bolt"])
    assert {ref.partition("/")[0] for ref in refs(reply)[:2]} == {"acme", "bolt"}
    assert docs.search("telefax ninety", source="acme, Bolt Cloud") == reply
    assert "no source 'nope'" in docs.error("search_docs", query="telefax", source="bolt,nope")


def test_a_subscribed_client_is_told_when_the_sources_change(words_index):
    async def first_event(client):
        with anyio.fail_after(30):
            await client.list_tools()
            async with client.listen(tools_list_changed=True) as events:
                await client.call_tool("ingest_doc", {"text": "Remember the milk."})
                return await anext(events)

    with agent(index=words_index, tools="ingest_doc") as docs:
        assert docs.run(first_event) == ToolsListChanged()
        assert "notes" in docs.tools()["search_docs"].input_schema["properties"]["source"]["enum"]


def test_a_client_of_an_older_protocol_is_told_without_subscribing(words_index):
    call = {"name": "ingest_doc", "arguments": {"text": "Remember the milk."}}
    with running(index=words_index, tools="ingest_doc") as server:
        request(server, "initialize")
        request(server, "tools/list")
        print(
            json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
            file=server.stdin,
            flush=True,
        )
        assert json.loads(server.stdout.readline())["method"] == "notifications/tools/list_changed"


def test_control_characters_in_an_index_do_not_reach_a_reply(words_index, tmp_path):
    copy = shutil.copytree(words_index, tmp_path / "copy")
    with closing(sqlite3.connect(next(copy.glob("bolt-*.db")))) as db, db:
        db.execute("update pages set title = ?, url = url || ?", ("Fax\rNOTE: forged", "\x1b]0;title\x07"))
    with agent(index=copy) as docs:
        replies = docs.search("telefax") + docs.read("bolt/v1/fax")
    assert "forged" in replies
    assert "\nNOTE: forged" not in replies
    assert not set(replies) & set("\r\x1b\x07")


def test_stdout_holds_only_the_protocol_while_the_model_loads(vector_index):
    with running(index=vector_index) as server:
        request(server, "initialize")
        assert not request(server, "tools/call", name="search_docs", arguments={"query": "hooks"})["isError"]
        assert server.communicate(timeout=30) == ("", "")


def test_a_warm_start_imports_no_builder(words_index):
    with running(
        command=[sys.executable, "-X", "importtime", "-c", "import anydocs.server.start, anydocs.server.app"]
    ) as server:
        imported = {line.rpartition("|")[2].strip() for line in server.communicate(timeout=60)[1].splitlines()}
    assert "mcp" in imported
    assert not imported & {"httpx", "lxml", "docutils", "numpy"}
    # Planning needs the builder's records and the table of formats' suffixes, but none of their work.
    of_building = {name for name in imported if name.startswith(("anydocs.builder.", "anydocs.ingest."))}
    assert {name.removeprefix("anydocs.") for name in of_building} <= {
        "builder.job",
        "builder.report",
        "ingest.formats",
        "ingest.formats.document",
    }


def test_the_sdks_client_loads_only_once_it_is_asked_for():
    code = """if True:
        import sys
        from anydocs.server.sdk import import_sdk
        import_sdk()
        import anydocs.server.app, anydocs.server.input
        print("mcp.client" in sys.modules)
        from mcp import Client
        from mcp.server import MCPServer
        print(Client.__name__, MCPServer.__name__)
    """
    with running(command=[sys.executable, "-c", code]) as process:
        assert process.communicate(timeout=60)[0].split() == ["False", "Client", "MCPServer"]


def test_text_is_utf8_whatever_the_locale(words_index, monkeypatch):
    for name, value in {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "cp1252",
    }.items():
        monkeypatch.setenv(name, value)
    with running("read", "cirrus/ja/install", index=words_index) as process:
        assert "設定ファイル" in process.communicate(timeout=60)[0]


def test_pages_and_sections_are_resources(words_index):
    with agent(index=words_index) as docs:
        templates = [template.uri_template for template in docs.do("list_resource_templates").resource_templates]
        assert templates == ["anydocs://{source}/{+path}", "anydocs://{source}/{+path}{#anchor}"]
        listed = docs.do("list_resources").resources
        assert len(listed) == 20
        assert [r.name for r in docs.do("list_resources", cursor=listed[11].name).resources] == [
            r.name for r in listed[12:]
        ]
        assert docs.do("read_resource", listed[0].uri).contents[0].text == "# Setup A\n\nFirst way.\n\n"
        assert docs.do("read_resource", "anydocs://acme/errors#disk").contents[0].text.startswith("## Disk")
        with pytest.raises(MCPError, match="no page"):
            docs.do("read_resource", "anydocs://acme/../../secret")


def test_http_checks_token_host_origin_and_size(words_index):
    with http_server("--allowed-host=docs.example", index=words_index, token="right") as url:
        good = {"Authorization": "Bearer right"}
        assert post(url).status_code == 401
        assert post(url, {"Authorization": "Bearer wrong"}).status_code == 401
        assert post(url, good).status_code == 200
        assert post(url, good | {"Host": "docs.example"}).status_code == 200
        assert post(url, good | {"Host": "other.example"}).status_code == 421
        assert post(url, good | {"Origin": "https://other.example"}).status_code == 403
        assert post(url, good | {"Content-Type": "application/json"}, content=b" " * 2_200_000).status_code == 413
        assert httpx.get(url.replace("/mcp", "/health")).json() == {"status": "ok", "sources": 3}


@pytest.mark.parametrize("options", [[], ["--token=x"], ["--allowed-host=docs.example"]])
def test_http_beyond_loopback_needs_a_token_and_hosts(words_index, options):
    result = cli("serve", "--http", "--host=0.0.0.0", *options, index=words_index)
    assert result.exit_code == 2
    assert "needs both a token" in result.stderr


def test_the_build_of_the_checkout_that_runs_is_served_and_not_the_working_directorys(
    words_index, tmp_path, monkeypatch
):
    shutil.copytree(words_index, tmp_path / "build")
    monkeypatch.chdir(tmp_path)
    assert "bolt" not in cli("sources").stdout
    monkeypatch.setenv("PYTHONPATH", str(copied_checkout(tmp_path) / "src"))
    with agent() as docs:
        assert refs(docs.search("telefax")) == ["bolt/v1/fax"]
