import json
import shutil
import subprocess
import time

import eval_search
import publish
import pytest
import sweep_chunk
import verify_anchors
from click.testing import CliRunner
from support.product import build, llms_site, manifest, numbered_pages, write_files, write_source

from anydocs.search import weights

QUESTIONS = [
    {
        "source": "acme",
        "kind": "lookup",
        "question": "When is a hook stopped?",
        "pages": ["guide/hooks"],
        "evidence": ["ninety seconds"],
    },
    {"source": "acme", "kind": "symbol", "keywords": "RUN_TIMEOUT_MS", "pages": ["reference/env"]},
    {"source": "acme", "kind": "absent", "question": "How do I deploy to Kubernetes?", "pages": []},
    {"source": "bolt", "question": "upload limit", "pages": ["servers"]},
]


def run(script, *words):
    return CliRunner().invoke(script.main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def questions(tmp_path, words_index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(words_index))
    return write_files(tmp_path, {"q.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, QUESTIONS))}) / "q.jsonl"


def test_the_evaluation_reports_by_source_and_kind_with_its_misses(questions):
    report = json.loads(run(eval_search, questions, "--json", "--misses").stdout)
    assert list(report["figures"]) == ["acme", "bolt", "(absent)", "(lookup)", "(other)", "(symbol)", "all"]
    assert (
        report["figures"]["acme"].items()
        >= {"n": 3, "hit@1": 1, "shown": 1, "cited": 1, "absent": 1, "warned": 0}.items()
    )
    assert report["misses"] == [{"query": "upload limit", "top": "bolt/v2/limits#uploads", "gold": ["servers"]}]


def test_a_gold_page_that_does_not_exist_is_an_error(questions):
    questions.write_text(json.dumps(QUESTIONS[0] | {"pages": ["gone"]}), encoding="utf-8")
    assert "not in the index: acme/gone" in run(eval_search, questions).stderr


def test_the_gate_turns_red_when_the_ranking_is_broken(questions, tmp_path, monkeypatch):
    (tmp_path / "baseline.json").write_text(run(eval_search, questions, "--json").stdout, encoding="utf-8")
    assert run(eval_search, questions, "--gate", tmp_path / "baseline.json").exit_code == 0
    monkeypatch.setattr(
        weights, "SECOND_PASS_WORDS", {name: -value for name, value in weights.SECOND_PASS_WORDS.items()}
    )
    result = run(eval_search, questions, "--gate", tmp_path / "baseline.json")
    assert result.exit_code == 1
    assert "acme: hit@1" in result.stderr


def test_questions_from_descriptions_cannot_see_them(tmp_path, monkeypatch):
    pages = {
        "a.md": "# A\n\n> Zebras graze beside quiet rivers.\n\nOther words.",
        "b.md": "# B\n\n> Owls hunt mice at night.\n\nOwls hunt.",
    }
    build(
        write_source(tmp_path / "s", "zoo", strategy="folder", entry=str(write_files(tmp_path / "docs", pages))),
        tmp_path / "out",
    )
    monkeypatch.setenv("ANYDOCS_INDEX", str(tmp_path / "out"))
    assert json.loads(run(eval_search, "--from-descriptions", "--json").stdout)["figures"]["all"]["hit@1"] == 0.5


def test_the_sweep_recuts_stored_pages(questions):
    rows = json.loads(run(sweep_chunk, questions, "--size=300", "--size=2000", "--json").stdout)
    assert rows["300"]["passages"] > rows["2000"]["passages"] * 4
    assert rows["300"]["n"] == 4


@pytest.mark.parametrize(("style", "status"), [("collapse", 0), ("github", 1)])
def test_anchors_verify_only_under_the_right_style(serve, tmp_path, style, status):
    site = serve(llms_site({"a": "# A\n\n## Edit settings.json\n\n## A/B\n\n## Plain\n", "b": "# B\n\n## Steps\n"}))
    site.routes["/docs/a"] = '<html><h2 id="edit-settings-json">x</h2><h2 id="a/b">x</h2><h2 id="plain">x</h2></html>'
    site.routes["/docs/b"] = '<html><div id="app"><h2>Steps</h2></div></html>'
    build(
        write_source(tmp_path / "s", "demo", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt", slug_style=style),
        tmp_path / "out",
    )
    result = run(verify_anchors, "--index", tmp_path / "out", "--delay=0")
    assert result.exit_code == status
    assert f"page renders no ids: {site.url}/docs/b" in result.stdout
    assert ("wrong anchor" in result.stdout, "slug_style: collapse would fit 3 of 3" in result.stdout) == (
        status,
        status,
    )


def test_the_workflow_publishes_on_change_only_and_keeps_a_failed_source(serve, tmp_path, monkeypatch):
    site, latest, tags = (
        serve(llms_site(numbered_pages(2), "/one/") | llms_site(numbered_pages(2), "/two/")),
        serve(),
        [],
    )
    for name in ("one", "two"):
        sources = write_source(
            tmp_path / "sources", name, strategy="llms-txt", entry=f"{site.url}/{name}/llms.txt", vectors=False
        )

    def gh(*command):
        tags.append(command[3])
        latest.routes = {
            f"/{f.name}": f.read_bytes() for f in map(type(tmp_path), command[4:]) if not str(f).startswith("--")
        }

    def workflow():
        words = ["--sources", sources, "--parts", tmp_path / "parts", "--previous", latest.url]
        for folder in ("parts", "release"):
            shutil.rmtree(tmp_path / folder, ignore_errors=True)
        ids = json.loads(run(publish, "plan", "--sources", sources).stdout.removeprefix("ids="))
        statuses = [run(publish, "part", name, *words).exit_code for name in ids]
        for name in (name for name, status in zip(ids, statuses, strict=True) if status):
            shutil.rmtree(tmp_path / "parts" / name)  # a failed job uploads nothing
        assert run(publish, "release", *words, "--out", tmp_path / "release").exit_code == 0
        return statuses, len(tags)

    monkeypatch.setattr(publish, "_run", gh)
    assert workflow() == ([0, 0], 1)
    first = set(latest.routes)
    assert workflow() == ([0, 0], 1)
    site.routes["/one/page-0.md"] = "# Changed"
    del site.routes["/two/llms.txt"]
    assert workflow() == ([0, 1], 2)
    assert [name[:4] for name in first ^ set(latest.routes)] == ["/one", "/one"]
    assert {f"/{entry['file']}" for entry in manifest(tmp_path / "release").values()} | {"/manifest.json"} == set(
        latest.routes
    )


@pytest.mark.parametrize(("idle_days", "commits"), [(10, "1"), (50, "2")])
def test_an_idle_repository_gets_a_commit(tmp_path, monkeypatch, idle_days, commits):
    def git(*words):
        return subprocess.check_output(
            ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words], text=True
        )

    git("init", "-q", "--bare", tmp_path / "remote")
    git("clone", "-q", tmp_path / "remote", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - idle_days * 86400} +0000")
        git("commit", "-q", "--allow-empty", "-m", "First")
    git("push", "-q", "-u", "origin", "HEAD")
    assert run(publish, "keep-alive").exit_code == 0
    assert git("-C", tmp_path / "remote", "rev-list", "--count", "--all").strip() == commits
