"""Any part of an API description as nested list items: a name, its facts, its description, then what it holds."""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.openapi.data import MAX_DEPTH, TOO_DEEP, as_dict, as_list
from anydocs.text.blocks import Block, Kind, code_span
from anydocs.text.safe import printable

_SCHEMA_REFERENCE = re.compile(r"#/(?:components/schemas|definitions)/([^/]++)")
_NAMED_MEMBERS = ("properties", "content", "headers", "variables")  # listed straight under their owner
_NAMED_GROUPS = ("patternProperties", "$defs", "links", "callbacks", "encoding", "responses", "scopes", "mapping")
_VALUES = ("default", "const", "enum")  # data, and not more of the description
_PROSE = ("title", "summary", "description")
_CHOICES = {"oneOf": "one of", "anyOf": "any of", "allOf": "all of"}
_SAMPLES = ("x-codeSamples", "x-code-samples")
_MARKUP = re.compile(r"[\n<\[\\&]|^\W")
_MAX_HOPS = 20
_MAX_BLOCKS = 500_000
_MAX_FACT_CHARS = 80  # a longer example is a block of code


class Outline:
    def __init__(self, api: dict[str, Any]) -> None:
        self.blocks: list[Block] = []
        self.unresolved: set[str] = set()
        self._api = api
        self._size = 0
        self._expanding: list[str] = []  # the references that are being written out

    def add(self, block: Block) -> None:
        self._size += len(block.text)
        if self._size > limits.PAGE_BYTES or len(self.blocks) >= _MAX_BLOCKS:
            raise IngestError("with its references written out, it is larger than the limit for one page")
        self.blocks.append(block)

    def prose(self, markdown: Any, depth: int = 0, *, below: int = 0) -> None:
        """Its headings become bold lines, unless they may be sections `below` that level."""
        text = _text(markdown).strip()
        if not _MARKUP.search(text):
            if text:
                self.add(Block(Kind.PARAGRAPH, text, depth))
            return
        blocks = read_as("markdown", RawFile(text)).blocks
        top = min((block.level for block in blocks if block.level), default=1)
        for block in blocks:
            if block.kind is not Kind.HEADING:
                self.add(replace(block, depth=block.depth + depth))
            elif below:
                self.add(replace(block, level=min(block.level - top + below + 1, 6)))
            else:
                self.add(Block(Kind.PARAGRAPH, f"**{block.text}**", depth))

    def entry(self, name: str, value: Any, depth: int = 0, *, is_required: bool = False) -> None:
        """`name` is Markdown. With none, the value stands by itself, as under a heading."""
        if depth > MAX_DEPTH:
            raise IngestError(TOO_DEEP)
        if isinstance(value, list) and not all(map(_is_scalar, value)):
            self._line(name, [], "", depth)
            for number, member in enumerate(value, 1):
                self.entry(f"{number}.", member, depth + bool(name))
            return
        if not isinstance(value, dict):
            self._line(name, [], ", ".join(map(line, value)) if isinstance(value, list) else line(value), depth)
            return
        self._expanding.append(str(value.get("$ref", "")))
        rest = self.resolved(value, self._expanding[:-1])
        facts = self._take_facts(rest)
        if is_required:
            facts.append("required")
        texts = [text for key in _PROSE if (text := _text(rest.pop(key, "")).strip())]
        lead = texts.pop(0) if name and texts and not _MARKUP.search(texts[0]) else ""
        self._line(name, facts, lead, depth)
        depth += bool(name)
        for text in texts:
            self.prose(text, depth)
        self._members(rest, depth)
        self._expanding.pop()

    def resolved(self, value: Any, expanding: list[str] | None = None) -> dict[str, Any]:
        """A copy, with what its `$ref` leads to. One to a schema, into a circle or to nothing stays a `$ref`."""
        node = dict(as_dict(value))
        for _ in range(_MAX_HOPS):
            reference = node.get("$ref")
            if not isinstance(reference, str) or reference in (expanding or ()):
                break
            target = self._target(reference)
            if target is None:
                self.unresolved.add(line(reference))
            if target is None or _SCHEMA_REFERENCE.match(reference):
                break
            del node["$ref"]
            node = target | node
        return node

    def _target(self, reference: str) -> dict[str, Any] | None:
        if not reference.startswith("#/"):
            return None
        node: Any = self._api
        for step in reference[2:].split("/"):
            members = {str(n): member for n, member in enumerate(node)} if isinstance(node, list) else as_dict(node)
            node = members.get(_unescaped(step))
        return node if isinstance(node, dict) else None

    def _line(self, name: str, facts: list[str], text: str, depth: int) -> None:
        listed = ", ".join(facts)
        head = f"{name} ({listed})" if name and listed else name or listed
        whole = f"{head}: {text}" if head and text else head or text
        if whole:
            self.add(Block(Kind.ITEM, whole, depth, "-") if name else Block(Kind.PARAGRAPH, whole, depth))

    def _take_facts(self, node: dict[str, Any]) -> list[str]:
        """Takes out of `node` what fits on its line. What its `schema` and its `items` say becomes its own."""
        self._absorb(node, "schema")
        kinds = [_take_type(node)]
        while self._absorb(node, "items") and len(kinds) < _MAX_HOPS:
            kinds.append(_take_type(node))
        facts = [" of ".join(filter(None, kinds))]
        for key, value in list(node.items()):
            if key in _PROSE or (key == "required" and isinstance(value, list)):
                continue
            if key in _VALUES or (key == "example" and _is_short(value)):
                values = as_list(value) if key == "enum" else [value]
                facts.append(f"{'one of' if key == 'enum' else key} {', '.join(map(code, values))}")
            elif isinstance(value, bool):
                facts.append(line(key) if value else "" if key == "required" else f"{line(key)}: false")
            elif key == "in":
                facts.append(f"in {line(value)}")
            elif _is_short(value):
                facts.append(f"{line(key)}: {code(value)}")
            else:
                continue
            del node[key]
        return list(filter(None, facts))

    def _absorb(self, node: dict[str, Any], key: str) -> bool:
        """Whether `node[key]` could be merged into `node`, which it cannot where both say the same kind of thing."""
        if not isinstance(node.get(key), dict):
            return False
        inner = self.resolved(node[key], self._expanding)
        if "$ref" in node[key] and "$ref" not in inner:
            return False  # as an entry of its own, it is watched for circles
        if any(name != key and name in node and node[name] != inner[name] for name in inner):
            return False
        del node[key]
        node.update(inner)
        return True

    def _members(self, node: dict[str, Any], depth: int) -> None:
        required = dict.fromkeys(map(line, as_list(node.pop("required", None))))
        if elsewhere := [name for name in required if name not in as_dict(node.get("properties"))]:
            self._line("requires", [], ", ".join(map(code, elsewhere)), depth)
        for key, value in node.items():
            if key in _NAMED_MEMBERS and isinstance(value, dict):
                for name, member in value.items():
                    label = f"header {code(name)}" if key == "headers" else code(name)
                    self.entry(label, member, depth, is_required=name in required)
            elif key in _NAMED_GROUPS and isinstance(value, dict):
                self._line(key, [], "", depth)
                for name, member in value.items():
                    self.entry(code(name), member, depth + 1)
            elif key == "example":
                self._code(value, "Example", depth)
            elif key == "examples":
                self._examples(value, depth)
            elif key in _SAMPLES and isinstance(value, list):
                for sample in map(as_dict, value):
                    language = "-".join(line(sample.get("lang", "")).lower().replace("`", "").split())
                    self._code(sample.get("source", ""), line(sample.get("label", "")), depth, language)
            elif value not in ({}, []):
                self.entry(_CHOICES.get(key) or line(key), value, depth)

    def _examples(self, examples: Any, depth: int) -> None:
        if not isinstance(examples, dict):
            for example in as_list(examples) or [examples]:
                self._code(example, "Example", depth)
            return
        for name, example in examples.items():
            described = self.resolved(example)
            if "value" in described:
                value = described.pop("value")
                self.entry(f"Example {code(name)}", described, depth)
                self._code(value, "", depth + 1)
            else:  # Swagger's, by media type
                self._code(example, f"Example {line(name)}", depth)

    def _code(self, value: Any, label: str, depth: int, language: str = "") -> None:
        if not isinstance(value, str):
            value, language = json.dumps(value, indent=2, ensure_ascii=False), "json"
        if text := printable(value).strip("\n"):
            self.add(Block(Kind.CODE, text, depth, label.replace("`", ""), language))


def schema_anchor(name: str) -> str:
    return "schema-" + re.sub(r"[^\w.-]+", "-", name)


def line(value: Any) -> str:
    return " ".join(_text(value).split())


def code(value: Any) -> str:
    return code_span(_text(value) or '""')


def _text(value: Any) -> str:
    """Escapes can hold control characters that the file itself does not."""
    return printable(value.replace("\r\n", "\n") if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _take_type(node: dict[str, Any]) -> str:
    kinds = []
    if "$ref" in node:
        reference = line(node.pop("$ref"))
        schema = _SCHEMA_REFERENCE.fullmatch(reference)
        name = _unescaped(schema[1]) if schema else ""
        kinds.append(f"[{line(name)}](#{schema_anchor(name)})" if schema else f"see {code(reference)}")
    if "type" in node and not isinstance(node["type"], dict):
        stated = node.pop("type")
        kinds.append(" or ".join(map(line, as_list(stated) or [stated])))
    return " ".join(kinds)


def _unescaped(step: str) -> str:
    return unquote(step).replace("~1", "/").replace("~0", "~")


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _is_short(value: Any) -> bool:
    return _is_scalar(value) and len(str(value)) <= _MAX_FACT_CHARS and "\n" not in str(value)
