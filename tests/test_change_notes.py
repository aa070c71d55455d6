"""The changelog's sentence for a change of an API, and what search says of names and releases that are not held."""

import pytest
from support.product import agent, build, refs, write_source
from support.registry import wheel

from anydocs.changes.explain import explain
from anydocs.changes.question import Question, read_question
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.changes.releases import release_in_heading
from anydocs.index.reader import Index
from anydocs.release.manifest import Manifest

OLD_CODE = '''
from warnings import deprecated

class Client:
    """Talks to a server."""
    def __init__(self, proxies=None, proxy=None, app=None, retries=0, pool_sizes=None): ...
    def before_start(self, hook): ...
    def send_all(self): ...
    def close(self): ...
    @deprecated("Use `Client.send` instead.")
    def push_one(self): ...
    def send(self): ...

class Server:
    """Answers clients."""
    def __init__(self, app=None, retries=0): ...
    def close(self): ...

def load_file(path): ...
def quiet_helper(): ...
'''
NEW_CODE = '''
class Client:
    """Talks to a server."""
    def __init__(self, proxy=None, pool_size=None): ...
    def send(self): ...

class Server:
    """Answers clients."""
    def __init__(self, app=None): ...

def read_file(path): ...
def warm_up(): ...
'''
OLD_LOG = """## 1.5.0

- Use the `proxy` argument instead of the deprecated `proxies`.
- The `proxies` argument is now deprecated.
- `before_start` is deprecated. Run that code while making the client instead.

## 1.0.0

- The `app` argument was removed by mistake, and is back.
- Kettles are supported.
"""
NEW_LOG = """## 2.1.0

### Highlights

- Samovars are supported.

## 2.0.0

- The deprecated `proxies` argument has now been removed.
- The `client.before_start` decorator is removed.
- Renamed `load_file` to `read_file`.
- Removed the `retries` parameter from `Server`.
- `Server.close()` is removed.
- Removed a needless lock from `send_all`.
- Added `warm_up`.
"""
RELEASES = {"1.5.0": (OLD_CODE, OLD_LOG), "2.1.0": (NEW_CODE, f"{NEW_LOG}\n{OLD_LOG}")}
IDS = {"1.5.0": "older", "2.1.0": "otter"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    for version, (code, log) in RELEASES.items():
        archive = folder / f"otter-{version}-py3-none-any.whl"
        readme = f"# Otter\n\nA client.\n\n# Changelog\n\n{log}"
        archive.write_bytes(wheel("otter", version, {"otter/__init__.py": code}, readme=readme))
        write_source(folder / "sources", IDS[version], strategy="package", entry=str(archive))
    result = build(folder / "sources", folder / "out")
    assert result.exit_code == 0, result.output
    return folder / "out"


@pytest.fixture(scope="module")
def explained(built):
    entries = Manifest.read(built).entries
    old, new = (Index(built / entries[name].index.name, entries[name].label) for name in IDS.values())

    def run(name, parameter="", kind=ChangeKind.REMOVED):
        return explain([ApiChange(kind=kind, name=f"otter.{name}", parameter=parameter)], old, new)[0]

    yield run
    old.close()
    new.close()


@pytest.fixture(scope="module")
def docs(built):
    with agent(index=built, sources="otter,older") as client:
        yield client


def note(reply):
    return reply.partition("\n")[0] if reply.startswith("NOTE:") else ""


def test_a_removal_is_cited_from_between_the_versions_and_replaced_by_earlier_advice(explained, docs):
    change = explained("Client", "proxies")
    assert change.explanation.sentence == "The deprecated `proxies` argument has now been removed."
    assert (change.explanation.version, change.replacement) == ("2.0.0", "proxy")
    assert change.explanation.sentence in docs.read(str(change.explanation.ref))


def test_advice_that_is_no_name_becomes_the_message(explained):
    change = explained("Client.before_start")
    assert "decorator is removed" in change.explanation.sentence
    assert "while making the client" in change.message
    assert not change.replacement


@pytest.mark.parametrize(
    ("name", "parameter", "replacement"),
    [("load_file", "", "read_file"), ("Client.push_one", "", "Client.send"), ("Client", "pool_sizes", "pool_size")],
)
def test_a_renaming_a_notice_or_a_twin_gives_the_replacement(explained, name, parameter, replacement):
    assert explained(name, parameter).replacement == replacement


@pytest.mark.parametrize(
    ("name", "parameter"), [("Client", "retries"), ("Client.close", ""), ("Client.send_all", ""), ("Client", "app")]
)
def test_a_sentence_about_a_namesake_a_part_or_an_earlier_release_is_not_cited(explained, name, parameter):
    assert explained(name, parameter).explanation is None


def test_a_sentence_is_cited_for_the_owner_that_it_names(explained):
    assert "`retries`" in explained("Server", "retries").explanation.sentence
    assert "`Server.close()`" in explained("Server.close").explanation.sentence
    assert explained("warm_up", kind=ChangeKind.ADDED).explanation.sentence == "Added `warm_up`."


@pytest.mark.parametrize(
    ("query", "source", "parts"),
    [
        ("Client(proxies=...)", "otter", ["`proxies` is not in otter 2.1.0", "went in 2.0.0", "Use `proxy`"]),
        ("before_start", "otter", ["went in 2.0.0", "while making the client"]),
        ("push_one", "otter", ["1.5.0 had it", "Use `Client.send`"]),
        ("Client(app=app)", "otter", ["`Client(app=)` is not in otter 2.1.0; 1.5.0 had it"]),
        ("warm_up", "older", ["`warm_up` is not in otter 1.5.0; the later 2.1.0 has it"]),
    ],
)
def test_search_tells_of_a_name_that_the_version_lacks(docs, query, source, parts):
    said = note(docs.search(query, source=source))
    assert all(part in said for part in parts), said


@pytest.mark.parametrize(
    ("query", "source"), [("Server(app=app)", "otter"), ("Client(proxies=...)", "older"), ("read_file", "otter")]
)
def test_a_name_that_the_version_has_gets_no_such_note(docs, query, source):
    assert "is not in otter" not in docs.search(query, source=source)


def test_a_question_about_a_release_gets_that_release_alone(docs):
    reply = docs.search("what changed in 1.0.0", source="otter")
    assert "Kettles" in reply
    assert len(refs(reply)) == 1
    assert not note(reply)


def test_a_section_within_a_release_is_labelled_with_it(docs):
    assert "2.1.0 > Highlights" in docs.search("samovars", source="otter")


def test_a_range_leaves_out_its_start(docs):
    reply = docs.search("breaking changes since 1.5", source="otter")
    assert "has now been removed" in reply
    assert "now deprecated" not in reply
    assert 'list_changes(source="otter", since="1.5")' in note(reply)


def test_a_release_that_is_not_held_gets_no_other_in_its_place(docs):
    reply = docs.search("what changed in 2.0.0", source="older")
    assert "no release notes for 2.0.0; those here are for 1.0.0 to 1.5.0" in note(reply)
    assert 'list_changes(source="older", until="2.0.0")' in note(reply)
    assert not refs(reply)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("What's new in otter 2?", Question(version="2")),
        ("otter@2.1 release notes", Question(version="2.1")),
        ("changes between v1.0 and v2.0", Question(since="1.0", until="2.0")),
        ("what changed since version 3", Question(since="3")),
        ("what changed in Python 3.12", None),
        ("the timeout changed from 0.5 to 1.0", None),
        ("how to write a changelog", None),
        ("install otter 2.1", None),
    ],
)
def test_which_releases_a_query_asks_about(text, question):
    assert read_question(text, ["otter"]) == question


@pytest.mark.parametrize(
    ("heading", "release"),
    [
        ("Version 2.3.0", "2.3.0"),
        ("[1.2.0] - 2024-01-02", "1.2.0"),
        ("v2.0b1 (2023-06-01)", "2.0b1"),
        ("Acme CLI 0.9.1", "0.9.1"),
        ("Python 3.7 is dropped", ""),
    ],
)
def test_which_release_a_heading_names(heading, release):
    assert release_in_heading(heading) == release


def test_no_source_is_blamed_for_a_release_where_none_was_named(docs):
    reply = docs.search("what changed in 7.1.0")
    assert "No release notes for 7.1.0 were found" in note(reply)
    assert not refs(reply)
