"""The entries of a package's API as hits: their signals, and the hit for a query that is one name."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anydocs.index.entries import TWIN_MARK
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats, Ids
from anydocs.search.matches import Matches
from anydocs.search.names import Entry, Fit, entries_named
from anydocs.search.query import Query
from anydocs.search.reading import Hit, Reader
from anydocs.search.signals import IndexSignals, PassageSignals
from anydocs.text.words import is_identifier, token_terms, tokens

_MOST_NAMES = 6  # of one query
_NAMESAKES = 4


class Named(NamedTuple):
    """The pages of the entries that a query names."""

    likeliest: list[int]  # one for each name
    every: list[int]


def looked_up(text: str, indexes: Sequence[Index]) -> Entry | None:
    """If the query is an entry's name and nothing more. One word must have the entry's case."""
    for entry in entries_named(text, indexes):
        if entry.fit <= Fit.END or "." in text:
            return entry
    return None


def entry_hit(entry: Entry, query: Query) -> Hit:
    return Reader(query, Matches(entry.index, query)).read(entry.place(), PassageSignals())


def pages_named(index: Index, query: Query) -> Named:
    if index.symbol_table is None:
        return Named([], [])
    found = [entries_named(name, [index], limit=_NAMESAKES) for name in _names_in(query.text)]
    pages = [[entry.page.id for entry in entries] for entries in found if entries]
    return Named([own[0] for own in pages], [page for own in pages for page in own])


def set_entry_signals(signals: IndexSignals[Floats], index: Index, query: Query, pages: Ids, named: Named) -> None:
    if index.symbol_table is None:
        return
    facts = index.entry_facts.take(pages)

    def column(name: str) -> Floats:
        return facts[name].astype(np.float32)

    signals.entry = column("entry")
    signals.entry_internal = column("internal")
    signals.entry_type = column("type")
    signals.entry_field = column("field")
    signals.entry_module = column("module")
    signals.entry_bare = column("bare")
    signals.entry_depth = np.log1p(column("depth"))
    signals.entry_uses = column("uses")
    signals.entry_owner_uses = column("owner_uses")
    is_likeliest = np.isin(pages, named.likeliest)
    signals.entry_named = is_likeliest.astype(np.float32)
    signals.entry_namesake = np.isin(pages, named.every).astype(np.float32)
    signals.entry_deprecated = (facts["deprecated"] & ~is_likeliest).astype(np.float32)
    if not TWIN_MARK.search(query.text):
        signals.entry_twin = column("twin")


@lru_cache(maxsize=1)  # each source that is searched asks for the same ones
def _names_in(text: str) -> list[str]:
    """What is written as code or with a capital. Any sentence opens with one, but then mostly with a stop word."""
    names = (token for token in tokens(text) if is_identifier(token) or (token[0].isupper() and token_terms(token)))
    return list(dict.fromkeys(names))[:_MOST_NAMES]
