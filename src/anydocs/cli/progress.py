"""Progress bars on a terminal, plain lines anywhere else, and a summary for each source."""

import sys
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

import click

from anydocs.text.safe import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from anydocs.builder.report import Report

_SECONDS_BETWEEN_LINES = 10
_NOTES_SHOWN = 20


class ProgressDisplay:
    def __init__(self, *, quiet: bool = False, summaries: bool = True) -> None:
        self._summaries = summaries and not quiet
        self._quiet = quiet
        self._bar: Progress | None = None
        self._task = ""
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._clear()

    def step(self, source_id: str, stage: str, done: int, total: int) -> None:
        task = f"{source_id}: {stage}"
        if self._quiet:
            return
        if sys.stderr.isatty():
            bar = self._bar_for(task)
            bar.update(bar.task_ids[0], completed=done, total=total or None)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            click.echo(f"{task}, {done:,} of {total:,}" if total else task, err=True)

    def finished(self, report: "Report") -> None:
        self._clear()
        if not self._summaries:
            return
        if report.error or not report.entry:
            kept = " Its last good index is kept." if report.entry else ""
            click.secho(printable(f"{report.id}: FAILED: {report.error.rstrip('.')}.{kept}"), fg="red", err=True)
        else:
            summary = report.entry.summary
            facts = [report.headline, f"{summary.passages:,} passages"]
            if not summary.vectors:
                facts.append("words only")
            facts.append(f"{report.entry.index.size / 1e6:.1f} MB")
            if report.seconds:
                facts.append(f"{report.seconds:.1f} s")
            click.echo(f"{click.style(report.id, fg='green', bold=True)}: {', '.join(facts)}")
        for note in report.notes[:_NOTES_SHOWN]:
            click.echo(f"  {printable(note)}")
        if len(report.notes) > _NOTES_SHOWN:
            click.echo(f"  and {len(report.notes) - _NOTES_SHOWN:,} more, which `anydocs-build --json` lists")

    def _bar_for(self, task: str) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None or task != self._task:
            self._clear()
            self._bar, self._task = Progress(console=Console(stderr=True), transient=True), task
            self._bar.add_task(task)
            self._bar.start()
        return self._bar

    def _clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
