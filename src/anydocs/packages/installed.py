"""The copy of a package in a project's environment, read in place. No link is followed out of the package."""

import ast
import csv
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from anydocs.errors import IngestError
from anydocs.ingest.tree import DiskTree, Tree
from anydocs.packages.archives import LazyTree, check_entry, is_kept, is_left_out
from anydocs.packages.contents import Contents
from anydocs.packages.metadata import library_files, npm_contents, python_contents

_INSTALLER_FILE = re.compile(r"[^/]+\.(?:dist-info|egg-info)/|[^/]+\.pth$|_+editable_")
_EDITABLE_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})$", re.M)  # in setuptools' finder module
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def npm_copy(folder: Path) -> Contents:
    """`folder` may itself be a link, as pnpm's and workspaces' are. Raises IngestError."""
    top = Path(os.path.realpath(folder))
    if not (top / "package.json").is_file():
        raise IngestError("it has no package.json")
    return replace(npm_contents(DiskTree(top, _walk(top))), installed=True, location=top)


def python_copy(info: Path) -> Contents:
    """`info` is the .dist-info or .egg-info folder. Raises IngestError."""
    site = Path(os.path.realpath(info.parent))
    info = site / info.name
    metadata = _text(info, "METADATA") or _text(info, "PKG-INFO")
    if not metadata:
        raise IngestError("it has no METADATA")
    recorded = _recorded(info)
    code = [name for name in recorded if not _INSTALLER_FILE.match(name)]
    readers = _readers(site, _present(site, code))
    contents = python_contents(metadata, LazyTree({}))
    readers |= _editable_files(info, recorded, contents.package.name)
    if code and not readers:
        raise IngestError("its files are missing, or are links to somewhere outside the environment")
    return replace(python_contents(metadata, LazyTree(readers)), installed=True, location=info)


def find_npm_copy(start: Path, name: str) -> Path | None:
    """Where Node would find `name` from `start`."""
    candidates = (folder / "node_modules" / name for folder in (start, *start.parents))
    return next((folder for folder in candidates if os.path.isfile(folder / "package.json")), None)  # noqa: PTH113


def find_python_copy(site: Path, module: str, besides: Path) -> Path | None:
    """The .dist-info folder in `site` of the distribution that has this module, whose name may be dotted."""
    path = module.replace(".", "/")
    has_module = re.compile(rf"^{re.escape(path)}(?:/|\.pyi?,)", re.M)
    infos = [info for info in sorted(site.glob("*.dist-info")) if info != besides]
    infos.sort(key=lambda info: not info.name.lower().startswith(f"{module.lower()}-"))  # the likely one first
    return next((info for info in infos if has_module.search(_text(info, "RECORD"))), None)


def _text(folder: Path, name: str) -> str:
    """Empty if the file is not there, or is a link out of the folder."""
    return DiskTree(folder, _present(folder, [name])).text(name) or ""


def _readers(top: Path, names: list[str], prefix: str = "") -> dict[str, Callable[[], bytes]]:
    tree: Tree = DiskTree(top, names)
    return {prefix + name: partial(tree.read, name) for name in names}


def _present(top: Path, names: list[str]) -> list[str]:
    """The names of regular files that really are below `top`, which must be a real path."""

    @cache
    def stays_inside(path: str) -> bool:
        real = Path(os.path.realpath(top / path))
        return real == top or (real.is_relative_to(top) and not is_left_out(real.relative_to(top).as_posix()))

    def is_present(name: str) -> bool:
        file = f"{top}/{name}"
        to_check = name if os.path.islink(file) else name.rpartition("/")[0]  # noqa: PTH114
        return os.path.isfile(file) and stays_inside(to_check)  # noqa: PTH113 (pathlib's raises for a long name)

    return list(filter(is_present, names))


def _walk(top: Path) -> list[str]:
    names: list[str] = []
    count = 0
    for folder, folders, files in os.walk(top):
        prefix = "" if folder == str(top) else f"{Path(folder).relative_to(top).as_posix()}/"
        count += len(folders) + len(files)
        check_entry(prefix, count)
        # A hidden folder is entered only as far as its skills.
        folders[:] = [name for name in folders if not is_left_out(f"{prefix}{name}/skills")]
        names += filter(is_kept, (prefix + name for name in files))
    return _present(top, names)


def _recorded(info: Path) -> list[str]:
    """The files that the installer listed. Debian and conda may leave only the names of the top modules."""
    try:
        names = [row[0] for row in csv.reader(_text(info, "RECORD").splitlines()) if row]
    except csv.Error as error:
        raise IngestError(f"its RECORD cannot be read ({error})") from error
    if not names:
        for top in filter(str.isidentifier, _text(info, "top_level.txt").split()):
            names += [f"{top}/{name}" for name in _walk(info.parent / top)] or [f"{top}.py"]
    if not names:
        raise IngestError("it has no RECORD to say which files are its own")
    for count, name in enumerate(names, 1):
        check_entry(name, count)
    return list(filter(is_kept, names))


def _editable_files(info: Path, recorded: list[str], project: str) -> dict[str, Callable[[], bytes]]:
    """The code of an editable install, which stays in its checkout. Only a Python project's folder is read."""
    checkout = _checkout(info)
    if checkout is None:
        return {}
    readers: dict[str, Callable[[], bytes]] = {}
    for module, written in _editable_targets(info.parent, recorded):
        target = Path(os.path.realpath(info.parent / written))
        path = module.replace(".", "/")
        if not target.is_relative_to(checkout) or is_left_out(path):
            continue
        if not module:
            readers |= _readers(target, library_files(set(_walk(target)), project))
        elif names := _walk(target):
            readers |= _readers(target, names, f"{path}/")
        else:
            readers |= _readers(target.parent, _present(target.parent, [f"{target.name}.py"]))
    return readers


def _checkout(info: Path) -> Path | None:
    try:
        origin = json.loads(_text(info, "direct_url.json"))
        if not origin["dir_info"]["editable"]:
            return None
        folder = Path(os.path.realpath(url2pathname(urlsplit(origin["url"]).path)))
        return folder if any((folder / name).is_file() for name in _BUILD_FILES) else None
    except (ValueError, LookupError, TypeError, AttributeError, OSError, RecursionError):
        return None


def _editable_targets(site: Path, recorded: list[str]) -> Iterator[tuple[str, str]]:
    """Each module with its path. The module is "" for a folder that is put on the import path."""
    for name in recorded:
        if name.endswith(".pth"):
            lines = (line.strip() for line in _text(site, name).replace("\0", "").splitlines())
            yield from (("", line) for line in lines if line and not line.startswith(("#", "import ", "import\t")))
        elif name.startswith("__editable__") and (found := _EDITABLE_MAPPING.search(_text(site, name))):
            try:
                mapping = dict(ast.literal_eval(found[1]))
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError) as error:
                raise IngestError(f"its editable install's {name} cannot be read") from error
            yield from ((str(module), str(path).replace("\0", "")) for module, path in mapping.items())
