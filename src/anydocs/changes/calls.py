"""What changed in a symbol that both versions have: whether it is deprecated, and how it is called."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from anydocs.catalog.symbol import Parameter, Symbol, SymbolKind
from anydocs.changes.records import ChangeKind

_CALLABLE = (SymbolKind.FUNCTION, SymbolKind.METHOD, SymbolKind.CLASS)
# Any other default is a constant or a sentinel, whose name can change while its value stays.
_LITERAL = re.compile(r"""None|True|False|null|true|false|-?\d[\d_]*(?:\.\d*)?|b?"[^"]*"|b?'[^']*'""")
_STARS = ("*", "...")


class Difference(NamedTuple):
    """An ApiChange less its names."""

    kind: ChangeKind
    parameter: str = ""
    before: str = ""
    after: str = ""
    replacement: str = ""
    message: str = ""


def differences(old: Symbol, new: Symbol, language: str) -> list[Difference]:
    found = []
    if old.deprecated is None and new.deprecated is not None:
        found.append(Difference(ChangeKind.DEPRECATED, message=new.deprecated))
    if old.parameters != new.parameters and _shows_parameters(old) and _shows_parameters(new):
        compare = _by_name if language == "python" else _by_position
        found += compare(old.parameters, new.parameters)
    return found


def _shows_parameters(symbol: Symbol) -> bool:
    """A variable may be callable, and a class may have a constructor that could not be read."""
    return bool(symbol.parameters) or (symbol.kind in _CALLABLE and symbol.kind is not SymbolKind.CLASS)


def _by_name(old: tuple[Parameter, ...], new: tuple[Parameter, ...]) -> Iterator[Difference]:
    before, after = _keywords(old), _keywords(new)
    gained = {name: parameter for name, parameter in after.items() if name not in before}
    takes_any = any(parameter.name.startswith("**") for parameter in new)
    for position, parameter in enumerate(old):
        if parameter.name not in before:
            continue
        in_its_place = new[position] if position < len(new) else None
        if parameter.name in after:
            yield from _kept(parameter, after[parameter.name])
        elif in_its_place and in_its_place.name in gained and not (parameter.optional or in_its_place.optional):
            del gained[in_its_place.name]
            if not takes_any:
                yield Difference(ChangeKind.MOVED, parameter.name, replacement=in_its_place.name)
        elif not takes_any:
            yield _removed(parameter)
    took_any = any(parameter.name.startswith("*") for parameter in old)
    for parameter in gained.values():
        if not took_any:  # or it may only have been spelled out
            yield _gained(parameter)


def _keywords(parameters: tuple[Parameter, ...]) -> dict[str, Parameter]:
    return {parameter.name: parameter for parameter in parameters if not parameter.name.startswith(("*", "_"))}


def _by_position(old: tuple[Parameter, ...], new: tuple[Parameter, ...]) -> Iterator[Difference]:
    """Callers never write these names. So one that gives way to another was only renamed."""
    before = {parameter.name: parameter for parameter in old}
    after = {parameter.name: parameter for parameter in new}
    lost = [parameter for parameter in old if parameter.name not in after]
    gained = [parameter for parameter in new if parameter.name not in before]
    for name in before:
        if name in after:
            yield from _kept(before[name], after[name])
    if not any(name.startswith(_STARS) for name in (*before, *after)):
        yield from map(_removed, lost[len(gained) :])
        # A name that is new may be another overload's, so it is not known to be required.
        yield from (Difference(ChangeKind.ADDED, parameter.name) for parameter in gained[len(lost) :])


def _removed(parameter: Parameter) -> Difference:
    return Difference(ChangeKind.REMOVED, parameter.name, message=parameter.deprecated or "")


def _gained(parameter: Parameter) -> Difference:
    return Difference(ChangeKind.ADDED if parameter.optional else ChangeKind.REQUIRED, parameter.name)


def _kept(old: Parameter, new: Parameter) -> Iterator[Difference]:
    if old.deprecated is None and new.deprecated is not None:
        yield Difference(ChangeKind.DEPRECATED, old.name, message=new.deprecated)
    if old.optional and not new.optional:
        yield Difference(ChangeKind.REQUIRED, old.name, before=old.default)
    elif old.default != new.default:
        are_literals = _LITERAL.fullmatch(old.default) and _LITERAL.fullmatch(new.default)
        if are_literals and _value(old.default) != _value(new.default):
            yield Difference(ChangeKind.DEFAULT, old.name, before=old.default, after=new.default)


def _value(literal: str) -> str | float:
    try:
        return float(literal)
    except ValueError:
        return literal.replace("'", '"')
