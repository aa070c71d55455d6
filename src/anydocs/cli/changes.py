"""anydocs changes"""

import click

from anydocs.cli.ask import open_docs
from anydocs.cli.common import Command
from anydocs.cli.show import json_option, part_option, show


@click.command(cls=Command)
@click.argument("source")
@click.option("--since", default="", help="The older version, or for a site a date.")
@click.option("--until", default="", help="The newer one. A bare major such as 2 means its newest release.")
@click.option("--query", default="", help="Only changes about this topic or name.")
@part_option
@json_option
def changes(source: str, since: str, until: str, query: str, part: int, as_json: bool) -> None:
    """Say what changed in a package or a site.

    \b
    Examples:
      anydocs changes flask
      anydocs changes pypi:pydantic --since 1.10.13 --until 2 --query validator
    """
    from anydocs.replies.changes import changes_reply  # too costly for `anydocs --help`

    with open_docs() as docs:
        result = docs.changes(source, since=since, until=until, query=query, part=part)
    show(changes_reply(result, query, part), as_json)
