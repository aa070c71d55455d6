"""What the folders of a source's paths say about its pages."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from anydocs.index.vectors import Floats, Ids
from anydocs.text.words import terms


class Folders:
    def __init__(self, paths: Sequence[str], links_in: NDArray[np.uint16]) -> None:
        """Both have an entry for each page."""
        numbers: dict[str, int] = {}
        folders = (path.removesuffix("/index").rpartition("/")[0] for path in paths)
        self._folder_of_page = np.array([numbers.setdefault(folder, len(numbers)) for folder in folders], np.intp)
        self._count = len(numbers)
        named = defaultdict(list)
        for folder, number in numbers.items():
            for term in set(terms(folder.replace("/", " "))):
                named[term].append(number)
        self._named = dict(named)
        totals = np.bincount(self._folder_of_page, np.log1p(links_in, dtype=np.float32))
        means = totals / np.bincount(self._folder_of_page)
        # For each page, how much the pages of its folder are linked to.
        self.links_in: Floats = means.astype(np.float32).take(self._folder_of_page)

    def holding(self, wanted: Sequence[str], pages: Ids) -> NDArray[np.bool_] | None:
        """One row a term and one column a page: whether a folder above the page has it. None if no folder has any."""
        if self._named.keys().isdisjoint(wanted):
            return None
        by_folder = np.zeros((len(wanted), self._count), np.bool_)
        for row, term in enumerate(wanted):
            if term in self._named:
                by_folder[row, self._named[term]] = True
        return by_folder.take(self._folder_of_page.take(pages), axis=1)
