"""Antora's layout: a component is a folder with an antora.yml, and its files are in modules/MODULE/FAMILYs/."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.ingest.tree import Tree, folders_above

_DESCRIPTOR = "antora.yml"
_MAX_DESCRIPTOR_CHARS = 200_000
_RESOURCE_ID = re.compile(
    r"(?:(?P<version>[^@:$]++)@)?(?:(?:(?P<component>[^@:$]++):)?(?P<module>[^@:$]*+):)?"
    r"(?:(?P<family>[a-z]++)\$)?/?(?P<path>[^:$]++)"
)
_UNSET = ("false", "~", "null")
_FOLDER_ATTRIBUTES = {"partialsdir": "partial$", "examplesdir": "example$"}


@dataclass(frozen=True, slots=True)
class Component:
    folder: str
    name: str
    version: str
    attributes: dict[str, str]


def is_antora_part(tree: Tree, name: str) -> bool:
    """Whether a file is in a component's modules but is no page: a partial, an example, or the navigation."""
    folder = _component_folder(tree, name)
    if folder is None:
        return False
    steps = _steps_below(folder, name)
    return steps[0] == "modules" and (steps[2:3] != ["pages"] or any(step.startswith("_") for step in steps[3:]))


def component_of(tree: Tree | None, name: str) -> Component | None:
    folder = _component_folder(tree, name) if tree else None
    return _component(tree, folder) if tree and folder is not None else None


def find_resource(includer: Includer, target: str) -> str:
    """`[version@][[component:]module:][family$]path`; a bare path is relative to the file that includes it."""
    given = _RESOURCE_ID.fullmatch(target)
    tree = includer.tree
    home = component_of(tree, includer.current) if given and given["path"] != target.lstrip("/") else None
    if not given or not tree or not home:
        return includer.find(target)
    steps = _steps_below(home.folder, includer.current)
    component = home
    if given["component"] not in (None, home.name) or given["version"] not in (None, home.version):
        component = _other_component(tree, given["component"] or home.name, given["version"])
    module = given["module"] or ("ROOT" if given["component"] else "".join(steps[1:2]))
    topic = steps[3:-1] if given["path"].startswith("./") else []
    folder = posixpath.join(component.folder, "modules", module, f"{given['family'] or 'page'}s", *topic)
    return includer.find(given["path"], [folder])


def _steps_below(folder: str, name: str) -> list[str]:
    return name.removeprefix(folder).lstrip("/").split("/")


def _component_folder(tree: Tree, name: str) -> str | None:
    return next((folder for folder in folders_above(name) if tree.resolve(folder, _DESCRIPTOR)), None)


def _other_component(tree: Tree, name: str, version: str | None) -> Component:
    matches = [other for other in tree.fact(_components) if other.name == name and version in (None, other.version)]
    if len(matches) != 1:
        raise UnresolvedError(f"the source has {len(matches) or 'no'} such Antora components")
    return matches[0]


def _components(tree: Tree) -> list[Component]:
    return [_component(tree, posixpath.dirname(name)) for name in tree.names if posixpath.basename(name) == _DESCRIPTOR]


def _component(tree: Tree, folder: str) -> Component:
    settings = _settings(tree.text(posixpath.join(folder, _DESCRIPTOR)) or "")
    name, version = (value if isinstance(value := settings.get(key), str) else "" for key in ("name", "version"))
    given = _mapping(_mapping(settings.get("asciidoc")).get("attributes"))
    attributes = {key: value for key, value in given.items() if isinstance(value, str) and value not in _UNSET}
    return Component(folder, name, version, _FOLDER_ATTRIBUTES | attributes)


@lru_cache(maxsize=16)
def _settings(text: str) -> dict[str, Any]:
    import yaml

    try:
        return _mapping(yaml.load(text[:_MAX_DESCRIPTOR_CHARS], Loader=yaml.BaseLoader))  # keeps 1.10 as it is
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
