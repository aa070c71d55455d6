"""Each tool's time, through each interface, on each corpus."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from statistics import median

import click
from benchmark_clients import (
    address_of,
    index_variable,
    megabytes,
    milliseconds,
    over_cli,
    over_http,
    over_stdio,
    serving,
)
from cases import Case, read_cases

from anydocs.cli.common import Command
from anydocs.release.manifest import Manifest

CORPORA = ("small", "sites", "many", "largest", "large")
PATTERNS = (
    r"retry[-_ ]after",
    r"\bTLS\b.*certificate",
    r"--dry-\w+",
    r"v\d+\.\d+\.\d+-rc",
    r"^#+ .*troubleshoot",
    "never written",
    "(yaml|toml) file",
)
_STARTS = 5
Planned = tuple[str, str, dict[str, str]]


@click.command(cls=Command)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("questions", nargs=-1, required=True, type=click.Path(path_type=Path))
def tools(work: Path, questions: tuple[Path, ...]) -> None:
    """Print medians in milliseconds. The corpora take turns call by call, so that noise spares their ratios."""
    cases = read_cases(questions)
    corpora = [name for name in CORPORA if Manifest.read(work / name).entries]
    plans = {name: list(planned_calls(cases, list(Manifest.read(work / name).entries))) for name in corpora}
    times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for name in corpora * _STARTS:
        started = time.perf_counter()
        with serving(index_variable(work / name)) as process:
            over_stdio(process)
            times["stdio start", name].append((time.perf_counter() - started) * 1000)
    for interface in ("stdio", "http", "cli"):
        with ExitStack() as stack:
            environs = {name: index_variable(work / name) for name in corpora}
            words = ["serve", "--http", "--port=0"] if interface == "http" else []
            servers = {
                name: stack.enter_context(serving(environs[name], *words)) for name in corpora if interface != "cli"
            }
            calls = {name: over_cli(environs[name]) for name in corpora}
            calls |= {
                n: stack.enter_context(over_http(address_of(p))) if words else over_stdio(p) for n, p in servers.items()
            }
            for turn in zip_longest(*plans.values()):
                for name, planned in zip(corpora, turn, strict=True):
                    if planned and (interface != "cli" or len(times[f"cli {planned[0]}", name]) < 3):
                        times[f"{interface} {planned[0]}", name].append(milliseconds(calls[name], *planned[1:]))
            for name, process in servers.items():
                times[f"{interface} memory, MB", name].append(megabytes(process))
    click.echo(f"{'':<28}" + "".join(f"{name:>10}" for name in corpora))
    for row in dict.fromkeys(row for row, _ in times):
        click.echo(f"{row:<28}" + "".join(f"{median(times[row, name]):>10.1f}" for name in corpora))


def planned_calls(cases: Sequence[Case], sources: list[str]) -> Iterator[Planned]:
    own = [case for case in cases if case.source in sources and case.pages]
    sample = (own[:: 1 + len(own) // 80] * 80)[:80]
    yield from (("search", "search_docs", {"query": case.query, "source": case.source}) for case in sample)
    yield from (("search, all sources", "search_docs", {"query": case.query}) for case in sample)
    yield from (("read", "read_doc", {"path": f"{case.source}/{min(case.pages)}"}) for case in sample)
    yield from (("grep, all sources", "grep_docs", {"pattern": pattern}) for pattern in PATTERNS)
    yield from (("list_pages", "list_pages", {"source": case.source}) for case in sample[::8])
    yield from [("list_sources", "list_sources", {})] * 10
