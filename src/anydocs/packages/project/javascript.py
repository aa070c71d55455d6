"""One JavaScript project or workspace: what it asks for, joined with what is locked and what is installed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project import bun_lock, package_json, package_lock, pnpm_lock, yarn_lock
from anydocs.packages.project.entry import Entry, Match
from anydocs.packages.project.files import (
    Files,
    Table,
    parse_json,
    parse_toml,
    parse_yaml,
    read_text,
    string,
    table,
)
from anydocs.packages.project.find import NPM_LOCKS, names_in

_READERS = {"pnpm-lock.yaml": pnpm_lock.read, "bun.lock": bun_lock.read, "yarn.lock": yarn_lock.read}
_REGISTRY_SETTING = re.compile(r"""^[ \t]*"?(?:(@[\w.-]+):)?registry"?[ \t=]+["']?([^\s"']+)""", re.M)
_STORES = (".pnpm", ".bun")  # in node_modules, with a folder for each `name@version`


def read(files: Files, members: list[Path]) -> Iterator[Match]:
    folder = members[0]
    declared = list(package_json.declared(files, members))
    locked = _locked(files, folder, declared)
    found = {(entry.folder, entry.imported_as) for entry in locked if entry.direct}
    unlocked = [entry for entry in declared if (entry.folder, entry.imported_as) not in found]
    registries = _registries(files, folder)
    modules = _Modules(folder)
    files.watch(*(member / "node_modules" for member in members), folder / "node_modules" / ".package-lock.json")
    for entry in dict.fromkeys(locked + unlocked):
        if not entry.registry:
            entry = replace(entry, registry=registries.get(entry.name.partition("/")[0]) or registries.get("", ""))
        yield modules.match(entry)


def _locked(files: Files, folder: Path, declared: list[Entry]) -> list[Entry]:
    """From the first lock that can be read, starting with that of the project's `packageManager`."""
    names = names_in(folder)
    manager = string(files.optional(folder / "package.json", parse_json), "packageManager").partition("@")[0]
    prefixes = ("npm", "package-lock") if manager == "npm" else (manager,)
    locks = sorted(NPM_LOCKS, key=lambda name: not name.startswith(prefixes))
    for name in locks:
        if name in names:
            with files.reading(folder / name):
                entries = _READERS.get(name, package_lock.read)(files, folder / name, declared)
                files.report_unread(folder / name, locks[locks.index(name) :])
                return entries
    if "bun.lockb" in names:
        files.report(folder / "bun.lockb", "cannot be read: it is binary. Run `bun install --save-text-lockfile`")
    return []


def _registries(files: Files, folder: Path) -> dict[str, str]:
    """By `@scope`, and by "" for all else. Most locks do not say that a package is from a private registry."""
    registries: dict[str, str] = {}
    for home in reversed([home for home in (folder, *folder.parents) if home.is_relative_to(files.root)]):
        for name in (".npmrc", ".yarnrc"):
            registries |= files.optional(home / name, lambda text: dict(_REGISTRY_SETTING.findall(text)))
        yarn = files.optional(home / ".yarnrc.yml", parse_yaml)
        bun = table(files.optional(home / "bunfig.toml", parse_toml), "install")
        for scope, value in {"": yarn, **table(yarn, "npmScopes")}.items():
            if url := string(value, "npmRegistryServer"):
                registries[scope and f"@{scope}"] = url
        for scope, value in {"": bun.get("registry"), **table(bun, "scopes")}.items():
            if url := string(value) or string(value, "url"):
                registries[scope and f"@{scope.removeprefix('@')}"] = url
    return registries


class _Modules:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._manifests: dict[Path, Table] = {}
        self._modules: dict[Path, list[Path]] = {}
        self._stored: dict[str, list[Path]] = defaultdict(list)
        for store in (root / "node_modules" / name for name in _STORES):
            for name in sorted(names_in(store)):
                self._stored[package_json.split_name(name)[0].replace("+", "/")].append(store / name / "node_modules")

    def match(self, entry: Entry) -> Match:
        for place in self._places(entry):
            manifest = self._manifest(place)
            version = string(manifest, "version").removeprefix("v")
            if not manifest or (entry.version and version != entry.version):
                continue
            if entry.provenance is Provenance.REGISTRY:
                if string(manifest, "name") != entry.name:
                    continue
                if not entry.hashes and "node_modules" not in Path(os.path.realpath(place)).parts:  # `npm link`
                    entry = replace(entry, provenance=Provenance.PATH)
            return Match(entry, place, version)
        return Match(entry)

    def _places(self, entry: Entry) -> Iterator[Path]:
        if any(".." in re.split(r"[/\\]", text) or Path(text).anchor for text in (entry.imported_as, entry.location)):
            return
        start = entry.folder or self._root
        if start not in self._modules:
            self._modules[start] = [m for up in (start, *start.parents) if names_in(m := up / "node_modules")]
        yield from (modules / entry.imported_as for modules in self._modules[start])
        if entry.location:
            yield self._root / entry.location
        if entry.version:
            yield from (modules / entry.name for modules in self._stored.get(entry.name, []))

    def _manifest(self, place: Path) -> Table:
        """Only its name and version are kept. A copy that is damaged is no copy."""
        if place not in self._manifests:
            try:
                manifest = parse_json(read_text(place / "package.json"))
                self._manifests[place] = {key: manifest.get(key) for key in ("name", "version")}
            except (OSError, ValueError, RecursionError):
                self._manifests[place] = {}
        return self._manifests[place]
