"""anydocs grep"""

import click

from anydocs.cli.ask import open_sources, source_option
from anydocs.cli.common import TAKES_DASHES, Command
from anydocs.cli.show import json_option, part_option, show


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
    with open_sources(source) as snapshot:
        from anydocs.replies.grep import grep_docs

        show(grep_docs(snapshot, pattern, source, ignore_case, prefix, part), as_json)
