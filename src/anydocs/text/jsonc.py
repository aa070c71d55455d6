"""Setting or removing one value in JSON with comments and trailing commas, while every other character stays."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:[\s\ufeff]++|//[^\r\n]*+|/\*[\s\S]*?\*/)*+")
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\w.+-]++')
_MAX_DEPTH = 100  # well within Python's limit on recursion


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    members: dict[str, "_Node"] = field(default_factory=dict)
    key_start: int = 0


def loads(text: str) -> Any:
    """A file with nothing but comments is an empty object. Raises ValueError, which names the line."""
    return {} if _skip(text, 0) == len(text) else _document(text).value


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Raises ValueError if the text does not parse, or the path runs into something that is not an object."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if _skip(text, 0) == len(text):
        if text.strip("\ufeff") and not text.endswith("\n"):  # it may end in a comment
            text += newline
        text += "{}" + newline
    node, depth = _document(text), 0
    while depth < len(path) and path[depth] in node.members:
        node, depth = node.members[path[depth]], depth + 1
    for key in reversed(path[depth:]):
        value = {key: value}
    if depth < len(path) and not isinstance(node.value, dict) and (node.value is not None or not depth):
        raise ValueError(f"{'.'.join(path[:depth]) or 'the top level'} is not an object")
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.M)) else "  "

    def written(value: Any, margin: str) -> str:
        return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + margin)

    margin = _margin(text, node.start)
    if depth == len(path) or node.value is None:
        return text if node.value == value else text[: node.start] + written(value, margin) + text[node.end :]
    last = max(node.members.values(), key=lambda member: member.end, default=None)
    inner = margin + step
    if last and "\n" in text[node.start : last.key_start]:
        inner = _margin(text, last.key_start)
    had_comma = last is not None and text[_skip(text, last.end)] == ","
    head = text[: node.end - 1]
    if last and not had_comma:
        head = f"{head[: last.end]},{head[last.end :]}"
    member = f"{json.dumps(path[depth])}: {written(value[path[depth]], inner)}"
    if had_comma:
        member += ","
    return f"{head.rstrip()}{newline}{inner}{member}{newline}{margin}{text[node.end - 1 :]}"


def without(text: str, path: Sequence[str]) -> str:
    """Takes out a member that is there, with its comma. The comments around it stay."""
    parent = _document(text)
    for key in path[:-1]:
        parent = parent.members[key]
    member = parent.members[path[-1]]
    head, tail = text[: member.key_start], text[member.end :]
    earlier = [other.end for other in parent.members.values() if other.end < member.key_start]
    if tail[comma := _skip(tail, 0)] == ",":
        tail = tail[:comma] + tail[comma + 1 :]
    elif earlier:
        comma = _skip(head, max(earlier))
        head = head[:comma] + head[comma + 1 :]
    if head.rstrip(" \t").endswith("\n") and (blank := re.match(r"[ \t]*\r?\n", tail)):
        return head.rstrip(" \t") + tail[blank.end() :]
    return head + tail


def _margin(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _document(text: str) -> _Node:
    root = _node(text, _skip(text, 0), 0)
    if (end := _skip(text, root.end)) < len(text):
        raise _error(text, end, "the end of the file")
    return root


def _node(text: str, start: int, depth: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None or depth > _MAX_DEPTH:
        scalar = _SCALAR.match(text, start)
        try:
            return _Node(start, scalar.end() if scalar else start, json.loads(scalar[0] if scalar else ""))
        except ValueError:
            raise _error(text, start, "a value") from None
    node = _Node(start, start, {} if closer == "}" else [])
    offset = _skip(text, start + 1)
    while not text.startswith(closer, offset):
        item = _node(text, offset, depth + 1)
        if closer == "]":
            node.value.append(item.value)
        else:
            key, colon = item.value, _skip(text, item.end)
            if not isinstance(key, str) or not text.startswith(":", colon):
                raise _error(text, offset, "a quoted key and a colon")
            item = node.members[key] = _node(text, _skip(text, colon + 1), depth + 1)
            item.key_start, node.value[key] = offset, item.value
        offset = _skip(text, item.end)
        if text.startswith(",", offset):
            offset = _skip(text, offset + 1)
        elif not text.startswith(closer, offset):
            raise _error(text, offset, f"a comma or {closer}")
    node.end = offset + 1
    return node


def _skip(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset


def _error(text: str, offset: int, expected: str) -> ValueError:
    return ValueError(f"line {text.count(chr(10), 0, offset) + 1} should have {expected}")
