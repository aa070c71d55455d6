"""The steps of .github/workflows/index.yml."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import click
from anydocs.release.model import copy_model, download_model

from anydocs.builder.build import Options, build
from anydocs.builder.previous import Previous
from anydocs.catalog.spec import Source, is_web_url, load_sources
from anydocs.cli.common import Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import AnydocsError, ConfigError, ReleaseError
from anydocs.release.github import INDEX_TAG_PREFIX
from anydocs.release.manifest import MODEL_ASSETS, NAME, Manifest
from anydocs.settings import Settings
from anydocs.url_secrets import VARIABLE

IDLE_DAYS = 45  # GitHub turns a public repository's schedules off after 60 days without activity
_SSH_REMOTE = re.compile(r"(?:git\+)?ssh(?:\+git)?://|[^/\\:]{2,}:(?!//)", re.I)  # a URL, or [user@]host:path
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
    # Checked before the build, since a public repository's logs and artifacts are public too.
    if refusal := _refusals([recipes[source_id]]).get(source_id):
        raise ConfigError(refusal)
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
    recipes, errors = load_sources(sources)
    refusals = _refusals(recipes.values())
    for refusal in refusals.values():
        click.echo(refusal, err=True)
    with closing(Previous(previous, settings)) as last:
        allowed = [name for name in _ids(sources) if name in recipes and name not in refusals]
        origins = {name: origin for name in allowed if (origin := _origin(name, parts, last, out, settings))}
        if errors:  # a file that cannot be read may hold any id
            origins = {name: last for name in last.manifest.entries if name not in refusals} | origins
        merged = Manifest({name: origin.manifest.entries[name] for name, origin in origins.items()})
        if not merged.entries:
            raise ReleaseError("No source was built, so there is nothing to publish.")
        if {asset.name for asset in merged.assets} == {asset.name for asset in last.manifest.assets}:
            click.echo("Nothing changed, so nothing is published.")
            if last.remote and last.remote.stand_in:  # so that clients need not spend API requests to find it
                _run("gh", "release", "edit", last.remote.stand_in.tag, "--latest")
            return
        for name, origin in origins.items():
            origin.fetch_packed(merged.entries[name], out)
        if MODEL_ASSETS[0] in merged.assets and not copy_model(out, [settings.model_dir]):
            download_model(out, last.remote if MODEL_ASSETS[0] in last.manifest.assets else None)
    merged.write(out)
    changed = [name for name, entry in merged.entries.items() if entry != last.manifest.entries.get(name)]
    tag = datetime.now(UTC).strftime(f"{INDEX_TAG_PREFIX}%Y-%m-%d-%H%M%S")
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


def _refusals(sources: Iterable[Source]) -> dict[str, str]:
    """Why each source that needs credentials may not be published here. Raises ReleaseError if that is unknown."""
    credentials = {source.id: found for source in sources if (found := _credentials(source))}
    if not credentials or _repository_is_private():
        return {}
    return {
        name: f"{name} is not published: it is read with {found}, and this repository's releases are public. "
        "Move it to a private repository."
        for name, found in credentials.items()
    }


def _credentials(source: Source) -> str:
    """What lets the source read more than the public can; empty if nothing does."""
    if source.headers:
        return "private headers"
    if variable := VARIABLE.search(source.model_dump_json()):
        return f"the variable {variable[1]}"
    if source.strategy == "s3":
        return "a bucket's credentials"
    if source.strategy == "git" and _SSH_REMOTE.match(source.entry[0]):
        return "an SSH key"
    for url in filter(is_web_url, (*source.entry, source.base_url)):
        if urlsplit(url).query:  # a signed link cannot be told from a harmless one
            return "a URL whose query may hold a key"
    return ""


def _repository_is_private() -> bool:
    """Asks GitHub, since a copy of the answer in a file could outlive a change of visibility."""
    unknown = "A source needs credentials, and it is not known whether this repository is private"
    if not (repository := os.environ.get("GITHUB_REPOSITORY")):
        raise ReleaseError(f"{unknown}: GITHUB_REPOSITORY is not set.")
    try:
        answer = _run("gh", "api", f"repos/{repository}", "--jq", ".private").strip()
    except (ReleaseError, OSError) as error:
        raise ReleaseError(f"{unknown}: {error}") from error
    if answer not in ("true", "false"):
        raise ReleaseError(f"{unknown}: GitHub answered {answer!r}.")
    return answer == "true"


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
