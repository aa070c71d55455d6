"""Fit the ranking's weights to question files that have evidence, and rewrite src/anydocs/search/weights.py."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from cases import Case, served_cases
from numpy.typing import NDArray

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.search import weights
from anydocs.search.engine import Result, Search
from anydocs.search.excerpts.choice import QUOTED_HITS
from anydocs.search.excerpts.stretch import Stretch
from anydocs.search.grouping import listed
from anydocs.search.query import checked
from anydocs.search.reading import Hit
from anydocs.search.sentences import sentence_signals
from anydocs.search.signals import (
    ConfidenceSignals,
    IndexSignals,
    PassageSignals,
    SentenceSignals,
    SignalRecord,
    as_table,
    weighted_sum,
)
from anydocs.settings import Settings
from anydocs.text.blocks import Kind

Numbers = NDArray[np.float64]
Weights = SignalRecord[float]
Searches = Sequence[tuple[Case, Result]]
# Too few of the questions and their hits touch these signals to fit them.
FIXED = PassageSignals(
    old=-2.5,
    translated=-2.0,
    variant=-3.0,
    news_asked=25.0,
    quoted=3.0,
    looked_up=4.0,
    named=2.5,
    named_in_capitals=2.5,
    code=0.7,  # a fit gives what suits the share of questions that ask for an example, at the cost of the rest
)
FIXED_CONFIDENCE = ConfidenceSignals(outright=12.0, quoted=6.0, defined=5.0)
PAGE_OVER_PASSAGE = 3  # the right page counts this many times as much as the right passage
FALSE_ALARMS = 0.02  # the share of covered questions that may count as weak
WIDE_LIMIT = 20  # so that the ranking is fitted to more wrong passages than a reply has
USUAL_LIMIT = 8
# Ridge penalties: the higher, the nearer to zero the weights stay.
FIRST_PASS_PENALTY = 15
SECOND_PASS_PENALTY = 40
SENTENCE_PENALTY = 3
CONFIDENCE_PENALTY = 1
_STEPS = 40
_DAMPING = 0.6  # a whole Newton step can overshoot
_LEAST_SCALE = 0.01  # for a signal that never varies


class Choice(NamedTuple):
    """Some options, and which of them are right."""

    options: Sequence[SignalRecord[float]]
    right: Sequence[bool]


def fit(
    choices: Sequence[Choice], names: Sequence[str], *, penalty: float, fixed: Weights, start: Weights | None = None
) -> dict[str, float]:
    """Weights whose softmax puts the most on the right options: Newton's method, with a ridge penalty.

    A weight that is not zero in `fixed` stays as it is. With `start`, the result is what to add to those weights.
    """
    choices = [choice for choice in choices if any(choice.right)]
    if not choices:
        raise ConfigError("No question with evidence has its answer among the hits, so there is nothing to fit.")
    options = [option for choice in choices for option in choice.options]
    kept = {name: getattr(fixed, name) for name in names if getattr(fixed, name)}
    free = [name for name in names if name not in kept]
    table = np.array([[getattr(option, name) for name in free] for option in options], np.float64)
    offset = np.array([sum(weight * getattr(option, name) for name, weight in kept.items()) for option in options])
    if start:
        offset = offset + np.array([weighted_sum(start, option) for option in options])
    right = np.concatenate([choice.right for choice in choices])
    sizes = np.array([len(choice.options) for choice in choices])
    starts = sizes.cumsum() - sizes
    choice_of_each = np.repeat(np.arange(len(sizes)), sizes)

    def within_choice(odds: Numbers) -> Numbers:
        chances: Numbers = odds / np.add.reduceat(odds, starts)[choice_of_each]
        return chances

    table -= (np.add.reduceat(table, starts) / sizes[:, None])[choice_of_each]
    scale = table.std(axis=0) + _LEAST_SCALE
    table /= scale
    found: Numbers = np.zeros(len(free))
    for _ in range(_STEPS):
        scores = table @ found + offset
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[choice_of_each])
        chance = within_choice(odds)
        target = within_choice(np.where(right, odds, 0))
        means = np.add.reduceat(table * chance[:, None], starts)
        curvature = (table * chance[:, None]).T @ table - means.T @ means + penalty * np.eye(len(free))
        found -= _DAMPING * np.linalg.solve(curvature, table.T @ (chance - target) + penalty * found)
    return {name: round(float(value), 2) for name, value in zip(free, found / scale, strict=True)} | kept


def first_pass_weights(searches: Searches) -> IndexSignals[float]:
    choices = _passage_choices(searches, page_weight=1)
    return IndexSignals(**fit(choices, IndexSignals.names(), penalty=FIRST_PASS_PENALTY, fixed=FIXED))


def second_pass_weights(searches: Searches) -> PassageSignals:
    choices = _passage_choices(searches, page_weight=PAGE_OVER_PASSAGE)
    return PassageSignals(**fit(choices, PassageSignals.names(), penalty=SECOND_PASS_PENALTY, fixed=FIXED))


def sentence_weights(searches: Searches) -> SentenceSignals[float]:
    choices = sentence_choices(searches)
    return SentenceSignals(**fit(choices, SentenceSignals.names(), penalty=SENTENCE_PENALTY, fixed=SentenceSignals()))


def sentence_choices(searches: Searches) -> list[Choice]:
    choices = []
    for case, result in searches:
        hits = [hit for group in listed(result.hits, QUOTED_HITS) for hit in group]
        answers = [right for hit in hits for right in _answering(case, hit)]
        table = as_table(sentence_signals(hits, result.query), len(answers), np.float64)
        choices.append(Choice([SentenceSignals(*values) for values in table.T.tolist()], answers))
    return choices


def confidence_weights(searches: Searches) -> ConfidenceSignals:
    """A logistic regression, moved so that few of the questions that the docs do cover count as weak."""
    no_answer = ConfidenceSignals()
    choices = [
        Choice([result.signals, no_answer], [bool(case.pages), not case.pages])
        for case, result in searches
        if result.hits
    ]
    names = ConfidenceSignals.names()
    found = ConfidenceSignals(**fit(choices, names, penalty=CONFIDENCE_PENALTY, fixed=FIXED_CONFIDENCE))
    covered = [weighted_sum(found, result.signals) for case, result in searches if result.hits and case.pages]
    found.bias = round(found.bias - float(np.quantile(covered, FALSE_ALARMS)), 2)
    return found


def _passage_choices(searches: Searches, *, page_weight: int) -> list[Choice]:
    """Each search asks for the right page, `page_weight` times, and once for the passage with the answer."""
    choices = []
    for case, result in searches:
        options = [hit.signals for hit in result.hits]
        on_page = [hit.place.page.path in case.pages for hit in result.hits]
        answers = [
            right and case.is_shown_in(hit.place.passage.text) for right, hit in zip(on_page, result.hits, strict=True)
        ]
        choices += [Choice(options, on_page)] * page_weight
        choices.append(Choice(options, answers))
    return choices


def _answering(case: Case, hit: Hit) -> Iterator[bool]:
    """For each unit, whether it holds the evidence: alone, with a neighbour that does not, or with its example."""
    texts = [unit.text for unit in hit.units]
    alone = list(map(case.is_shown_in, texts))
    paired = [
        not (alone[n] or alone[n + 1]) and case.is_shown_in(texts[n] + texts[n + 1]) for n in range(len(texts) - 1)
    ]
    stretch = Stretch([hit], "")
    examples = {n for n, block in enumerate(stretch.blocks) if block.kind is Kind.CODE and case.is_shown_in(block.text)}
    blocks = stretch.block_of[stretch.first_unit[hit.place.passage.id] :]
    return (any([alone[n], *paired[max(n - 1, 0) : n + 1], blocks[n] in examples]) for n in range(len(texts)))


def run_searches(snapshot: Snapshot, cases: Sequence[Case], *, limit: int, with_model: bool) -> Searches:
    searches = []
    for case in cases:
        indexes = snapshot.indexes(case.source)
        embedder = snapshot.embedder(indexes) if with_model else None
        searches.append((case, Search(checked(case.query), indexes, snapshot.names, embedder, limit=limit).run()))
    return searches


def fitted_tables(snapshot: Snapshot, cases: Sequence[Case]) -> Iterator[tuple[str, Weights]]:
    """The caller puts each table into effect at once, since later ones are fitted to what earlier ones rank."""
    for suffix, with_model in (("", True), ("_WORDS", False)):
        wide = run_searches(snapshot, cases, limit=WIDE_LIMIT, with_model=with_model)
        yield f"FIRST_PASS{suffix}", first_pass_weights(wide)
        yield f"SECOND_PASS{suffix}", second_pass_weights(wide)
        usual = run_searches(snapshot, cases, limit=USUAL_LIMIT, with_model=with_model)
        yield f"CONFIDENCE{suffix}", confidence_weights(usual)
        if with_model:
            yield "SENTENCE", sentence_weights(usual)


def with_table(code: str, name: str, table: Weights) -> str:
    """The code of weights.py, with other values in the table of that name."""
    pairs = sorted(zip(table.names(), table.values(), strict=True))
    rows = "".join(f"    {signal}={weight},\n" for signal, weight in pairs if weight)
    return re.sub(rf"^({name} = \S+\(\n)[^)]*", rf"\g<1>{rows}", code, flags=re.M)


@click.command(cls=Command, help=__doc__)
@click.option("--only", multiple=True, metavar="PREFIX", help="Change only the tables whose names start so.")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(only: tuple[str, ...], files: tuple[Path, ...]) -> None:
    snapshot = Library(Settings.from_environ()).snapshot()
    cases = served_cases(files, snapshot)
    for name in sorted({case.source for case in cases}):
        if snapshot.embedder(snapshot.indexes(name)) is None:
            raise ConfigError(f"{name} is searched by words alone here, so the weights for meaning would be lost.")
    file = Path(weights.__file__)
    code = file.read_text(encoding="utf-8")
    for name, table in fitted_tables(snapshot, cases):
        if not only or name.startswith(only):
            setattr(weights, name, table)
            code = with_table(code, name, table)
    file.write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
