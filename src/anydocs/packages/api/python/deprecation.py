"""The ways in which Python code says that something is deprecated. Each gives the message, or None."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from anydocs.packages.api.python.syntax import (
    STRINGS,
    arguments,
    descendants,
    field_text,
    head,
    last_name,
    parse_expression,
    parts,
    string_value,
    strings_in,
    text,
    unwrapped,
)

_SIGN = re.compile(r"deprecat|RemovedIn|FutureWarning", re.I)
_WARNS = re.compile(r"warn|deprecat", re.I)
_OF_PARAMETERS = re.compile(r"param|arg|keyword|positional|option", re.I)
_OF_CALLING_STYLE = re.compile(r"nonkeyword|positional|keyword_only", re.I)
_DIRECTIVE = re.compile(r"( *)(?:\.\. deprecated::|!!! \w+ \"deprecated\"|!!! deprecated|deprecated[:.])(.*)", re.I)
_OTHER_SECTION = re.compile(r"(?:Parameters|Attributes|Returns|Notes|Examples)\n-{3}|:param ", re.M)
_ENTRY = re.compile(r" *(?::param (?:[^:]* )?([\w*\\]+):|([\w*]+)(?: \(.*\))? ?:(?: |$))(.*)")
_SAYS_DEPRECATED = re.compile(r"\W*deprecated\b", re.I)
# Its first sentence is about some way of calling the thing, and not about the thing.
_OF_ONE_USE = re.compile(r"(?:Since \S+ )?(?!Use )(?:(?!\. ).){0,200}\b(?:argument|parameter|keyword|[Pp]assing)")
_ROLE = re.compile(r"(?::py)?:\w+:`~?(?:_\w+\.|\.)?([^`]+)`")  # Sphinx's, less an abbreviated module
_VERSION = re.compile(r"v?\d[\w.]*")
_CONDITION = re.compile(r"(\w+)(?: is not [\w.]+| != [\w.]+)?|[\"'](\w+)[\"'] in \w+")


def may_warn(source: str) -> bool:
    return "eprecat" in source or "RemovedIn" in source or "FutureWarning" in source


def from_warning(statements: Iterable[Node]) -> str | None:
    """Of a warning that is one of these statements, and so is given whatever the arguments are."""
    earlier: dict[str, Node] = {}
    for statement in statements:
        if statement.type == "if_statement" and any(descendants(statement, "return_statement")):
            return None  # what follows is reached only in some cases
        call = unwrapped(statement)
        if call.type == "assignment":
            earlier[field_text(call, "left")] = call
        elif call.type == "call" and _is_warning(call):
            given = arguments(call).positional[:1]
            return _message(call) or (_message(earlier[text(given[0])]) if given and text(given[0]) in earlier else "")
    return None


def _is_warning(call: Node) -> bool:
    called = last_name(field_text(call, "function"))
    if not _WARNS.search(called) or re.search(r"filter|check|maybe|_if_|handle|valid", called):
        return False
    if called.lstrip("_").startswith(("warn", "deprecat")) or called.endswith(("warn", "warning")):
        return _SIGN.search(text(call)) is not None and not _OF_PARAMETERS.search(called)
    return False


def _message(call: Node) -> str:
    strings = [" ".join(found.split()) for found in strings_in(call)]
    sentence = max(strings, key=len, default="")
    given = arguments(call)
    sentence = re.sub(r"\{[^{}]*\b(?:self|cls)\b[^{}]*\}\.", "", sentence)  # `{type(self).__name__}.method`
    words = [sentence] if " " in sentence else []
    for key in ("alternative", "use_instead", "replacement"):
        instead = string_value(given.keywords.get(key))
        if instead and instead not in words:
            words.append(f"Use {instead} instead.")
    version = next(filter(_VERSION.fullmatch, strings), "")
    return _without_roles(" ".join(words)) or (f"Since {version}." if version else "")


def from_decorators(decorators: Iterable[str]) -> str | None:
    for decorator in decorators:
        name = last_name(decorator)
        is_named_so = "deprecat" in name.lower() or ("legacy" in name and "alternative=" in decorator)
        if is_named_so and not _OF_PARAMETERS.search(name) and not name.startswith("un"):
            call = parse_expression(decorator)
            return _message(call) if call and call.type == "call" else ""
    return None


def from_docstring(doc: str) -> str | None:
    """A note that is indented, or stands among the parameters, is about one of those."""
    if "eprecated" not in doc and "DEPRECATED" not in doc:
        return None
    lines = _OTHER_SECTION.split(doc, maxsplit=1)[0].split("\n")
    for number, line in enumerate(lines):
        found = _DIRECTIVE.fullmatch(line)
        if found and not found[1] and not (line[0].islower() and number):
            message = _directive_text(found, lines, number)
            if not _OF_ONE_USE.match(message):
                return message
    return None


def _directive_text(found: re.Match[str], lines: list[str], number: int) -> str:
    words = found[2].split()
    if words and _VERSION.fullmatch(words[0]):
        words[0] = f"Since {words[0].rstrip('.')}."
    for following in range(number + 1, len(lines)):
        line = lines[following]
        if line.strip() and not line.startswith(f"{found[1]} "):
            break
        words += line.split()
    return _without_roles(" ".join(words))


def _without_roles(message: str) -> str:
    return _ROLE.sub(r"`\1`", message).replace("``", "`")


def parameters_in_docstring(doc: str, names: set[str]) -> dict[str, str]:
    if "eprecated" not in doc:
        return {}
    deprecated: dict[str, str] = {}
    current, indent = "", 0
    lines = doc.split("\n")
    for number, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        if not line.strip():
            continue
        if current and depth > indent:
            if current not in deprecated and (found := _DIRECTIVE.fullmatch(line)):
                message = _directive_text(found, lines, number)
                if not re.search(r"\b(?:[Pp]assing|values?|default|option)\b", message):  # only some of its uses
                    deprecated[current] = message
            continue
        entry = _ENTRY.match(line)
        name = (entry[1] or entry[2]) if entry else ""
        current, indent = (name if name in names else ""), depth
        if entry and current and _SAYS_DEPRECATED.match(entry[3]):
            deprecated[current] = entry[3].strip()
    return deprecated


def parameters_in_decorators(decorators: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Such as `@deprecate_kwarg("old", "new")` and `@deprecated_params(old=("2.0", "Use new."))`."""
    for decorator in decorators:
        name = last_name(decorator)
        is_about_them = re.search(r"deprecat|rename|delete", name) and _OF_PARAMETERS.search(name)
        call = parse_expression(decorator) if is_about_them and not _OF_CALLING_STYLE.search(name) else None
        if call is None:
            continue
        given = arguments(call)
        for key, value in given.keywords.items():
            if value.type == "tuple":
                yield key, " ".join(max(strings_in(value), key=len, default="").split())
        values = [*given.positional, *given.keywords.values()]
        strings = [string_value(value) or "" for value in values if value.type in STRINGS]
        names = [found for found in strings if found.isidentifier()]
        if names:
            yield names[0], f"Use {names[1]} instead." if names[1:] else ""


def parameters_in_body(statements: Iterable[Node], names: set[str]) -> Iterator[tuple[str, str]]:
    """Those that are warned about as soon as they are given: `if old is not None: warn(...)`."""
    for statement in statements:
        found = _CONDITION.fullmatch(field_text(statement, "condition")) if statement.type == "if_statement" else None
        if found and (found[2] or head(found[1]) in names):
            message = from_warning(parts(statement.child_by_field_name("consequence")))
            if message is not None:
                yield found[1] or found[2], message
