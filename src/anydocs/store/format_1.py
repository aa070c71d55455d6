"""Where version 0.1 kept its indexes. Each is converted when first needed, as its origin may be out of reach."""

import json
from dataclasses import dataclass
from pathlib import Path

from anydocs import files
from anydocs.release.listing import Listing
from anydocs.release.manifest import PackedEntry, parse_packed_entry
from anydocs.store.store import UNREADABLE


@dataclass(frozen=True)
class OldIndex:
    entry: PackedEntry
    file: Path

    def discard(self) -> None:
        files.discard(self.file)
        files.discard(self.file.with_name(self.entry.packed.name))


def downloaded_index(listing: Listing, source_id: str) -> OldIndex | None:
    folder = listing.format_1_folder
    return _described(source_id, folder, folder / "pointers" / f"{source_id}.json", ())


def built_index(folder: Path, source_id: str) -> OldIndex | None:
    """Own sources and local builds each had a build folder, where their pointers are now."""
    return _described(source_id, folder, folder / "manifest.json", ("sources", source_id))


def _described(source_id: str, folder: Path, description: Path, keys: tuple[str, ...]) -> OldIndex | None:
    try:
        values = json.loads(description.read_bytes())
        for key in keys:
            values = values[key]
        entry = parse_packed_entry(source_id, values)
    except UNREADABLE:
        return None
    file = folder / entry.index.name
    return OldIndex(entry, file) if file.is_file() else None
