"""Where the release is, when the user has not said."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from anydocs.errors import ConfigError
from anydocs.release.plugin import marketplace_origin
from anydocs.settings import Settings, checkout_root

_GITHUB_REPOSITORY = re.compile(r"(?:\w+://)?(?:[^/@]*@)?github\.com(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?", re.I)


def release_url(settings: Settings) -> str | None:
    """The folder that holds manifest.json, ending in a slash; None if there is none to be found."""
    if settings.release_url:
        if not re.match(r"https?://[^/@\s]+(?:/|$)", settings.release_url, re.I):
            raise ConfigError("ANYDOCS_RELEASE_URL must be an http or https URL, with no credentials in it.")
        return release_folder(settings.release_url)
    return github_release(repository_url() or "")


def release_folder(url: str) -> str:
    """People give a release's folder with or without its slash, or the manifest in it. Raises ConfigError."""
    if "?" in url or "#" in url:  # a file's name is added to it; and a query, which is not shown, may be a secret
        raise ConfigError(
            "A release's URL must be a folder, with no `?` or `#`. A private one needs ANYDOCS_GITHUB_TOKEN."
        )
    return url.removesuffix("manifest.json").rstrip("/") + "/"


def github_release(repository: str) -> str | None:
    found = _GITHUB_REPOSITORY.fullmatch(repository)
    return f"https://github.com/{found[1]}/releases/latest/download/" if found else None


def repository_url() -> str | None:
    """The git URL that this package or plugin was installed from, or its checkout's remote, less any credentials."""
    origin = {"local": str(root)} if (root := checkout_root()) else installed_from()
    if "local" in origin and not (Path(origin["local"]) / ".git").exists():
        origin = marketplace_origin(Path(origin["local"]))
    url = _remote_of(Path(origin["local"])) if "local" in origin else origin.get("git")
    return re.sub(r"^(https?://)[^/]*@", r"\1", url) if url else None


def installed_from() -> dict[str, str]:
    """By PEP 610: the URL under `git` with the `revision` that was asked for, or the path under `local`."""
    from importlib.metadata import PackageNotFoundError, distribution

    try:
        record = json.loads(distribution("anydocs").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return {}
    if "vcs_info" in record:
        return {"git": record["url"], "revision": record["vcs_info"].get("requested_revision", "")}
    if not record.get("url", "").startswith("file:"):
        return {}
    from urllib.request import url2pathname

    return {"local": url2pathname(urlsplit(record["url"]).path)}


def _remote_of(folder: Path) -> str | None:
    if not (folder / ".git").exists():  # or git would answer for some repository around it
        return None
    import subprocess

    command = ["git", "-C", str(folder), "config", "--local", "--get", "remote.origin.url"]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8").stdout.strip()
    except OSError:
        return None
