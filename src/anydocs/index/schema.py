"""The tables of an index file, and how arrays are packed into them. A change here is a new FORMAT."""

import re
import struct
from collections.abc import Sequence
from operator import sub

import numpy as np
from numpy.typing import NDArray

TABLES = """
create table meta (key text primary key, value) without rowid;
create table arrays (name text primary key, data blob);
create table pages (
    id integer primary key, path text, key text, url text, title text, description text,
    version text, locale text, size integer, etag text, last_modified text,
    first_section integer, end_section integer, first_passage integer, end_passage integer, refs integer
);
create index pages_by_key on pages (key);
-- `refs` counts the links that lack their id (text/stored_links.py), so that a size can be given with it.
-- end_passage, size and refs include a section's subsections.
create table sections (
    id integer primary key, page integer, level integer, heading text, trail text, anchor text, aliases text,
    size integer, first_passage integer, end_passage integer, refs integer
);
-- In order, a page's passages are its text, which is stored nowhere else. For `layout`, see text/layout.py.
create table passages (
    id integer primary key, section integer, text text, opener text, closer text, variant text, layout text
);
create table terms (term text primary key, passages integer, postings blob) without rowid;
create table spellings (length integer primary key, words text);
-- One row a run of passages: which runs can hold a given string.
create virtual table trigrams using fts5 (
    text, tokenize = 'trigram case_sensitive 1', content = '', detail = none, columnsize = 0
);
"""
RUN_LENGTH = 32
TRIGRAM_WORD = re.compile(r"[\w./-]{3,}")  # only these go into the trigram table, so only these can be looked up
HAS_REFS = "###"  # stands in the trigram table for the id that the refs in a run lack

PASSAGE_FACTS = np.dtype([("terms", "<u2"), ("variant", "u1"), ("links_in", "u1")])
PAGE_FACTS = np.dtype(
    [
        ("passages", "<u4"),
        ("family", "<u4"),
        ("links_in", "<u2"),
        ("version", "<i2"),  # a position in the summary's versions, or -1
        ("locale", "<i2"),
        ("current", "?"),
        ("news", "?"),
    ]
)

# A posting's byte: how often the term is in the passage's text, and where else it stands.
COUNT_MASK = 0x07
IN_LINK_TEXT = 0x08  # on a section's first passage, for links to it; on a page's first, for its description too
IN_TITLE = 0x10
IN_HEADING = 0x20
IN_TRAIL = 0x40
DEFINED = 0x80
ANY_CODE = "any"


def code_term(language: str) -> str:
    """Marks passages with code in that language. No word can collide with it, as it holds a space."""
    return f"code {language}"


def pack_postings(passages: Sequence[int], marks: bytes) -> bytes:
    """Gaps between passage ids, a byte plane at a time so that they compress, and then each one's marks."""
    # Most terms are in a few passages, and for so few numpy is the slower way.
    gaps = list(map(sub, passages, (0, *passages)))
    width = max(1, (max(gaps).bit_length() + 7) // 8)
    packed = struct.pack(f"<{len(gaps)}I", *gaps)
    return b"".join([bytes([width]), *[packed[plane::4] for plane in range(width)], marks])


def unpack_postings(packed: bytes) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    planes = np.frombuffer(packed, np.uint8, offset=1).reshape(packed[0] + 1, -1)
    gaps = planes[0].astype(np.intp)
    for plane in range(1, packed[0]):
        gaps += planes[plane].astype(np.intp) << 8 * plane
    return gaps.cumsum(), planes[-1]


def folded(text: str) -> str:
    """One spelling for all the characters that a case-blind regex takes for an ASCII letter."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ı", "i").replace("ſ", "s")
