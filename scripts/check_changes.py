"""Compares the removals that anydocs reports for an upgrade with those that Python or the TypeScript compiler sees.

    python scripts/check_changes.py [pypi:flask@2.2.5..3.1.3 npm:zod@3.22.4..4.1.12] [--show 20] [--keep FOLDER]

This installs both versions in scratch folders and RUNS THE PYTHON PACKAGES' CODE, which anydocs itself never does.

oracle_python.py and npm_oracle.py say which names of the older version are public. One is removed if the newer
version cannot reach it. A Python parameter is removed if no parameter has its name and there is no `**kwargs`; a
TypeScript one, if the longest signature ends before it and has no rest parameter. A removal is reported if a change
of kind `removed` or `moved` names it or what holds it, be that change marked internal or not. Such a change is true
if the oracle sees its subject in the older version and not in the newer. It is not judged if the oracle sees it in
neither.
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import npm_oracle
import oracle_python
from oracle_python import Names

from anydocs.catalog.symbol import Api
from anydocs.changes.compare import compare_apis
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.packages.api import python, typescript

UPGRADES = (
    "pypi:httpx@0.27.2..0.28.1",
    "pypi:flask@2.2.5..3.1.3",
    "pypi:pydantic@1.10.13..2.9.2",
    "pypi:sqlalchemy@1.4.54..2.0.36",
    "pypi:marshmallow@3.21.3..4.0.0",
    "pypi:click@7.1.2..8.1.7",
    "pypi:urllib3@1.26.18..2.2.3",
    "npm:zod@3.22.4..4.1.12",
    "npm:commander@8.3.0..12.1.0",
    "npm:yup@0.32.11..1.4.0",
)
_SCRIPTS = Path(__file__).resolve().parent


@dataclass
class PythonRelease:
    name: str
    version: str
    folder: Path

    def read(self) -> Api:
        site = oracle_python.install(f"{self.name}=={self.version}", self.folder, sys.executable)
        installed = [oracle_python.open_distribution(found, site) for found in metadata.distributions(path=[str(site)])]
        contents = next(found for found in installed if found.package.name == self.name)
        oracle_python.imported_names(self.folder, contents)
        return python.read_api(contents, lambda top: next((one for one in installed if top in one.import_names), None))

    def ask(self, names: list[str]) -> Names:
        program = self.folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        command: list[str | Path] = [program, "-E", _SCRIPTS / "check_changes_probe.py", self.folder / "answer.json"]
        subprocess.run(command, input=json.dumps(names).encode(), cwd=self.folder, capture_output=True, check=True)
        return _load(self.folder / "answer.json")

    @staticmethod
    def lost(old: list[str], new: list[str]) -> list[str]:
        if any(name.startswith("**") for name in new):
            return []
        return [name for name in old if name not in new and not name.startswith(("*", "_"))]


@dataclass
class NpmRelease:
    name: str
    version: str
    folder: Path

    def read(self) -> Api:
        wanted = ["typescript@5", f"{self.name}@{self.version}"]
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", self.folder, *wanted], check=True)
        (self.folder / "names.json").write_bytes(self._oracle())
        contents = npm_oracle.installed(self.folder, self.name)
        assert contents is not None
        return typescript.read_api(contents, lambda name: npm_oracle.installed(self.folder, name))

    def ask(self, names: list[str]) -> Names:
        answer: Names = json.loads(self._oracle("--ask", given=json.dumps(names)))
        return answer

    def _oracle(self, *options: str, given: str = "") -> bytes:
        command = ["node", str(_SCRIPTS / "npm_oracle.cjs"), str(self.folder), self.name, *options]
        return subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, check=True).stdout

    @staticmethod
    def lost(old: list[str], new: list[str]) -> list[str]:
        if any(name.startswith("...") for name in new):
            return []
        return [name for name in old if name not in new][-(len(old) - len(new)) :] if len(old) > len(new) else []


Release = PythonRelease | NpmRelease


def _load(path: Path) -> Names:
    names: Names = json.loads(path.read_text(encoding="utf-8"))
    return names


def api_of(release: Release) -> Api:
    kept = release.folder / "api.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(release.read()))
    api: Api = pickle.loads(kept.read_bytes())
    return api


def answers(release: Release, names: set[str]) -> Names:
    """Each name is asked about once, and kept with the release."""
    kept = release.folder / "asked.pickle"
    asked, found = pickle.loads(kept.read_bytes()) if kept.exists() else (set(), {})
    if names - asked:
        found |= release.ask(sorted(names - asked))
        kept.write_bytes(pickle.dumps((asked | names, found)))
    return dict(found)


def subject(name: str, parameter: str) -> str:
    return f"{name}({parameter})" if parameter else name


def is_reported(removal: str, reported: set[str]) -> bool:
    holder = removal.partition("(")[0] if "(" in removal else removal.rpartition(".")[0]
    return removal in reported or (bool(holder) and is_reported(holder, reported))


def removals(release: Release, before: Names, after: Names) -> set[str]:
    gone = {name for name in before if name not in after}
    for name, old in before.items():
        if old is not None and (new := after.get(name)) is not None:
            gone.update(subject(name, parameter) for parameter in release.lost(old, new))
    return gone


def can_be_judged(change: ApiChange, before: Names, after: Names) -> bool:
    if change.parameter:
        return before.get(change.name) is not None and after.get(change.name) is not None
    return change.name in before or change.name in after


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})" if whole else "none"


def check(upgrade: str, scratch: Path, shown: int) -> None:
    ecosystem, _, rest = upgrade.partition(":")
    name, _, versions = rest.rpartition("@")
    kind = PythonRelease if ecosystem == "pypi" else NpmRelease
    old, new = (kind(name, version, scratch / f"{ecosystem}-{name}-{version}") for version in versions.split(".."))
    old_api, new_api = api_of(old), api_of(new)
    start = time.process_time()
    changes = compare_apis(old_api.symbols, new_api.symbols, old_api.language)
    milliseconds = (time.process_time() - start) * 1000
    claims = [change for change in changes if change.kind in (ChangeKind.REMOVED, ChangeKind.MOVED)]
    public = set(_load(old.folder / "names.json"))
    before, after = (answers(release, public | {claim.name for claim in claims}) for release in (old, new))
    gone = removals(old, before, after)
    expected = sorted(removal for removal in gone if removal.partition("(")[0] in public)
    reported = {subject(name, claim.parameter) for claim in claims for name in (claim.name, *claim.other_names)}
    missed = [removal for removal in expected if not is_reported(removal, reported)]
    judged = [subject(claim.name, claim.parameter) for claim in claims if can_be_judged(claim, before, after)]
    false = [claim for claim in judged if claim not in gone]
    found, true = share(len(expected) - len(missed), len(expected)), share(len(judged) - len(false), len(judged))
    print(f"| {upgrade} | {found} | {true} | {len(claims) - len(judged)} | {milliseconds:.0f} |", flush=True)
    for label, faults in (("missed", missed), ("false", false)):
        for fault in faults[:: len(faults) // shown + 1] if shown else ():
            print(f"    {label} {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upgrades", nargs="*", default=UPGRADES, metavar="ECOSYSTEM:NAME@OLD..NEW")
    parser.add_argument("--show", type=int, default=0, help="how many faults of each kind to list")
    parser.add_argument("--keep", type=Path, help="a folder that keeps what was installed and read for the next run")
    options = parser.parse_args()
    print("| Upgrade | Removals reported | Reports true | Not judged | ms |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for upgrade in options.upgrades:
            check(upgrade, (options.keep or Path(scratch)).resolve(), options.show)


if __name__ == "__main__":
    main()
