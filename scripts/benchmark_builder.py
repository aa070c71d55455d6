"""The benchmark's corpora, and the time and memory that building them takes."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from anydocs import files
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import dump_source, load_sources, make_source
from anydocs.cli.common import Command
from anydocs.errors import IngestError
from anydocs.index.reader import Index
from anydocs.release.manifest import Manifest


@click.command(cls=Command)
@click.argument("sources", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--small", required=True, metavar="ID", help="The source that stands for a small one.")
@click.option("--scale", default=10, show_default=True)
@click.option("--embed-all", is_flag=True, help="Embed the copies too, which takes `scale` times as long.")
def build(sources: Path, work: Path, small: str, scale: int, embed_all: bool) -> None:
    """Build small, sites, largest (its pages as files), many (copies of the sites) and large (copies in one source)."""
    recipes = load_sources(sources)[0]
    click.echo(f"{'corpus':<9}{'pages':>8}{'build':>16}{'seconds':>9}{'peak MB':>9}")
    _measure(work, "small", [recipes[small]])
    _measure(work, "sites", list(recipes.values()))
    sites = Manifest.read(work / "sites")
    largest = max(sites.entries.values(), key=lambda entry: entry.summary.pages)
    copies = {f"{name}-{n}" if n else name: name for name in recipes for n in range(scale)}
    many = [recipes[name].model_copy(update={"id": copy, "title": copy}) for copy, name in copies.items()]
    _measure(work, "many", many, seeds=None if embed_all else copies)
    for corpus, count in (("largest", 1), ("large", scale)):
        with closing(Index(work / "sites" / largest.index.name, largest.label)) as index:
            source = _exported(index, work / f"{corpus}-pages", count, distinct=embed_all)
        _measure(work, corpus, [source], seeds=None if embed_all else {source.id: source.id})


def _measure(work: Path, corpus: str, sources: list[Source], *, seeds: Mapping[str, str] | None = None) -> None:
    """With `seeds`, each source starts from the vectors of the site that it copies."""
    recipes, out, words = work / f"{corpus}-sources", work / corpus, work / f"{corpus}-words"
    for folder in (recipes, out, words):
        shutil.rmtree(folder, ignore_errors=True)
    for source in sources:
        files.write_text(recipes / f"{source.id}.yaml", dump_source(source))
    if seeds:
        _seed(work / "sites", out, seeds)
    runs = {
        "words only": (words, ["--no-vectors"]),
        "vectors reused" if seeds else "first": (out, []),
        "unchanged": (out, []),
    }
    for name, (folder, options) in runs.items():
        started = time.perf_counter()
        command = [
            sys.executable,
            "-m",
            "anydocs.cli.build",
            f"--sources={recipes}",
            f"--out={folder}",
            "--json",
            *options,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise IngestError(f"The build failed. Run it to see why: {' '.join(command)}")
        pages = sum(entry.summary.pages for entry in Manifest.read(folder).entries.values())
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        click.echo(f"{corpus:<9}{pages:>8}{name:>16}{time.perf_counter() - started:>9.1f}{megabytes:>9.0f}")
    shutil.rmtree(words)


def _seed(origin: Path, out: Path, seeds: Mapping[str, str]) -> None:
    entries, seeded = Manifest.read(origin).entries, Manifest()
    out.mkdir(parents=True)
    for copy, name in seeds.items():
        old = entries[name]
        file_name = copy + old.index.name.removeprefix(name)
        entry = replace(
            old,
            label=replace(old.label, id=copy),
            summary=replace(old.summary, digest=""),  # or the copy would count as unchanged, and not be indexed
            index=old.index._replace(name=file_name),
            packed=old.packed._replace(name=f"{file_name}.zst"),
            recipe="",
        )
        shutil.copyfile(origin / old.packed.name, out / entry.packed.name)
        seeded.entries[copy] = entry
    seeded.write(out)


def _exported(index: Index, folder: Path, copies: int, *, distinct: bool) -> Source:
    shutil.rmtree(folder, ignore_errors=True)
    for page in index.load_pages():
        for n in range(copies):
            file = folder / (f"copy-{n}" if n else "") / f"{page.path}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            text = (
                page.text.replace("\n", f" {n}\n", 1) if distinct else page.text
            )  # a passage's vector covers its title
            file.write_text(text, encoding="utf-8")
    return make_source({"id": index.label.id, "strategy": "folder", "entry": str(folder.absolute())}, where=str(folder))
