"""Makes small projects with the real package managers, and compares what anydocs reads with what each one lists.

    uv run scripts/check_locks.py [--berry PATH] [CASE...]

It needs your registries, and uv, poetry, pdm, pipenv, pip, npm, pnpm, yarn (version 1) and bun on PATH. `--berry` is
the `yarn` of the npm package @yarnpkg/cli-dist. No install script runs. A tool that is missing counts as a failure.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from anydocs.packages.project import read_project

TIMEOUT_SECONDS = 180
REQUIRED = ["Flask==2.2.5", "httpx[socks]>=0.27,<0.28", "typing_extensions"]
FOR_DEVELOPMENT = "iniconfig<2"
PYTHON_DIRECT = {"flask", "httpx", "typing-extensions", "iniconfig"}
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
PYPROJECT = f"""[project]
name = "app"
version = "1.0"
requires-python = "=={PYTHON}.*"
dependencies = {json.dumps(REQUIRED)}
[dependency-groups]
dev = ["{FOR_DEVELOPMENT}"]
"""
# An alias, a scope, a peer, and `ms` at four versions.
ROOT = {"debug": "4.3.4", "ms": "~2.0.0", "old-ms": "npm:ms@^1.0.0", "use-sync-external-store": "1.2.0", "react": "^18"}
ROOT_DEVELOPMENT = {"@types/ms": "^0.7.0"}
MEMBER = {"ms": "^2.1.3", "zod": "~3.22.0"}


@dataclass
class Listing:
    """Each a set of `name@version`."""

    everything: set[str]
    direct: set[str]
    is_installed: bool = False


def run(folder: Path, *command: str, **variables: str) -> str:
    environ = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | variables
    done = subprocess.run(
        command, cwd=folder, env=environ, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS, check=False
    )
    if done.returncode:
        raise OSError(f"{' '.join(command)} failed: {(done.stderr + done.stdout)[-400:]}")
    return done.stdout


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def python_listing(text: str, direct: set[str] = PYTHON_DIRECT) -> Listing:
    pins = re.findall(r"^([\w.-]+)(?:\[.*?\])?(?:==|[ (!)]+)(\d[\w.]*)", text, re.M)
    everything = {f"{canonicalize_name(name)}@{version}" for name, version in pins}
    return Listing(everything, {pin for pin in everything if pin.partition("@")[0] in direct})


def uv(folder: Path) -> Listing:
    write(folder / "pyproject.toml", PYPROJECT + '[tool.uv.workspace]\nmembers = ["libs/*"]\n')
    write(folder / "libs/a/pyproject.toml", '[project]\nname = "a"\nversion = "1"\ndependencies = ["six"]\n')
    run(folder, "uv", "sync", "--all-packages", "--no-install-workspace", "--no-build")
    exported = run(folder, "uv", "export", "--frozen", "--all-packages", "--no-emit-workspace")
    listing = python_listing(exported, PYTHON_DIRECT | {"six"})
    listing.is_installed = True
    return listing


def poetry(folder: Path) -> Listing:
    write(folder / "pyproject.toml", PYPROJECT + "[tool.poetry]\npackage-mode = false\n")
    run(folder, "poetry", "lock", POETRY_VIRTUALENVS_IN_PROJECT="true")
    everything = python_listing(run(folder, "poetry", "show", "--all", "--no-ansi")).everything
    return Listing(everything, python_listing(run(folder, "poetry", "show", "--top-level", "--no-ansi")).everything)


def pdm(folder: Path) -> Listing:
    write(folder / "pyproject.toml", PYPROJECT)
    run(folder, "pdm", "lock", PDM_CHECK_UPDATE="false")
    return python_listing(run(folder, "pdm", "export", "--no-hashes", PDM_CHECK_UPDATE="false"))


def pipenv(folder: Path) -> Listing:
    packages = 'Flask = "==2.2.5"\nhttpx = {version = "<0.28", extras = ["socks"]}\ntyping_extensions = "*"'
    write(folder / "Pipfile", f'[packages]\n{packages}\n[dev-packages]\niniconfig = "<2"\n')
    run(folder, "pipenv", "lock", "--dev", PIPENV_VENV_IN_PROJECT="1")
    return python_listing(run(folder, "pipenv", "requirements", "--dev"))


def pip_listing(folder: Path, *wanted: str) -> Listing:
    options = ("--quiet", "--dry-run", "--ignore-installed", "--only-binary=:all:", "--report=-")
    report = json.loads(run(folder, "pip", "install", *options, *wanted))
    return python_listing("\n".join("{name}=={version}".format_map(one["metadata"]) for one in report["install"]))


def pip_lock(folder: Path) -> Listing:
    write(folder / "pyproject.toml", PYPROJECT)
    run(folder, "pip", "lock", "--only-binary=:all:", *REQUIRED, FOR_DEVELOPMENT)
    return pip_listing(folder, *REQUIRED, FOR_DEVELOPMENT)


def requirements(folder: Path) -> Listing:
    write(folder / "wanted", "\n".join([*REQUIRED, FOR_DEVELOPMENT]))
    run(folder, "uv", "pip", "compile", "wanted", "--no-build", "--generate-hashes", "-o", "requirements.txt")
    return pip_listing(folder, "-r", "requirements.txt")


def make_npm_project(folder: Path, *, workspace: bool = True) -> None:
    root = {"name": "app", "version": "1.0.0", "private": True, "dependencies": ROOT}
    root["devDependencies"] = ROOT_DEVELOPMENT
    if workspace:
        root["workspaces"] = ["libs/*"]
        write(folder / "libs/a/package.json", json.dumps({"name": "a", "version": "1.0.0", "dependencies": MEMBER}))
    write(folder / "package.json", json.dumps(root))


def npm_listing(folder: Path, listed: set[str]) -> Listing:
    """The direct versions are those that Node loads. Some tools list an alias under its own name."""
    script = (
        "for (const n of process.argv.slice(1)) {p = require(n + '/package.json'); console.log(p.name+'@'+p.version)}"
    )
    direct = run(folder, "node", "-e", script, *ROOT, *ROOT_DEVELOPMENT).split()
    if (folder / "libs/a").exists():
        direct += run(folder / "libs/a", "node", "-e", script, *MEMBER).split()
    everything = {pin.removeprefix("old-") for pin in listed if not pin.startswith(("a@", "app@"))}
    return Listing(everything, set(direct), is_installed=True)


def in_tree(node: Any) -> Iterator[str]:
    for group in ("dependencies", "devDependencies"):
        for name, child in node.get(group, {}).items():
            yield f"{name}@{child['version']}"
            yield from in_tree(child)


def npm(lock_format: int, folder: Path) -> Listing:
    make_npm_project(folder, workspace=lock_format > 1)
    run(folder, "npm", "install", "--ignore-scripts", "--no-audit", f"--lockfile-version={lock_format}")
    return npm_listing(folder, set(in_tree(json.loads(run(folder, "npm", "ls", "--all", "--json")))))


def pnpm(folder: Path) -> Listing:
    make_npm_project(folder)
    write(folder / "pnpm-workspace.yaml", "packages:\n  - libs/*\n")
    run(folder, "pnpm", "install", "--ignore-scripts")
    members = json.loads(run(folder, "pnpm", "list", "--recursive", "--json", "--depth=20"))
    return npm_listing(folder, {pin for member in members for pin in in_tree(member)})


def npm_registry(folder: Path) -> str:
    return run(folder.parent, "npm", "config", "get", "registry").strip()


def yarn(folder: Path) -> Listing:
    make_npm_project(folder)
    run(folder, "yarn", "install", "--ignore-scripts", YARN_REGISTRY=npm_registry(folder))
    # Under each package it also lists the ranges that the package asks for.
    return npm_listing(folder, set(re.findall(r"─ (\S+@\d\S+)", run(folder, "yarn", "list", "--offline"))))


def berry(program: str, folder: Path) -> Listing:
    make_npm_project(folder)
    write(folder / "yarn.lock", "")
    settings = "nodeLinker: node-modules\nenableScripts: false\nenableTelemetry: false\nenableImmutableInstalls: false"
    write(folder / ".yarnrc.yml", settings)
    run(folder, program, "install", YARN_NPM_REGISTRY_SERVER=npm_registry(folder).rstrip("/"))
    lines = run(folder, program, "info", "--all", "--recursive", "--name-only", "--json").splitlines()
    return npm_listing(folder, {json.loads(line).replace("@npm:", "@") for line in lines})


def bun(folder: Path) -> Listing:
    make_npm_project(folder)
    run(folder, "bun", "install", "--ignore-scripts", "--linker=hoisted", DO_NOT_TRACK="1")
    return npm_listing(folder, set(re.findall(r"─ (\S+@\S+)", run(folder, "bun", "pm", "ls", "--all"))))


def compare(name: str, folder: Path, listing: Listing) -> bool:
    project = read_project(folder, {"PATH": os.environ["PATH"]})
    published = [one for one in project.dependencies if one.provenance == "registry"]
    everything = {f"{one.package.name}@{one.package.version}" for one in published if one.basis == "locked"}
    direct = {f"{one.package.name}@{one.package.version}" for one in published if one.direct}
    faults = [*project.problems, *sorted(everything ^ listing.everything)]
    faults += [f"direct {pin}" for pin in sorted(direct ^ listing.direct)]
    if listing.is_installed:
        faults += [f"no copy of {one.package}" for one in published if one.direct and not one.installed]
    same = f"{len(everything & listing.everything)}/{len(listing.everything)}"
    print(f"| {name} | {same} | {len(direct & listing.direct)}/{len(listing.direct)} | {', '.join(faults) or 'none'} |")
    return bool(listing.direct) and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--berry", default="yarn-berry")
    parser.add_argument("--keep", type=Path, help="make the projects in this new folder, and leave them there")
    options = parser.parse_args()
    cases: dict[str, Callable[[Path], Listing]] = {
        case.__name__: case for case in (uv, poetry, pdm, pipenv, pip_lock, requirements, pnpm, yarn, bun)
    }
    cases |= {f"npm{number}": partial(npm, number) for number in (1, 2, 3)} | {"berry": partial(berry, options.berry)}
    if unknown := set(options.cases) - set(cases):
        parser.error(f"no case is named {', '.join(unknown)}; there are {', '.join(cases)}")
    print("| Tool | Same versions | Same direct ones | Differences |\n|---|---|---|---|")
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.cases or cases:
            folder = (options.keep or Path(scratch)) / name
            folder.mkdir(parents=True)
            try:
                passed &= compare(name, folder, cases[name](folder))
            except (OSError, subprocess.TimeoutExpired) as error:
                print(f"| {name} | | | not run: {' '.join(str(error).split())} |")
                passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
