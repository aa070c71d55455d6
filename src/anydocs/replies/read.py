"""read_doc"""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from anydocs.api.snapshot import Snapshot
from anydocs.errors import RequestError
from anydocs.index.reader import Index, PageRow, SectionRow
from anydocs.replies.labels import call, edition_label, page_details, shortened, tokens_label
from anydocs.replies.reply import Reply
from anydocs.replies.spans import Part, parts
from anydocs.search import refs
from anydocs.search.matches import Matches
from anydocs.search.query import checked, parse_query
from anydocs.search.ranking import rank
from anydocs.text.definitions import defines
from anydocs.text.languages import canonical
from anydocs.text.links import make_ref, plain, public_url

PAGE_BYTES = 7400
_OUTLINE_BYTES = 5000
_OUTLINE_ROWS = 70
_BEST_PASSAGES = 4


def read_doc(
    snapshot: Snapshot, path: str, source: str = "", section: str = "", part: int = 1, query: str = ""
) -> Reply:
    if part < 1:
        raise RequestError(f"`part` is {part}; parts are numbered from 1.")
    address, fragment = refs.split_ref(path)
    named = address.partition("/")[0].lower()
    if named in (snapshot.ids(source) or snapshot.sources):
        source = named
    index, page = refs.find_page(address, snapshot.indexes(source))
    reading = _Reading(snapshot, index, page, part)
    name, place = refs.split_place(refs.split_ref(section)[1] or section.strip().lstrip("# ") if section else fragment)
    found = refs.find_section(index, page, name) if name else None
    if name and not found:
        if reply := reading.definition(name):
            return reply
        raise refs.no_such_section(index, page, name)
    return reading.asked(checked(query), found) if query.strip() else reading.span(found, place)


def whole_text(snapshot: Snapshot, ref: str) -> str:
    """A page or a section uncut, as a resource has it."""
    address, fragment = refs.split_ref(ref)
    index, page = refs.find_page(address, snapshot.indexes(address.partition("/")[0]))
    name = refs.split_place(fragment)[0]
    scope = refs.find_section(index, page, name) if name else page
    if scope is None:
        raise refs.no_such_section(index, page, name)
    return b"".join(index.encoded_texts(scope.first_passage, scope.end_passage)).decode()


