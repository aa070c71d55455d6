"""A folder on disk as part of a tree, and which of its symbolic links are followed."""

# ruff: noqa: PTH112, PTH113, PTH114 - before Python 3.14, pathlib's checks raise for a folder that is closed to us

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from anydocs.ingest.outcomes import Notice
from anydocs.ingest.tree import DiskTree, is_hidden
from anydocs.ingest.tree_pages import Folder

_MOST_LINKED_FOLDERS = 100  # each may repeat much of the tree


def paths_below(root: Path, unread: list[Notice]) -> set[Path]:
    """Files and links, whatever the ignore rules say."""

    def report(error: OSError) -> None:
        unread.append(Notice(f"{error.filename} cannot be listed: {error.strerror}", hides_pages=True))

    paths: set[Path] = set()
    for parent, folders, files in os.walk(root, onerror=report):
        folders[:] = [name for name in folders if not is_hidden(name)]
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        paths.update(Path(parent, name) for name in files + links if not is_hidden(name))
    return paths


def folder_on_disk(top: Path, root: Path, paths: set[Path], list_rest: Callable[[], set[Path]]) -> Folder:
    """`paths` are what may be read below `root`, and `list_rest` gives the same for the rest of `top`."""
    disk = _Disk(top, paths, list_rest)
    files = set(filter(disk.is_readable, paths))
    unfollowed = set(filter(os.path.islink, paths - files))
    for link in _folder_links(paths):
        # One that leads to another part of the folder would only repeat its pages.
        if not _target(link).is_relative_to(root) and (behind := disk.behind(link)):
            files.update(behind)
            unfollowed.remove(link)
    tree = DiskTree(top, _names(top, files), lambda: _names(top, disk.all_files()))
    return Folder(tree, "/".join(root.relative_to(top).parts), _names(root, files), _names(root, unfollowed))


class _Disk:
    def __init__(self, top: Path, paths: set[Path], list_rest: Callable[[], set[Path]]) -> None:
        self._top = top
        self._paths = paths
        self._all_paths = cache(lambda: paths | list_rest())

    def is_readable(self, path: Path) -> bool:
        """A link counts only if its target would, so none leads to a hidden or ignored file, or out of the tree."""
        if not os.path.isfile(path):
            return False
        target = _target(path)
        return target in self._paths or (target.is_relative_to(self._top) and target in self._all_paths())

    def behind(self, link: Path) -> list[Path]:
        """The files that a link to a folder leads to, named through the link."""
        target = _target(link)
        if not target.is_relative_to(self._top) or link.is_relative_to(target):
            return []
        prefix = f"{target}{os.sep}"
        inside = (path for path in self._all_paths() if str(path).startswith(prefix))
        return [link / path.relative_to(target) for path in inside if self.is_readable(path)]

    def all_files(self) -> list[Path]:
        linked = [file for link in _folder_links(self._all_paths()) for file in self.behind(link)]
        return [*filter(self.is_readable, self._all_paths()), *linked]


def _folder_links(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if os.path.islink(path) and os.path.isdir(path))[:_MOST_LINKED_FOLDERS]


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _names(folder: Path, paths: Iterable[Path]) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in paths]
