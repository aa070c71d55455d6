"""anydocs update"""

import sys

import click

from anydocs.api.docs import Docs
from anydocs.api.library import Library
from anydocs.cli.common import TROUBLE, Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.settings import Settings


@click.command(cls=Command)
@click.argument("ids", nargs=-1)
@click.option("--force", is_flag=True, help="Fetch and index again even what seems unchanged.")
@click.option("--if-due", is_flag=True, help="Only what ANYDOCS_SYNC says it is time for, and quietly.")
def update(ids: tuple[str, ...], force: bool, if_due: bool) -> None:
    """Download the latest release and read your own sources again.

    \b
    Examples:
      anydocs update
      anydocs update handbook --force
    """
    library = Library(Settings.from_environ())
    if if_due:
        Docs.over(library).update_if_due(ids)
    else:
        update_now(library, only=ids, force=force)


def update_now(library: Library, *, only: tuple[str, ...] = (), force: bool = False) -> None:
    """Exits if anything failed, once all the rest is done."""
    with ProgressDisplay() as display:
        result = Docs.over(library, watcher=display).update(only, force=force)
    for remark in result.remarks:
        click.echo(remark)
    for error in result.errors:
        click.secho(error, fg="red", err=True)
    if result.failed:
        sys.exit(TROUBLE)
