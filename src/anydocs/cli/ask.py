"""Getting the sources that a command asks about."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from anydocs.api.library import Library
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import AnydocsError
from anydocs.settings import MANUAL, Settings
from anydocs.sync.commands import leave_rest_running, provide

if TYPE_CHECKING:
    from anydocs.api.snapshot import Snapshot


def _complete_source(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    with suppress(AnydocsError):
        return [name for name in Library(Settings.from_environ(), also=[MANUAL]).scope() if name.startswith(typed)]
    return []


def _joined(ctx: click.Context, param: click.Parameter, names: tuple[str, ...]) -> str:
    """As the tools take several sources."""
    return ",".join(filter(None, names))


source_option = click.option(
    "-s",
    "--source",
    multiple=True,
    callback=_joined,
    shell_complete=_complete_source,
    help="Only this source. Repeatable, except for `pages`.",
)


@contextmanager
def open_sources(source: str = "", *, guessed: bool = False, embeds: bool = False) -> Iterator["Snapshot"]:
    """Gets what the command needs now, and leaves a due refresh to a process of its own."""
    gc.disable()
    names = list(dict.fromkeys(name.strip() for name in source.lower().split(",") if name.strip()))
    library = Library(Settings.from_environ(), also=[MANUAL, *names])
    if guessed:
        names = [name for name in names if name in library.scope()]
    with ProgressDisplay(summaries=False) as display:
        provide(library.runner, names, display)
    leave_rest_running(library.runner, names)
    scope = library.scope()
    if not names and (missing := library.registry.inventory().missing):
        cause = library.runner.status().last_error or "`anydocs update` fetches or builds them."
        click.echo(f"Not here yet: {', '.join(missing)}. {cause}", err=True)
    has_vectors = any(scope[name].summary.vectors for name in scope if name in names or not names)
    if embeds and has_vectors and (embedder := library.files.embedder()):
        embedder.load_in_background()
    with library.reading() as snapshot:
        yield snapshot
