"""The checks behind `anydocs doctor`."""

import re
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from anydocs import embedding
from anydocs.api.library import Library
from anydocs.clients.coverage import NOTHING, coverage
from anydocs.clients.editor import Editor
from anydocs.clients.known import CLIENTS, command_of, dig
from anydocs.errors import AnydocsError, ConfigError, DamagedIndexError, ReleaseError
from anydocs.process import module_command
from anydocs.release.listing import find_listing
from anydocs.release.manifest import FormatError
from anydocs.release.remote import MissingError
from anydocs.settings import Settings, split_names
from anydocs.sync.commands import list_dependencies
from anydocs.sync.providers.build_folder import BuildFolderProvider
from anydocs.sync.providers.release import ReleaseProvider
from anydocs.sync.source import KnownSource

OK, WARNING, FAULT = "ok", "warn", "FAULT"
_RELEASE_SECONDS = 5
_HANDSHAKE_SECONDS = 30


class Finding(NamedTuple):
    state: str
    subject: str
    detail: str
    next_step: str = ""


def diagnose() -> Iterator[Finding]:
    yield Finding(OK, "anydocs", f"{version('anydocs')} on Python {sys.version.split()[0]}")
    yield _sqlite()
    try:
        library = Library(Settings.from_environ())
    except AnydocsError as error:
        yield Finding(FAULT, "settings", str(error), "Correct that variable, or unset it.")
        return
    yield Finding(
        OK, "folders", f"cache in {library.settings.cache_dir}; your sources in {library.settings.own_sources_dir}"
    )
    yield _release(library)
    for name, cause in library.registry.inventory().errors.items():
        yield Finding(FAULT, name, cause, f"Correct the file, or run `anydocs remove {name}`.")
    yield from _project(library)
    for source in library.scope().values():
        finding = _source(library, source)
        if not source.pin or (source.ready and finding.state != OK):  # the project's findings cover the rest
            yield finding
    yield _model(library)
    yield from _entries(Path.cwd(), library)
    yield anyio.run(_handshake, library)


def _sqlite() -> Finding:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("create virtual table t using fts5(text, tokenize = 'trigram')")
            db.execute("select * from json_each('[]')")
    except sqlite3.Error as error:
        step = "Use a Python with SQLite 3.34 or later: `uvx --managed-python …` fetches one."
        return Finding(FAULT, "SQLite", f"{sqlite3.sqlite_version} lacks a feature: {error}", step)
    return Finding(OK, "SQLite", f"{sqlite3.sqlite_version}, with FTS5")


def _release(library: Library) -> Finding:
    settings, release = library.settings, find_listing(library.settings)
    if settings.index:
        return Finding(OK, "release", f"none; ANYDOCS_INDEX is {settings.index}")
    if release is None:
        step = "Set ANYDOCS_RELEASE_URL, or install from a GitHub repository that publishes one."
        return Finding(
            WARNING, "release", "no URL is known, so the catalogue's sources are built on this machine", step
        )
    checked = f"last fetched {_ago(release.age())}" if release.manifest() else "never fetched"
    if settings.offline:
        return Finding(OK, "release", f"{release.url}, {checked}; not asked now, as ANYDOCS_OFFLINE is set")
    try:
        with closing(release.remote(timeout=_RELEASE_SECONDS)) as remote:
            manifest = remote.manifest()
    except ReleaseError as error:
        step = {
            MissingError: "Check ANYDOCS_RELEASE_URL; a private repository needs ANYDOCS_GITHUB_TOKEN.",
            FormatError: "Upgrade anydocs, or rebuild the release with this version.",
        }.get(type(error), "Check the network, HTTPS_PROXY and the system's certificates.")
        return Finding(WARNING, "release", f"{error} It was {checked}.", step)
    served = library.registry.inventory().scope.values()
    held = {s.id: s.pointer.fingerprint for s in served if s.pointer and s.key.origin == ReleaseProvider.origin}
    newer = [name for name, entry in manifest.entries.items() if name in held and held[name] != entry.fingerprint]
    if newer:
        return Finding(
            WARNING, "release", f"{release.url} has newer docs for {', '.join(newer)}", "Run `anydocs update`."
        )
    return Finding(OK, "release", f"{release.url} has {len(manifest.entries)} sources; {checked}")


def _project(library: Library) -> Iterator[Finding]:
    if (folder := library.registry.project.folder) is None:
        return
    list_dependencies(library.runner)
    inventory = library.registry.inventory()
    yield Finding(OK, "project", str(folder))
    for notice in inventory.notices:
        yield Finding(WARNING, "project", notice, "Correct that, or go on without it.")
    for kind, names in coverage(inventory).items():
        if kind == NOTHING:
            yield Finding(
                WARNING, "dependencies", f"{kind}: {names}", "Run `anydocs update`, which gets them or says why not."
            )
        else:
            yield Finding(OK, "dependencies", f"{kind}: {names}")


