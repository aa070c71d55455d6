"""How long list_changes takes with both versions of a package held."""

import statistics
import time

import click

from anydocs import Docs
from anydocs.cli.common import Command
from anydocs.server.tools.list_changes import list_changes

_REPEATS = 9


@click.command(cls=Command)
@click.argument("package")
@click.argument("since")
@click.argument("until")
def changes(package: str, since: str, until: str) -> None:
    """Fetch two versions of PACKAGE, and then time calls that compare them. The project's code is read each time."""
    with Docs() as docs:
        list_changes(docs, package, since, until)
    with Docs() as docs:
        clock, cpu = [], []
        for _ in range(1 + _REPEATS):
            started, used = time.perf_counter(), time.process_time()
            size = len(list_changes(docs, package, since, until).text)
            clock.append((time.perf_counter() - started) * 1000)
            cpu.append((time.process_time() - used) * 1000)
    click.echo(f"first call   {clock[0]:6.0f} ms, CPU {cpu[0]:6.0f} ms, {size:,} characters")
    click.echo(f"later calls  {statistics.median(clock[1:]):6.0f} ms, CPU {statistics.median(cpu[1:]):6.0f} ms")
