"""Which page of one source comes first."""

import cross_validate
import pytest
from cases import Case
from support.product import agent, build, refs, write_files, write_source

from anydocs.api.library import Library
from anydocs.search import capitals, weights
from anydocs.search.query import parse_query
from anydocs.settings import Settings

CONNECT = "# Connect\n\nOpen a connection with a certificate and a timeout.\n"
PAGES = {
    **{f"clients/{client}/connect.md": CONNECT for client in ("heron", "otter", "stoat")},
    "clients.md": "# Clients\n\nThere are three: heron, otter and stoat.\n",
    "queues.md": "# Queues\n\nA queue holds jobs until a worker takes them.\n",
    "queues/tuning.md": "# Tuning\n\nQueues grow. Watch queues, trim queues and split long queues.\n",
    "commands/lock.md": "# LOCK\n\nReserves a record. Its options set a wait.\n",
    "commands/lock-list.md": "# LOCK LIST\n\nShows who has reserved what.\n",
    "guide/files.md": "# Files\n\nLock the file, then lock its folder. A lock has options.\n",
    "guide/publishing.md": "# Publishing\n\nThe bot can draft release notes from commits. Set `old_timer` first.\n",
    "guide/pools.md": "# Pools\n\nThe pool has a legacy size. Each pool is shared.\n",
    "guide/records.md": "# Records\n\nMake a new record. A new record is empty.\n",
    "changelog.md": "# Changelog\n\n## 2.0\n\nRemoved `legacy_pool_size` and `old_timer`.\n\n## 1.0\n\nThe first.\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    pages = write_files(folder / "pages", PAGES)
    build(write_source(folder / "sources", "kiln", strategy="folder", entry=str(pages)), folder / "index")
    return folder / "index"


@pytest.fixture(scope="module")
def first_page(index):
    with agent(index=index) as docs:
        yield lambda query: refs(docs.search(query, source="kiln"))[0].removeprefix("kiln/").partition("#")[0]


@pytest.mark.parametrize("client", ["heron", "otter", "stoat"])
def test_a_folder_tells_twins_apart(first_page, client):
    # The name is in no twin's text, only in its path.
    assert first_page(f"{client} connection certificate") == f"clients/{client}/connect"


def test_a_topic_finds_its_own_page_before_those_below_it(first_page):
    assert first_page("queues") == "queues"


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("LOCK options", "commands/lock"),
        ("lock the folder", "guide/files"),
        ("LOCK LIST", "commands/lock-list"),
    ],
)
def test_capitals_name_a_command(first_page, query, page):
    assert first_page(query) == page


@pytest.mark.parametrize("query", ["What's new", "what’s new in 2.0?", "release notes", "latest changes"])
def test_asking_for_the_news_finds_the_changelog(first_page, query):
    assert first_page(query) == "changelog"


def test_a_question_that_only_mentions_release_notes_finds_its_guide(first_page):
    assert first_page("make the bot draft release notes from commits") == "guide/publishing"


def test_a_changelog_leads_only_where_it_alone_has_the_name(first_page):
    assert first_page("legacy_pool_size option") == "changelog"
    assert first_page("old_timer") == "guide/publishing"


def test_cross_validation_never_fits_to_the_questions_that_it_scores(index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(index))
    for name in ("FIRST_PASS_WORDS", "SECOND_PASS_WORDS"):
        monkeypatch.setattr(weights, name, getattr(weights, name))  # so that they are put back
    cases = [
        Case("kiln", "a", "worker takes jobs from a queue", frozenset({"queues"})),
        Case("kiln", "b", "lock the folder", frozenset({"guide/files"})),
    ]
    fitted_to = []
    fit = cross_validate.second_pass_weights

    def watched(searches):
        fitted_to.append([case.kind for case, _ in searches])
        return fit(searches)

    monkeypatch.setattr(cross_validate, "second_pass_weights", watched)
    snapshot = Library(Settings.from_environ()).snapshot()
    assert cross_validate.right_when_left_out(snapshot, cases, lambda case: case.kind, with_model=False) == set(cases)
    assert fitted_to == [["b"], ["a"]]


@pytest.mark.parametrize(
    ("query", "titles"), [("use LOCK here", ["LOCK"]), ("use lock here", []), ("LOCK LIST output", ["LOCK LIST"])]
)
def test_only_capitals_name_a_page_and_the_longest_title_wins(index, monkeypatch, query, titles):
    monkeypatch.setenv("ANYDOCS_INDEX", str(index))
    kiln = Library(Settings.from_environ()).snapshot().open_index("kiln")
    assert kiln.titles(capitals.pages_named(kiln, parse_query(query))) == titles
