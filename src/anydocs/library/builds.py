"""Running the builder: always in a subprocess, so that its memory and its faults stay there."""

import json
import subprocess
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from anydocs import embedding, files
from anydocs.errors import IngestError, ReleaseError
from anydocs.library.library import Library
from anydocs.library.stock import checkout_build
from anydocs.process import module_command
from anydocs.settings import Settings

if TYPE_CHECKING:
    from anydocs.release.remote import Progress

HOUR, DAY = 3600, 86400
ATTEMPT = "attempt.json"
_FIRST_REST_SECONDS = 900


class Built(NamedTuple):
    id: str
    error: str
    changes: tuple[int, int, int]  # new, changed and removed pages


def builder_command(sources: Path, out: Path, names: Iterable[str], *, vectors: bool, force: bool = False) -> list[str]:
    options = [f"--sources={sources}", f"--out={out}", *(f"--only={name}" for name in names)]
    flags = ["--local", *["--no-vectors"] * (not vectors), *["--force"] * force]
    return [*module_command("anydocs.cli.build"), *options, *flags]


def run_builder(settings: Settings, command: list[str]) -> list[Built]:
    """Raises IngestError if the builder could not run at all."""
    done = subprocess.run(
        [*command, "--json"], env=settings.environ or None, stdin=subprocess.DEVNULL, capture_output=True
    )
    try:
        reports = json.loads(done.stdout)
    except ValueError as error:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
        raise IngestError(cause or f"The builder ended with status {done.returncode}.") from error
    return [
        Built(r["id"], r["error"] and f"{r['id']} could not be built: {r['error']}.", tuple(r["changes"]))
        for r in reports
    ]


def build_unattended(library: Library, sources: Path, out: Path, names: list[str]) -> list[str]:
    """Words first, so that there is soon something to search, then vectors. Returns the errors, and rests on any."""
    from filelock import FileLock

    def run(ids: list[str], *, vectors: bool) -> list[str]:
        reports = run_builder(library.settings, builder_command(sources, out, ids, vectors=vectors)) if ids else []
        return [report.error for report in reports if report.error]

    def is_ready(name: str) -> bool:
        return library.stock().known[name].ready

    record = out / ATTEMPT
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".attempt.lock"):
        last = json.loads(record.read_bytes()) if record.is_file() else None
        failures = last["failures"] if last and last["names"] == names else 0
        if last and failures and files.age(record) < min(_FIRST_REST_SECONDS * 2 ** (failures - 1), DAY):
            return list(last["errors"])
        missing = [name for name in names if not is_ready(name)]
        if not missing and files.age(record) < HOUR:  # another server has just done it
            return []
        try:
            errors = run(missing, vectors=False)
            built = list(filter(is_ready, names))
            if built and ((vectors := provide_model(library)) or not missing):
                errors += run(built, vectors=vectors)
        except IngestError as error:
            errors = [str(error)]
        left = [name for name in names if not is_ready(name)] or names
        files.write_text(
            record, json.dumps({"names": left, "failures": (failures + 1) * bool(errors), "errors": errors})
        )
    return errors


def provide_model(library: Library, progress: "Progress | None" = None) -> bool:
    """Put the model in the cache, from a build, the release or its publisher. False means words only."""
    from anydocs.release.model import copy_model, download_model
    from anydocs.release.remote import Remote

    settings = library.settings
    if not embedding.available():
        return False
    if copy_model(settings.model_dir, filter(None, (settings.index, checkout_build()))):
        return True
    if settings.offline or settings.index:
        return False
    if library.release:
        with suppress(ReleaseError), closing(Remote(library.release.url, token=settings.github_token)) as remote:
            download_model(settings.model_dir, remote, progress)
    with suppress(ReleaseError):
        download_model(settings.model_dir, None, progress)
    return embedding.has_model(settings.model_dir)
