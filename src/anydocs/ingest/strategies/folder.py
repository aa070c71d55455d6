"""`folder`: the documents below a folder, less hidden files, git-ignored files and links that lead astray."""

# ruff: noqa: PTH110, PTH112, PTH114 - before Python 3.14, pathlib's checks raise for a folder that is closed to us

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from anydocs.catalog.strategies import FolderSource, GitSource
from anydocs.errors import IngestError
from anydocs.files import is_repository
from anydocs.ingest.disk import folder_on_disk, paths_below
from anydocs.ingest.git_listing import has_git, list_unignored, repository_around, top_of_tree
from anydocs.ingest.outcomes import Notice, Outcome
from anydocs.ingest.strategies import Job
from anydocs.ingest.tree import is_hidden
from anydocs.ingest.tree_pages import read_tree
from anydocs.settings import Settings


def read(job: Job[FolderSource]) -> Iterator[Outcome]:
    """Of several folders, each one's pages are named from the folder that holds them all."""
    roots = [subfolder(job.source, Path(entry)) for entry in job.source.entry]
    root = Path(os.path.commonpath(roots))
    is_ours = _is_ours(root, job.settings)
    top = root if is_ours else top_of_tree(root)
    unread: list[Notice] = []
    paths = {path for folder in roots for path in _wanted_paths(folder, unread, job.settings)}
    yield from unread

    def list_repository() -> set[Path]:
        if not repository_around(top) or roots == [top] or is_ours:
            return set()
        return _wanted_paths(top, [], job.settings)

    folder = folder_on_disk(top, root, paths, list_repository)
    folder.tree.code_docs = job.code_docs
    yield from read_tree(
        job.source, replace(folder, is_pasted=is_ours, own_url=lambda name: (root / name).as_uri()), job.known
    )


def subfolder(source: FolderSource | GitSource, top: Path) -> Path:
    root = (top / source.subfolder.strip("/")).resolve()
    if not root.is_dir() or not root.is_relative_to(top.resolve()):
        raise IngestError(f"there is no folder {source.subfolder or top}")
    return root


def _is_ours(root: Path, settings: Settings) -> bool:
    """Whether the folder holds what was given to `ingest_doc`."""
    return root.is_relative_to(settings.documents_dir.resolve())


def _wanted_paths(root: Path, unread: list[Notice], settings: Settings) -> set[Path]:
    if _is_ours(root, settings):  # no rule was written with it in mind
        return paths_below(root, unread)
    if has_git(settings.environ):
        return set(_unignored(root, unread, settings.environ))
    files = paths_below(root, unread)
    folders = {folder for file in files for folder in file.parents if folder.is_relative_to(root)}
    if repository_around(root) or any(is_repository(f) or os.path.exists(f / ".gitignore") for f in folders):
        raise IngestError(f"only git can tell which files of {root} are ignored, and it is not on the PATH; install it")
    return files


def _unignored(root: Path, unread: list[Notice], environ: Mapping[str, str]) -> Iterator[Path]:
    listing = list_unignored(root, environ)
    for folder in listing.closed_folders:
        if not (folder.is_relative_to(root) and folder != root and is_hidden(folder.relative_to(root).as_posix())):
            unread.append(Notice(f"{folder} cannot be listed", hides_pages=True))
    for path in listing.paths:
        if is_hidden(path.relative_to(root).as_posix()):
            continue
        if os.path.islink(path) or not os.path.isdir(path):
            yield path
        elif path.resolve() == path:  # not a link, so a submodule or another repository, with rules of its own
            yield from _unignored(path, unread, environ)
