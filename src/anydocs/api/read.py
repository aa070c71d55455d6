"""An address to the text that it names: one part of it, the passages that answer a query, or all."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from anydocs.api.bundles import REPLY_BYTES, Piece, bundles, pieces_of
from anydocs.api.pages import page_record
from anydocs.api.results import Heading, Passage, Reading
from anydocs.api.snapshot import Snapshot
from anydocs.api.spans import Part, bundles_from, first_part, parts
from anydocs.catalog.ref import Address, Ref
from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.index.rows import LocatedPassage, PageRow, SectionRow
from anydocs.search import refs
from anydocs.search.matches import Matches
from anydocs.search.names import entries_named
from anydocs.search.query import checked, parse_query
from anydocs.search.ranking import rank
from anydocs.search.refs import SECTION_BYTES
from anydocs.text.blocks import Kind
from anydocs.text.definitions import mentions, names_defined_in
from anydocs.text.languages import canonical
from anydocs.text.layout import BlockPart
from anydocs.text.links import public_url

_PROSE_BYTES = 1800  # a part of a long section ends here, unless an example is next
_OUTLINE_HEADINGS = 70
_OUTLINE_LEVELS = (4, 3, 2)  # the deepest to show, tried in turn until the outline is short
_FEWEST_OUTLINED_SECTIONS = 3
_BEST_PASSAGES = 4
_BEST_PASSAGES_BYTES = SECTION_BYTES * 1.3


def read(
    snapshot: Snapshot, address: Address, source: str = "", *, part: int = 1, query: str = "", whole: bool = False
) -> Reading:
    if whole and (part != 1 or query.strip()):
        raise RequestError("The whole text has no parts and takes no query.")
    if part < 1:
        raise RequestError(f"`part` is {part}; parts are numbered from 1.")
    if address.head.lower() in (snapshot.ids(source) or snapshot.sources):
        source = address.head.lower()
    elif address.release and not source:  # it may be another version than the project's
        source = snapshot.inventory.package_called(address.release) or ""
    index, page, address = _find(address, snapshot.indexes(source))
    reader = _PageReader(snapshot, index, page, part)
    section = refs.find_section(index, page, address.anchor) if address.anchor else None
    if address.anchor and not section:
        if definition := reader.definition(address.anchor):
            return definition
        raise refs.no_such_section(index, page, address.anchor)
    if whole:
        return reader.whole(section)
    if query.strip():
        return reader.for_query(checked(query), section)
    return reader.span(section, address.passage)


def whole_text(snapshot: Snapshot, address: Address) -> str:
    index, page, address = _find(address, snapshot.indexes(address.head))
    scope = refs.find_section(index, page, address.anchor) if address.anchor else page
    if scope is None:
        raise refs.no_such_section(index, page, address.anchor)
    return _uncut(index, scope)


def _find(address: Address, indexes: Sequence[Index]) -> tuple[Index, PageRow, Address]:
    """A page by its path, or else by the name of a symbol: then the address leads to that symbol's text."""
    try:
        return *refs.find_page(address, indexes), address
    except RequestError:
        is_ref = any(address.head.lower() == index.label.id for index in indexes)
        names = [address.rest.removeprefix("api/"), address.page] if is_ref else [address.page.removeprefix("api/")]
        entry = next((entry for name in names for entry in entries_named(name, indexes)), None)
        if entry is None:
            raise
    if not (entry.has_own_page or address.fragment):
        ref = refs.passage_ref(entry.index.label.id, entry.place())
        address = Address.parse(str(ref))
    return entry.index, entry.page, address


def _uncut(index: Index, scope: PageRow | SectionRow) -> str:
    return b"".join(index.encoded_texts(scope.first_passage, scope.end_passage)).decode()


