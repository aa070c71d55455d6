"""Described objects (functions, classes, options...), each as a section with the anchor that Sphinx gives it."""

import re
import unicodedata
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from anydocs.ingest.formats.rst.external import write_autodoc
from anydocs.ingest.formats.rst.tree import Call, Directive
from anydocs.text.anchors import heading_text
from anydocs.text.blocks import Block, Kind, code_span

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer

_CLASSES = frozenset("class exception struct interface".split())
_MEMBERS = frozenset(
    "function method classmethod staticmethod abstractmethod attribute property data decorator decoratormethod "
    "coroutinefunction coroutinemethod awaitablefunction awaitablemethod cofunction comethod type member macro var "
    "enum enumerator union".split()
)
_IN_CODE = _CLASSES | _MEMBERS
_BY_NAME = frozenset("envvar confval describe object".split())
_DOMAINS = frozenset("py js c cpp rst http".split())
_SHOWN_OPTIONS = ("type", "value", "default", "canonical", "platform", "synopsis")
_SHOWN_FLAGS = ("abstractmethod", "abstract", "final", "classmethod", "staticmethod", "async")
_NAME = re.compile(r"[\w$][\w$.]*+(?:::[\w~]++)*+")
_MAX_SIGNATURE_CHARS = 2000  # of which the name is looked for


@dataclass(slots=True)
class Scope:
    """What the names of the objects that follow are relative to."""

    module: str = ""
    class_name: str = ""
    program: str = ""
    domain: str = "py"


@dataclass(frozen=True, slots=True)
class _Named:
    name: str  # for the heading
    anchors: list[str]
    signature: str
    full_name: str = ""


def is_object(call: Call) -> bool:
    domain, _, kind = call.name.rpartition(":")
    if not call.argument:
        return False
    return domain in _DOMAINS or kind in _BY_NAME or kind.removeprefix("auto") in _IN_CODE or _is_option(kind)


def write_object(writer: "Writer", node: Directive) -> None:
    objects = [_named(node.call, signature, writer.scope) for signature in _signatures(node.call.argument)]
    # Some authors give only the signature to the directive, and describe it in the text below.
    is_bare = not node.children and not node.call.name.startswith("auto")
    with _section(writer, objects, is_bare=is_bare):
        _describe(writer, node, objects)


def _describe(writer: "Writer", node: Directive, objects: list[_Named]) -> None:
    call = node.call
    scope = writer.scope
    first = objects[0]
    outer_class = scope.class_name
    says_more = any(named.signature != named.name for named in objects)
    if says_more and (not call.name.startswith("auto") or "(" in call.argument):
        is_python = bool(first.full_name) and (call.name.rpartition(":")[0] or scope.domain) == "py"
        signatures = "\n".join(named.signature for named in objects)
        writer.add_code(signatures, 0, language="python" if is_python else "text")
    if call.name.startswith("auto"):
        for named in objects:
            write_autodoc(writer, named.full_name or named.name, call)
    write_facts(writer, call, 0)
    if call.name.rpartition(":")[2].removeprefix("auto") in _CLASSES:
        scope.class_name = first.name
    writer.write(node.children, 0)
    scope.class_name = outer_class


def write_facts(writer: "Writer", call: Call, depth: int) -> None:
    for option in _SHOWN_OPTIONS:
        if value := call.options.get(option):
            writer.add(Block(Kind.ITEM, f"{option.title()}: {writer.inline.markdown(value)}", depth, "-"))


def sphinx_id(text: str) -> str:
    """Unlike a heading's id, an object's keeps its case, dots and underscores (sphinx.util.nodes.make_id)."""
    in_ascii = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-zA-Z0-9._]+", "-", in_ascii).lstrip("-0123456789._").rstrip("-")


