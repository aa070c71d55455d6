"""anydocs setup"""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from anydocs.api.library import Library
from anydocs.cli.common import Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.cli.update import update_now
from anydocs.clients.coverage import coverage
from anydocs.clients.known import CLIENTS, clients_in_use
from anydocs.clients.plan import plan_setup
from anydocs.settings import Settings, split_names
from anydocs.sync.commands import is_stage, list_dependencies


@click.command(cls=Command)
@click.argument("names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(CLIENTS), case_sensitive=False))
@click.option("--sources", default="", metavar="ID,ID", help="What to serve.  [default: what the project uses]")
@click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. With no terminal, nothing is ever asked.")
def setup(names: tuple[str, ...], sources: str, dry_run: bool, yes: bool) -> None:
    """Make this project's agents use anydocs, and fetch the index.

    CLIENT is claude-code, codex, cursor, opencode, vscode or gemini; by default, those in use here.

    \b
    Examples:
      anydocs setup
      anydocs setup cursor codex --dry-run
    """
    settings = replace(Settings.from_environ(), sources=())  # the shell's scope is the user's, not the project's
    project = Path.cwd()
    clients = [CLIENTS[name] for name in dict.fromkeys(names)] or clients_in_use(project)
    library = Library(settings)
    library.look_up_release()  # so that only what the release has is proposed
    plan = plan_setup(project, clients, library, split_names(sources))
    click.echo(f"Clients: {', '.join(client.name for client in clients)}")
    click.echo(f"Sources: {', '.join(plan.sources) or 'the default ones'}")
    click.echo("".join(f"{remark}\n" for remark in plan.remarks), nl=False)
    known = tuple(name for name in plan.sources if name in library.registry.inventory().known)
    served = Library(replace(settings, sources=known))
    missing = served.registry.inventory().missing if known or not plan.sources else ()
    if missing:
        click.echo(f"To fetch: {', '.join(missing)}")
    if dry_run:
        click.echo("".join(edit.diff() for edit in plan.edits) or "Nothing to change.\n", nl=False)
        return
    if plan.edits and sys.stdin.isatty() and sys.stdout.isatty() and not yes:
        click.confirm(f"Write {', '.join(edit.name for edit in plan.edits)}?", default=True, abort=True)
    for edit in plan.edits:
        edit.apply()
        click.echo(f"Wrote {edit.name}")
    if not plan.edits:
        click.echo("Nothing to change.")
    for client in (client for client in clients if client.afterwards and plan.edits):
        click.echo(client.afterwards)
    if missing:
        _fetch(served, missing if plan.sources else ())
    _index_dependencies(Library(settings))  # anew, as the project's file has been written


def _fetch(served: Library, source_ids: tuple[str, ...]) -> None:
    with suppress(SystemExit):  # the entry is sound, and its server goes on trying
        update_now(served, only=source_ids)
    if missing := served.registry.inventory().missing:
        click.echo(f"Not here yet, and so not searchable: {', '.join(missing)}. `anydocs doctor` says why.", err=True)


def _index_dependencies(library: Library) -> None:
    runner = library.runner
    list_dependencies(runner)
    if count := len(library.registry.inventory().packages):
        click.echo(f"Indexing the project's dependencies ({count:,}). If you stop this, the server goes on with it.")
        with ProgressDisplay(summaries=False) as display:
            runner.run(runner.policy(), chosen=is_stage, watcher=display)
    for kind, names in coverage(library.registry.inventory()).items():
        click.echo(f"{kind}: {names}")
