"""For each change of an API, the changelog's own sentence and the replacement. None is better than a wrong one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from anydocs.catalog.symbol import Symbol, own_name
from anydocs.changes.chronicle import Chronicle, Statement
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.changes.releases import in_full, version_held
from anydocs.changes.wording import Event, advised_name, gives_advice, names_in, owners_named
from anydocs.index.reader import Index
from anydocs.text.words import is_identifier, stem

# What a sentence must say to explain each kind of change, the best first.
_EXPLAINED_BY = {
    ChangeKind.REMOVED: (Event.GONE, Event.DEPRECATED),
    ChangeKind.MOVED: (Event.GONE, Event.DEPRECATED),
    ChangeKind.DEPRECATED: (Event.DEPRECATED, Event.GONE),
    ChangeKind.REQUIRED: (Event.REQUIRED,),
    ChangeKind.DEFAULT: (Event.DEFAULT,),
    ChangeKind.ADDED: (Event.ADDED,),
}
_GOING = (ChangeKind.REMOVED, ChangeKind.MOVED, ChangeKind.DEPRECATED)


def explain(changes: Iterable[ApiChange], old_index: Index, new_index: Index) -> list[ApiChange]:
    """In the same order. A replacement or a message that a change already has is kept."""
    upgrade = _Upgrade(old_index, new_index, Chronicle(new_index), since=version_held(old_index))
    return [upgrade.explained(change) for change in changes]


def explain_absence(change: ApiChange, index: Index, chronicle: Chronicle) -> ApiChange:
    """Where no older version is held, by all the releases up to this one."""
    return _Upgrade(index, index, chronicle, since="").explained(change)


class _Upgrade:
    def __init__(self, old: Index, new: Index, new_chronicle: Chronicle, *, since: str) -> None:
        self._old, self._new = old, new
        self._since, self._until = in_full(since), in_full(version_held(new))
        self._old_chronicle, self._new_chronicle = Chronicle(old), new_chronicle

    def explained(self, change: ApiChange) -> ApiChange:
        about = self._about(change, self._new_chronicle)
        between = [one for one in about if self._is_between(one)]
        telling = [one for event in _EXPLAINED_BY[change.kind] for one in between if event in one.events]
        if change.kind not in _GOING:
            return replace(change, explanation=telling[0].sentence.cited) if telling else change
        about = about or self._about(change, self._old_chronicle)
        earlier = [one for one in about if one.version and in_full(one.version) <= self._since]
        notices = [one for one in earlier if Event.DEPRECATED in one.events]
        told = telling + notices[:1]
        # "Use `a` instead of `b`" tells of a replacement only in the release that deprecates `b`.
        beside = [one for one in about if any(one.version == other.version for other in told) and not one.events]
        beside = [one for one in beside if "instead of" in one.mention.before]
        explanation = told[0].sentence.cited if told else change.explanation
        message = change.message or self._old_notice(change)
        if not message and explanation and not gives_advice(explanation.sentence):
            message = next(filter(gives_advice, (one.sentence.cited.sentence for one in told)), "")
        replacement = change.replacement or self._replacement(change, message, told + beside)
        return replace(change, explanation=explanation, message=message, replacement=replacement)

    def _is_between(self, statement: Statement) -> bool:
        """What stands under no release, as in a migration guide, counts if the older docs did not say it."""
        if statement.version:
            return self._since < in_full(statement.version) <= self._until
        name = max(names_in(statement.sentence.text), key=len)
        return all(one.sentence.text != statement.sentence.text for one in self._old_chronicle.about(name))

    def _about(self, change: ApiChange, chronicle: Chronicle) -> list[Statement]:
        statements = chronicle.about(change.parameter.lstrip("*.") or own_name(change.name))
        if change.parameter:
            return [one for one in statements if self._is_of_parameter(one, change)]
        is_alone = bool(statements) and not self._has_namesake(change)
        return [one for one in statements if _is_of_symbol(one, change, is_alone=is_alone)]

    def _has_namesake(self, change: ApiChange) -> bool:
        """Whether a sentence with the bare name may be about another symbol."""
        name = own_name(change.name)
        own = {change.name, change.replacement, *change.other_names}
        others = (symbol for symbol in _named(self._new, name) if own.isdisjoint((symbol.name, *symbol.aliases)))
        return any(symbol.deprecated is None and not symbol.internal for symbol in others)

    def _is_of_parameter(self, statement: Statement, change: ApiChange) -> bool:
        """If the sentence names anything that takes such a parameter, it must name this one's owner."""
        owners = {own_name(name) for name in (change.name, *change.other_names)}
        if qualifier := statement.mention.qualifier:
            return qualifier in owners
        others = names_in(statement.sentence.text) - {change.parameter}
        takers = [symbol for name in others for symbol in self._taking(name, change.parameter)]
        if owners & others:
            classes = {own_name(symbol.parent) for symbol in takers} & others
            return not classes or not classes.isdisjoint(_holders(change))
        return statement.mention.is_parameter and not takers

    def _taking(self, name: str, parameter: str) -> Iterator[Symbol]:
        for symbol in (*_named(self._old, name), *_named(self._new, name)):
            if any(one.name == parameter for one in symbol.parameters):
                yield symbol

    def _old_notice(self, change: ApiChange) -> str:
        symbol = _symbol(self._old, change.name)
        if symbol and change.parameter:
            return next((one.deprecated or "" for one in symbol.parameters if one.name == change.parameter), "")
        return symbol.deprecated or "" if symbol else ""

    def _replacement(self, change: ApiChange, message: str, statements: list[Statement]) -> str:
        advised = (advised_name(message), *(one.successor for one in statements))
        current = next((name for name in advised if name and self._is_current(name, change)), "")
        return current or self._twin(change)

    def _is_current(self, advised: str, change: ApiChange) -> bool:
        """Old advice may lead to a name that has gone as well."""
        name = own_name(re.split(r"[(=]", advised)[0])
        if advised == change.name or re.split(r"[(=]", advised)[0] == (change.parameter or own_name(change.name)):
            return False
        if advised.endswith(".".join(change.name.split(".")[-2:])) and not change.parameter:
            return False
        if change.parameter and advised == name and (symbol := _symbol(self._new, change.name)):
            return any(one.name == name for one in symbol.parameters) or any(_named(self._new, name))
        return any(_named(self._new, name)) or not any(_named(self._old, name))

    def _twin(self, change: ApiChange) -> str:
        """The one parameter beside it that is the same word in another form: `proxy` for `proxies`."""
        symbol = _symbol(self._new, change.name) if change.parameter else None
        if symbol is None:
            return ""
        others = [one.name for one in symbol.parameters if one.name != change.parameter and one.deprecated is None]
        twins = [name for name in others if _root(name) == _root(change.parameter)]
        return twins[0] if len(twins) == 1 else ""


