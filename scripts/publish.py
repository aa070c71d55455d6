"""The steps of .github/workflows/index.yml."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import click

from anydocs.builder.build import Options, build
from anydocs.builder.previous import Previous
from anydocs.catalog.spec import Source, is_web_url
from anydocs.catalog.spec_files import load_sources
from anydocs.cli.common import Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import AnydocsError, ConfigError, ReleaseError
from anydocs.index.summary import FORMAT
from anydocs.net.url_secrets import VARIABLE
from anydocs.release.github import INDEX_TAG_PREFIX
from anydocs.release.manifest import NAME, Manifest, PackedEntry, history_name
from anydocs.release.packing import verify
from anydocs.settings import Settings
from anydocs.store.model import get_model

IDLE_DAYS = 45  # GitHub turns a public repository's schedules off after 60 days without activity
_SECONDS_A_DAY = 24 * 60 * 60
_FOLDER = click.Path(file_okay=False, path_type=Path)
_sources_option = click.option("--sources", type=_FOLDER, default="sources")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(cls=Command)
@_sources_option
def plan(sources: Path) -> None:
    """Print the job matrix, for $GITHUB_OUTPUT. A file that cannot be read gets a job too, which fails."""
    recipes, errors = _load(sources)
    click.echo(f"ids={json.dumps(sorted({*recipes, *errors}))}")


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
    """Merge the jobs' manifests, and publish a complete release if an index or a label has changed."""
    settings = Settings.from_environ()
    recipes, errors = _load(sources)
    refusals = _refusals(recipes.values())
    for refusal in refusals.values():
        click.echo(refusal, err=True)
    with closing(Previous(previous, settings)) as last:
        entries = {}
        names = [name for name in sorted(recipes) if name not in refusals]
        for name in names:
            if entry := _built_entry(name, parts, out, settings):
                entries[name] = entry
        if errors:  # a file that cannot be read may hold any id
            names += [name for name in (*last.manifest.entries, *last.manifest.histories) if name not in refusals]
        carried = [name for name in last.manifest.entries if name in names and name not in entries]
        for name in carried:
            entries[name] = _converted(last, name, out)
        merged = Manifest(entries)
        if not merged.entries:
            raise ReleaseError("No source was built, so there is nothing to publish.")
        was, now = _fingerprints(last.manifest), _fingerprints(merged)
        if now == was:
            click.echo("Nothing changed, so nothing is published.")
            if last.remote and last.remote.stand_in:  # so that clients need not spend API requests to find it
                _run("gh", "release", "edit", last.remote.stand_in.tag, "--latest")
            return
        for name in carried:
            last.fetch_packed(merged.entries[name], out)
        for name in last.manifest.histories.keys() & names:
            if name in carried or not (out / history_name(name)).is_file():
                last.fetch_history(name, out)
        merged.list_histories(out)
        if merged.has_model:
            last_with_model = last.remote if last.manifest.has_model else None
            get_model(settings, out, nearby=filter(None, [last.folder]), release=last_with_model)
    merged.write(out)
    changed = [name for name in now if now[name] != was.get(name)]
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
    if time.time() - int(_run("git", "log", "-1", "--format=%ct")) > IDLE_DAYS * _SECONDS_A_DAY:
        bot = ["-c", "user.name=github-actions[bot]", "-c", "user.email=github-actions[bot]@users.noreply.github.com"]
        _run("git", *bot, "commit", "--allow-empty", "--message=Keep the daily index build scheduled")
        _run("git", "push")


def _load(folder: Path) -> tuple[dict[str, Source], dict[str, ConfigError]]:
    sources, errors = load_sources(folder)
    if not sources:
        raise ConfigError(f"There is no valid source YAML in {folder}.")
    return sources, errors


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
    if source.request_headers:
        return "private headers"
    if variable := VARIABLE.search(source.model_dump_json()):
        return f"the variable {variable[1]}"
    if source.implied_credentials:
        return source.implied_credentials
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


def _built_entry(name: str, parts: Path, out: Path, settings: Settings) -> PackedEntry | None:
    """Puts the job's packed file and history into `out`. None if the job left no sound one."""
    try:
        built = Previous(str(parts / name), settings)
        built.fetch_packed(built.manifest.entries[name], out)
        if history := built.manifest.histories.get(name):
            verify(parts / name / history.name, history)
            built.fetch_history(name, out)
    except (AnydocsError, OSError, KeyError):
        print(f"{name} was not built this time.", file=sys.stderr)
        return None
    return built.manifest.entries[name]


def _converted(last: Previous, name: str, out: Path) -> PackedEntry:
    """The last release's entry, in today's format if it can be had. Clients can convert an earlier one too."""
    entry = last.manifest.entries[name]
    if entry.summary.format == FORMAT:
        return entry
    try:
        with ProgressDisplay() as display:
            return last.restore(entry, out, display)
    except (AnydocsError, OSError) as error:
        print(f"{name} stays in format {entry.summary.format}: {error}", file=sys.stderr)
        return entry


def _fingerprints(manifest: Manifest) -> dict[str, str]:
    return {name: entry.fingerprint for name, entry in manifest.entries.items()}


def _run(*command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise ReleaseError(f"`{' '.join(command[:3])}` ended with status {done.returncode}.")
    return done.stdout


if __name__ == "__main__":
    main()
