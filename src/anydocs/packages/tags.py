"""Where a package's repository is, and which of its tags is a version's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from anydocs.catalog.package import Ecosystem, Package
from anydocs.packages.registries.versions import same_version

FORGES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org", "codeberg": "codeberg.org"}
_FILE_ROUTES = {"github.com": "blob", "gitlab.com": "-/blob", "bitbucket.org": "src", "codeberg.org": "src/tag"}
_SHORTHAND = re.compile(rf"(?:({'|'.join(FORGES)}):)?([\w-]+/[\w.-]+)", re.A)
_ADDRESS = re.compile(
    r"(?:(?:git\+)?(?:https?|git|ssh)://(?:git@)?|git@)(?:www\.)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?:/|:(?!\d+/))([\w.~@/-]+)",
    re.I | re.A,
)
_INTO_THE_TREE = re.compile(r"(?:/-)?/(?:tree|blob)/[^/]+/?")
_PLAIN_PREFIXES = ("", "rel", "release", "releases", "version", "ver")
_LANGUAGE_PREFIXES = {Ecosystem.PYPI: ("py", "python"), Ecosystem.NPM: ("js", "npm", "node")}
_VERSION_START = re.compile(r"(?:^|(?<=[-_/@=]))[vV]?\.?(?=\d)")


@dataclass(frozen=True, slots=True)
class Repository:
    host: str
    path: str
    folder: str = ""  # the package's own, where the address leads into the tree

    @classmethod
    def parse(cls, written: str) -> "Repository | None":
        """None for what is no plain address on a named host: one with a port or a password, a path, a number."""
        written = re.split(r"[#?]", written.strip())[0]
        if short := _SHORTHAND.fullmatch(written):
            written = f"https://{FORGES[short[1] or 'github']}/{short[2]}"
        found = _ADDRESS.fullmatch(written)
        if not found or ".." in found[2].split("/"):
            return None
        host = found[1].lower()
        path, *folder = _INTO_THE_TREE.split(found[2].strip("/"), maxsplit=1)
        if host == FORGES["github"]:
            path = "/".join(path.split("/")[:2])
        return cls(host, path, "".join(folder))

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.path}"

    def file_url(self, tag: str, name: str) -> str:
        """Empty on a host whose pages are not known."""
        route = _FILE_ROUTES.get(self.host)
        return f"{self.url.removesuffix('.git')}/{route}/{quote(tag, safe='@/')}/{quote(name)}" if route else ""


def tag_for(package: Package, tags: Iterable[str]) -> str | None:
    """One that names the package comes before a bare version. One that names anything else is another package's."""
    name = _words(package.name)
    steps = name.split("-")
    endings = ["-".join(steps[start:]) for start in range(len(steps))]
    prefixes = [*endings, *_LANGUAGE_PREFIXES[package.ecosystem], *_PLAIN_PREFIXES]
    found = []
    for tag in tags:
        for start in _VERSION_START.finditer(tag):
            prefix, version = _words(tag[: start.start()]), tag[start.end() :].replace("_", ".")
            if prefix in prefixes and same_version(package.ecosystem, version, package.version):
                found.append((prefixes.index(prefix), version != package.version, tag))
    return min(found)[-1] if found else None


def _words(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