def _is_of_symbol(statement: Statement, change: ApiChange, *, is_alone: bool) -> bool:
    mention, name, holders = statement.mention, own_name(change.name), _holders(change)
    if mention.is_parameter:
        return False
    if mention.qualifier:
        is_variable = mention.qualifier.islower()
        return mention.qualifier in holders or (is_variable and is_alone and is_identifier(name))
    if holders & (names_in(statement.sentence.text) if is_identifier(name) else owners_named(mention)):
        return True
    return is_alone and (is_identifier(name) or not name.islower() or change.name.count(".") == 1)


def _holders(change: ApiChange) -> set[str]:
    """The last part of the class or module that it is in, by each of its names."""
    return {own_name(name.rpartition(".")[0]) for name in (change.name, *change.other_names)}


def _symbol(index: Index, name: str) -> Symbol | None:
    table = index.symbol_table
    if table is None:
        return None
    return table.get(next((one.symbol for one in table.ending_in(own_name(name)) if one.name == name), name))


def _named(index: Index, name: str) -> Iterator[Symbol]:
    """The symbols with this last part."""
    if table := index.symbol_table:
        found = dict.fromkeys(one.symbol for one in table.ending_in(name) if own_name(one.name) == name)
        yield from filter(None, map(table.get, found))


def _root(name: str) -> str:
    return stem(name.replace("_", ""))
