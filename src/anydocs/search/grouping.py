"""Hits as the lines of a list. Neighbours that one read would show share a line."""

from collections.abc import Sequence

from anydocs.search.reading import Hit
from anydocs.search.refs import SECTION_BYTES

_LEADING_PLACES = 2
_SHORT_CHARS = 200
Group = list[Hit]  # the best first


def listed(hits: Sequence[Hit], limit: int) -> list[Group]:
    """One page has at most two of the first three places."""
    groups: list[Group] = []
    texts: set[tuple[object, str]] = set()
    for hit in hits:
        if (text := (hit.index, hit.place.passage.text)) in texts and len(text[1]) > _SHORT_CHARS:
            continue  # pages made from one template
        texts.add(text)
        if group := next((group for group in groups if _read_together([*group, hit])), None):
            group.append(hit)
        else:
            groups.append([hit])
    pages = [(group[0].index, group[0].place.page.id) for group in groups]
    other = next((place for place, page in enumerate(pages) if page != pages[0]), 0)
    if other > _LEADING_PLACES:
        groups.insert(_LEADING_PLACES, groups.pop(other))
    return groups[:limit]


def in_page_order(group: Group) -> Group:
    return sorted(group, key=lambda hit: hit.place.passage.id)


def _read_together(hits: Group) -> bool:
    if hits[0].place.section.id != hits[-1].place.section.id or hits[0].index is not hits[-1].index:
        return False
    passages = [hit.place.passage for hit in in_page_order(hits)]
    adjacent = passages[-1].id - passages[0].id == len(passages) - 1 and not any(
        passage.variant for passage in passages
    )
    return adjacent and sum(len(passage.text.encode()) for passage in passages) <= SECTION_BYTES
