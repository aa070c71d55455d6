"""A project's dependencies as they were last read. Lock files are slow to parse, so the result is kept in the cache."""

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from anydocs import files
from anydocs.catalog.dependency import Basis, Dependency, Provenance
from anydocs.catalog.key import short_hash
from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError
from anydocs.packages.project import read_project
from anydocs.settings import Settings
from anydocs.store.store import UNREADABLE
from anydocs.sync.pins import Pin, any_version

_ENVIRONMENT_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_READERS = Path(__file__).resolve().parents[1] / "packages" / "project"
_MOST_IMPORTS = 4  # a package with more has shipped its tests and scripts too
_Row = dict[str, Any]


@dataclass(frozen=True)
class DependencyList:
    """Of thousands of packages few are direct, so the others stay rows until a call may be naming one."""

    direct: tuple[Pin, ...] = ()
    indirect_rows: list[_Row] = field(default_factory=list)
    problems: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()
    stamps: str = ""  # of those files when they were read; empty if they never were

    @cached_property
    def indirect(self) -> tuple[Pin, ...]:
        return tuple(map(_pin, self.indirect_rows))

    @cached_property
    def indirect_by_name(self) -> dict[str, Pin]:
        """Of several versions, the first that is listed."""
        return {name: pin for pin in reversed(self.indirect) for name in pin.names}

    @cached_property
    def private(self) -> frozenset[Package]:
        """With no versions. Git, path and workspace packages are among them."""
        return frozenset(any_version(pin.package) for pin in (*self.direct, *self.indirect) if pin.place)

    def is_current(self) -> bool:
        return self.stamps == stamps_of(self.watched)


def stamps_of(paths: Iterable[str]) -> str:
    return short_hash(repr([files.stamp(path) for path in paths]))


def cache_file(settings: Settings, folder: Path) -> Path:
    """What is installed depends on the environment that is active, and two installs of anydocs may share the cache."""
    environments = [settings.environ.get(name, "") for name in _ENVIRONMENT_VARIABLES]
    return settings.cache_dir / "projects" / f"{short_hash(repr([folder, environments, _READERS]))}.json"


def load_list(file: Path) -> DependencyList:
    try:
        return _from_json(json.loads(file.read_bytes()))
    except (*UNREADABLE, OSError):
        return DependencyList()


def read_list(settings: Settings, folder: Path) -> DependencyList:
    """From the project's own files, with no network. It is kept for the next start if the cache can be written."""
    started = time.time()
    project = read_project(folder, settings.environ)
    watched = [str(path) for path in (*project.watched, *sorted(_READERS.glob("*.py")))]
    stamps = stamps_of(watched)
    if any(0 <= files.age(Path(path)) <= time.time() - started for path in watched if files.stamp(path)):
        stamps = ""  # one changed while they were being read
    pins = _pins(settings, folder, project.dependencies) if project.dependencies else []
    values = {
        "direct": [asdict(pin) for pin in pins if pin.dependency.direct],
        "indirect": [asdict(pin) for pin in pins if not pin.dependency.direct],
        "problems": project.problems,
        "watched": watched,
        "stamps": stamps,
    }
    text = json.dumps(values, default=str)
    with suppress(OSError):
        files.write_text(cache_file(settings, folder), text)
    return _from_json(json.loads(text))


def _pins(settings: Settings, folder: Path, dependencies: Sequence[Dependency]) -> list[Pin]:
    from anydocs.ingest.git_listing import committed_among
    from anydocs.packages.opener import Opener

    # A copy that came with a clone may say anything, so it must not serve other projects with the same pin.
    copies = {one.installed for one in dependencies if one.installed}
    try:
        committed = committed_among(copies, folder, settings.environ) if copies else set()
    except IngestError:
        committed = copies
    with Opener(settings) as opener:
        return [
            Pin(one, _place(one, is_apart=opener.is_private(one) or one.installed in committed), _imports(one))
            for one in dependencies
        ]


def _place(dependency: Dependency, *, is_apart: bool) -> str:
    if dependency.provenance is Provenance.REGISTRY and not is_apart:
        return ""
    return f"{dependency.provenance} {dependency.installed or dependency.folder}"


def _imports(dependency: Dependency) -> tuple[str, ...]:
    if dependency.package.ecosystem is not Ecosystem.PYPI or dependency.installed is None:
        return ()
    try:
        lines = (dependency.installed / "RECORD").read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError):
        return ()
    paths = (line.partition(",")[0].split("/") for line in lines)
    tops = {parts[0].partition(".")[0] for parts in paths if _is_top_module(parts)}
    names = sorted(name for name in tops if name.isidentifier() and not name.startswith(("_", "test")))
    return tuple(names) if len(names) <= _MOST_IMPORTS else ()


def _is_top_module(parts: list[str]) -> bool:
    """A namespace such as `google` has no `__init__.py`, and is no one package's name."""
    return parts[1:] == ["__init__.py"] or (len(parts) == 1 and parts[0].endswith((".py", ".so", ".pyd")))


def _from_json(values: _Row) -> DependencyList:
    return DependencyList(
        direct=tuple(map(_pin, values["direct"])),
        indirect_rows=list(values["indirect"]),
        problems=tuple(values["problems"]),
        watched=tuple(values["watched"]),
        stamps=values["stamps"],
    )


def _pin(row: _Row) -> Pin:
    values = row["dependency"]
    package = values["package"]
    typed = {
        "package": Package(Ecosystem(package["ecosystem"]), package["name"], package["version"]),
        "basis": Basis(values["basis"]),
        "provenance": Provenance(values["provenance"]),
        "hashes": tuple(values["hashes"]),
        "folder": values["folder"] and Path(values["folder"]),
        "installed": values["installed"] and Path(values["installed"]),
    }
    return Pin(Dependency(**values | typed), row["place"], tuple(row["imports"]))
