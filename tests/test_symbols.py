"""A package's API as entries: their pages, the table of symbols, look-ups by name, and ranking."""

import shutil
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
from support.product import agent, build, refs, write_files, write_source
from support.registry import wheel

from anydocs.builder.job import Job
from anydocs.builder.report import Watcher
from anydocs.builder.source import build_index
from anydocs.catalog.spec_files import load_source
from anydocs.catalog.symbol import Parameter, Symbol, SymbolKind, entry_path
from anydocs.index.entries import ENTRY_FACTS, entry_facts
from anydocs.index.reader import Index
from anydocs.release.manifest import Manifest
from anydocs.settings import Settings
from anydocs.text.page import Page, Section

README = """# Otter

## Start

```python
import otter as ot

session = ot.Session()
session.fetch_row(1)
```
"""
FILES = {
    "otter/__init__.py": """
from otter._core import AsyncSession, Session, Table, connect, open_link
__all__ = ["AsyncSession", "Session", "Table", "connect", "open_link"]
""",
    "otter/db.py": "from otter._core import Session\n__all__ = ['Session']\n",
    "otter/_core.py": '''
from warnings import deprecated

class _Base:
    def export(self, path):
        """Write all rows to a file."""

class Table(_Base):
    """Rows with a name."""
    row_limit: int = 500

    def where(self, condition):
        """Keep the rows that fit."""

    def changelog(self):
        """List the edits of each row."""

class Session:
    """Talks to the database."""
    def fetch_row(self, key, *, lock=False):
        """Load one row by its primary key."""

class AsyncSession:
    """Talks to the database without blocking."""
    async def fetch_row(self, key, *, lock=False):
        """Load one row by its primary key."""

def connect(url):
    """Open a link to the server."""

@deprecated("Use connect.")
def open_link(url):
    """Open a link to the server."""
''',
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("symbols")
    archive = folder / "otter-1.0-py3-none-any.whl"
    write_files(folder, {archive.name: wheel("otter", "1.0", FILES, readme=README)})
    write_files(folder, {"notes/connect.md": "# Connect\n\nHow to connect a printer. Connect its cable first.\n"})
    write_source(folder / "sources", "otter", strategy="package", entry=str(archive))
    write_source(folder / "sources", "office", strategy="folder", entry=str(folder / "notes"))
    result = build(folder / "sources", folder / "index")
    assert result.exit_code == 0, result.output
    return folder / "index"


@pytest.fixture(scope="module")
def docs(built):
    with agent(index=built) as client:
        yield client


def opened(folder, source):
    entry = Manifest.read(folder).entries[source]
    return Index(folder / entry.index.name, entry.label)


def symbols_in(folder, source):
    with closing(opened(folder, source)) as index:
        return {symbol.name: symbol for symbol in index.symbols()}


def test_the_table_has_what_a_comparison_needs(built):
    symbols = symbols_in(built, "otter")
    method = symbols["otter.Session.fetch_row"]
    assert (method.kind, method.parent) == (SymbolKind.METHOD, "otter.Session")
    assert method.parameters == (Parameter("key"), Parameter("lock", "False", optional=True, keyword_only=True))
    assert symbols["otter.Session"].aliases == ("otter.db.Session",)
    assert symbols["otter.Session"].defined_at == "otter._core.Session"
    assert symbols["otter.Table"].bases == ("otter._core._Base",)
    assert (symbols["otter.open_link"].deprecated, symbols["otter.connect"].deprecated) == ("Use connect.", None)
    assert symbols_in(built, "office") == {}


def test_the_table_outlasts_indexing_without_fetching(built, tmp_path):
    last = Manifest.read(built).entries["otter"].unpacked
    shutil.copy(built / last.index.name, tmp_path)
    spec = load_source(built.parent / "sources" / "otter.yaml")
    job = Job(
        spec=spec, folder=tmp_path, settings=Settings.from_environ(), last=last, model=None, force=True, fetch=False
    )
    report = build_index(job, Mock(Watcher))
    assert not report.error
    assert report.entry.summary.digest == last.summary.digest
    with closing(Index(tmp_path / report.entry.index.name, last.label)) as index:
        assert index.symbols() == list(symbols_in(built, "otter").values()) != []


@pytest.mark.parametrize("source", ["otter", ""])
@pytest.mark.parametrize(
    ("name", "shown", "text"),
    [
        ("Session.fetch_row", "otter.Session.fetch_row", "lock=False"),
        ("ot.Session.fetch_row", "otter.Session.fetch_row", "Load one row"),
        ("otter.db.Session.fetch_row", "otter.Session.fetch_row", "Load one row"),
        ("session.fetch_row()", "otter.Session.fetch_row", "Load one row"),
        ("fetch_row", "otter.Session.fetch_row", "Load one row"),
        ("AsyncSession.fetch_row", "otter.AsyncSession.fetch_row", "async def"),
        ("ot.connect", "otter.connect", "Open a link"),
        ("where", "otter.Table.where", "Keep the rows"),
        ("Table.export", "otter.Table.export", "Write all rows"),
        ("Table.row_limit", "otter.Table.row_limit", "row_limit: int = 500"),
    ],
)
def test_a_name_gives_its_entry_as_a_query_and_as_a_ref(docs, source, name, shown, text):
    reply = docs.search(name, source=source)
    assert shown in reply.splitlines()[0]
    assert text in reply
    assert text in docs.read(f"{source}/{name}".lstrip("/"))
    assert text in docs.read(refs(reply)[0])


def test_a_member_that_a_class_lacks_does_not_lead_to_that_of_another(docs):
    assert "There is no page" in docs.error("read_doc", path="otter/Session.where")


def test_a_plain_word_goes_to_the_docs_that_are_about_it(docs):
    assert refs(docs.search("connect a printer"))[0].startswith("office/")
    assert refs(docs.search("otter where"))[0] == "otter/api/otter.Table.where"


def test_current_beats_deprecated_which_is_labelled(docs):
    reply = docs.search("open a link to the server", source="otter")
    assert refs(reply)[0] == "otter/api/otter.connect"
    assert "otter/api/otter.open_link  [deprecated]" in reply
    assert "**Deprecated:** Use connect." in docs.search("open_link", source="otter")


def test_a_twin_leads_only_when_it_is_asked_for(docs):
    assert refs(docs.search("load row by primary key", source="otter"))[0] == "otter/api/otter.Session.fetch_row"
    asked = docs.search("async load row by primary key", source="otter")
    assert refs(asked)[0] == "otter/api/otter.AsyncSession.fetch_row"


def test_an_entry_is_never_taken_for_a_changelog(docs):
    assert refs(docs.search("list the edits of rows", source="otter"))[0] == "otter/api/otter.Table.changelog"


@pytest.mark.parametrize(
    ("name", "is_twin"),
    [("otter.v1.dial", True), ("otter/v3.dial", True), ("otter.dial", False), ("otter.ipv4.dial", False)],
)
def test_a_name_that_only_a_numbered_edition_has_gives_way(name, is_twin):
    page = Page(entry_path(name), "", name, "", (Section(1, name, "", ()),))
    facts = np.frombuffer(entry_facts([page], [Symbol(name=name, kind=SymbolKind.FUNCTION)]), ENTRY_FACTS)
    assert facts["twin"].tolist() == [is_twin]
