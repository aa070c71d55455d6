"""Which file an import of a package leads to, as Node and TypeScript read package.json."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from anydocs.packages.contents import Contents

_EXTENSION = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_TYPED = (*_DECLARATIONS, ".ts", ".tsx", ".mts", ".cts")
_UNTYPED = (".js", ".mjs", ".cjs", ".jsx")
_CONDITIONS = ("types", "import", "node", "default", "require")  # the best first
# Files in these can often be imported, but are not meant to be.
_UNADVERTISED = re.compile(
    r"(?:^|/)(?:_[^/]*|dist|lib|src|build|es|esm|cjs|umd|types|typings|internals?|tests?|bin|ts\d[\d.]*)(?:/|$)"
)


def without_extension(path: str) -> str:
    return _EXTENSION.sub("", path)


def is_typed(path: str) -> bool:
    return path.endswith(_TYPED)


def is_declaration(path: str) -> bool:
    return path.endswith(_DECLARATIONS)


def is_code(path: str) -> bool:
    return path.endswith(_TYPED + _UNTYPED)


class Layout:
    """One package's files. A subpath is what follows the package's name and a slash in an import."""

    def __init__(self, contents: Contents, name: str) -> None:
        self.name = name  # as it is imported, so `x` for `@types/x`
        self.tree = contents.tree
        self._manifest = self._manifest_in("")

    @cached_property
    def has_types(self) -> bool:
        return any(map(is_typed, self.exported.values() or [self.entry("") or ""]))

    def entry(self, subpath: str) -> str | None:
        if subpath in self.exported:
            return self.exported[subpath]
        return self.exported.get(without_extension(subpath)) or self.file(subpath)

    def private_import(self, specifier: str) -> str | None:
        """The file that a name such as `#types/x` stands for in `imports`."""
        imports = self._manifest.get("imports")
        for key, target in imports.items() if isinstance(imports, dict) else ():
            if match := _pattern(key).fullmatch(specifier):
                return self._best_file([path.replace("*", "".join(match.groups())) for path in _targets(target)])
        return None

    def file(self, path: str) -> str | None:
        """The file that a path from the package's top means. Types come before code."""
        path = posixpath.normpath(path)
        manifest = self._manifest_in(path)
        named = [manifest.get(key) for key in ("types", "typings", "main", "module")]
        paths = [path, *(posixpath.join(path, name) for name in named if isinstance(name, str))]
        places = [posixpath.normpath(place) for path in paths for place in (path, f"{path}/index")]
        places.append(places.pop(1))  # a folder's index counts only where its package.json names nothing
        if path == ".":
            places.pop(0)
        for extensions in (_TYPED, _UNTYPED):
            for place in places:
                if found := self._with_extension(place, extensions):
                    return found
        return None

    @cached_property
    def exported(self) -> dict[str, str]:
        """The file of each subpath in `exports`. Of twins such as `x`, `x.js` and `x.mjs`, only the first."""
        exports = self._manifest.get("exports") or {}
        if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
            exports = {".": exports} if exports else {}
        closed = [_pattern(key[2:]) for key, target in exports.items() if target is None]
        files: dict[str, str] = {}
        for key, target in exports.items():
            if "*" in key:
                for subpath, file in self._matches(key[2:], target).items():
                    if not any(pattern.fullmatch(subpath) for pattern in closed):
                        files.setdefault(subpath, file)
            elif found := self._best_file(target):
                files[key[2:]] = found
        if exports and not is_typed(files.get("", "")) and is_typed(main := self.file("") or ""):
            files[""] = main
        first: dict[str, str] = {}
        for subpath in sorted(files):
            first.setdefault(without_extension(subpath), subpath)
        return {subpath: files[subpath] for subpath in first.values()}

    def loose_entries(self) -> dict[str, str]:
        """With no `exports`, the declarations at the top and one folder down are taken to be for importing."""
        if self.exported:
            return {}
        names = (without_extension(name) for name in self.tree.names if is_declaration(name))
        subpaths = {name.removesuffix("/index") for name in names} - {"index"}
        wanted = sorted(path for path in subpaths if path.count("/") <= 1 and not _UNADVERTISED.search(path))
        folders = subpaths.intersection(path.split("/")[0] for path in wanted)
        # A file in a folder that is itself an entry is reached through that folder.
        wanted = [path for path in wanted if "/" not in path or path.split("/")[0] not in folders]
        return {path: file for path in wanted if (file := self.file(path))}

    def top_scripts(self) -> dict[str, str]:
        names = (name for name in self.tree.names if re.fullmatch(r"[A-Za-z][\w-]*\.js", name))
        return {without_extension(name): name for name in names if name != self.entry("")}

    def _best_file(self, target: object) -> str | None:
        files = [file for path in _targets(target) if (file := self.file(path))]
        return next(filter(is_typed, files), files[0] if files else None)

    def _matches(self, key: str, target: object) -> dict[str, str]:
        for path in _targets(target):
            path = posixpath.normpath(path)
            if "*" not in path:
                continue
            pattern = _pattern(without_extension(path))
            # Where the pattern has no extension, the import must have it.
            extension = ".js" if path.endswith("*") else ""
            found = {}
            for name in sorted(filter(is_code, self.tree.names)):
                match = pattern.fullmatch(without_extension(name))
                if match and not _UNADVERTISED.search(match[1]) and (file := self.file(path.replace("*", match[1]))):
                    found[key.replace("*", match[1] + extension)] = file
            if found:
                return found
        return {}

    def _with_extension(self, path: str, extensions: tuple[str, ...]) -> str | None:
        written = _EXTENSION.search(path)
        stem = without_extension(path)
        likeliest = [path, f"{stem}.d.{written[1]}ts"] if written else []
        names = [*likeliest, *(stem + extension for extension in extensions)]
        return next((name for name in names if name.endswith(extensions) and self.tree.has(name)), None)

    def _manifest_in(self, folder: str) -> dict[str, Any]:
        name = self.tree.resolve(folder, "package.json")
        try:
            manifest = json.loads(self.tree.text(name) or "") if name else {}
        except (ValueError, RecursionError):
            return {}
        return manifest if isinstance(manifest, dict) else {}


def _pattern(text: str) -> re.Pattern[str]:
    before, star, after = text.partition("*")
    if not star:
        return re.compile(re.escape(text))
    return re.compile(re.escape(before) + "(.+)" + re.escape(after).replace(r"\*", r"\1"))


def _targets(target: object) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    elif isinstance(target, list):
        for choice in target:
            yield from _targets(choice)
    elif isinstance(target, dict):
        for condition in [name for name in _CONDITIONS if name in target] or target:
            yield from _targets(target[condition])
