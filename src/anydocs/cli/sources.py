"""anydocs sources"""

import click

from anydocs.api.library import Library
from anydocs.cli.ask import open_sources
from anydocs.cli.common import Command
from anydocs.cli.show import json_option, show
from anydocs.settings import Settings


@click.command(cls=Command)
@click.option("--all", "everything", is_flag=True, help="Also list the optional sources that `anydocs add` takes.")
@json_option
def sources(everything: bool, as_json: bool) -> None:
    """List the sources that are served.

    \b
    Examples:
      anydocs sources
      anydocs sources --all
    """
    from anydocs.replies.listings import list_sources

    settings = Settings.from_environ()
    if everything:
        known = Library(settings).registry.inventory().known
        show(list_sources(Library(settings, also=known).snapshot()), as_json)
        return
    with open_sources() as snapshot:
        show(list_sources(snapshot), as_json)
