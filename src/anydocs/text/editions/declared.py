"""What a site generator's settings say of versions. Folders end in a slash, but for the top, which is ""."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class VersionFolder:
    path: str
    version: str
    home: str  # a name that the versions of the same docs share
    locale: str = ""


@dataclass(frozen=True, slots=True)
class Declared:
    """Kept in the index, so that its pages can be indexed again without their origin."""

    scope: str  # the folder that the settings speak for
    current: tuple[str, ...]  # what they call the current version, the surest name first
    versions: tuple[str, ...] = ()
    folders: tuple[VersionFolder, ...] = ()  # where the generator's layout fixes them

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Declared":
        folders = tuple(VersionFolder(**folder) for folder in values["folders"])
        return cls(values["scope"], tuple(values["current"]), tuple(values["versions"]), folders)


def folder_of(path: str, folders: Mapping[str, VersionFolder]) -> VersionFolder | None:
    """The innermost one that holds the page."""
    while folders and (path := path.rpartition("/")[0]):
        if found := folders.get(f"{path}/"):
            return found
    return None
