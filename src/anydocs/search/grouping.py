"""Hits as the lines of a list. Neighbours that one read would show share a line."""

from collections.abc import Sequence

from anydocs.search.reading import Hit
from anydocs.search.refs import SECTION_BYTES

_LEADING_LINES_OF_ONE_PAGE = 2
_SHORT_CHARS = 200  # a passage this short can recur on pages that are not made from one template
Group = list[Hit]  # the best first


def listed(hits: Sequence[Hit], limit: int) -> list[Group]:
    """One page has at most two of the first three lines."""
    groups: list[Group] = []
    seen: set[tuple[object, str]] = set()
    for hit in hits:
        text = hit.place.passage.text
        if len(text) > _SHORT_CHARS and (hit.index, text) in seen:
            continue  # pages made from one template
        seen.add((hit.index, text))
        if group := next((group for group in groups if _read_together([*group, hit])), None):
            group.append(hit)
        else:
            groups.append([hit])
    pages = [(group[0].index, group[0].place.page.id) for group in groups]
    other = next((line for line, page in enumerate(pages) if page != pages[0]), 0)
    if other > _LEADING_LINES_OF_ONE_PAGE:
        groups.insert(_LEADING_LINES_OF_ONE_PAGE, groups.pop(other))
    return groups[:limit]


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
