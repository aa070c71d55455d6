"""pip's requirements files, and one requirement as any Python manifest writes it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry, provenance_of
from anydocs.packages.project.files import Files

MAX_NESTING = 10
_MAX_REQUIREMENT_CHARS = 2000
_COMMENT = re.compile(r"(?:^|\s)#")
_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)", re.S)
_HASH = re.compile(r"--hash[=\s]+(\w+:\w+)")
_PLACE = re.compile(r"[.~/\\$]|[\w+]+:|[\w.-]+[/\\]|[^\s@]+\.(?:whl|zip|tar\.gz|tgz)(?:$|[\s;\[])")
_NAME_IN_PLACE = re.compile(r"[#&]egg=([\w.-]+)|(?:^|[/\\])([\w.]+)-\d[^/\\]*\.whl")
_ASKED_BY_A_FILE = re.compile(r"-r |\((?:pyproject\.toml|setup\.\w+)|\(\S+/pyproject\.toml")


@dataclass
class _Line:
    number: int
    text: str
    comments: list[str] = field(default_factory=list)  # beside it and below it


def requirement_entry(file: Path, written: str) -> Entry | None:
    """None for a path or URL that names no package. Raises ValueError."""
    if len(written) > _MAX_REQUIREMENT_CHARS:
        raise ValueError(f"it is longer than the limit of {_MAX_REQUIREMENT_CHARS:,} characters")
    entry = Entry(file=file, name="", direct=True, folder=file.parent)
    if _PLACE.match(written):
        named = _NAME_IN_PLACE.search(written)
        if named is None:
            return None
        return replace(entry, name=canonicalize_name(named[1] or named[2]), provenance=provenance_of(written))
    try:
        parsed = Requirement(written)
    except InvalidRequirement as error:
        raise ValueError(str(error).partition("\n")[0]) from error  # the rest repeats the line, with any password
    pins = [one.version for one in parsed.specifier if one.operator in ("==", "===") and "*" not in one.version]
    return replace(
        entry,
        name=canonicalize_name(parsed.name),
        version=pins[0] if pins else "",
        requirement=str(parsed.specifier),
        provenance=provenance_of(parsed.url) if parsed.url else Provenance.REGISTRY,
        markers=(str(parsed.marker),) if parsed.marker else (),
    )


def read(files: Files, file: Path, own_names: set[str]) -> list[Entry]:
    """With the files that it includes. `own_names` are the project's, which a compiled file gives after `# via`."""
    reader = _Reader(files, own_names)
    reader.read(file, depth=0, is_constraint=False)
    entries = reader.entries
    if reader.no_index:
        return [replace(e, provenance=Provenance.PATH) if e.provenance is Provenance.REGISTRY else e for e in entries]
    # With a second index, nothing tells which package is from which, so any of them may be private.
    return [replace(entry, registry=reader.extra_index or reader.index) for entry in entries]


class _Reader:
    def __init__(self, files: Files, own_names: set[str]) -> None:
        self.entries: list[Entry] = []
        self.index = ""
        self.extra_index = ""
        self.no_index = False
        self._files = files
        self._own_names = own_names
        self._seen: set[tuple[Path, bool]] = set()

    def read(self, file: Path, *, depth: int, is_constraint: bool) -> None:
        if (file, is_constraint) in self._seen:
            return
        self._seen.add((file, is_constraint))
        with self._files.reading(file):
            for line in _lines(self._files.text(file)):
                try:
                    self._take(file, line, depth, is_constraint)
                except ValueError as error:
                    self._files.report(file, f"line {line.number} is left out: {error}")

    def _take(self, file: Path, line: _Line, depth: int, is_constraint: bool) -> None:
        option = _OPTION.fullmatch(line.text)
        value = option[2].strip("\"'") if option else line.text
        match option[1] if option else None:
            case None | "-e" | "--editable":
                entry = requirement_entry(file, re.split(r"\s--?[A-Za-z]", value, maxsplit=1)[0].strip())
                if entry is not None:
                    direct = not is_constraint and self._is_direct(line)
                    self.entries.append(replace(entry, direct=direct, hashes=tuple(_HASH.findall(value))))
                elif provenance_of(value) is not Provenance.PATH:
                    raise ValueError("its URL names no package; write it as NAME @ URL")
            case "-r" | "--requirement":
                self.read(self._included(file, value, depth), depth=depth + 1, is_constraint=is_constraint)
            case "-c" | "--constraint":
                self.read(self._included(file, value, depth), depth=depth + 1, is_constraint=True)
            case "-i" | "--index-url":
                self.index = value
            case "--extra-index-url" | "-f" | "--find-links":
                self.extra_index = value
            case "--no-index":
                self.no_index = True

    def _included(self, file: Path, name: str, depth: int) -> Path:
        path = None if "://" in name else self._files.inside(file.parent, name.replace("\\", "/"))
        if path is None:
            raise ValueError("it names a file outside the project")
        if depth >= MAX_NESTING:
            raise ValueError(f"files include each other deeper than the limit of {MAX_NESTING}")
        return path

    def _is_direct(self, line: _Line) -> bool:
        """pip-compile and uv note who asked for each package."""
        notes = " ".join(line.comments)
        if not notes.startswith("via "):
            return True
        askers = {canonicalize_name(word) for word in notes.replace(",", " ").split()}
        return bool(_ASKED_BY_A_FILE.search(notes) or askers & self._own_names)


def _lines(text: str) -> Iterator[_Line]:
    """Continued lines are joined, and comments set apart."""
    line: _Line | None = None
    parts: list[str] = []
    for number, written in enumerate([*text.split("\n"), ""], 1):
        code, *comment = _COMMENT.split(written, maxsplit=1)
        code = code.strip()
        if code and not parts:
            if line:
                yield line
            line = _Line(number, "")
        if line is None:
            continue
        if code or parts:
            parts.append(code.removesuffix("\\"))
            if not code.endswith("\\"):
                line.text, parts = " ".join(parts).strip(), []
        if comment and (code or written[:1].isspace()):
            line.comments.append(comment[0].strip())
    if line:
        yield line
