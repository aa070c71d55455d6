"""Fit the ranking's weights to question files that have evidence, and rewrite src/anydocs/search/weights.py."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from cases import Case, read_cases
from numpy.typing import NDArray

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.search import excerpts, weights
from anydocs.search.engine import Result, Search
from anydocs.search.grouping import listed
from anydocs.search.query import checked
from anydocs.search.reading import Hit
from anydocs.settings import Settings

Numbers = NDArray[np.float64]
Signals = Mapping[str, float]
# The questions have too few old versions, translations, pasted errors and bare identifiers to fit these.
FIXED = {"old": -2.5, "translated": -2.0, "quoted": 3.0, "looked_up": 4.0}
FIXED_CONFIDENCE = {"quoted": 6.0, "defined": 5.0}
SECOND_PASS_ONLY = (
    "best_sentence",
    "pairs",
    "exact",
    "quoted",
    "heading_asked",
    "title_asked",
    "opens_section",
    "links",
)
PAGE_OVER_PASSAGE = 3  # the right page counts this many times as much as the right passage
FALSE_ALARMS = 0.028


class Choice(NamedTuple):
    """Some options, and which of them are right."""

    options: Sequence[Signals]
    right: Sequence[bool]


def fit(choices: Sequence[Choice], names: Sequence[str], *, penalty: float, fixed: Signals) -> dict[str, float]:
    """Weights whose softmax puts the most on the right options: Newton's method, with a ridge penalty."""
    choices = [choice for choice in choices if any(choice.right)]
    free = [name for name in names if name not in fixed]
    table = np.array([[option.get(name, 0) for name in free] for c in choices for option in c.options], np.float64)
    offset = np.array([weights.total(fixed, option) for c in choices for option in c.options])
    right = np.concatenate([choice.right for choice in choices])
    sizes = [len(choice.options) for choice in choices]
    starts, group = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    table -= (np.add.reduceat(table, starts) / np.array(sizes)[:, None])[group]
    scale = table.std(axis=0) + 0.01
    table /= scale
    found: Numbers = np.zeros(len(free))
    for _ in range(40):
        scores = table @ found + offset
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group])
        chance, target = (part / np.add.reduceat(part, starts)[group] for part in (odds, odds * right))
        means = np.add.reduceat(table * chance[:, None], starts)
        curvature = (table * chance[:, None]).T @ table - means.T @ means + penalty * np.eye(len(free))
        found -= 0.6 * np.linalg.solve(curvature, table.T @ (chance - target) + penalty * found)
    return {name: round(float(value), 2) for name, value in zip(free, found / scale, strict=True)} | dict(fixed)


def ranking_weights(searches: Sequence[tuple[Case, Result]], *, first_pass: bool) -> dict[str, float]:
    choices = []
    for case, result in searches:
        on_page = [hit.place.page.path in case.pages for hit in result.hits]
        answers = [
            right and case.is_shown_in(hit.place.passage.text) for right, hit in zip(on_page, result.hits, strict=True)
        ]
        signals = [hit.signals for hit in result.hits]
        choices += [Choice(signals, on_page)] * (1 if first_pass else PAGE_OVER_PASSAGE) + [Choice(signals, answers)]
    names = [name for name in _names(choices) if not (first_pass and name in SECOND_PASS_ONLY)]
    fixed = {name: value for name, value in FIXED.items() if name in names}
    return fit(choices, names, penalty=10 if first_pass else 20, fixed=fixed)


def sentence_weights(searches: Sequence[tuple[Case, Result]]) -> dict[str, float]:
    choices = []
    for case, result in searches:
        hits = [hit for group in listed(result.hits, excerpts.QUOTED_HITS) for hit in group]
        options = [
            dict(zip(excerpts.SIGNALS, row, strict=True)) for row in excerpts.sentence_signals(hits, result.query)
        ]
        choices.append(Choice(options, [right for hit in hits for right in _answering(case, hit)]))
    return fit(choices, _names(choices), penalty=3, fixed={})


def confidence_weights(searches: Sequence[tuple[Case, Result]]) -> dict[str, float]:
    """A logistic regression, moved so that few of the questions that the docs do cover count as weak."""
    choices = [
        Choice([result.signals, {}], [bool(case.pages), not case.pages]) for case, result in searches if result.hits
    ]
    found = fit(choices, _names(choices), penalty=0.3, fixed=FIXED_CONFIDENCE)
    covered = [weights.total(found, choice.options[0]) for choice in choices if choice.right[0]]
    return found | {"bias": round(found["bias"] - float(np.quantile(covered, FALSE_ALARMS)), 2)}


def _answering(case: Case, hit: Hit) -> Iterator[bool]:
    """For each unit, whether it holds the evidence alone or with a neighbour that does not."""
    texts = [unit.text for unit in hit.units]
    alone = list(map(case.is_shown_in, texts))
    paired = [
        not (alone[n] or alone[n + 1]) and case.is_shown_in(texts[n] + texts[n + 1]) for n in range(len(texts) - 1)
    ]
    return (any([alone[n], *paired[max(n - 1, 0) : n + 1]]) for n in range(len(texts)))


def _names(choices: Sequence[Choice]) -> list[str]:
    return sorted({name for choice in choices for option in choice.options[:1] for name in option})


def _searches(snapshot: Snapshot, cases: Sequence[Case], limit: int, with_model: bool) -> list[tuple[Case, Result]]:
    searches = []
    for case in cases:
        indexes = snapshot.indexes(case.source)
        embedder = snapshot.embedder(indexes) if with_model else None
        searches.append((case, Search(checked(case.query), indexes, snapshot.names, embedder, limit=limit).run()))
    return searches


def fitted_tables(snapshot: Snapshot, cases: Sequence[Case]) -> Iterator[tuple[str, dict[str, float]]]:
    """The caller puts each table into effect at once, since later ones are fitted to what earlier ones rank."""
    for suffix, with_model in (("", True), ("_WORDS", False)):
        wide = _searches(snapshot, cases, 20, with_model)
        yield f"FIRST_PASS{suffix}", ranking_weights(wide, first_pass=True)
        yield f"SECOND_PASS{suffix}", ranking_weights(wide, first_pass=False)
        usual = _searches(snapshot, cases, 8, with_model)
        yield f"CONFIDENCE{suffix}", confidence_weights(usual)
        if not suffix:
            yield "SENTENCE", sentence_weights(usual)


@click.command(cls=Command, help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    file = Path(weights.__file__)
    code = file.read_text(encoding="utf-8")
    for name, table in fitted_tables(Library(Settings.from_environ()).snapshot(), read_cases(files)):
        setattr(weights, name, table)
        rows = "".join(f'    "{signal}": {weight},\n' for signal, weight in table.items())
        code = re.sub(rf"^{name} = \{{[^}}]*\}}", f"{name} = {{\n{rows}}}", code, flags=re.M)
    file.write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
