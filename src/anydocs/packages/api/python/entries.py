"""The symbol of one class, function or variable."""

import re
import textwrap
from dataclasses import replace

from anydocs.catalog.symbol import Parameter, Symbol, SymbolKind
from anydocs.packages.api.python import deprecation
from anydocs.packages.api.python.constructors import constructor
from anydocs.packages.api.python.records import Definition, Signature
from anydocs.packages.api.python.signatures import shown, without_receiver
from anydocs.packages.api.python.supplied_docs import SuppliedDocs
from anydocs.packages.api.python.syntax import (
    arguments,
    last_name,
    one_line,
    parse_expression,
    string_value,
    without_margin,
)

_PROPERTY = re.compile(r"property$|^cache_readonly$|memoized_attribute$|^reify$|^getter$|^lazy_?attr", re.I)
_ENUM = re.compile(r"(?:Enum|Flag)$")
_TYPE_ALIAS = re.compile(r"(?:\w+\.)?(?:(?:Union|Optional|Literal|Callable|Annotated)\[|(?:NewType|TypeAliasType)\()")
_SHOWN_DECORATORS = ("classmethod", "staticmethod", "contextmanager", "asynccontextmanager", "abstractmethod")
_MAX_VALUE_CHARS = 200  # a longer value is data, but for a type, whose choices are its documentation
_MAX_TYPE_CHARS = 4000


def describe(entry: Symbol, thing: Definition, line: list[Definition], docs: SuppliedDocs) -> Symbol:
    """Fills in an entry that has its names. Its kind is METHOD for any member. `line` is a class's ancestors."""
    doc = docs.doc(thing)
    deprecated = thing.deprecated if thing.deprecated is not None else deprecation.from_docstring(doc)
    if thing.is_variable:
        return _variable(entry, thing, doc, deprecated)
    entry = replace(entry, doc=doc, deprecated=deprecated, defined_at=thing.path)
    if thing.kind is SymbolKind.CLASS:
        return _class(entry, [thing, *line], docs)
    if thing.heading:
        return replace(entry, kind=SymbolKind.TYPE, signatures=(thing.heading,))
    decorators = [last_name(decorator) for decorator in thing.decorators]
    name = entry.name.rpartition(".")[2]
    if any(_PROPERTY.search(decorator) for decorator in decorators):
        returns = thing.signatures[0].returns
        return replace(entry, kind=SymbolKind.PROPERTY, signatures=(f"{name}: {returns}" if returns else name,))
    is_method = entry.kind is SymbolKind.METHOD
    marks = "".join(f"@{decorator}\n" for decorator in decorators if decorator in _SHOWN_DECORATORS and is_method)
    signatures = (
        marks + shown(re.sub(r"(?<=def )\w+", name, found.opening), found.written, found.returns)
        for found in thing.signatures
    )
    return replace(
        entry,
        signatures=tuple(dict.fromkeys(signatures)),
        parameters=_parameters(thing, doc, has_receiver=is_method and "staticmethod" not in decorators),
        doc=_with_parameter_docs(doc, thing.signatures),
    )


def _class(entry: Symbol, line: list[Definition], docs: SuppliedDocs) -> Symbol:
    heading = line[0].heading
    if any(_ENUM.search(last_name(base)) for found in line for base in found.bases):
        return replace(entry, kind=SymbolKind.ENUM, signatures=(heading,))
    entry = replace(entry, kind=SymbolKind.CLASS, signatures=(heading,))
    maker = constructor(line)
    if maker is None:
        return entry
    if not maker.name:  # each field has an entry of its own
        return replace(entry, parameters=_parameters(maker, entry.doc, has_receiver=True))
    name = entry.name.rpartition(".")[2]
    calls = (shown(name, without_receiver(found).written) for found in maker.signatures)
    doc = entry.doc
    if maker in line[0].members.values():
        doc = _with_parameter_docs("\n\n".join(dict.fromkeys([doc, docs.doc(maker)])).strip(), maker.signatures)
    return replace(
        entry,
        signatures=(heading, *dict.fromkeys(calls)),
        parameters=_parameters(maker, doc, has_receiver=True),
        doc=doc,
        deprecated=maker.deprecated
        if entry.deprecated is None and maker in line[0].members.values()
        else entry.deprecated,
    )


def _variable(entry: Symbol, thing: Definition, doc: str, deprecated: str | None) -> Symbol:
    is_type = last_name(thing.annotation) == "TypeAlias" or _TYPE_ALIAS.match(thing.value)
    kind = SymbolKind.TYPE if is_type else SymbolKind.VARIABLE
    value = thing.value
    is_described = "=" in value and re.search(r"\b(?:description|doc|deprecated)=", value)  # a table can be huge
    node = parse_expression(value) if is_described or ("\n" in value and len(value) < 2 * _MAX_TYPE_CHARS) else None
    if node:
        value = one_line(node)
    if node and node.type == "call":
        keywords = arguments(node).keywords
        doc = doc or without_margin(string_value(keywords.get("description") or keywords.get("doc")) or "")
        if deprecated is None:
            deprecated = (
                "" if one_line(keywords.get("deprecated")) == "True" else string_value(keywords.get("deprecated"))
            )
    if len(value) > (_MAX_TYPE_CHARS if is_type else _MAX_VALUE_CHARS):
        value = "..."
    signature = entry.name.rpartition(".")[2]
    if thing.annotation:
        signature += f": {thing.annotation}"
    if value:
        signature += f" = {value}"
    kind = SymbolKind.PROPERTY if entry.kind is SymbolKind.METHOD else kind
    return replace(entry, kind=kind, signatures=(signature,), doc=doc, deprecated=deprecated, defined_at=thing.path)


def _parameters(function: Definition, doc: str, *, has_receiver: bool) -> tuple[Parameter, ...]:
    """The implementation's, which has the real defaults. Where it takes any keyword, the overloads say which."""
    signatures = [function.implementation, *function.overloads] if function.implementation else function.overloads
    lists = [(without_receiver(signature) if has_receiver else signature).parameters for signature in signatures]
    found = {parameter.name: parameter for parameter in lists[0]}
    takes_keywords = any(name.startswith("**") for name in found)
    for parameter in (parameter for others in lists[1:] for parameter in others):
        if function.implementation is None:
            if parameter.name not in found or (parameter.optional and not found[parameter.name].optional):
                found[parameter.name] = parameter
        elif takes_keywords and parameter.keyword_only:
            found.setdefault(parameter.name, parameter)
    deprecated = deprecation.parameters_in_docstring(doc, set(found)) | function.deprecated_parameters
    return tuple(
        replace(parameter, deprecated=deprecated[name]) if name in deprecated else parameter
        for name, parameter in found.items()
    )


def _with_parameter_docs(doc: str, signatures: tuple[Signature, ...]) -> str:
    entries = {entry.partition(":")[0]: entry for signature in reversed(signatures) for entry in signature.docs}
    if not entries:
        return doc
    section = textwrap.indent("\n".join(entries.values()), "    ")
    return f"{doc}\n\nArgs:\n{section}".lstrip()
