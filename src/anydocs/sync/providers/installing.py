"""The part that providers share when their sources come ready-built and packed."""

from dataclasses import replace
from pathlib import Path

from anydocs import files
from anydocs.index.entry import Entry
from anydocs.index.summary import FORMAT
from anydocs.release.manifest import PackedEntry
from anydocs.sync.providers.base import Provider, Task


class InstallingProvider(Provider):
    def install(self, packed: Path, published: PackedEntry, task: Task) -> Entry:
        """Check, unpack and rename it, and only then move the pointer. Raises AnydocsError or OSError."""
        from anydocs.release.packing import unpack

        entry = published.unpacked
        file = self.store.file_of(entry)
        if not (entry.index.sha256 and entry.index.matches(file)):  # Windows cannot replace a file that is open
            unpack(packed, published, file)
        if entry.summary.format != FORMAT:
            entry = replace(self.converted(entry, file, task), label=entry.label)
            files.discard(file)
        self.store.point(task.action.need.key, entry, published.fingerprint)
        return entry
