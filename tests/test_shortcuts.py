"""What spares a build time must give what the long way gives."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from anydocs.index.schema import pack_postings, unpack_postings
from anydocs.ingest.formats.rst import fragment_blocks, parser
from anydocs.text.words import tokens

WORDS = ["word", "Two words.", "a.", "iv)", "A", "``x``", "``", "`y`_", "*z*", "::", ":", "--", "====", "-", "1.", "\\"]
rst = st.lists(st.tuples(st.sampled_from(WORDS[:2] * 4 + WORDS), st.sampled_from([" ", "\n", "\n\n", "\n  ", ""])))


@given(rst.map(lambda pairs: "".join(map("".join, pairs))))
@settings(max_examples=300)
def test_plain_paragraphs_are_read_as_docutils_reads_them(text):
    quick, shortcut = fragment_blocks(text), parser._ONLY_PARAGRAPHS
    parser._ONLY_PARAGRAPHS = re.compile("(?!)")
    try:
        assert quick == fragment_blocks(text)
    finally:
        parser._ONLY_PARAGRAPHS = shortcut


@given(st.text("aB1_-./:@$+# \n\x1c"))
@settings(max_examples=300)
def test_ascii_has_the_same_tokens_beside_other_letters(text):
    assert [*tokens(text), "é"] == tokens(f"{text} é")


@given(st.sets(st.integers(0, 2**32 - 1), min_size=1).map(sorted))
def test_postings_come_back_as_they_were_packed(passages):
    marks = bytes(number % 256 for number in passages)
    found, found_marks = unpack_postings(pack_postings(passages, marks))
    assert (found.tolist(), found_marks.tobytes()) == (passages, marks)
