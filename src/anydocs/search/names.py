"""From a name as code writes it, such as `Session.get` or `pd.DataFrame.merge`, to its entry in a package's API."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from anydocs.catalog.symbol import Symbol, entry_path, entry_paths, own_name
from anydocs.index.entries import precedence
from anydocs.index.reader import Index
from anydocs.index.rows import LocatedPassage, PageRow
from anydocs.index.symbols import SymbolTable

_WRITTEN_NAME = re.compile(r"`?(?:new )?[@.]?([\w$][\w$./#:-]{0,300})(?:\(\))?`?")
_SEPARATOR = re.compile(r"\.prototype\.|::|[./#]")
_MOST_PARTS = 10
_MOST_NAMESAKES = 300  # of one name, the shortest paths are looked at: it bounds the time of `create` or `id`


class Fit(IntEnum):
    """How a written name fits a symbol's, the best first."""

    WHOLE = 0
    END = 1  # it lacks the modules in front
    OTHER_CASE = 2  # as a variable is named for its class: `session.get`
    AFTER_VARIABLE = 3  # once its first part is dropped: `df.merge`


@dataclass(frozen=True, slots=True)
class Entry:
    index: Index
    name: str  # in full, through the class that was asked for
    symbol: Symbol
    page: PageRow
    fit: Fit

    def place(self) -> LocatedPassage:
        """Where its text starts. A minor symbol is a section or a line of its parent's page."""
        start = self.page.first_passage
        if not self.has_own_page:
            name = own_name(self.symbol.name)
            if section := self.index.section_at(self.page, name):
                start = section.first_passage
            else:
                line = declaration(name)
                passages = self.index.passages(start, self.page.end_passage)
                start = max((passage.id for passage in passages if line.search(passage.text)), default=start)
        return self.index.locate([start])[0]

    @property
    def has_own_page(self) -> bool:
        return self.page.path in entry_paths(self.symbol)


class _Found(NamedTuple):
    fit: Fit
    name: str
    symbol: str


def declaration(name: str) -> re.Pattern[str]:
    """Finds the line of code that declares it."""
    return re.compile(rf"^(?:[a-z]+ ){{0,3}}{re.escape(name)}(?![\w$])(?! [a-z])", re.M)


def entries_named(text: str, indexes: Sequence[Index], *, limit: int = 1) -> list[Entry]:
    """The likeliest first, and only those that fit equally well. Empty unless the text is one name."""
    written = _WRITTEN_NAME.fullmatch(text.strip())
    parts = _parts(written[1]) if written else []
    if not parts or not all(parts) or len(parts) > _MOST_PARTS:
        return []
    found = [(index, one) for index in indexes for one in _in_package(index, parts)]
    best = min((one.fit for _, one in found), default=None)
    fitting = sorted((pair for pair in found if pair[1].fit == best), key=lambda pair: len(pair[1].name))
    entries = [entry for index, one in fitting[:_MOST_NAMESAKES] if (entry := _entry(index, one))]
    return sorted(entries, key=_precedence)[:limit]


def _parts(name: str) -> list[str]:
    return _SEPARATOR.split(name.removeprefix("@"))


def _in_package(index: Index, parts: list[str]) -> list[_Found]:
    table = index.symbol_table
    if table is None or not table.ending_in(parts[-1]):
        return []
    found = _resolved(table, parts)
    if found or len(parts) == 1 or not _may_be_variable(index, table, parts):
        return found
    worst = Fit.OTHER_CASE if len(parts) > 2 else Fit.END  # a property is named for its class: `client.files.list`
    return [one._replace(fit=Fit.AFTER_VARIABLE) for one in _resolved(table, parts[1:]) if one.fit <= worst]


def _may_be_variable(index: Index, table: SymbolTable, parts: list[str]) -> bool:
    """Whether the first part may be left out. A member that its class lacks must not lead to another class's."""
    first = parts[0]
    if not first.islower() and first.isalpha():
        return False
    is_in_docs = bool(index.frequencies([".".join(parts).lower()]))
    if not is_in_docs and any(own_name(name) == first for name, _ in table.ending_in(first)):
        return False
    is_telling = len(parts) > 2 and not parts[1].islower()  # a class and its member
    return is_telling or is_in_docs or _abbreviates(first, index)


def _abbreviates(short: str, index: Index) -> bool:
    """As `np` does numpy."""
    letters = ".*".join(map(re.escape, short))
    return len(short) <= 3 and any(re.match(letters, name) for name in index.summary.import_names)


def _resolved(table: SymbolTable, parts: list[str]) -> list[_Found]:
    """Each part in turn is the end of a symbol's name, or a member of what the parts before it name."""
    found: list[_Found] = []
    for end, part in enumerate(parts, 1):
        names = table.ending_in(part)
        owners, found = sorted(found)[:_MOST_NAMESAKES], []
        for name, symbol in names:
            if (fit := _fit(parts[:end], name)) is not None:
                found.append(_Found(fit, name if end > 1 else symbol, symbol))
        members = {name.replace("/", "."): symbol for name, symbol in names}
        found += [member for owner in owners for member in _members(table, owner, part, members)]
        found = list({one.symbol: one for one in sorted(found, reverse=True)}.values())  # the best fit of each
    return found


def _fit(parts: list[str], name: str) -> Fit | None:
    own = _parts(name)
    if own[-len(parts) :] == parts:
        return Fit.WHOLE if len(own) == len(parts) else Fit.END
    return Fit.OTHER_CASE if ".".join(own[-len(parts) :]).lower() == ".".join(parts).lower() else None


def _members(table: SymbolTable, owner: _Found, part: str, members: dict[str, str]) -> Iterator[_Found]:
    """Its own member of that name, or else the one that it inherits."""
    holders = [owner.symbol]
    for holder in holders:  # it grows, by each base once
        if member := members.get(f"{holder.replace('/', '.')}.{part}"):
            is_inherited = holder != owner.symbol
            yield _Found(owner.fit, f"{owner.name}.{part}" if is_inherited else member, member)
            return
        if symbol := table.get(holder):
            holders += [base for base in symbol.bases if base not in holders]


def _entry(index: Index, found: _Found) -> Entry | None:
    symbol = index.symbol_table.get(found.symbol) if index.symbol_table else None
    if symbol is None:
        return None
    for path in (*entry_paths(symbol), entry_path(symbol.parent)):
        if (page := index.page_at(path)) and page.path == path:
            is_as_defined = found.name == symbol.name and path in entry_paths(symbol)
            return Entry(index, page.title if is_as_defined else found.name, symbol, page, found.fit)
    return None


def _precedence(entry: Entry) -> tuple[float, ...]:
    symbol = entry.symbol
    facts = entry.index.entry_facts[entry.page.id]
    return (symbol.internal, symbol.deprecated is not None, not entry.has_own_page, *precedence(facts))
