"""anydocs search"""

import click

from anydocs.cli.ask import open_docs, source_option
from anydocs.cli.common import TAKES_DASHES, Command
from anydocs.cli.show import json_option, show
from anydocs.replies.search import search_reply


@click.command(cls=Command, context_settings=TAKES_DASHES)
@click.argument("query", nargs=-1, required=True)
@source_option
@click.option("-n", "--limit", default=8, show_default=True, help="How many hits.")
@click.option("--code", default="", metavar="LANGUAGE", help="Only examples in this language, or `any`.")
@click.option("--version", default="", help="This version of the docs.  [default: the current one]")
@click.option("--locale", default="", help="This translation of the docs.")
@click.option("--tag", default="", help="Only sources with this tag.")
@json_option
def search(
    query: tuple[str, ...], source: str, limit: int, code: str, version: str, locale: str, tag: str, as_json: bool
) -> None:
    """Search the docs for a question, keywords, an identifier or an error.

    \b
    Examples:
      anydocs search "how do Cursor and Codex configure MCP servers?"
      anydocs search BASH_DEFAULT_TIMEOUT_MS --source claude-code
      anydocs search "add my own docs" --source anydocs
    """
    with open_docs() as docs:
        result = docs.search(" ".join(query), source, limit=limit, code=code, version=version, locale=locale, tag=tag)
    show(search_reply(result), as_json)
