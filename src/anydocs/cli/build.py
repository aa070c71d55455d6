"""anydocs-build"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from anydocs.builder.build import Options, build
from anydocs.builder.report import Report
from anydocs.catalog.spec_files import load_sources
from anydocs.cli.common import HELP_OPTIONS, Command
from anydocs.cli.progress import ProgressDisplay
from anydocs.errors import ConfigError
from anydocs.settings import Settings, checkout_root, packaged

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command, context_settings=HELP_OPTIONS)
@click.option(
    "--sources", "folder", type=_FOLDER, help="Folder of source YAML.  [default: ./sources, else the catalogue]"
)
@click.option("--out", type=_FOLDER, help="Folder to build into.  [default: build]")
@click.option("--only", multiple=True, metavar="ID", help="Build this source and keep the others. Repeatable.")
@click.option("--previous", default="", metavar="DIR_OR_URL", help="The build to start from.  [default: --out]")
@click.option("--no-vectors", is_flag=True, help="Index words only, without the model.")
@click.option("--force", is_flag=True, help="Fetch and embed everything again.")
@click.option("--local", is_flag=True, help="For this machine only: leave the model in the cache.")
@click.option("--json", "as_json", is_flag=True, help="Print the summaries as JSON.")
@click.version_option(package_name="anydocs")
def main(
    folder: Path | None,
    out: Path | None,
    only: tuple[str, ...],
    previous: str,
    no_vectors: bool,
    force: bool,
    local: bool,
    as_json: bool,
) -> None:
    """Read documentation sites and index them into a folder that is a complete release.

    \b
    Examples:
      anydocs-build --only claude-code
      anydocs-build --sources my-sources --out site --previous https://docs.example/index/
    """
    here = Path("sources").is_dir() or folder is not None
    out = out or (Path() if here else checkout_root() or Path()) / "build"
    folder = folder or (Path("sources") if here else packaged("sources"))
    sources, errors = load_sources(folder)
    known = [*sources, *errors]
    if not known:
        raise ConfigError(f"There is no source YAML in {folder}.")
    if unknown := [name for name in only if name not in known]:
        raise ConfigError(f"There is no source {unknown[0]!r} in {folder}. Its sources are {', '.join(known)}.")
    reports = [Report(name, error=str(e).rstrip(".")) for name, e in errors.items() if not only or name in only]
    with ProgressDisplay(quiet=as_json) as display:
        for report in reports:
            display.finished(report)
        if wanted := [source for name, source in sources.items() if not only or name in only]:
            options = Options(out, previous, vectors=not no_vectors, force=force, publishable=not local)
            # A file that cannot be read may hold any id, so then nothing is dropped.
            reports += build(wanted, options, Settings.from_environ(), display, keep=None if only or errors else known)
    if as_json:
        click.echo(json.dumps([asdict(r) | {"entry": r.entry and r.entry.to_json()} for r in reports], indent=1))
    sys.exit(any(report.error for report in reports))


if __name__ == "__main__":
    main()
