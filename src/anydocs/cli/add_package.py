"""The part of `anydocs add` that is particular to packages."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from anydocs.catalog.dependency import Dependency, Provenance
from anydocs.catalog.package import Package
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import make_source
from anydocs.catalog.strategies import ARCHIVE_SUFFIXES
from anydocs.errors import ConfigError
from anydocs.packages.opener import Opener
from anydocs.packages.project import find_project, read_project
from anydocs.packages.registries.versions import same_version
from anydocs.settings import Settings


def package_source(where: str, given: dict[str, Any], settings: Settings) -> Source | None:
    """With its version settled, so that it stays the same. None if `where` is no package."""
    named = Package.parse(where)
    file = Path(where).expanduser()
    if named is None and ("://" in where or not where.lower().endswith(ARCHIVE_SUFFIXES) or file.is_dir()):
        return None
    with Opener(settings) as opener:
        if named is None:
            package, dependency = opener.archive(file).package, None
        else:
            namesakes = _in_project(named, settings)
            if any(_is_known_only_to_project(one, opener) for one in namesakes):
                raise ConfigError(
                    f"{named.name} is private to this project, which serves its installed copy. "
                    "For another version, or to have it elsewhere, add its wheel or tarball."
                )
            own = next((one for one in namesakes if _has_version(one.package, named.version)), None)
            dependency = own or Dependency(package=named)
            package = opener.resolve(dependency)
            dependency = replace(dependency, package=package)
            if not named.version:
                which = "the project's version" if own else "the newest version"
                click.echo(f"Taking {package.version}, {which} of {package.name}.", err=True)
    entry = str(package if named else file.resolve())
    keys = {"id": package.plain_id, "title": package.name[:100], "strategy": "package", "entry": entry}
    return make_source(keys | given, where=where).model_copy(update={"dependency": dependency})


def _is_known_only_to_project(dependency: Dependency, opener: Opener) -> bool:
    """Only a name is saved. Asked for by that, a registry could give a stranger's package."""
    if dependency.provenance is not Provenance.REGISTRY:
        return True
    return opener.is_private(dependency) and not opener.is_private(Dependency(package=dependency.package))


def _in_project(named: Package, settings: Settings) -> list[Dependency]:
    """Every version that the project has of it, the direct ones first."""
    folder = find_project(settings, Path.cwd())
    dependencies = read_project(folder, settings.environ).dependencies if folder else ()
    same = [one for one in dependencies if (one.package.ecosystem, one.package.name) == (named.ecosystem, named.name)]
    return sorted(same, key=lambda one: not one.direct)


def _has_version(package: Package, version: str) -> bool:
    return not version or same_version(package.ecosystem, version, package.version)
