"""The differences between two versions of a package's API, as its users meet them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from anydocs.catalog.symbol import Symbol, SymbolKind, own_name
from anydocs.changes.calls import Difference, differences
from anydocs.changes.reach import Reach
from anydocs.changes.records import ApiChange, ChangeKind

_ORDER = {kind: place for place, kind in enumerate(ChangeKind)}
_OTHER_MAJOR = re.compile(r"[./]v\d+[./]")  # a copy of an older API is not where a name went
_ADDED = Difference(ChangeKind.ADDED)
_DEEP = 3  # dots, as in `package.folder.module.Name`
_VALUES = (SymbolKind.VARIABLE, SymbolKind.PROPERTY)
_BY_TYPE = (SymbolKind.TYPE, SymbolKind.PROPERTY)


def compare_apis(old: Sequence[Symbol], new: Sequence[Symbol], language: str) -> list[ApiChange]:
    """What breaks most comes first, and the changes marked `internal` last."""
    changes = _Comparison(Reach(old), Reach(new), language).changes()
    return sorted(changes, key=lambda change: (change.internal, _ORDER[change.kind], change.name, change.parameter))


@dataclass(slots=True)
class _Finding:
    """One difference in one symbol, and the classes through which users meet it."""

    symbol: Symbol
    owners: list[Symbol] = field(default_factory=list)  # of a member. For an export, it is itself


class _Comparison:
    def __init__(self, old: Reach, new: Reach, language: str) -> None:
        self._old = old
        self._new = new
        self._language = language
        self._tops = {_top(symbol.name) for symbol in old.exports if not symbol.internal}
        self._arrivals: dict[str, list[Symbol]] = defaultdict(list)  # exports that no old name leads to
        for symbol in new.exports:
            if not any(map(old.find, _names(symbol))):
                self._arrivals[own_name(symbol.name)].append(symbol)
        self._destinations: set[str] = set()
        self._pairs: list[tuple[Symbol, Symbol]] = []  # whose members are to be compared
        # By a member's own name, which is empty for an export, and the difference; then by the symbol's name.
        self._findings: dict[tuple[str, Difference], dict[str, _Finding]] = defaultdict(dict)

    def changes(self) -> Iterator[ApiChange]:
        for symbol in self._old.exports:
            if self._is_importable(symbol):
                yield from self._compare_export(symbol)
        yield from self._added_exports()
        self._compare_members()
        for (member, difference), findings in self._findings.items():
            ending = f".{member}" if member else ""
            for declarer, owners in self._families(findings).items():
                owners.sort(key=partial(_prominence, declarer=declarer))
                names = [name + ending for owner in owners for name in self._old.names(owner)]
                yield _change(difference, names, internal=owners[0].internal or self._is_echo(owners[0], declarer))

    def _is_importable(self, symbol: Symbol) -> bool:
        """Private and borrowed types are symbols only while a public one needs them, so their absence says nothing."""
        if not symbol.internal:
            return True
        return self._language == "python" and "._" not in symbol.name and _top(symbol.name) in self._tops

    def _compare_export(self, symbol: Symbol) -> Iterator[ApiChange]:
        found = {name: self._new.find(name) for name in self._old.names(symbol)}
        lost = [name for name in found if not found[name]]
        successor = next(filter(None, found.values()), None) or self._destination(symbol)
        if successor is None:
            if not all(map(self._went_with_module, lost)):
                yield _change(_removal(symbol), lost, internal=symbol.internal)
            return
        if lost and not self._only_changed_home(symbol, lost):
            moved = Difference(ChangeKind.MOVED, replacement=successor.name, message=symbol.deprecated or "")
            is_reshuffle = symbol.name not in lost or (_is_buried(symbol) and _is_buried(successor))
            yield _change(moved, lost, internal=symbol.internal or is_reshuffle)
        for difference in differences(symbol, successor, self._language):
            self._note("", difference, symbol, symbol)
        if symbol.defined_at == successor.defined_at or not self._is_borrowed(symbol):
            self._pairs.append((symbol, successor))

    def _only_changed_home(self, symbol: Symbol, lost: list[str]) -> bool:
        """It keeps its advertised name. The module that defined it is still there, and often imports it."""
        home = symbol.defined_at.rpartition(".")[0]
        return symbol.name not in lost and lost == [symbol.defined_at] and self._new.find(home) is not None

    def _is_borrowed(self, symbol: Symbol) -> bool:
        """Another package's, which one of the lower modules happens to import."""
        return "." in symbol.parent and bool(symbol.defined_at) and _top(symbol.defined_at) not in self._tops

    def _destination(self, symbol: Symbol) -> Symbol | None:
        """The one new export that has its own name and kind."""
        candidates = [
            other
            for other in self._arrivals.get(own_name(symbol.name), ())
            if other.kind is symbol.kind and not _OTHER_MAJOR.search(other.name)
        ]
        if len(candidates) != 1 or symbol.kind is SymbolKind.MODULE or candidates[0].internal > symbol.internal:
            return None
        self._destinations.add(candidates[0].name)
        return candidates[0]

    def _went_with_module(self, name: str) -> bool:
        module = self._old.find(name.rpartition(".")[0])
        return module is not None and not any(map(self._new.find, _names(module)))

    def _added_exports(self) -> Iterator[ApiChange]:
        for symbols in self._arrivals.values():
            for symbol in symbols:
                is_in_new_module = symbol.parent and not self._old.find(symbol.parent)
                if not (symbol.internal or is_in_new_module or symbol.name in self._destinations):
                    yield _change(_ADDED, _names(symbol), internal=False)

    def _compare_members(self) -> None:
        # An inherited member is met through many classes, but compared once: by its name and its two symbols.
        known: dict[tuple[str, int, int], list[Difference]] = {}
        unchanged: dict[str, Symbol] = {}  # the newer symbol, by the older one's name: the quick way past most
        entered: set[str] = set()
        for owner, successor in self._pairs:
            if not self._has_comparable_members(owner, successor):
                continue
            before, after = self._old.members(owner), self._new.members(successor)
            if owner.kind is SymbolKind.MODULE:  # its exports are compared already
                before = {name: member for name, member in before.items() if _is_inherited(owner, member)}
                after = {name: after[name] for name in before if name in after}
            for name, old in before.items():
                new = after.get(name)
                if new is not None and unchanged.get(old.name) is new:
                    continue
                key = (name, id(old), id(new))
                found = known.get(key)
                if found is None:
                    found = known[key] = differences(old, new, self._language) if new else [_removal(old)]
                    if new and self._old.has_members(old) and old.name not in entered and not name.startswith("_"):
                        entered.add(old.name)
                        self._pairs.append((old, new))
                if new and not found:
                    unchanged[old.name] = new
                for difference in found:
                    self._note(name, difference, old, owner)
            for name in () if owner.internal else sorted(after.keys() - before.keys()):
                if not after[name].internal:
                    self._note(name, _ADDED, after[name], owner)

    def _has_comparable_members(self, old: Symbol, new: Symbol) -> bool:
        """A value whose type could be told in only one version has not gained or lost its members by that."""
        if old.kind in _VALUES or new.kind in _VALUES:
            return self._old.has_members(old) and self._new.has_members(new)
        if old.kind is SymbolKind.MODULE:
            return bool(old.bases)
        return self._old.has_members(old) or self._new.has_members(new)

    def _note(self, member: str, difference: Difference, symbol: Symbol, owner: Symbol) -> None:
        # Python calls these for its users, who can do nothing about them, and overrides come and go.
        if not member.startswith("_") or member == "__call__":
            findings = self._findings[member, difference]
            if symbol.name not in findings:
                findings[symbol.name] = _Finding(symbol)
            findings[symbol.name].owners.append(owner)

    def _families(self, findings: dict[str, _Finding]) -> dict[str, list[Symbol]]:
        """The owners, by what declares the symbol. Those that repeat a base's change are listed with the base's."""
        if len(findings) == 1:
            return {_declarer(finding): finding.owners for finding in findings.values()}
        by_declarer = {_declarer(finding): finding for finding in findings.values()}
        families: dict[str, list[Symbol]] = defaultdict(list)
        for finding in findings.values():
            lineage = self._old.lineage(finding.owners[0])
            eldest = next((by_declarer[name] for name in reversed(lineage) if name in by_declarer), finding)
            families[_declarer(eldest)] += finding.owners
        return families

    def _is_echo(self, owner: Symbol, declarer: str) -> bool:
        """A field or a type alias that had the member from an advertised class, and now has another type."""
        source = self._old.find(declarer)
        return owner.kind in _BY_TYPE and source is not None and source is not owner and not source.internal


