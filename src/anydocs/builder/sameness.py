"""Telling a site that changed from one that gives one text, such as a login wall, in place of many pages."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from anydocs.text.links import plain
from anydocs.text.page import Page

_FEWEST_PAGES = 3  # two pages may well be merged
_ALWAYS_MANY = 10  # fewer are many only if they are over this share of the source:
_MANY_SHARE = 0.1
_EDIT_KEEPS = 0.8  # a text that has this share of the old one's words is an edit of it
_COMPARED_CHARS = 8000
_COMPARED_WORDS = 300
_LONG_TEXT_WORDS = 12  # in a shorter text, a number may be all that the page has to say
# What differs from one request to the next: an address, a long id, a time, a mix of letters and digits.
_TOKEN = re.compile(r"[/%=@]|[\w-]{16}|\d{4}|\d\D+\d|\b[\da-f]{8}")


@dataclass(frozen=True)
class LastBuild:
    paths: Collection[str]
    load: Callable[[str], Page]

    def are_many(self, count: int) -> bool:
        if count < _FEWEST_PAGES:
            return count == len(self.paths) > 1
        return count >= _ALWAYS_MANY or count > len(self.paths) * _MANY_SHARE

    def would_lose(self, path: str, text: str) -> bool:
        """Whether `text` is something other than an edit of the page."""
        if path not in self.paths:
            return False
        old_words = _vocabulary(_body(self.load(path)))
        return len(old_words & _vocabulary(text)) < len(old_words) * _EDIT_KEEPS


def turned_into_one_text(pages: Iterable[Page], last: LastBuild) -> set[str]:
    """The paths of pages that now share a text, where many of them had texts of their own."""
    if not last.paths:
        return set()
    groups: defaultdict[int, list[Page]] = defaultdict(list)
    for page in pages:
        for gist in _gists(page):
            groups[hash(gist)].append(page)
    paths: set[str] = set()
    for group in groups.values():
        if not last.are_many(len(group)):
            continue
        lost = [page.path for page in group if last.would_lose(page.path, page.text)]
        # The versions of one page were one text already.
        old_texts = {hash(plain(_body(last.load(path)))) for path in lost}
        if last.are_many(len(old_texts)):
            paths.update(lost, (page.path for page in group if page.path not in last.paths))
    return paths


def _gists(page: Page) -> set[str]:
    """The text less its tokens: with the page's own names, which a wall may repeat or merely use, and without."""
    text = plain(_body(page)[:_COMPARED_CHARS]).lower()
    gists = {_without_tokens(text)}
    for name in (page.title.lower(), page.path.lower()):
        if name in text:
            gists.add(_without_tokens(re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", text)))
    return gists


def _without_tokens(text: str) -> str:
    words = [word for word in text.split()[:_COMPARED_WORDS] if not _TOKEN.search(word)]
    if len(words) >= _LONG_TEXT_WORDS:
        words = [word for word in words if not re.search(r"\d", word)]
    return " ".join(words)


def _body(page: Page) -> str:
    """Without the title, which may come from the listing."""
    return page.text.partition("\n")[2]


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+", plain(text).lower()))
