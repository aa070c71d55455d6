"""anydocs sources"""

import click

from anydocs.cli.ask import open_docs
from anydocs.cli.common import Command
from anydocs.cli.show import json_option, show
from anydocs.replies.listings import sources_reply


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
    with open_docs() as docs:
        result = docs.sources(everything=everything)
    show(sources_reply(result), as_json)
