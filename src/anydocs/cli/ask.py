"""What the five tools' commands share: getting the index, and showing a reply."""

import gc
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from anydocs.cli.common import NOTHING_FOUND
from anydocs.errors import AnydocsError
from anydocs.library.builds import HOUR
from anydocs.library.library import Library
from anydocs.library.places import MANUAL
from anydocs.library.refresh import Refresher
from anydocs.library.stock import OWN, RELEASE
from anydocs.replies.reply import Reply
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.library.snapshot import Snapshot


def _complete_source(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    with suppress(AnydocsError):
        return [name for name in Library(Settings.from_environ(), also=[MANUAL]).scope() if name.startswith(typed)]
    return []


source_option = click.option("-s", "--source", default="", shell_complete=_complete_source, help="Only this source.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores and page metadata.")
part_option = click.option("--part", default=1, help="Which part of a long reply.")


def open_sources(source: str = "", *, guessed: bool = False, embeds: bool = False) -> "Snapshot":
    """Downloads what the command needs now, and leaves a due refresh to a process of its own."""
    gc.disable()
    source = source.strip().lower()
    library = Library(Settings.from_environ(), also=[MANUAL, source])
    refresher = Refresher(library)
    source = "" if guessed and source not in library.scope() else source
    if not library.settings.index and source != MANUAL:
        _provide(refresher, source)
    if embeds and source != MANUAL and (embedder := library.embedder()):
        embedder.load_in_background()
    return library.snapshot()


def show(reply: Reply, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(reply.details(), indent=1, ensure_ascii=False))
    else:
        text = re.sub(r"\b(read_doc|grep_docs|list_pages)\((\w+=.*)\)$", _as_command, reply.text, flags=re.M)
        click.echo(_coloured(text, reply.details()) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text)
    if not reply.found:
        sys.exit(NOTHING_FOUND)


def _provide(refresher: Refresher, source: str) -> None:
    library = refresher.library
    held = library.scope().get(source)
    max_age = refresher.max_age(starting=True)
    if held and held.ready and held.origin != RELEASE:
        return
    needed = bool(source) and not (held and held.ready)
    resting = library.release is not None and library.release.failed_lately()
    if (needed or (refresher.lacks_anything() and not resting)) and not (held and held.origin == OWN):
        from anydocs.cli.progress import ProgressDisplay

        with ProgressDisplay() as display:
            only = (source,) if held else ()
            refresher.download(max_age=min(max_age, HOUR), progress=display.downloading, only=only)
    elif not resting and refresher.is_due(max_age):
        nowhere: Any = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", "anydocs", "update", "--if-due", *[source] * bool(held)]
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
    if refresher.missing(OWN) or (needed and source in refresher.to_build_locally(max_age=max_age)):
        click.echo("Indexing on this machine first, which can take some minutes.", err=True)
        refresher.build_missing(max_age=max_age, only=source, catalogue_too=needed)
    if not source and (lacking := refresher.missing()):
        causes = (f"Not here yet: {', '.join(lacking)}.", library.trouble, "`anydocs update` fetches or builds them.")
        click.echo(" ".join(filter(None, causes)), err=True)


def _as_command(found: re.Match[str]) -> str:
    """A continuation as a person would type it."""
    import shlex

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
