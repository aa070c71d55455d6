"""The project whose docs are served, if there is one."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from anydocs import files
from anydocs.catalog.project_file import NAME, ProjectFile, read_project_file
from anydocs.packages.project import find_project
from anydocs.settings import Settings


class CurrentProject:
    """May be used from any thread. A `shared` server has none: its folder is not its clients' project."""

    def __init__(self, settings: Settings, *, shared: bool) -> None:
        self.folder: Path | None = None
        self._settings = settings
        self._may_have_one = not (shared or settings.index)
        self._file: ProjectFile | None = None
        self._file_stamp: object = None
        with suppress(OSError):  # the working directory may have been deleted
            self.look_in([settings.project or Path.cwd()])

    @property
    def is_sought(self) -> bool:
        return self._may_have_one and self.folder is None

    def look_in(self, starts: Iterable[Path]) -> None:
        """Take the first project that is in or above one of these folders, unless there is one already."""
        for start in starts:
            if self.is_sought:
                self.folder = find_project(self._settings, start)

    def stamp(self) -> object:
        """It changes when a project is found, and with its anydocs.yaml."""
        return (self.folder, files.stamp(f"{self.folder}/{NAME}")) if self.folder else None

    @property
    def file(self) -> ProjectFile | None:
        """Its anydocs.yaml as it stands now, which is empty where there is none. None with no project."""
        if self.folder and (stamp := self.stamp()) != self._file_stamp:
            self._file, self._file_stamp = read_project_file(self.folder), stamp
        return self._file
