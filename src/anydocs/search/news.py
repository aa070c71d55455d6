"""When changelogs and release notes are wanted. They mention everything, so usually they are not."""

import re

import numpy as np

from anydocs.index.reader import Index
from anydocs.index.vectors import Ids
from anydocs.search.filters import Mask
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.text.words import terms

_MOST_OPENINGS = 20
_STEEPNESS = 3  # each other word makes it much likelier that the query is about something else
_NAMES_THE_NEWS = re.compile(
    r"change ?log|release (?:notes|history)|what(?:.?s| is| has| was)? (?:new|changed)"
    r"|\b(?:latest|newest|recent) (?:release|changes|updates|features)",
    re.I,
)
_NEWS_TERMS = frozenset(
    terms("changelog change log release notes history whats new latest newest recent recently updates features version")
)


def share_asking(query: Query) -> float:
    """1 for "what's new in 2.1", and near 0 for "draft release notes from commits in a workflow"."""
    if not _NAMES_THE_NEWS.search(query.text):
        return 0
    words = [word for word in query.words if not any(map(str.isdigit, word.token))]
    share = sum(word.term in _NEWS_TERMS for word in words) / (len(words) or 1)
    return share**_STEEPNESS


def openings(index: Index, allowed: Mask | None) -> Ids:
    """The first passages of the news pages that are most linked to. They may share no word with "what's new"."""
    pages = np.flatnonzero(index.page_facts["news"])
    if allowed is not None:
        pages = pages[allowed.take(index.page_starts.take(pages))]
    by_links = index.page_facts["links_in"].take(pages).argsort(kind="stable")
    return index.page_starts.take(pages.take(by_links[-_MOST_OPENINGS:]))


def alone_has_a_name(matches: Matches, query: Query) -> bool:
    """Whether one of the query's identifiers is in the news and nowhere else, as a removed option's is."""
    names = {word.term for word in query.words if word.identifier and not word.incidental}
    is_news = matches.index.page_facts["news"]
    pages = matches.index.passage_pages
    return any(is_news[pages.take(term.passages)].all() for term in matches.terms if term.text in names)
