"""Everything that decides an index's content, and its digest, before the costly work of writing it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from anydocs.catalog.holdings import Holdings
from anydocs.catalog.label import Label
from anydocs.catalog.spec import Source
from anydocs.catalog.symbol import Symbol
from anydocs.embedding import MODEL_ID
from anydocs.errors import IngestError
from anydocs.index.crosslinks import Crosslinks, Inbound
from anydocs.index.summary import FORMAT, indexer_id
from anydocs.index.symbols import symbol_row
from anydocs.text.editions import Editions, no_editions, read_editions, with_distinct_pages_apart
from anydocs.text.editions.declared import Declared
from anydocs.text.editions.likeness import prose_of
from anydocs.text.editions.names import edition_named
from anydocs.text.page import Page
from anydocs.text.passages import PASSAGE_SIZE

DIGEST_CHARS = 16


@dataclass(frozen=True, kw_only=True)
class Content:
    label: Label  # only for messages: none of it goes into the file
    pages: list[Page]  # by path, with their links as they are stored
    editions: Editions
    declared: tuple[Declared, ...] = ()
    symbols: Sequence[Symbol] = ()  # by name
    inbound: Mapping[tuple[str, str], Inbound]
    vectors: bool
    passage_size: int = PASSAGE_SIZE
    holdings: Holdings = field(default_factory=Holdings)
    converted: bool = False  # from an earlier format, so that a build of the same pages replaces it

    @cached_property
    def digest(self) -> str:
        """Validators are left out, or a site that renews its ETags would make every user download the same text."""
        model = MODEL_ID if self.vectors else ""
        method = [FORMAT, indexer_id(), model, self.passage_size, self.converted, self.holdings.holdings()]
        digest = hashlib.sha256(json.dumps([method, self.editions, list(map(asdict, self.declared))]).encode())
        for page in self.pages:
            digest.update(json.dumps(_digested(page)).encode())
        for symbol in self.symbols:
            digest.update(json.dumps(symbol_row(symbol)).encode())
        return digest.hexdigest()[:DIGEST_CHARS]


def prepare_content(
    source: Source,
    pages: Iterable[Page],
    *,
    vectors: bool,
    declared: tuple[Declared, ...] = (),
    symbols: Iterable[Symbol] = (),
    passage_size: int = PASSAGE_SIZE,
) -> Content:
    """Raises IngestError if the source asks for a version or locale that its pages lack."""
    ordered = sorted(pages, key=lambda page: page.path)
    crosslinks = Crosslinks(source.label, ordered, source.rewritten)
    return Content(
        label=source.label,
        pages=ordered,
        editions=_editions(source, ordered, declared),
        declared=declared,
        symbols=sorted(symbols, key=lambda symbol: symbol.name),
        inbound=crosslinks.inbound,
        vectors=vectors,
        passage_size=passage_size,
    )


def _editions(source: Source, pages: list[Page], declared: tuple[Declared, ...]) -> Editions:
    by_path = {page.path: page for page in pages}
    paths = list(by_path)
    if not source.editions:
        return no_editions(paths)

    def text_of(path: str) -> str:
        return prose_of(by_path[path])

    editions = read_editions(
        paths, text_of, declared=declared, version=source.version, locale=source.locale, dated=source.dates_are_versions
    )
    _check_found("version", source.version, editions.versions)
    _check_found("locale", source.locale, editions.locales)
    return with_distinct_pages_apart(editions, paths, text_of)


def _check_found(key: str, wanted: str, found: tuple[str, ...]) -> None:
    if wanted and found and edition_named(wanted, found) is None:
        raise IngestError(f"`{key}` is {wanted!r}, but its pages have only {', '.join(found)}")


def _digested(page: Page) -> list[object]:
    values: list[object] = [page.path, page.url, page.title, page.description]
    for section in page.sections:
        blocks = [
            (block.kind, block.text, block.depth, block.label, block.language, block.level, block.anchor, block.aliases)
            for block in section.blocks
        ]
        values.append([section.level, section.heading, section.anchor, section.aliases, blocks])
    return values
