"""A source's history: what each build found changed. It cannot be made again, so it has a file and a format of its own.

The file is JSON, packed with zstd. Any later format must still read this one.
"""

import json
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from anydocs import files, records
from anydocs.errors import AnydocsError
from anydocs.index.page_diff import Edit, EditKind

FORMAT = 1
MAX_DAYS = 120
MAX_BYTES = 4 * 2**20  # before packing


class DamagedHistoryError(AnydocsError):
    pass


class NewerHistoryError(AnydocsError):
    pass


@dataclass(frozen=True)
class Build:
    day: str  # ISO 8601, UTC
    edits: tuple[Edit, ...] = ()
    gap: str = ""  # why some of its differences are not here


@dataclass(frozen=True)
class History:
    start: str  # the day after which every build is here
    builds: tuple[Build, ...] = ()  # the oldest first


def read_history(file: Path) -> History | None:
    """None if there is no such file. Raises DamagedHistoryError, NewerHistoryError or OSError."""
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(file.read_bytes()) as packed:
            values = json.loads(packed.read(2 * MAX_BYTES))
        if values["format"] > FORMAT:
            raise NewerHistoryError(f"The history in {file} is for a newer version of anydocs.")
        builds = (
            Build(
                _day(build["day"]), tuple(records.from_json(Edit, edit) for edit in build["edits"]), str(build["gap"])
            )
            for build in values["builds"]
        )
        return History(_day(values["start"]), tuple(builds))
    except FileNotFoundError:
        return None
    except (zstandard.ZstdError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedHistoryError(f"The history in {file} is damaged ({error}).") from error


def write_history(file: Path, history: History) -> None:
    import zstandard

    text = json.dumps({"format": FORMAT, **asdict(history)})
    with files.replacing(file) as draft:
        draft.write_bytes(zstandard.ZstdCompressor(write_checksum=True).compress(text.encode()))


def extended(history: History, build: Build) -> History:
    """With `build`, and without the oldest ones that are then past the bounds."""
    # A build that was killed before its index was served finds the same again.
    is_repeat = bool(build.edits and history.builds) and history.builds[-1].edits == build.edits
    builds = [*history.builds, _fitted(build)] if (build.edits or build.gap) and not is_repeat else [*history.builds]
    earliest = (date.fromisoformat(build.day) - timedelta(MAX_DAYS)).isoformat()
    start, size = history.start, sum(map(_size, builds))
    while builds and (builds[0].day < earliest or size > MAX_BYTES):
        oldest = builds.pop(0)
        start, size = oldest.day, size - _size(oldest)
    return History(start, tuple(builds))


def _fitted(build: Build) -> Build:
    """One build may take a quarter of the room, so that a rewritten site does not push out all the rest."""
    room = MAX_BYTES // 4
    if _size(build) <= room:
        return build
    edits = []
    for edit in sorted(build.edits, key=lambda edit: edit.kind not in (EditKind.NEW_PAGE, EditKind.PAGE_GONE)):
        omitted = edit.omitted + len(edit.removed[1:]) + len(edit.added[1:])
        short = replace(edit, removed=edit.removed[:1], added=edit.added[:1], omitted=omitted)
        room -= _size(short)
        if room > 0:
            edits.append(short)
    return Build(build.day, tuple(edits), "there were too many to keep them all")


def _size(record: Build | Edit) -> int:
    return len(json.dumps(asdict(record)))


def _day(text: str) -> str:
    return date.fromisoformat(text).isoformat()
