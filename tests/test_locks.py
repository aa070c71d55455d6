"""Finding a project, and reading its dependencies from each kind of lock file and manifest."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anydocs.packages.project import find_project, read_project
from anydocs.packages.project.files import Files
from anydocs.packages.project.requirements import read as read_requirements
from anydocs.packages.project.yarn_lock import parse_classic
from anydocs.settings import Settings

INDEX = "https://index.example/simple"
PYPROJECT = '[project]\nname = "app"\ndependencies = ["Web_Kit>=1", "own"]\n[dependency-groups]\ndev = ["lint"]\n'
PYTHON_LOCKS = {
    "uv.lock": f"""version = 1
[[package]]
name = "app"
source = {{ editable = "." }}
dependencies = [{{ name = "web-kit" }}, {{ name = "own" }}]
dev-dependencies = {{ dev = [{{ name = "lint" }}] }}
[[package]]
name = "web-kit"
version = "1.10"
source = {{ registry = "{INDEX}" }}
wheels = [{{ hash = "sha256:aa" }}]
[[package]]
name = "own"
version = "3"
source = {{ git = "https://git.example/own" }}
[[package]]
name = "lint"
version = "2"
source = {{ registry = "{INDEX}" }}
[[package]]
name = "deep"
version = "4"
source = {{ registry = "{INDEX}" }}
""",
    "poetry.lock": f"""package = [
{{name="Web_Kit", version="1.10", files=[{{hash="sha256:aa"}}], source={{type="legacy", url="{INDEX}"}}}},
{{name="own", version="3", source={{type="git"}}}}, {{name="lint", version="2"}}, {{name="deep", version="4"}}]""",
    "pdm.lock": f"""package = [{{name="web-kit", version="1.10", extras=["fast"]}},
{{name="web-kit", version="1.10", files=[{{hash="sha256:aa", url="{INDEX}"}}]}},
{{name="own", version="3", git="x"}}, {{name="lint", version="2"}}, {{name="deep", version="4"}}]""",
    "pylock.dev.toml": f"""lock-version = "1.0"
packages = [{{name="web-kit", version="1.10", index="{INDEX}", wheels=[{{hashes={{sha256="aa"}}}}]}},
{{name="own", version="3", vcs={{}}}}, {{name="lint", version="2"}}, {{name="deep", version="4"}}]""",
    "Pipfile.lock": f"""{{"_meta": {{"sources": [{{"name": "a", "url": "{INDEX}"}}]}},
"default": {{"web-kit": {{"version": "==1.10", "hashes": ["sha256:aa"]}}, "own": {{"git": "x", "version": "==3"}},
"deep": {{"version": "==4"}}}}, "checks": {{"lint": {{"version": "==2"}}}}}}""",
}
NPM_MANIFESTS = {
    "package.json": {
        "workspaces": ["libs/*"],
        "dependencies": {"@s/kit": "^1.0.0", "old": "npm:tick@^1.0.0", "own": "me/own"},
    },
    "libs/a/package.json": {"name": "a", "devDependencies": {"@s/kit": "^2.0.0"}},
}
NPM_LOCKS = [
    (
        "package-lock.json",
        """{"lockfileVersion": 3, "packages": {"": {}, "libs/a": {},
"node_modules/@s/kit": {"version": "1.2.0", "integrity": "sha512-aa"},
"libs/a/node_modules/@s/kit": {"version": "2.1.0"}, "node_modules/old": {"name": "tick", "version": "1.0.1"},
"node_modules/own": {"version": "3.0.0", "resolved": "git+ssh://git.example/own"},
"node_modules/own/node_modules/tick": {"version": "4.0.0"}}}""",
    ),
    (
        "pnpm-lock.yaml",
        """---
lockfileVersion: '9.0'
packages: {pnpm@11.0.0: {}}
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      '@s/kit': {version: 1.2.0(tick@4.0.0)}
      old: {version: tick@1.0.1}
      own: {version: 'git+https://git.example/own#1'}
  libs/a:
    devDependencies: {'@s/kit': {specifier: 'catalog:', version: 2.1.0}}
