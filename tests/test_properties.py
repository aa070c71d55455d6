import json
import re
from contextlib import closing
from itertools import combinations
from types import SimpleNamespace

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import ACME
from support.reading import parsed

from anydocs.api.read import read
from anydocs.api.search import search
from anydocs.api.snapshot import Snapshot
from anydocs.catalog.ref import Address
from anydocs.catalog.spec_files import make_source
from anydocs.errors import IngestError, RequestError
from anydocs.index.content import prepare_content
from anydocs.index.reader import Index
from anydocs.index.writer import write_index
from anydocs.ingest.exports import split_export
from anydocs.ingest.formats.html.page import read_html
from anydocs.ingest.llms_txt import read_links
from anydocs.replies.read import read_reply
from anydocs.replies.search import search_reply
from anydocs.search.grep import grep
from anydocs.search.refs import passage_ref
from anydocs.text import jsonc
from anydocs.text.passages import split_passages

SYNTAX = [
    *(
        "\n",
        "\n\n",
        " ",
        "    ",
        "# ",
        "## ",
        "```",
        "~~~",
        "`",
        "|",
        "|-|\n",
        "- ",
        "> ",
        "---\n",
        "[",
        "](",
        ")",
        "!",
        "<",
        ">",
    ),
    *(
        "<h2>",
        "</h2>",
        "<Tab title='Go'>",
        "</Tabs>",
        "<table><tr><td>",
        "</table>",
        "<pre>",
        "<!--",
        "-->",
        "{#",
        "}",
        "\\",
    ),
    *(
        "export const a = {",
        "===/a===\n",
        "Source: http://a/b\n",
        "&#1;",
        "word",
        "é",
        "語",
        "\r",
        "\0",
        '"',
        "<a href=x>",
        "<dt id=x class=sig>",
    ),
]
soup = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=60).map("".join)
lines = st.integers(1, 60)
BLOCKS = [
    lambda n: "Some WORD here. " * n,
    lambda n: "## WORD heading",
    lambda n: "#### WORD `WORD`",
    lambda n: "```python\n" + "# WORD = WORD\n\n" * n + "```",
    lambda n: "1. WORD\n\n   ```sh\n" + "   WORD --flag with a long line of text\n" * n * 3 + "   ```",
    lambda n: "| WORD | WORD |\n|---|---|\n" + "| WORD | a cell with **WORD** in it |\n" * n * 3,
    lambda n: "- [WORD](/a) WORD\n  - WORD\n" * n,
    lambda n: '<Note title="WORD">\n  WORD <b>WORD</b>\n</Note>',
    lambda n: "> WORD\n> WORD",
    lambda n: "WORD " * n * 30,
]


@st.composite
def documents(draw):
    blocks = [make(n) for make, n in draw(st.lists(st.tuples(st.sampled_from(BLOCKS), lines), min_size=1, max_size=12))]
    numbers = iter(range(10**6))
    return re.sub("WORD", lambda _: f"w{next(numbers)}x", "# Title\n\n" + "\n\n".join(blocks))


def marked(text):
    return re.findall(r"w\d+x", text)


class OneIndex(Snapshot):
    """A scope of one open index, with no store behind it."""

    pending_notice = ""

    def __init__(self, index):
        self.index = index
        self.sources = {index.label.id: SimpleNamespace(aside=False, label=index.label)}
        self.ready = frozenset(self.sources)
        self.damaged = set()

    def open_index(self, source_id):
        return self.index

    def stale_notice(self, source_id):
        return ""


def indexed(file, pages):
    source = make_source({"id": "docs", "strategy": "folder", "entry": "x"}, where="")
    write_index(
        file,
        prepare_content(source, [parsed(text, path=path) for path, text in pages.items()], vectors=False),
        embedder=None,
    )
    return closing(Index(file, source.label))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    odd = {"odd": "# Odd\n\nİstanbul ſtop \u212aelvin straße ÉCOLE 設定ファイル a.b.c\n\n```\n  \n{x}\n```\n"}
    odd["linking"] = "# Linking\n\nSee [this](odd.md).\n\n## Other\n\n100% of_it\n"
    pages = {path: text[:20_000] for path, text in ACME.items()} | odd
    with indexed(tmp_path_factory.mktemp("index") / "docs.db", pages) as opened:
        yield opened


@given(documents())
def test_no_word_is_lost_between_a_page_and_its_passages(markdown):
    passages = [passage for section in parsed(markdown).sections for passage in split_passages(section.blocks)]
    assert marked("".join(passage.text for passage in passages)) == marked(markdown)
    for passage in passages:
        assert len(re.findall("^```", passage.opener + passage.text + passage.closer, re.M)) % 2 == 0


