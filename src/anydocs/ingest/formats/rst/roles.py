"""What Sphinx shows for a role such as :class:`~flask.Flask`, as inline Markdown."""

import re
from dataclasses import dataclass

from anydocs.text.blocks import code_span

_TITLED = re.compile(r"(?s)(.*\S)\s*(?<!\x00)<([^<>]+)>")  # docutils writes an escaping backslash as \x00
_LITERAL = frozenset("code literal file samp command program kbd math regexp mimetype mailheader makevar".split())
_PROSE = frozenset(
    "abbr dfn term guilabel menuselection sub sup subscript superscript emphasis strong title-reference title t "
    "ref numref doc download".split()
)
_CALLED = frozenset({"func", "meth"})
_NUMBER_PREFIXES = {"pep": "PEP ", "pep-reference": "PEP ", "rfc": "RFC ", "rfc-reference": "RFC ", "cve": "CVE-"}


@dataclass(frozen=True, slots=True)
class Reference:
    target: str
    title: str = ""


def split_reference(text: str) -> Reference:
    """Of `title <target>`, or of a target alone."""
    found = _TITLED.fullmatch(text) if text.endswith(">") else None
    if found:
        return Reference(unescaped(found[2]), unescaped(found[1]))
    return Reference(unescaped(text))


def role_markdown(role: str, text: str) -> str:
    """`role` is without its domain. One that is not known is taken to name something in code."""
    if role in _LITERAL or not role:
        return code_span(text.replace("\0", "\\"))
    reference = split_reference(text)
    if role in _PROSE:
        return reference.title or reference.target
    if role in _NUMBER_PREFIXES:
        return reference.title or _NUMBER_PREFIXES[role] + reference.target
    if reference.title:
        return code_span(reference.title)
    if reference.target.isdecimal():  # :issue:`12` and its like mean nothing without the role
        return f"{role} {reference.target}"
    name = _shown_name(reference.target)
    return code_span(f"{name}()" if role in _CALLED and not name.endswith(")") else name)


def _shown_name(target: str) -> str:
    if not re.fullmatch(r"[!~.]+\w[\w.()]*", target):
        return target
    name = target.lstrip("!~.")
    return name.rpartition(".")[2] if "~" in target else name


def unescaped(text: str) -> str:
    return " ".join(re.sub(r"\x00\s?", "", text).split())