packages:
  '@s/kit@1.2.0': {resolution: {integrity: sha512-aa}}
  '@s/kit@2.1.0': {}
  tick@1.0.1: {}
  tick@4.0.0: {}
  own@git+https://git.example/own#1: {version: 3.0.0, resolution: {type: git}}
""",
    ),
    (
        "pnpm-lock.yaml",
        """lockfileVersion: 5.4
importers:
  .: {dependencies: {'@s/kit': 1.2.0_tick@4.0.0, old: /tick/1.0.1, own: git.example/own/1}}
  libs/a: {devDependencies: {'@s/kit': 2.1.0}}
packages:
  /@s/kit/1.2.0_tick@4.0.0: {resolution: {integrity: sha512-aa}}
  /@s/kit/2.1.0: {}
  /tick/1.0.1: {}
  /tick/4.0.0: {}
  git.example/own/1: {name: own, version: 3.0.0, resolution: {type: git}}
""",
    ),
    (
        "yarn.lock",
        """# yarn lockfile v1
"@s/kit@1.x", "@s/kit@^1.0.0":
  version "1.2.0"
  integrity sha512-aa
  dependencies:
    version "^9"
"@s/kit@^2.0.0":
  version "2.1.0"
"old@npm:tick@^1.0.0":
  version "1.0.1"
own@me/own:
  version "3.0.0"
tick@4:
  version "4.0.0"
""",
    ),
    (
        "yarn.lock",
        """__metadata: {version: 8}
