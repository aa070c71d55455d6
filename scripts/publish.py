"""The steps of .github/workflows/index.yml."""

import json
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click

from anydocs.builder.build import Options, build
from anydocs.builder.previous import Previous
from anydocs.cli.common import Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import AnydocsError, ConfigError, ReleaseError
from anydocs.release.manifest import MODEL_ASSETS, NAME, Manifest
from anydocs.release.model import copy_model, download_model
from anydocs.settings import Settings
from anydocs.sources import load_sources

IDLE_DAYS = 45  # GitHub turns a public repository's schedules off after 60 days without activity
_FOLDER = click.Path(file_okay=False, path_type=Path)
_sources_option = click.option("--sources", type=_FOLDER, default="sources")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(cls=Command)
@_sources_option
def plan(sources: Path) -> None:
    """Print the job matrix, for $GITHUB_OUTPUT. A file that cannot be read gets a job too, which fails."""
    click.echo(f"ids={json.dumps(_ids(sources))}")


@main.command(cls=Command)
@click.argument("source_id")
@_sources_option
@click.option("--parts", type=_FOLDER, required=True)
@click.option("--previous", required=True, help="The latest release.")
def part(source_id: str, sources: Path, parts: Path, previous: str) -> None:
    """Build one source alone, into its own folder below `--parts`."""
    recipes, errors = load_sources(sources)
    if source_id not in recipes:
        raise errors.get(source_id) or ConfigError(f"There is no source {source_id!r} in {sources}.")
    with ProgressDisplay() as display:
        options = Options(parts / source_id, previous, publishable=False, complete=False)
        (report,) = build([recipes[source_id]], options, Settings.from_environ(), display)
    sys.exit(bool(report.error))


@main.command(cls=Command)
@_sources_option
@click.option("--parts", type=_FOLDER, required=True, help="Holds each job's build folder, named after its source.")
@click.option("--previous", required=True, help="The latest release.")
@click.option("--out", type=_FOLDER, required=True)
def release(sources: Path, parts: Path, previous: str, out: Path) -> None:
    """Merge the jobs' manifests, and publish a complete release if the set of file names has changed."""
    settings = Settings.from_environ()
    with closing(Previous(previous, settings)) as last:
        origins = {name: origin for name in _ids(sources) if (origin := _origin(name, parts, last, out, settings))}
        if load_sources(sources)[1]:  # a file that cannot be read may hold any id
            origins = dict.fromkeys(last.manifest.entries, last) | origins
        merged = Manifest({name: origin.manifest.entries[name] for name, origin in origins.items()})
        if not merged.entries:
            raise ReleaseError("No source was built, so there is nothing to publish.")
        if {asset.name for asset in merged.assets} == {asset.name for asset in last.manifest.assets}:
            click.echo("Nothing changed, so nothing is published.")
            return
        for name, origin in origins.items():
            origin.fetch_packed(merged.entries[name], out)
        if MODEL_ASSETS[0] in merged.assets and not copy_model(out, [settings.model_dir]):
            download_model(out, last.remote if MODEL_ASSETS[0] in last.manifest.assets else None)
    merged.write(out)
    changed = [name for name, entry in merged.entries.items() if entry != last.manifest.entries.get(name)]
    tag = datetime.now(UTC).strftime("index-%Y-%m-%d-%H%M%S")
    # A new tag each time: it stays a draft until every file is up, and works where releases are immutable.
    uploads = [str(out / name) for name in (*(asset.name for asset in merged.assets), NAME)]
    _run(
        "gh",
        "release",
        "create",
        tag,
        *uploads,
        "--latest",
        f"--title={tag}",
        f"--notes=Rebuilt: {', '.join(changed) or 'none'}",
    )
    click.echo(f"Published {tag}.")


@main.command("keep-alive", cls=Command)
def keep_alive() -> None:
    """Push an empty commit if the repository has been idle for long."""
    if time.time() - int(_run("git", "log", "-1", "--format=%ct")) > IDLE_DAYS * 86400:
        bot = ["-c", "user.name=github-actions[bot]", "-c", "user.email=github-actions[bot]@users.noreply.github.com"]
        _run("git", *bot, "commit", "--allow-empty", "--message=Keep the daily index build scheduled")
        _run("git", "push")


def _ids(folder: Path) -> list[str]:
    sources, errors = load_sources(folder)
    if not sources:
        raise ConfigError(f"There is no valid source YAML in {folder}.")
    return sorted({*sources, *errors})


def _origin(name: str, parts: Path, last: Previous, out: Path, settings: Settings) -> Previous | None:
    """The job's own build; or the last release, if the job left no sound file."""
    try:
        built = Previous(str(parts / name), settings)
        built.fetch_packed(built.manifest.entries[name], out)
    except (AnydocsError, OSError, KeyError):
        print(f"{name} was not built this time.", file=sys.stderr)
        return last if name in last.manifest.entries else None
    return built


def _run(*command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise ReleaseError(f"`{' '.join(command[:3])}` ended with status {done.returncode}.")
    return done.stdout


if __name__ == "__main__":
    main()
