"""The last build, in a folder or at a release URL, which the next one starts from."""

import shutil
from pathlib import Path

from anydocs import files
from anydocs.builder.job import Conversion
from anydocs.builder.report import Watcher
from anydocs.builder.upgrade import upgrade
from anydocs.catalog.spec import is_web_url
from anydocs.errors import ConfigError, IngestError, ReleaseError
from anydocs.index.summary import FORMAT
from anydocs.ingest.addresses import AddressGuard
from anydocs.release.manifest import NAME, FormatError, Manifest, PackedEntry, history_name
from anydocs.release.origin import release_folder
from anydocs.release.packing import pack, unpack, verify
from anydocs.release.remote import MissingError, Remote
from anydocs.settings import Settings


class Previous:
    """A release that is absent or of another format counts as empty. One that cannot be reached is a ReleaseError."""

    def __init__(self, where: str, settings: Settings) -> None:
        self.folder = None if is_web_url(where) else Path(where)
        self.remote: Remote | None = None
        if self.folder:
            if not self.folder.is_dir():
                raise ConfigError(f"The previous build, {where}, is neither a folder nor an http or https URL.")
            self.manifest = manifest_or_empty(self.folder)
            return
        check_host = _refuse_other_machines if settings.offline else None
        self.remote = Remote(release_folder(where), token=settings.github_token, check_host=check_host)
        try:
            self.manifest = self.remote.manifest()
        except MissingError:
            self.manifest = Manifest()
        except FormatError as error:
            self.manifest = Manifest(histories=error.histories)
        except ReleaseError:
            self.close()
            raise

    def close(self) -> None:
        if self.remote:
            self.remote.close()

    def fetch_packed(self, entry: PackedEntry, out: Path) -> None:
        """Put the source's packed file into `out`. Raises ReleaseError or OSError."""
        packed = out / entry.packed.name
        try:
            verify(packed, entry.packed)
            return
        except (OSError, ReleaseError):
            if self.remote:
                self.remote.download(entry.packed, packed)
                return
        assert self.folder
        with files.replacing(packed) as draft:
            shutil.copyfile(self.folder / entry.packed.name, draft)
            verify(draft, entry.packed)

    def fetch_history(self, source_id: str, out: Path) -> None:
        """Put the source's history into `out`, if it has one. Raises ReleaseError or OSError."""
        file = out / history_name(source_id)
        if self.remote and source_id in self.manifest.histories:
            self.remote.download(self.manifest.histories[source_id], file)
        # By its name alone, so that it outlives a damaged manifest.
        elif self.folder and (self.folder / file.name).is_file() and self.folder.resolve() != out.resolve():
            with files.replacing(file) as draft:
                shutil.copyfile(self.folder / file.name, draft)

    def restore(self, entry: PackedEntry, out: Path, watcher: Watcher) -> PackedEntry:
        """Put both of the source's files into `out`, in today's format. Raises AnydocsError or OSError."""
        self.fetch_packed(entry, out)
        file = out / entry.index.name
        if not (entry.index.sha256 and entry.index.matches(file)):
            unpack(out / entry.packed.name, entry, file)
        if entry.summary.format == FORMAT:
            return entry
        converted = upgrade(Conversion(entry.unpacked, file, out), watcher).entry
        assert converted
        return PackedEntry.of(converted, pack(out / converted.index.name))


def _refuse_other_machines(host: str) -> None:
    try:
        AddressGuard([host], offline=True).check(host)
    except IngestError as error:
        raise ReleaseError(f"The previous release is not fetched: {error}.") from error


def manifest_or_empty(folder: Path) -> Manifest:
    """A damaged or outdated build is built over, but someone else's manifest.json is not."""
    try:
        return Manifest.read(folder)
    except ReleaseError as error:
        if (text := (folder / NAME).read_bytes()).strip() and b'"format"' not in text[:100]:
            raise ConfigError(
                f"{folder / NAME} is not anydocs' own. Build into another folder, or delete it."
            ) from error
        return Manifest()
