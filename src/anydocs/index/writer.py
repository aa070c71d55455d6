"""Writing a source's content out as an index file."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from anydocs.catalog.label import Label
from anydocs.embedding import MODEL_ID, Embedder
from anydocs.errors import IngestError
from anydocs.index import schema
from anydocs.index.content import Content
from anydocs.index.embed import embed_index
from anydocs.index.postings import Postings, context_marks
from anydocs.index.reader import Index
from anydocs.index.summary import FORMAT, Summary, indexer_id
from anydocs.text.editions import is_news
from anydocs.text.links import page_key
from anydocs.text.passages import split_passages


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
    )


def _write_summary(db: sqlite3.Connection, summary: Summary) -> None:
    rows = {"format": FORMAT, "summary": json.dumps(asdict(summary))}
    db.executemany("insert or replace into meta values (?, ?)", rows.items())
    db.commit()


def _write_arrays(db: sqlite3.Connection, **arrays: bytes) -> None:
    db.executemany("insert into arrays values (?, ?)", arrays.items())


def _write_text(db: sqlite3.Connection, content: Content) -> int:
    """Returns the number of passages."""
    postings = Postings()
    sizes = []
    first_section = 0
    for number, (page, edition) in enumerate(zip(content.pages, content.editions.pages, strict=True)):
        first_passage = len(postings.facts)
        _write_sections(db, content, number, first_section, postings)
        end_section = first_section + len(page.sections)
        names = (page.path, page_key(page.path), page.url, page.title, page.description)
        facts = (edition.version, edition.locale, len(page.text.encode()), *page.validators)
        spans = (first_section, end_section, first_passage, len(postings.facts))
        db.execute(f"insert into pages values (?{', ?' * 14})", (number, *names, *facts, *spans))
        first_section = end_section
        sizes.append(len(postings.facts) - first_passage)
    db.executemany("insert into terms values (?, ?, ?)", postings.packed())
    db.executemany("insert into spellings values (?, ?)", postings.spellings())
    _write_arrays(
        db, passages=np.array(postings.facts, schema.PASSAGE_FACTS).tobytes(), pages=_page_facts(content, sizes)
    )
    return len(postings.facts)


def _write_sections(db: sqlite3.Connection, content: Content, number: int, first: int, postings: Postings) -> None:
    page = content.pages[number]
    passages = [split_passages(section.text, content.passage_size) for section in page.sections]
    starts = list(accumulate(map(len, passages), initial=len(postings.facts)))
    offsets = list(accumulate((len(section.text.encode()) for section in page.sections), initial=0))
    ends = [len(passages)] * len(passages)
    ends[0] = 1  # the introduction is no section's parent
    trails: list[list[str]] = [[]]
    parents: list[int] = []
    for place, section in enumerate(page.sections[1:], 1):
        while parents and page.sections[parents[-1]].level >= section.level:
            ends[parents.pop()] = place
        parents.append(place)
        trails.append([page.sections[parent].heading for parent in parents])
    for place, (section, trail, end) in enumerate(zip(page.sections, trails, ends, strict=True)):
        names = (section.heading, " > ".join(trail), section.anchor, " ".join(section.aliases))
        spans = (offsets[end] - offsets[place], starts[place], starts[end])
        db.execute(
            f"insert into sections values (?{', ?' * 9})", (first + place, number, section.level, *names, *spans)
        )
        context = context_marks(page, trail)
        inbound = content.inbound.get((page.path, section.anchor)) if section.anchor or not place else None
        called = [*(inbound.labels if inbound else ()), "" if place else page.description]
        for passage in passages[place]:
            row = (len(postings.facts), first + place, passage.text, passage.opener, passage.closer, passage.variant)
            db.execute("insert into passages values (?, ?, ?, ?, ?, ?)", row)
            postings.add(passage, context, " ".join(called), inbound.pages if inbound and place else 0)
            called = []


def _page_facts(content: Content, sizes: list[int]) -> bytes:
    families: dict[str, int] = {}
    versions, locales = (
        {name: place for place, name in enumerate(names)}
        for names in (content.editions.versions, content.editions.locales)
    )
    rows = [
        (
            size,
            families.setdefault(edition.family, len(families)),
            min(content.inbound[page.path, ""].pages, 0xFFFF),
            versions.get(edition.version, -1),
            locales.get(edition.locale, -1),
            edition.current,
            is_news(page.path) or is_news(page.title),
        )
        for page, size, edition in zip(content.pages, sizes, content.editions.pages, strict=True)
    ]
    return np.array(rows, schema.PAGE_FACTS).tobytes()


def _write_trigrams(db: sqlite3.Connection) -> None:
    """Only words go in, each once a run: that keeps the table small, and a literal is looked up by its words."""
    passages = db.execute("select text from passages order by id")
    number = 0
    while run := passages.fetchmany(schema.RUN_LENGTH):
        words = set(schema.TRIGRAM_WORD.findall(schema.folded("".join(text for (text,) in run))))
        db.execute("insert into trigrams (rowid, text) values (?, ?)", (number, "  ".join(sorted(words))))
        number += 1
    db.execute("insert into trigrams (trigrams) values ('optimize')")
