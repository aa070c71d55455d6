"""A package's symbols in its index: what each is, and the names that lead to it. Their text is in the pages."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from anydocs.catalog.symbol import Parameter, Symbol, SymbolKind, own_name
from anydocs.text.blocks import Kind
from anydocs.text.page import Page

# Only an index with symbols has these. Lists are joined by line ends, and parameters are JSON.
_TABLES = """
create table symbols (
    name text primary key, kind text, parent text, parameters text, deprecated text,
    aliases text, bases text, defined_at text, internal integer
) without rowid;
-- `key` is the last part of `name`, in lower case. `name` is empty where it is the symbol's own.
create table symbol_names (key text, symbol text, name text, primary key (key, symbol, name)) without rowid;
"""
_IMPORTS = (
    re.compile(r"\bimport (?P<module>[\w.]{1,100}) as (?P<name>\w{1,30})"),
    re.compile(r"""\bimport (?:\* as )?(?P<name>[\w$]{1,30}) from ['"](?P<module>[^'"\s]{1,100})['"]"""),
    re.compile(r"""(?<= )(?P<name>[\w$]{1,30}) = require\(['"](?P<module>[^'"\s]{1,100})['"]\)(?![.(])"""),
)
_parameter_values = attrgetter(*(field.name for field in fields(Parameter)))  # `astuple` copies each, slowly
_KINDS = {kind.value: kind for kind in SymbolKind}


class SymbolName(NamedTuple):
    name: str  # the symbol's own, or an alias
    symbol: str


def write_symbols(db: sqlite3.Connection, symbols: Sequence[Symbol], pages: Iterable[Page]) -> None:
    db.executescript(_TABLES)
    db.executemany("insert into symbols values (?, ?, ?, ?, ?, ?, ?, ?, ?)", map(symbol_row, symbols))
    names = {SymbolName(name, symbol.name) for symbol in symbols for name in (symbol.name, *symbol.aliases)}
    names.update(_nicknames(pages, {symbol.name for symbol in symbols}))
    rows = sorted((own_name(name).lower(), symbol, "" if name == symbol else name) for name, symbol in names)
    db.executemany("insert into symbol_names values (?, ?, ?)", rows)


def symbol_row(symbol: Symbol) -> tuple[object, ...]:
    parameters = list(map(_parameter_values, symbol.parameters))
    return (
        symbol.name,
        symbol.kind.value,
        symbol.parent,
        json.dumps(parameters, separators=(",", ":")),
        symbol.deprecated,
        "\n".join(symbol.aliases),
        "\n".join(symbol.bases),
        symbol.defined_at,
        symbol.internal,
    )


def _nicknames(pages: Iterable[Page], symbols: set[str]) -> Iterator[SymbolName]:
    """What the package's own examples call its modules: `pd`, `_`."""
    blocks = (block for page in pages for section in page.sections for block in section.blocks)
    for code in (block.text for block in blocks if block.kind is Kind.CODE):
        if "import " in code or "require(" in code:
            found = (match for pattern in _IMPORTS for match in pattern.finditer(code))
            yield from (SymbolName(match["name"], match["module"]) for match in found if match["module"] in symbols)


class SymbolTable:
    """Its symbols have no `doc` and no `signatures`."""

    def __init__(self, rows: Callable[..., list[Any]]) -> None:
        self._rows = rows

    def all(self) -> list[Symbol]:
        """By name."""
        return _symbols(self._rows("select * from symbols order by name"))

    def get(self, name: str) -> Symbol | None:
        return next(iter(_symbols(self._rows("select * from symbols where name = ?", name))), None)

    def ending_in(self, part: str) -> list[SymbolName]:
        """The names whose last part is this one, in any case."""
        rows = self._rows("select name, symbol from symbol_names where key = ?", part.lower())
        return [SymbolName(name or symbol, symbol) for name, symbol in rows]


def _symbols(rows: list[Any]) -> list[Symbol]:
    @cache  # many have the same
    def parameters_of(text: str) -> tuple[Parameter, ...]:
        return tuple([Parameter(*values) for values in json.loads(text)])

    return [
        Symbol(
            name=name,
            kind=_KINDS[kind],
            parent=parent,
            parameters=parameters_of(parameters),
            deprecated=deprecated,
            aliases=tuple(aliases.splitlines()),
            bases=tuple(bases.splitlines()),
            defined_at=defined_at,
            internal=bool(internal),
        )
        for name, kind, parent, parameters, deprecated, aliases, bases, defined_at, internal in rows
    ]
