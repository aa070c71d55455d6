"""Fit what packages add to the ranking's weights, and rewrite the PACKAGE tables of src/anydocs/search/weights.py.

The questions need evidence but no pages, since a package often answers in both its guide and its API.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from cases import Case, served_cases
from fit_weights import (
    FIXED,
    USUAL_LIMIT,
    WIDE_LIMIT,
    Choice,
    Searches,
    Weights,
    fit,
    run_searches,
    sentence_choices,
    with_table,
)

from anydocs.api.library import Library
from anydocs.api.search import search
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.search import weights
from anydocs.search.confidence import confidence
from anydocs.search.signals import ConfidenceSignals, IndexSignals, PassageSignals, SentenceSignals, shifted
from anydocs.settings import Settings

# Set by judgement. The fit starts here, and moves a weight only as far as the questions bear out.
EXPECTED = {
    "entry_named": 2.0,
    "entry_internal": -2.0,
    "entry_deprecated": -2.0,
    "entry_twin": -2.0,
    "retires": 2.0,
    "entry_bare": -0.5,
}
# Too few of the questions touch these, or ask for an example.
AS_FOR_SITES = SentenceSignals[float](points_away=1, code_language=1, code_other_language=1, code_asked=1, code=1)
# Ridge penalties, towards the weights for sites. There are few questions, so they are high.
PASSAGE_PENALTY = 120
SENTENCE_PENALTY = 150
FALSE_ALARMS = 0.035
_FOLDS = 4


def fitted_shift(choices: Sequence[Choice], base: Weights, penalty: float, kept: Weights) -> dict[str, float]:
    """The weights that are not zero in `kept` stay as they are for sites."""
    kind = type(base)
    names = [name for name in kind.names() if not getattr(kept, name)]
    expected = {name: EXPECTED.get(name, 0) for name in names}
    found = fit(choices, names, penalty=penalty, fixed=kind(), start=shifted(base, kind(**expected)))
    return {name: round(found[name] + expected[name], 2) for name in names}


def fit_tables(snapshot: Snapshot, cases: Sequence[Case]) -> None:
    """Puts them into effect. Packages are served by words first, so that is what is fitted."""
    weights.PACKAGE_FIRST_PASS = IndexSignals(**{name: EXPECTED.get(name, 0) for name in IndexSignals.names()})
    weights.PACKAGE_SECOND_PASS = PassageSignals(**EXPECTED)
    choices = [
        Choice([hit.signals for hit in result.hits], [case.is_shown_in(hit.place.passage.text) for hit in result.hits])
        for case, result in run_searches(snapshot, cases, limit=WIDE_LIMIT, with_model=False)
    ]
    first = fitted_shift(choices, weights.FIRST_PASS_WORDS, PASSAGE_PENALTY, FIXED)
    second = fitted_shift(choices, weights.SECOND_PASS_WORDS, PASSAGE_PENALTY, FIXED)
    weights.PACKAGE_FIRST_PASS = IndexSignals(**first)
    weights.PACKAGE_SECOND_PASS = PassageSignals(**second)
    usual = run_searches(snapshot, cases, limit=USUAL_LIMIT, with_model=False)
    sentence = fitted_shift(sentence_choices(usual), weights.SENTENCE, SENTENCE_PENALTY, AS_FOR_SITES)
    weights.PACKAGE_SENTENCE = SentenceSignals(**sentence)
    weights.PACKAGE_CONFIDENCE = _confidence_shift(usual)


def _confidence_shift(searches: Searches) -> ConfidenceSignals:
    """Too few questions are uncovered to fit more than the threshold."""
    covered = [confidence(result.signals) for case, result in searches if result.hits and case.evidence]
    return ConfidenceSignals(bias=round(-float(np.quantile(covered, FALSE_ALARMS)), 2))


def _is_shown(snapshot: Snapshot, case: Case) -> bool:
    hits = search(snapshot, case.query, case.source).hits
    return case.is_shown_in("\n".join(line for hit in hits for line in hit.excerpt))


def _fold_of(snapshot: Snapshot, case: Case) -> int:
    """Two versions of a package stay on the same side."""
    package = snapshot.open_index(case.source).summary.release.rpartition("@")[0]
    return zlib.crc32(package.encode()) % _FOLDS


def shown_when_left_out(snapshot: Snapshot, cases: Sequence[Case]) -> float:
    shown = []
    for fold in range(_FOLDS):
        fit_tables(snapshot, [case for case in cases if _fold_of(snapshot, case) != fold])
        shown += [_is_shown(snapshot, case) for case in cases if case.evidence and _fold_of(snapshot, case) == fold]
    return sum(shown) / len(shown)


@click.command(cls=Command, help=__doc__)
@click.option("--held-out", is_flag=True, help="Change no file: score each package with weights fitted to others.")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(held_out: bool, files: tuple[Path, ...]) -> None:
    snapshot = Library(Settings.from_environ()).snapshot()
    cases = served_cases(files, snapshot)
    if held_out:
        click.echo(f"shown {shown_when_left_out(snapshot, cases):.3f}")
        return
    fit_tables(snapshot, cases)
    file = Path(weights.__file__)
    code = file.read_text(encoding="utf-8")
    for name in ("PACKAGE_FIRST_PASS", "PACKAGE_SECOND_PASS", "PACKAGE_SENTENCE", "PACKAGE_CONFIDENCE"):
        code = with_table(code, name, getattr(weights, name))
    file.write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
