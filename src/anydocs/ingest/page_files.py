"""Which files of a folder are pages, under which paths, and what to say of the others."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from anydocs.catalog.strategies import FileSource
from anydocs.ingest import limits
from anydocs.ingest.documents import PageFile
from anydocs.ingest.formats import DATA_SUFFIXES, SUFFIXES
from anydocs.ingest.locations import MAX_PATH_CHARS
from anydocs.ingest.outcomes import Notice, counted
from anydocs.ingest.tree import is_hidden
from anydocs.text.safe import printable

# What pages show or are styled with. Nobody expects these to be searched.
_ASSETS = frozenset(
    """.png .jpg .jpeg .gif .svg .webp .avif .ico .mp3 .mp4 .webm .mov
    .woff .woff2 .ttf .otf .eot .css .scss .map""".split()
)
_SUFFIXES_SHOWN = 5


@dataclass
class Choice:
    """Files go by their names below the source's root."""

    pages: list[PageFile] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # by their place, they are only there to be included
    unread: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def choose(
    source: FileSource, names: Iterable[str], *, describes_api: Callable[[str], bool], is_part: Callable[[str], bool]
) -> Choice:
    choice = Choice()
    wanted, too_long = [], []
    for name in sorted(name for name in names if is_admitted(source, name)):
        is_api = name.lower().endswith(DATA_SUFFIXES) and describes_api(name)
        if not (is_api or name.lower().endswith(SUFFIXES)):
            choice.unread.append(name)
        elif is_part(name):
            choice.parts.append(name)
        elif len(name) > MAX_PATH_CHARS:
            too_long.append(name)
        else:
            wanted.append(name)
    limits.check_page_count(len(wanted))
    choice.pages = _with_paths(wanted)
    renamed = [page.path for page in choice.pages if page.path != _stem(page.name)]
    choice.notices += counted("pages whose names collide, and so have longer paths", renamed)
    choice.notices += counted(f"files left out, as their names have over {MAX_PATH_CHARS} characters", too_long)
    return choice


def is_admitted(source: FileSource, name: str) -> bool:
    stem = posixpath.splitext(name)[0]
    return not is_hidden(name) and source.admits(name, f"/{name}", stem, source.base_url + name)


def unread_formats(names: Collection[str]) -> list[Notice]:
    suffixes = (posixpath.splitext(name)[1].lower() for name in names)
    counts = Counter(suffix or "with no suffix" for suffix in suffixes if suffix not in _ASSETS)
    if not counts:
        return []
    shown = ", ".join(f"{count:,} {suffix}" for suffix, count in counts.most_common(_SUFFIXES_SHOWN))
    more = ", ..." if len(counts) > _SUFFIXES_SHOWN else ""
    return [Notice(f"files in formats that are not read: {counts.total():,} ({shown}{more})")]


def _with_paths(names: list[str]) -> list[PageFile]:
    """A path has no suffix, unless two files would then share it. If they still would, the later gets a number."""
    stems = Counter(map(_stem, names))
    taken = {stem for stem, count in stems.items() if count == 1}
    repeats: Counter[str] = Counter()
    pages = []
    for name in names:
        path = _stem(name)
        if stems[path] > 1:
            path = whole = _path(name)
            while path in taken:
                repeats[whole] += 1
                path = f"{whole}-{repeats[whole] + 1}"
            taken.add(path)
        pages.append(PageFile(name, path))
    return pages


def _stem(name: str) -> str:
    return _path(posixpath.splitext(name)[0])


def _path(name: str) -> str:
    """As one would type it: plain spaces, composed accents, and nothing that is not text."""
    text = printable(name.encode(errors="replace").decode().replace("?", "_"))
    steps = (" ".join(step.split()) or "_" for step in text.split("/"))
    return unicodedata.normalize("NFC", "/".join(steps))
