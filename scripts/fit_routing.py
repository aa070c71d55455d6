"""Fit the weights that choose and merge sources, and rewrite src/anydocs/search/source_weights.py.

Every question is asked of all the sources that are served. Run it after fit_weights.py.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from cases import Case, served_cases
from fit_weights import Choice, Weights, fit, with_table

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.search import source_weights
from anydocs.search.engine import Search
from anydocs.search.query import checked, parse_query
from anydocs.search.ranking import PASSAGES_READ
from anydocs.search.routing import Router
from anydocs.search.source_signals import MergeSignals, RouteSignals
from anydocs.settings import Settings

# The questions have too few bare topics, pasted errors and bare identifiers to fit these.
FIXED_ROUTE = RouteSignals[float](topic=2.0)
FIXED_MERGE = MergeSignals(quoted=3.0)
PENALTY = 10
RIVALS = 5  # sources that are searched for each question


def route_choices(snapshot: Snapshot, cases: Sequence[Case], *, with_model: bool) -> list[Choice]:
    indexes = snapshot.indexes()
    embedder = snapshot.embedder(indexes) if with_model else None
    compared = [index for index in indexes if index.summary.vectors]
    choices = []
    for case in cases:
        query = parse_query(checked(case.query))
        vector = embedder.embed(query.meaning) if embedder and query.meaning else None
        router = Router(indexes, query)
        options = [router.signals_of(index, vector) for index in compared]
        choices.append(Choice(options, [index.label.id == case.source for index in compared]))
    return choices


def merge_choices(snapshot: Snapshot, cases: Sequence[Case], *, with_model: bool) -> list[Choice]:
    indexes = snapshot.indexes()
    embedder = snapshot.embedder(indexes) if with_model else None
    choices = []
    for case in cases:
        search = Search(checked(case.query), indexes, snapshot.names, embedder)
        query = parse_query(search.text)
        router = Router(indexes, query)
        trials = [search.searched(route, router, query, PASSAGES_READ // 2) for route in router.by_words(RIVALS)]
        trials = [trial for trial in trials if trial.result.hits]
        right = [trial.route.index.label.id == case.source for trial in trials]
        choices.append(Choice([trial.signals for trial in trials], right))
    return choices


def fitted_tables(snapshot: Snapshot, cases: Sequence[Case]) -> Iterator[tuple[str, Weights]]:
    """The caller puts each table into effect at once, since later ones build on earlier ones."""
    for suffix, with_model in (("_WORDS", False), ("", True)):
        choices = route_choices(snapshot, cases, with_model=with_model)
        yield f"ROUTE{suffix}", RouteSignals(**fit(choices, RouteSignals.names(), penalty=PENALTY, fixed=FIXED_ROUTE))
        choices = merge_choices(snapshot, cases, with_model=with_model)
        yield f"MERGE{suffix}", MergeSignals(**fit(choices, MergeSignals.names(), penalty=PENALTY, fixed=FIXED_MERGE))


@click.command(cls=Command, help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    snapshot = Library(Settings.from_environ()).snapshot()
    cases = [case for case in served_cases(files, snapshot) if case.pages]
    sources = {case.source for case in cases}
    if len(sources) == 1:
        raise ConfigError("The questions are all about one source, so there is no choice to fit.")
    for name in sorted(sources):
        if snapshot.embedder(snapshot.indexes(name)) is None:
            raise ConfigError(f"{name} is searched by words alone here, so the weights for meaning would be lost.")
    file = Path(source_weights.__file__)
    code = file.read_text(encoding="utf-8")
    for name, table in fitted_tables(snapshot, cases):
        setattr(source_weights, name, table)
        code = with_table(code, name, table)
    file.write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
