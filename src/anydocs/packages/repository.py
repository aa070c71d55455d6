"""A public repository at one tag, as a tree whose files are fetched when they are wanted.

Its address comes from a package, and is not trusted. Nothing is checked out, so no hook, filter or link comes into
play, and git runs without the user's credentials.
"""

import os
import posixpath
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.addresses import AddressGuard
from anydocs.ingest.tree import Tree, is_hidden
from anydocs.net.proxies import with_socks_version
from anydocs.net.url_secrets import redacted
from anydocs.packages.tags import FORGES, Repository

FETCHED_BYTES = 256 * 2**20
_FILE_MODES = (b"100644", b"100755")  # not links or submodules
_NETWORK_SETTINGS = ("http.proxy", "http.sslcainfo", "http.sslcapath", "http.sslbackend")
_KEPT_VARIABLES = re.compile(r"PATH|SYSTEMROOT|TE?MP(?:DIR)?|SSL_CERT_\w+|GIT_SSL_CA\w+|GIT_EXEC_PATH|\w+_PROXY", re.I)
_NOT_TEXT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|mov|pdf|zip|gz|woff2?|ttf|wasm)$", re.I)
_MISSES_BEFORE_ALL = 4  # files of one top folder that are fetched singly, before the rest of it comes in one go
_MOST_NEIGHBOURS = 3000
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--filter=blob:none")
# A mirror on disk would otherwise hand over every file.
_FILTERING = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"


@contextmanager
def open_remote(repository: Repository, environ: Mapping[str, str]) -> Iterator["Remote"]:
    with tempfile.TemporaryDirectory(prefix="anydocs-", ignore_cleanup_errors=True) as folder:
        yield Remote(repository, Path(folder), environ)


