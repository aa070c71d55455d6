"""Two versions of a package are read from their sources, and compared."""

import json
import textwrap

import pytest

from anydocs.catalog.package import Ecosystem, Package
from anydocs.changes.compare import compare_apis
from anydocs.ingest.tree import DiskTree
from anydocs.packages.api import python, typescript
from anydocs.packages.contents import Contents


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return DiskTree(folder, list(files))


def python_api(folder, files):
    files = {"__init__": files} if isinstance(files, str) else files
    sources = tree(folder, {f"kit/{name}.py": text for name, text in files.items()})
    contents = Contents(package=Package(Ecosystem.PYPI, "kit"), tree=sources, import_names=("kit",))
    return python.read_api(contents, lambda name: None)


def typescript_api(folder, text):
    files = {"package.json": json.dumps({"name": "kit", "types": "index.d.ts"}), "index.d.ts": text}
    contents = Contents(package=Package(Ecosystem.NPM, "kit"), tree=tree(folder, files))
    return typescript.read_api(contents, lambda name: None)


@pytest.fixture
def changes(tmp_path):
    def compare(old, new, read=python_api):
        before, after = read(tmp_path / "old", old), read(tmp_path / "new", new)
        assert before.symbols
        return compare_apis(before.symbols, after.symbols, before.language)

    return compare


def lines(changes):
    fields = [(c.kind, c.name, c.parameter, c.before, c.after, c.replacement, c.message) for c in changes]
    return [" ".join(filter(None, line)) for line in fields]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a, proxies=None", "a, proxy=None", ["removed kit.get proxies", "added kit.get proxy"]),
        ("url", "address", ["moved kit.get url address"]),
        ("a=1", "a", ["required kit.get a 1"]),
        ("a", "a, b", ["required kit.get b"]),
        ("retries=1", "retries=3", ["default changed kit.get retries 1 3"]),
        ("a, b=1", "a, **options", []),
        ("a, **options", "a, b=1", []),
        ("a: 'List[int]'", "a: list[int]", []),
        ("a='x', b=5, c=UNSET", 'a="x", b=5.0, c=_UNSET', []),
        ("a, _cache=None", "a", []),
    ],
)
def test_python_parameters(changes, old, new, expected):
    assert lines(changes(f"def get({old}): ...", f"def get({new}): ...")) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a: string", "renamed: string", []),
        ("a: string, b?: number", "renamed: string", ["removed kit.get b"]),
        ("a: string, b?: number", "...all: any[]", []),
        ("a?: string", "a: string", ["required kit.get a"]),
        ("a: string", "a: string, b?: number", ["added kit.get b"]),
    ],
)
def test_typescript_parameters_count_by_position(changes, old, new, expected):
    old, new = (f"export function get({parameters}): void;" for parameters in (old, new))
    assert lines(changes(old, new, typescript_api)) == expected


def test_what_breaks_comes_first_and_a_class_is_one_entry(changes):
    old = """
        class Gone:
            def run(self): ...
        def stays(): ...
    """
    new = """
        from warnings import deprecated
        class Fresh:
            def run(self): ...
        @deprecated("Use Fresh")
        def stays(): ...
    """
    assert lines(changes(old, new)) == ["removed kit.Gone", "deprecated kit.stays Use Fresh", "added kit.Fresh"]


def test_a_removed_module_is_one_entry_and_what_left_it_has_moved(changes):
    old = {"__init__": "", "tools": "def cut(): ...\ndef saw(): ..."}
    new = {"__init__": "def saw(): ..."}
    assert lines(changes(old, new)) == ["removed kit.tools", "moved kit.tools.saw kit.saw"]


def test_a_copy_of_the_older_major_is_not_where_a_name_went(changes):
    new = {"__init__": "", "v1": "class Settings: ..."}
    assert lines(changes("class Settings: ...", new)) == ["removed kit.Settings", "added kit.v1"]


def test_a_move_between_internal_modules_is_no_change(changes):
    old = {"__init__": "from ._a import Client", "_a": "class Client:\n    def get(self): ..."}
    new = {"__init__": "from ._b import Client", "_b": "class Client:\n    def get(self): ..."}
    assert changes(old, new) == []


def test_a_name_that_is_no_longer_offered_at_the_top_has_moved(changes):
    old = {"__init__": "from .text import escape", "text": "def escape(): ..."}
    assert lines(changes(old, old | {"__init__": ""})) == ["moved kit.escape kit.text.escape"]


def test_a_member_that_moved_to_a_base_is_no_change(changes):
    new = """
        class _Base:
            def run(self): ...
        class App(_Base): ...
    """
    assert changes("class App:\n    def run(self): ...", new) == []


def test_a_change_is_not_repeated_for_subclasses(changes):
    old = """
        class Field:
            def __init__(self, name, missing=None): ...
            def fail(self): ...
        class Text(Field): ...
        class Date(Field):
            def fail(self): ...
    """
    new = """
        class Field:
            def __init__(self, name): ...
        class Text(Field): ...
        class Date(Field): ...
    """
    found = changes(old, new)
    assert lines(found) == ["removed kit.Field missing", "removed kit.Field.fail"]
    assert [change.other_names for change in found] == [("kit.Date", "kit.Text"), ("kit.Date.fail", "kit.Text.fail")]


def test_a_private_base_s_member_is_named_as_users_reach_it(changes):
    old = "class _Base:\n    def run(self): ...\nclass App(_Base): ..."
    assert lines(changes(old, "class _Base: ...\nclass App(_Base): ...")) == ["removed kit.App.run"]


def test_what_was_not_advertised_is_kept_apart(changes):
    old = "__all__ = ['get']\ndef get(): ...\ndef helper(): ..."
    found = changes(old, "__all__ = ['get', 'put']\ndef get(): ...\ndef put(): ...")
    assert [(change.name, change.internal) for change in found] == [("kit.put", False), ("kit.helper", True)]


def test_a_class_that_became_an_alias_keeps_the_members_of_its_target(changes):
    old = "class Dsn:\n    def host(self): ...\n    def tld(self): ..."
    new = """
        from typing import Annotated
        class _Url:
            def host(self): ...
        Dsn = Annotated[_Url, "checked"]
    """
    assert lines(changes(old, new)) == ["removed kit.Dsn.tld"]


def test_a_default_export_s_members_are_the_module_s(changes):
    text = "interface Client {{ get(): void; {} }}\ndeclare const kit: Client;\nexport default kit;"
    (change,) = changes(text.format("all(): void;"), text.format(""), typescript_api)
    assert change.kind == "removed"
    assert "kit.all" in (change.name, *change.other_names)
