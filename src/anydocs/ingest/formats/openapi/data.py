"""An API description as dictionaries, lists and scalars, of bounded depth and size."""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.formats.openapi.detect import is_json

MAX_DEPTH = 100
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"
# YAML 1.2's, which OpenAPI asks for: `no` and dates are text. So is `1.10`, which as a number would lose a digit.
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,17})(?:\.(?:0|[0-9]{0,9}[1-9]))?")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(slots=True)
class _Node:
    value: Any
    size: int = 1  # in characters, with aliases written out
    anchor: str | None = None
    is_mapping: bool = False


def load(text: str) -> dict[str, Any]:
    try:
        top = json.loads(text, strict=False) if is_json(text) else from_yaml(text)
    except RecursionError as error:
        raise IngestError(TOO_DEEP) from error
    except (ValueError, yaml.YAMLError) as error:
        raise IngestError(f"it is not valid JSON or YAML: {' '.join(str(error).split())[:200]}") from error
    if not isinstance(top, dict):
        raise IngestError("it is not an OpenAPI description")
    return top


def from_yaml(text: str) -> Any:
    """From the parser's events, as `yaml.load` bounds neither depth nor what aliases expand to."""
    anchors: dict[str | None, _Node] = {}
    open_nodes = [_Node([])]
    repeated = 0
    for event in yaml.parse(text, Loader=_PARSER):
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_nodes) > MAX_DEPTH:
                raise IngestError(TOO_DEEP)
            open_nodes.append(_Node([], anchor=event.anchor, is_mapping=isinstance(event, yaml.MappingStartEvent)))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node = open_nodes.pop()
            if node.is_mapping:
                node.value = _mapping(node.value)
        elif isinstance(event, yaml.ScalarEvent):
            is_literal = not event.style and _LITERAL.fullmatch(event.value)
            node = _Node(json.loads(event.value) if is_literal else event.value, len(event.value) + 1, event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            node = anchors.get(event.anchor) or _Node(f"*{event.anchor}")  # one inside its own anchor is only named
            repeated += node.size
            if repeated > limits.PAGE_BYTES:
                raise IngestError(f"with its YAML aliases written out, {limits.too_large(limits.PAGE_BYTES)}")
        else:
            continue
        if node.anchor and not isinstance(event, yaml.AliasEvent):
            anchors[node.anchor] = node
        open_nodes[-1].value.append(node.value)
        open_nodes[-1].size += node.size
    return next(iter(open_nodes[0].value), None)


def _mapping(keys_and_values: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
        if key != "<<":
            mapping[key if isinstance(key, str) else json.dumps(key)] = value
            continue
        for merged in value if isinstance(value, list) else [value]:
            for name, inherited in as_dict(merged).items():
                mapping.setdefault(name, inherited)
    return mapping


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
