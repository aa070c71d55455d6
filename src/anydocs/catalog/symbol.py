"""A package's public API: one symbol for each thing that it offers, under the name that users import."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class SymbolKind(StrEnum):
    MODULE = "module"
    CLASS = "class"
    INTERFACE = "interface"
    ENUM = "enum"
    TYPE = "type"
    FUNCTION = "function"
    METHOD = "method"
    PROPERTY = "property"  # also a field, an attribute or a member of an enum
    VARIABLE = "variable"


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str  # with its `*`, `**` or `...`
    default: str = ""  # as the source writes it
    optional: bool = False
    keyword_only: bool = False
    deprecated: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Symbol:
    """A member's name is its parent's, a dot, and its own.

    In Python a name is its import path: `pandas.DataFrame.merge`. In JavaScript it starts with the module's
    specifier: `zod.ZodString.email`, `next/navigation.useRouter`.
    """

    name: str
    kind: SymbolKind
    parent: str = ""  # the symbol of its module, namespace or class; empty for a top module
    signatures: tuple[str, ...] = ()  # as the source writes them, one for each overload
    parameters: tuple[Parameter, ...] = ()  # of all overloads, without `self`; a class has its constructor's
    doc: str = ""  # the docstring or comment as written, less its quotes, stars and margin
    deprecated: str | None = None  # the message, which may be empty
    aliases: tuple[str, ...] = ()  # its other public names. A member is also found under its parent's aliases
    bases: tuple[str, ...] = ()  # symbols whose members it inherits, in the order of lookup. They are never copied
    defined_at: str = ""  # its name where it is defined, which may be internal
    internal: bool = False  # it can be imported, but the package does not advertise it


@dataclass
class Api:
    language: str  # of the signatures: "python", "ts" or "js"
    symbols: list[Symbol] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be read, for the build's summary


def entry_path(name: str) -> str:
    """The path of a symbol's page. It has one folder, so that `zod/v4` is not taken for a version of the docs."""
    return f"api/{name.replace('/', '.')}"


def entry_paths(symbol: Symbol) -> list[str]:
    """Where its page may be. One that only an internal class declares stands under an alias."""
    return [entry_path(name) for name in (symbol.name, *symbol.aliases)]


def by_entry_path(symbols: Sequence[Symbol]) -> dict[str, Symbol]:
    aliased = {path: symbol for symbol in symbols for path in entry_paths(symbol)}
    return aliased | {entry_path(symbol.name): symbol for symbol in symbols}


def own_name(name: str) -> str:
    """The last part: `merge` of `pandas.DataFrame.merge`."""
    return name.replace("/", ".").rpartition(".")[2]
