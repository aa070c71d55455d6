"""An index file, packed for download and unpacked for use."""

from pathlib import Path

import zstandard

from anydocs import files
from anydocs.errors import ReleaseError
from anydocs.index.entry import Asset
from anydocs.release.manifest import PackedEntry

_LEVEL = 12  # level 19 saves 7% and takes twelve times as long
_WINDOW_LOG = 27  # versions of one page lie far apart; this is the most that decoders accept by default


def pack(index: Path) -> Asset:
    packed = index.with_name(f"{index.name}.zst")
    size = index.stat().st_size
    options = zstandard.ZstdCompressionParameters.from_level(
        _LEVEL, source_size=size, window_log=_WINDOW_LOG, enable_ldm=True
    )
    with files.replacing(packed) as draft, index.open("rb") as source, draft.open("wb") as target:
        zstandard.ZstdCompressor(compression_params=options).copy_stream(source, target, size=size)
    return Asset(packed.name, files.sha256_of(packed), packed.stat().st_size)


def verify(file: Path, asset: Asset) -> None:
    if not asset.matches(file):
        raise ReleaseError(f"{asset.name} is cut off or corrupt: it does not match its hash.")


def unpack(packed: Path, entry: PackedEntry, index: Path) -> None:
    """Raises ReleaseError or OSError, and then leaves no file."""
    verify(packed, entry.packed)
    with files.replacing(index) as draft, packed.open("rb") as source, draft.open("wb") as target:
        try:
            for chunk in zstandard.ZstdDecompressor().read_to_iter(source):
                target.write(chunk)
                if target.tell() > entry.index.size:
                    break
        except zstandard.ZstdError as error:
            raise ReleaseError(f"{entry.packed.name} cannot be unpacked: {error}.") from error
        target.flush()
        if not entry.index.matches(draft):
            raise ReleaseError(f"{entry.packed.name} does not unpack to the file that the manifest describes.")
