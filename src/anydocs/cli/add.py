"""anydocs add"""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from anydocs import files
from anydocs.api.library import Library
from anydocs.catalog.package import Package
from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import dump_source, make_source, unused_keys
from anydocs.cli.add_package import package_source
from anydocs.cli.add_to_project import add_to_project
from anydocs.cli.common import TROUBLE, Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.cli.update import update_now
from anydocs.errors import ConfigError
from anydocs.ingest.detect import detect
from anydocs.ingest.detect.traits import expected_pages
from anydocs.ingest.outcomes import RawPage
from anydocs.ingest.strategies import ingest
from anydocs.settings import Settings
from anydocs.sync import own
from anydocs.sync.providers.local import LocalProvider
from anydocs.sync.providers.model import model_for_build
from anydocs.sync.providers.release import ReleaseProvider
from anydocs.text.safe import printable


@click.command(cls=Command)
@click.argument("where")
@click.option("--id", help="The source's id.  [default: from its title or address]")
@click.option("--title", help="The product's name, which also chooses it in a query.")
@click.option("--base-url", help="Only pages below this URL; for files, where they are published.")
@click.option("--include", multiple=True, metavar="GLOB", help="Only matching URLs or paths. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="No matching URLs or paths. Repeatable.")
@click.option("--locale", help="The translation to keep.  [default: English, else the largest]")
@click.option(
    "--header", "headers", multiple=True, metavar="'NAME: ${VARIABLE}'", help="A request header for a private site."
)
@click.option("--ref", help="A git branch, tag or commit.")
@click.option("--subfolder", help="Only this folder of a repository.")
@click.option(
    "--field", "fields", multiple=True, metavar="NAME=KEY", help="Where a feed keeps url, path, title or content."
)
@click.option("--endpoint-url", help="An S3-compatible server.")
@click.option("--no-vectors", is_flag=True, help="Index words only.")
@click.option("--project", "to_project", is_flag=True, help="Add it to the project's anydocs.yaml, for the whole team.")
@click.option("--print", "only_print", is_flag=True, help="Print the source's YAML and change nothing.")
def add(where: str, no_vectors: bool, to_project: bool, only_print: bool, **options: Any) -> None:
    """Index any documentation: a URL, a folder, a git URL, a package, s3://BUCKET/PREFIX, or a catalogue id.

    \b
    Examples:
      anydocs add https://docs.astral.sh/ruff/
      anydocs add ./docs --id handbook
      anydocs add https://wiki.example/ --header 'Authorization: Bearer ${WIKI_TOKEN}'
      anydocs add pypi:flask@2.2.5
      anydocs add npm:zod
      anydocs add pydantic
    """
    settings = Settings.from_environ()
    library = Library(settings.without_scope())
    where, given = where.strip(), _given(options)
    known = library.registry.inventory().known.get(where.lower())
    given |= {"vectors": False} if no_vectors else {}
    if to_project and not only_print:
        add_to_project(library.settings, _project_entry(library, where, given))
        return
    if known and known.key.origin in (ReleaseProvider.origin, LocalProvider.origin):
        if not given:
            _add_listed(library, where.lower(), only_print)
            return
        if where.lower() not in catalogue() and not Path(where).exists():
            raise ConfigError(f"{where} comes ready-made from the release, so it takes no options.")
    make_source({"id": "any", "strategy": "folder", "entry": "."} | given, where="The options")  # before any fetching
    if not only_print and "id" in given:
        own.check_free(library.registry, given["id"].strip().lower())
    source = _source(library, where, given, only_print)
    for key in unused_keys(source, given):
        click.echo(f"`{key}` means nothing to the strategy {source.strategy}, so it is left out.", err=True)
    if only_print:
        click.echo(dump_source(_counted(source, settings)), nl=False)
        return
    own.check_free(library.registry, source.id)
    click.echo(f"Chose:\n{''.join(f'  {line}' for line in dump_source(source).splitlines(keepends=True))}", nl=False)
    with ProgressDisplay() as display:
        file = own.add_source(
            library.registry,
            source,
            model=model_for_build(settings, display) if source.vectors else None,
            watcher=display,
            finish=lambda entry: _with_count(source, entry.summary.pages),
        )
    if file is None:
        click.echo("Nothing was added.", err=True)
        sys.exit(TROUBLE)
    click.echo(f"Added {source.id}, described in {file}\nTry: anydocs search --source {source.id} 'your question'")
    click.echo("It is served in all your projects, but for those whose ANYDOCS_SOURCES leaves it out.")


def _project_entry(library: Library, where: str, given: dict[str, Any]) -> Source | Package | str:
    """A package or an id with no options is written by its name alone."""
    known = library.registry.inventory().known.get(where.lower())
    if not given and known and not known.pin and not Path(where).exists():
        return known.id
    if not given and (package := Package.parse(where)):
        return package
    return _source(library, where, given, only_print=False)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    for name, separator in (("headers", ":"), ("fields", "=")):
        pairs = [text.partition(separator) for text in options[name]]
        options[name] = {key.strip(): value.strip() for key, _, value in pairs}
    return {name: value for name, value in options.items() if value}


def _source(library: Library, where: str, given: dict[str, Any], only_print: bool) -> Source:
    if where.lower() in catalogue():
        return make_source(catalogue()[where.lower()].model_dump() | {"optional": False} | given, where=where)
    package = package_source(where, given, library.settings)
    keys, remarks = ({"id": package.id}, []) if package else detect(where, given, library.settings)
    if (
        not only_print
        and "id" not in given
        and own.is_taken(library.registry, keys["id"])
        and not own.source_file(library.registry, keys["id"])
    ):
        remarks.append(f"The id {keys['id']} belongs to a source that anydocs ships; --id chooses another.")
        keys["id"] += "-own"
    for remark in remarks:
        click.echo(printable(remark), err=True)
    return package.model_copy(update=keys) if package else make_source(keys, where=where)


def _counted(source: Source, settings: Settings) -> Source:
    if source.knows_total:
        return source
    with closing(ingest(source, {}, settings)) as outcomes:
        return _with_count(source, len({outcome.path for outcome in outcomes if isinstance(outcome, RawPage)}))


def _with_count(source: Source, pages: int) -> Source:
    """A crawl's size is known only when it ends."""
    if source.knows_total:
        return source
    return source.model_copy(update={"expect_pages": tuple(expected_pages(pages))})


def _add_listed(library: Library, source_id: str, only_print: bool) -> None:
    """The release keeps such a source fresh, so only the choice of it is stored."""
    if only_print:
        if source_id not in catalogue():
            raise ConfigError(f"{source_id} comes from the release, which does not carry its YAML.")
        click.echo(dump_source(catalogue()[source_id]), nl=False)
        return
    if own.is_taken(library.registry, source_id):
        raise ConfigError(f"The id {source_id!r} is taken: that source is served already.")
    update_now(Library(library.settings, also=[source_id]), only=(source_id,))
    files.write_text(library.settings.enabled_dir / source_id, "")
    click.echo(f"Added {source_id}.")
