"""Writing a draft out as an index file."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from anydocs.embedding import MODEL_ID, Embedder
from anydocs.errors import IngestError
from anydocs.index import schema
from anydocs.index.draft import Draft
from anydocs.index.meanings import embed_index
from anydocs.index.postings import Postings, context_marks
from anydocs.index.reader import Index
from anydocs.index.summary import FORMAT, Summary, indexer_id
from anydocs.text.editions import is_news
from anydocs.text.links import page_key
from anydocs.text.passages import split_passages


def write_index(
    file: Path,
    draft: Draft,
    *,
    embedder: Embedder | None,
    previous: Index | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Summary:
    """Write `file`, which the caller moves into place. Raises IngestError when it cannot be written."""
    if not draft.pages:
        raise IngestError(f"{draft.source.id} has no pages to index.")
    file.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(file)) as db:
            db.executescript("pragma journal_mode = off; pragma synchronous = off;" + schema.TABLES)
            summary = _summary(draft, _write_text(db, draft))
            _write_trigrams(db)
            _write_summary(db, summary)
            if embedder and draft.vectors:
                with closing(Index(file, draft.source.label)) as words_only:
                    vectors = embed_index(words_only, embedder, previous, progress)
                _write_arrays(db, **{name: found.to_bytes() for name, found in vectors.items()})
                summary = replace(summary, model=MODEL_ID)
                _write_summary(db, summary)
            db.execute("vacuum")
    except sqlite3.Error as error:
        raise IngestError(f"The index of {draft.source.id} could not be written: {error}.") from error
    return summary


def _summary(draft: Draft, passages: int) -> Summary:
    return Summary(
        pages=len(draft.pages),
        passages=passages,
        versions=draft.editions.versions,
        locales=draft.editions.locales,
        digest=draft.digest,
        indexer=indexer_id(),
    )


def _write_summary(db: sqlite3.Connection, summary: Summary) -> None:
    rows = {"format": FORMAT, "summary": json.dumps(asdict(summary))}
    db.executemany("insert or replace into meta values (?, ?)", rows.items())
    db.commit()


def _write_arrays(db: sqlite3.Connection, **arrays: bytes) -> None:
    db.executemany("insert into arrays values (?, ?)", arrays.items())


def _write_text(db: sqlite3.Connection, draft: Draft) -> int:
    """Returns the number of passages."""
    postings = Postings()
    sizes = []
    first_section = 0
    for number, (page, edition) in enumerate(zip(draft.pages, draft.editions.pages, strict=True)):
        first_passage = len(postings.facts)
        _write_sections(db, draft, number, first_section, postings)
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
        db, passages=np.array(postings.facts, schema.PASSAGE_FACTS).tobytes(), pages=_page_facts(draft, sizes)
    )
    return len(postings.facts)


def _write_sections(db: sqlite3.Connection, draft: Draft, number: int, first: int, postings: Postings) -> None:
    page = draft.pages[number]
    passages = [split_passages(section.text, draft.passage_size) for section in page.sections]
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
        inbound = draft.inbound.get((page.path, section.anchor)) if section.anchor or not place else None
        called = [*(inbound.labels if inbound else ()), "" if place else page.description]
        for passage in passages[place]:
            row = (len(postings.facts), first + place, passage.text, passage.opener, passage.closer, passage.variant)
            db.execute("insert into passages values (?, ?, ?, ?, ?, ?)", row)
            postings.add(passage, context, " ".join(called), inbound.pages if inbound and place else 0)
            called = []


def _page_facts(draft: Draft, sizes: list[int]) -> bytes:
    families: dict[str, int] = {}
    versions, locales = (
        {name: place for place, name in enumerate(names)} for names in (draft.editions.versions, draft.editions.locales)
    )
    rows = [
        (
            size,
            families.setdefault(edition.family, len(families)),
            min(draft.inbound[page.path, ""].pages, 0xFFFF),
            versions.get(edition.version, -1),
            locales.get(edition.locale, -1),
            edition.current,
            is_news(page.path) or is_news(page.title),
        )
        for page, size, edition in zip(draft.pages, sizes, draft.editions.pages, strict=True)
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
