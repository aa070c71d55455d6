import json
import re
import runpy
import shutil
import subprocess
import time
import tomllib
from pathlib import Path

import eval_search
import evidence
import fit_weights
import publish
import pytest
import scoring
import sweep_chunk
import verify_anchors
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from support.product import ROOT, build, llms_site, manifest, numbered_pages, write_files, write_source

from anydocs.errors import ReleaseError
from anydocs.replies.search import search_reply
from anydocs.search import weights
from anydocs.search.signals import PassageSignals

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
    upside_down = PassageSignals(*(-weight for weight in weights.SECOND_PASS_WORDS.values()))
    monkeypatch.setattr(weights, "SECOND_PASS_WORDS", upside_down)
    result = run(eval_search, questions, "--gate", tmp_path / "baseline.json")
    assert result.exit_code == 1
    assert "acme: hit@1" in result.stderr


def test_the_gate_turns_red_when_an_excerpt_misquotes(questions, tmp_path, monkeypatch):
    def with_a_word_dropped(*arguments):
        reply = search_reply(*arguments)
        hits = [hit | {"excerpt": hit["excerpt"].replace("stopped ", "")} for hit in reply.details()["hits"]]
        return reply._replace(details=lambda: {"hits": hits})

    (tmp_path / "baseline.json").write_text(run(eval_search, questions, "--json").stdout, encoding="utf-8")
    monkeypatch.setattr(scoring, "search_reply", with_a_word_dropped)
    result = run(eval_search, questions, "--gate", tmp_path / "baseline.json")
    assert result.exit_code == 1
    assert "acme: faithful is 0.5, and the baseline has 1.0" in result.stderr


@pytest.mark.parametrize(("words", "shown"), [("NINETY `seconds`", 1), ("ninety minutes", 0), ("seconds ninety", 0)])
def test_fingerprints_match_where_the_evidence_would_and_do_not_quote_it(questions, words, shown):
    questions.write_text(json.dumps(QUESTIONS[0] | {"evidence": [words]}), encoding="utf-8")
    converted = run(evidence, questions).stdout
    assert "ninety" not in converted.lower()
    questions.write_text(converted, encoding="utf-8")
    assert json.loads(run(eval_search, questions, "--json").stdout)["figures"]["all"]["shown"] == shown


def test_a_nameless_question_is_asked_of_every_source(questions):
    questions.write_text(json.dumps(QUESTIONS[3] | {"question": "When is a hook stopped?"}), encoding="utf-8")
    report = json.loads(run(eval_search, questions, "--nameless", "--misses", "--json").stdout)
    assert report["misses"][0]["top"].startswith("acme/guide/hooks")


@pytest.fixture
def weights_file(tmp_path, monkeypatch):
    """A copy for the fit to rewrite. The tables that it puts into effect are put back afterwards."""
    copy = Path(shutil.copy(weights.__file__, tmp_path))
    monkeypatch.setattr(weights, "__file__", str(copy))
    for name in filter(str.isupper, dir(weights)):
        monkeypatch.setattr(weights, name, getattr(weights, name))
    return copy


def test_the_fit_writes_every_table_as_code_that_loads(questions, vector_index, weights_file, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(vector_index))
    before = runpy.run_path(str(weights_file))
    assert run(fit_weights, questions).exit_code == 0
    after = runpy.run_path(str(weights_file))
    for name in filter(str.isupper, before):
        assert after[name] == getattr(weights, name)
        assert (before[name] == after[name]) == name.startswith("PACKAGE_")  # those have a fit of their own
    assert after["SECOND_PASS"].old == fit_weights.FIXED.old
    assert after["SECOND_PASS"].coverage > 0
    assert after["SECOND_PASS_WORDS"].cosine == 0


def test_the_fit_refuses_an_index_without_vectors(questions, weights_file):
    before = weights_file.read_bytes()
    assert "the weights for meaning would be lost" in run(fit_weights, questions).stderr
    assert weights_file.read_bytes() == before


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
    assert [name[:4] for name in first ^ set(latest.routes)] == ["/one"] * 3  # its two indexes, and its history
    indexes = {f"/{entry['file']}" for entry in manifest(tmp_path / "release").values()}
    assert indexes | {"/manifest.json", "/one.history.zst"} == set(latest.routes)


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


class Repository:
    """The workflow's steps over a public source and another, with a stand-in for `gh`."""

    def __init__(self, serve, folder):
        self.site = serve(llms_site(numbered_pages(2), "/open/") | llms_site(numbered_pages(2), "/inner/"))
        self.host, self.folder = serve(), folder
        self.private, self.published, self.edits = "false", [], []
        self.write("open")

    def write(self, name, **keys):
        keys = {"strategy": "llms-txt", "entry": f"{self.site.url}/{name}/llms.txt", "vectors": False} | keys
        write_source(self.folder / "sources", name, **keys)

    def gh(self, *command):
        if command[1] == "api":
            if self.private is None:
                raise ReleaseError("`gh api` ended with status 1.")
            return self.private + "\n"
        if command[2] == "edit":
            self.edits.append(command[3:])
            return ""
        files = {Path(word).name: Path(word).read_bytes() for word in command[4:] if not word.startswith("--")}
        self.host.routes = {f"/team/docs/releases/latest/download/{name}": data for name, data in files.items()}
        self.published.append(sorted(json.loads(files["manifest.json"])["sources"]))
        return ""

    def step(self, *words):
        previous = f"{self.host.url}/team/docs/releases/latest/download/"
        options = ["--sources", self.folder / "sources", "--parts", self.folder / "parts", "--previous", previous]
        return run(publish, *words, *options)

    def release(self):
        return self.step("release", "--out", self.folder / "release")


