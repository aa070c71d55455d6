"""An index of an earlier format, written anew with no network and no model."""

from contextlib import closing

from anydocs import files
from anydocs.builder.job import Conversion
from anydocs.builder.report import Report, Watcher
from anydocs.index.connections import damaged
from anydocs.index.content import Content
from anydocs.index.crosslinks import Crosslinks
from anydocs.index.entry import Entry, name_by_content
from anydocs.index.format_1 import OldIndex
from anydocs.index.writer import add_vectors, write_words


def upgrade(job: Conversion, watcher: Watcher) -> Report:
    """The new entry has the old one's label. Raises DamagedIndexError if the old file cannot be read."""
    label = job.entry.label
    watcher.step(label.id, "converting", 0, 0)
    with closing(OldIndex(job.file)) as old, files.scratch(job.folder) as file:
        try:
            content = _content(old, job.entry)
            summary = write_words(file, content)
            if content.vectors:
                summary = add_vectors(file, label, old.vectors_for)
        except (ValueError, IndexError, TypeError) as error:
            raise damaged(job.file, f"its tables disagree ({error})") from error
        index = name_by_content(file, label.id)
    return Report(label.id, Entry(label, summary, index, job.entry.recipe))


def _content(old: OldIndex, entry: Entry) -> Content:
    pages = list(old.pages())
    crosslinks = Crosslinks(entry.label, pages, rewrite_url=lambda url: url)
    return Content(
        label=entry.label,
        pages=pages,
        editions=old.editions(entry.summary),
        inbound=crosslinks.inbound,
        vectors=entry.summary.vectors,
        converted=True,
    )
