"""What differs between two versions that one site holds side by side."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from anydocs.index.page_diff import Edit, edits_between, gone_page, new_page, without_chrome
from anydocs.index.reader import Index
from anydocs.text.editions.names import bare_version


class _Place(NamedTuple):
    path: str
    tree: str  # what stands before the version in its path
    rest: str
    family: int
    title: str


_SIGNS_OF_ONE_PAGE: tuple[Callable[[_Place], Hashable], ...] = (
    lambda place: (place.tree, place.rest),
    lambda place: place.family,
    lambda place: (place.tree, place.title),  # it has moved
)


def edits_between_versions(index: Index, since: str, until: str) -> list[Edit]:
    """Of the default locale. A part of the site that lacks one of the versions is left out."""
    before, after = _places(index, since), _places(index, until)
    pairs = []
    for sign in _SIGNS_OF_ONE_PAGE:
        waiting = {sign(place): place for place in before}
        pairs += [(waiting.pop(sign(place)), place) for place in after if sign(place) in waiting]
        paired = {place for pair in pairs for place in pair}
        before, after = ([place for place in places if place not in paired] for places in (before, after))
    trees = {place.tree for place in paired} or {place.tree for place in before + after}
    edits = [edit for old, new in pairs for edit in edits_between(index.load_page(old.path), index.load_page(new.path))]
    return [
        *(gone_page(index.load_page(place.path)) for place in before if place.tree in trees),
        *(new_page(index.load_page(place.path)) for place in after if place.tree in trees),
        *without_chrome(edits, len(pairs)),
    ]


def _places(index: Index, version: str) -> list[_Place]:
    facts = index.page_facts
    numbers = ((facts["version"] == index.summary.versions.index(version)) & (facts["locale"] <= 0)).nonzero()[0]
    places = []
    for number, title in zip(numbers, index.titles(numbers.tolist()), strict=True):
        path = index.paths[number]
        folders = path.split("/")
        at = next((at for at, folder in enumerate(folders) if bare_version(folder) == bare_version(version)), -1)
        tree, rest = "/".join(folders[: max(at, 0)]), "/".join(folders[at + 1 :])
        places.append(_Place(path, tree, rest, int(facts["family"][number]), title))
    return places
