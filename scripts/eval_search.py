"""Score search on question files, against the index that the ANYDOCS_ variables select.

\b
Examples:
  ANYDOCS_INDEX=build python scripts/eval_search.py eval/questions/*.jsonl --misses
  ANYDOCS_INDEX=build python scripts/eval_search.py eval/questions/*.jsonl --gate eval/baseline.json
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
from cases import Case, served_cases
from reindex import reindexed
from scoring import FIGURES, LOWER_IS_BETTER, Figures, ask, summarize, table

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.settings import Settings
from anydocs.text.blocks import Kind
from anydocs.text.links import loose_key, plain
from anydocs.text.page import Page

_DESCRIBED_PAGES = 200  # of a source, at most
_DESCRIPTION_WORDS = 4  # a shorter description is no question
_OPENING_CHARS = 60  # enough to know a description by, where the page quotes only its start
# The quantized model's output differs a little between processors, which can flip a near tie.
_SLACK = 0.05
_OWN_SLACK = {
    "absent": 0.2,  # a source has only some ten absent questions
    "faithful": 0.0,  # no tie can excuse a misquotation
}


@click.command(cls=Command, help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("--from-descriptions", is_flag=True, help="Ask each page's description, of an index that lacks them.")
@click.option("--unscoped", is_flag=True, help="Name the product in the query, not in `source`.")
@click.option("--nameless", is_flag=True, help="Name the product nowhere.")
@click.option("--misses", is_flag=True, help="Show the top result of each question whose first hit is wrong.")
@click.option("--gate", type=click.Path(path_type=Path), help="Fail if a source's figure is worse than in this file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, which can serve as a gate's file.")
def main(
    files: tuple[Path, ...],
    from_descriptions: bool,
    unscoped: bool,
    nameless: bool,
    misses: bool,
    gate: Path | None,
    as_json: bool,
) -> None:
    if bool(files) == from_descriptions:
        raise click.UsageError("Give either question files or --from-descriptions.")
    if unscoped and nameless:
        raise click.UsageError("Give either --unscoped or --nameless.")
    library = Library(Settings.from_environ())
    snapshot = library.snapshot()
    if from_descriptions:
        cases = list(described_cases(snapshot))
        if not cases:
            raise ConfigError("No page has a description.")
        with reindexed(library, sorted({case.source for case in cases}), change=without_description) as masked:
            outcomes = [ask(masked, case, scoped=not unscoped, nameless=nameless) for case in cases]
    else:
        outcomes = [
            ask(snapshot, case, scoped=not unscoped, nameless=nameless) for case in served_cases(files, snapshot)
        ]
    figures = summarize(outcomes)
    missed = [
        {"query": o.case.query, "top": o.top, "gold": sorted(o.case.pages)}
        for o in outcomes
        if misses and o.figures.get("hit@1") is False
    ]
    if as_json:
        click.echo(json.dumps({"figures": figures} | ({"misses": missed} if misses else {}), indent=1))
    else:
        click.echo("".join(f"miss: {m['query']!r} gave {m['top']}, not {m['gold']}\n" for m in missed) + table(figures))
    if gate and (failures := list(regressions(figures, gate))):
        click.echo("\n".join(failures), err=True)
        sys.exit(1)


def described_cases(snapshot: Snapshot) -> Iterator[Case]:
    for index in snapshot.indexes():
        pages: dict[str, set[str]] = {}
        for page in map(index.page, range(index.summary.pages)):
            if len(page.description.split()) >= _DESCRIPTION_WORDS:
                pages.setdefault(page.description, set()).add(page.path)
        for description, paths in list(pages.items())[:: 1 + len(pages) // _DESCRIBED_PAGES]:
            yield Case(index.label.id, "description", description, frozenset(paths))


def without_description(page: Page) -> Page:
    """It is also quoted in the page's introduction, where it would give the answer away."""
    opening = loose_key(page.description)[:_OPENING_CHARS]
    introduction, *sections = page.sections
    kept = tuple(
        block
        for block in introduction.blocks
        if block.kind is Kind.HEADING or not opening or opening not in loose_key(plain(block.text))
    )
    return replace(page, description="", sections=(replace(introduction, blocks=kept), *sections))


def regressions(figures: dict[str, Figures], baseline_file: Path) -> Iterator[str]:
    """Sources are compared one by one, so that a baseline serves for any subset of them."""
    try:
        baseline = json.loads(baseline_file.read_bytes())["figures"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ConfigError(f"{baseline_file} is not the output of --json: {error}") from error
    for source in (name for name in figures if name != "all" and not name.startswith("(")):
        if source not in baseline:
            yield f"{source} has no baseline"
            continue
        for name in (name for name in FIGURES if name in baseline[source] and name in figures[source]):
            was, now = baseline[source][name], figures[source][name]
            worse_by = (now - was if name in LOWER_IS_BETTER else was - now) / (was if name.endswith("_tok") else 1)
            if worse_by > _OWN_SLACK.get(name, _SLACK):
                yield f"{source}: {name} is {now}, and the baseline has {was}"


if __name__ == "__main__":
    main()
