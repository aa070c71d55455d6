"""A reply as a person reads it: in colour on a terminal, plain in a pipe, or as JSON."""

import json
import os
import re
import shlex
import sys
from typing import NamedTuple

import click

from anydocs.cli.common import NOTHING_FOUND
from anydocs.replies.reply import Call, Location, Markdown, Name, Note, Piece, Reply, without_controls

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores and page metadata.")
part_option = click.option("--part", default=1, help="Which part of a long reply.")


class _Command(NamedTuple):
    name: str
    argument: str  # the tool's parameter that it takes with no option


_COMMANDS = {
    "search_docs": _Command("search", "query"),
    "list_changes": _Command("changes", "source"),
    "read_doc": _Command("read", "path"),
    "grep_docs": _Command("grep", "pattern"),
    "list_pages": _Command("pages", "source"),
}
_HEADING = re.compile(r"^#+ .*", re.M)


def show(reply: Reply, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(reply.details(), indent=1, ensure_ascii=False))
    else:
        render = _coloured if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else _plain
        click.echo("\n".join("".join(map(render, line)) for line in reply.lines))
    if not reply.found:
        sys.exit(NOTHING_FOUND)


def _plain(piece: Piece) -> str:
    if isinstance(piece, Call):
        return without_controls(_as_command(piece))
    return without_controls(piece if isinstance(piece, str) else piece.text)


def _coloured(piece: Piece) -> str:
    text = _plain(piece)
    match piece:
        case Name():
            return _linked(click.style(text, fg="cyan", bold=True), piece.url)
        case Note():
            return click.style(text, fg="yellow")
        case Location():
            return click.style(text, fg="blue", underline=True)
        case Markdown():
            return _HEADING.sub(lambda heading: click.style(heading[0], bold=True), text)
    return text


def _linked(text: str, url: str) -> str:
    """As the terminals' OSC 8 has it."""
    url = "".join(filter(str.isprintable, url))
    return f"\x1b]8;;{url}\x1b\\{text}\x1b]8;;\x1b\\" if url else text


def _as_command(call: Call) -> str:
    """A continuation as a person would type it."""
    command = _COMMANDS[call.tool]
    options = dict(call.arguments)
    argument = str(options.pop(command.argument))
    words = ["anydocs", command.name]
    for name, value in options.items():
        words.append("--case-sensitive" if name == "ignore_case" else f"--{name}={value}")
    if argument.startswith("-"):
        words.append("--")
    return shlex.join([*words, argument])
