"""anydocs read"""

import click

from anydocs.cli.ask import open_docs, source_option
from anydocs.cli.common import Command
from anydocs.cli.show import json_option, part_option, show
from anydocs.replies.read import read_reply


@click.command(cls=Command)
@click.argument("path")
@source_option
@click.option("--section", default="", help="A heading, an anchor, or the key of a table's row.")
@click.option("-q", "--query", default="", help="Only the best passages for this, or the tab in this language.")
@click.option("--whole", is_flag=True, help="All of the page or section, with every tab.")
@part_option
@json_option
def read(path: str, source: str, section: str, query: str, whole: bool, part: int, as_json: bool) -> None:
    """Read a page or a section, by its ref, its URL or the end of its path.

    \b
    Examples:
      anydocs read anydocs/tools#read_doc
      anydocs read anydocs/tools --whole
      anydocs read claude-code/env-vars --section BASH_DEFAULT_TIMEOUT_MS
    """
    with open_docs() as docs:
        reading = docs.read(path, source, section=section, part=part, query=query, whole=whole)
    show(read_reply(reading), as_json)