def _source(library: Library, source: KnownSource) -> Finding:
    name, origin = source.id, source.key.origin
    step = f"Run `anydocs update {name}`."
    if source.pointer is None or source.file is None:
        cause = "not downloaded yet" if origin == ReleaseProvider.origin else "not built yet"
        return Finding(FAULT, name, cause, ("Unset ANYDOCS_OFFLINE. " if library.settings.offline else "") + step)
    if origin == BuildFolderProvider.origin:
        step = f"Run `anydocs-build --only {name}`."
    try:
        if not source.pointer.entry.index.matches(source.file):
            return Finding(FAULT, name, f"{source.file} has been altered: it does not match its hash", step)
        library.snapshot().open_index(name)
    except (AnydocsError, OSError) as error:
        return Finding(FAULT, name, str(error), step)
    age = (datetime.now(UTC) - datetime.fromisoformat(source.label.changed_at)).total_seconds()
    kind = "words and vectors" if source.summary.vectors else "words only"
    title = library.registry.providers[origin].title
    return Finding(OK, name, f"{title}; {source.summary.pages:,} pages, {kind}, changed {_ago(age)}; {source.file}")


def _model(library: Library) -> Finding:
    if not embedding.available():
        return Finding(
            WARNING, "model", "onnxruntime is not installed, so search runs on words alone", "Use Python 3.11 to 3.14."
        )
    if not any(source.summary.vectors for source in library.scope().values()):
        return Finding(OK, "model", "not needed, as no source here has vectors")
    if (embedder := library.files.embedder()) is None:
        return Finding(FAULT, "model", "missing, so search runs on words alone", "Run `anydocs update`.")
    try:
        embedder.embed("a test")
    except DamagedIndexError as error:
        return Finding(FAULT, "model", str(error), "Run `anydocs update`, or build again.")
    return Finding(OK, "model", "all-MiniLM-L6-v2 loads and embeds")


def _entries(project: Path, library: Library) -> Iterator[Finding]:
    """Of this project's clients. Their commands are looked for, and never run."""
    for client in CLIENTS.values():
        name, step = client.config_file(project), f"Run `anydocs setup {client.name}`."
        try:
            config = Editor(project).config(name)
        except ConfigError as error:
            yield Finding(FAULT, client.name, str(error), "Correct the file.")
            continue
        entry = dig(config, client.entry_path(config))
        if not (command := command_of(entry)):
            continue
        scope = str(dig(entry, (client.environment_key,)).get("ANYDOCS_SOURCES", ""))
        unknown = [
            source
            for source in split_names(scope)
            if source not in library.registry.inventory().known and "$" not in source
        ]
        if not shutil.which(command[0]):
            yield Finding(FAULT, client.name, f"{name} runs {command[0]}, which is not on this machine", step)
        elif unknown:
            step = f"Add it with `anydocs add`, or leave it out with `anydocs setup {client.name} --sources`."
            yield Finding(FAULT, client.name, f"{name} names the unknown source {unknown[0]}", step)
        else:
            yield Finding(OK, client.name, f"{name} runs {command[0]}")


async def _handshake(library: Library) -> Finding:
    ready = [source for source in library.scope().values() if source.ready]
    environ = {**library.settings.environ, "ANYDOCS_OFFLINE": "1"}  # a check must not set off a download
    program, *arguments = module_command()
    server = StdioServerParameters(command=program, args=arguments, env=environ)
    started = time.perf_counter()
    try:
        query = library.snapshot().open_index(ready[0].id).page(0).title if ready else "install"
        with anyio.fail_after(_HANDSHAKE_SECONDS):
            async with Client(server) as client:
                tools = (await client.list_tools()).tools
                result = await client.call_tool(
                    "search_docs", {"query": query} | ({"source": ready[0].id} if ready else {})
                )
    except Exception as error:
        return Finding(
            FAULT, "server", f"no answer over stdio: {error!r}", "Run `anydocs` alone and read what it prints."
        )
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    hit = re.search(r"^[a-z][\w-]*/\S+", text, re.M)
    if result.is_error or not hit:
        return Finding(
            FAULT, "server", f"the handshake worked, but a search gave: {text[:300]}", "Mend the faults above."
        )
    return Finding(
        OK,
        "server",
        f"{len(tools)} tools listed, and a search found {hit[0]}, in {time.perf_counter() - started:.1f} s",
    )


def _ago(seconds: float) -> str:
    amount, unit = (
        (seconds / 86400, "days")
        if seconds > 172800
        else (seconds / 3600, "hours")
        if seconds > 7200
        else (seconds / 60, "minutes")
    )
    return f"{amount:.0f} {unit} ago"
