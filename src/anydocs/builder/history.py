"""Adding a build's differences to its source's history."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from anydocs.builder.job import Job
from anydocs.builder.report import Report
from anydocs.index.entry import Entry
from anydocs.index.history import (
    Build,
    DamagedHistoryError,
    History,
    NewerHistoryError,
    extended,
    read_history,
    write_history,
)
from anydocs.index.page_diff import Edit, edits_between, gone_page, new_page, without_chrome
from anydocs.index.reader import Index

MAX_SENTENCES = 50  # that are kept of each side of an edit
MAX_SENTENCE_CHARS = 1000
_NO_EARLIER_INDEX = "the earlier index was not there to compare with"
_OTHER_RECIPE = "the recipe or the indexer changed, so only edits to files that the origin shows as changed were kept"


def record_build(job: Job, old: Index | None, entry: Entry, report: Report) -> None:
    """Until its pages first change a source needs no history file: its label says since when they have stood."""
    if job.history is None or not job.fetch or job.spec.is_fixed:
        return
    if job.last and old and not (report.changes and any(report.changes)):
        return
    try:
        _record(job, job.history, old, entry, report)
    except (NewerHistoryError, OSError) as error:  # fresh docs matter more, and the file stays as it was
        report.notes.append(f"this build's changes are not recorded: {error}")


def _record(job: Job, file: Path, old: Index | None, entry: Entry, report: Report) -> None:
    history = _read(file, report)
    day = _day(entry)
    if job.last and old:
        with closing(Index(job.folder / entry.index.name, old.label)) as new:
            build = _compared(old, new, day, same_recipe=job.last.recipe == entry.recipe)
        history = history or History(_day(job.last) or day)
    else:
        build = Build(day, gap=_NO_EARLIER_INDEX)
    if history:
        write_history(file, extended(history, build))


def _read(file: Path, report: Report) -> History | None:
    try:
        return read_history(file)
    except DamagedHistoryError as error:
        aside = file.replace(file.with_name(f"{file.name}.damaged"))
        report.notes.append(f"a new history starts, and the old one is now {aside.name}: {error}")
        return None


def _day(entry: Entry) -> str:
    return entry.label.changed_at.partition("T")[0]


def _compared(old: Index, new: Index, day: str, *, same_recipe: bool) -> Build:
    before, after = old.validators(), new.validators()
    shared = sorted(before.keys() & after.keys())
    edits = [edit for path in shared for edit in edits_between(old.load_page(path), new.load_page(path))]
    edits = without_chrome(edits, len(shared))
    if same_recipe:
        edits += [new_page(new.load_page(path)) for path in sorted(after.keys() - before.keys())]
        # The text of a page that was withdrawn is not published again.
        edits += [replace(gone_page(old.load_page(path)), removed=()) for path in sorted(before.keys() - after.keys())]
        return Build(day, _shortened(edits))
    # The same file may now give other text. Validators tell which files changed, unless the origin renewed them all.
    untouched = {path for path in shared if any(before[path]) and before[path] == after[path]}
    touched = {path for path in shared if any(before[path]) and path not in untouched} if untouched else set()
    in_doubt = before.keys() != after.keys() or any(edit.path not in touched | untouched for edit in edits)
    return Build(day, _shortened(edit for edit in edits if edit.path in touched), _OTHER_RECIPE if in_doubt else "")


def _shortened(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    def first(sentences: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sentence[:MAX_SENTENCE_CHARS] for sentence in sentences[:MAX_SENTENCES])

    def rest(edit: Edit) -> int:
        return len(edit.removed[MAX_SENTENCES:]) + len(edit.added[MAX_SENTENCES:])

    return tuple(
        replace(edit, removed=first(edit.removed), added=first(edit.added), omitted=rest(edit)) for edit in edits
    )
