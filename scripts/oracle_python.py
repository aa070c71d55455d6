"""Compares the API that anydocs reads from a Python package with what importing that package shows.

    python scripts/oracle_python.py flask==3.1.3 httpx [--misses 20] [--json] [--python 3.13]

This installs the packages in scratch environments and RUNS THEIR CODE, which anydocs itself never does.

"Public" is decided by the running package alone. A public module has no part of its name that starts with an
underscore or is a folder of tests or vendored code. Its public names are its `__all__`; without one, the classes and
functions with no leading underscore that are defined in it or, for a package, below it. The public names of a class are
the attributes with no leading underscore that it, or a base from the same distribution, has in its `__dict__`. A class
that has several names has its members counted once. Parameters are the same if their names, order and stars are.
They are not compared for a class whose constructor is Python's own, or shows only `*args, **kwargs`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.symbol import Symbol
from anydocs.ingest.tree import DiskTree
from anydocs.packages.api.python import read_api
from anydocs.packages.contents import Contents

Names = dict[str, list[str] | None]  # with their parameters, where they have any that can be told
_IMPORT_SECONDS = 300


def install(requirement: str, folder: Path, python: str) -> Path:
    """Returns the environment's site-packages."""
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "--python", python, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--python", folder, requirement], check=True)
    return next(folder.glob("**/site-packages"))


def open_distribution(distribution: metadata.Distribution, site: Path) -> Contents:
    files = [file.as_posix() for file in distribution.files or () if file.suffix in (".py", ".pyi", ".so", ".pyd")]
    tops = {file.partition("/")[0].partition(".")[0] for file in files}
    return Contents(
        package=Package.named(Ecosystem.PYPI, distribution.name, distribution.version),
        tree=DiskTree(site, files),
        import_names=tuple(sorted(top for top in tops if top.isidentifier())),
    )


def imported_names(folder: Path, contents: Contents) -> Names:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    output = folder / "names.json"
    if not output.exists():
        command = [str(python), "-I", str(Path(__file__).with_name("oracle_python_probe.py")), str(output)]
        files = json.dumps(sorted(contents.tree.names)).encode()
        subprocess.run(command, input=files, cwd=folder, capture_output=True, check=True, timeout=_IMPORT_SECONDS)
    names: Names = json.loads(output.read_text(encoding="utf-8"))
    return names


def find(name: str, symbols: dict[str, Symbol]) -> Symbol | None:
    """`symbols` has aliases too. A member is found under its parent's other names, and in its bases."""
    parent, _, last = name.rpartition(".")
    if name in symbols or not parent:
        return symbols.get(name)
    owner = find(parent, symbols)
    places = [owner.name, *owner.bases] if owner else []
    return next((symbols[f"{place}.{last}"] for place in places if f"{place}.{last}" in symbols), None)


def compare(names: Names, ours: list[Symbol], misses: int) -> str:
    symbols = {alias: symbol for symbol in ours for alias in symbol.aliases} | {symbol.name: symbol for symbol in ours}
    missing, different, callables = [], [], 0
    for name, parameters in names.items():
        symbol = find(name, symbols)
        if symbol is None:
            missing.append(f"  missing {name}")
        elif parameters is not None:
            callables += 1
            read = [parameter.name for parameter in symbol.parameters]
            if read != parameters:
                different.append(f"  differs {name}: {parameters} but read {read}")
    found, same = len(names) - len(missing), callables - len(different)
    summary = (
        f"names {found}/{len(names)} ({found / max(len(names), 1):.1%}), "
        f"parameters {same}/{callables} ({same / max(callables, 1):.1%})"
    )
    samples = [lines[:: max(len(lines) // misses, 1)][:misses] for lines in (missing, different)] if misses else []
    return "\n".join([summary, *(line for sample in samples for line in sample)])


def report(requirement: str, scratch: Path, options: argparse.Namespace) -> str:
    folder = scratch / requirement
    site = install(requirement, folder, options.python)
    installed = [open_distribution(found, site) for found in metadata.distributions(path=[str(site)])]
    wanted = Package.named(Ecosystem.PYPI, requirement.partition("==")[0]).name
    contents = next(found for found in installed if found.package.name == wanted)
    names = imported_names(folder, contents)
    if options.json:
        return json.dumps({"package": str(contents.package), "names": names})
    api = read_api(contents, lambda top: next((found for found in installed if top in found.import_names), None))
    return f"{contents.package}: {compare(names, api.symbols, options.misses)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="+", metavar="NAME[==VERSION]")
    parser.add_argument("--json", action="store_true", help="list the names and parameters, and compare nothing")
    parser.add_argument("--misses", type=int, default=0, help="show so many of each kind of difference")
    parser.add_argument("--python", default=sys.executable, help="the interpreter to import with")
    parser.add_argument("--keep", type=Path, help="a folder in which the environments are kept for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for requirement in options.packages:
            print(report(requirement, (options.keep or Path(scratch)).resolve(), options), flush=True)


if __name__ == "__main__":
    main()