def _section(writer: "Writer", objects: list[_Named], *, is_bare: bool) -> AbstractContextManager[None]:
    """Where the author has just put a heading that names the object, that is its section."""
    anchors = [anchor for named in objects for anchor in named.anchors if writer.claim(anchor)]
    anchor = anchors[0] if anchors else ""
    last = writer.blocks[-1] if writer.blocks else None
    if last and last.kind is Kind.HEADING and last.level > 1 and _is_named(last, objects[0]):
        aliases = (*last.aliases, last.anchor, *anchors[1:]) if anchor else last.aliases
        writer.blocks[-1] = replace(last, anchor=anchor or last.anchor, aliases=tuple(filter(None, aliases)))
        return nullcontext()
    writer.aliases += anchors[1:]
    title = ", ".join(dict.fromkeys(code_span(named.name) for named in objects))
    return writer.subsection(title, anchor, takes_what_follows=is_bare)


def _is_named(heading: Block, named: _Named) -> bool:
    written = heading_text(heading.text).removesuffix("()")
    return f".{named.full_name or named.name}".endswith(f".{written}")


def _signatures(argument: str) -> list[str]:
    """One a line, unless a line ends in a backslash or inside brackets."""
    signatures: list[list[str]] = []
    open_brackets = 0
    for line in argument.replace("\\\n", " ").split("\n"):
        if open_brackets <= 0:
            signatures.append([])
            open_brackets = 0
        signatures[-1].append(line.replace("\\*", "*"))
        open_brackets += line.count("(") - line.count(")")
    return [" ".join(" ".join(lines).split()) for lines in signatures]


def _is_option(kind: str) -> bool:
    return kind in ("option", "cmdoption") or kind.endswith("-option")


def _named(call: Call, signature: str, scope: Scope) -> _Named:
    domain, _, kind = call.name.rpartition(":")
    domain = domain or scope.domain
    if _is_option(kind):
        flags = [re.split(r"[\s=\[]", form, maxsplit=1)[0] for form in signature.split(", ")]
        prefix = f"cmdoption-{scope.program}"
        anchors = [sphinx_id(f"{prefix}-{flag if flag[:1] in '-/+' else f'arg-{flag}'}") for flag in flags if flag]
        return _Named(signature, anchors, signature)
    if domain == "http":
        request = f"{kind.upper()} {signature}"
        return _Named(request, [f"{kind}-{re.sub(r'[<>:/]', '-', signature)}"], request)
    if kind.removeprefix("auto") in _IN_CODE:
        return _named_in_code(call, domain, signature, scope)
    anchors = [] if kind in ("describe", "object") else [sphinx_id(f"{kind}-{signature}")]
    return _Named(signature, anchors, signature)


def _named_in_code(call: Call, domain: str, signature: str, scope: Scope) -> _Named:
    is_c = domain in ("c", "cpp")
    names = _NAME.findall(re.split(r"[(\[=]", signature[:_MAX_SIGNATURE_CHARS], maxsplit=1)[0])
    if not names:
        return _Named(signature, [], signature)
    if is_c:  # the type comes first; C++ anchors are mangled, and not worked out here
        return _Named(names[-1], [f"c.{names[-1]}"] if domain == "c" else [], signature)
    written = (names[-1] if names[0] in ("async", "await", "new") else names[0]).replace("::", ".")
    module = call.options.get("module", scope.module)
    name = written.removeprefix(f"{module}.") if call.name.startswith("auto") else written
    if scope.class_name and not name.startswith(f"{scope.class_name}."):
        name = f"{scope.class_name}.{name}"
    # Autodoc takes the dots before a class or a function to be its module.
    is_absolute = call.name in ("autoclass", "autoexception", "autofunction", "autodata") and "." in written
    is_absolute |= call.name.startswith("auto") and written.partition(".")[0] == module.partition(".")[0]
    full_name = written if is_absolute else f"{module}.{name}".lstrip(".")
    kind = call.name.rpartition(":")[2].removeprefix("auto")
    words = [flag for flag in _SHOWN_FLAGS if flag in call.options]
    if kind in ("class", "exception", "classmethod", "staticmethod", "property"):
        words.append(kind)
    shown = signature.replace(written, f"@{full_name}" if kind.startswith("decorator") else full_name, 1)
    return _Named(name, [sphinx_id(full_name)], " ".join([*words, shown]), full_name)
