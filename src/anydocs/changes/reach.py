"""What users can reach in one version of an API, through names, aliases and inheritance."""

from collections import defaultdict
from collections.abc import Sequence

from anydocs.catalog.symbol import Symbol, SymbolKind


class Reach:
    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self._named = {alias: symbol for symbol in symbols for alias in symbol.aliases}
        self._named |= {symbol.name: symbol for symbol in symbols}
        self._declared: dict[str, dict[str, Symbol]] = defaultdict(dict)
        for name, symbol in self._named.items():
            owner, _, last = name.rpartition(".")
            self._declared[owner][last] = symbol
        self._lineages: dict[str, list[str]] = {}
        self._members: dict[str, dict[str, Symbol]] = {}
        modules = {"", *(symbol.name for symbol in symbols if symbol.kind is SymbolKind.MODULE)}
        self.exports = [symbol for symbol in symbols if symbol.parent in modules]  # all but members

    def find(self, name: str) -> Symbol | None:
        if name in self._named or "." not in name:
            return self._named.get(name)
        owner_name, _, last = name.rpartition(".")
        owner = self.find(owner_name)
        return self.members(owner).get(last) if owner else None

    def names(self, symbol: Symbol) -> list[str]:
        """All that an export goes by, those under its module's aliases too. Its own is first."""
        names = [symbol.name, *symbol.aliases]
        module = self._named.get(symbol.parent)
        if module is None or not module.aliases:
            return names
        ending = symbol.name.removeprefix(module.name)
        paths = [alias for alias in module.aliases if "." in alias]  # not a global such as `_`
        return list(dict.fromkeys([*names, *(path + ending for path in paths)]))

    def has_members(self, symbol: Symbol) -> bool:
        return bool(symbol.bases) or symbol.name in self._declared

    def lineage(self, symbol: Symbol) -> list[str]:
        """Itself, then its bases and theirs. They may form a cycle."""
        if symbol.name in self._lineages:
            return self._lineages[symbol.name]
        names = self._lineages[symbol.name] = [symbol.name]
        seen = {symbol.name}
        for name in names:
            bases = self._named[name].bases
            if seen.issuperset(bases):  # as usual in Python, where they are the whole order of lookup
                continue
            for base in bases:
                if base not in seen and base in self._named:
                    seen.add(base)
                    names.append(base)
        return names

    def members(self, symbol: Symbol) -> dict[str, Symbol]:
        """By their own names, inherited ones too."""
        if symbol.name not in self._members:
            members: dict[str, Symbol] = {}
            for name in reversed(self.lineage(symbol)):
                members.update(self._declared.get(name, ()))
            self._members[symbol.name] = members
        return self._members[symbol.name]
