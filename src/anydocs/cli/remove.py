"""anydocs remove"""

import shutil

import click

from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.settings import SOURCE_ID, Settings
from anydocs.sync import own
from anydocs.sync.registry import Registry


@click.command(cls=Command)
@click.argument("source_id", metavar="ID")
@click.option("--purge", is_flag=True, help="Also delete the text that ingest_doc stored, which exists nowhere else.")
def remove(source_id: str, purge: bool) -> None:
    """Drop a source that you added. The files that it indexed are never touched.

    \b
    Examples:
      anydocs remove handbook
    """
    settings = Settings.from_environ().without_scope()
    registry, name = Registry(settings), source_id.strip().lower()
    enabled, documents = settings.enabled_dir / name, settings.documents_dir / name
    is_own = own.source_file(registry, name) is not None
    if not SOURCE_ID.fullmatch(name) or not (is_own or enabled.is_file() or (purge and documents.is_dir())):
        scope = registry.inventory().scope
        added = [other for other in scope if scope[other].private or (settings.enabled_dir / other).is_file()]
        raise ConfigError(
            f"You added no source {source_id!r}. Yours are: {', '.join(added) or 'none'}. "
            "ANYDOCS_SOURCES chooses among the others."
        )
    if is_own:
        own.remove_source(registry, name)
    else:
        enabled.unlink(missing_ok=True)
    if purge and documents.is_dir():
        shutil.rmtree(documents)
    kept = f" Its ingested text is kept in {documents}; --purge deletes it." if documents.is_dir() else ""
    click.echo(f"Removed {name}.{kept} Take it out of any ANYDOCS_SOURCES that names it.")
