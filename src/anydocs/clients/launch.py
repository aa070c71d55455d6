"""The command that a client should run. It gets committed, so it must work on any machine."""

import re
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from anydocs.release.origin import installed_from, repository_url

# Left alone, uv takes the newest Python, for which onnxruntime and pystemmer may have no wheels.
PYTHONS = ">=3.11,<3.14"

_RUNNERS = (["uvx"], ["uv"], ["pipx"], ["poetry"], ["cmd", "/c"])
_RUNNER_VERBS = ("tool", "run")
_OPTIONS_WITH_A_VALUE = """--from --spec --python -p --with -w --with-editable --with-requirements --directory
--project --package --extra --group --index --index-url --default-index --env-file --cache-dir --excludes""".split()
_MACHINE_PATH = re.compile(r"(?:^|=)(?:[/~]\S\S|\\\\|[A-Za-z]:[\\/])|\bfile:")
_CREDENTIALS = re.compile(r"https?://[^/\s]*@")
_SCP_ADDRESS = re.compile(r"((?:[^/@:]+@)?[^/@:]{2,}):(?!//)/?(.+)")  # git@host:owner/name


def server_command(present: list[str]) -> list[str]:
    """What the entry should run, given what it runs now. A team's own choice of command or version stays."""
    match present:
        case ["uvx", "--from", package, "anydocs"] | ["uvx", "--python", _, "--from", package, "anydocs"] if (
            package.startswith("git+") and (url := _shared_url(package.removeprefix("git+")))
        ):
            return _uvx(url, present[2] if present[1] == "--python" and not is_machine_path(present[2]) else PYTHONS)
    if present and not any(is_machine_path(word) or _CREDENTIALS.search(word) for word in present):
        return present
    if url := _shared_url(repository_url() or ""):
        revision = installed_from().get("revision")
        return _uvx(f"{url}@{revision}" if revision else url, PYTHONS)
    return ["anydocs"]


def is_machine_path(word: str) -> bool:
    return _MACHINE_PATH.search(word) is not None


def runs_anydocs(command: list[str]) -> bool:
    """Whether the program that ends up running is our stdio server. Another program's arguments do not count."""
    if not command:
        return False
    program = PureWindowsPath(command[0]).name.lower().removesuffix(".exe")  # reads both kinds of slash
    words = [program, *command[1:]]
    if re.fullmatch(r"anydocs(?:(?:@|==).+)?", program):
        return words[1:] in ([], ["serve"])
    if re.fullmatch(r"python[\d.]*|py", program):
        rest = _after_options(words[1:])
        return "-m" in words[: len(words) - len(rest)] and runs_anydocs(rest)
    runner = next((runner for runner in _RUNNERS if words[: len(runner)] == runner), None)
    return runner is not None and runs_anydocs(_after_options(words[len(runner) :]))


def _after_options(words: list[str]) -> list[str]:
    position = 0
    while position < len(words) and (words[position].startswith("-") or words[position] in _RUNNER_VERBS):
        position += 2 if words[position] in _OPTIONS_WITH_A_VALUE else 1
    return words[position:]


def _uvx(url: str, pythons: str) -> list[str]:
    return ["uvx", "--python", pythons, "--from", f"git+{url}", "anydocs"]


def _shared_url(repository: str) -> str | None:
    """As uv wants it, and with nobody's name or password. None for a repository on this machine's disk."""
    if scp := _SCP_ADDRESS.fullmatch(repository):
        repository = f"ssh://{scp[1]}/{scp[2]}"
    try:
        url = urlsplit(repository)
    except ValueError:
        return None
    if url.scheme not in ("http", "https", "ssh") or not url.hostname:
        return None
    account = "git@" if url.scheme == "ssh" and url.username == "git" else ""  # the one that everybody shares
    return url._replace(netloc=account + url.netloc.rpartition("@")[2], query="").geturl()
