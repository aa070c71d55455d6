"""Hugo's shortcodes, `{{< name arguments >}}` and `{{% name %}}`. Themes define most, so their names must tell."""

import re
from typing import NamedTuple

from anydocs.ingest.formats.markdown.components import CALLOUT_KINDS, CODE_SPAN, callout
from anydocs.ingest.formats.markdown.marks import BREAK, Mark, Marks
from anydocs.text.blocks import Block, Kind

SHORTCODE = re.compile(
    r"""\{\{[<%]\s*+(?P<slash>/?)\s*+(?P<name>\w[\w./-]*+)
    (?P<arguments>(?:"(?:[^"\\]++|\\.){0,200}+"|`[^`]*+`|[^"`>%{]++|[>%](?!\}\})){0,200}+)[>%]\}\}""",
    re.X,
)
_OUTSIDE_CODE = re.compile(f"{CODE_SPAN}|{SHORTCODE.pattern}", re.X)
_ARGUMENT = re.compile(r"""(?:([\w-]++)=)?(?:"((?:[^"\\]++|\\.)*+)"|`([^`]*+)`|(\S++))""")
_COMMENTED = re.compile(r"(\{\{[<%])/\*((?:(?!\{\{[<%]/\*|\*/[>%]\}\})[\s\S])*+)\*/([>%]\}\})")
_CLOSER = re.compile(r"\{\{[<%]\s*+/\s*+([\w./-]++)")
_TYPED_CALLOUTS = frozenset({"alert", "callout", "hint", "notice", "admonition", "pageinfo"})
_TAB_SETS = frozenset({"tabs", "tabpane", "tabset"})
_SHOWN = ("text", "title", "header", "heading", "summary", "label", "subtitle", "caption", "alt", "description")
_CODE_SHORTCODES = {"highlight": "", "mermaid": "mermaid"}


class Shortcode(NamedTuple):
    name: str
    positional: list[str]
    named: dict[str, str]

    def first(self, *names: str) -> str:
        """The argument that has one of these names, or else stands first."""
        return next(filter(None, map(self.named.get, names)), self.positional[0] if self.positional else "")

    @property
    def code_language(self) -> str | None:
        """None unless its content is code."""
        if self.name in _CODE_SHORTCODES:
            return _CODE_SHORTCODES[self.name] or self.first("lang")
        if self.name == "tab" and self.named.get("text") != "true":
            return self.named.get("codelang") or self.named.get("lang")
        return None

    @property
    def tab_name(self) -> str:
        return self.first("name", "header", "title", "tabName", "label") if self.name == "tab" else ""


def shortcode_of(found: re.Match[str]) -> Shortcode:
    call = Shortcode(found["name"].rstrip("/"), [], {})
    for name, quoted, raw, bare in _ARGUMENT.findall(found["arguments"].rstrip().removesuffix("/")):
        value = " ".join((quoted.replace('\\"', '"') or raw or bare).split())
        if name:
            call.named[name] = value
        else:
            call.positional.append(value)
    return call


def as_shown(text: str) -> str:
    """`{{</* name */>}}` is how a page shows `{{< name >}}` without calling it."""
    return _COMMENTED.sub(r"\1\2\3", text)


class Shortcodes:
    """Those in the prose of one page."""

    def __init__(self, page: str, marks: Marks) -> None:
        self._marks = marks
        self._closed = set(_CLOSER.findall(page)) if "{{" in page else set()

    def expanded(self, prose: str) -> str:
        if "{{" not in prose:
            return prose
        return as_shown(_OUTSIDE_CODE.sub(self._replace, prose))

    def _replace(self, found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        call = shortcode_of(found)
        has_content = call.name in self._closed and not found["arguments"].rstrip().endswith("/")
        is_callout = has_content and (call.name in _TYPED_CALLOUTS or call.name in CALLOUT_KINDS)
        if call.name == "highlight":  # within a line; the scanner takes the others
            return "`"
        if found["slash"]:
            if call.name in _TAB_SETS:
                return self._marks.add(Mark(call.name, Block(Kind.TABS_END)))
            return self._marks.add(Mark(call.name)) if is_callout else ""
        if call.name in ("ref", "relref"):
            return re.sub(r"(?:(?<=/)_?index)?\.md(?=#|$)", "", call.first("path"))
        if call.tab_name:
            rest = f"`{call.named['include']}`" if "include" in call.named else ""
            return self._marks.add(Mark(call.name, Block(Kind.TAB, call.tab_name))) + rest
        if is_callout:
            return self._marks.add(Mark(call.name, _callout(call)))
        shown = ". ".join(call.named[name] for name in _SHOWN if call.named.get(name))
        if has_content:
            # An argument with spaces is a title; one without is more likely a style.
            title = shown or " ".join(value for value in call.positional if " " in value)
            return f"{BREAK}**{title}**{BREAK}{BREAK}" if title else ""
        arguments = " ".join([*call.positional, *(f"{name}={value}" for name, value in call.named.items())])
        # Its template would make text of these, so they are all that there is to show.
        return shown or (f"({call.name}: {arguments})" if arguments else "")


def _callout(call: Shortcode) -> Block:
    words = [*filter(None, map(call.named.get, ("type", "style", "color"))), *call.positional]
    kind = call.name
    if kind in _TYPED_CALLOUTS:
        kind = next((word for word in words if word.lower() in CALLOUT_KINDS), "note")
    return callout(kind, call.named.get("title") or " ".join(word for word in call.positional if word != kind))
