import shutil
from contextlib import closing

import httpx
import pytest
from support.product import agent, cli, refs, write_files

from anydocs.errors import IngestError
from anydocs.ingest.http import Fetcher
from anydocs.ingest.pages import read_public_page
from anydocs.sync.documents import store_document

ADDRESSES = {"docs.example": ["8.8.8.8"], "inside.example": ["10.0.0.5"], "both.example": ["8.8.8.8", "192.168.1.1"]}
PRIVATE = [
    "inside.example",
    "both.example",
    "127.0.0.1",
    "10.1.2.3",
    "169.254.0.1",
    "[::1]",
    "[::ffff:10.0.0.1]",
    "100.64.0.1",
]


def test_an_answer_is_the_docs_own_sentences_or_a_refusal(vector_index):
    with agent(index=vector_index, tools="answer_question") as docs:
        first, quote, *_ = docs.call("answer_question", question="Which exit code blocks the job?").split("\n")
        ref, url = first.split()
        assert url.endswith("/docs/guide/hooks#exit-codes")
        assert quote.strip() == "A hook that ends with exit code 2 blocks the job. Any other code is only logged."
        assert quote.strip() in docs.read(ref)
        assert docs.call("answer_question", question="How do I bake sourdough bread?").startswith("Not found")


def test_ingested_text_is_searchable_at_once_and_outlives_the_cache(home):
    with agent(tools="ingest_doc") as docs:
        stored = docs.call("ingest_doc", text="The deploy key rotates on Fridays.", title="Runbook: ../keys")
        assert "nothing changed" in docs.call("ingest_doc", text="The deploy key rotates on Fridays.\r\n")
        docs.call("ingest_doc", text="Backups run nightly.", title="Runbook: ../keys")
        assert refs(docs.search("deploy key", source="notes"))[0] == stored.split()[-1]
    shutil.rmtree(home / "cache")
    assert "Fridays" in cli("search", "deploy key", "-s", "notes").stdout
    cli("remove", "notes")
    assert len(list((home / "data").rglob("*.md"))) == 2
    cli("remove", "notes", "--purge")
    assert not list((home / "data").rglob("*.md"))


def test_ingest_doc_refuses_other_sources_and_local_paths(tmp_path, monkeypatch, serve):
    cli("add", write_files(tmp_path / "wiki", {"a.md": "# A"}))
    site = serve({"/a.md": "# Inside"})
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    with agent(tools="ingest_doc", sources="wiki") as docs:
        for source in ("wiki", "codex", "../x"):
            docs.error("ingest_doc", text="x", source=source)
        for url in ((tmp_path / "wiki" / "a.md").as_uri(), str(tmp_path / "wiki" / "a.md")):
            assert "not an http or https URL" in docs.error("ingest_doc", url=url)
        assert "private address" in docs.error("ingest_doc", url=f"{site.url}/a.md")
        assert "either" in docs.error("ingest_doc")
        assert "at most 1,000,000" in docs.error("ingest_doc", text="x" * 1_000_001)
    assert site.paths == []
    assert [file.name for file in (tmp_path / "wiki").iterdir()] == ["a.md"]


def test_a_url_replaces_its_earlier_text_and_front_matter_is_kept(tmp_path):
    first = store_document(tmp_path, "---\nowner: us\n---\n# Old", title="", url="https://docs.example/a")
    assert store_document(tmp_path, "---\nowner: us\n---\n# New", title="", url="https://docs.example/a") == first
    (file,) = tmp_path.iterdir()
    assert file.read_text(encoding="utf-8") == '---\nowner: us\nsource_url: "https://docs.example/a"\n---\n# New'


def mocked(named, target):
    """A public site whose page redirects to `target`, and the hosts that were asked."""
    asked = []

    def answer(request):
        asked.append(request.url.host)
        if request.url.path == "/moved":
            return httpx.Response(302, headers={"Location": target})
        return httpx.Response(200, text="# Page")

    return closing(
        Fetcher(named, transport=httpx.MockTransport(answer), resolver=lambda host: ADDRESSES.get(host, []))
    ), asked


@pytest.mark.parametrize("named", [[], ["https://docs.example/"]])
@pytest.mark.parametrize("host", PRIVATE)
def test_a_public_site_cannot_lead_to_a_private_address(named, host):
    context, asked = mocked(named, f"http://{host}/page")
    with context as fetcher, pytest.raises(IngestError, match="private address"):
        read_public_page("https://docs.example/moved", fetcher)
    assert set(asked) == {"docs.example"}


def test_a_public_page_is_read_where_its_redirects_end():
    with mocked([], "/page")[0] as fetcher:
        assert read_public_page("https://docs.example/moved", fetcher) == ("https://docs.example/page", "# Page")


def test_a_name_that_resolves_anew_to_a_private_address_is_stopped_before_any_request(serve):
    site = serve({"/page": "# Inside"})
    with (
        closing(Fetcher(resolver=lambda host: ["8.8.8.8"])) as fetcher,
        pytest.raises(IngestError, match="private address"),
    ):
        read_public_page(site.url.replace("127.0.0.1", "localhost") + "/page", fetcher)
    assert site.paths == []
