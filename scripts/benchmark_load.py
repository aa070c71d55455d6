"""Many HTTP clients at once, while a new release arrives."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import click
from benchmark_clients import Call, address_of, index_variable, megabytes, over_http, over_stdio, serving
from benchmark_tools import Planned, planned_calls
from cases import read_cases

from anydocs.builder.build import Options, build
from anydocs.catalog.spec_files import load_sources
from anydocs.cli.common import Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import RequestError
from anydocs.release.manifest import Manifest
from anydocs.settings import Settings

_TENTH_OF_THE_NEW_RELEASE = 5  # midway


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@click.command(cls=Command)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("questions", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--clients", default=32, show_default=True)
@click.option("--seconds", default=60, show_default=True)
def load(work: Path, questions: tuple[Path, ...], clients: int, seconds: int) -> None:
    """The release `sites` is replaced midway by one where every source has a new tag. Each reply is checked."""
    _build_next(work)
    sources = list(Manifest.read(work / "sites").entries)
    scope = {"ANYDOCS_SOURCES": ",".join(sources)}
    plan = list(planned_calls(read_cases(questions), sources))
    before, after = (_replies(index_variable(work / name) | scope, plan) for name in ("sites", "next"))
    published = ["sites"]
    host = ThreadingHTTPServer(("127.0.0.1", 0), lambda *a: _QuietFiles(*a, directory=str(work / published[-1])))
    threading.Thread(target=host.serve_forever, daemon=True).start()
    release = {
        "ANYDOCS_RELEASE_URL": f"http://127.0.0.1:{host.server_port}/",
        "ANYDOCS_SYNC": "2s",
        "ANYDOCS_INDEX": "",
    }
    with (
        TemporaryDirectory() as home,
        serving(scope | release | {"ANYDOCS_HOME": home}, "serve", "--http", "--port=0") as server,
    ):
        address = address_of(server)
        with over_http(address) as call:
            while _reply(call, plan[0]) != before[0] or _reply(call, plan[-1]) != before[-1]:
                time.sleep(0.2)
        with ThreadPoolExecutor(clients) as pool:
            runs = [pool.submit(partial(_client, address, plan, seconds, seed)) for seed in range(clients)]
            memory = []
            for tenth in range(10):
                if tenth == _TENTH_OF_THE_NEW_RELEASE:
                    published.append("next")
                time.sleep(seconds / 10)
                memory.append(round(megabytes(server)))
            made = [record for run in runs for record in run.result()]
        with over_http(address) as call:
            arrived = _reply(call, plan[-1]) == after[-1] != before[-1]
    errors = sum(reply.startswith("error") for _, reply, _ in made)
    # A source's line in list_sources is from either release, since they arrive one at a time.
    right = [set(f"{old}\n{new}".split("\n")) for old, new in zip(before, after, strict=True)]
    wrong = [(plan[n], reply[-200:]) for n, reply, _ in made if not set(reply.split("\n")) <= right[n]]
    click.echo("".join(f"wrong: {example}\n" for example in wrong[:5]), nl=False)
    rate = len(made) / seconds
    percentile = dict(enumerate(quantiles([elapsed * 1000 for _, _, elapsed in made], n=100), start=1))
    click.echo(f"{rate:.0f} requests a second, median {percentile[50]:.0f} ms, p99 {percentile[99]:.0f} ms")
    click.echo(f"{errors} errors and {len(wrong)} wrong replies in {len(made):,}; the new release is served: {arrived}")
    click.echo(f"memory in MB, at each tenth of the run: {memory}")


def _build_next(work: Path) -> None:
    recipes = load_sources(work / "sites-sources")[0].values()
    tagged = [source.model_copy(update={"tags": ("next",)}) for source in recipes]
    with ProgressDisplay(quiet=True) as display:
        build(tagged, Options(work / "next", str(work / "sites")), Settings.from_environ(), display)


def _replies(environ: dict[str, str], plan: list[Planned]) -> list[str]:
    with serving(environ) as process:
        call = over_stdio(process)
        return [call(*planned[1:]) for planned in plan]


def _reply(call: Call, planned: Planned) -> str:
    try:
        return call(*planned[1:])
    except (RequestError, OSError, ValueError) as error:
        return f"error: {error}"


def _client(address: str, plan: list[Planned], seconds: int, seed: int) -> list[tuple[int, str, float]]:
    choices, records = random.Random(seed), []
    deadline = time.perf_counter() + seconds
    with over_http(address) as call:
        while (started := time.perf_counter()) < deadline:
            number = choices.randrange(len(plan))
            records.append((number, _reply(call, plan[number]), time.perf_counter() - started))
    return records