class Remote:
    """Raises IngestError."""

    def __init__(self, repository: Repository, folder: Path, environ: Mapping[str, str]) -> None:
        self._folder = folder
        self._config = {"core.hooksPath": os.devnull, "credential.helper": "", "fetch.negotiationAlgorithm": "noop"}
        self._environ = {k: v for k, v in environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
        self.git("init", "--quiet", "--bare", "--template=")
        url = self._rewritten(repository.url)
        if url.startswith("file://") or Path(url).is_absolute():
            self._config["remote.origin.uploadpack"] = _FILTERING
            self._environ["GIT_ALLOW_PROTOCOL"] = "file"
        else:
            self._go_anonymous(url, environ)
            is_forge = repository.host in FORGES.values()
            # A forge redirects to a repository's new name. Any other host could redirect to a private address.
            self._config["http.followRedirects"] = "initial" if is_forge else "false"
            if url == repository.url and not is_forge:
                AddressGuard(()).check(repository.host)
        self._config |= {"remote.origin.url": url, "remote.origin.promisor": "true"}

    def tags(self) -> list[str]:
        listing = self.git("ls-remote", "--tags", "--refs", "origin").decode(errors="replace")
        return re.findall(r"\trefs/tags/(\S+)", listing)

    def tree_at(self, tag: str) -> "RemoteTree":
        self.git(*_FETCH, "--depth=1", "origin", f"refs/tags/{tag}")
        blobs = {}
        for line in self.git("ls-tree", "-r", "-z", "FETCH_HEAD").split(b"\0"):
            facts, _, name = line.decode(errors="replace").partition("\t")
            if line.startswith(_FILE_MODES) and not is_hidden(name):
                blobs[name] = facts.split()[-1]
        return RemoteTree(self, blobs)

    def git(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        config = [part for key, value in self._config.items() for part in ("-c", f"{key}={value}")]
        try:
            done = subprocess.run(
                ["git", f"--git-dir={self._folder}", *config, *arguments],
                cwd=self._folder,
                env=self._environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"},
                input="".join(f"{line}\n" for line in lines).encode(),
                capture_output=True,
                timeout=limits.LISTING_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise IngestError(f"git {arguments[0]} took over {limits.LISTING_SECONDS} seconds") from error
        except OSError as error:
            raise IngestError(f"git could not be run: {error.strerror}") from error
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise IngestError(f"git {arguments[0]} failed: {redacted(cause)[:200]}")
        return done.stdout

    def _rewritten(self, url: str) -> str:
        """By the user's `insteadOf`, unless that is there to log in: by SSH, or with a token."""
        other = os.fsdecode(self.git("ls-remote", "--get-url", url)).strip()
        is_usable = Path(other).is_absolute() or re.match(r"file://|(?:https?|git)://[^/@]+/", other)
        return other if is_usable else url

    def _go_anonymous(self, url: str, environ: Mapping[str, str]) -> None:
        """Of the user's settings only the way out of their network is kept. A new home hides .netrc."""
        settings = (line.partition("\n") for line in os.fsdecode(self.git("config", "--list", "-z")).split("\0"))
        network = {key: value for key, _, value in settings if key in _NETWORK_SETTINGS}
        kept = {name: value for name, value in environ.items() if _KEPT_VARIABLES.fullmatch(name)}
        kept |= {name: with_socks_version(value) for name, value in kept.items() if name.lower().endswith("_proxy")}
        # By the environment, as a proxy's address may hold a password.
        for number, (key, value) in enumerate(network.items()):
            kept |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self._environ = kept | {
            "HOME": str(self._folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": str(len(network)),
            "GIT_ALLOW_PROTOCOL": url.partition(":")[0],
        }


class RemoteTree(Tree):
    def __init__(self, remote: Remote, blobs: Mapping[str, str]) -> None:
        super().__init__(blobs)
        self.failure = ""  # why some file could not be fetched
        self._remote = remote
        self._blobs = blobs
        self._sizes: dict[str, int] = {}  # of the blobs that are here
        self._data: dict[str, bytes] = {}
        self._misses: Counter[str] = Counter()

    def fetch(self, names: Iterable[str]) -> None:
        """In one request."""
        wanted = sorted({self._blobs[name] for name in names} - self._sizes.keys())
        if not wanted:
            return
        self._remote.git(*_FETCH, "--no-write-fetch-head", "--stdin", "origin", lines=wanted)
        sizes = self._remote.git("cat-file", "--batch-check=%(objectsize)", lines=wanted).split()
        self._sizes.update(zip(wanted, map(int, sizes), strict=True))
        if sum(self._sizes.values()) > FETCHED_BYTES:
            raise limits.too_large(FETCHED_BYTES)
        wanted = [blob for blob in wanted if self._sizes[blob] <= limits.PAGE_BYTES]
        output = self._remote.git("cat-file", "--batch", lines=wanted)
        position = 0
        for blob in wanted:  # each has a line before it, and a line end after it
            start = output.index(b"\n", position) + 1
            position = start + self._sizes[blob] + 1
            self._data[blob] = output[start : position - 1]

    def _read(self, name: str) -> bytes:
        blob = self._blobs[name]
        if blob not in self._sizes and not self.failure:
            try:
                self.fetch([name, *self._neighbours(name)])
            except IngestError as error:
                self.failure = str(error)
        if blob not in self._data:
            raise IngestError(self.failure) if self.failure else limits.too_large(limits.PAGE_BYTES)
        return self._data[blob]

    def _neighbours(self, name: str) -> list[str]:
        """A guide that includes many files of a folder would otherwise cost a request for each."""
        top = name.partition("/")[0]
        self._misses[top] += 1
        if self._misses[top] <= _MISSES_BEFORE_ALL:
            return []
        suffix = posixpath.splitext(name)[1]
        alike = [other for other in self._blobs if other.startswith(f"{top}/") and other.endswith(suffix)]
        alike = [other for other in alike if self._blobs[other] not in self._sizes and not _NOT_TEXT.search(other)]
        return sorted(alike, key=lambda other: -len(posixpath.commonpath([name, other])))[:_MOST_NEIGHBOURS]
