"""Hits as the lines of a list. Neighbours that one read would show share a line."""

from collections.abc import Sequence

from anydocs.search.reading import Hit
from anydocs.search.refs import SECTION_BYTES
from anydocs.text.blocks import Kind
from anydocs.text.links import plain

_LEADING_LINES_OF_ONE_PAGE = 2
_SHORT_CHARS = 200  # a passage this short can recur on pages that are not made from one template
_REPEATED_SHARE = 0.7  # of a passage's text
Group = list[Hit]  # the best first


def listed(hits: Sequence[Hit], limit: int) -> list[Group]:
    """One page has at most two of the first three lines."""
    groups: list[Group] = []
    seen: set[tuple[object, str]] = set()
    first_pages: dict[tuple[object, str], int] = {}
    for hit in hits:
        text = hit.place.passage.text
        if len(text) > _SHORT_CHARS and (hit.index, text) in seen:
            continue  # pages made from one template
        seen.add((hit.index, text))
        if hit.index.summary.api and _repeats(hit, first_pages):
            continue
        if group := next((group for group in groups if _read_together([*group, hit])), None):
            group.append(hit)
        else:
            groups.append([hit])
    pages = [(group[0].index, group[0].place.page.id) for group in groups]
    other = next((line for line, page in enumerate(pages) if page != pages[0]), 0)
    if other > _LEADING_LINES_OF_ONE_PAGE:
        groups.insert(_LEADING_LINES_OF_ONE_PAGE, groups.pop(other))
    return groups[:limit]


def _repeats(hit: Hit, first_pages: dict[tuple[object, str], int]) -> bool:
    """A docstring stands in a package's API and again in its guide, where it may be cut into other passages.

    `first_pages` has, for each block of the hits so far, the page that it was first met on.
    """
    page = hit.place.page.id
    texts = [plain(part.text) for part in hit.place.passage.parts if part.shape.kind is not Kind.HEADING]
    repeated = sum(len(text) for text in texts if first_pages.get((hit.index, text), page) != page)
    if repeated > _REPEATED_SHARE * sum(map(len, texts)):
        return True
    for text in texts:
        first_pages.setdefault((hit.index, text), page)
    return False


def in_page_order(group: Group) -> Group:
    return sorted(group, key=lambda hit: hit.place.passage.id)


def _read_together(hits: Group) -> bool:
    if hits[0].place.section.id != hits[-1].place.section.id or hits[0].index is not hits[-1].index:
        return False
    passages = [hit.place.passage for hit in in_page_order(hits)]
    adjacent = passages[-1].id - passages[0].id == len(passages) - 1
    if not adjacent or any(passage.variant for passage in passages):
        return False
    return sum(len(passage.text.encode()) for passage in passages) <= SECTION_BYTES
