"""anydocs.yaml: a project's own, committed choice of sources. It comes with a clone, so it is untrusted."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from anydocs.catalog.key import id_from
from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import read_yaml, source_from_keys
from anydocs.errors import AnydocsError, ConfigError
from anydocs.settings import SOURCE_ID

NAME = "anydocs.yaml"
_KEYS = ("sources", "exclude", "defaults")
_SWITCH = {"true": True, "yes": True, "on": True, "": True, "false": False, "no": False, "off": False}
# What a bare address is read as, by how it ends. Anything else is crawled; `anydocs add --project` looks closer.
_STRATEGY_BY_ENDING = {"llms.txt": "llms-txt", "llms-full.txt": "llms-full", ".xml": "sitemap", ".git": "git"}


@dataclass
class ProjectFile:
    folder: Path
    ids: list[str] = field(default_factory=list)  # of the catalogue, the release, or each user's own sources
    packages: list[Package] = field(default_factory=list)
    specs: dict[str, Source] = field(default_factory=dict)
    exclude: list[str] = field(default_factory=list)  # globs of dependencies
    defaults: bool = True  # whether the catalogue's default sources are served too
    problems: list[str] = field(default_factory=list)  # each spoils only its own entry

    def excludes(self, package: Package) -> bool:
        for written in self.exclude:
            ecosystem, _, glob = written.lower().rpartition(":")
            if package.ecosystem is Ecosystem.PYPI:
                glob = re.sub(r"[-_.]+", "-", glob)
            if ecosystem.strip() in ("", package.ecosystem) and fnmatchcase(package.name.lower(), glob.strip()):
                return True
        return False


def read_project_file(folder: Path) -> ProjectFile:
    """Empty where there is none. Never raises: what is wrong is among its problems."""
    project, file = ProjectFile(folder), folder / NAME
    if not file.is_file():
        if (folder / "anydocs.yml").is_file():
            project.problems.append(f"{folder / 'anydocs.yml'} is not read: name it {NAME}.")
        return project
    try:
        keys = _top_keys(file)
    except (ConfigError, OSError) as error:
        project.problems.append(str(error))
        return project
    for key, value in keys.items():
        for item in value if isinstance(value, list) and key in _KEYS else [value]:
            try:
                _add(project, key, item, file)
            except (AnydocsError, OSError, ValueError, RuntimeError) as error:  # the last three from odd paths
                project.problems.append(str(error) if NAME in str(error) else f"{file}: {error}")
    return project


def _top_keys(file: Path) -> dict[str, Any]:
    if not file.resolve().is_relative_to(file.parent.resolve()):
        raise ConfigError(f"{file} is a link that leaves the project, so it is not read.")
    keys = read_yaml(file) or {}
    if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(file.read_bytes())):  # a few can mean gigabytes
        raise ConfigError(f"{file} repeats a value by `*name`, which is not read. Write it out.")
    if not isinstance(keys, dict):
        raise ConfigError(f"{file} must hold keys, such as `sources: [claude-code]`.")
    return {key.strip().lower(): value for key, value in keys.items()}


def _add(project: ProjectFile, key: str, item: Any, file: Path) -> None:
    if key not in _KEYS:
        raise ConfigError(f"the key {key[:50]!r} is unknown. The keys are {', '.join(_KEYS)}.")
    if key == "sources" and isinstance(item, dict):
        _add_spec(project, item, file)
    elif not isinstance(item, str):
        raise ConfigError(f"each item of `{key}` must be one name.")
    elif key == "defaults":
        if item.strip().lower() not in _SWITCH:
            raise ConfigError(f"`defaults` is {item[:50]!r}; use true or false.")
        project.defaults = _SWITCH[item.strip().lower()]
    elif item.strip() and key == "exclude":
        project.exclude.append(item.strip())
    elif item.strip():
        _add_named(project, item.strip(), file)


def _add_named(project: ProjectFile, name: str, file: Path) -> None:
    if package := Package.parse(name):
        project.packages.append(package)
    elif "://" in name or re.search(r"[/\\]|^[.~]", name):
        _add_spec(project, {"entry": name}, file)
    elif SOURCE_ID.fullmatch(name.lower()):
        project.ids.append(name.lower())
    else:
        raise ConfigError(f"{name[:80]!r} is no id, package, folder or URL. A folder is written as ./docs.")


def _add_spec(project: ProjectFile, keys: dict[str, Any], file: Path) -> None:
    keys = {key.strip().lower(): value for key, value in keys.items()}
    if len(keys) == 1 and (ecosystem := next(iter(keys))) in tuple(Ecosystem):  # `pypi: flask`, with a space
        _add_named(project, f"{ecosystem}:{keys[ecosystem]}", file)
        return
    if isinstance(entry := keys.get("entry"), str):
        keys = _implied_keys(entry.strip(), project.folder) | keys
    spec = source_from_keys(keys, file)
    if project.specs.setdefault(spec.id, spec) is not spec:
        raise ConfigError(f"two sources have the id {spec.id!r}. Give one an `id` of its own.")


def _implied_keys(entry: str, folder: Path) -> dict[str, str]:
    if "://" not in entry:
        return {"id": _id_from(Path(entry).name or folder.name), "strategy": "folder"}
    try:
        address = urlsplit(entry)
    except ValueError as error:
        raise ConfigError(f"an `entry` is not a URL: {error}.") from error
    strategy = next((name for end, name in _STRATEGY_BY_ENDING.items() if address.path.endswith(end)), "crawl")
    if strategy == "git":
        return {"id": _id_from(Path(address.path).stem), "strategy": strategy}
    host = re.sub(r"^(?:www|docs?)\.|\.[a-z]+$", "", address.hostname or "")
    return {"id": _id_from(host), "strategy": "s3" if address.scheme == "s3" else strategy}


def _id_from(name: str) -> str:
    return id_from(name, prefix="docs").rstrip("-")
