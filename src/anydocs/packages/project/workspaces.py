"""The members of a workspace. Its patterns are matched against the folders inside it, so they cannot lead out."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from anydocs.packages.project.files import Files, parse_json, parse_toml, parse_yaml, strings, table
from anydocs.packages.project.find import is_environment, names_in, subfolders

MAX_DEPTH = 8
MAX_STEPS = 100_000  # folders looked at, for all the patterns of one workspace


def npm_members(files: Files, folder: Path) -> list[Path]:
    file = folder / "pnpm-workspace.yaml"
    patterns = strings(files.optional(file, parse_yaml), "packages")
    if not patterns:
        file = folder / "package.json"
        manifest = files.optional(file, parse_json)
        patterns = strings(manifest, "workspaces") or strings(manifest, "workspaces", "packages")
    return _members(files, file, patterns, "package.json")


def python_members(files: Files, folder: Path) -> list[Path]:
    file = folder / "pyproject.toml"
    workspace = table(files.optional(file, parse_toml), "tool", "uv", "workspace")
    patterns = strings(workspace, "members") + [f"!{pattern}" for pattern in strings(workspace, "exclude")]
    return _members(files, file, patterns, "pyproject.toml")


def _members(files: Files, file: Path, patterns: list[str], manifest: str) -> list[Path]:
    """The root comes first."""
    walk = _Walk()
    included: set[Path] = set()
    excluded: set[Path] = set()
    with files.reading(file):
        for pattern in (choice for written in patterns for choice in _choices(written)):
            steps = [step for step in pattern.removeprefix("!").split("/") if step not in ("", ".")]
            if ".." in steps or pattern.startswith("/"):
                files.report(file, f"the workspace pattern {pattern!r} leads out of its folder, and is not followed")
            else:
                (excluded if pattern.startswith("!") else included).update(walk.matching(file.parent, steps))
    members = sorted(folder for folder in included - excluded - {file.parent} if manifest in names_in(folder))
    files.watch(*(member.parent for member in members if member.parent != files.root))
    return [file.parent, *members]


def _choices(pattern: str) -> list[str]:
    """`{apps,libs}/*` is two patterns."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if braces is None:
        return [pattern]
    return [pattern[: braces.start()] + choice + pattern[braces.end() :] for choice in braces[1].split(",")]


class _Walk:
    def __init__(self) -> None:
        self._listed: dict[Path, list[Path]] = {}
        self._steps = 0

    def matching(self, root: Path, steps: list[str]) -> set[Path]:
        found = {root}
        for step in steps:
            if step != "**":
                found = {child for folder in found for child in self._children(folder) if _fits(child.name, step)}
                continue
            level = set(found)
            for _ in range(MAX_DEPTH):
                level = {child for folder in level for child in self._children(folder) if _fits(child.name, "*")}
                found |= level
        return found

    def _children(self, folder: Path) -> list[Path]:
        if folder not in self._listed:
            children = subfolders(folder)
            self._listed[folder] = [c for c in children if c.name != "node_modules" and not is_environment(c)]
        self._steps += 1 + len(self._listed[folder])
        if self._steps > MAX_STEPS:
            raise ValueError(f"its workspace patterns reach more than the limit of {MAX_STEPS:,} folders")
        return self._listed[folder]


def _fits(name: str, step: str) -> bool:
    return fnmatchcase(name, step) and (step.startswith(".") or not name.startswith("."))
