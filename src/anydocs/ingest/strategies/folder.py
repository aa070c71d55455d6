"""`folder`: the documents below a folder, less hidden files, git-ignored files and links that leave it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.content import decode
from anydocs.ingest.documents import document_page, documents
from anydocs.ingest.outcomes import Failed, Listed, Notice, Outcome
from anydocs.ingest.strategies import Job
from anydocs.sources import Source

_Rules = list[tuple[Path, GitIgnoreSpec]]


def read(job: Job) -> Iterator[Outcome]:
    """Of several folders, each one's pages are named from the folder that holds them all."""
    roots = [subfolder(job.source, Path(entry)) for entry in job.source.entry]
    unread: list[Notice] = []
    found = [file for root in roots for file in files_below(root, unread, obey_ignores=True)]
    yield from unread
    yield from read_files(job.source, Path(os.path.commonpath(roots)), found, cite_files=True)


def subfolder(source: Source, top: Path) -> Path:
    root = (top / source.subfolder.strip("/")).resolve()
    if not root.is_dir() or not root.is_relative_to(top.resolve()):
        raise IngestError(f"there is no folder {source.subfolder or top}")
    return root


def read_files(source: Source, root: Path, files: Iterable[Path], *, cite_files: bool) -> Iterator[Outcome]:
    found = documents(source, {file.relative_to(root).as_posix() for file in files})
    yield Listed(len(found))
    for document in found:
        file = root / document.name
        try:
            with file.open("rb") as stream:
                data = stream.read(min(file.stat().st_size, limits.PAGE_BYTES) + 1)
        except OSError as error:
            yield Failed(document.path, error.strerror or str(error))
        else:
            yield document_page(source, document, data, own_url=file.as_uri() if cite_files else "")


def files_below(root: Path, unread: list[Notice], *, obey_ignores: bool) -> Iterator[Path]:
    def report(error: OSError) -> None:
        unread.append(Notice(f"{error.filename} cannot be listed: {error.strerror}", hides_pages=True))

    rules = {root.parent: _inherited_rules(root)}
    for name, folders, files in os.walk(root, onerror=report):
        folder = Path(name)
        own = rules[folder] = rules[folder.parent] + _rules(folder, folder / ".gitignore") if obey_ignores else []
        folders[:] = [
            n for n in folders if not n.startswith(".") and n != "node_modules" and not _ignored(folder / n, own, "/")
        ]
        for file in (folder / name for name in files):
            if file.is_file() and not _ignored(file, own, "") and _stays_inside(file, root):
                yield file


def _stays_inside(file: Path, root: Path) -> bool:
    target = file.resolve()
    return target.is_relative_to(root) and not any(part[0] == "." for part in target.relative_to(root).parts)


def _inherited_rules(root: Path) -> _Rules:
    """Those of the repository around the folder, unless they ignore the folder itself, which the user did name."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    rules = _rules(top, top / ".git" / "info" / "exclude")
    for folder in reversed(root.parents):
        rules += _rules(folder, folder / ".gitignore") if folder.is_relative_to(top) else []
    return [] if top != root and _ignored(root, rules, "/") else rules


def _rules(folder: Path, file: Path) -> _Rules:
    try:
        return [(folder, GitIgnoreSpec.from_lines(decode(file.read_bytes()).split("\n")))] if file.is_file() else []
    except (OSError, ValueError) as error:
        raise IngestError(f"{file} cannot be read: {error}") from error


def _ignored(path: Path, rules: _Rules, ending: str) -> bool:
    verdicts = (
        spec.check_file(path.relative_to(folder).as_posix() + ending).include for folder, spec in reversed(rules)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)
