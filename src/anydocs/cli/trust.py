"""anydocs trust"""

import sys
import textwrap

import click

from anydocs import files
from anydocs.catalog.project_file import NAME, read_project_file
from anydocs.catalog.spec_files import dump_source
from anydocs.cli.common import Command
from anydocs.clients.project import project_folder
from anydocs.errors import ConfigError
from anydocs.settings import Settings
from anydocs.sync.trust import approve, trust_file, waiting_specs
from anydocs.text.safe import printable


@click.command(cls=Command)
@click.option("--revoke", is_flag=True, help="Take back every approval for this project.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. With no terminal, nothing is ever asked.")
def trust(revoke: bool, yes: bool) -> None:
    """Approve the entries of this project's anydocs.yaml that reach outside the project.

    \b
    Examples:
      anydocs trust
      anydocs trust --revoke
    """
    settings = Settings.from_environ()
    folder = project_folder(settings)
    if revoke:
        files.discard(trust_file(settings, folder))
        click.echo(f"Nothing is approved for {folder} now.")
        return
    if not (folder / NAME).is_file():
        raise ConfigError(f"There is no {NAME} in {folder}.")
    project = read_project_file(folder)
    for problem in project.problems:
        click.echo(printable(problem), err=True)
    waiting = waiting_specs(settings, project)
    if not waiting:
        click.echo("Nothing waits for approval.")
        return
    click.echo("These will be fetched or read, with the variables that they name:")
    for spec in waiting:
        click.echo(textwrap.indent(printable(dump_source(spec)), "  "))
    if sys.stdin.isatty() and sys.stdout.isatty() and not yes:
        click.confirm("Approve them?", abort=True)
    approve(settings, folder, waiting)
    click.echo(f"Approved {', '.join(spec.id for spec in waiting)}. An entry that changes will wait again.")