@given(soup)
@settings(max_examples=400)
def test_any_text_parses_and_its_passages_add_up(text):
    for section in parsed(text).sections:
        assert "".join(passage.text for passage in split_passages(section.blocks)) == section.text
    assert all(piece.markdown for piece in split_export(text))
    assert all(link.url for link in read_links(text, "https://site.example/"))
    try:
        assert isinstance(read_html(text, "https://site.example/").document.blocks, list)
    except IngestError as error:
        assert "limit" in str(error) or "deeply" in str(error)


@given(documents())
@settings(max_examples=40)
def test_the_parts_of_a_read_add_up_and_every_ref_reads_back(tmp_path_factory, markdown):
    with indexed(tmp_path_factory.mktemp("read") / "docs.db", {"a page": markdown}) as opened:
        snapshot, words, part = OneIndex(opened), [], 1
        while part:
            details = read_reply(read(snapshot, Address.parse("docs/a%20page"), part=part)).details()
            words += marked(details["text"].partition("Sections (tokens):")[0])
            part = details["next_part"]
        assert list(dict.fromkeys(words)) == marked(markdown)  # only a table's header is ever repeated
        for place in opened.locate(range(opened.summary.passages)):
            address = Address.parse(str(passage_ref("docs", place)))
            first = read(snapshot, address)
            if place.passage.text.strip() not in first.text:  # then a long example at its edge did not fit beside it
                second = read(snapshot, address, part=2)
                assert len((first.text + second.text).encode()) > 7000
                assert set(marked(place.passage.text)[:1]) <= set(marked(first.text))


@given(soup | st.text())
@settings(max_examples=300)
def test_any_query_is_answered(index, query):
    try:
        reply = search_reply(search(OneIndex(index), query)).text
    except RequestError as error:
        assert "empty" in str(error)
    else:
        assert all(re.match(r"docs/|  |NOTE: |Nothing matched", line) for line in reply.splitlines())


ATOMS = [
    "tool",
    "USE",
    "hook",
    "_1",
    "istanbul",
    "stop",
    "kelvin",
    "école",
    "SS",
    "設定フ",
    r"\.",
    r"a\.b",
    "--max-",
    " ",
    ".",
    r"\w",
    r"\b",
    "^",
    "$",
    "[a-e]",
]
patterns = st.recursive(
    st.sampled_from([*ATOMS, "[[:alpha:]]", "{x}", r"\p{Lu}", "(?:hoks){e<=1}"]),
    lambda inner: st.tuples(
        st.sampled_from(["{}{}", "{}{}", "{}|{}", "({}|){}", "({})?{}", "({})+{}", "(?!{}){}", "(?-i:{}){}"]),
        inner,
        inner,
    ).map(lambda parts: parts[0].format(*parts[1:])),
    max_leaves=4,
)


@given(patterns, st.booleans())
@settings(max_examples=400)
def test_grep_with_its_prefilter_equals_a_plain_scan(index, pattern, ignore_case):
    every_line = b"".join(index.encoded_texts(0, index.summary.passages)).decode().split("\n")
    compiled = regex.compile(pattern, regex.I if ignore_case else 0)
    found = grep(pattern, {index: None}, ignore_case=ignore_case)
    assert found.timed_out or [m.line for m in found.matches] == [
        line for line in every_line if line and compiled.search(line)
    ]


@pytest.mark.parametrize("line", ["[this](docs/odd)", "100% of_it", "İstanbul ſtop \u212aelvin"])
def test_grep_finds_every_piece_of_a_line_that_sql_sees_otherwise(index, line):
    typed = line.replace("İ", "i").replace("ſ", "s").replace("\u212a", "k")
    for start, end in combinations(range(len(typed) + 1), 2):
        found = grep(re.escape(typed[start:end]), {index: None})
        assert found.capped or any(line in match.line for match in found.matches), typed[start:end]


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda v: st.lists(v) | st.dictionaries(st.sampled_from("abc"), v),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from("abc"), values), st.sampled_from([None, 2]), values)
def test_setting_a_json_value_changes_nothing_else(document, indent, value):
    text = "// note\n" + json.dumps(document, indent=indent)[:-1] + " // last\n}"
    changed = jsonc.with_value(text, ["new", "key"], value)
    assert jsonc.loads(changed) == document | {"new": {"key": value}}
    assert changed.startswith("// note\n")
    assert "// last\n" in changed
