"""From whatever names a page (a ref, a URL, a link, the end of a path) to the page, and back to a ref."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from anydocs.errors import RequestError
from anydocs.index.reader import Index, LocatedPassage, PageRow, SectionRow
from anydocs.text.definitions import defined_names
from anydocs.text.links import loose_key, make_ref, page_key, plain
from anydocs.text.words import is_identifier, tokens

SECTION_BYTES = 2200  # the text that one read of a section shows: about 600 tokens with its URL and ending
MAX_REF_CHARS = 3000
_CANDIDATES = 10


def ref_of(source: str, place: LocatedPassage) -> str:
    """A ref whose read shows this passage at once."""
    page, section, passage = place
    if section.anchor:
        within = passage.id - section.first_passage
        return make_ref(source, page.path, section.anchor, within + 1 if within else 0)
    if page.size <= SECTION_BYTES and not passage.variant:
        return make_ref(source, page.path)
    return make_ref(source, page.path, "", passage.id - page.first_passage + 1)


def section_ref(source: str, page: PageRow, section: SectionRow) -> str:
    return make_ref(
        source, page.path, section.anchor, 0 if section.anchor else section.first_passage - page.first_passage + 1
    )


def split_ref(ref: str) -> tuple[str, str]:
    """The page's part and the fragment, less any quotes or link syntax around them."""
    if len(ref) > MAX_REF_CHARS:
        raise RequestError(f"The path has {len(ref):,} characters, and the limit is {MAX_REF_CHARS:,}.")
    ref = ref.encode(errors="replace").decode().strip()
    if wrapped := re.fullmatch(r"\[.*\]\((.*)\)|<(.*)>|`(.*)`|\"(.*)\"", ref):
        ref = "".join(wrapped.groups(""))
    address, _, fragment = ref.removeprefix("anydocs://").partition("#")
    return address, fragment


def split_place(fragment: str) -> tuple[str, int]:
    found = re.fullmatch(r"(.*)~([0-9]{1,9})", fragment)
    return (unquote(found[1]), int(found[2])) if found else (unquote(fragment), 0)


def find_page(address: str, indexes: Sequence[Index]) -> tuple[Index, PageRow]:
    """Raises RequestError, with the candidates or the nearest pages."""
    for index in indexes:
        for path in _spellings(address, index):
            if page := index.page_at(path):
                return index, page
    named = len(indexes) == 1 and address.startswith(f"{indexes[0].label.id}/")
    tail = re.sub(r"^(?:\.{1,2}/)+", "", address.partition("/")[2] if named else address)
    key = page_key(tail)
    if not address:
        raise RequestError("The path names no page. Give a ref, such as source/path#anchor.")
    found = []
    for index in indexes:
        whole = index.page_at(tail) or index.page_with_url(address)
        folder = f"{key}/" if named else "" if address.lower() == index.label.id else None
        if not whole and folder is not None and any(path.lower().startswith(folder) for path in index.paths):
            listing = f'list_pages(source="{index.label.id}", prefix="{folder}")'
            raise RequestError(f"{address[:200]!r} is a folder with no page of its own. See {listing}")
        found += [(index, number) for number in ([whole.id] if whole else index.pages_ending(key))]
    if len(found) == 1:
        return found[0][0], found[0][0].page(found[0][1])
    if found:
        found.sort(key=lambda pair: not pair[0].usual_pages[pair[1]])
        refs = [make_ref(index.label.id, index.paths[number]) for index, number in found[:_CANDIDATES]]
        more = [f"and {len(found) - _CANDIDATES} more"] * (len(found) > _CANDIDATES)
        raise RequestError("\n".join([f"{address[:200]!r} fits {len(found)} pages. Read one of them:", *refs, *more]))
    refs = [make_ref(index.label.id, path) for index in indexes for path in _usual_paths(index)]
    raise RequestError("\n".join([f"There is no page {address[:200]!r}. The nearest:", *_nearest_paths(key, refs)]))


def find_section(index: Index, page: PageRow, name: str) -> SectionRow | None:
    """By its anchor, another id that leads to it, or its heading."""
    if section := index.section_at(page, name):
        return section
    sections, key = index.sections(page), loose_key(name)
    by_id = (section for section in sections if name in section.aliases.split())
    by_words = (s for s in sections if key and key in (loose_key(s.anchor), loose_key(s.heading), loose_key(s.trail)))
    return next(by_id, None) or next(by_words, None)


def no_such_section(index: Index, page: PageRow, name: str) -> RequestError:
    sections = index.sections(page)
    choices = {section.heading: section_ref(index.label.id, page, section) for section in sections}
    if is_identifier(name):  # it may be a row's key
        text = b"".join(index.encoded_texts(page.first_passage, page.end_passage)).decode()
        keys = {key for opening in defined_names(plain(text)) for key in tokens(opening) if is_identifier(key)}
        choices |= {key: make_ref(index.label.id, page.path, key) for key in sorted(keys)}
    names = list(choices)
    refs = [f"{choices[names[place]]}  {names[place]}" for place in nearest(name, names)]
    return RequestError("\n".join([f"That page has no section {name[:200]!r}. The nearest:", *refs]))


def nearest(name: str, names: Sequence[str], count: int = 3) -> list[int]:
    from rapidfuzz import fuzz, process, utils

    found = process.extract(name[:200], names, scorer=fuzz.WRatio, processor=utils.default_process, limit=count)
    return [place for _, _, place in found]


def _nearest_paths(key: str, refs: list[str]) -> list[str]:
    """The last part of a path says most about which page was meant."""
    from rapidfuzz import fuzz

    key = key[-200:]
    name = key.rpartition("/")[2]
    return sorted(
        refs, key=lambda ref: -fuzz.ratio(name, ref.rpartition("/")[2].lower()) - fuzz.ratio(key, ref.lower()) / 2
    )[:3]


def _usual_paths(index: Index) -> list[str]:
    return [path for path, usual in zip(index.paths, index.usual_pages.tolist(), strict=True) if usual]


def _spellings(address: str, index: Index) -> list[str]:
    """The paths that `address` means, if it is a ref, a URL or a link from the root that belongs to this source."""
    name, _, rest = address.partition("/")
    if name.lower() == index.label.id:
        return [rest or "index"]
    base = index.label.base_url.partition("://")[2]
    if not base or not (name.endswith(":") or not name):
        return []
    root = base[base.find("/") :] if not name else base
    place = re.sub(r"\.md$", "", address.rpartition("://")[2]) + "/"
    return [place[len(root) : -1] or "index"] if place.lower().startswith(root.lower()) else []
