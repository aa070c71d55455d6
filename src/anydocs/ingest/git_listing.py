"""Asking git which files of a folder it does not ignore."""

# ruff: noqa: PTH113 - before Python 3.14, pathlib's checks raise for a folder that is closed to us

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from anydocs.errors import IngestError
from anydocs.files import is_repository
from anydocs.ingest import limits

# A repository's own config can name programs. Of those, a listing could run the file system monitor,
# and whatever fetches a missing object of a partial clone. Older gits would run the value "false" as a program.
_NO_MONITOR = ("-c", "core.fsmonitor=")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NOT_IGNORED = 1  # the exit status of check-ignore
_CLOSED_FOLDER = re.compile(r"^warning: could not open directory '(.*)': ", re.M)
_CLOSED_RULES = re.compile(r"^warning: unable to access '(.*)': (.*)", re.M)


@dataclass
class GitListing:
    paths: list[Path]  # files, committed files that were since deleted, and the folders of inner repositories
    closed_folders: list[Path]  # those that could not be opened


def has_git(environ: Mapping[str, str]) -> bool:
    return shutil.which("git", path=environ.get("PATH")) is not None


def repository_around(folder: Path) -> Path | None:
    return next(filter(is_repository, (folder, *folder.parents)), None)


def top_of_tree(root: Path) -> Path:
    """The repository around a folder, else the folder itself. One that holds the user's home is no project."""
    top = repository_around(root)
    return root if top is None or Path.home().resolve().is_relative_to(top) else top


def list_unignored(folder: Path, environ: Mapping[str, str]) -> GitListing:
    """Raises IngestError if git cannot tell."""
    if top := repository_around(folder):
        git = _Git(top / ".git", top, environ)
        if folder == top or not git.ignores(folder):
            return git.listing(folder)
    # Outside a repository, or ignored by it and yet named by the user: what a new repository there would hold.
    with tempfile.TemporaryDirectory(prefix="anydocs-", ignore_cleanup_errors=True) as scratch:
        git = _Git(Path(scratch), folder, environ)
        git.run(folder, "init", "--quiet")
        return git.listing(folder)


def committed_among(folders: Iterable[Path], project: Path, environ: Mapping[str, str]) -> set[Path]:
    """Those that came with the repository around the project, wherever links lead. Raises IngestError."""
    top = repository_around(project.resolve())
    if top is None:
        return set()
    listed = _Git(top / ".git", top, environ).run(top, "ls-files", "-z", "--cached").stdout
    names = set(os.fsdecode(listed).split("\0"))
    holders = {name.rpartition("/")[0] for name in names}

    def is_committed(folder: Path) -> bool:
        if not folder.is_relative_to(top):
            return False
        inside = folder.relative_to(top)
        in_a_submodule = any(above.as_posix() in names for above in (inside, *inside.parents))
        return in_a_submodule or inside.as_posix() in holders

    return {folder for folder in folders if is_committed(folder.resolve())}


@dataclass(frozen=True)
class _Git:
    git_dir: Path
    work_tree: Path
    environ: Mapping[str, str]

    def ignores(self, folder: Path) -> bool:
        # Asked from above: from inside, a rule such as `docs/*` would count as ignoring `docs` itself.
        done = self.run(folder.parent, "check-ignore", "--quiet", "--", f"./{folder.name}", tolerated=_NOT_IGNORED)
        return done.returncode != _NOT_IGNORED

    def listing(self, folder: Path) -> GitListing:
        done = self.run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        warnings = os.fsdecode(done.stderr)
        for name, cause in _CLOSED_RULES.findall(warnings):
            if os.path.isfile(self.work_tree / name):
                raise IngestError(f"git cannot read the ignore rules in {self.work_tree / name}: {cause}")
        return GitListing(
            paths=[folder / os.fsdecode(name) for name in done.stdout.split(b"\0") if name],
            closed_folders=[self.work_tree / name for name in _CLOSED_FOLDER.findall(warnings)],
        )

    def run(self, folder: Path, *arguments: str, tolerated: int = 0) -> subprocess.CompletedProcess[bytes]:
        # Inside a git hook, the variables describe another repository. Only those that find the user's config stay.
        inherited = {
            name: value
            for name, value in self.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
        }
        where = ["-C", str(folder), f"--git-dir={self.git_dir}", f"--work-tree={self.work_tree}"]
        try:
            done = subprocess.run(
                ["git", *where, *_NO_MONITOR, *arguments],
                env=inherited | _NO_FETCHING | {"LC_ALL": "C"},  # its warnings are read in English
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=limits.LISTING_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise IngestError(f"git could not tell what it ignores in {folder}: {error}") from error
        if done.returncode not in (0, tolerated):
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise IngestError(f"git could not tell what it ignores in {folder}: {cause}")
        return done
