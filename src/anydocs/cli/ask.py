"""Opening the docs for one command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from anydocs.api.docs import Docs
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import AnydocsError


def _complete_source(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    with suppress(AnydocsError):
        return [name for name in Docs().scope() if name.startswith(typed)]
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
def open_docs() -> Iterator[Docs]:
    """It is never closed, as the process ends with the command and need not wait for the model to load."""
    gc.disable()
    display = ProgressDisplay(summaries=False)
    docs = Docs(watcher=display)
    try:
        with display:
            yield docs
    finally:
        if docs.shortfall:
            click.echo(docs.shortfall, err=True)
