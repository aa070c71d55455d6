import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.product import build, cli, write_files, write_source

from anydocs.builder.job import Conversion
from anydocs.builder.upgrade import upgrade
from anydocs.catalog.label import Label
from anydocs.catalog.spec_files import make_source
from anydocs.embedding import DIMENSIONS, MODEL_ID
from anydocs.errors import DamagedIndexError
from anydocs.index import connections
from anydocs.index.content import prepare_content
from anydocs.index.entry import Asset, Entry
from anydocs.index.reader import Index
from anydocs.index.summary import Summary
from anydocs.index.vectors import Quantizer, Vectors
from anydocs.index.writer import write_index
from anydocs.search.grep import grep
from anydocs.text.blocks import Block, Kind, table_row
from anydocs.text.layout import STORED_KINDS
from anydocs.text.page import Page, Section, Validators
from anydocs.text.passages import PASSAGE_SIZE
from anydocs.text.units import CODE, PROSE, split_units

TITLE = Block(Kind.HEADING, "Title", level=1)


def spec(source_id="docs", **keys):
    return make_source(
        {"id": source_id, "strategy": "llms-txt", "entry": "https://a.example/llms.txt"} | keys, where=""
    )


def page(*blocks, path="page"):
    return Page(path, f"https://a.example/{path}", "Title", "", (Section(1, "Title", "", (TITLE, *blocks)),))


def indexed(file, *pages, size=PASSAGE_SIZE, embedder=None, previous=None):
    content = prepare_content(spec(), pages, vectors=embedder is not None, passage_size=size)
    write_index(file, content, embedder=embedder, previous=previous)
    return Index(file, spec().label)


def all_passages(index):
    return list(index.passages(0, index.summary.passages))


class CountingEmbedder:
    def __init__(self):
        self.texts = []

    def embed(self, text):
        self.texts.append(text)
        return np.random.default_rng(list(text.encode())).normal(size=DIMENSIONS).astype(np.float32)


# Blocks

SNIPPETS = [
    "\n",
    "\n\n",
    " ",
    "```",
    "~~~",
    "> ",
    "- ",
    "# ",
    "|",
    "\t",
    "\\",
    '"',
    "語",
    "word " * 9,
    "[a](docs/page)",
]
texts = st.lists(st.sampled_from(SNIPPETS), max_size=25).map("".join)
blocks = st.builds(
    Block,
    kind=st.sampled_from(Kind),
    text=texts,
    depth=st.integers(0, 8),
    label=st.sampled_from(["", "-", "3.", "Warning", "a b.py"]),
    language=st.sampled_from(["", "py", "go", "text"]),
    level=st.integers(0, 6),
    anchor=st.sampled_from([None, "", "id"]),
    aliases=st.sampled_from([(), ("a", "b")]),
)


@given(st.lists(blocks, max_size=10), st.sampled_from([20, 100, PASSAGE_SIZE]))
def test_any_blocks_come_back_exactly(tmp_path_factory, blocks, size):
    original = page(*blocks)
    index = indexed(tmp_path_factory.mktemp("blocks") / "a.db", original, size=size)
    assert index.load_page("page") == original
    assert "".join(passage.text for passage in all_passages(index)) == original.text
    assert index.page(0).size == len(original.text.encode())
    whole = index.blocks_of(index.page(0))
    for passage in all_passages(index):
        near = index.blocks_around(passage, reach=0)
        covered = [near.blocks[number] for number in near.covered[passage.id]]
        assert covered == [whole.blocks[number] for number in whole.covered[passage.id]]
        assert all(part.text in block.text for part, block in zip(passage.parts, covered, strict=True))


def test_every_kind_can_be_stored():
    assert sorted(STORED_KINDS) == sorted(Kind)


def test_only_an_overlong_block_is_cut_and_it_can_be_had_whole(tmp_path):
    items = [Block(Kind.ITEM, f"item {n}\nwith a second line", label="-") for n in range(100)]
    code = Block(Kind.CODE, "\n".join(f"print({n})" for n in range(400)), language="python")
    index = indexed(tmp_path / "a.db", page(*items, code))
    passages = all_passages(index)
    assert {part.shape.kind for passage in passages for part in passage.parts if part.shape.continued} == {Kind.CODE}
    assert (passages[-2].opener, passages[-2].closer) == ("```python\n", "```\n")
    around = index.blocks_around(passages[-2], reach=0)
    assert [around.blocks[number] for number in around.covered[passages[-2].id]] == [code]


def test_a_row_far_down_a_table_comes_with_its_header(tmp_path):
    header = table_row(["Key", "Default"], header=True)
    index = indexed(tmp_path / "a.db", page(header, *(table_row([f"key{n}", "none"]) for n in range(400))))
    assert header in index.blocks_around(all_passages(index)[-1]).blocks