@pytest.fixture
def repository(serve, tmp_path, monkeypatch):
    made = Repository(serve, tmp_path)
    monkeypatch.setattr(publish, "_run", made.gh)
    monkeypatch.setenv("GITHUB_REPOSITORY", "team/docs")
    monkeypatch.setenv("DOCS_TOKEN", "s3cret")
    assert made.step("part", "open").exit_code == 0
    return made


PRIVATE_HEADERS = {"Authorization": "Bearer ${DOCS_TOKEN}"}


@pytest.mark.parametrize(
    "keys",
    [
        {"headers": PRIVATE_HEADERS},
        {"entry": "https://docs.invalid/llms.txt?key=${DOCS_TOKEN}"},
        {"entry": "https://docs.invalid/llms.txt?x=abc"},
        {"strategy": "s3", "entry": "s3://bucket/docs"},
        {"strategy": "git", "entry": "git@git.invalid:team/docs.git"},
        {"strategy": "git", "entry": "ssh://git.invalid/team/docs.git"},
    ],
)
def test_a_public_repository_neither_builds_nor_publishes_a_source_with_credentials(repository, keys):
    repository.write("inner", **keys)
    assert "this repository's releases are public" in repository.step("part", "inner").stderr
    assert not (repository.folder / "parts" / "inner").exists()
    repository.release()
    assert repository.published == [["open"]]


@pytest.mark.parametrize("broken_file", [False, True])
def test_a_private_source_is_published_only_while_the_repository_is_private(repository, broken_file):
    repository.write("inner", headers=PRIVATE_HEADERS)
    repository.private = "true"
    assert repository.step("part", "inner").exit_code == 0
    repository.release()
    repository.private = "false"
    if broken_file:
        repository.write("broken", strategy="unknown")
    repository.release()
    assert repository.published == [["inner", "open"], ["open"]]


@pytest.mark.parametrize("answer", [None, "", "null"])
def test_nothing_is_published_while_the_repositorys_visibility_is_unknown(repository, answer):
    repository.write("inner", headers=PRIVATE_HEADERS)
    repository.private = answer
    for result in (repository.step("part", "inner"), repository.release()):
        assert "not known whether this repository is private" in result.stderr
    assert repository.published == []


def test_the_catalogue_may_be_published_in_public(repository):
    result = run(publish, "release", "--sources", ROOT / "sources", "--parts=none", "--previous=.", "--out=none")
    assert "claude-code was not built" in result.stderr
    assert "is not published" not in result.stderr


def test_a_changed_label_alone_is_published(repository):
    repository.release()
    first = manifest(repository.folder / "release")["open"]
    repository.write("open", tags=["new"])
    assert repository.step("part", "open").exit_code == 0
    repository.release()
    second = manifest(repository.folder / "release")["open"]
    assert len(repository.published) == 2
    assert (second["tags"], second["file"]) == (["new"], first["file"])


def test_an_unchanged_index_becomes_the_latest_release_again(repository):
    repository.release()
    host = repository.host
    host.routes = {path.replace("latest/download", "download/index-1"): data for path, data in host.routes.items()}
    listing = [{"tag_name": "index-1", "assets": [{"id": 1, "name": "manifest.json"}]}]
    host.routes["/api/v3/repos/team/docs/releases"] = json.dumps(listing)
    repository.release()
    assert (len(repository.published), repository.edits) == (1, [("index-1", "--latest")])


def test_the_readme_the_plugin_and_the_workflow_ask_for_a_python_that_has_vectors():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    entry = json.loads(re.search(r"```json(.*?)```", readme, re.S)[1])["mcpServers"]["anydocs"]
    plugin = json.loads((ROOT / ".claude-plugin" / "plugin.json").read_bytes())["mcpServers"]["anydocs"]
    option, wanted = entry["args"][:2]
    assert plugin["args"][:2] == [option, wanted] == ["--python", wanted]
    assert f'UV_PYTHON: "{wanted}"' in (ROOT / ".github" / "workflows" / "index.yml").read_text(encoding="utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (runtime,) = (Requirement(line) for line in project["dependencies"] if line.startswith("onnxruntime"))
    versions = list(SpecifierSet(wanted).filter(f"3.{minor}" for minor in range(30)))
    assert versions
    for version in versions:  # an Intel Mac has the fewest wheels
        machine = {"python_version": version, "sys_platform": "darwin", "platform_machine": "x86_64"}
        assert runtime.marker.evaluate(machine)
