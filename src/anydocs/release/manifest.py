"""manifest.json: what a build folder, and so a release, holds."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anydocs import files
from anydocs.embedding import MODEL_FILES
from anydocs.errors import ReleaseError
from anydocs.index.entry import Asset, Entry, checked_size, parse_entry
from anydocs.index.summary import FORMAT
from anydocs.settings import SOURCE_ID

NAME = "manifest.json"
MAX_BYTES = 4 * 2**20
READABLE_FORMATS = (1, FORMAT)  # an index of format 1 is converted as it is installed
MODEL_ASSETS = tuple(Asset(file.name, file.sha256, file.size) for file in MODEL_FILES)
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


class FormatError(ReleaseError):
    """The manifest is sound, but for another version of anydocs."""

    def __init__(self, message: str, histories: dict[str, Asset] | None = None) -> None:
        super().__init__(message)
        self.histories = histories or {}  # they do not depend on the indexes' format


@dataclass(frozen=True, kw_only=True)
class PackedEntry(Entry):
    """An entry whose index is also there compressed, for download."""

    packed: Asset

    @classmethod
    def of(cls, entry: Entry, packed: Asset) -> PackedEntry:
        return cls(entry.label, entry.summary, entry.index, entry.recipe, packed=packed)

    @property
    def unpacked(self) -> Entry:
        return Entry(self.label, self.summary, self.index, self.recipe)

    @property
    def fingerprint(self) -> str:
        """It changes with the index and with its label."""
        return f"{self.packed.sha256} {self.label!r}"

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"file": self.packed.name, "sha256": self.packed.sha256, "size": self.packed.size}


@dataclass
class Manifest:
    entries: dict[str, PackedEntry] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # by id: entries that cannot be read, which spoil no other
    histories: dict[str, Asset] = field(default_factory=dict)  # by id, of the sources that have one
    text: str = field(default="", compare=False, repr=False)  # as it was read

    @property
    def has_model(self) -> bool:
        return any(entry.summary.vectors for entry in self.entries.values())

    @property
    def assets(self) -> list[Asset]:
        """Every file of the release but the manifest."""
        indexes = [entry.packed for entry in self.entries.values()]
        return [*indexes, *self.histories.values(), *(MODEL_ASSETS if self.has_model else ())]

    def list_histories(self, folder: Path) -> None:
        """Take them from the files that are in `folder` now. A source that has no index just now keeps its own."""
        found = {file.name.partition(".")[0]: file for file in sorted(folder.glob(history_name("*")))}
        self.histories = {
            name: Asset(file.name, files.sha256_of(file), file.stat().st_size)
            for name, file in found.items()
            if SOURCE_ID.fullmatch(name) and file.name == history_name(name)
        }

    @classmethod
    def parse(cls, data: bytes, where: str) -> Manifest:
        """Raises ReleaseError."""
        try:
            manifest = cls(text=data.decode("utf-8-sig"))
            values = json.loads(manifest.text)
            manifest.histories = _parse_histories(values.get("history", {}))
            if values["format"] not in READABLE_FORMATS:
                raise FormatError(
                    f"The code and the release differ: {where} has format {values['format']!r}, "
                    f"and this version of anydocs reads format {FORMAT}.",
                    manifest.histories,
                )
            described = list(values["sources"].items())
        except _MALFORMED as error:
            raise ReleaseError(f"{where} is not a valid manifest: {_cause(error)}.") from error
        for name, entry in described:
            try:
                manifest.entries[name] = parse_packed_entry(name, entry)
            except _MALFORMED as error:
                manifest.errors[name] = f"The entry {name[:70]!r} of {where} is not valid: {_cause(error)}."
        return manifest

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
        values: dict[str, Any] = {"format": FORMAT, "sources": sources, "model": model}
        if self.histories:
            values["history"] = {name: {"sha256": a.sha256, "size": a.size} for name, a in self.histories.items()}
        files.write_text(folder / NAME, json.dumps(values, indent=1))


def history_name(source_id: str) -> str:
    return f"{source_id}.history.zst"


def _parse_histories(values: Any) -> dict[str, Asset]:
    """Ids become paths, so only valid ones are let in."""
    return {
        name: Asset(history_name(name), str(file["sha256"]), min(int(file["size"]), MAX_BYTES))
        for name, file in values.items()
        if SOURCE_ID.fullmatch(name)
    }


def parse_packed_entry(source_id: str, values: Any) -> PackedEntry:
    """Raises ValueError, KeyError or TypeError."""
    entry = parse_entry(values)
    if entry.label.id != source_id or entry.index.name.rpartition("-")[0] != source_id:
        raise ValueError(f"it names the file {values['file']!r} and the source {entry.label.id!r}")
    if entry.summary.format not in READABLE_FORMATS:
        raise ValueError(f"it has format {entry.summary.format}")
    return PackedEntry.of(entry, Asset(f"{entry.index.name}.zst", str(values["sha256"]), checked_size(values["size"])))


def _cause(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)
