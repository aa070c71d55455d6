"""Reading an index file."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from anydocs import records
from anydocs.catalog.label import Label
from anydocs.catalog.symbol import Symbol
from anydocs.errors import AnydocsError, DamagedIndexError
from anydocs.index import schema
from anydocs.index.connections import Database, damaged
from anydocs.index.entries import ENTRY_FACTS
from anydocs.index.folders import Folders
from anydocs.index.rows import BlockRun, Introduction, LocatedPassage, PageRow, PassageInContext, PassageRow, SectionRow
from anydocs.index.sieve import Sieve
from anydocs.index.summary import FORMAT, Summary
from anydocs.index.symbols import SymbolTable
from anydocs.index.vectors import Floats, Ids, Vectors
from anydocs.index.vocabulary import ENTRY, Vocabulary
from anydocs.text.blocks import Kind
from anydocs.text.editions.declared import Declared
from anydocs.text.links import page_key
from anydocs.text.page import Page, Section, Validators
from anydocs.text.stored_links import ID_MARK, may_come_from_id, relative_url, resolved_url

_BATCH = 2000  # rows read at a time by the methods that go through a whole table
_FIRST_BATCH = 12
_MAX_TRIGRAMS = 64  # of one string; more would hardly narrow the search
_DEEPEST_HEADING = 6
T = TypeVar("T")


class Index:
    """May be used from any thread. Every method may raise DamagedIndexError or UnreadableIndexError."""

    def __init__(self, file: Path, label: Label) -> None:
        self.file = file
        self.label = label
        self._page_columns = _columns("pages", PageRow._fields, label.id)
        self._section_columns = _columns("sections", SectionRow._fields, label.id)
        self._db = Database(file)
        try:
            self.summary = self._summary()
        except AnydocsError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def check(self) -> None:
        if (verdict := self._rows("pragma quick_check(1)")[0][0]) != "ok":
            raise self._damaged(verdict)

    # Pages, sections and passages

    def page(self, number: int) -> PageRow:
        return self._page(self._rows(f"select {self._page_columns} from pages where id = ?", number)[0])

    def page_at(self, path: str) -> PageRow | None:
        """By any spelling of its path; the exact one wins."""
        sql = f"select {self._page_columns} from pages where key = ? order by path != ?"
        rows = self._rows(sql, page_key(path), path)
        return self._page(rows[0]) if rows else None

    def page_with_url(self, url: str) -> PageRow | None:
        sql = f"select {self._page_columns} from pages where url in (?, ?) limit 1"
        rows = self._rows(sql, url, relative_url(url, self.label.root))
        return self._page(rows[0]) if rows else None

    def pages_ending(self, key: str) -> list[int]:
        sql = "select id from pages indexed by pages_by_key where substr(key, -length(?1)) = ?1 order by id"
        return [number for (number,) in self._rows(sql, f"/{key}")] if key else []

    @cached_property
    def paths(self) -> list[str]:
        """Sorted, which is also the order of the pages' ids."""
        return [path for (path,) in self._rows("select path from pages order by id")]

    def titles(self, pages: Iterable[int]) -> list[str]:
        sql = "select title from json_each(?) wanted cross join pages on pages.id = wanted.value"
        return [title for (title,) in self._rows(sql, json.dumps(list(pages)))]

    @cached_property
    def titles_in_capitals(self) -> dict[str, list[int]]:
        """With the pages that have each."""
        pages: dict[str, list[int]] = {}
        for title, number in self._rows("select title, id from pages where title = upper(title)"):
            if title.isupper():
                pages.setdefault(title, []).append(number)
        return pages

    def sections(self, page: PageRow, *, deepest: int = _DEEPEST_HEADING, limit: int = -1) -> list[SectionRow]:
        sql = f"select {self._section_columns} from sections where id >= ? and id < ? and level <= ? limit ?"
        return list(map(SectionRow._make, self._rows(sql, page.first_section, page.end_section, deepest, limit)))

    def section_at(self, page: PageRow, anchor: str) -> SectionRow | None:
        sql = f"select {self._section_columns} from sections where id >= ? and id < ? and anchor = ? limit 1"
        rows = self._rows(sql, page.first_section, page.end_section, anchor)
        return SectionRow._make(rows[0]) if rows else None

    def passages(self, start: int, end: int) -> Iterator[PassageRow]:
        """Read a few at a time, since most callers stop early."""
        step = _FIRST_BATCH
        while start < end:
            rows = self._rows("select * from passages where id >= ? and id < ?", start, min(end, start + step))
            yield from map(self._passage, rows)
            start, step = start + step, min(step * 2, _BATCH)

    def encoded_texts(self, start: int, end: int) -> list[bytes]:
        sql = "select cast(text as blob) from passages where id >= ? and id < ?"
        mark, source_id = ID_MARK.encode(), self.label.id.encode()
        return [text.replace(mark, source_id) for (text,) in self._rows(sql, start, end)]

    def sifted_texts(self, runs: Sequence[int], sieve: Sieve) -> list[tuple[int, bytes]]:
        """The id and the encoded text of each passage in those runs that passes."""
        sql = f"""
            select passages.id, cast(text as blob) from json_each(?) run cross join passages
            on passages.id >= run.value * {schema.RUN_LENGTH} and passages.id < (run.value + 1) * {schema.RUN_LENGTH}
            where {sieve.sql}
        """
        mark, source_id = ID_MARK.encode(), self.label.id.encode()
        rows = self._rows(sql, json.dumps(runs), *sieve.values)
        return [(number, text.replace(mark, source_id)) for number, text in rows]

    def variants(self, start: int, end: int) -> set[str]:
        sql = "select distinct variant from passages where id >= ? and id < ? and variant != ''"
        return {variant for (variant,) in self._rows(sql, start, end)}

    def texts(self, passages: Iterable[int]) -> list[str]:
        """As they are stored, with their links."""
        sql = "select text from json_each(?) wanted cross join passages on passages.id = wanted.value"
        return [text for (text,) in self._rows(sql, json.dumps(list(passages)))]

    def plain_texts(self, passages: Iterable[int]) -> list[str]:
        """With links reduced to their labels."""
        sql = "select passages.* from json_each(?) wanted cross join passages on passages.id = wanted.value"
        return [PassageRow._make(row).plain_text for row in self._rows(sql, json.dumps(list(passages)))]

    def locate(self, passages: Iterable[int]) -> list[LocatedPassage]:
        sql = f"""
            select {self._page_columns}, {self._section_columns}, passages.* from json_each(?) wanted
            cross join passages on passages.id = wanted.value
            cross join sections on sections.id = passages.section
            cross join pages on pages.id = sections.page
        """
        page_end = len(PageRow._fields)
        section_end = page_end + len(SectionRow._fields)
        return [
            LocatedPassage(
                self._page(row[:page_end]),
                SectionRow._make(row[page_end:section_end]),
                self._passage(row[section_end:]),
            )
            for row in self._rows(sql, json.dumps(list(passages)))
        ]

    # Blocks

    def blocks_of(self, scope: PageRow | SectionRow) -> BlockRun:
        """A section's include those of its subsections."""
        return BlockRun.of(list(self.passages(scope.first_passage, scope.end_passage)))

    def blocks_around(self, passage: PassageRow, *, reach: int = 1) -> BlockRun:
        """The blocks of a passage and of `reach` passages on each side, within its section.

        The run is widened until no block is cut, and back to the header of a table that it starts in.
        """
        before = self._neighbours(passage, -1, reach, _starts_midway)
        after = self._neighbours(passage, 1, reach, _ends_midway)
        return BlockRun.of([*reversed(before), passage, *after])

    def _neighbours(
        self, passage: PassageRow, step: int, reach: int, needs_next: Callable[[PassageRow], bool]
    ) -> list[PassageRow]:
        found: list[PassageRow] = []
        while len(found) < reach or needs_next(passage):
            rows = self._rows("select * from passages where id = ? and section = ?", passage.id + step, passage.section)
            if not rows:
                break
            passage = self._passage(rows[0])
            found.append(passage)
        return found

    # Words

    def postings(self, terms: Iterable[str]) -> dict[str, bytes]:
        """Packed, for those of the terms that the source uses."""
        sql = "select term, postings from json_each(?) wanted cross join terms on term = wanted.value"
        return dict(self._rows(sql, json.dumps(list(terms))))

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many passages hold each of the terms that the source uses."""
        sql = "select term, passages from json_each(?) wanted cross join terms on term = wanted.value"
        return dict(self._rows(sql, json.dumps(list(terms))))

    def languages(self) -> dict[str, int]:
        """How many passages have code in each."""
        start = schema.code_term("")
        rows = self._rows("select term, passages from terms where term > ?1 and term < ?1 || '~'", start)
        return {term.removeprefix(start): count for term, count in rows}

    def spellings(self, shortest: int, longest: int) -> list[str]:
        rows = self._rows("select words from spellings where length between ? and ?", shortest, longest)
        return [word for (words,) in rows for word in words.split(" ")]

    def runs_holding(self, words: Sequence[str]) -> set[int]:
        """The runs of passages that may hold all these folded strings, each a TRIGRAM_WORD."""
        trigrams = {word[n : n + 3] for word in words for n in range(len(word) - 2)}
        query = " AND ".join(
            f'("{trigram}" OR "{schema.HAS_REFS}")' if may_come_from_id(trigram, self.label.id) else f'"{trigram}"'
            for trigram in sorted(trigrams)[:_MAX_TRIGRAMS]
        )
        return {run for (run,) in self._rows("select rowid from trigrams where trigrams match ?", query)}

    # Symbols

    @cached_property
    def symbol_table(self) -> SymbolTable | None:
        """Only a package with an API has one."""
        return SymbolTable(self._rows) if self._rows("select 1 from sqlite_master where name = 'symbols'") else None

    def symbols(self) -> list[Symbol]:
        """By name, without their docs and signatures."""
        return self.symbol_table.all() if self.symbol_table else []

    @cached_property
    def entry_facts(self) -> NDArray[Any]:
        return self._array("entries", ENTRY_FACTS) if self.symbol_table else np.zeros(self.summary.pages, ENTRY_FACTS)

    # Arrays

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._array("vocabulary", ENTRY))

    @cached_property
    def passage_facts(self) -> NDArray[Any]:
        return self._array("passages", schema.PASSAGE_FACTS)

    @cached_property
    def page_facts(self) -> NDArray[Any]:
        return self._array("pages", schema.PAGE_FACTS)

    @cached_property
    def page_starts(self) -> Ids:
        """Each page's first passage, and then the number of passages."""
        return np.concatenate([[0], self.page_facts["passages"].cumsum(dtype=np.intp)])

    @cached_property
    def passage_pages(self) -> Ids:
        return np.arange(self.summary.pages).repeat(self.page_facts["passages"])

    @cached_property
    def folders(self) -> Folders:
        return Folders(self.paths, self.page_facts["links_in"])

    @cached_property
    def relative_lengths(self) -> Floats:
        lengths = self.passage_facts["terms"].astype(np.float32)
        return lengths / np.float32(lengths.mean() or 1)

    def declared_versions(self) -> tuple[Declared, ...]:
        rows = self._rows("select value from meta where key = 'declared'")
        try:
            return tuple(Declared.from_json(item) for (value,) in rows for item in json.loads(value))
        except (KeyError, TypeError, ValueError) as error:
            raise self._damaged(error) from error

    @cached_property
    def usual_pages(self) -> NDArray[np.bool_]:
        """False for an old version or a translation of a page that the current, default edition has too."""
        usual = self.page_facts["current"] & (self.page_facts["locale"] <= 0)
        covered = np.zeros(self.summary.pages, np.bool_)
        covered[self.page_facts["family"][usual]] = True
        mask: NDArray[np.bool_] = usual | ~covered[self.page_facts["family"]]
        return mask

    @cached_property
    def usual_passages(self) -> NDArray[np.bool_] | None:
        """None if all are."""
        return None if self.usual_pages.all() else self.usual_pages.take(self.passage_pages)

    @cached_property
    def passage_vectors(self) -> Vectors:
        return self._vectors("passage_vectors")

    @cached_property
    def page_vectors(self) -> Vectors:
        return self._vectors("page_vectors")

    @cached_property
    def page_centres(self) -> Vectors:
        """The mean direction of each page's passages."""
        return self._vectors("page_centres")

    # For the next build

    def borrowed_vectors(self) -> set[int]:
        """The model inputs whose vectors were made from a slightly different text."""
        return set(self._array("borrowed_vectors", np.dtype("<u4")).tolist())

    def validators(self) -> dict[str, Validators]:
        return {row[0]: Validators(*row[1:]) for row in self._rows("select path, etag, last_modified from pages")}

    def load_page(self, path: str) -> Page:
        page = self.page_at(path)
        if page is None:
            raise self._damaged(f"it lacks the page {path}")
        return self._loaded(page)

    def load_pages(self) -> Iterator[Page]:
        return (self._loaded(self.page(number)) for number in range(self.summary.pages))

    def passages_in_context(self) -> Iterator[PassageInContext]:
        sql = """
            select title, trail, passages.* from passages
            cross join sections on sections.id = section cross join pages on pages.id = page
            where passages.id >= ? and passages.id < ? order by passages.id
        """
        for start in range(0, self.summary.passages, _BATCH):
            for title, trail, *row in self._rows(sql, start, start + _BATCH):
                passage = PassageRow._make(row)
                yield PassageInContext(title, trail, passage.plain_text, passage.variant)

    def introductions(self) -> Iterator[Introduction]:
        sql = """
            select title, description, passages.* from pages
            cross join passages on passages.id = first_passage order by pages.id
        """
        for title, description, *row in self._rows(sql):
            yield Introduction(title, description, PassageRow._make(row).plain_text)

    def _loaded(self, page: PageRow) -> Page:
        by_section = groupby(self.passages(page.first_passage, page.end_passage), lambda passage: passage.section)
        sections = []
        for row, (_, passages) in zip(self.sections(page), by_section, strict=True):
            blocks = tuple(BlockRun.of(list(passages)).blocks)
            sections.append(Section(row.level, row.heading, row.anchor, blocks, tuple(row.aliases.split())))
        validators = Validators(page.etag, page.last_modified)
        return Page(page.path, page.url, page.title, page.description, tuple(sections), validators)

    def _page(self, row: Sequence[Any]) -> PageRow:
        page = PageRow._make(row)
        url = resolved_url(page.url, self.label.root)
        return page if url == page.url else page._replace(url=url)

    def _passage(self, row: Sequence[Any]) -> PassageRow:
        number, section, text, opener, closer, variant, layout = row
        if ID_MARK in text or ID_MARK in opener:
            text, opener, layout = (stored.replace(ID_MARK, self.label.id) for stored in (text, opener, layout))
        return PassageRow(number, section, text, opener, closer, variant, layout)

    def _summary(self) -> Summary:
        meta = dict(self._rows("select key, value from meta"))
        if meta.get("format") != FORMAT:
            raise self._damaged(f"it has format {meta.get('format')}, and this version of anydocs reads {FORMAT}")
        try:
            return records.from_json(Summary, json.loads(meta["summary"]))
        except (KeyError, TypeError, ValueError) as error:
            raise self._damaged(error) from error

    def _vectors(self, name: str) -> Vectors:
        return self._decoded(name, Vectors.from_bytes)

    def _array(self, name: str, kind: np.dtype[Any]) -> NDArray[Any]:
        return self._decoded(name, lambda data: np.frombuffer(data, kind))

    def _decoded(self, name: str, decode: Callable[[bytes], T]) -> T:
        try:
            return decode(self._rows("select data from arrays where name = ?", name)[0][0])
        except (IndexError, TypeError, ValueError) as error:
            raise self._damaged(f"its array {name} is cut off") from error

    def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._db.rows(sql, values)

    def _damaged(self, cause: object) -> DamagedIndexError:
        return damaged(self.file, cause)


def _columns(table: str, fields: Iterable[str], source_id: str) -> str:
    """The columns to select for a row. Its size is that of the text with the id filled in."""
    size = f"size + {table}.refs * {len(source_id) - len(ID_MARK)}"
    return ", ".join(f"{table}.{size if field == 'size' else field}" for field in fields)


def _starts_midway(passage: PassageRow) -> bool:
    return any(part.shape.continued or part.shape.kind is Kind.ROW for part in passage.parts[:1])


def _ends_midway(passage: PassageRow) -> bool:
    return any(part.shape.unfinished for part in passage.parts[-1:])
