"""How a page differs from an earlier one, by section and sentence. Markup, link targets and order do not count."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from anydocs.text.blocks import Block, Kind
from anydocs.text.links import plain
from anydocs.text.page import Page
from anydocs.text.units import split_sentences

# The same text changing on half the pages, but within these bounds, is the site's banner or footer.
FEWEST_CHROME_PAGES = 3
SURELY_CHROME_PAGES = 20
_MAX_RENAME_PAIRS = 2500  # each section that went is tried against each that came
_MARKUP = re.compile(r"[`\\]|\*\*|(?<!\w)[*_](?=\w)|(?<=\w)[*_](?!\w)")
_DATE_STAMP = re.compile(r"\W*(?:page )?last (?:updated|modified|edited|reviewed)\b.{0,40}\d.{0,20}", re.I)
_DIGITS = re.compile(r"\d+")


class EditKind(StrEnum):
    NEW_PAGE = "new page"
    PAGE_GONE = "page gone"
    NEW_SECTION = "new section"
    SECTION_GONE = "section gone"
    CHANGED = "changed"


@dataclass(frozen=True, slots=True)
class Edit:
    kind: str  # an EditKind
    path: str
    title: str  # the page's
    heading: str = ""  # empty for a whole page, and for its introduction
    anchor: str = ""
    removed: tuple[str, ...] = ()  # sentences and rows, and then lines of code
    added: tuple[str, ...] = ()
    omitted: int = 0  # further ones, which are not kept


class _Section(NamedTuple):
    trail: tuple[str, ...]  # its heading, after those above it
    heading: str
    anchor: str
    sentences: list[str]


def new_page(page: Page) -> Edit:
    return Edit(EditKind.NEW_PAGE, page.path, page.title, added=_all_sentences(page))


def gone_page(page: Page) -> Edit:
    return Edit(EditKind.PAGE_GONE, page.path, page.title, removed=_all_sentences(page))


def edits_between(old: Page, new: Page) -> list[Edit]:
    """In the new page's order, and then the sections that went."""
    if old.sections == new.sections and old.title == new.title:
        return []
    before, after = _sections(old), _sections(new)
    partners = _partners(before, after)
    if partners.get(len(after) - 1) != len(before) - 1:  # a footer has passed from one last section to another
        footer = set(_sentences(_shared_end(old.sections[-1].blocks, new.sections[-1].blocks)))
        for last in (before[-1], after[-1]):
            last.sentences[:] = [sentence for sentence in last.sentences if sentence not in footer]
    edits = []
    for number, section in enumerate(after):
        edit = Edit(EditKind.NEW_SECTION, new.path, new.title, section.heading, section.anchor)
        if number not in partners:
            edits.append(replace(edit, added=tuple(section.sentences)))
            continue
        earlier = before[partners[number]]
        was = [f"# {earlier.heading or old.title}", *earlier.sentences]
        now = [f"# {section.heading or new.title}", *section.sentences]
        edit = replace(edit, kind=EditKind.CHANGED, removed=_only_in(was, now), added=_only_in(now, was))
        if edit.removed or edit.added:
            edits.append(edit)
    for number in sorted(set(range(len(before))) - set(partners.values())):
        _, heading, anchor, sentences = before[number]
        edits.append(Edit(EditKind.SECTION_GONE, old.path, old.title, heading, anchor, removed=tuple(sentences)))
    return edits


def without_chrome(edits: Sequence[Edit], page_count: int) -> list[Edit]:
    """Without what changed alike, numbers aside, on many of the `page_count` pages that were compared."""
    many = min(max(FEWEST_CHROME_PAGES, page_count / 2), SURELY_CHROME_PAGES)
    places = {(_shape(text), edit.path) for edit in edits for text in _changed_texts(edit)}
    chrome = {shape for shape, pages in Counter(shape for shape, _ in places).items() if pages >= many}

    def own(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text for text in texts if _shape(text) not in chrome)

    kept = []
    for edit in edits:
        trimmed = replace(edit, removed=own(edit.removed), added=own(edit.added))
        if edit.kind in (EditKind.NEW_PAGE, EditKind.PAGE_GONE) or own(_changed_texts(edit)):
            kept.append(trimmed)
    return kept


def _changed_texts(edit: Edit) -> tuple[str, ...]:
    if edit.kind in (EditKind.NEW_PAGE, EditKind.PAGE_GONE):
        return ()
    heading = () if edit.kind == EditKind.CHANGED else (f"# {edit.heading}",)
    return (*heading, *edit.removed, *edit.added)


def _shared_end(old: Sequence[Block], new: Sequence[Block]) -> list[Block]:
    pairs = zip(reversed(old), reversed(new), strict=False)
    return [block for block, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _partners(before: list[_Section], after: list[_Section]) -> dict[int, int]:
    """For each section's position, the one that it had: by its trail, else its heading, else most of its text."""
    partners: dict[int, int] = {}
    for depth in (slice(None), slice(-1, None)):
        taken = set(partners.values())
        waiting: dict[tuple[str, ...], list[int]] = {}
        for number in reversed(range(len(before))):
            if number not in taken:
                waiting.setdefault(before[number].trail[depth], []).append(number)
        for number, section in enumerate(after):
            if number not in partners and (candidates := waiting.get(section.trail[depth])):
                partners[number] = candidates.pop()
    taken = set(partners.values())
    gone = {number: set(section.sentences) for number, section in enumerate(before) if number not in taken}
    come = {number: set(section.sentences) for number, section in enumerate(after) if number not in partners}
    if len(gone) * len(come) <= _MAX_RENAME_PAIRS:
        for number, now in come.items():
            alike = (earlier for earlier, was in gone.items() if 2 * len(was & now) > max(len(was), len(now)))
            if (earlier := next(alike, None)) is not None:
                partners[number] = earlier
                del gone[earlier]
    return partners


def _sections(page: Page) -> list[_Section]:
    sections: list[_Section] = []
    above: dict[int, str] = {}
    for section in page.sections:
        heading = section.heading if sections else ""
        above = {level: name for level, name in above.items() if level < section.level}
        above[section.level] = _wording(heading).lower()
        anchor = section.anchor if sections else ""
        sections.append(_Section(tuple(above.values()), heading, anchor, list(_sentences(section.blocks))))
    return sections


def _all_sentences(page: Page) -> tuple[str, ...]:
    return tuple(sentence for section in page.sections for sentence in _sentences(section.blocks))


def _sentences(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if block.kind in (Kind.CODE, Kind.HEADING):
            continue
        text = " ".join(plain(block.text).split())
        if text and not _DATE_STAMP.fullmatch(text):
            yield from [text] if block.kind in (Kind.ROW, Kind.TABLE_HEADER) else split_sentences(text)
    for block in blocks:
        if block.kind is Kind.CODE:
            yield from (line.strip() for line in block.text.split("\n") if any(map(str.isalnum, line)))


def _only_in(sentences: list[str], others: list[str]) -> tuple[str, ...]:
    unmatched = Counter(map(_wording, others))
    found = []
    for sentence in sentences:
        wording = _wording(sentence)
        if unmatched[wording]:
            unmatched[wording] -= 1
        else:
            found.append(sentence)
    return tuple(found)


def _wording(sentence: str) -> str:
    """A line of code gains a comma when another follows it."""
    return _MARKUP.sub("", sentence).rstrip(",")


def _shape(sentence: str) -> str:
    return _DIGITS.sub("0", _wording(sentence))
