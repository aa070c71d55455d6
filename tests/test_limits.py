"""The claims of docs/limits.md that no other test holds."""

import re

import pytest
from support.product import agent, build, cli, llms_site, write_files, write_source

from anydocs.ingest import limits
from anydocs.release import manifest


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    top = tmp_path_factory.mktemp("hostile")
    pages = {
        "control.md": "# Bell\x07 \x1b]8;;x\x1b\\\n\nA b\x1b[2J c&#27;d\x9b.",
        "line.md": "# Line\n\n" + "語" * 100_000,
        "many.md": "# Many\n\n" + "- again\n" * 6000,
    }
    write_source(top / "sources", "odd", strategy="folder", entry=str(write_files(top / "pages", pages)))
    assert build(top / "sources", top / "out").exit_code == 0
    with agent(index=top / "out") as connected:
        yield connected


def test_no_control_character_reaches_a_reply(hostile):
    replies = hostile.read("odd/control") + hostile.search("bell") + hostile.call("list_pages")
    assert "Bell" in replies
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", replies)


def test_one_endless_line_still_fits_every_reply(hostile):
    for reply in (hostile.read("odd/line"), hostile.search("語語"), hostile.call("grep_docs", pattern="語")):
        assert "語語" in reply
        assert len(reply.encode()) < 16_000


def test_a_grep_stops_counting_and_a_ref_has_a_limit(hostile):
    assert "Over 4,980 more lines" in hostile.call("grep_docs", pattern="again")
    assert "the limit is 3,000" in hostile.error("read_doc", path="a" * 3001)


@pytest.mark.parametrize(
    ("limit", "cause"), [("LISTING_BYTES", "larger than the limit"), ("LISTINGS", "number over 2")]
)
def test_listings_have_limits(serve, tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    site = serve({"/llms.txt": "".join(f"- [Part](/{n}.txt)\n" for n in range(5))})
    write_source(tmp_path, "demo", strategy="llms-txt", entry=f"{site.url}/llms.txt")
    assert cause in build(tmp_path, tmp_path / "out").stderr


def test_a_manifest_has_a_limit(serve):
    release = serve({"/manifest.json": b" " * (manifest.MAX_BYTES + 1)})
    assert "is larger than" in cli("update", release_url=release.url, offline=0).stderr


def test_offline_the_builder_stays_on_this_machine(tmp_path):
    write_source(tmp_path, "demo", strategy="llms-txt", entry="https://docs.invalid/llms.txt")
    assert "ANYDOCS_OFFLINE is set, and docs.invalid is not this machine" in build(tmp_path, tmp_path / "out").stderr


def test_a_query_never_leaves_the_machine(serve, tmp_path):
    site = serve(llms_site({"a": "# Alpha"}))
    build(
        write_source(tmp_path / "sources", "demo", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt"),
        tmp_path / "out",
    )
    release = serve({f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir()})
    assert cli("update", release_url=release.url, offline=0).exit_code == 0
    before = release.paths + site.paths
    with agent(release_url=release.url, offline=0) as docs:
        assert "demo/a" in docs.search("alpha") + docs.read("demo/a")
    assert release.paths + site.paths == before


def test_no_reply_tells_an_agent_to_run_a_command(words_index):
    with agent() as empty, agent(index=words_index) as docs:
        replies = [empty.error("search_docs", query="x"), empty.call("list_sources"), empty.client.instructions]
        replies += [
            docs.search("Prisma zzyzx"),
            docs.error("read_doc", path="nope"),
            docs.read("acme/reference/env")[-200:],
        ]
    assert not re.search(r"anydocs[ -](?:update|add|setup|build|doctor)|uvx|pip |\bRun\b", " ".join(replies))
