"""The entries of a package's API as hits: their signals, and the hit for a query that is one name."""

import re
from collections.abc import Sequence
from dataclasses import replace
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

_MOST_NAMES = 6  # of one query
_NAMESAKES = 4
_LEADING = 5  # among so many hits, a deprecated entry that the query names is what it asks about
_ADVICE = re.compile(
    r"\b(?:use|using|prefer|(?:replaced|superseded) (?:by|with)|(?:renamed|moved) to"
    r"|in favou?r of|available as) (?:the )?"
    r"(?:\{@link(?:code)? |:\w+:)?[`'\"~@.\[]*(?P<name>[\w$]+(?:[.#][\w$]+)*)",
    re.I,
)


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
    found = [entries_named(name, [index], limit=_NAMESAKES) for name in _names_in(query)]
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


def _names_in(query: Query) -> list[str]:
    """What is written as code or with a capital. Any sentence opens with one, but then mostly with a stop word."""
    capitalised = [word.token for word in query.words if word.token[0].isupper()]
    return list(dict.fromkeys([*query.code_names, *capitalised]))[:_MOST_NAMES]


def with_successor(hits: list[Hit], query: Query, *, is_asked_for: bool) -> list[Hit]:
    """If a deprecated entry leads, what replaces it goes first; or second, where the query names the old one."""
    named = [hit for hit in hits[1:_LEADING] if hit.signals.entry_namesake and not is_asked_for]
    old, successor = next(((hit, found) for hit in hits[:1] + named if (found := _successor(hit))), (None, None))
    if old is None or successor is None:
        return hits
    place = successor.place()
    new = Reader(query, Matches(old.index, query)).read(place, replace(old.signals))
    old.score, old.credit = new.score, new.credit = hits[0].score, hits[0].credit
    others = [hit for hit in hits if hit is not old and (hit.index is not old.index or hit.place != place)]
    return [old, new, *others] if is_asked_for or old.signals.entry_namesake else [new, old, *others]


def _successor(hit: Hit) -> Entry | None:
    """The current entry that its notice of deprecation recommends. One beside it is likelier than a namesake."""
    page = hit.place.page
    if not hit.index.entry_facts[page.id]["deprecated"]:
        return None
    own = looked_up(page.title, [hit.index])
    symbol = own.symbol if own else None
    advice = _ADVICE.search(symbol.deprecated or "") if symbol else None
    if symbol is None or advice is None:
        return None
    for name in (f"{symbol.parent}.{advice['name']}", advice["name"]):
        entry = looked_up(name, [hit.index])
        if entry and entry.page != page and entry.has_own_page and entry.symbol.deprecated is None:
            return entry
    return None
