"""list_changes for a package: which versions, what touches the project, and the parts of the reply."""

import json
import re

import pytest
from support.product import agent, cli, http_server, write_files
from support.registry import Registry

from anydocs import AnydocsError, Docs

OLD = """
class Client:
    def __init__(self, url="", proxies=None, proxy=None, retries=0): ...
    def before_first(self, function): ...
    def send(self, body): ...

def connect(url): ...
def legacy(): ...
"""
NEW = """
class Client:
    def __init__(self, url="", proxy=None, retries=3): ...
    def send(self, body): ...

def connect(url): ...
def fresh(depth, speed): ...
"""
CHANGELOG = "# Changelog\n\n## 2.0.0\n\n- The `proxies` argument of `Client` was removed. Use `proxy` instead.\n"
OLD_TYPES = """
export interface Options { legacyMode?: boolean; depth?: number }
export declare class Sled { constructor(options?: Options); pull(): void; stop(): void }
export declare function makeSled(options?: Options): Sled;
export declare function melt(): void;
"""
NEW_TYPES = re.sub(r"legacyMode\?: boolean; |pull\(\): void; |.*melt.*", "", OLD_TYPES)


@pytest.fixture
def registry(monkeypatch):
    with Registry() as served:
        monkeypatch.delenv("ANYDOCS_OFFLINE")
        monkeypatch.delenv("VIRTUAL_ENV", raising=False)
        for name, value in (served.environ | {"ANYDOCS_FETCH": "registry"}).items():
            monkeypatch.setenv(name, value)
        for version in ("0.9.0", "1.0.0"):
            served.add_python("floe", version, {"floe/__init__.py": OLD})
        for version in ("2.0.0", "2.1.0", "3.0.0"):
            served.add_python("floe", version, {"floe/__init__.py": NEW}, sdist_files={"CHANGELOG.md": CHANGELOG})
        yield served


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = write_files(tmp_path / "project", {"requirements.txt": "floe==1.0.0\n"})
    monkeypatch.setenv("ANYDOCS_PROJECT", str(folder))
    return folder


def touched(docs, source="floe"):
    return {
        (entry.change.parameter or entry.change.name.rpartition(".")[2], f"{place.file}:{place.line}")
        for entry in docs.changes(source).entries
        for place in entry.places
    }


def test_what_touches_the_project_comes_first_with_its_line_and_a_ref_that_reads_back(registry, project):
    write_files(project, {"app.py": "import floe\n\nclient = floe.Client(\n    retries=1,\n    proxies={},\n)\n"})
    with agent() as docs:
        assert docs.tools()["list_changes"].annotations.open_world_hint
        reply = docs.call("list_changes", source="floe", query="")
        assert reply.startswith("floe 1.0.0 (the project's) to 3.0.0 (the newest)")
        assert "(1):\n- removed: parameter `proxies` of floe.Client. Use proxy\n  at app.py:5\n" in reply
        assert reply.index("app.py") < reply.index("floe.legacy") < reply.index("added: floe.fresh")
        ref = re.search(r'" (floe-3-0-0/\S+)', reply)[1]
        assert "was removed" in docs.call("read_doc", path=ref)
        narrowed = docs.call("list_changes", source="floe", query="retries zugzwang")
        assert "was 0, is 3" in narrowed
        assert "legacy" not in narrowed
    assert "zugzwang" not in repr(registry.requests)
    assert "was removed" in cli("read", ref).stdout


def test_which_versions_are_meant(registry, project):
    with Docs() as docs:

        def span(source="floe", **given):
            result = docs.changes(source, **given)
            return result.old.package.version, result.new.package.version

        assert span(since="0.9") == ("0.9.0", "1.0.0")
        assert span(until=" v2 ") == ("1.0.0", "2.1.0")
        assert span("pypi:floe@2.1.0", since="1") == ("1.0.0", "2.1.0")
        assert span(until="1.0.0") == ("1.0.0", "1.0.0")
        for given, cause in [
            ({"since": "2.1.0"}, "newer than 1.0.0"),
            ({"since": "2026-01-01"}, "not a date"),
            ({"until": "7"}, "no version"),
            ({"until": "2.5.0"}, "the nearest are"),
            ({"until": "2.1.0", "part": 2}, "no part 2"),
        ]:
            with pytest.raises(AnydocsError, match=cause):
                span(**given)
        with pytest.raises(AnydocsError, match="Give `since`"):
            span("npm:stranger")
    assert "2.1.0 (the newest 2.x)" in cli("changes", "floe", "--until", "2").stdout


