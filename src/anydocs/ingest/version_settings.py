"""What Docusaurus, Hugo and mike say of versions, in a repository or on a site."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import yaml

from anydocs.errors import IngestError
from anydocs.ingest.http import Fetcher, ForbiddenError
from anydocs.ingest.tree import Tree
from anydocs.text.editions.declared import Declared, VersionFolder
from anydocs.text.editions.names import may_be_version

_VERSIONS_FILE = re.compile(r"(?P<site>(?:.*/)?)(?P<plugin>[^/]+_)?versions\.json")
_HUGO_FILE = re.compile(
    r"(?P<site>(?:.*/)??)(?:(?:hugo|config)|config/_default/(?:hugo|config|(?P<params>params)))\.(?:toml|ya?ml|json)"
)
# Hugo leaves versions to its themes. These are their parameters, in lower case and without `_`, the surest first.
_HUGO_KEYS = ("latestversion", "latest", "currentversion", "lateststableversion", "docsversion", "urllatestversion")
_CURRENT_MARK = re.compile(r"\b(?:latest|stable|current)\b", re.I)
_CURRENT_ALIASES = ("stable", "latest", "current")  # where a project has both, `latest` is its unreleased one
_UNRELEASED = "next"  # what Docusaurus calls the docs that are in no version yet
_FOLDERS_ASKED = 3  # of a site


def declared_in_tree(tree: Tree, root: str, pages: Iterable[str]) -> tuple[Declared, ...]:
    """`pages` are named from the tree's folder `root`. Unless they suggest versions, the tree is not even listed."""
    folders = {segment for page in pages for segment in page.split("/")[:-1]}
    if not any(may_be_version(name) or name.startswith("version-") for name in folders):
        return ()
    root = f"{root}/" if root else ""
    found: list[Declared | None] = []
    for name in sorted(tree.names):
        if match := _VERSIONS_FILE.fullmatch(name):
            listed = _parsed(name, tree.text(name))
            found.append(_mike(match["site"], listed) or _docusaurus(tree, match["site"], match["plugin"], listed))
        elif (match := _HUGO_FILE.fullmatch(name)) and _has_folder(tree, f"{match['site']}content/"):
            settings = _keys(_parsed(name, tree.text(name)))
            found.append(_hugo(match["site"], settings if match["params"] else _keys(settings.get("params"))))
    return tuple(filter(None, (_seen_from(root, settings) for settings in found if settings)))


def declared_on_site(base_url: str, paths: Iterable[str], fetcher: Fetcher) -> tuple[Declared, ...]:
    """Only a site with folders that look like versions is asked. Raises IngestError if it fails to answer."""
    folders: dict[str, set[str]] = {}
    for path in paths:
        segments = path.split("/")[:-1]
        if name := next(filter(may_be_version, segments), ""):
            parent = "".join(f"{segment}/" for segment in segments[: segments.index(name)])
            folders.setdefault(parent, set()).add(name)
    parents = sorted((parent for parent in folders if len(folders[parent]) > 1), key=lambda name: (len(name), name))
    found = (_published(base_url, parent, folders[parent], fetcher) for parent in parents[:_FOLDERS_ASKED])
    return tuple(filter(None, found))


def _published(base_url: str, parent: str, names: set[str], fetcher: Fetcher) -> Declared | None:
    """mike publishes its list. Hugo does not, but such a site often sends `latest/` on to the current version."""
    url = base_url + quote(parent)
    try:
        listing = fetcher.get_page(f"{url}versions.json", accept="application/json")
        if listing.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise IngestError(f"HTTP {listing.status}")
        if listing.status == HTTPStatus.OK and (found := _mike(parent, _parsed(".json", listing.text))):
            return found
        target = fetcher.get_page(f"{url}latest/").url.removeprefix(url).partition("/")[0]
    except ForbiddenError:
        return None
    return Declared(parent, (target,)) if target in names - {"latest"} else None


def _mike(site: str, listed: Any) -> Declared | None:
    entries = [entry for entry in _items(listed) if isinstance(entry, dict) and isinstance(entry.get("version"), str)]
    current = [
        entry["version"] for alias in _CURRENT_ALIASES for entry in entries if alias in _items(entry.get("aliases"))
    ]
    return Declared(site, tuple(current), tuple(entry["version"] for entry in entries)) if entries else None


