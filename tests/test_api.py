import dataclasses
import re
import subprocess
import sys
import threading

import anyio
import pytest
from fidelity import faults
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client
from support.product import ROOT, eventually, write_files, write_source

from anydocs import AnydocsError, Docs, Ref
from anydocs.server.app import make_server
from anydocs.settings import Settings


@pytest.fixture
def library(words_index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(words_index))
    with Docs() as docs:
        yield docs


@pytest.fixture
def handbook(tmp_path):
    """A folder source that is described but not yet built."""
    folder = write_files(tmp_path / "pages", {"leave.md": "# Leave\n\nAsk the walrus for a holiday."})
    write_source(Settings.from_environ().own_sources_dir, "handbook", strategy="folder", entry=str(folder))
    return folder


def python(code):
    return subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8")


def test_the_manuals_example_runs():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "library.md").read_text(encoding="utf-8"), re.S)[1]
    result = python(code)
    assert (result.returncode, result.stderr) == (0, "")
    assert "anydocs/adding" in result.stdout
    assert "'library'" in result.stdout.splitlines()[-1]


def test_importing_the_package_imports_nothing_else_of_it():
    code = "import sys, anydocs; print([name for name in sys.modules if name.startswith(('anydocs.', 'numpy'))])"
    assert python(code).stdout == "[]\n"


def test_a_hit_is_a_frozen_record_whose_ref_reads_back(library):
    hit = library.search("telefax").hits[0]
    assert (hit.ref.source, hit.ref.path, hit.page.version, hit.page.is_current) == ("bolt", "v1/fax", "v1", False)
    assert hit.excerpt == ("Send reports by telefax.",)
    assert library.read(hit.ref).text == "# Fax\n\nSend reports by telefax."
    with pytest.raises(dataclasses.FrozenInstanceError):
        hit.score = 0


def test_the_parts_of_a_grep_add_up_to_its_total(library):
    first = library.grep(r"ACME_OPTION_1\d\d`")
    lines = {m.line for part in range(first.parts) for m in library.grep(r"ACME_OPTION_1\d\d`", part=part + 1).matches}
    assert (len(lines), first.total, first.remaining) == (100, 100, (("acme", 80),))


def test_sources_pages_and_listings_agree(library):
    acme = next(source for source in library.sources().sources if source.id == "acme")
    pages = library.pages("acme")
    assert len(pages) == acme.pages
    assert [page.ref for page in pages] == [page.ref for page in library.listing("acme").pages]
    assert library.pages_after(pages[0].ref, 2) == pages[1:3]


def test_an_answer_quotes_the_page_that_it_cites(library):
    citation = library.answer("when is a hook stopped?", "acme").citations[0]
    assert citation.quotes[0].startswith("A hook is stopped after ninety seconds.")
    assert not faults("\n".join(citation.quotes), library.text(citation.ref))


def test_failures_share_one_base(library):
    with pytest.raises(AnydocsError, match="no source 'nope'"):
        library.search("hooks", "nope")
    with pytest.raises(AnydocsError, match="'nope'"):
        Docs(["acme", "nope"])
    library.close()
    with pytest.raises(AnydocsError, match="closed"):
        library.search("hooks")


@pytest.mark.parametrize("background", [False, True])
def test_a_missing_source_is_built_and_an_edit_is_noticed(handbook, background):
    with Docs("handbook", background=background) as docs:
        eventually(lambda: docs.sources().sources[0].ready)
        assert docs.search("walrus").hits[0].ref.path == "leave"
        write_files(handbook, {"leave.md": "# Leave\n\nAsk the narwhal instead."})
        eventually(lambda: docs.grep("narwhal").total)


def test_ingested_text_is_searchable_and_an_update_reports_on_it():
    with Docs() as docs:
        stored = docs.ingest("# Milk\n\nRemember the milk.")
        assert stored.changed
        assert docs.search("milk", "notes").hits[0].page.ref == stored.ref
        assert not docs.ingest("# Milk\n\nRemember the milk.").changed
        assert not docs.update("notes").failed


NAME = st.text(st.characters(codec="utf-8"), max_size=20)


@given(NAME.filter(bool), NAME, st.integers(0, 999))
def test_a_printed_ref_parses_to_itself(path, anchor, passage):
    ref = Ref("docs", path, anchor, passage)
    assert Ref.parse(str(ref)) == ref


@pytest.mark.parametrize("text", ["", "docs", "/docs/page", "https://docs.example/page"])
def test_what_is_no_ref_is_refused(text):
    with pytest.raises(AnydocsError, match="no ref"):
        Ref.parse(text)


@pytest.mark.parametrize("method", ["search", "text"])
def test_a_call_that_hangs_holds_up_no_other(library, monkeypatch, method):
    entered, released = threading.Event(), threading.Event()
    real, outcomes = getattr(library, method), []

    def hanging(*arguments, **options):
        entered.set()
        outcomes.append(released.wait(10))
        return real(*arguments, **options)

    async def converse():
        async with (
            Client(make_server(library, Settings(), over_http=False)) as client,
            anyio.create_task_group() as group,
        ):
            if method == "search":
                group.start_soon(client.call_tool, "search_docs", {"query": "hooks"})
            else:
                group.start_soon(client.read_resource, "anydocs://acme/guide/hooks")
            await anyio.to_thread.run_sync(entered.wait, 10)
            reply = await client.call_tool("read_doc", {"path": "bolt/v1/fax"})
            released.set()
        return reply.content[0].text

    monkeypatch.setattr(library, method, hanging)
    assert "telefax" in anyio.run(converse)
    assert outcomes == [True]
