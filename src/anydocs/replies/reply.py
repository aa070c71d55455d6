"""What every tool returns: text in pieces, so that a terminal can show each kind in its own way."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from anydocs.text.safe import printable


class Name(NamedTuple):
    """A ref or a source's id."""

    text: str
    url: str = ""


class Note(NamedTuple):
    message: str

    @property
    def text(self) -> str:
        return f"NOTE: {self.message}"


class Location(NamedTuple):
    """Where the text below it is from."""

    text: str


class Markdown(NamedTuple):
    text: str


class Call(NamedTuple):
    """The exact call to make next."""

    tool: str
    arguments: dict[str, str | int | bool]

    @property
    def text(self) -> str:
        written = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.tool}({', '.join(written)})"


Piece = str | Name | Note | Location | Markdown | Call
Line = list[Piece]


class Reply(NamedTuple):
    lines: list[Line]
    details: Callable[[], dict[str, Any]] = dict  # the same answer for `--json`; computed only when asked for
    found: bool = True

    @property
    def text(self) -> str:
        return without_controls(joined(self.lines))


def joined(lines: Iterable[Line]) -> str:
    return "\n".join(["".join([piece if isinstance(piece, str) else piece.text for piece in line]) for line in lines])


def call(tool: str, **arguments: str | int | bool | None) -> Call:
    """Arguments that are None or empty are left out."""
    return Call(tool, {name: value for name, value in arguments.items() if value is not None and value != ""})


def without_controls(text: str) -> str:
    """With the same lines, so that no quoted text can start a line of its own.

    The builder cleans what it stores, but an index may come from any builder.
    """
    if printable(text) == text:
        return text
    return "\n".join(printable(line).replace("\n", " ") for line in text.split("\n"))
