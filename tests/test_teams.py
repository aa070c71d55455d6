"""A committed anydocs.yaml, as a teammate who clones the project meets it."""

import shutil
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.product import agent, cli, eventually, llms_site, numbered_pages, refs, write_files

from anydocs.catalog.project_edit import with_sources

HANDBOOK = {"docs/deploy.md": "# Deploying\n\nThe walrus deploys on Fridays."}


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = write_files(tmp_path / "project", HANDBOOK | {"anydocs.yaml": "defaults: false\n"})
    monkeypatch.chdir(folder)
    monkeypatch.delenv("ANYDOCS_PROJECT", raising=False)
    return folder


def choose(project, text):
    write_files(project, {"anydocs.yaml": f"defaults: false\n{text}"})


def test_a_teammate_clones_and_has_the_same_docs(project, tmp_path, monkeypatch):
    assert cli("add", "./docs", "--project", "--id", "handbook").exit_code == 0
    assert str(tmp_path) not in (project / "anydocs.yaml").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "clone") / "docs")
    with agent(home=tmp_path / "their-home") as docs:
        assert refs(docs.search("walrus")) == ["handbook/deploy"]
        assert "claude-code" not in docs.call("list_sources")


def test_a_site_waits_for_trust_and_again_when_its_entry_changes(project, serve, monkeypatch):
    site, other = serve(llms_site(numbered_pages(2))), serve(llms_site(numbered_pages(2)))
    monkeypatch.setenv("WIKI_KEY", "hunter2")
    entry = "sources:\n- {id: wiki, entry: '%s/docs/llms.txt', headers: {X-Key: '${WIKI_KEY}'}}\n- ./docs"
    choose(project, entry % site.url)
    with agent() as docs:
        assert refs(docs.search("walrus")) == ["docs/deploy"]
        assert "wiki reaches outside the project" in docs.call("list_sources")
        assert site.paths == []
        shown = cli("trust").stdout
        assert (site.url in shown, "${WIKI_KEY}" in shown, "hunter2" in shown) == (True, True, False)
        eventually(lambda: not docs.result("read_doc", path="wiki/page-1").is_error)
        choose(project, entry % other.url)
        assert "anydocs trust" in docs.call("list_sources")
    cli("update")
    assert other.paths == []


def test_trust_is_for_one_project_and_can_be_taken_back(project, tmp_path, monkeypatch):
    write_files(tmp_path / "private", {"plan.md": "# Plan\n\nA narwhal."})
    choose(project, "sources: [../private]")
    assert "narwhal" not in cli("read", "private/plan").stdout
    cli("trust")
    assert "narwhal" in cli("read", "private/plan").stdout
    assert "narwhal" not in cli("read", "private/plan", project=shutil.copytree(project, tmp_path / "other")).stdout
    cli("trust", "--revoke")
    assert "narwhal" not in cli("read", "private/plan").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")
@pytest.mark.parametrize(
    "entry", ["./link", "{id: link, entry: ./, subfolder: link}", "{id: link, entry: ./docs/../../private}"]
)
def test_no_path_leaves_the_project_untrusted(project, tmp_path, entry):
    (project / "link").symlink_to(write_files(tmp_path / "private", {"plan.md": "# Plan\n\nA narwhal."}))
    choose(project, f"sources:\n- {entry}\n- ./docs")
    assert cli("grep", "narwhal").exit_code == 1
    assert "link reaches outside" in cli("sources").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources: [./docs, no-such-source]", "no-such-source"),
        ("sources: [./docs, 'pypi:no such']", "is not a package"),
        ("sources: [./docs, {id: x, entry: ./docs, exlude: a}]", "unknown key 'exlude'"),
        ("sources: [./docs, {id: codex, entry: ./docs}]", "belongs to a source that anydocs ships"),
        ("sources: [./docs, '~nobody-here/x']", "anydocs.yaml"),
        ("sources: [./docs]\nsorces: [a]", "'sorces' is unknown"),
    ],
)
def test_a_bad_entry_is_a_notice_and_spoils_no_other(project, text, cause):
    choose(project, text)
    assert refs(cli("search", "walrus", "-s", "docs").stdout) == ["docs/deploy"]
    assert cause in cli("sources").stdout


@pytest.mark.parametrize("text", ["sources: [", "- a", "a: &a [x]\nsources: [*a]", "[" * 50_000])
def test_a_file_that_cannot_be_read_never_stops_the_server(project, text):
    write_files(project, {"anydocs.yaml": text})
    with agent() as docs:
        assert "anydocs.yaml" in docs.call("list_sources")


def test_the_file_is_read_as_people_save_it(project):
    write_files(project, {"anydocs.yaml": "\ufeffSources:\r\n\r\n  - ./docs  \r\n  -\r\nDefaults: No\r\n"})
    assert "NOTE" not in (listed := cli("sources").stdout)
    assert listed.startswith("docs ")


def test_what_the_user_adds_needs_no_further_trust(project, serve):
    site = serve(llms_site(numbered_pages(2)))
    assert cli("add", f"{site.url}/docs/llms.txt", "--project", "--id", "wiki").exit_code == 0
    assert "topic1" in cli("read", "wiki/page-1").stdout
    assert "has wiki already" in cli("add", f"{site.url}/docs/llms.txt", "--project", "--id", "wiki").stderr


SHAPES = [
    "",
    "# ours",
    "sources:\n",
    "sources: a # ours\nexclude: [x]",
    "sources: [a, b] # ours\ndefaults: false\n",
    "sources:\n- a # ours\n\n# ours too\nexclude:\n- x\n",
    "exclude: [x]\nsources:\n    - a\n    - id: b\n      entry: ./b # ours",
]


@given(
    st.sampled_from(SHAPES),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.from_regex("[a-z:@/#. -]{1,9}", fullmatch=True), min_size=1),
)
def test_adding_to_the_file_keeps_all_that_it_had(shape, newline, items):
    text = shape.replace("\n", newline)
    before = yaml.safe_load(text) or {}
    had = before.get("sources") or []
    after = with_sources(text, items)
    assert yaml.safe_load(after) == before | {"sources": [*([had] if isinstance(had, str) else had), *items]}
    assert after.count("# ours") == text.count("# ours")
