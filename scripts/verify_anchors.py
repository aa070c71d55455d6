"""Check every indexed anchor against the ids in the site's HTML, one page at a time.

The exit status is 1 if an anchor is wrong, and 2 if no page could be fetched.

\b
Example:
  python scripts/verify_anchors.py --index build claude-code
"""

import sys
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from anydocs.api.library import Library
from anydocs.catalog.spec import is_web_url
from anydocs.catalog.spec_files import load_sources
from anydocs.cli.common import TROUBLE, Command
from anydocs.errors import IngestError
from anydocs.index.reader import Index
from anydocs.ingest.http import Fetcher
from anydocs.ingest.slug_styles import rendered_ids, style_scores
from anydocs.ingest.strategies import fetcher_for
from anydocs.settings import Settings
from anydocs.text.links import public_url
from anydocs.text.page import Page

_SHOWN = 20


@dataclass
class Verdict:
    right: int = 0
    wrong: list[str] = field(default_factory=list)
    without_ids: list[str] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)
    compared: list[tuple[Page, set[str]]] = field(default_factory=list)


def verify(index: Index, fetcher: Fetcher, delay: float) -> Verdict:
    verdict = Verdict()
    for page in index.load_pages():
        anchors = [section.anchor for section in page.sections if section.anchor]
        if not anchors or not is_web_url(page.url):
            continue
        time.sleep(delay)
        try:
            ids, headings_have_ids = rendered_ids(fetcher, page.url)
        except IngestError as error:
            verdict.unreachable.append(f"{page.url} ({error})")
            continue
        if not headings_have_ids and ids.isdisjoint(anchors):  # a script adds them, so the HTML proves nothing
            verdict.without_ids.append(page.url)
            continue
        verdict.right += sum(anchor in ids for anchor in anchors)
        verdict.wrong += [public_url(page.url, anchor) for anchor in anchors if anchor not in ids]
        verdict.compared.append((page, ids))
    return verdict


def report(name: str, verdict: Verdict) -> None:
    click.echo(
        f"{name}: {verdict.right} anchors right, {len(verdict.wrong)} wrong; "
        f"{len(verdict.without_ids)} pages without ids, {len(verdict.unreachable)} not fetched"
    )
    kinds = {
        "wrong anchor": verdict.wrong,
        "page renders no ids": verdict.without_ids,
        "not fetched": verdict.unreachable,
    }
    for kind, urls in kinds.items():
        click.echo("".join(f"  {kind}: {url}\n" for url in urls[:_SHOWN]), nl=False)
    if verdict.wrong:
        scores = style_scores(verdict.compared)
        best = max(scores, key=lambda style: scores[style])
        fit = f"slug_style: {best} would fit {scores[best]} of {verdict.right + len(verdict.wrong)}"
        click.echo(f"  {fit}" if scores[best] > verdict.right else "  no other slug_style fits better")


@click.command(cls=Command, help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--index", type=click.Path(path_type=Path), help="A build folder.  [default: what is served]")
@click.option("--sources", type=click.Path(path_type=Path), help="The folder of YAML, for a private site's headers.")
@click.option("--delay", default=0.1, show_default=True, help="Seconds between two pages.")
def main(ids: tuple[str, ...], index: Path | None, sources: Path | None, delay: float) -> None:
    settings = Settings.from_environ()
    library = Library(
        replace(settings, index=index.absolute() if index else settings.index, sources=ids or settings.sources)
    )
    recipes = load_sources(sources or settings.own_sources_dir)[0]
    verdicts = []
    for opened in library.snapshot().indexes():
        name = opened.label.id
        recipe = recipes.get(name) if sources or library.scope()[name].private else None
        fetcher = (
            fetcher_for(recipe, settings) if recipe else Fetcher([opened.label.base_url], offline=settings.offline)
        )
        with closing(fetcher):
            verdicts.append(verify(opened, fetcher, delay))
        report(name, verdicts[-1])
    if any(verdict.wrong for verdict in verdicts):
        sys.exit(1)
    if any(verdict.unreachable and not (verdict.compared or verdict.without_ids) for verdict in verdicts):
        sys.exit(TROUBLE)


if __name__ == "__main__":
    main()