def test_python_is_followed_through_aliases_instances_subclasses_and_files(registry, project):
    use = "import floe\nfloe.legacy()\n"
    files = {
        "web/core.py": "from floe import Client as C\napp = C('url', {}, retries=1)\n",
        "web/views.py": "from .core import app\n\n@app.before_first\ndef start(): ...\n",
        "sub.py": "import floe as f\nclass Mine(f.Client):\n    def go(self):\n        self.before_first(1)\n",
        "held.py": "import floe\nclass A:\n    def go(self):\n        self.c.before_first(1)\n"
        "    def __init__(self):\n        self.c = floe.Client()\n",
        "typed.py": "\ufefffrom floe import Client\r\ndef go(c: Client):\r\n    c.before_first(1)\r\n",
        "within.py": "import floe\nwith floe.Client(**options) as c:\n    c.before_first(1)\n",
        "other.py": "import floe\ndef go(floe):\n    floe.legacy()\nx.before_first(proxies=1)  # floe.legacy()\n",
        ".gitignore": "made/\n",
        "made/copy.py": use,
        "env/pyvenv.cfg": "",
        "env/lib/site.py": use,
        "huge.py": use + "#" * 600_000,
    }
    write_files(project, files)
    with Docs() as docs:
        methods = ["web/views.py:3", "sub.py:4", "held.py:4", "typed.py:3", "within.py:3"]
        expected = {("before_first", place) for place in methods}
        assert touched(docs) == expected | {("proxies", "web/core.py:2"), ("retries", "held.py:6")}
        assert "huge.py" in docs.changes("floe").notes[0]


def test_scripts_are_followed_through_imports_requires_and_options(registry, project):
    for version, types in (("1.0.0", OLD_TYPES), ("2.0.0", NEW_TYPES)):
        registry.add_npm("@ice/berg", version, {"index.d.ts": types}, types="index.d.ts")
    files = {
        "package.json": json.dumps({"dependencies": {"@ice/berg": "1.0.0"}}),
        "a.ts": 'import { Sled as S } from "@ice/berg";\nexport const sled = new S({\n  legacyMode: true });\n',
        "b.tsx": 'import { sled } from "./a";\nconst go = () => <b onClick={() => sled.pull()} />;\n',
        "c.cjs": 'const { melt, makeSled } = require("@ice/berg");\nmakeSled().pull();\n',
        "d.js": 'import * as berg from "@ice/berg";\nberg.melt();\nother.melt({ legacyMode: 1 });\n',
        "node_modules/x/index.js": 'require("@ice/berg").melt();',
    }
    write_files(project, files)
    with Docs() as docs:
        assert touched(docs, "@ice/berg") == {
            ("legacyMode", "a.ts:3"),
            ("pull", "b.tsx:2"),
            ("pull", "c.cjs:2"),
            ("melt", "c.cjs:1"),
            ("melt", "d.js:2"),
        }


def test_a_long_list_comes_in_parts_that_lose_nothing(registry):
    names = [f"gone_{number}" for number in range(50)]
    registry.add_python("drift", "1.0", {"drift/__init__.py": "".join(f"def {name}(): ...\n" for name in names)})
    registry.add_python("drift", "2.0", {"drift/__init__.py": "class Kept: ...\n"})
    replies = [cli("changes", "pypi:drift", "--since=1.0").stdout]
    assert "Left: 42 removed, 1 added." in replies[0]
    while following := re.search(r"continue with anydocs (.*)", replies[-1]):
        replies.append(cli(*following[1].split()).stdout)
    assert sorted(re.findall(r"gone_\d+", "".join(replies))) == sorted(names)


def test_where_nothing_may_be_fetched_only_held_versions_are_compared(registry, project):
    assert cli("changes", "floe", "--until=2.0.0").exit_code == 0
    asked = len(registry.paths)
    missing = cli("changes", "floe", "--until=3.0.0", offline=1)
    assert missing.exit_code == 2
    assert "pypi:floe@3.0.0" in missing.stderr
    assert "ANYDOCS_OFFLINE" in missing.stderr
    assert "2.0.0 (the newest held here" in cli("changes", "floe", offline=1).stdout
    with http_server() as url, agent(url) as docs:
        assert docs.tools()["list_changes"].annotations.read_only_hint
        assert "floe.legacy" in docs.call("list_changes", source="pypi:floe", since="1.0.0", until="2")
        assert "not held" in docs.error("list_changes", source="pypi:floe", since="1.0.0", until="3.0.0")
    assert len(registry.paths) == asked


def test_a_default_that_became_none_follows_the_rest_of_what_touches_the_project(registry, project):
    old = "def cut(strict=False): ...\nclass Saw:\n    def hum(self): ...\ndef saw() -> Saw: ...\n"
    new = old.replace("False", "None").replace("def hum", "def _hum")
    registry.add_python("berg", "1.0.0", {"berg/__init__.py": old})
    registry.add_python("berg", "2.0.0", {"berg/__init__.py": new})
    write_files(project, {"app.py": "import berg\nberg.cut()\nberg.saw().hum()\n"})
    reply = cli("changes", "pypi:berg@1.0.0").stdout
    assert reply.index("app.py:3 (probably)") < reply.index("app.py:2")


def test_a_short_query_word_is_not_found_in_the_middle_of_another(registry, project):
    names = ("IpVersion", "AnyIP", "to_ip", "Pipeline", "joinedload")
    old = "".join(f"def {name}(): ...\n" for name in ("stay", *names))
    registry.add_python("berg", "1.0.0", {"berg/__init__.py": old})
    registry.add_python("berg", "2.0.0", {"berg/__init__.py": "def stay(): ...\n"})
    for query, expected in [("ip", ["IpVersion", "AnyIP", "to_ip"]), ("load", ["joinedload"])]:
        reply = cli("changes", "pypi:berg@1.0.0", "--query", query).stdout
        assert [name for name in names if name in reply] == expected
