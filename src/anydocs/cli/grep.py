"""anydocs grep"""

import click

from anydocs.cli.ask import open_docs, source_option
from anydocs.cli.common import TAKES_DASHES, Command
from anydocs.cli.show import json_option, part_option, show
from anydocs.replies.grep import grep_reply


@click.command(cls=Command, context_settings=TAKES_DASHES)
@click.argument("pattern")
@source_option
@click.option("-i", "--ignore-case/--case-sensitive", default=True, help="Letter case is ignored by default.")
@click.option("--prefix", default="", help="Only pages whose path starts so.")
@part_option
@json_option
def grep(pattern: str, source: str, ignore_case: bool, prefix: str, part: int, as_json: bool) -> None:
    """Find the lines that match a regex.

    \b
    Examples:
      anydocs grep 'ANYDOCS_[A-Z]+' --source anydocs
      anydocs grep -- '--max-\\w+'
    """
    with open_docs() as docs:
        result = docs.grep(pattern, source, ignore_case=ignore_case, prefix=prefix, part=part)
    show(grep_reply(result, pattern, source, ignore_case=ignore_case, prefix=prefix), as_json)
