"""The lines of the project that a package's changes touch."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tree_sitter import Node

from anydocs.catalog.package import Ecosystem
from anydocs.catalog.symbol import SymbolKind
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.changes.usage_code import CodeReader, Use, module_word
from anydocs.changes.usage_names import ApiNames, Value
from anydocs.errors import IngestError
from anydocs.ingest.git_listing import has_git, list_unignored
from anydocs.packages.project.find import is_environment

MAX_FILES = 20_000
MAX_FILE_BYTES = 500_000
MAX_SECONDS = 5
_ROUNDS = 3  # how many of the project's own files a value is followed through
_SUFFIXES = {
    Ecosystem.PYPI: (".py", ".pyi"),
    Ecosystem.NPM: (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
}
_NOT_OWN_CODE = re.compile(r"\..*|node_modules|bower_components|site-packages|__pypackages__|__pycache__")


@dataclass(frozen=True, slots=True, order=True)
class Place:
    file: str  # from the project's folder
    line: int
    is_guess: bool = False  # the class of what a call returns was told from names alone


@dataclass
class Usage:
    files: int = 0  # how many were looked in
    unread: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _uses: dict[str, list[tuple[str, Use]]] = field(default_factory=lambda: defaultdict(list))
    _inside: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))  # by module or class

    def add(self, file: str, use: Use) -> None:
        value = use.value
        for name in {value.name, value.symbol.name if value.symbol else value.name}:
            self._uses[name].append((file, use))
        for mark in re.finditer(r"[./]", value.name):
            self._inside[value.name[: mark.start()]].append(Place(file, use.line, value.is_guess))

    def places(self, change: ApiChange) -> tuple[Place, ...]:
        names = (change.name, *change.other_names)
        uses = (entry for name in names for entry in self._uses.get(name, ()))
        found = {Place(file, line, use.value.is_guess) for file, use in uses if (line := _touched(use, change, names))}
        if change.kind is ChangeKind.REMOVED and not change.parameter:
            found.update(place for name in names for place in self._inside.get(name, ()))
        return tuple(sorted(found))


def _touched(use: Use, change: ApiChange, names: Collection[str]) -> int | None:
    """The line, if the change matters to this use."""
    if change.kind is ChangeKind.ADDED:
        return None
    if not change.parameter:
        symbol = use.value.symbol
        is_member = symbol is not None and symbol.kind in (SymbolKind.METHOD, SymbolKind.PROPERTY)
        # One of a symbol's names may go while the one that the project imports stays.
        return use.line if is_member or change.kind is ChangeKind.DEPRECATED or use.value.name in names else None
    if use.arguments is None:
        return None
    if change.kind in (ChangeKind.DEFAULT, ChangeKind.REQUIRED):
        return None if change.parameter in use.arguments or use.is_open else use.line
    return use.arguments.get(change.parameter)


def read_usage(folder: Path, ecosystem: Ecosystem, names: ApiNames, environ: Mapping[str, str]) -> Usage:
    """`names` are of the version that the code was written for."""
    usage = Usage()
    deadline = time.monotonic() + MAX_SECONDS
    files = _own_files(folder, _SUFFIXES[ecosystem], environ, usage.notes)
    usage.files = len(files)
    parse = _parser(ecosystem)
    uses: dict[str, list[Use]] = {}
    exports: dict[str, dict[str, Value]] = {}
    unread = set()
    words = set(names.modules)
    for _ in range(_ROUNDS):
        if not words:
            break
        imported = re.compile(rf"(?:from|import|require)\b[^\n]{{0,200}}\b(?:{'|'.join(map(re.escape, words))})\b")
        scoped = [word for word in words if word.startswith("@")]  # which no word boundary precedes
        words = set()
        for file in files:
            code = _code(folder / file) if time.monotonic() < deadline else None
            if code is None:
                unread.add(file)
            elif imported.search(code) or any(word in code for word in scoped):
                reader = CodeReader(names, exports)
                try:
                    offered = reader.read(parse(file, code))
                except RecursionError:
                    unread.add(file)
                    offered = {}
                uses[file] = reader.uses
                known = exports.setdefault(module_word(file), {})
                if offered.keys() - known.keys() and module_word(file):
                    known |= offered
                    words.add(module_word(file))
    for file, found in uses.items():
        for use in found:
            usage.add(file, use)
    usage.unread = sorted(unread)
    return usage


def _parser(ecosystem: Ecosystem) -> Callable[[str, str], Node]:
    if ecosystem is Ecosystem.PYPI:
        from anydocs.packages.api.python.syntax import parse

        return lambda _, code: parse(code)
    from anydocs.packages.api.typescript.syntax import parse as parse_script

    return lambda file, code: parse_script(file, code.encode())


def _code(file: Path) -> str | None:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            return None
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None


def _own_files(folder: Path, suffixes: tuple[str, ...], environ: Mapping[str, str], notes: list[str]) -> list[str]:
    """Less environments, hidden folders, links and what git ignores."""
    kept: set[Path] | None = None
    try:
        if has_git(environ):
            kept = set(list_unignored(folder, environ).paths)
    except IngestError as error:
        notes.append(f"Ignored files were read too: {error}")
    files: list[str] = []
    for path in _paths(folder, suffixes, kept):
        if len(files) == MAX_FILES:
            notes.append(f"Only the project's first {MAX_FILES:,} files were read.")
            break
        files.append(path.relative_to(folder).as_posix())
    return files


def _paths(folder: Path, suffixes: tuple[str, ...], kept: set[Path] | None) -> Iterator[Path]:
    kept_folders = {above for parent in {path.parent for path in kept or ()} for above in (parent, *parent.parents)}

    def is_own(child: Path) -> bool:
        is_kept = kept is None or child in kept_folders
        return is_kept and not _NOT_OWN_CODE.fullmatch(child.name) and not is_environment(child)

    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if is_own(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(files) if name.endswith(suffixes)):
            if (kept is None or path in kept) and path.is_file() and not path.is_symlink():
                yield path
