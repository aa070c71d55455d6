"""From a place that holds documentation to a source's keys, worked out from what is there."""

import json
import re
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from anydocs.catalog.spec import is_web_url, url_fault
from anydocs.errors import ConfigError, IngestError
from anydocs.ingest.detect.site import check_origin, detect_site
from anydocs.ingest.http import Fetcher
from anydocs.ingest.strategies.ndjson import feed_text
from anydocs.ingest.variables import header_values
from anydocs.net.url_secrets import VARIABLE, redacted
from anydocs.settings import Settings
from anydocs.text.links import slug

_GIT_URL = re.compile(r"git\+.*|(?:git|ssh|file)://.*|[\w.-]+@[\w.-]+:.*|https?://.*\.git/?")
_FORGE = re.compile(
    r"(https://(?:github\.com|gitlab\.com|codeberg\.org)/[^/]+/[^/]+?)"
    r"(?:(?:/-)?/(?:tree|src/branch)/([^/]+)(?:/(.*))?)?/?"
)
_DOCS_SUFFIX = re.compile(r"\W*\b(?:(?:developer |official )?documentation|docs)\b.*", re.I)
_TITLE_CHARS = 100
_ID_CHARS = 32
_GENERIC_NAMES = frozenset(
    """docs doc documentation www developer developers en latest stable api guide manual learn index
    src source sources content pages site website public build _build html modules packages apps""".split()
)


def detect(where: str, given: Mapping[str, Any], settings: Settings) -> tuple[dict[str, Any], list[str]]:
    """The keys, with `given` ones standing, and remarks on what was seen. Raises ConfigError or IngestError."""
    remarks: list[str] = []
    local = Path(where).expanduser()
    if fault := url_fault(where, wary=True):
        raise ConfigError(f"{redacted(where)} cannot be added: {fault}.")
    if where.startswith("s3://"):
        keys: dict[str, Any] = {"strategy": "s3", "entry": where}
    elif _FORGE.fullmatch(where) or _GIT_URL.fullmatch(where):
        keys = _repository(where.removeprefix("git+"))
    elif is_web_url(where):
        keys = _site(where, given, settings, remarks)
    elif local.is_dir():
        is_bare = (local / "HEAD").is_file() and (local / "objects").is_dir()
        keys = {"strategy": "git" if is_bare or "ref" in given else "folder", "entry": str(local.resolve())}
        keys["title"] = _project_name(local.resolve())
    elif local.is_file():
        with closing(Fetcher()) as fetcher:
            if not _is_feed(feed_text(str(local), fetcher)):
                raise IngestError(f"{where} is one file, and not a feed of JSON lines. Add the folder that holds it.")
        keys = {"strategy": "ndjson", "entry": str(local.resolve())}
    else:
        raise ConfigError(
            f"{redacted(where)!r} is not a folder, a URL, a git URL, an s3:// address "
            "or an id from `anydocs sources --all`."
        )
    title = _DOCS_SUFFIX.sub("", keys.get("title", "")).strip()[:_TITLE_CHARS]
    address = where if ":" in where else local.resolve().as_posix()
    source_id = _id_from(title) or _id_from(_name_in(address)) or "docs"
    return keys | {"id": source_id, "title": title} | dict(given), list(map(redacted, remarks))


def _project_name(folder: Path) -> str:
    """Of the nearest folder whose name says more than `src` or `docs`, short of the user's home."""
    for above in (folder, *folder.parents):
        if above != folder and above == Path.home().resolve():
            break
        if above.name.lower() not in _GENERIC_NAMES:
            return above.name.removesuffix(".git")
    return ""


def _site(url: str, given: Mapping[str, Any], settings: Settings, remarks: list[str]) -> dict[str, Any]:
    headers = header_values(given.get("headers", {}), settings.environ)
    with closing(Fetcher([url], headers=headers, environ=settings.environ, offline=settings.offline)) as fetcher:
        try:
            keys = detect_site(url, given, fetcher, remarks, is_feed=_is_feed)
        except IngestError as error:
            raise IngestError(redacted(str(error))) from None
    # Each build sends the headers to the first entry, and fills in the variables of them all.
    entries = [keys["entry"]] if isinstance(keys["entry"], str) else keys["entry"]
    trusted = list(filter(VARIABLE.search, [*entries, keys.get("base_url", "")]))
    if headers:
        trusted.insert(0, entries[0])
    for address in trusted:
        check_origin(url, address)
        if unnamed := set(VARIABLE.findall(address)) - set(VARIABLE.findall(f"{url} {given.get('base_url')}")):
            raise IngestError(f"{url} leads to a URL that names the variable {min(unnamed)}, which you did not.")
    return keys


def _is_feed(text: str) -> bool:
    try:
        return isinstance(json.loads(text.lstrip().partition("\n")[0]), dict)
    except (ValueError, RecursionError):
        return False


def _repository(url: str) -> dict[str, Any]:
    forge = _FORGE.fullmatch(url.removesuffix(".git"))
    if forge is None:
        return {"strategy": "git", "entry": url}
    repository, ref, subfolder = forge.groups("")
    view = "src/branch" if "codeberg.org" in repository else "blob"
    template = "/".join(filter(None, (repository, view, ref or "HEAD", subfolder.strip("/"), "{file}")))
    return {
        "strategy": "git",
        "entry": repository,
        "ref": ref,
        "subfolder": subfolder.strip("/"),
        "url_template": template,
    }


def _name_in(where: str) -> str:
    """The most telling part of an address: the product's folder, the repository, or else the host."""
    if forge := _FORGE.fullmatch(where):
        where = forge[1]
    parts = urlsplit(where)
    segments = [segment.partition(".")[0] for segment in re.split(r"[/:\\]", parts.path)]
    host_labels = (parts.hostname or "").split(".")[:-1]  # without the top-level domain
    names = [*reversed(segments), *reversed(host_labels)]
    telling = (
        name
        for name in names
        if name.lower() not in _GENERIC_NAMES and not re.match(r"llms|sitemap|export$|v?\d|$", name)
    )
    return next(telling, "")


def _id_from(name: str) -> str:
    found = re.sub(r"[^a-z0-9-]", "", slug(name, 200)).lstrip("0123456789-").rstrip("-") if name else ""
    return found if len(found) <= _ID_CHARS else ""
