"""anydocs pages"""

import click

from anydocs.cli.ask import open_docs, source_option
from anydocs.cli.common import Command
from anydocs.cli.show import json_option, part_option, show
from anydocs.replies.listings import pages_reply


@click.command(cls=Command)
@click.argument("where", metavar="[SOURCE[/PREFIX]]", default="")
@source_option
@click.option("--prefix", default="", help="Only pages whose path starts so.")
@part_option
@json_option
def pages(where: str, source: str, prefix: str, part: int, as_json: bool) -> None:
    """List a source's folders and pages.

    \b
    Examples:
      anydocs pages anydocs
      anydocs pages claude-code/agent-sdk/
    """
    named, _, below = (f"{source}/{where}" if source else where).partition("/")
    if prefix and below and prefix != below:
        raise click.UsageError(f"The prefix is given twice, as {below!r} and {prefix!r}. Give one.")
    with open_docs() as docs:
        listing = docs.listing(named, prefix=prefix or below)
        every_page = docs.pages(named, prefix=prefix or below) if as_json else ()
    show(pages_reply(listing, part, every_page), as_json)
