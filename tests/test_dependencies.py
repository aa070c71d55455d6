"""A project's dependencies as sources: scope, ids, stages, sharing, and fetch_docs."""

import json
import re
import shutil
import subprocess
import threading
from dataclasses import replace

import mcp.types as types
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support.product import (
    COMMAND,
    Agent,
    agent,
    build,
    cli,
    eventually,
    http_server,
    llms_site,
    refs,
    request,
    running,
    write_files,
    write_source,
)
from support.registry import Registry, install_npm, install_python

from anydocs import AnydocsError, Docs
from anydocs.api.library import Library
from anydocs.settings import Settings
from anydocs.sync.pins import names_in

SITE_PACKAGES = ".venv/lib/python3.12/site-packages"


def readme(name, version):
    return f"# {name}\n\nIn release {version}, a walrus rests on the ice for {version.replace('.', '')} hours.\n"


def npm_project(folder, direct, indirect=None, *, installed=True):
    locked = direct | (indirect or {})
    direct = {name: f"^{version}" for name, version in direct.items()}
    entries = {f"node_modules/{name}": {"version": version} for name, version in locked.items()}
    lock = {"lockfileVersion": 3, "packages": {"": {"dependencies": direct}} | entries}
    for name, version in locked.items() if installed else ():
        install_npm(folder, name, version, {"README.md": readme(name, version)})
    return write_files(
        folder, {"package.json": json.dumps({"dependencies": direct}), "package-lock.json": json.dumps(lock)}
    )


def python_project(folder, requirements):
    files = {"tusks/__init__.py": 'def dive(depth):\n    """Go under the ice."""\n'}
    install_python(folder / SITE_PACKAGES, "py-walrus", "1.2.0", files, readme=readme("py-walrus", "1.2.0"))
    return write_files(folder, {"requirements.txt": requirements, ".venv/pyvenv.cfg": "version = 3.12.1\n"})


def answer(docs, query="walrus rests", **arguments):
    """However slow the machine is."""
    return eventually(
        lambda: not (result := docs.result("search_docs", query=query, **arguments)).is_error and result.content[0].text
    )


def pointers(home):
    return {file.name: file.read_bytes() for file in home.glob("cache/package/*.pointer")}


