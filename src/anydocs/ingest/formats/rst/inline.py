"""Inline markup as Markdown, with a page's substitutions filled in and its references as links."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from docutils import nodes

from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.rst.includes import source_folder
from anydocs.ingest.formats.rst.parser import Parsed, new_document
from anydocs.ingest.formats.rst.roles import role_markdown, split_reference, unescaped
from anydocs.ingest.formats.rst.tree import Call, Heading
from anydocs.text.blocks import code_span
from anydocs.text.links import absolute_url

_MAYBE_MARKUP = re.compile(r"[`*|\\]|_(?!\w)")
_SPECIAL_IN_MARKDOWN = re.compile(r"[\\*<]|(?<![^\W_])_|_(?![^\W_])")
_CHARACTER_CODE = re.compile(r"(?i)(?:0x|x|\\x|U\+|\\u|&#x)([0-9a-f]{1,6});?|(\d{1,7})")
# docutils' inline parser is quadratic, so a longer paragraph is read in pieces.
_PIECE_CHARS = 4000
# Substitutions that use one another can grow without end. A longer one is shown by its name.
_SUBSTITUTION_CHARS = 2000
_MAX_INDIRECTIONS = 10
# Where conf.py usually is, which a document's name that starts with "/" is relative to.
_SPHINX_ROOT = re.compile(r"(?:(?:.*?/)?docs?/(?:source/)?)?")


class Inline:
    """Each piece of a page is to be rendered once and in order, as that pairs anonymous links with their targets."""

    def __init__(self, parsed: Parsed, file: RawFile) -> None:
        self._file = file
        self._definitions = parsed.substitutions
        self._substituted: dict[str, str] = {}
        self._indirections = 0
        self._targets: dict[str, nodes.Element] = {}
        self._anonymous: deque[nodes.Element] = deque()
        self._label_titles: dict[str, str] = {}
        self._collect_targets(parsed.document)
        self._includer = parsed.includer
        self._inliner = parsed.inliner
        self._inliner.interpreted = _role_node

    @cached_property
    def _memo(self) -> Parsed:
        return Parsed(new_document(), self._includer, inliner=self._inliner)

    def markdown(self, text: str, *, escape: bool = False) -> str:
        """Prose is not escaped unless asked: agents read Markdown as it stands, and only headings are rendered."""
        if not escape and not _MAYBE_MARKUP.search(text):
            return text.replace("\n", " ")
        rendered = []
        for piece in _pieces(text):
            for node in self._inliner.parse(piece, 0, self._memo, nodes.Element())[0]:
                is_escaped = escape and isinstance(node, nodes.Text | nodes.problematic)
                rendered.append(_SPECIAL_IN_MARKDOWN.sub(r"\\\g<0>", node.astext()) if is_escaped else self._node(node))
        return "".join(rendered).replace("\n", " ")

    def page_link(self, text: str) -> str:
        """For an entry of a toctree, or a :doc: role."""
        reference = split_reference(text)
        target = reference.target
        if "*" in target or target == "self" or (":" in target and "://" not in target):
            return reference.title or target
        if target.startswith("/"):
            target = "../" * self._name_in_sphinx().count("/") + target[1:]
        if "://" not in target and target.endswith((".rst", ".txt")):
            target = posixpath.splitext(target)[0]
        return self.link(reference.title or reference.target.lstrip("/"), target)

    def _name_in_sphinx(self) -> str:
        source = source_folder(self._includer)
        if source is None:
            return _SPHINX_ROOT.sub("", self._file.name, count=1)
        return self._includer.page.removeprefix(source).lstrip("/")

    def link(self, label: str, target: str) -> str:
        url = absolute_url(target, "")
        return f"[{label}]({url})" if url and label else label

    def _collect_targets(self, document: nodes.document) -> None:
        labels: list[str] = []
        for node in document.findall(nodes.Element):
            if isinstance(node, nodes.target):
                names = target_names(node)
                self._targets.update(dict.fromkeys(names, node))
                if node.get("anonymous"):
                    self._anonymous.append(node)
                if is_label(node):
                    labels += names
                continue
            if isinstance(node, Heading):
                self._targets.setdefault(nodes.fully_normalize_name(node.rawsource), node)
                self._label_titles.update(dict.fromkeys(labels, node.rawsource.replace("``", "`")))
            labels = []

    def _node(self, node: Any) -> str:
        text: str = node.astext()
        match node:
            case nodes.literal():
                return code_span(text)
            case nodes.emphasis():
                return f"*{text}*"
            case nodes.strong():
                return f"**{text}**"
            case nodes.inline():
                return self._role(node["role"], node.rawsource)
            case nodes.substitution_reference():
                return self._substitution(text)
            case nodes.footnote_reference() | nodes.citation_reference():
                return str(node.rawsource).removesuffix("_")
            case nodes.reference():
                return self._reference(node)
            case nodes.target() if "refuri" in node:  # `label <url>`_ also defines `label`_
                self._targets.update(dict.fromkeys(target_names(node), node))
        return text

    def _role(self, role: str, text: str) -> str:
        if role == "doc":
            return self.page_link(text)
        if role == "ref":
            reference = split_reference(text)
            name = nodes.fully_normalize_name(reference.target)
            if name in self._targets:
                title = reference.title or self._label_titles.get(name, reference.target)
                return self.link(title, f"#{nodes.make_id(name)}")
        return role_markdown(role, text)

    def _reference(self, node: nodes.reference) -> str:
        label = "".join(self._node(child) for child in node.children)
        if node.get("anonymous") and self._anonymous:
            return self.link(label, self._address(self._anonymous.popleft()))
        if address := self._address(node):
            return self.link(label, address)
        # A word such as from_ was probably never meant as a reference.
        return label if node.rawsource.startswith(("`", "|")) else str(node.rawsource) or label

    def _address(self, node: nodes.Element) -> str:
        for _ in range(_MAX_INDIRECTIONS):
            if "refuri" in node:
                return str(node["refuri"])
            name = nodes.fully_normalize_name(node.get("refname", ""))
            if name not in self._targets:
                break
            node = self._targets[name]
            if is_label(node):
                return f"#{nodes.make_id(name)}"
        return ""

    def _substitution(self, written: str) -> str:
        """One that the page does not define, such as those of conf.py, stays as it was written."""
        name = nodes.fully_normalize_name(written)
        if name not in self._substituted and name in self._definitions and self._indirections < _MAX_INDIRECTIONS:
            self._substituted[name] = f"|{written}|"
            self._indirections += 1
            value = self._substitution_value(self._definitions[name], written)
            self._indirections -= 1
            if len(value) <= _SUBSTITUTION_CHARS:
                self._substituted[name] = value
        return self._substituted.get(name, f"|{written}|")

    def _substitution_value(self, call: Call, name: str) -> str:
        text = " ".join([call.argument, *call.content]).strip()
        match call.name:
            case "replace":
                return self.markdown(text)
            case "unicode":
                return "".join(_character(code) for code in text.partition(" .. ")[0].split())
            case "image":
                return call.options.get("alt", name)
            case "raw":
                return re.sub(r"<[^<>]*>", " ", " ".join(call.content)).strip() or " "
        return f"|{name}|"


def is_label(node: nodes.Element) -> bool:
    """Whether a target names its own place in the page."""
    return "refuri" not in node and "refname" not in node


def target_names(node: nodes.Element) -> list[str]:
    return [*node["names"], *node["dupnames"]]


def _role_node(rawsource: str, text: str, role: str, lineno: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
    return [nodes.inline(text, role=role.rpartition(":")[2].lower())], []


def _character(code: str) -> str:
    if found := _CHARACTER_CODE.fullmatch(code):
        with suppress(ValueError):  # no such character, or half of one
            return chr(int(found[1], 16) if found[1] else int(found[2])).encode().decode()
    return unescaped(code)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _PIECE_CHARS:
        limit = start + _PIECE_CHARS
        end = text.rfind("\n", start, limit) + 1 or text.rfind(" ", start, limit) + 1 or limit
        yield text[start:end]
        start = end
    yield text[start:]
