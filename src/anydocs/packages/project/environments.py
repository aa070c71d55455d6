"""The Python packages that are installed for a project, read from the names of folders. No interpreter runs."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import provenance_of
from anydocs.packages.project.files import Files, parse_json, read_text, string
from anydocs.packages.project.find import names_in

_OWN_NAMES = (".venv", "venv", "env", ".env", ".pixi/envs/default")
_ACTIVATED = ("VIRTUAL_ENV", "CONDA_PREFIX")


@dataclass(frozen=True)
class Copy:
    version: str
    folder: Path  # the .dist-info
    is_own: bool  # an activated environment may well be another project's

    @property
    def provenance(self) -> Provenance:
        """Installers write direct_url.json for what came from no index (PEP 610)."""
        try:
            origin = parse_json(read_text(self.folder / "direct_url.json"))
        except FileNotFoundError:
            return Provenance.REGISTRY
        except (OSError, ValueError, RecursionError):
            return Provenance.URL
        if "vcs_info" in origin:
            return Provenance.GIT
        if "conda" in self._installer():  # its packages keep the path at which they were built
            return Provenance.REGISTRY
        return provenance_of(string(origin, "url"))

    def _installer(self) -> str:
        with suppress(OSError, ValueError):
            return read_text(self.folder / "INSTALLER")
        return ""


class Environments:
    def __init__(self, files: Files, folder: Path, environ: Mapping[str, str]) -> None:
        self.python = ""  # such as 3.12, if a folder or file tells
        self._copies: dict[str, list[Copy]] = defaultdict(list)
        homes = [home for home in (folder, *folder.parents) if home.is_relative_to(files.root)]
        own = [home / name for home in homes for name in _OWN_NAMES]
        if chosen := environ.get("UV_PROJECT_ENVIRONMENT"):
            own.insert(0, folder / chosen)
        activated = [Path(environ[name]) for name in _ACTIVATED if environ.get(name)]
        files.watch(folder / ".venv", folder / "venv")
        for prefix in own:
            self._add(files, prefix, is_own=True)
        self.python = self.python or _python_in(folder / ".python-version", r"^\D*")
        for prefix in activated:
            self._add(files, prefix, is_own=False)

    def copies(self, name: str) -> list[Copy]:
        """The nearest environment's comes first."""
        return self._copies.get(name, [])

    def _add(self, files: Files, prefix: Path, *, is_own: bool) -> None:
        versions = sorted(name for name in names_in(prefix / "lib") if name.startswith(("python", "pypy")))
        for site in (*(prefix / "lib" / name / "site-packages" for name in versions), prefix / "Lib" / "site-packages"):
            names = names_in(site)
            if not names:
                continue
            files.watch(site)
            if is_own and not self.python:
                in_path = re.search(r"3\.[0-9]+", site.parent.name)
                self.python = in_path[0] if in_path else _python_in(prefix / "pyvenv.cfg", r"^version\w* *= *")
            for name in sorted(names):
                if found := re.fullmatch(r"(.+)-([0-9][^-]*)\.dist-info", name):
                    self._copies[canonicalize_name(found[1])].append(Copy(found[2], site / name, is_own))


def _python_in(file: Path, before: str) -> str:
    with suppress(OSError, ValueError):
        if found := re.search(before + r"(3\.[0-9]+)", read_text(file)[:2000], re.M):
            return found[1]
    return ""
