"""anydocs remove"""

import click

from anydocs.api.removal import remove_source
from anydocs.cli.common import Command
from anydocs.settings import Settings


@click.command(cls=Command)
@click.argument("source_id", metavar="ID")
@click.option("--purge", is_flag=True, help="Also delete the text that ingest_doc stored, which exists nowhere else.")
def remove(source_id: str, purge: bool) -> None:
    """Drop a source that you added. The files that it indexed are never touched.

    \b
    Examples:
      anydocs remove handbook
    """
    removed = remove_source(Settings.from_environ(), source_id, purge=purge)
    kept = f" Its ingested text is kept in {removed.kept_text}; --purge deletes it." if removed.kept_text else ""
    click.echo(f"Removed {removed.id}.{kept} Take it out of any ANYDOCS_SOURCES that names it.")
