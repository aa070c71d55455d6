"""How often the first hit is right for questions that the weights were not fitted to. Changes no file."""

import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import click
from cases import Case, served_cases
from fit_weights import USUAL_LIMIT, WIDE_LIMIT, first_pass_weights, run_searches, second_pass_weights

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.search import weights
from anydocs.settings import Settings

_FOLDS = 5
# Two wordings of a question have the same pages, and so stay on the same side.
FOLD_OF: dict[str, Callable[[Case], str]] = {
    "sites": lambda case: case.source,
    "questions": lambda case: str(zlib.crc32(min(case.pages).encode()) % _FOLDS),
}


def right_when_left_out(
    snapshot: Snapshot, cases: Sequence[Case], fold_of: Callable[[Case], str], *, with_model: bool
) -> set[Case]:
    """Each fold is searched with weights that are fitted to the others."""
    suffix = "" if with_model else "_WORDS"
    wide = run_searches(snapshot, cases, limit=WIDE_LIMIT, with_model=with_model)
    right = set()
    for fold in sorted(set(map(fold_of, cases))):
        others = [(case, result) for case, result in wide if fold_of(case) != fold]
        setattr(weights, f"FIRST_PASS{suffix}", first_pass_weights(others))
        setattr(weights, f"SECOND_PASS{suffix}", second_pass_weights(others))
        left_out = [case for case in cases if fold_of(case) == fold]
        for case, result in run_searches(snapshot, left_out, limit=USUAL_LIMIT, with_model=with_model):
            if result.hits and result.hits[0].place.page.path in case.pages:
                right.add(case)
    return right


@click.command(cls=Command, help=__doc__)
@click.option("--leave-out", type=click.Choice(list(FOLD_OF)), default="sites", show_default=True)
@click.option("--words-only", is_flag=True, help="Search without the model.")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(leave_out: str, words_only: bool, files: tuple[Path, ...]) -> None:
    snapshot = Library(Settings.from_environ()).snapshot()
    cases = [case for case in served_cases(files, snapshot) if case.pages]
    right = right_when_left_out(snapshot, cases, FOLD_OF[leave_out], with_model=not words_only)
    sources = sorted({case.source for case in cases})
    rows = {source: [case for case in cases if case.source == source] for source in sources} | {"all": cases}
    for name, own in rows.items():
        click.echo(f"{name:16} {len(own):5} queries  hit@1 {sum(case in right for case in own) / len(own):.3f}")


if __name__ == "__main__":
    main()
