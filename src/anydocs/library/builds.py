"""Running the builder from a server: always in a subprocess, so that its memory and its faults stay there."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from anydocs import embedding
from anydocs.errors import IngestError
from anydocs.settings import Settings


def run_builder(
    settings: Settings, sources: Path, out: Path, names: Iterable[str], *, vectors: bool, force: bool = False
) -> list[dict[str, Any]]:
    """Each source's report. Raises IngestError if the builder could not run at all."""
    options = [f"--sources={sources}", f"--out={out}", *(f"--only={name}" for name in names)]
    flags = ["--local", "--json", *["--no-vectors"] * (not vectors), *["--force"] * force]
    # -P: the working directory is the user's project, and nothing may be imported from it.
    command = [sys.executable, "-P", "-m", "anydocs.cli.build", *options, *flags]
    done = subprocess.run(command, env=settings.environ or None, stdin=subprocess.DEVNULL, capture_output=True)
    try:
        reports: list[dict[str, Any]] = json.loads(done.stdout)
    except ValueError as error:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
        raise IngestError(cause or f"The builder ended with status {done.returncode}.") from error
    return reports


def can_embed(settings: Settings) -> bool:
    """Whether the model is here, or may be fetched."""
    return embedding.available() and (embedding.has_model(settings.model_dir) or not settings.offline)


def failures(reports: list[dict[str, Any]]) -> list[str]:
    return [f"{report['id']} could not be built: {report['error']}." for report in reports if report["error"]]
