"""Which sources a project's files name. They get committed, so a private name needs a tie to the project."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from anydocs.api.library import Library
from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import load_sources
from anydocs.clients.project import proposed_sources
from anydocs.release.listing import find_listing
from anydocs.sync.providers.release import ReleaseProvider


@dataclass(frozen=True)
class Scope:
    names: tuple[str, ...]  # none stands for the default ones
    definitions: list[Source]  # of those that are the user's own
    remarks: list[str]


def choose_scope(
    project: Path, library: Library, *, asked: tuple[str, ...], named: list[str], planned_files: Collection[str]
) -> Scope:
    """`asked` is from the command line and decides outright. `named` is what the files have already."""
    known = library.registry.inventory().known
    own = load_sources(library.settings.own_sources_dir)[0]
    own = (library.registry.project.file.specs if library.registry.project.file else {}) | own
    names = asked or tuple(dict.fromkeys(named + _proposed(project, library, own, planned_files)))
    if names and not asked:
        names = tuple(dict.fromkeys([*names, *_public_additions(library)]))
    remarks = []
    if lacking := [name for name in names if name not in known]:
        remarks.append(f"Kept, though this machine has no such source: {', '.join(lacking)}. `anydocs add` makes one.")
    private = [name for name in library.registry.added_ids() if name not in catalogue() or name in own]
    if names and (left_out := [name for name in private if name not in names]):
        remarks.append(
            f"Not named, as nothing ties them to this project: {', '.join(left_out)}. They are still served to you. "
            f"To put one's name in these files: --sources {','.join(names)},ID"
        )
    return Scope(names, [own[name] for name in names if name in own], remarks)


def _proposed(project: Path, library: Library, own: dict[str, Source], planned_files: Collection[str]) -> list[str]:
    if library.settings.index:  # it is served whole, and what it holds is this machine's business
        return []
    listing = find_listing(library.settings)
    manifest = listing.manifest() if listing else None
    known = library.registry.inventory().known
    available = [
        source
        for name, source in catalogue().items()
        if manifest is None or name in manifest.entries or known[name].ready
    ]
    proposed = proposed_sources(project, [*available, *own.values()], library.settings, planned_files=planned_files)
    return proposed + [name for name, source in own.items() if lies_in(project, source)]


def lies_in(project: Path, source: Source) -> bool:
    if project == Path.home():  # which holds every project
        return False
    folders = [Path(entry) for entry in source.entry]
    return all(folder.is_absolute() and folder.is_relative_to(project.resolve()) for folder in folders)


def _public_additions(library: Library) -> list[str]:
    """What no dependency could propose: the catalogue's sources that the user added, and an open release's extras."""
    known = library.registry.inventory().known

    def is_public_addition(name: str) -> bool:
        if name in catalogue():
            return known[name].private or (library.settings.enabled_dir / name).exists()
        return known[name].key.origin == ReleaseProvider.origin and not library.settings.github_token

    return [name for name in library.registry.added_ids() if is_public_addition(name)]
