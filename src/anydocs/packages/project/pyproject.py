"""What pyproject.toml asks for: by the standards, and in the tables of uv, Poetry and PDM."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry, version_order
from anydocs.packages.project.files import Files, Table, string, strings, table, tables
from anydocs.packages.project.requirements import requirement_entry

# The keys by which uv, Poetry, PDM and Pipenv say that a package comes from no index.
_PLACES = {
    "git": Provenance.GIT,
    "hg": Provenance.GIT,
    "svn": Provenance.GIT,
    "bzr": Provenance.GIT,
    "path": Provenance.PATH,
    "url": Provenance.URL,
    "file": Provenance.URL,
    "workspace": Provenance.WORKSPACE,
}
_POETRY_RANGE = re.compile(r"(\^|~(?!=)|[<>=!~]=|[<>]|=?)\s*([0-9][\w.*+!-]*)")


def provenance_in(source: Table) -> Provenance:
    return next((provenance for key, provenance in _PLACES.items() if source.get(key)), Provenance.REGISTRY)


def own_name(manifest: Table) -> str:
    return canonicalize_name(string(manifest, "project", "name") or string(manifest, "tool", "poetry", "name"))


def read(files: Files, file: Path, manifest: Table, root: Table) -> list[Entry]:
    """`root` is the workspace's manifest, whose sources and indexes its members inherit."""
    entries = []
    for written in _requirements(manifest):
        try:
            if entry := requirement_entry(file, written.removeprefix("-e").strip() if written[:2] == "-e" else written):
                entries.append(entry)
        except ValueError as error:
            files.report(file, f"the dependency {written.partition(':')[0][:40]!r} is left out: {error}")
    sources = _by_name(table(root, "tool", "uv", "sources")) | _by_name(table(manifest, "tool", "uv", "sources"))
    poetry = table(manifest, "tool", "poetry")
    groups = [table(group, "dependencies") for group in (poetry, *table(poetry, "group").values())]
    standard = {entry.name for entry in entries}
    for group in (*groups, table(poetry, "dev-dependencies")):
        for name, source in _by_name(group).items():
            sources.setdefault(name, source)
            if name != "python" and name not in standard:
                wanted = _poetry_range(string(source, "version"))
                pin = wanted[2:] if re.fullmatch(r"==[^*,]+", wanted) else ""
                entries.append(Entry(file=file, name=name, version=pin).asked_for(file.parent, name, wanted))
    indexes = _indexes(manifest) + _indexes(root)
    return [_with_source(entry, sources.get(entry.name, {}), indexes) for entry in entries]


def _requirements(manifest: Table) -> Iterator[str]:
    yield from strings(manifest, "project", "dependencies")
    yield from strings(manifest, "tool", "uv", "dev-dependencies")
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        for group in table(manifest, *keys).values():
            yield from strings(group)


def _by_name(sources: Table) -> dict[str, Table]:
    return {canonicalize_name(name): _source(value) for name, value in sources.items()}


def _source(value: Any) -> Table:
    """A list has one choice for each marker. If any of them is a place, the name may be private."""
    if isinstance(value, str):
        return {"version": value}
    choices = tables(value) or [table(value)]
    return next((one for one in choices if provenance_in(one) is not Provenance.REGISTRY), choices[-1])


def _indexes(manifest: Table) -> list[Table]:
    tool = table(manifest, "tool")
    urls = [*strings(tool, "uv", "extra-index-url"), string(tool, "uv", "index-url")]
    named = tables(tool, "uv", "index") + tables(tool, "poetry", "source") + tables(tool, "pdm", "source")
    return named + [{"url": url} for url in urls if url]


def _with_source(entry: Entry, source: Table, indexes: list[Table]) -> Entry:
    if entry.provenance is not Provenance.REGISTRY:
        return entry
    if chosen := string(source, "index") or string(source, "source"):
        urls = [string(index, "url") for index in indexes if index.get("name") == chosen]
        # An index that the file does not define is still not the default one.
        registry = urls[0] if urls else "" if chosen.lower() == "pypi" else chosen
    else:
        general = [index for index in indexes if not index.get("explicit") and index.get("priority") != "explicit"]
        registry = next(filter(None, (string(index, "url") for index in general)), "")
    return replace(entry, provenance=provenance_in(source), registry=registry)


def _poetry_range(written: str) -> str:
    """As PEP 440 writes it. That has no `or`, so of alternatives the last counts, which by custom is the newest."""
    clauses = []
    for operator, version in _POETRY_RANGE.findall(written.rpartition("|")[2]):
        if operator not in ("^", "~"):
            clauses.append(f"{'==' if operator in ('', '=') else operator}{version}")
            continue
        numbers = version_order(version).release
        if operator == "^":
            raised = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
        else:
            raised = min(1, len(numbers) - 1)
        limit = ".".join(map(str, (*numbers[:raised], numbers[raised] + 1)))
        clauses.append(f">={version.removesuffix('.*')},<{limit}")
    return ",".join(clauses)
