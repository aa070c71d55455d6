"""`folder`: the documents below a folder, less hidden files, git-ignored files and links that leave it."""

# ruff: noqa: PTH110, PTH112, PTH113 - before Python 3.14, pathlib's checks raise for a folder that is closed to us

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from anydocs.catalog.strategies import FileSource, FolderSource, GitSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.documents import document_page, documents
from anydocs.ingest.git_listing import has_git, is_repository, list_unignored, repository_around
from anydocs.ingest.outcomes import Failed, Listed, Notice, Outcome, Unchanged
from anydocs.ingest.strategies import Job
from anydocs.settings import Settings
from anydocs.text.page import Validators

_ETAG_CHARS = 24


def read(job: Job[FolderSource]) -> Iterator[Outcome]:
    """Of several folders, each one's pages are named from the folder that holds them all."""
    roots = [subfolder(job.source, Path(entry)) for entry in job.source.entry]
    unread: list[Notice] = []
    found = [file for root in roots for file in _wanted_files(root, unread, job.settings)]
    yield from unread
    yield from read_files(job, Path(os.path.commonpath(roots)), found, cite_files=True)


def subfolder(source: FolderSource | GitSource, top: Path) -> Path:
    root = (top / source.subfolder.strip("/")).resolve()
    if not root.is_dir() or not root.is_relative_to(top.resolve()):
        raise IngestError(f"there is no folder {source.subfolder or top}")
    return root


def read_files(job: Job[FileSource], root: Path, files: Iterable[Path], *, cite_files: bool) -> Iterator[Outcome]:
    found = documents(job.source, {file.relative_to(root).as_posix() for file in files})
    yield Listed(len(found))
    is_pasted = _is_ours(root, job.settings)
    for document in found:
        file = root / document.name
        try:
            with file.open("rb") as stream:
                data = stream.read(min(file.stat().st_size, limits.PAGE_BYTES) + 1)
        except OSError as error:
            yield Failed(document.path, error.strerror or str(error))
            continue
        validators = _validators(document.name, data)
        if job.known.get(document.path) == validators:
            yield Unchanged(document.path)
            continue
        own_url = file.as_uri() if cite_files else ""
        format_name = "pasted" if is_pasted and file.suffix == ".md" else ""
        yield document_page(job.source, document, data, own_url=own_url, format_name=format_name, validators=validators)


def files_below(root: Path, unread: list[Notice]) -> list[Path]:
    """Whatever the ignore rules say."""
    return _readable(set(_walk(root, unread)))


def _validators(name: str, data: bytes) -> Validators:
    """By content and not by time, so that equal folders give equal indexes and no quick edit is missed."""
    return Validators(etag=hashlib.sha256(os.fsencode(name) + b"\0" + data).hexdigest()[:_ETAG_CHARS])


def _is_ours(root: Path, settings: Settings) -> bool:
    """Whether the folder holds what was given to `ingest_doc`."""
    return root.is_relative_to(settings.documents_dir.resolve())


def _wanted_files(root: Path, unread: list[Notice], settings: Settings) -> list[Path]:
    if _is_ours(root, settings):  # no rule was written with it in mind
        return files_below(root, unread)
    if has_git(settings.environ):
        return _readable(set(_unignored(root, unread, settings.environ)))
    files = files_below(root, unread)
    folders = {folder for file in files for folder in file.parents if folder.is_relative_to(root)}
    if repository_around(root) or any(is_repository(f) or os.path.exists(f / ".gitignore") for f in folders):
        raise IngestError(f"only git can tell which files of {root} are ignored, and it is not on the PATH; install it")
    return files


def _unignored(root: Path, unread: list[Notice], environ: Mapping[str, str]) -> Iterator[Path]:
    listing = list_unignored(root, environ)
    for folder in listing.closed_folders:
        if not (folder.is_relative_to(root) and _is_skipped(folder.relative_to(root).parts)):
            unread.append(Notice(f"{folder} cannot be listed", hides_pages=True))
    for path in listing.paths:
        names = path.relative_to(root).parts
        if not names or _is_skipped(names):
            continue
        if not os.path.isdir(path):
            yield path
        elif path.resolve() == path:  # not a link, so a submodule or another repository, with rules of its own
            yield from _unignored(path, unread, environ)


def _walk(root: Path, unread: list[Notice]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        unread.append(Notice(f"{error.filename} cannot be listed: {error.strerror}", hides_pages=True))

    for parent, folders, files in os.walk(root, onerror=report):
        folders[:] = [name for name in folders if not _is_skipped([name])]
        yield from (Path(parent, name) for name in files if not _is_skipped([name]))


def _is_skipped(names: Iterable[str]) -> bool:
    # A repository's index can hold any path, so it matters that `..` counts as hidden.
    return any(name.startswith(".") or name == "node_modules" for name in names)


def _readable(paths: set[Path]) -> list[Path]:
    """A link counts only if its target would, so none leads to a hidden or ignored file, or out of the folder."""
    return [path for path in paths if os.path.isfile(path) and path.resolve() in paths]