def _docusaurus(tree: Tree, site: str, plugin: str | None, listed: Any) -> Declared | None:
    """The first of the list is current, unless the config has a `lastVersion`. `plugin` is like `community_`."""
    versions = [name for name in _items(listed) if isinstance(name, str)]
    if not versions:
        return None
    home = f"{site}{plugin or ''}versioned_docs"
    translated = "docusaurus-plugin-content-docs" + (f"-{plugin[:-1]}" if plugin else "")
    layout = re.compile(
        rf"(?:{re.escape(home)}[^/]*|{re.escape(site)}i18n/(?P<locale>[^/]+)/{re.escape(translated)})"
        r"/(?:version-(?P<version>[^/]+)|current)/"
    )
    folders = {
        match[0]: VersionFolder(match[0], match["version"] or _UNRELEASED, f"{home}/", match["locale"] or "")
        for match in filter(None, map(layout.match, sorted(tree.names)))
    }
    if not folders:
        return None
    config = "\n".join(tree.text(f"{site}docusaurus.config.{end}") or "" for end in ("js", "ts", "mjs", "cjs"))
    config = re.sub(r"(?m)^[ \t]*//.*", "", config)
    usual = [plugin[:-1]] if plugin else ["docs", "../docs"]
    places = [posixpath.normpath(site + path) + "/" for path in (*usual, *_config_values(config, "path"))]
    released = {name.removeprefix(path) for path in folders for name in tree.names if name.startswith(path)}
    unreleased = max(places, key=lambda place: sum(place + name in tree.names for name in released))
    folders[unreleased] = VersionFolder(unreleased, _UNRELEASED, f"{home}/")
    chosen = [] if plugin else _config_values(config, "lastVersion")
    current = [_UNRELEASED if name == "current" else name for name in chosen]
    return Declared(f"{home}/", (*current, *versions), folders=tuple(folders.values()))


def _config_values(config: str, key: str) -> list[str]:
    """The config is a program, and is not run: only a value that is written out is found."""
    return re.findall(rf"""\b{key}["']?\s*:\s*["'`]([^"'`\n]+)["'`]""", config)


def _hugo(site: str, params: dict[str, Any]) -> Declared | None:
    menu = [_keys(entry) for entry in _items(params.get("versions"))]
    nested = _keys(params.get("versions"))
    stated = [keys.get(key) for key in _HUGO_KEYS for keys in (nested, params)]
    for entry in menu:
        if _is_true(entry.get("latest")) or _CURRENT_MARK.search(_scalar(entry.get("version"))):
            stated += [entry.get("version"), entry.get("url")]
    if not _is_true(params.get("archivedversion")):
        stated.append(params.get("version"))
    current = [name for value in stated for name in _version_names(value) if not _CURRENT_MARK.fullmatch(name)]
    return Declared(site, tuple(current)) if current else None


def _version_names(value: Any) -> Iterator[str]:
    """In a label such as `v1.1 (latest)`, or in a URL."""
    return filter(may_be_version, re.split(r"[\s/()]+", _scalar(value)))


def _seen_from(root: str, settings: Declared) -> Declared | None:
    """With paths that start at `root`. None if the settings say nothing of what is there."""
    if not settings.folders:
        is_related = settings.scope.startswith(root) or root.startswith(settings.scope)
        return Declared(settings.scope[len(root) :], settings.current, settings.versions) if is_related else None
    folders = tuple(
        VersionFolder(folder.path[len(root) :], folder.version, folder.home, folder.locale)
        for folder in settings.folders
        if folder.path.startswith(root) and folder.path != root
    )
    return Declared(settings.scope, settings.current, folders=folders) if folders else None


def _has_folder(tree: Tree, folder: str) -> bool:
    return any(name.startswith(folder) for name in tree.names)


def _parsed(name: str, text: str | None) -> Any:
    """None for what does not parse: other programs use the same file names."""
    import tomllib

    try:
        if name.endswith(".toml"):
            return tomllib.loads(text or "")
        if name.endswith(".json"):
            return json.loads(text or "")
        return yaml.load(text or "", yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError):
        return None


def _keys(value: Any) -> dict[str, Any]:
    """Hugo ignores the case of keys."""
    return {key.lower().replace("_", ""): item for key, item in value.items()} if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_true(value: Any) -> bool:
    return _scalar(value).lower() == "true"


def _scalar(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
