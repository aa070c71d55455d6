"""One index file of one source, as a manifest or a pointer describes it."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from anydocs import files, records
from anydocs.catalog.label import Label
from anydocs.embedding import MODEL_ID
from anydocs.index.summary import Summary
from anydocs.settings import SOURCE_ID

MAX_INDEX_BYTES = 4 * 2**30
HASH_CHARS = 16
# The hash tells files apart. The id before it is only for people who look into the folder.
INDEX_NAME = re.compile(rf"{SOURCE_ID.pattern}-[0-9a-f]{{{HASH_CHARS}}}\.db(?:\.zst)?")


class Asset(NamedTuple):
    name: str
    sha256: str  # empty only for an unpacked index of format 1, which recorded none
    size: int

    def matches(self, file: Path) -> bool:
        """Whether `file` is this one, to the byte. Raises OSError if it is there but cannot be read."""
        try:
            return file.stat().st_size == self.size and (not self.sha256 or files.sha256_of(file) == self.sha256)
        except FileNotFoundError:
            return False


@dataclass(frozen=True)
class Entry:
    label: Label
    summary: Summary
    index: Asset
    recipe: str = ""  # a hash of the spec and the indexer that its pages came through

    def to_json(self) -> dict[str, Any]:
        file = {"file": self.index.name, "unpacked_sha256": self.index.sha256, "unpacked_size": self.index.size}
        described = asdict(self.label) | asdict(self.summary) | {"vectors": self.summary.vectors}
        del described["caveat"]  # it belongs to how a source is served, and not to its file
        return described | file | {"recipe": self.recipe}


def parse_entry(values: Any) -> Entry:
    """Raises ValueError, KeyError or TypeError. Names become paths, so only our own pattern is let in."""
    if "format" not in values:  # format 1 named neither itself nor its model, and had only one
        values = values | {"format": 1, "model": MODEL_ID if values["vectors"] else "", "unpacked_sha256": ""}
    label = records.from_json(Label, values)
    name = values["file"]
    if not INDEX_NAME.fullmatch(name) or not SOURCE_ID.fullmatch(label.id):
        raise ValueError(f"it names the file {name!r} for the source {label.id!r}")
    index = Asset(name.removesuffix(".zst"), str(values["unpacked_sha256"]), checked_size(values["unpacked_size"]))
    return Entry(label, records.from_json(Summary, values), index, str(values.get("recipe", "")))


def checked_size(value: Any) -> int:
    if not 0 < int(value) <= MAX_INDEX_BYTES:
        raise ValueError(f"its size is not between 1 and {MAX_INDEX_BYTES:,} bytes")
    return int(value)


def name_by_content(draft: Path, source_id: str) -> Asset:
    """Move a finished index to its lasting name, in the same folder."""
    sha256 = files.sha256_of(draft)
    asset = Asset(f"{source_id}-{sha256[:HASH_CHARS]}.db", sha256, draft.stat().st_size)
    file = draft.with_name(asset.name)
    if asset.matches(file):  # a server may have it open, and then Windows would refuse to replace it
        files.touch(file)
    else:
        files.move_into_place(draft, file)
    return asset