"@s/kit@npm:1.x, @s/kit@npm:^1.0.0": {version: 1.2.0, resolution: "@s/kit@npm:1.2.0"}
"@s/kit@npm:^2.0.0": {version: 2.1.0, resolution: "@s/kit@npm:2.1.0"}
"old@npm:tick@^1.0.0": {version: 1.0.1, resolution: "tick@npm:1.0.1"}
"own@me/own": {version: 3.0.0, resolution: "own@https://git.example/own.git#commit=1"}
"tick@patch:tick@npm%3A4#fix": {version: 4.0.0, resolution: "tick@patch:tick@npm%3A4.0.0#fix::hash=1"}
"app@workspace:.": {version: 0.0.0-use.local, resolution: "app@workspace:."}
""",
    ),
    (
        "bun.lock",
        """{"lockfileVersion": 1, "workspaces": {"": {"dependencies": {"@s/kit": "1", "old": "1", "own": "me/own",},},
"libs/a": {"name": "a", "devDependencies": {"@s/kit": "2"}}},
"packages": {"@s/kit": ["@s/kit@1.2.0", "", {}, "sha512-aa"], "a/@s/kit": ["@s/kit@2.1.0", "", {}, ""],
"old": ["tick@1.0.1", "", {}, ""], "own": ["own@github:me/own#1", {}, "x"], "tick": ["tick@4.0.0", "", {}, ""],}}""",
    ),
]


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def read(folder, files, **environ):
    return read_project(make(folder, files), {"PATH": os.environ["PATH"], **environ})


def pins(project, *, direct=True):
    return [str(one.package).partition(":")[2] for one in project.dependencies if one.direct is direct]


def named(project):
    return {one.package.name: one for one in project.dependencies}


@pytest.mark.parametrize("name", PYTHON_LOCKS)
def test_a_python_lock_gives_versions_provenance_and_hashes(tmp_path, name):
    project = read(tmp_path, {"pyproject.toml": PYPROJECT, name: PYTHON_LOCKS[name], "requirements.txt": "deep==4"})
    assert project.problems == ()
    assert pins(project) == ["lint@2", "own@3", "web-kit@1.10"]
    assert pins(project, direct=False) == ["deep@4"]
    found = named(project)
    assert (found["web-kit"].hashes, found["web-kit"].registry) == (("sha256:aa",), INDEX)
    assert found["own"].provenance == "git"
    assert tmp_path / name in project.watched


@pytest.mark.parametrize(("name", "lock"), NPM_LOCKS, ids=["npm", "pnpm9", "pnpm5", "yarn1", "berry", "bun"])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_an_npm_lock_gives_each_member_its_version(tmp_path, name, lock, saved):
    installed = {
        "node_modules/own/package.json": {"name": "own", "version": "3.0.0"},
        "node_modules/@s/kit/package.json": {"name": "@s/kit", "version": "1.2.0"},
    }
    project = read(tmp_path, {**NPM_MANIFESTS, **installed, name: saved(lock)})
    assert project.problems == ()
    assert pins(project) == ["@s/kit@1.2.0", "@s/kit@2.1.0", "own@3.0.0", "tick@1.0.1"]
    assert pins(project, direct=False) == ["tick@4.0.0"]
    first, second, own, tick, _ = project.dependencies
    assert first.installed == tmp_path / "node_modules/@s/kit"
    assert first.hashes == (("sha512-aa",) if "sha512" in lock else ())
    assert (second.folder, second.installed) == (tmp_path / "libs/a", None)
    assert (own.provenance, tick.alias) == ("git", "old")


@pytest.mark.parametrize(
    ("beside", "version"),
    [
        ({}, "2.0"),
        ({".python-version": "3.9.1"}, "1.0"),
        ({".venv/lib/python3.13/site-packages/kit-1.0.0.dist-info/METADATA": ""}, "1.0"),
    ],
)
def test_of_versions_by_marker_the_installed_one_counts_then_the_projects_python(tmp_path, beside, version):
    lines = 'kit==1.0; python_version < "3.10"\nkit==2.0; python_version >= "3.10"'
    assert pins(read(tmp_path, {"requirements.txt": lines, **beside})) == [f"kit@{version}"]


@pytest.mark.parametrize("site", [".venv/lib/python3.12/site-packages", "venv/Lib/site-packages"])
def test_an_installed_copy_counts_without_a_pin_and_never_against_one(tmp_path, site):
    files = {f"{site}/{name}.dist-info/METADATA": "" for name in ("Web_Kit-1.5", "pinned-2.0")}
    files[f"{site}/own-3.dist-info/direct_url.json"] = {"vcs_info": {}}
    found = named(read(tmp_path, {**files, "requirements.txt": "web-kit\npinned==1.0\nown\nabsent>=2"}))
    assert (found["web-kit"].package.version, found["web-kit"].basis) == ("1.5", "installed")
    assert found["web-kit"].installed == tmp_path / site / "Web_Kit-1.5.dist-info"
    assert (found["pinned"].package.version, found["pinned"].installed) == ("1.0", None)
    assert (found["absent"].basis, found["absent"].requirement) == ("range", ">=2")
    assert found["own"].provenance == "git"


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_an_activated_environment_counts_only_within_the_range(tmp_path, variable):
    make(tmp_path / "env", {f"lib/python3.12/site-packages/{name}-1.dist-info/METADATA": "" for name in "ab"})
    project = read(tmp_path / "app", {"requirements.txt": "a\nb>=2"}, **{variable: str(tmp_path / "env")})
    assert pins(project) == ["a@1", "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_with_options_includes_and_notes(tmp_path, encoding):
    lines = """-i https://me:secret@index.example/simple
-r more/base.txt
-c limits.txt
-e .
-e git+https://git.example/x#egg=Own
kit[fast]==1.0 \\
    --hash=sha256:aa \\
    --hash=sha256:bb
    # via -r requirements.in
deep==4
    # via
    #   kit
