"""Writing a source's content out as an index file."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anydocs.catalog.label import Label
from anydocs.catalog.symbol import by_entry_path
from anydocs.embedding import MODEL_ID, Embedder
from anydocs.errors import IngestError
from anydocs.index import schema
from anydocs.index.content import Content
from anydocs.index.crosslinks import Inbound
from anydocs.index.embed import embed_index
from anydocs.index.entries import entry_facts
from anydocs.index.postings import Postings, context_marks
from anydocs.index.reader import Index
from anydocs.index.summary import FORMAT, Summary, indexer_id
from anydocs.index.symbols import write_symbols
from anydocs.index.vocabulary import pack_vocabulary
from anydocs.text.editions.names import is_news
from anydocs.text.layout import pack_layout
from anydocs.text.links import page_key
from anydocs.text.page import Page, Section
from anydocs.text.passages import Passage, split_passages
from anydocs.text.stored_links import ID_MARK


def write_index(
    file: Path,
    content: Content,
    *,
    embedder: Embedder | None,
    previous: Index | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Summary:
    """Write `file`, which the caller moves into place. Raises IngestError when it cannot be written."""
    summary = write_words(file, content)
    if embedder is None or not content.vectors:
        return summary
    return add_vectors(file, content.label, lambda index: embed_index(index, embedder, previous, progress))


def write_words(file: Path, content: Content) -> Summary:
    """All but the vectors."""
    if not content.pages:
        raise IngestError(f"{content.label.id} has no pages to index.")
    file.unlink(missing_ok=True)
    with _writing(file, content.label) as db:
        db.executescript(schema.TABLES)
        summary = _summary(content, _write_text(db, content))
        _write_trigrams(db)
        _write_vocabulary(db)
        if content.symbols:
            write_symbols(db, content.symbols, content.pages)
            _write_arrays(db, entries=entry_facts(content.pages, content.symbols))
        db.execute("insert into meta values ('declared', ?)", [json.dumps(list(map(asdict, content.declared)))])
        _write_summary(db, summary)
        db.execute("vacuum")
    return summary


def add_vectors(file: Path, label: Label, make_arrays: Callable[[Index], dict[str, bytes]]) -> Summary:
    """Complete a file that `write_words` wrote."""
    with closing(Index(file, label)) as words_only:
        arrays = make_arrays(words_only)
    summary = replace(words_only.summary, model=MODEL_ID)
    with _writing(file, label) as db:
        _write_arrays(db, **arrays)
        _write_summary(db, summary)
    return summary


@contextmanager
def _writing(file: Path, label: Label) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file)) as db:
            db.executescript("pragma journal_mode = off; pragma synchronous = off;")
            yield db
    except sqlite3.Error as error:
        raise IngestError(f"The index of {label.id} could not be written: {error}.") from error


def _summary(content: Content, passages: int) -> Summary:
    return Summary(
        pages=len(content.pages),
        passages=passages,
        versions=content.editions.versions,
        locales=content.editions.locales,
        digest=content.digest,
        indexer=indexer_id(),
        **content.holdings.holdings(),
    )


def _write_summary(db: sqlite3.Connection, summary: Summary) -> None:
    rows = {"format": FORMAT, "summary": json.dumps(asdict(summary))}
    db.executemany("insert or replace into meta values (?, ?)", rows.items())
    db.commit()


def _write_arrays(db: sqlite3.Connection, **arrays: bytes) -> None:
    db.executemany("insert into arrays values (?, ?)", arrays.items())


class _Size(NamedTuple):
    """Of stored text. The fields are columns."""

    size: int
    refs: int


@dataclass
class _Outlined:
    """A section with its position among the others of its page."""

    section: Section
    trail: list[str]  # the headings from the outermost down to its own
    end: int  # the number of the first section after it that is not its subsection


def _write_text(db: sqlite3.Connection, content: Content) -> int:
    """Returns the number of passages."""
    postings = Postings()
    passage_counts = []
    first_section = 0
    for number, (page, edition) in enumerate(zip(content.pages, content.editions.pages, strict=True)):
        first_passage = len(postings.facts)
        size = _write_sections(db, content, number, first_section, postings)
        _insert(
            db,
            "pages",
            id=number,
            path=page.path,
            key=page_key(page.path),
            url=page.url,
            title=page.title,
            description=page.description,
            version=edition.version,
            locale=edition.locale,
            first_section=first_section,
            end_section=first_section + len(page.sections),
            first_passage=first_passage,
            end_passage=len(postings.facts),
            **page.validators._asdict(),
            **size._asdict(),
        )
        first_section += len(page.sections)
        passage_counts.append(len(postings.facts) - first_passage)
    db.executemany("insert into terms values (?, ?, ?)", postings.packed())
    db.executemany("insert into spellings values (?, ?)", postings.spellings())
    passage_facts = np.array(postings.facts, schema.PASSAGE_FACTS).tobytes()
    _write_arrays(db, passages=passage_facts, pages=_page_facts(content, passage_counts))
    return len(postings.facts)


def _write_sections(
    db: sqlite3.Connection, content: Content, page_id: int, first_section: int, postings: Postings
) -> _Size:
    """Returns the size of the page."""
    page = content.pages[page_id]
    passages = [split_passages(section.blocks, content.passage_size) for section in page.sections]
    starts = list(accumulate(map(len, passages), initial=len(postings.facts)))
    sizes = list(map(_size_of, passages))
    for number, outlined in enumerate(_outline(page)):
        section = outlined.section
        _insert(
            db,
            "sections",
            id=first_section + number,
            page=page_id,
            level=section.level,
            heading=section.heading,
            trail=" > ".join(outlined.trail),
            anchor=section.anchor,
            aliases=" ".join(section.aliases),
            first_passage=starts[number],
            end_passage=starts[outlined.end],
            **_total(sizes[number : outlined.end])._asdict(),
        )
        context = context_marks(page, outlined.trail)
        is_introduction = number == 0
        inbound = Inbound()
        if section.anchor or is_introduction:
            inbound = content.inbound.get((page.path, section.anchor), inbound)
        link_text = " ".join([*inbound.labels, page.description if is_introduction else ""])
        for passage in passages[number]:
            _write_passage(db, len(postings.facts), first_section + number, passage)
            postings.add(passage, context, link_text, 0 if is_introduction else inbound.pages)
            link_text = ""
    return _total(sizes)


def _write_passage(db: sqlite3.Connection, number: int, section_id: int, passage: Passage) -> None:
    _insert(
        db,
        "passages",
        id=number,
        section=section_id,
        text=passage.text,
        opener=passage.opener,
        closer=passage.closer,
        variant=passage.variant,
        layout=pack_layout(passage.parts),
    )


def _insert(db: sqlite3.Connection, table: str, **row: object) -> None:
    db.execute(_insertion(table, *row), tuple(row.values()))


@cache
def _insertion(table: str, *columns: str) -> str:
    return f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' for _ in columns)})"


def _outline(page: Page) -> list[_Outlined]:
    outline = [_Outlined(page.sections[0], trail=[], end=1)]  # the introduction is no section's parent
    parents: list[_Outlined] = []
    for number, section in enumerate(page.sections[1:], 1):
        while parents and parents[-1].section.level >= section.level:
            parents.pop().end = number
        trail = [*(parent.section.heading for parent in parents), section.heading]
        outlined = _Outlined(section, trail, end=len(page.sections))
        parents.append(outlined)
        outline.append(outlined)
    return outline


def _size_of(passages: list[Passage]) -> _Size:
    text = "".join(passage.text for passage in passages)
    return _Size(len(text.encode()), text.count(ID_MARK))


def _total(sizes: list[_Size]) -> _Size:
    return _Size._make(map(sum, zip(*sizes, strict=True)))


def _page_facts(content: Content, passage_counts: list[int]) -> bytes:
    editions = content.editions
    versions = {name: number for number, name in enumerate(editions.versions)}
    locales = {name: number for number, name in enumerate(editions.locales)}
    entries = by_entry_path(content.symbols)
    families: dict[str, int] = {}
    facts = np.zeros(len(content.pages), schema.PAGE_FACTS)
    most_links = np.iinfo(schema.PAGE_FACTS["links_in"]).max
    facts["passages"] = passage_counts
    facts["family"] = [families.setdefault(edition.family, len(families)) for edition in editions.pages]
    facts["links_in"] = [min(content.inbound[page.path, ""].pages, most_links) for page in content.pages]
    facts["version"] = [versions.get(edition.version, -1) for edition in editions.pages]
    facts["locale"] = [locales.get(edition.locale, -1) for edition in editions.pages]
    facts["current"] = [edition.current for edition in editions.pages]
    facts["news"] = [page.path not in entries and (is_news(page.path) or is_news(page.title)) for page in content.pages]
    return facts.tobytes()


def _write_vocabulary(db: sqlite3.Connection) -> None:
    headings = [text for (text,) in db.execute("select heading from sections union select title from pages")]
    terms = db.execute("select term, passages, postings from terms")
    _write_arrays(db, vocabulary=pack_vocabulary(terms, headings))


def _write_trigrams(db: sqlite3.Connection) -> None:
    """Only words go in, each once a run: that keeps the table small, and a literal is looked up by its words."""
    passages = db.execute("select text from passages order by id")
    number = 0
    while run := passages.fetchmany(schema.RUN_LENGTH):
        text = "".join(passage_text for (passage_text,) in run)
        distinct = " ".join(set(schema.folded(text).split()))  # most repeat, and the regex is the slow part
        words = set(schema.TRIGRAM_WORD.findall(distinct))
        if ID_MARK in text:
            words.add(schema.HAS_REFS)
        db.execute("insert into trigrams (rowid, text) values (?, ?)", (number, "  ".join(sorted(words))))
        number += 1
    db.execute("insert into trigrams (trigrams) values ('optimize')")
