"""anydocs update"""

import subprocess
import sys

import click

from anydocs.cli.common import TROUBLE, Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.library.library import Library
from anydocs.library.refresh import Refresher
from anydocs.library.update import Update
from anydocs.settings import Settings


@click.command(cls=Command)
@click.argument("ids", nargs=-1)
@click.option("--force", is_flag=True, help="Fetch and index again even what seems unchanged.")
@click.option("--if-due", is_flag=True, help="Only download, and only if ANYDOCS_SYNC says that it is time.")
def update(ids: tuple[str, ...], force: bool, if_due: bool) -> None:
    """Download the latest release and read your own sources again.

    \b
    Examples:
      anydocs update
      anydocs update handbook --force
    """
    ids = tuple(name.strip().lower() for name in ids)
    library = Library(Settings.from_environ(), also=ids)
    if not if_due:
        update_now(library, only=ids, force=force)
        return
    refresher = Refresher(library)
    if refresher.is_due(max_age := refresher.max_age(starting=True)):
        refresher.download(max_age=max_age, only=ids)


def update_now(library: Library, *, only: tuple[str, ...] = (), force: bool = False) -> None:
    """Exits if anything failed, once all the rest is done."""
    with ProgressDisplay() as display:
        work = Update(Refresher(library), force, only, display.downloading)
        work.download()
        commands = list(work.builds())
    for line in work.lines:
        click.echo(line)
    for error in work.errors:
        click.secho(error, fg="red", err=True)
    if any([subprocess.call(command, env=library.settings.environ) for command in commands]) or work.errors:  # noqa: C419 - each must run
        sys.exit(TROUBLE)
