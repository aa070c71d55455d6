"""Getting the sources that a command asks about."""

import gc
import subprocess
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from anydocs.errors import AnydocsError
from anydocs.library.builds import HOUR
from anydocs.library.library import Library
from anydocs.library.places import MANUAL
from anydocs.library.refresh import Refresher
from anydocs.library.stock import OWN, RELEASE
from anydocs.process import module_command
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.library.snapshot import Snapshot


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


def open_sources(source: str = "", *, guessed: bool = False, embeds: bool = False) -> "Snapshot":
    """Downloads what the command needs now, and leaves a due refresh to a process of its own."""
    gc.disable()
    names = list(dict.fromkeys(name.strip() for name in source.lower().split(",") if name.strip()))
    library = Library(Settings.from_environ(), also=[MANUAL, *names])
    refresher = Refresher(library)
    if guessed:
        names = [name for name in names if name in library.scope()]
    needed = [name for name in names or [""] if name != MANUAL]  # no name means all
    if not library.settings.index:
        for name in needed:
            _provide(refresher, name)
    if embeds and needed and (embedder := library.embedder()):
        embedder.load_in_background()
    return library.snapshot()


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
        command = [*module_command(), "update", "--if-due", *[source] * bool(held)]
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
    if refresher.missing(OWN) or (needed and source in refresher.to_build_locally(max_age=max_age)):
        click.echo("Indexing on this machine first, which can take some minutes.", err=True)
        refresher.build_missing(max_age=max_age, only=source, catalogue_too=needed)
    if not source and (lacking := refresher.missing()):
        causes = (f"Not here yet: {', '.join(lacking)}.", library.trouble, "`anydocs update` fetches or builds them.")
        click.echo(" ".join(filter(None, causes)), err=True)
