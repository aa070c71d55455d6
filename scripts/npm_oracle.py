"""Compares the API that anydocs reads from npm packages with what the TypeScript compiler reports.

    npm install --ignore-scripts --prefix PROJECT typescript@5 zod axios
    uv run python scripts/npm_oracle.py PROJECT zod axios

Public are the exports of the main entry and of each subpath that `exports` spells out, the exports of their
namespaces, and one level of members of each, inherited ones too. Left out are names that start with `_`, private and
protected members, and what JavaScript or Node declares. A name is found if it leads to a symbol through names, aliases
and bases. Parameters are the same if the names over all overloads are; only what can be called counts.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.symbol import Symbol
from anydocs.ingest.tree import DiskTree, is_hidden
from anydocs.packages.api.typescript import read_api
from anydocs.packages.contents import Contents


def installed(project: Path, name: str) -> Contents | None:
    top = project / "node_modules" / name
    if not top.is_dir():
        return None
    names = [file.relative_to(top).as_posix() for file in top.rglob("*") if file.is_file()]
    return Contents(package=Package(Ecosystem.NPM, name), tree=DiskTree(top, [n for n in names if not is_hidden(n)]))


def find(names: dict[str, Symbol], name: str) -> Symbol | None:
    if name in names or "." not in name:
        return names.get(name)
    owner_name, _, member = name.rpartition(".")
    owner = find(names, owner_name)
    lineage = [owner.name] if owner else []
    for ancestor in lineage:
        if found := names.get(f"{ancestor}.{member}"):
            return found
        lineage += [base for base in names[ancestor].bases if base not in lineage]
    return None


def compare(project: Path, package: str, shown: int) -> None:
    command = ["node", str(Path(__file__).with_suffix(".cjs")), str(project), package]
    expected = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    contents = installed(project, package)
    assert contents is not None
    start = time.process_time()
    api = read_api(contents, lambda name: installed(project, name))
    seconds = time.process_time() - start
    names = {name: symbol for symbol in api.symbols for name in (symbol.name, *symbol.aliases)}
    found = {name: symbol for name in expected if (symbol := find(names, name))}
    missing = [name for name in expected if name not in found]
    called = {name: {item.name for item in found[name].parameters} for name in found if expected[name] is not None}
    different = [
        f"{name} {expected[name]} != {sorted(ours)}" for name, ours in called.items() if ours != set(expected[name])
    ]
    print(
        f"{package}: names {len(found)}/{len(expected)}, parameters {len(called) - len(different)}/{len(called)}, "
        f"{len(api.symbols)} symbols in {seconds:.1f} s"
    )
    for faults in (missing, different, api.notes):
        for fault in faults[:: len(faults) // shown + 1] if shown else ():
            print(f"    {fault[:200]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--show", type=int, default=0, help="how many faults of each kind to list")
    arguments = parser.parse_args()
    for package in arguments.packages:
        compare(arguments.project, package, arguments.show)


if __name__ == "__main__":
    main()
