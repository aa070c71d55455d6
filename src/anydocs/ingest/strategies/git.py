"""`git`: one commit of a repository, read as a folder."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from anydocs.catalog.strategies import GitSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.disk import folder_on_disk, paths_below
from anydocs.ingest.outcomes import Outcome
from anydocs.ingest.strategies import Job
from anydocs.ingest.strategies.folder import subfolder
from anydocs.ingest.tree_pages import read_tree
from anydocs.ingest.variables import header_values
from anydocs.net.proxies import with_socks_version

_REMOTE = "anydocs-source"


def read(job: Job[GitSource]) -> Iterator[Outcome]:
    entry = job.source.entry[0]
    names_variable = job.fetcher.variables.filled(entry) != entry
    with tempfile.TemporaryDirectory(prefix="anydocs-", ignore_cleanup_errors=True) as folder:
        _git(job, folder, "init", "--quiet")
        _git(
            job,
            folder,
            "fetch",
            "--quiet",
            "--depth=1",
            "--no-tags",
            "--",
            _REMOTE if names_variable else entry,
            job.source.ref or "HEAD",
        )
        _git(job, folder, "checkout", "--quiet", "FETCH_HEAD")
        top = Path(folder).resolve()
        root = subfolder(job.source, top)
        # What is committed is not ignored, whatever .gitignore says.
        files = folder_on_disk(top, root, paths_below(root, []), lambda: paths_below(top, []))
        files.tree.code_docs = job.code_docs
        yield from read_tree(job.source, files, job.known)


def _git(job: Job[GitSource], folder: str, *arguments: str) -> None:
    headers = header_values(job.source.headers, job.settings.environ)
    # By the environment, where other users cannot read a secret as they could an argument.
    config = [("http.extraHeader", f"{name}: {value}") for name, value in headers.items()]
    if headers:  # git would send them to wherever it is redirected
        config.append(("http.followRedirects", "false"))
    config += [(f"remote.{_REMOTE}.url", job.fetcher.variables.filled(job.source.entry[0]))]
    inherited = {
        k: v for k, v in job.settings.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    inherited |= {k: with_socks_version(v) for k, v in inherited.items() if k.lower().endswith("_proxy")}
    first = int(inherited.get("GIT_CONFIG_COUNT") or 0)
    environ = inherited | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "GIT_ALLOW_PROTOCOL": "file" if job.settings.offline else "file:git:http:https:ssh",
        "GIT_CONFIG_COUNT": str(first + len(config)),
    }
    for number, (key, value) in enumerate(config, first):
        environ |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.LISTING_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise IngestError(f"git could not be run to its end: {error}") from error
    if done.returncode:
        raise IngestError(f"git {arguments[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())}")
