"""anydocs remove"""

import shutil

import click

from anydocs.builder.build import editing
from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.library import own
from anydocs.library.library import Library
from anydocs.library.stock import OWN
from anydocs.settings import SOURCE_ID, Settings


@click.command(cls=Command)
@click.argument("source_id", metavar="ID")
@click.option("--purge", is_flag=True, help="Also delete the text that ingest_doc stored, which exists nowhere else.")
def remove(source_id: str, purge: bool) -> None:
    """Drop a source that you added. The files that it indexed are never touched.

    \b
    Examples:
      anydocs remove handbook
    """
    library = Library(Settings.from_environ().without_scope())
    places, name = library.places, source_id.strip().lower()
    file = own.source_file(library, name)
    documents = places.documents / name
    if not SOURCE_ID.fullmatch(name) or not (
        file or (places.enabled / name).is_file() or (purge and documents.is_dir())
    ):
        added = [n for n, held in library.scope().items() if held.origin == OWN or (places.enabled / n).is_file()]
        raise ConfigError(
            f"You added no source {source_id!r}. Yours are: {', '.join(added) or 'none'}. "
            "ANYDOCS_SOURCES chooses among the others."
        )
    (file or places.enabled / name).unlink(missing_ok=True)
    with editing(places.own_build) as manifest:
        manifest.entries.pop(name, None)
    if purge and documents.is_dir():
        shutil.rmtree(documents)
    kept = f" Its ingested text is kept in {documents}; --purge deletes it." if documents.is_dir() else ""
    click.echo(f"Removed {name}.{kept} Take it out of any ANYDOCS_SOURCES that names it.")
