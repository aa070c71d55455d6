"""Wheels, sdists and tarballs as trees. They are untrusted: nothing is written to disk, and no link is followed out."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import partial

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.tree import Tree

# docs/limits.md lists these.
ARCHIVE_BYTES = 256 * 2**20
UNPACKED_BYTES = 2 * 2**30
KEPT_BYTES = 384 * 2**20
FILES = 100_000
NESTING = 40
NAME_CHARS = 1024

# A page may include a text file of any kind, so it is the useless kinds that are listed.
_USELESS = re.compile(
    r"\.(?:so(?:\.[\d.]+)?|dylib|dll|pyd|py[co]|node|wasm|exe|lib|a|o|jar|class|bin|pdb"
    r"|png|jpe?g|gif|ico|icns|svg|webp|avif|bmp|tiff?|eps|psd|pdf|mp[34]|webm|wav|ogg|woff2?|[ot]tf|eot|afm"
    r"|zip|whl|egg|tar|t?gz|bz2|xz|zst|br|np[yz]|mat|pkl|pickle|parquet|h5|onnx|pt|safetensors|db|sqlite3?|dat"
    r"|[mp]o|map|tsbuildinfo|min\.(?:[cm]?js|css))$",
    re.I,
)
_SKILLS = re.compile(r"(?:^|(?<=/))\.\w+/skills(?=/|$)")
_LEFT_OUT = re.compile(r"(?:^|/)(?:\.|/|(?:node_modules|__pycache__)(?:/|$))|[\\\x00-\x1f]|^[A-Za-z]:")
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,  # encryption, an unknown compression, or headers that nest without end
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)

Readers = Mapping[str, Callable[[], bytes]]


class LazyTree(Tree):
    """Each file is read when it is asked for."""

    def __init__(self, readers: Readers) -> None:
        super().__init__(readers)
        self._readers = readers

    def _read(self, name: str) -> bytes:
        return self._readers[name]()


def renamed(tree: Tree, names: Mapping[str, str]) -> Tree:
    """A part of `tree`. `names` gives the old name for each new one."""
    return LazyTree({new: partial(tree.read, old) for new, old in names.items()})


def is_left_out(name: str) -> bool:
    """For a file or folder that is hidden (but agents' skills), belongs to another package, or leads outside."""
    return bool(_LEFT_OUT.search(_SKILLS.sub("skills", name)))


def is_kept(name: str) -> bool:
    return not _USELESS.search(name) and not is_left_out(name)


def check_entry(name: str, count: int) -> None:
    """`name` is the `count`th entry of a package."""
    if count > FILES:
        raise IngestError(f"it has more than the limit of {FILES:,} files")
    if name.count("/") > NESTING:
        raise IngestError(f"its folders nest deeper than the limit of {NESTING}")
    if len(name) > NAME_CHARS:
        raise IngestError(f"it has a path longer than the limit of {NAME_CHARS:,} characters")


def open_archive(data: bytes) -> Tree:
    """A zip or tar file, less the one folder that sdists and tarballs wrap their files in. Raises IngestError."""
    try:
        readers = _zip_readers(data) if data.startswith(b"PK") else _tar_readers(data)
    except _DAMAGE as error:
        raise IngestError(f"it is damaged, or is not a zip or tar file ({str(error)[:100]})") from error
    tops = {name.partition("/")[0] for name in readers}
    is_wrapped = len(tops) == 1 and not any(top in readers or top.endswith(".dist-info") for top in tops)
    if is_wrapped:
        readers = {name.partition("/")[2]: read for name, read in readers.items()}
    return LazyTree(readers)


def _check_sizes(unpacked: int, kept: int) -> None:
    if unpacked > UNPACKED_BYTES:
        raise IngestError(f"it unpacks to more than the limit of {UNPACKED_BYTES // 2**20:,} MiB")
    if kept > KEPT_BYTES:
        raise IngestError(f"its text files come to more than the limit of {KEPT_BYTES // 2**20:,} MiB")


def _too_large() -> bytes:
    raise limits.too_large(limits.PAGE_BYTES)


def _zip_readers(data: bytes) -> Readers:
    # zipfile makes an object for every entry at once, so they are counted first, by their signature.
    check_entry("", data.count(b"PK\x01\x02"))
    archive = zipfile.ZipFile(io.BytesIO(data))
    readers: dict[str, Callable[[], bytes]] = {}
    unpacked = kept = 0
    for count, entry in enumerate(archive.infolist(), 1):
        name = entry.filename.removeprefix("./")
        check_entry(name, count)
        unpacked += entry.file_size
        if not name or entry.is_dir() or stat.S_ISLNK(entry.external_attr >> 16) or not is_kept(name):
            continue
        if entry.file_size > limits.PAGE_BYTES:
            readers[name] = _too_large
        else:
            readers[name] = partial(_unzipped, archive, entry)
            kept += entry.file_size
    _check_sizes(unpacked, kept)
    return readers


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # zipfile bounds its output only for these two, and only if it is given a size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise IngestError("it is compressed by a method other than deflate")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE as error:
        raise IngestError(f"it is damaged in the archive ({str(error)[:100]})") from error


def _tar_readers(data: bytes) -> Readers:
    readers: dict[str, Callable[[], bytes]] = {}
    links: dict[str, str] = {}
    kept = 0
    with tarfile.TarFile(fileobj=_TarStream(data)) as archive:
        for count, entry in enumerate(archive, 1):
            name = entry.name.removeprefix("./")
            check_entry(name, count)
            _check_sizes(entry.offset_data + entry.size, kept)
            if not name or entry.issparse() or not is_kept(name):
                continue
            if entry.issym() or entry.islnk():
                folder = posixpath.dirname(name) if entry.issym() else ""
                links[name] = posixpath.normpath(posixpath.join(folder, entry.linkname))
            elif entry.isfile() and entry.size > limits.PAGE_BYTES:
                readers[name] = _too_large
            elif entry.isfile() and (file := archive.extractfile(entry)):
                readers[name] = partial(bytes, file.read())
                kept += entry.size
    _check_sizes(0, kept)
    return readers | {name: readers[target] for name, target in links.items() if target in readers}


class _TarStream(io.BytesIO):
    """The unpacked bytes. tarfile reads an extended header whole, at whatever size it claims, so reads are bounded."""

    def __init__(self, data: bytes) -> None:
        packed = io.BytesIO(data)
        self._plain: io.BufferedIOBase = packed
        self._bytes_read = 0
        if data.startswith(b"\x1f\x8b"):
            self._plain = gzip.GzipFile(fileobj=packed)
        elif data.startswith(b"BZh"):
            self._plain = bz2.BZ2File(packed)
        elif data.startswith(b"\xfd7zXZ"):
            self._plain = lzma.LZMAFile(packed)  # noqa: SIM115 (it is in memory)

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= limits.PAGE_BYTES:
            raise tarfile.ReadError("a header is too large")
        self._bytes_read += size
        _check_sizes(0, self._bytes_read - FILES * 4 * tarfile.BLOCKSIZE)  # less the room for ordinary headers
        return self._plain.read(size)

    def seek(self, position: int, whence: int = 0) -> int:
        if position < self.tell():
            raise tarfile.ReadError("an entry points backwards")
        return self._plain.seek(position, whence)

    def tell(self) -> int:
        return self._plain.tell()
