"""From whatever names a page (a ref, a URL, a link, the end of a path) to the page, and back to a ref."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from anydocs.catalog.ref import Address, Ref
from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.index.rows import LocatedPassage, PageRow, SectionRow
from anydocs.text.definitions import names_defined_in
from anydocs.text.links import loose_key, page_key
from anydocs.text.words import is_identifier, tokens

SECTION_BYTES = 2200  # the text that one read of a section shows: about 600 tokens with its URL and ending
_CANDIDATES_SHOWN = 10
_NEAREST_SHOWN = 3
_COMPARED_CHARS = 200  # fuzzy matching takes time in the square of the length


def passage_ref(source: str, place: LocatedPassage) -> Ref:
    """A ref whose read shows this passage at once."""
    page, section, passage = place
    if section.anchor:
        offset = passage.id - section.first_passage
        return Ref(source, page.path, section.anchor, offset + 1 if offset else 0)
    if page.size <= SECTION_BYTES and not passage.variant:
        return Ref(source, page.path)
    return Ref(source, page.path, passage=passage.id - page.first_passage + 1)


def section_ref(source: str, page: PageRow, section: SectionRow) -> Ref:
    if section.anchor:
        return Ref(source, page.path, section.anchor)
    return Ref(source, page.path, passage=section.first_passage - page.first_passage + 1)


def find_page(address: Address, indexes: Sequence[Index]) -> tuple[Index, PageRow]:
    """Raises RequestError, with the candidates or the nearest pages."""
    is_url = "://" in address.page or bool(address.release)
    for index in indexes:
        path = _path_in(index, address)
        if is_url and "?" in path and (page := index.page_with_url(address.page)):
            return index, page
        if path and (page := _page_at(index, path)):
            return index, page
    if not address.page:
        raise RequestError("The path names no page. Give a ref, such as source/path#anchor.")
    names_source = len(indexes) == 1 and address.page.startswith(f"{indexes[0].label.id}/")
    tail = re.sub(r"^(?:\.{1,2}/)+", "", address.rest if names_source else address.page)
    key = page_key(tail)
    found: list[tuple[Index, int]] = []
    for index in indexes:
        if page := _page_at(index, tail) or (index.page_with_url(address.page) if is_url else None):
            found.append((index, page.id))
            continue
        if names_source:
            _refuse_folder(index, address, f"{key}/")
        elif address.page.lower() == index.label.id:
            _refuse_folder(index, address, "")
        found += [(index, number) for number in index.pages_ending(key)]
    if not found:
        raise _no_such_page(address, key, indexes)
    if len(found) > 1:
        raise _several_pages(address, found)
    index, number = found[0]
    return index, index.page(number)


def find_section(index: Index, page: PageRow, name: str) -> SectionRow | None:
    """By its anchor, another id that leads to it, or its heading."""
    if exact := index.section_at(page, name):
        return exact
    sections, key = index.sections(page), loose_key(name)
    for section in sections:
        if name in section.aliases.split():
            return section
    for section in sections:
        if key and key in map(loose_key, (section.anchor, section.heading, section.trail)):
            return section
    return None


def no_such_section(index: Index, page: PageRow, name: str) -> RequestError:
    choices = {section.heading: section_ref(index.label.id, page, section) for section in index.sections(page)}
    if is_identifier(name):  # it may be a row's key
        parts = (part for passage in index.passages(page.first_passage, page.end_passage) for part in passage.parts)
        keys = {key for opening in names_defined_in(parts) for key in tokens(opening) if is_identifier(key)}
        choices |= {key: Ref(index.label.id, page.path, key) for key in sorted(keys)}
    lines = [f"{choices[choice]}  {choice}" for choice in nearest(name, list(choices))]
    return RequestError("\n".join([f"That page has no section {name[:200]!r}. The nearest:", *lines]))


def nearest(name: str, choices: Sequence[str]) -> list[str]:
    from rapidfuzz import fuzz, process, utils

    found = process.extract(
        name[:_COMPARED_CHARS], choices, scorer=fuzz.WRatio, processor=utils.default_process, limit=_NEAREST_SHOWN
    )
    return [choice for choice, _, _ in found]


def _page_at(index: Index, escaped: str) -> PageRow | None:
    """The page whose ref is written just so, else one that is spelled much like it."""
    path = unquote(escaped)
    page = index.page_at(path)
    return page if page and page.path == path else index.page_at(escaped)


def _path_in(index: Index, address: Address) -> str:
    """Empty unless the address is a ref, a URL or a link from the root that belongs to this source."""
    if address.head.lower() == index.label.id:
        return address.rest or "index"
    base = index.label.base_url.partition("://")[2]
    if not base or not address.is_link:
        return ""
    root = base if address.head else base[base.find("/") :]
    location = address.page.rpartition("://")[2].removesuffix(".md") + "/"
    if not location.lower().startswith(root.lower()):
        return ""
    return location[len(root) : -1] or "index"


def _refuse_folder(index: Index, address: Address, folder: str) -> None:
    if any(path.lower().startswith(folder) for path in index.paths):
        listing = f'list_pages(source="{index.label.id}", prefix="{folder}")'
        raise RequestError(f"{address.page[:200]!r} is a folder with no page of its own. See {listing}")


def _several_pages(address: Address, found: list[tuple[Index, int]]) -> RequestError:
    usual = [(index, number) for index, number in found if index.usual_pages[number]]
    others = [(index, number) for index, number in found if not index.usual_pages[number]]
    lines = [f"{address.page[:200]!r} fits {len(found)} pages. Read one of them:"]
    lines += [str(Ref(index.label.id, index.paths[number])) for index, number in (usual + others)[:_CANDIDATES_SHOWN]]
    if len(found) > _CANDIDATES_SHOWN:
        lines.append(f"and {len(found) - _CANDIDATES_SHOWN} more")
    return RequestError("\n".join(lines))


def _no_such_page(address: Address, key: str, indexes: Sequence[Index]) -> RequestError:
    from rapidfuzz import fuzz

    key = key[-_COMPARED_CHARS:]
    name = key.rpartition("/")[2]

    def likeness(ref: str) -> float:
        """The last part of a path says most about which page was meant."""
        return fuzz.ratio(name, ref.rpartition("/")[2].lower()) + fuzz.ratio(key, ref.lower()) / 2

    refs = [str(Ref(index.label.id, path)) for index in indexes for path in _usual_paths(index)]
    closest = sorted(refs, key=likeness, reverse=True)[:_NEAREST_SHOWN]
    return RequestError("\n".join([f"There is no page {address.page[:200]!r}. The nearest:", *closest]))


def _usual_paths(index: Index) -> list[str]:
    return [path for path, usual in zip(index.paths, index.usual_pages.tolist(), strict=True) if usual]
