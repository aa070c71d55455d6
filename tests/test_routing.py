"""Choosing and merging sources when the call names none."""

import pytest
from support.product import agent, build, refs, write_files, write_source

from anydocs.api.library import Library
from anydocs.api.search import search
from anydocs.index import connections
from anydocs.search.lexicon import lexicon_of
from anydocs.search.routing import blended
from anydocs.settings import Settings

CROWD = 70  # more than can be open at once
SOURCES = {
    "notes": {"lunch.md": "# Lunch\n\nWrite down where the release party is."},
    "kit": {"release.md": "# Release notes\n\nWrite the release notes in NEWS.md."},
    "cursor": {
        "keys.md": "# Shortcuts\n\nChange a shortcut in the keyboard panel.",
        "history.md": "# History\n\nPagination of old chats is automatic.",
    },
    "store": {
        "scan.md": "# Cursor pagination\n\nPass the cursor of one batch to get the following batch.",
        "keys.md": "# Shortcuts\n\nA shortcut moves the cursor. Change a shortcut in the shell's file.",
    },
    "mailer": {"send.md": "# Send an invoice\n\nSend an invoice by mail.\n\n```python\nmailer.send(invoice)\n```"},
    "queue": {"retry.md": "# Retry a job\n\nRetry a failed job with backoff.\n\n```ruby\njob.retry(backoff: 2)\n```"},
    "logger": {"log.md": "# Levels\n\nSend a line to the log for each job.\n\n```python\nlog.info(line)\n```"},
    "left": {"proxy.md": "# Proxy settings\n\nSet the proxy address in left.toml."},
    "right": {"proxy.md": "# Proxy settings\n\nSet the proxy address in right.toml."},
    "garden": {"care.md": "# Care\n\nWater weekly.\n\n## Cold start\n\nKeep seedlings indoors until May."},
    "poem": {"verse.md": "# Verse\n\n" + "Rain fell on the roof all night. " * 20 + "It may start warm, end cold."},
}
# Each has the words of the garden's heading and of the poem's phrase, more often than those do.
FILLER = "# Engine {0}\n\nStart engine {0} when it is warm. A cold engine may not start, and in the end stays cold."


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root = tmp_path_factory.mktemp("routing")
    crowd = {f"filler{number}": {"engine.md": FILLER.format(number)} for number in range(CROWD)}
    for name, files in (SOURCES | crowd).items():
        write_source(root / "sources", name, strategy="folder", entry=str(write_files(root / name, files)))
    built = build(root / "sources", root / "index")
    assert built.exit_code == 0, built.output
    return root / "index"


@pytest.fixture(scope="module")
def docs(index):
    with agent(index=index) as connected:
        yield connected


@pytest.fixture
def snapshot(index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(index))
    return Library(Settings.from_environ()).snapshot()


def sources(reply):
    return [ref.partition("/")[0] for ref in refs(reply)]


@pytest.mark.parametrize("query", ["cold start", "Start cold"])
def test_a_heading_of_one_source_is_found_among_many_that_use_its_words(docs, query):
    assert refs(docs.search(query))[0].startswith("garden/care")


@pytest.mark.parametrize(
    ("query", "source"), [("where do I write the release notes", "kit"), ("cursor pagination", "store")]
)
def test_an_id_that_is_a_word_does_not_hide_the_source_that_covers_the_query(docs, query, source):
    assert source in sources(docs.search(query))[:2]


@pytest.mark.parametrize("query", ["cursor change a shortcut", "change a shortcut in Cursor"])
def test_a_name_leads_a_source_that_matches_as_well(docs, query):
    assert sources(docs.search(query))[0] == "cursor"


def test_sources_that_match_alike_each_have_a_leading_hit(docs):
    assert set(sources(docs.search("set the proxy address"))[:2]) == {"left", "right"}


def test_examples_come_from_the_product_that_is_meant(docs):
    assert sources(docs.search("send an invoice", code="python")) == ["mailer"]


def test_another_product_does_not_stand_in_for_missing_examples(docs):
    assert sources(docs.search("retry a failed job with backoff", code="ruby")) == ["queue"]
    assert sources(docs.search("retry a failed job with backoff", code="python")) == []


def test_a_phrase_is_found_in_the_least_likely_source(docs):
    reply = docs.search('"may start warm, end cold"')
    assert sources(reply) == ["poem"]
    assert "No passage has" not in reply


def test_a_typo_is_corrected_from_whichever_source_has_the_word(docs):
    assert sources(docs.search("keep seedlnigs indoors"))[0] == "garden"


def test_a_search_reads_only_the_files_of_likely_sources(snapshot, monkeypatch):
    search(snapshot, "proxy")  # the first reads each source's vocabulary
    read = set()
    rows = connections.Database.rows
    monkeypatch.setattr(connections.Database, "rows", lambda db, *asked: read.add(db) or rows(db, *asked))
    assert search(snapshot, "start a warm engine").hits
    assert 0 < len(read) <= 8


def test_the_lexicon_agrees_with_each_index(snapshot):
    indexes = snapshot.indexes()
    terms = ["cold", "proxi", "shortcut", "absent", "code python"]
    counts = lexicon_of(indexes).lookup(terms)["passages"]
    for index, column in zip(indexes, counts.T.tolist(), strict=True):
        assert {term: count for term, count in zip(terms, column, strict=True) if count} == index.frequencies(terms)
    assert lexicon_of(indexes).known(terms) == set(terms) - {"absent"}


def test_having_vectors_neither_helps_nor_harms_a_source():
    assert blended([1, 2, 3], [None, 12, None]) == [1, 2, 3]
    assert blended([1, 2, 3], [None, 14, 11]) == [1, 4, 1]


def test_a_name_that_the_model_lacks_is_a_word_where_other_docs_use_it_as_a_noun(tmp_path, model, monkeypatch):
    sites = {
        "sprocketeer": {"keys.md": "# Keys\n\nA key may match a menu. Count the keys, or scan the list of menus."},
        "store": {
            "scan.md": "# Scan\n\nScan takes a sprocketeer, a count and a pattern to match. "
            "The sprocketeer says where to go on. Scan ends when the sprocketeer is zero."
        },
    }
    for name, files in sites.items():
        write_source(tmp_path / "sources", name, strategy="folder", entry=str(write_files(tmp_path / name, files)))
    monkeypatch.setenv("ANYDOCS_MODEL", str(model))
    assert build(tmp_path / "sources", tmp_path / "index", vectors=True).exit_code == 0
    with agent(index=tmp_path / "index", model=model) as docs:
        assert sources(docs.search("scan sprocketeer count match"))[0] == "store"
        assert sources(docs.search("scan count match in Sprocketeer"))[0] == "sprocketeer"
