"""Which folders hold versions. The more often a name means something else, the more its pages must show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from anydocs.text.editions.folders import Folder, siblings, size, twins, unmarked_twins
from anydocs.text.editions.likeness import TextOf, is_revision, mostly, sample
from anydocs.text.editions.names import bare_version, is_date, is_news, is_unmistakable_version, may_be_version, recency

_DEPTH = 6  # how many folders down a version is looked for
_NEIGHBOURS = 2  # a folder is compared with this many on each side, so that a thousand dates take linear time
_TWINS_OF_NUMBERS = 2  # the pages that `1.2` must share with another folder
_TWINS_OF_OTHERS = 3  # and a date, `7` or `dev`
_UNMARKED = "latest"  # the version whose pages stand beside the others' folders


class Versioned(NamedTuple):
    tree: str  # the folder that holds its versions
    name: str
    family: str  # the path without the version


def split_versions(paths: list[str], text_of: TextOf, named: Sequence[str], *, dated: bool) -> dict[str, Versioned]:
    """The pages that are in a version, by path. `named` are the versions that the user or some settings name."""
    stated = {bare_version(name) for name in named if name}

    def is_candidate(segment: str) -> bool:
        return bare_version(segment) in stated or (may_be_version(segment) and (dated or not is_date(segment)))

    pages: dict[str, Versioned] = {}
    open_paths = {path for path in paths if not is_news(path)}
    for depth in range(_DEPTH):
        for parent, folders in siblings(sorted(open_paths), depth, is_candidate).items():
            unmarked = unmarked_twins(parent, folders.values(), open_paths)
            for name, folder in _Siblings(folders, unmarked, stated, text_of).versions():
                pages |= {path: Versioned(parent, name, parent + (rest or "index")) for rest, path in folder.items()}
        open_paths -= pages.keys()
    return pages


@dataclass
class _Siblings:
    folders: dict[str, Folder]
    unmarked: Folder
    stated: set[str]
    text_of: TextOf

    def versions(self) -> list[tuple[str, Folder]]:
        names = sorted(self.folders, key=recency)
        sure = [name for name in names if self._is_sure(name)]
        counts = Counter(page for name in sure for page in self.folders[name] if page)
        found = {name for name in sure if any(counts[page] > 1 for page in self.folders[name])}
        for position, name in enumerate(names):
            for other in names[position + 1 : position + 1 + _NEIGHBOURS]:
                if not {name, other} <= found and self._mirror(name, other):
                    found |= {name, other}
        beside = {name for name in names if self._mirrors_unmarked(name, is_version=name in found)}
        found |= beside
        if found:  # among versions, `v1` is one even if all its pages have been renamed since
            found |= {name for name in sure if any(self.folders[name])}
        versions = [(name, self.folders[name]) for name in names if name in found]
        if beside:
            pages = {page: self.unmarked[page] for _, folder in versions for page in folder if page in self.unmarked}
            versions.append((_UNMARKED, pages))
        return versions

    def _is_sure(self, name: str) -> bool:
        return is_unmistakable_version(name) or bare_version(name) in self.stated

    def _mirror(self, name: str, other_name: str) -> bool:
        folder, other = self.folders[name], self.folders[other_name]
        shared = twins(folder, other)
        needed = min(self._twins_needed(name), self._twins_needed(other_name))
        if len(shared) < needed or len(shared) * 2 < min(size(folder), size(other)):
            return False
        return self._are_revisions(folder, other, shared)

    def _mirrors_unmarked(self, name: str, *, is_version: bool) -> bool:
        folder = self.folders[name]
        shared = twins(folder, self.unmarked)
        if len(shared) < (1 if is_version else self._twins_needed(name)) or len(shared) * 2 < size(folder):
            return False
        return (self._is_sure(name) and not is_version) or self._are_revisions(folder, self.unmarked, shared)

    def _twins_needed(self, name: str) -> int:
        if self._is_sure(name) or name.endswith(".0"):  # lessons are counted from 1
            return 1
        return _TWINS_OF_NUMBERS if "." in name else _TWINS_OF_OTHERS

    def _are_revisions(self, folder: Folder, other: Folder, shared: set[str]) -> bool:
        return mostly([is_revision(self.text_of(folder[page]), self.text_of(other[page])) for page in sample(shared)])
