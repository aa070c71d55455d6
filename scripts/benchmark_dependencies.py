"""How soon a project's installed dependencies can be searched, from an empty cache."""

import resource
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import click
from benchmark_clients import Call, over_stdio, serving

from anydocs.cli.common import Command
from anydocs.errors import RequestError

_SAMPLE_SECONDS = 0.5
_MOST_SECONDS = 600


@click.command(cls=Command)
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("package")
@click.argument("query")
def dependencies(project: Path, package: str, query: str) -> None:
    """Ask PACKAGE a question as soon as the server is up, and then wait for all the others. No network is used."""
    with tempfile.TemporaryDirectory() as home:
        environ = {"ANYDOCS_HOME": home, "ANYDOCS_PROJECT": str(project.absolute()), "ANYDOCS_OFFLINE": "1"}
        started = time.monotonic()
        with serving(environ) as process:
            usage = _Usage(process.pid)
            call = over_stdio(process)
            click.echo(f"handshake         {time.monotonic() - started:6.1f} s")
            _wait_for_answer(call, package, query, started + _MOST_SECONDS)
            click.echo(f"first answer      {time.monotonic() - started:6.1f} s")
            while "Packages (not here yet)" in (listing := call("list_sources", {})):
                if "could not be built" in listing or time.monotonic() > started + _MOST_SECONDS:
                    raise RequestError(listing)
                time.sleep(_SAMPLE_SECONDS)
            click.echo(f"all, by words     {time.monotonic() - started:6.1f} s")
            usage.stop()
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        click.echo(f"CPU               {ended.ru_utime + ended.ru_stime + usage.worker_seconds:6.1f} s")
        click.echo(f"peak memory       {usage.peak_megabytes:6.0f} MB")
        click.echo("\n".join(line for line in listing.splitlines() if line.startswith("Packages")))


def _wait_for_answer(call: Call, package: str, query: str, deadline: float) -> None:
    while time.monotonic() < deadline:
        with suppress(RequestError):  # it is not there yet
            call("search_docs", {"query": query, "source": package})
            return
        time.sleep(_SAMPLE_SECONDS)
    raise RequestError(f"{package} never answered.")


class _Usage:
    """Of the server and its workers together."""

    def __init__(self, server: int) -> None:
        self.peak_megabytes = 0.0
        self.worker_seconds = 0.0  # of those still running; the server's own count has those that ended
        self._server = str(server)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()
        self._sample()

    def _watch(self) -> None:
        while not self._stopped.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss=,time="], text=True)
        rows = [row for row in map(str.split, table.splitlines()) if self._server in row[:2]]
        self.peak_megabytes = max(self.peak_megabytes, sum(int(row[2]) for row in rows) / 1024)
        self.worker_seconds = sum(_seconds(row[3]) for row in rows if row[0] != self._server)


def _seconds(clock: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(clock.split(":"))))