def _declarer(finding: _Finding) -> str:
    return finding.symbol.name if finding.owners[0] is finding.symbol else finding.symbol.parent


def _prominence(owner: Symbol, declarer: str) -> tuple[object, ...]:
    is_indirect = owner.kind in _VALUES or owner.kind in _BY_TYPE
    return owner.internal, is_indirect, owner.name.count("."), owner.name != declarer, owner.name


def _is_inherited(module: Symbol, member: Symbol) -> bool:
    """As `axios.get` is, from the default export."""
    return member.kind in (SymbolKind.METHOD, SymbolKind.PROPERTY) and member.parent != module.name


def _is_buried(symbol: Symbol) -> bool:
    """It stands deep in the package, and nothing above offers it."""
    return symbol.name == symbol.defined_at and symbol.name.count(".") >= _DEEP


def _top(name: str) -> str:
    return name.partition(".")[0].partition("/")[0]


def _names(symbol: Symbol) -> list[str]:
    return [symbol.name, *symbol.aliases]


def _removal(symbol: Symbol) -> Difference:
    return Difference(ChangeKind.REMOVED, message=symbol.deprecated or "")


def _change(difference: Difference, names: list[str], *, internal: bool) -> ApiChange:
    return ApiChange(
        kind=difference.kind,
        name=names[0],
        other_names=tuple(names[1:]),
        parameter=difference.parameter,
        before=difference.before,
        after=difference.after,
        replacement=difference.replacement,
        message=difference.message,
        internal=internal,
    )
