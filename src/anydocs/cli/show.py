"""A reply as a person reads it: in colour on a terminal, plain in a pipe, or as JSON."""

import json
import os
import re
import shlex
import sys
from typing import Any

import click

from anydocs.cli.common import NOTHING_FOUND
from anydocs.replies.reply import Reply

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores and page metadata.")
part_option = click.option("--part", default=1, help="Which part of a long reply.")


def show(reply: Reply, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(reply.details(), indent=1, ensure_ascii=False))
    else:
        text = re.sub(r"\b(read_doc|grep_docs|list_pages)\((\w+=.*)\)$", _as_command, reply.text, flags=re.M)
        click.echo(_coloured(text, reply.details()) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text)
    if not reply.found:
        sys.exit(NOTHING_FOUND)


def _as_command(found: re.Match[str]) -> str:
    """A continuation as a person would type it."""
    pairs = re.findall(r'(\w+)=("(?:[^"\\]|\\.)*"|\d+|false)', found[2])
    try:
        values = {name: json.loads(value) for name, value in pairs}
    except ValueError:  # a page's own words, not ours
        return found[0]
    first = next((values.pop(name) for name in ("path", "pattern", "source") if name in values), None)
    if first is None or "part" not in values:
        return found[0]
    options = ["--case-sensitive" if name == "ignore_case" else f"--{name}={value}" for name, value in values.items()]
    command = {"read_doc": "read", "grep_docs": "grep", "list_pages": "pages"}[found[1]]
    return shlex.join(["anydocs", command, *options, *["--"] * str(first).startswith("-"), str(first)])


def _coloured(text: str, details: dict[str, Any]) -> str:
    urls = {row["ref"]: row["url"] for row in details.get("hits") or details.get("matches") or ()}
    if "text" in details:
        head, _, body = text.partition("\n")
        body = re.sub(r"(?m)^#+ .*", lambda heading: click.style(heading[0], bold=True), body)
        return f"{click.style(head, fg='blue', underline=True)}\n{body}"
    lines = []
    for line in text.split("\n"):
        ref, gap, label = line.partition("  ")
        if line.startswith("NOTE:"):
            line = click.style(line, fg="yellow")
        elif ref and " " not in ref:
            url = "".join(filter(str.isprintable, urls.get(ref, "")))
            shown = click.style(ref, fg="cyan", bold=True)
            line = (f"\x1b]8;;{url}\x1b\\{shown}\x1b]8;;\x1b\\" if url else shown) + gap + label  # OSC 8: a link
        lines.append(line)
    return "\n".join(lines)