@dataclass
class _PageReader:
    snapshot: Snapshot
    index: Index
    page: PageRow
    part: int

    def span(self, section: SectionRow | None, passage: int, language: str = "") -> Reading:
        """A section or the page, from that passage of it if it still has one."""
        page = self.page
        scope = section or page
        if passage > scope.end_passage - scope.first_passage:
            passage = 0
        start = scope.first_passage + max(passage - 1, 0)
        if section and section.anchor:
            ref = Ref(self._source, page.path, section.anchor, passage)
            return self._part(ref, section, self._parts(section, section.end_passage, start, language), language)
        ref = Ref(self._source, page.path, passage=passage)
        if section:  # with no anchor it is named by its place in the page, so it reads on as that ref does
            ref = refs.section_ref(self._source, page, section)
        elif passage:
            section = self.index.locate([start])[0].section
        if section:
            return self._part(ref, section, self._parts(section, page.end_passage, start, language), language)
        if page.size <= REPLY_BYTES or page.end_section - page.first_section < _FEWEST_OUTLINED_SECTIONS or language:
            every_bundle = bundles_from(self.index, range(start, page.end_passage), start, language)
            return self._part(ref, None, parts(every_bundle, REPLY_BYTES), language)
        return self._long_page(ref)

    def whole(self, section: SectionRow | None) -> Reading:
        """With every tab."""
        ref = refs.section_ref(self._source, self.page, section) if section else Ref(self._source, self.page.path)
        return self._reading(ref, section, _uncut(self.index, section or self.page).rstrip("\n"))

    def for_query(self, query: str, section: SectionRow | None) -> Reading:
        """The tab in the language that `query` names, the row that defines it, or else the best passages."""
        scope = section or self.page
        if canonical(query) in self.index.variants(scope.first_passage, scope.end_passage):
            return self.span(section, 0, canonical(query))
        parsed = parse_query(query)
        if parsed.lone_identifier and (definition := self.definition(parsed.lone_identifier, section)):
            return definition
        allowed = np.zeros(self.index.summary.passages, np.bool_)
        allowed[scope.first_passage : scope.end_passage] = True
        embedder = self.snapshot.embedder([self.index])
        vector = embedder.embed(parsed.meaning) if embedder and parsed.meaning else None
        hits = rank(Matches(self.index, parsed), parsed, vector, allowed, count=_BEST_PASSAGES * 2)
        passages = self._best([hit.place for hit in hits[:_BEST_PASSAGES]])
        reading = self._chosen(Ref(self._source, self.page.path), section, passages)
        if not hits or (parsed.words and not any(hit.signals.coverage for hit in hits)):
            return replace(reading, note="This page has none of those words.")
        return reading

    def definition(self, name: str, section: SectionRow | None = None) -> Reading | None:
        """The table row or list item that opens with `name`, under its table's header."""
        scope = section or self.page
        for passage in self.index.passages(scope.first_passage, scope.end_passage):
            if name.lower() not in passage.text.lower():
                continue
            for piece in pieces_of([passage]):
                if _defines(piece, name):
                    (place,) = self.index.locate([passage.id])
                    ref = refs.passage_ref(self._source, place)
                    part = self._row(place, piece) if piece.shape.kind is Kind.ROW else self._around(place)
                    return self._chosen(ref, place.section, [Passage(ref, part.excerpt(self.page.first_passage))])
        return None

    def _best(self, places: list[LocatedPassage]) -> list[Passage]:
        """As many as fit, and nothing twice."""
        passages: list[Passage] = []
        shown: set[tuple[int, int]] = set()
        size = 0
        for place in places:
            part = self._around(place)
            unseen = [piece for piece in part.pieces if (piece.passage, piece.position) not in shown]
            if not unseen:
                continue
            ref = refs.passage_ref(self._source, place)
            text = Part(unseen, part.more or unseen[-1] is not part.pieces[-1]).excerpt(self.page.first_passage)
            if not passages or size + len(text.encode()) < _BEST_PASSAGES_BYTES:
                passages.append(Passage(ref, text))
                shown.update((piece.passage, piece.position) for piece in unseen)
                size += len(f"[{ref}]\n{text}".encode())
        return passages

    def _around(self, place: LocatedPassage) -> Part:
        """A passage, with what belongs to its first and last blocks."""
        section, start = place.section, place.passage.id
        every_bundle = bundles_from(self.index, range(section.first_passage, section.end_passage), start)
        return next(parts(every_bundle, 0, through=start))

    def _row(self, place: LocatedPassage, row: Piece) -> Part:
        is_last = row.passage + 1 == place.section.end_passage and row.position + 1 == len(place.passage.parts)
        return Part([row], more=not is_last)

    def _parts(self, section: SectionRow, end: int, start: int, language: str) -> Iterator[Part]:
        every_bundle = bundles_from(self.index, range(section.first_passage, end), start, language)
        is_short = end == section.end_passage and section.size <= SECTION_BYTES
        budget = SECTION_BYTES if is_short else _PROSE_BYTES
        return parts(every_bundle, budget, stretch=SECTION_BYTES - budget, through=start)

    @property
    def _source(self) -> str:
        return self.index.label.id

    def _long_page(self, ref: Ref) -> Reading:
        """Its first part is its introduction and an outline."""
        page = self.page
        second_section = self.index.sections(page, limit=2)[1]
        introduction = self.index.passages(page.first_passage, second_section.first_passage)
        opening, unread = first_part(bundles(introduction), SECTION_BYTES)
        if self.part > 1:
            rest = chain(unread, bundles(self.index.passages(second_section.first_passage, page.end_passage)))
            return self._part(ref, None, chain([opening], parts(rest, REPLY_BYTES)))
        sections = self._outlined_sections()
        outline = tuple(
            Heading(refs.section_ref(self._source, page, section), section.heading, section.level, section.size)
            for section in sections[:_OUTLINE_HEADINGS]
        )
        reading = self._reading(ref, None, opening.excerpt(page.first_passage), next_part=2)
        return replace(reading, outline=outline, outline_is_cut=len(sections) > len(outline))

    def _outlined_sections(self) -> list[SectionRow]:
        limit = _OUTLINE_HEADINGS + 2  # the page's own heading, and one to tell that more follow
        for deepest in _OUTLINE_LEVELS:
            sections = self.index.sections(self.page, deepest=deepest, limit=limit)[1:]
            if len(sections) <= _OUTLINE_HEADINGS // 2:
                break
        return sections or self.index.sections(self.page, limit=limit)[1:]

    def _part(self, ref: Ref, section: SectionRow | None, every_part: Iterator[Part], language: str = "") -> Reading:
        found = list(islice(every_part, min(self.part, sys.maxsize)))
        if len(found) < self.part:
            raise RequestError(f"There is no part {self.part} of {ref}; the last is {len(found)}.")
        text = found[-1].text(self.page.first_passage)
        next_part = self.part + 1 if found[-1].more else None
        return self._reading(ref, section, text, next_part=next_part, language=language)

    def _chosen(self, ref: Ref, section: SectionRow | None, passages: list[Passage]) -> Reading:
        text = "\n\n".join(passage.text for passage in passages)
        return replace(self._reading(ref, section, text), passages=tuple(passages))

    def _reading(
        self, ref: Ref, section: SectionRow | None, text: str, *, next_part: int | None = None, language: str = ""
    ) -> Reading:
        url = public_url(self.page.url, section.anchor if section else "")
        return Reading(ref, url, page_record(self.index, self.page), text, self.part, next_part, language)


def _defines(piece: Piece, name: str) -> bool:
    return any(mentions(defined, name) for defined in names_defined_in([BlockPart(piece.shape, piece.markdown)]))
