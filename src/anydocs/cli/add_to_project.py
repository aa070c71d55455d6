"""anydocs add --project"""

import click

from anydocs.api.library import Library
from anydocs.catalog.package import Package
from anydocs.catalog.project_edit import spec_item, with_sources
from anydocs.catalog.project_file import NAME, read_project_file
from anydocs.catalog.spec import Source
from anydocs.cli.update import update_now
from anydocs.clients.editor import Editor
from anydocs.clients.project import project_folder
from anydocs.errors import ConfigError
from anydocs.settings import Settings
from anydocs.sync.commands import list_dependencies
from anydocs.sync.trust import approve


def add_to_project(settings: Settings, what: Source | Package | str) -> None:
    """`what` may be an id. The entry stays if it cannot be built now, as a teammate may be able to."""
    folder = project_folder(settings)
    before = read_project_file(folder)
    name = what.id if isinstance(what, Source) else str(what)
    if name in (*before.ids, *before.specs, *map(str, before.packages)):
        raise ConfigError(f"{folder / NAME} has {name} already.")
    edit = Editor(folder).edit(NAME)
    edit.after = with_sources(edit.before, [spec_item(what, folder) if isinstance(what, Source) else name])
    edit.apply()
    click.echo(f"Added {name} to {folder / NAME}. Commit that file, and your teammates have it too.")
    if spec := read_project_file(folder).specs.get(name):
        approve(settings, folder, [spec])  # the user has just typed it
    library = Library(settings)
    list_dependencies(library.runner)
    inventory = library.registry.inventory()
    source_id = inventory.package_called(name) if isinstance(what, Package) else name
    if source_id is None or source_id not in inventory.scope:
        raise ConfigError(" ".join(inventory.notices) or f"{name} cannot be served here.")
    update_now(library, only=(source_id,))
