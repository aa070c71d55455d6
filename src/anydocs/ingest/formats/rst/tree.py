"""The nodes that the parser adds to docutils' own. Their text is reStructuredText, with inline markup unread."""

import re
from dataclasses import dataclass, field

from docutils import nodes

from anydocs.text.blocks import Block


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Directives whose content is code, with the language that each implies.
CODE_LANGUAGES = {
    **dict.fromkeys(_names("code code-block sourcecode code-cell code-tab parsed-literal raw prompt"), ""),
    **dict.fromkeys(_names("testcode testsetup testcleanup ipython jupyter-execute plot"), "python"),
    **dict.fromkeys(_names("graphviz graph digraph"), "dot"),
    **dict.fromkeys(_names("testoutput productionlist"), "text"),
    "doctest": "pycon",
    "console": "console",
    "math": "latex",
    "mermaid": "mermaid",
    "uml": "plantuml",
}
CALLOUT_LABELS = {
    **{name: name.title() for name in _names("attention caution danger error hint important note tip todo warning")},
    "seealso": "See also",
}
VERSION_LABELS = {
    "versionadded": "Added in version",
    "version-added": "Added in version",
    "versionchanged": "Changed in version",
    "version-changed": "Changed in version",
    "deprecated": "Deprecated since version",
    "version-deprecated": "Deprecated since version",
    "versionremoved": "Removed in version",
    "version-removed": "Removed in version",
}
_READ_BY_LINE = _names("toctree autosummary csv-table index")
_NOT_SHOWN = _names("changelog_imports")  # includes that only tell its extension of other releases
_WITHOUT_ARGUMENT = _names("toctree autosummary parsed-literal math epigraph highlights pull-quote glossary")
_OPTION = re.compile(r":(\w[\w -]*+):(?: ++(.*))?$")


@dataclass(slots=True)
class Call:
    """A directive as it was written."""

    name: str
    argument: str = ""
    options: dict[str, str] = field(default_factory=dict)
    content: list[str] = field(default_factory=list)

    @property
    def holds_markup(self) -> bool:
        return self.name not in CODE_LANGUAGES and self.name not in _READ_BY_LINE and self.name not in _NOT_SHOWN


class Directive(nodes.Element):
    """Its children are its content, where that is markup."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call = call


class Foreign(nodes.Element):
    """Blocks that are not reStructuredText, such as those of an included Markdown file."""

    def __init__(self, blocks: list[Block]) -> None:
        super().__init__()
        self.blocks = blocks


class Heading(nodes.Element):
    def __init__(self, text: str, level: int) -> None:
        super().__init__(text)
        self.level = level


class Item(nodes.Element):
    """Of a list. Its `rawsource` is its marker."""


class Term(nodes.Element):
    """Its `rawsource` is the term, and its children are the definition."""


class Field(Term):
    pass


def split_directive(name: str, lines: list[str]) -> Call:
    """`lines` begin after the "::". This forgives a missing empty line before the content, which docutils refuses."""
    call = Call(name.lower())
    lines = lines or [""]
    end = 1
    if lines[0] and call.name not in CODE_LANGUAGES:
        while end < len(lines) and lines[end] and not _OPTION.match(lines[end].lstrip()):
            end += 1
    head = lines[:end]
    while end < len(lines) and (option := _OPTION.match(lines[end].lstrip())):
        indent = _indent(lines[end])
        value = [call.options.get(option[1], ""), option[2] or ""]
        end += 1
        while end < len(lines) and _indent(lines[end]) > indent:
            value.append(lines[end].strip())
            end += 1
        call.options[option[1]] = " ".join(value).strip()
    call.content = _dedented(lines[end:])
    if call.name in VERSION_LABELS:
        call.argument, _, first_words = head[0].partition(" ")
        call.content = [first_words.strip(), *_dedented(head[1:]), *call.content]
    elif call.name in CALLOUT_LABELS or call.name in _WITHOUT_ARGUMENT:
        call.content = [head[0], *_dedented(head[1:]), *call.content]
    else:
        call.argument = "\n".join(line.strip() for line in head)
    return call


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _dedented(lines: list[str]) -> list[str]:
    indent = min((_indent(line) for line in lines if line), default=0)
    return [line[indent:] for line in lines]