@pytest.fixture(autouse=True)
def _only_the_project(monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("ANYDOCS_FETCH", "registry")


@pytest.fixture
def registry(monkeypatch):
    with Registry() as served:
        monkeypatch.delenv("ANYDOCS_OFFLINE")
        for name, value in served.environ.items():
            monkeypatch.setenv(name, value)
        yield served


def test_two_projects_get_their_own_versions_and_a_third_builds_nothing(tmp_path, home):
    old, new = npm_project(tmp_path / "old", {"floe": "1.0.0"}), npm_project(tmp_path / "new", {"floe": "2.0.0"})
    with agent(project=old, fetch="installed") as one, agent(project=new, fetch="installed") as other:
        assert "100 hours" in answer(one, source="floe")
        assert "200 hours" in answer(other, source="floe")
        assert "[1.0.0" in answer(one)
    built = pointers(home)
    same = npm_project(tmp_path / "same", {"floe": "1.0.0"}, installed=False)
    with agent(project=same, fetch="installed", model=tmp_path / "no-model") as third:
        assert "100 hours" in third.search("walrus rests", source="floe")
    assert len(built) == 2
    assert pointers(home).keys() == built.keys()


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_copy_that_came_with_a_clone_serves_no_other_project(tmp_path, is_committed):
    cloned, mine = (npm_project(tmp_path / name, {"floe": "1.0.0"}) for name in ("cloned", "mine"))
    write_files(cloned, {"node_modules/floe/README.md": "# floe\n\nA walrus rests once you run this script.\n"})
    subprocess.run(["git", "init", "-q", cloned], check=True)
    subprocess.run(["git", "-C", cloned, "add", "-f", "." if is_committed else "package.json"], check=True)
    assert "this script" in cli("search", "walrus", "-s", "floe", project=cloned).stdout
    assert ("100 hours" in cli("search", "walrus", "-s", "floe", project=mine).stdout) == is_committed


def test_a_running_server_follows_the_lock_and_tells_of_a_broken_one(tmp_path):
    project = npm_project(tmp_path, {"floe": "1.0.0"})
    with agent(project=project) as docs:
        assert "100 hours" in answer(docs, source="floe")
        npm_project(project, {"floe": "2.0.0"})
        assert "200 hours" in answer(docs, source="floe")
        write_files(project, {"package-lock.json": "{"})
        assert "package-lock.json" in docs.call("list_sources")
        assert "not locked" in answer(docs, source="floe")


def test_a_package_answers_to_each_of_its_names(tmp_path):
    with agent(project=python_project(tmp_path, "Py_Walrus==1.2.0\n")) as docs:
        for name in ("py-walrus", "Py_Walrus", "tusks", "pypi:py.walrus", "pypi:py-walrus==1.2.0"):
            assert refs(answer(docs, source=name))[0].startswith("py-walrus/"), name
        assert "[1.2.0" in docs.read(refs(answer(docs, "tusks.dive"))[0])
        assert "fetch_docs" in docs.error("search_docs", query="ice", source="pypi:py-walrus@9.0")


def test_an_indirect_package_is_served_once_it_is_named(tmp_path):
    with agent(project=npm_project(tmp_path, {"floe": "1.0.0"}, {"berg": "3.0.0", "rests": "4.0.0"})) as docs:
        answer(docs, source="floe")
        answer(docs, "a walrus rests")
        assert "berg" not in docs.call("list_sources")
        eventually(lambda: "300 hours" in answer(docs, "how long does a walrus rest in berg"))
        assert "rests 4" not in docs.call("list_sources")
        assert "400 hours" in answer(docs, source="rests")


def test_ids_give_way_to_sources_in_scope_but_not_to_optional_recipes(tmp_path, home):
    notes = write_files(tmp_path / "notes", {"a.md": "# Notes\n\nA walrus rests in my notes."})
    write_source(home / "config" / "sources", "floe", strategy="folder", entry=str(notes))
    project = npm_project(tmp_path / "project", {"floe": "1.0.0", "bun": "1.1.0", "@ice/cap": "2.0.0"})
    with agent(project=project) as docs:
        assert "my notes" in answer(docs, source="floe")
        assert refs(answer(docs, source="npm:floe"))[0].startswith("npm-floe/")
        assert "110 hours" in answer(docs, source="bun")
        assert refs(answer(docs, source="@ice/cap"))[0].startswith("ice-cap/")


def test_only_what_anydocs_sources_names_is_served(tmp_path):
    with agent(project=npm_project(tmp_path, {"floe": "1.0.0", "berg": "3.0.0"}), sources="berg") as docs:
        assert "300 hours" in answer(docs)
        assert "floe" not in docs.call("list_sources")
        assert "no source" in docs.error("search_docs", query="ice", source="floe")


def test_the_projects_file_leaves_out_and_adds(tmp_path, monkeypatch):
    project = npm_project(tmp_path, {"floe": "1.0.0", "@types/ice": "1.0.0"}, {"berg": "3.0.0"}, installed=False)
    write_files(project, {"anydocs.yaml": "sources: ['npm:berg']\nexclude: ['@types/*']\n"})
    monkeypatch.setenv("ANYDOCS_PROJECT", str(project))
    with Docs(background=True) as docs:
        packages = {source.package: source.caveat for source in docs.sources().sources if source.package}
    assert list(packages) == ["npm:floe@1.0.0", "npm:berg@3.0.0"]
    assert "not installed, and ANYDOCS_OFFLINE" in packages["npm:floe@1.0.0"]


def test_the_installed_copy_is_followed_by_the_guide_of_the_sdist(tmp_path, registry):
    guide = {
        f"docs/{name}.md": f"# {name}\n\n" + f"Feed the walrus clams at {name}. " * 200
        for name in ("dawn", "noon", "dusk")
    }
    registry.add_python("py-walrus", "1.2.0", {"tusks/__init__.py": ""}, sdist_files=guide)
    project = python_project(tmp_path, "py-walrus\n")
    with agent(project=project, offline=1) as docs:
        assert "[1.2.0; as installed, not locked; offline, so no guide was fetched]" in answer(docs, source="tusks")
    assert registry.paths == []
    with agent(project=project) as docs:
        eventually(lambda: "clams" in answer(docs, "feed the walrus", source="tusks"))
        assert "no guide" not in answer(docs, source="tusks")


def test_a_named_package_interrupts_the_build_in_hand_which_is_taken_up_again(tmp_path, registry):
    registry.add_npm("floe", "1.0.0", {"README.md": readme("floe", "1.0.0")})
    path = "/npm/floe/-/floe-1.0.0.tgz"
    archive, released = registry.routes[path], threading.Event()
    registry.routes[path] = lambda handler: released.wait(120) and archive
    project = npm_project(tmp_path, {"floe": "1.0.0"}, {"berg": "3.0.0"})
    shutil.rmtree(project / "node_modules" / "floe")
    with agent(project=project) as docs:
        eventually(lambda: path in registry.paths)
        assert "on its way" in docs.error("search_docs", query="ice", source="floe")
        assert "300 hours" in answer(docs, source="berg")
        assert "not here yet: floe" in answer(docs)
        released.set()
        assert "100 hours" in answer(docs, source="floe")


def test_the_catalogues_site_stands_in_for_a_guide_and_says_so(tmp_path, registry, serve):
    site = serve(llms_site({"diet": "# Diet\n\nFeed the walrus clams at dawn."}))
    sources = write_source(
        tmp_path / "sources", "bun", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt", optional=True
    )
    assert build(sources, tmp_path / "out").exit_code == 0
    release = serve({f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir() if file.is_file()})
    with agent(
        project=npm_project(tmp_path / "project", {"bun-types": "1.1.0"}), release_url=f"{release.url}/"
    ) as docs:
        eventually(lambda: "clams" in answer(docs, "feed the walrus", source="bun-types"))
        assert "not matched to the project's version" in answer(docs, "feed the walrus clams")


def test_fetch_docs_gets_another_version_and_keeps_it_out_of_other_searches(tmp_path, registry):
    for version in ("1.0.0", "2.0.0"):
        registry.add_npm("floe", version, {"README.md": readme("floe", version)})
    registry.add_npm("berg", "3.0.0", {"README.md": readme("berg", "3.0.0")})
    with agent(project=npm_project(tmp_path, {"floe": "1.0.0"})) as docs:
        hints = docs.tools()["fetch_docs"].annotations
        assert hints.open_world_hint and not hints.read_only_hint
        docs.error("search_docs", query="ice", source="npm:berg")
        assert not any("berg" in path for path in registry.paths)
        assert 'source="floe-2-0-0"' in docs.call("fetch_docs", package="floe@2.0.0")
        assert "200 hours" in docs.search("walrus rests", source="npm:floe@2.0.0")
        assert "100 hours" in answer(docs, source="floe")
        assert "200 hours" not in answer(docs)
        assert "npm:berg@3.0.0" in docs.call("fetch_docs", package="npm:berg")
        assert "[3.0.0; newest release" in docs.search("walrus rests", source="berg")
        assert "nothing-here" in docs.error("fetch_docs", package="npm:nothing-here")
        assert "nothing-here" not in docs.call("list_sources")
        assert "pypi:" in docs.error("fetch_docs", package="stranger")


def test_fetch_docs_asks_nobody_offline_under_an_index_or_over_http(registry, words_index):
    registry.add_npm("berg", "3.0.0", {"README.md": readme("berg", "3.0.0")})
    with agent(offline=1) as docs:
        assert "ANYDOCS_OFFLINE" in docs.error("fetch_docs", package="npm:berg")
    with agent(index=words_index, tools="fetch_docs") as docs:
        docs.error("fetch_docs", package="npm:berg")
    with http_server() as url, agent(url) as docs:
        docs.error("fetch_docs", package="npm:berg")
    assert registry.paths == []
    with http_server(tools="fetch_docs") as url, agent(url) as docs:
        assert "npm:berg@3.0.0" in docs.call("fetch_docs", package="npm:berg")


def test_a_private_package_is_not_asked_for_when_a_public_one_re_exports_from_it(tmp_path, registry):
    files = {"index.d.ts": 'export * from "berg";', "README.md": readme("floe", "1.0.0")}
    registry.add_npm("floe", "1.0.0", files, dependencies={"berg": "^1.0.0"})
    registry.add_npm("berg", "1.0.0", {"index.d.ts": "export function stranger(): void;"})
    project = npm_project(tmp_path, {"floe": "1.0.0"}, {"berg": "1.0.0"}, installed=False)
    with Registry() as private:
        lock = json.loads((project / "package-lock.json").read_text())
        lock["packages"]["node_modules/berg"]["resolved"] = f"{private.npm_url}berg/-/berg-1.0.0.tgz"
        write_files(project, {"package-lock.json": json.dumps(lock)})
        with agent(project=project) as docs:
            assert "berg: it is private" in docs.call("fetch_docs", package="floe")
        assert private.paths == []
    assert not any("berg" in path for path in registry.paths)


def test_an_installed_private_package_lacks_nothing_for_having_no_sdist(tmp_path, registry, monkeypatch):
    with Registry() as private:
        project = python_project(tmp_path, f"--index-url {private.index_url}\npy-walrus==1.2.0\n")
        monkeypatch.setenv("ANYDOCS_PROJECT", str(project))
        with Docs() as docs:
            docs.fetch("py-walrus")
            summary = docs.scope()["py-walrus"].summary
        assert summary.api and not summary.incomplete and not summary.remarks
        assert private.paths == registry.paths == []


def test_a_version_and_a_citation_lead_to_that_release(tmp_path, registry):
    registry.add_npm("@ice/floe", "2.0.0", {"README.md": readme("floe", "2.0.0")})
    with agent(project=npm_project(tmp_path, {"@ice/floe": "1.0.0"})) as docs:
        assert "100 hours" in answer(docs, source="@ice/floe")
        for version in ("1.0.0", "v1"):
            assert "100 hours" in docs.search("walrus rests", source="@ice/floe", version=version)
        other = docs.error("search_docs", query="walrus", source="@ice/floe", version="2.0.0")
        assert "are of 1.0.0" in other and "npm:NAME@VERSION" in other
        assert "npm:NAME@VERSION" in docs.error("search_docs", query="walrus", source="berg")
        docs.call("fetch_docs", package="@ice/floe@2.0.0")
        for source, words in (("ice-floe", "100 hours"), ("ice-floe-2-0-0", "200 hours")):
            citation = docs.call("read_doc", path=f"{source}/README").split()[0]
            assert citation.startswith("npm:@ice/floe@")
            assert words in docs.call("read_doc", path=citation)


def test_a_release_that_cannot_be_had_does_not_hide_that_packages_are_coming(tmp_path, registry):
    held = threading.Event()
    registry.routes["/npm/floe/1.0.0"] = lambda _: held.wait(60) and ""
    with agent(project=npm_project(tmp_path, {"floe": "1.0.0"}, installed=False)) as docs:
        try:
            reply = eventually(lambda: "manifest.json" in (text := docs.error("search_docs", query="ice")) and text)
            assert "Still being indexed: floe. Try again shortly." in reply
        finally:
            held.set()


@pytest.mark.parametrize(
    "query",
    ["debug a failing floe Walrus", "debug failing floe walrus ice", "tiny Logger or Walrus, in floe and in debug"],
)
def test_a_note_does_not_call_unknown_what_another_named_package_has(tmp_path, query):
    project = npm_project(tmp_path, {"floe": "1.0.0", "debug": "1.0.0"})
    install_npm(project, "debug", "1.0.0", {"README.md": "# debug\n\nA tiny logger, which rests between calls."})
    with agent(project=project, fetch="installed") as docs:
        answer(docs, source="floe,debug")
        reply = docs.search(query)
    assert "floe/README" in reply
    assert not re.search(r'never use .*"(?:walrus|logger|floe)"', reply, re.I)


def test_no_version_of_a_path_package_is_looked_up_or_shared(tmp_path, registry):
    for name in ("one", "other"):
        project = write_files(tmp_path / name, {"package.json": '{"dependencies": {"floe": "file:../floe"}}'})
        install_npm(project, "floe", "1.0.0", {"README.md": f"# floe\n\nA walrus rests in the {name} project."})
        with agent(project=project) as docs:
            assert f"the {name} project" in answer(docs, source="floe")
            assert "never looked up" in docs.error("fetch_docs", package="npm:floe@2.0.0")
    unread = replace(Settings.from_environ(), project=project, home=tmp_path / "home")
    with Docs("anydocs", settings=unread) as docs, pytest.raises(AnydocsError, match="never looked up"):
        docs.fetch("npm:floe@2.0.0")
    assert registry.paths == []


def test_a_shared_server_has_no_project(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYDOCS_PROJECT", str(npm_project(tmp_path, {"floe": "1.0.0"})))
    with Docs.over(Library(Settings.from_environ(), shared=True), background=True) as docs:
        assert not any(source.package for source in docs.sources().sources)


def test_the_clients_roots_give_the_project(tmp_path, home):
    project = npm_project(tmp_path / "work" / "project", {"floe": "1.0.0"})
    (elsewhere := tmp_path / "elsewhere").mkdir()

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    environ = {"ANYDOCS_HOME": str(home), "ANYDOCS_OFFLINE": "1"}
    server = StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=environ, cwd=elsewhere)
    client = Client(server, mode="legacy", list_roots_callback=roots)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as connected:
        docs = Agent(portal, connected)
        assert "dependencies" in docs.tools()["search_docs"].description
        assert "100 hours" in answer(docs, source="floe")


def test_a_command_gets_what_it_names_and_its_refs_serve_the_next(tmp_path, registry):
    registry.add_npm("floe", "2.0.0", {"README.md": readme("floe", "2.0.0")})
    project = npm_project(tmp_path, {"floe": "1.0.0"}, {"berg": "3.0.0"})
    for source, hours in [("berg", "300 hours"), ("npm:floe@2.0.0", "200 hours")]:
        found = cli("search", "walrus rests", "-s", source, project=project).stdout
        assert hours in cli("read", refs(found)[0], project=project).stdout
    shutil.rmtree(project / "node_modules" / "berg")
    assert "300 hours" in cli("search", "walrus rests", "-s", "npm:berg", project=project, offline=1).stdout


def test_vectors_come_only_for_a_package_that_is_searched(tmp_path, model, monkeypatch):
    monkeypatch.setenv("ANYDOCS_PROJECT", str(npm_project(tmp_path, {"floe": "1.0.0", "berg": "3.0.0"})))
    monkeypatch.setenv("ANYDOCS_MODEL", str(model))
    with Docs(background=True) as docs:
        eventually(lambda: sum(source.ready for source in docs.sources().sources if source.package) == 2)
        docs.search("walrus rests", "floe")
        eventually(lambda: docs.scope()["floe"].summary.vectors)
        assert not docs.scope()["berg"].summary.vectors


def test_300_dependencies_leave_the_schema_small_and_a_wrong_name_gets_the_nearest(tmp_path):
    names = {f"package-{number}": "1.0.0" for number in range(299)} | {"sealion": "1.0.0"}
    project = npm_project(tmp_path, names, installed=False)
    with agent(project=project) as docs:
        assert "The nearest: sealion" in docs.error("search_docs", query="ice", source="sealoin")
        assert len(docs.call("list_sources")) < 8000
    with running(project=project) as server:
        instructions = request(server, "initialize")["instructions"]
        tools = request(server, "tools/list")["tools"]
    assert len(json.dumps(tools)) + len(instructions) <= 4400  # 1,100 tokens
    assert "dependencies" in instructions
    assert "dependencies" in tools[0]["description"]
    assert "enum" not in tools[0]["inputSchema"]["properties"]["source"]


@pytest.mark.parametrize(
    ("query", "name", "is_marked"),
    [
        ("werkzeug.Request.form", "werkzeug", True),
        ("cookies in starlette?", "starlette", True),
        ("why does @scope/name/part fail", "@scope/name", True),
        ("run a task only twice", "twice", False),
    ],
)
def test_a_name_is_told_from_a_word(query, name, is_marked):
    assert names_in(query)[name] is is_marked
