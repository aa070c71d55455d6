"""Reading an index file of format 1, only to write it anew."""

from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from anydocs.index.connections import Database
from anydocs.index.embed import model_inputs, page_input, passage_inputs, vector_arrays
from anydocs.index.reader import Index
from anydocs.index.rows import Introduction, PassageInContext
from anydocs.index.summary import Summary
from anydocs.index.vectors import Vectors
from anydocs.text.editions import Edition, Editions
from anydocs.text.format_1 import plain_markdown, section_blocks
from anydocs.text.links import plain
from anydocs.text.page import Page, Section, Validators

_PAGE_FACTS = np.dtype({"names": ["family", "current"], "formats": ["<u4", "?"], "offsets": [4, 14], "itemsize": 16})


class OldIndex:
    """Its methods raise what Database does, and ValueError or IndexError where the tables disagree."""

    def __init__(self, file: Path) -> None:
        self._db = Database(file)

    def close(self) -> None:
        self._db.close()

    def pages(self) -> Iterator[Page]:
        sql = """
            select path, url, title, description, etag, last_modified, first_section, end_section,
                first_passage, end_passage
            from pages order by id
        """
        for path, url, title, description, etag, last_modified, *spans in self._db.rows(sql):
            yield Page(path, url, title, description, self._sections(*spans), Validators(etag, last_modified))

    def editions(self, summary: Summary) -> Editions:
        facts = np.frombuffer(self._array("pages"), _PAGE_FACTS).tolist()
        names = self._db.rows("select version, locale from pages order by id")
        pages = [
            Edition(version, locale, str(family), current)
            for (version, locale), (family, current) in zip(names, facts, strict=True)
        ]
        return Editions(pages, summary.versions, summary.locales)

    def vectors_for(self, new: Index) -> dict[str, bytes]:
        """The arrays of the same pages' new index. A passage that is now cut otherwise borrows its neighbour's."""
        old_passages = self._db.rows("""
            select title, trail, text, variant from passages
            cross join sections on sections.id = section cross join pages on pages.id = page order by passages.id
        """)
        introductions = self._db.rows("""
            select title, description, text from pages
            cross join passages on passages.id = first_passage order by pages.id
        """)
        in_context = (
            PassageInContext(title, trail, plain_markdown(text), variant)
            for title, trail, text, variant in old_passages
        )
        pages = (Introduction(title, description, plain_markdown(text)) for title, description, text in introductions)
        old_inputs = [*passage_inputs(in_context), *map(page_input, pages)]
        new_inputs = list(model_inputs(new))
        by_input = {text: number for number, text in enumerate(old_inputs[: len(old_passages)])}
        chosen = [by_input.get(text, nearest) for text, nearest in zip(new_inputs, self._nearest(new), strict=False)]
        lenders = [*chosen, *range(len(old_passages), len(old_inputs))]
        borrowed = [number for number, lender in enumerate(lenders) if new_inputs[number] != old_inputs[lender]]
        old_vectors = Vectors.from_bytes(self._array("passage_vectors"))
        passages = Vectors(old_vectors.quantizer, old_vectors.rows[chosen])
        return vector_arrays(new, passages, Vectors.from_bytes(self._array("page_vectors")), borrowed)

    def _nearest(self, new: Index) -> Iterator[int]:
        """For each new passage, the old one of its section that holds its middle."""
        old_rows = self._db.rows("select section, text from passages order by id")
        old_sections = groupby(old_rows, lambda row: row[0])
        new_sections = groupby(new.passages(0, new.summary.passages), lambda passage: passage.section)
        first = 0
        for (_, old_passages), (_, new_passages) in zip(old_sections, new_sections, strict=True):
            old_ends = list(accumulate(len(plain(text)) for _, text in old_passages))
            lengths = np.array([len(plain(passage.text)) for passage in new_passages])
            middles = lengths.cumsum() - lengths / 2
            yield from (first + np.searchsorted(old_ends[:-1], middles)).tolist()
            first += len(old_ends)

    def _sections(self, first: int, end: int, first_passage: int, end_passage: int) -> tuple[Section, ...]:
        rows = self._db.rows(
            "select level, heading, anchor, aliases from sections where id >= ? and id < ?", (first, end)
        )
        passages = self._db.rows(
            "select section, text from passages where id >= ? and id < ?", (first_passage, end_passage)
        )
        texts = ["".join(text for _, text in group) for _, group in groupby(passages, lambda row: row[0])]
        return tuple(
            Section(level, heading, anchor, section_blocks(text), tuple(aliases.split()))
            for (level, heading, anchor, aliases), text in zip(rows, texts, strict=True)
        )

    def _array(self, name: str) -> bytes:
        ((data,),) = self._db.rows("select data from arrays where name = ?", (name,))
        return bytes(data)