@dataclass
class _Reading:
    snapshot: Snapshot
    index: Index
    page: PageRow
    part: int

    def span(self, section: SectionRow | None, place: int, language: str = "") -> Reply:
        """A section or the page, from its `place`th passage if it has one."""
        page = self.page
        scope = section or page
        place = place if place <= scope.end_passage - scope.first_passage else 0
        start = scope.first_passage + max(place - 1, 0)
        ref = refs.section_ref(self._source, page, section) if section else make_ref(self._source, page.path)
        if place and (section is None or section.anchor):
            ref = make_ref(self._source, page.path, section.anchor if section else "", place)
        if section or place:
            # A section with no anchor is named by its place in the page, so it reads on as that ref does.
            end = section.end_passage if section and section.anchor else page.end_passage
            return self._part(ref, section, start, end, refs.SECTION_BYTES, self.part, language)
        if page.size <= PAGE_BYTES or page.end_section - page.first_section < 3 or language:
            return self._part(ref, None, start, page.end_passage, PAGE_BYTES, self.part, language)
        sections = self.index.sections(page, limit=2)
        opening = next(parts(self.index, start, sections[1].first_passage, refs.SECTION_BYTES))
        if self.part > 1:
            return self._part(ref, None, opening.end, page.end_passage, PAGE_BYTES, self.part - 1, "")
        ending = (
            f"The whole text ({tokens_label(page.size)} tokens) continues with {call('read_doc', path=ref, part=2)}"
        )
        return self._reply(None, f"{opening.text}\n\n{self._outline()}\n\n{ending}", ref, 2)

    def asked(self, query: str, section: SectionRow | None) -> Reply:
        """The tab in the language that `query` names, the row that defines it, or else the best passages."""
        scope = section or self.page
        if canonical(query) in self.index.variants(scope.first_passage, scope.end_passage):
            return self.span(section, 0, canonical(query))
        parsed = parse_query(query)
        if parsed.lone_identifier and (reply := self.definition(parsed.lone_identifier, section)):
            return reply
        allowed = np.zeros(self.index.summary.passages, np.bool_)
        allowed[scope.first_passage : scope.end_passage] = True
        embedder = self.snapshot.embedder([self.index])
        vector = embedder.embed(parsed.meaning) if embedder and parsed.meaning else None
        hits = rank(Matches(self.index, parsed), parsed, vector, allowed, count=_BEST_PASSAGES * 2)
        blocks: list[str] = []
        for hit in hits[:_BEST_PASSAGES]:
            text = Part([hit.place.passage], language=hit.place.passage.variant).text
            if not blocks or len("".join([*blocks, text]).encode()) < refs.SECTION_BYTES * 1.3:
                blocks.append(f"[{refs.ref_of(self._source, hit.place)}]\n{text}")
        if not hits or (parsed.words and not any(hit.signals.coverage for hit in hits)):
            blocks.insert(0, "NOTE: This page has none of those words.")
        return self._reply(section, "\n\n".join(blocks), make_ref(self._source, self.page.path), found=bool(hits))

    def definition(self, name: str, section: SectionRow | None = None) -> Reply | None:
        """The table row or list item that opens with `name`, under its table's header."""
        scope = section or self.page
        for passage in self.index.passages(scope.first_passage, scope.end_passage):
            lines = passage.text.split("\n") if name.lower() in passage.text.lower() else []
            number = next((n for n, line in enumerate(lines) if defines(plain(line), name)), None)
            if number is None:
                continue
            (place,) = self.index.locate([passage.id])
            text = Part([passage], language=passage.variant).text
            if lines[number].startswith("|"):
                rule = next((n for n in range(number, 0, -1) if lines[n].startswith("|-")), 0)
                text = ("\n".join(lines[rule - 1 : rule + 1]) + "\n" if rule else passage.opener) + lines[number]
            ref = refs.ref_of(self._source, place)
            return self._reply(place.section, f"[{ref}]\n{text}", ref)
        return None

    @property
    def _source(self) -> str:
        return self.index.label.id

    def _part(
        self, ref: str, section: SectionRow | None, start: int, end: int, budget: int, number: int, language: str
    ) -> Reply:
        found = list(islice(parts(self.index, start, end, budget, language=language), min(number, end - start)))
        if len(found) < number:
            raise RequestError(f"There is no part {self.part} of {ref}; the last is {len(found) + self.part - number}.")
        part = found[-1]
        if section is None and "#" in ref:
            section = self.index.locate([start])[0].section
        following = call("read_doc", path=ref, part=self.part + 1, query=language)
        ending = f"\n\nContinue with {following}" if part.more else ""
        return self._reply(section, part.text + ending, ref, self.part + 1 if part.more else None)

    def _outline(self) -> str:
        """As many levels as fit. Every heading is also in the text, which the later parts give."""
        for deepest in (4, 3, 2):
            sections = self.index.sections(self.page, deepest=deepest, limit=_OUTLINE_ROWS + 2)[1:]
            if len(sections) <= _OUTLINE_ROWS // 2:
                break
        sections = sections or self.index.sections(self.page, limit=_OUTLINE_ROWS + 2)[1:]
        lines, size = ["Sections (tokens):"], 0
        for section in sections:
            ref = refs.section_ref(self._source, self.page, section)
            line = f"{'  ' * (section.level - 2)}{ref}  {shortened(section.heading, 60)} ({tokens_label(section.size)})"
            size += len(line.encode())
            if size > _OUTLINE_BYTES or len(lines) > _OUTLINE_ROWS:
                lines.append("More sections follow; `query` finds the right one.")
                break
            lines.append(line)
        return "\n".join(lines)

    def _reply(
        self, section: SectionRow | None, body: str, ref: str, next_part: int | None = None, *, found: bool = True
    ) -> Reply:
        url = public_url(self.page.url, section.anchor if section else "")
        head = f"{url[:2000] or ref} {edition_label(self.index, self.page)}".rstrip()

        def details() -> dict[str, Any]:
            place = {"ref": ref, "url": url, "part": self.part, "next_part": next_part}
            return place | {"text": body, "page": page_details(self.index, self.page)}

        return Reply(f"{head}\n{body}", details, found)
