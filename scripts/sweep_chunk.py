"""Cut the stored pages into passages of several sizes, without fetching, and score each.

\b
Example:
  ANYDOCS_INDEX=build python scripts/sweep_chunk.py eval/questions/uv.jsonl --size 500 --size 1000
"""

import json
from pathlib import Path

import click
from cases import served_cases
from reindex import reindexed
from scoring import ask, summarize, table

from anydocs.api.library import Library
from anydocs.cli.common import Command
from anydocs.settings import Settings


@click.command(cls=Command, help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--size", "sizes", multiple=True, type=click.IntRange(100, 3000), default=(600, 1000, 1500), show_default=True
)
@click.option("--json", "as_json", is_flag=True)
def main(files: tuple[Path, ...], sizes: tuple[int, ...], as_json: bool) -> None:
    library = Library(Settings.from_environ())
    cases = served_cases(files, library.snapshot())
    rows = {}
    for size in sizes:
        with reindexed(library, sorted({case.source for case in cases}), passage_size=size) as recut:
            passages = sum(source.summary.passages for source in recut.sources.values())
            rows[str(size)] = summarize([ask(recut, case) for case in cases])["all"] | {"passages": passages}
    click.echo(json.dumps(rows, indent=1) if as_json else table(rows))


if __name__ == "__main__":
    main()