def test_a_blocks_kind_counts_and_not_its_looks(tmp_path):
    code = Block(Kind.CODE, "| a |\nhandlers[0](event)\n```", language="js")
    index = indexed(tmp_path / "a.db", page(code, Block(Kind.PARAGRAPH, "| is a [pipe](https://b.example)")))
    (passage,) = all_passages(index)
    assert [unit[:2] for unit in split_units(passage.parts)] == [(code.text, CODE), ("| is a pipe", PROSE)]
    assert "handlers[0](event)" in passage.plain_text
    assert "b.example" not in passage.plain_text


# Ids and paths


def test_links_take_the_id_that_the_index_is_read_under(tmp_path):
    indexed(tmp_path / "a.db", page(Block(Kind.PARAGRAPH, "See [it](https://a.example/other).")), page(path="other"))
    assert b"docs" not in (tmp_path / "a.db").read_bytes()
    index = Index(tmp_path / "a.db", Label("renamed", ""))
    assert "[it](renamed/other)" in index.locate([1])[0].passage.text
    for pattern in ("renamed", "med/oth", "d/o", r"\(renamed/other\)"):
        assert [match.line for match in grep(pattern, {index: None}).matches] == ["See [it](renamed/other)."]


def test_a_folder_gives_the_same_bytes_at_two_paths_under_two_ids(tmp_path):
    text = "# Guide\n\nSee [next](next.html), [a picture](img/a.png) and [the code](../src/a.py).\n"
    folders = {"one": tmp_path / "a" / "docs", "another": tmp_path / "b c" / "deeper" / "manual"}
    for name, folder in folders.items():
        write_files(folder, {"guide.md": text, "next.html": "<h1>Next</h1><p>See <a href=a.zip>more</a>.</p>"})
        for file in folder.iterdir():
            os.utime(file, (0, 0))
        write_source(tmp_path / "sources", name, strategy="folder", entry=str(folder))
    build(tmp_path / "sources", tmp_path / "out")
    first, second = (file.read_bytes() for file in (tmp_path / "out").glob("*.db"))
    assert first == second
    for name, folder in folders.items():
        reply = cli("read", f"{name}/guide", index=tmp_path / "out").stdout
        assert reply.startswith((folder / "guide.md").as_uri())
        assert f"[next]({name}/next" in reply
        assert f"{name}/guide" in cli("grep", f"{name}/next", index=tmp_path / "out").stdout


def test_the_digest_follows_the_content_and_not_the_label():
    paragraph = Block(Kind.PARAGRAPH, "See [this](https://a.example/page).")

    def digest(source=None, block=paragraph, **options):
        return prepare_content(source or spec(), [page(block)], **{"vectors": False} | options).digest

    assert digest() == digest(spec("other", title="Other", tags="a"))
    changed = [
        digest(vectors=True),
        digest(passage_size=500),
        digest(block=replace(paragraph, depth=1)),
        digest(block=replace(paragraph, kind=Kind.TERM)),
    ]
    assert len({digest(), *changed}) == len(changed) + 1


@pytest.mark.parametrize(("old_model", "embedded"), [(MODEL_ID, False), ("another-model", True)])
def test_vectors_are_reused_only_from_the_same_model(tmp_path, monkeypatch, old_model, embedded):
    with monkeypatch.context() as patch:
        patch.setattr("anydocs.index.writer.MODEL_ID", old_model)
        old = indexed(tmp_path / "old.db", page(), embedder=CountingEmbedder())
    embedder = CountingEmbedder()
    indexed(tmp_path / "new.db", page(), embedder=embedder, previous=old)
    assert bool(embedder.texts) == embedded


# Open files


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="it counts open files as Linux shows them")
def test_many_indexes_in_many_threads_keep_few_files_open(tmp_path):
    label = indexed(tmp_path / "a.db", page()).label
    indexes = [Index(tmp_path / "a.db", label) for _ in range(connections.MAX_OPEN * 3)]
    with ThreadPoolExecutor(connections.MAX_OPEN * 2) as pool:
        assert set(pool.map(lambda index: index.page(0).path, indexes * 10)) == {"page"}
    open_files = [link.resolve() for link in list(Path("/proc/self/fd").iterdir()) if link.exists()]
    assert 0 < open_files.count(tmp_path / "a.db") <= connections.MAX_OPEN


@pytest.mark.parametrize("harm", [None, lambda data: b"", lambda data: data[:5000], lambda data: b"x" * len(data)])
def test_a_missing_or_corrupt_file_is_damage(tmp_path, harm):
    file = tmp_path / "a.db"
    indexed(file, page()).close()
    if harm:
        file.write_bytes(harm(file.read_bytes()))
    else:
        file.unlink()
    with pytest.raises(DamagedIndexError):
        Index(file, spec().label).page(0)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit to lower")
