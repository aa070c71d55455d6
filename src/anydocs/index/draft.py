"""Everything that decides an index's content, and its digest, before the costly work of writing it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from anydocs.catalog.spec import Source
from anydocs.embedding import MODEL_ID
from anydocs.errors import IngestError
from anydocs.index.crosslinks import Crosslinks, Inbound
from anydocs.index.summary import FORMAT, indexer_id
from anydocs.text import words
from anydocs.text.editions import Editions, read_editions
from anydocs.text.page import Page
from anydocs.text.passages import PASSAGE_SIZE, split_passages

DIGEST_CHARS = 16


@dataclass(frozen=True)
class Draft:
    source: Source
    pages: list[Page]
    passage_size: int
    editions: Editions
    inbound: Mapping[tuple[str, str], Inbound]
    vectors: bool
    digest: str


def draft_index(source: Source, pages: Iterable[Page], *, vectors: bool, passage_size: int = PASSAGE_SIZE) -> Draft:
    ordered = sorted(pages, key=lambda page: page.path)
    crosslinks = Crosslinks(source, ordered)
    # In a folder of one's own, dates are more often those of meetings than of versions.
    dated = source.strategy != "folder" or bool(source.version)
    editions = read_editions([page.path for page in ordered], version=source.version, locale=source.locale, dated=dated)
    for key, wanted, found in (
        ("version", source.version, editions.versions),
        ("locale", source.locale, editions.locales),
    ):
        if wanted and found and wanted not in found:
            raise IngestError(f"`{key}` is {wanted!r}, but its pages have only {', '.join(found)}")
    model = MODEL_ID if vectors else ""
    digest = hashlib.sha256(json.dumps([FORMAT, indexer_id(), words.SETTINGS, model]).encode())
    for page, edition in zip(ordered, editions.pages, strict=True):
        outline = [(section.level, section.heading, section.anchor, section.aliases) for section in page.sections]
        cuts = [[(p.text, p.variant) for p in split_passages(section.text, passage_size)] for section in page.sections]
        digest.update(json.dumps([page.path, page.url, page.title, page.description, edition, outline, cuts]).encode())
    return Draft(
        source, ordered, passage_size, editions, crosslinks.inbound, vectors, digest.hexdigest()[:DIGEST_CHARS]
    )
