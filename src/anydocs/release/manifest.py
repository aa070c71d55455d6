"""manifest.json: what a build folder, and so a release, holds."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from anydocs import files
from anydocs.embedding import MODEL_FILES
from anydocs.errors import ReleaseError
from anydocs.index.summary import FORMAT, Summary
from anydocs.settings import SOURCE_ID

NAME = "manifest.json"
MAX_BYTES = 4 * 2**20
MAX_INDEX_BYTES = 4 * 2**30
INDEX_NAME = re.compile(rf"{SOURCE_ID.pattern}-[0-9a-f]{{16}}\.db(?:\.zst)?")


class FormatError(ReleaseError):
    """The manifest is sound, but for another version of anydocs."""


class Asset(NamedTuple):
    name: str
    sha256: str
    size: int


MODEL_ASSETS = tuple(Asset(file.name, file.sha256, file.size) for file in MODEL_FILES)


@dataclass(frozen=True)
class Entry:
    summary: Summary
    packed: Asset
    unpacked_size: int
    recipe: str = ""  # a hash of the YAML and the parser that the pages came through

    @property
    def index_name(self) -> str:
        return self.packed.name.removesuffix(".zst")

    def to_json(self) -> dict[str, Any]:
        file = {"file": self.packed.name, "sha256": self.packed.sha256, "size": self.packed.size}
        return {**asdict(self.summary), **file, "unpacked_size": self.unpacked_size, "recipe": self.recipe}

    @classmethod
    def from_json(cls, values: Any) -> Entry:
        """Raises ValueError, KeyError or TypeError. Names become paths, so only our own pattern is let in."""
        summary = Summary.from_json(values)
        name = values["file"]
        if not INDEX_NAME.fullmatch(name) or name != f"{summary.id}-{summary.digest}.db.zst":
            raise ValueError(f"it names the file {name!r} for the source {summary.id!r}")
        packed = Asset(name, str(values["sha256"]), int(values["size"]))
        if not 0 < int(values["unpacked_size"]) <= MAX_INDEX_BYTES or not 0 < packed.size <= MAX_INDEX_BYTES:
            raise ValueError(f"{name} is not between 1 and {MAX_INDEX_BYTES:,} bytes")
        return cls(summary, packed, int(values["unpacked_size"]), str(values.get("recipe", "")))


@dataclass
class Manifest:
    entries: dict[str, Entry] = field(default_factory=dict)

    @property
    def assets(self) -> list[Asset]:
        """Every file of the release but the manifest."""
        with_vectors = any(entry.summary.vectors for entry in self.entries.values())
        return [*(entry.packed for entry in self.entries.values()), *MODEL_ASSETS * with_vectors]

    @classmethod
    def parse(cls, data: bytes, where: str) -> Manifest:
        """Raises ReleaseError."""
        try:
            values = json.loads(data)
            if values["format"] != FORMAT:
                raise FormatError(
                    f"The code and the release differ: {where} has format {values['format']!r}, "
                    f"and this version of anydocs reads format {FORMAT}."
                )
            entries = {name: Entry.from_json(entry) for name, entry in values["sources"].items()}
            if wrong := [name for name, entry in entries.items() if name != entry.summary.id]:
                raise ValueError(f"it names the source {wrong[0]!r}")
            return cls(entries)
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ReleaseError(f"{where} is not a valid manifest: {cause}.") from error

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """Empty if the folder has none. Raises ReleaseError."""
        try:
            return cls.parse((folder / NAME).read_bytes(), str(folder / NAME))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except OSError as error:
            raise ReleaseError(f"{folder / NAME} cannot be read: {error.strerror}.") from error

    def write(self, folder: Path) -> None:
        sources = {name: self.entries[name].to_json() for name in sorted(self.entries)}
        model = [{"file": a.name, "sha256": a.sha256, "size": a.size} for a in self.assets if a in MODEL_ASSETS]
        files.write_text(folder / NAME, json.dumps({"format": FORMAT, "sources": sources, "model": model}, indent=1))
