"""What a name in the project's code stands for in a package's API."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from anydocs.catalog.symbol import Symbol, SymbolKind, own_name
from anydocs.changes.reach import Reach

_CALLED = (SymbolKind.FUNCTION, SymbolKind.METHOD)
_MEMBERS = (SymbolKind.METHOD, SymbolKind.PROPERTY)
_LAST_WORD = re.compile(r"[A-Z]?[a-z0-9]*$")


@dataclass(frozen=True, slots=True)
class Value:
    """Something that comes from the package. An instance has the value of its class."""

    name: str  # as the code reaches it
    symbol: Symbol | None = None
    returned_by: str = ""  # for a call's result, whose class the index does not hold
    is_guess: bool = False


class ApiNames:
    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self._symbols = symbols
        self._reach = Reach(symbols)
        self.modules = {symbol.name for symbol in symbols if not symbol.parent}

    def module(self, name: str) -> Value | None:
        if not any(name == top or name.startswith((f"{top}.", f"{top}/")) for top in self.modules):
            return None
        return Value(name, self._reach.find(name))

    def member(self, owner: Value, name: str) -> Value | None:
        if owner.returned_by:
            return self._guess(name, owner.returned_by, _MEMBERS)
        path = f"{owner.symbol.name if owner.symbol else owner.name}.{name}"
        symbol = self._reach.find(path) or self._reach.find(f"{owner.name}.{name}")
        return Value(path, symbol, is_guess=owner.is_guess)

    def result(self, called: Value) -> Value | None:
        if called.symbol is None:
            return None
        if called.symbol.kind in _CALLED or (called.symbol.kind is not SymbolKind.CLASS and not called.symbol.bases):
            return Value(called.name, returned_by=own_name(called.name), is_guess=True)
        return called

    def option(self, called: Value, key: str) -> Value | None:
        """The field that a key of an options object is."""
        return self._guess(key, own_name(called.name), (SymbolKind.PROPERTY,))

    def _guess(self, name: str, function: str, kinds: Sequence[SymbolKind]) -> Value | None:
        """The only member of that name, or that of the class that the function is named for: `create_engine`."""
        members = [symbol for symbol in self._members.get(name, ()) if symbol.kind in kinds]
        word = "".join(_LAST_WORD.findall(function)).lower()
        if len(members) > 1 and word:
            exact = [symbol for symbol in members if own_name(symbol.parent).lower() == word]
            members = exact or [symbol for symbol in members if symbol.parent.lower().endswith(word)]
        if len({own_name(symbol.parent) for symbol in members}) != 1:
            return None
        nearest = min(members, key=lambda symbol: len(symbol.name))
        return Value(nearest.name, nearest, is_guess=True)

    @cached_property
    def _members(self) -> dict[str, list[Symbol]]:
        members = defaultdict(list)
        for symbol in self._symbols:
            if not symbol.internal:
                members[own_name(symbol.name)].append(symbol)
        return members