"""
    files = {"more/base.txt": "-r ../requirements.txt\nlint  # why", "limits.txt": "lint==2\nunused==9"}
    project = read(tmp_path, {**files, "requirements.txt": lines.replace("\n", "\r\n").encode(encoding)})
    assert project.problems == ()
    assert pins(project) == ["kit@1.0", "lint@2", "own"]
    assert "deep@4" in pins(project, direct=False)
    assert (named(project)["kit"].hashes, named(project)["kit"].registry) == (("sha256:aa", "sha256:bb"), INDEX)


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PYPROJECT + '[tool.uv.sources]\nown = {path = "../own"}', "uv.lock": "broken ["},
        {"pyproject.toml": PYPROJECT + '[tool.uv.sources]\nown = {index = "ours"}'},
        {"pyproject.toml": PYPROJECT + '[tool.poetry.dependencies]\nown = {git = "x"}'},
        {"pyproject.toml": PYPROJECT + f'[[tool.pdm.source]]\nurl = "{INDEX}"', "requirements.txt": "own==1"},
        {"pyproject.toml": PYPROJECT, "requirements.txt": "own @ git+https://git.example/own"},
        {"requirements.txt": f"--extra-index-url {INDEX}\nown==1", "requirements.in": "own"},
        {"requirements.txt": f"--index-url {INDEX}\nkit", "requirements-dev.txt": "-r requirements.txt\nown"},
        {"package.json": {"dependencies": {"@co/own": "1"}}, ".npmrc": f"@co:registry={INDEX}"},
        {"package.json": {"workspaces": ["*"], "dependencies": {"own": "*"}}, "a/package.json": {"name": "own"}},
        {"package.json": {"dependencies": {"own": "file:../own"}}},
    ],
)
def test_a_private_package_is_never_taken_for_a_public_one(tmp_path, files):
    (own,) = [one for one in read(tmp_path, files).dependencies if one.package.name.endswith("own")]
    assert own.provenance != "registry" or own.registry


@pytest.mark.parametrize(
    ("written", "meant"),
    [("^1.2", ">=1.2,<2"), ("^0.2.3", ">=0.2.3,<0.3"), ("~1.2.3", ">=1.2.3,<1.3"), ("*", ""), (">=1 <3", ">=1,<3")],
)
def test_poetrys_ranges_become_standard_ones(tmp_path, written, meant):
    project = read(tmp_path, {"pyproject.toml": f'[tool.poetry.dependencies]\npython = "^3"\nkit = "{written}"'})
    assert [one.requirement for one in project.dependencies] == [meant]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("uv.lock", "version = [", "not valid TOML"),
        ("poetry.lock", "a = 1", "not a lock file"),
        ("package-lock.json", "{\n<<<<<<< HEAD\n", "merge conflict at line 2"),
        ("package-lock.json", "[" * 100_000, "nested"),
        ("pnpm-lock.yaml", "[" * 100_000, "nest"),
        ("yarn.lock", "what is this", "line 1"),
        ("bun.lockb", "\0", "binary"),
        ("package.json", '{"dependencies": {"../../x": "1"}}', "not the name"),
        ("requirements.txt", "kit = 1", "line 1"),
        ("requirements.txt", "-r ../outside.txt", "outside the project"),
        ("requirements.txt", "-r https://files.example/more.txt", "outside the project"),
        ("package.json", '{"workspaces": ["../*"]}', "leads out"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_with_its_cause_and_spoils_no_other(tmp_path, name, text, cause):
    make(tmp_path, {"outside.txt": "leak", "next/package.json": {"dependencies": {"leak": "1"}}})
    project = read(tmp_path / "app", {name: text, "api/requirements.txt": "good==1"})
    (problem,) = project.problems
    assert problem.startswith(f"{name}: ")
    assert cause in problem
    assert pins(project) == ["good@1"]


def test_of_two_locks_the_package_managers_counts_and_the_other_is_named(tmp_path):
    manifest = {"packageManager": "npm@10.0.0", "dependencies": {"kit": "^1"}}
    lock = {"lockfileVersion": 1, "dependencies": {"kit": {"version": "1.2.0"}}}
    other = 'kit@^1:\n  version "1.0.0"'
    project = read(tmp_path, {"package.json": manifest, "package-lock.json": lock, "yarn.lock": other})
    assert pins(project) == ["kit@1.2.0"]
    assert project.problems == ("package-lock.json: its versions count, and not those of yarn.lock beside it.",)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_do_not_lead_out(tmp_path):
    make(tmp_path, {"other/requirements.txt": "leak", "app/README": ""})
    (tmp_path / "app/requirements.txt").symlink_to(tmp_path / "other/requirements.txt")
    (tmp_path / "app/api").symlink_to(tmp_path / "other")
    project = read(tmp_path / "app", {})
    assert project.dependencies == ()
    assert "leads out" in project.problems[0]


def test_projects_in_subfolders_count_but_not_fixtures_or_ignored_ones(tmp_path):
    others = ("node_modules/x", "examples/x", "tests", "scratch", "py", "a/b/c/d")
    files = {f"{folder}/requirements.txt": "wrong" for folder in others}
    files |= {".gitignore": "scratch/", "py/pyvenv.cfg": "", "services/api/requirements/base.txt": "kit==1"}
    assert pins(read(tmp_path, {**files, "web/package.json": {"dependencies": {"ui": "2.0.0"}}})) == [
        "ui@2.0.0",
        "kit@1",
    ]


@pytest.mark.parametrize(
    ("start", "root"),
    [
        ("repo/libs/a/src", "repo"),
        ("repo/examples/member", "repo"),
        ("repo/examples/alone", "repo/examples/alone"),
        ("repo/api", "repo/api"),
        ("team/api", "team"),
        ("plain/notes", None),
        (".", None),
    ],
)
def test_the_project_is_the_root_that_holds_the_lock(tmp_path, monkeypatch, start, root):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    names = "repo/yarn.lock repo/libs/a/package.json repo/libs/a/src/x repo/api/uv.lock team/anydocs.yaml package.json"
    names += " repo/examples/member/package.json repo/examples/alone/package.json team/api/uv.lock plain/notes/x"
    make(tmp_path, dict.fromkeys(names.split(), "{}") | {"repo/package.json": {"workspaces": ["examples/m*"]}})
    assert find_project(Settings.from_environ({}), tmp_path / start) == (root and tmp_path / root)


NAMES = st.from_regex(r"[a-z][a-z0-9]{0,8}", fullmatch=True)
PINS = st.dictionaries(NAMES, st.from_regex(r"[1-9]\.[0-9]\.[0-9]", fullmatch=True), max_size=5)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@seeded
@given(PINS, st.sampled_from(["", " ", " \\\n  "]), st.sampled_from(["", " # a==1", " \\\n --hash=sha256:aa", "\n"]))
def test_written_requirements_read_back(tmp_path_factory, wanted, gap, ending):
    text = "\n".join(f"{name}{gap}=={version}{ending}" for name, version in wanted.items())
    folder = make(tmp_path_factory.mktemp("pins"), {"r.txt": text})
    assert {one.name: one.version for one in read_requirements(Files(folder), folder / "r.txt", set())} == wanted


@seeded
@given(PINS, st.sampled_from(["", '"']))
def test_a_written_yarn_lock_reads_back(wanted, quote):
    blocks = {f"{quote}{name}@^1{quote}": version for name, version in wanted.items()}
    text = "".join(f'{key}:\n  version "{one}"\n  dependencies:\n    version "0"\n\n' for key, one in blocks.items())
    assert {key: block["version"] for key, block in parse_classic(text).items()} == blocks


@settings(seeded, max_examples=200)
@given(
    st.sampled_from([*PYTHON_LOCKS.items(), *NPM_LOCKS]), st.integers(0, 600), st.integers(0, 12), st.text(max_size=3)
)
def test_a_damaged_lock_spoils_no_other_file(tmp_path_factory, lock, start, length, noise):
    name, text = lock
    files = {name: text[:start] + noise + text[start + length :], "requirements.txt": "good==1"}
    assert "good@1" in pins(read(tmp_path_factory.mktemp("damaged"), files))
