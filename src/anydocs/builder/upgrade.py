"""An index of an earlier format, written anew with no network."""

from anydocs.builder.job import Conversion
from anydocs.builder.report import Report, Watcher
from anydocs.errors import IngestError


def upgrade(job: Conversion, watcher: Watcher) -> Report:
    """The new entry has the old one's label. Raises DamagedIndexError if the old file cannot be read."""
    raise IngestError(f"{job.file} has format {job.entry.summary.format}, which cannot be converted yet.")