def test_too_many_open_files_is_no_damage(tmp_path):
    indexed(tmp_path / "a.db", page())
    program = """if True:
        import pathlib, resource, sys
        from anydocs.catalog.label import Label
        from anydocs.index.reader import Index
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        try:
            Index(pathlib.Path(sys.argv[1]), Label("docs", ""))
        except Exception as error:
            print(type(error).__name__, error)
    """
    said = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "a.db"], capture_output=True, text=True, check=True
    )
    assert said.stdout.startswith("UnreadableIndexError")
    assert "Too many open files" in said.stdout


# Format 1

OLD_TEXTS = ["# Old\n\nSee [setup](docs/v2/a#setup).\n\n", "# New\n\n", "## Setup\n\nDo:\n\n", "```sh\nrun\n```\n\n"]


class Unwatched:
    def step(self, *progress):
        pass


@pytest.fixture
def conversion(tmp_path):
    """Two versions of a page, of which the first is pinned as current. The last two passages are now cut as one."""
    floats = np.array([CountingEmbedder().embed(text) for text in OLD_TEXTS])
    quantizer = Quantizer.fitted(floats)
    facts = np.array([(1, 0, 0, 0, -1, True, False), (3, 0, 1, 1, -1, False, False)], "<u4,<u4,<u2,<i2,<i2,?,?")
    tables = {
        "pages (id, path, url, title, description, version, locale, etag, last_modified,"
        " first_section, end_section, first_passage, end_passage)": [
            (0, "v1/a", "https://a.example/v1/a", "Old", "", "v1", "", "tag", "then", 0, 1, 0, 1),
            (1, "v2/a", "https://a.example/v2/a", "New", "", "v2", "", "", "", 1, 3, 1, 4),
        ],
        "sections (id, page, level, heading, trail, anchor, aliases)": [
            (0, 0, 1, "Old", "", "", ""),
            (1, 1, 1, "New", "", "", ""),
            (2, 1, 2, "Setup", "Setup", "setup", "install start"),
        ],
        "passages (id, section, text, variant)": [(n, min(n, 2), text, "") for n, text in enumerate(OLD_TEXTS)],
        "arrays (name, data)": [
            ("pages", facts.tobytes()),
            ("passage_vectors", Vectors.of(quantizer, quantizer.bits(floats)).to_bytes()),
            ("page_vectors", Vectors.of(quantizer, quantizer.bits(floats[:2])).to_bytes()),
        ],
    }
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        for table, rows in tables.items():
            db.execute(f"create table {table}")
            db.executemany(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", rows)
    summary = Summary(pages=2, passages=4, versions=("v1", "v2"), model=MODEL_ID, format=1)
    entry = Entry(Label("docs", "Docs", changed_at="2020"), summary, Asset("old.db", "", 1))
    return Conversion(entry, tmp_path / "old.db", tmp_path)


def test_format_1_is_converted_whole(conversion):
    entry = upgrade(conversion, Unwatched()).entry
    assert entry.label == conversion.entry.label
    index = Index(conversion.folder / entry.index.name, Label("moved", ""))
    old, new = index.load_pages()
    assert old.text + new.text == "".join(OLD_TEXTS).replace("docs/", "moved/")
    assert old.validators == Validators("tag", "then")
    assert (new.sections[1].anchor, new.sections[1].aliases) == ("setup", ("install", "start"))
    assert new.sections[1].blocks[2] == Block(Kind.CODE, "run", language="sh")
    assert index.usual_pages.tolist() == [True, False]
    assert index.page_facts["links_in"].tolist() == [0, 1]
    old_bits = index.passage_vectors.quantizer.bits(np.array([CountingEmbedder().embed(text) for text in OLD_TEXTS]))
    assert index.passage_vectors.rows.tobytes() == np.frombuffer(old_bits, "u1").reshape(4, -1)[[0, 1, 2]].tobytes()


def test_the_next_build_embeds_only_what_borrowed_a_vector(conversion, tmp_path):
    entry = upgrade(conversion, Unwatched()).entry
    converted, embedder = Index(tmp_path / entry.index.name, entry.label), CountingEmbedder()
    indexed(tmp_path / "next.db", *converted.load_pages(), embedder=embedder, previous=converted)
    assert embedder.texts == ["New > Setup: Do: ```sh run ```"]


@pytest.mark.parametrize("harm", ["drop table sections", "delete from passages where id = 1", "delete from arrays"])
def test_a_damaged_file_of_format_1_is_refused(conversion, harm):
    with closing(sqlite3.connect(conversion.file)) as db, db:
        db.execute(harm)
    with pytest.raises(DamagedIndexError):
        upgrade(conversion, Unwatched())
