"""The environment, read once and passed in."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from anydocs.errors import ConfigError

MANUAL = "anydocs"  # the id of the product's own manual
FETCH_LEVELS = ("installed", "registry", "repository")
OPTIONAL_TOOLS = ("answer_question", "ingest_doc", "refresh_index")
FETCHING_TOOLS = ("fetch_docs", "list_changes")  # over HTTP, they fetch only if ANYDOCS_TOOLS names them
SOURCE_ID = re.compile(r"[a-z][a-z0-9-]{0,63}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PACKAGE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Settings:
    sources: tuple[str, ...] = ()
    index: Path | None = None
    release_url: str | None = None
    home: Path | None = None
    model: Path | None = None
    offline: bool = False
    project: Path | None = None
    fetch: str = "repository"  # how far to go for a package: one of FETCH_LEVELS
    sync: str | int = "startup"  # "startup", "manual", or seconds between refreshes
    tools: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)  # for the variables that sources name

    @classmethod
    def from_environ(cls, environ: Mapping[str, str] = os.environ) -> Settings:
        """Raises ConfigError for a value that cannot be understood. An empty variable counts as unset."""

        def text(name: str) -> str:
            return environ.get(f"ANYDOCS_{name}", "").strip()

        def folder(name: str) -> Path | None:
            return Path(text(name)).expanduser().absolute() if text(name) else None

        return cls(
            sources=split_names(text("SOURCES")),
            index=folder("INDEX"),
            release_url=text("RELEASE_URL") or None,
            home=folder("HOME"),
            model=folder("MODEL"),
            offline=_offline(text("OFFLINE")),
            project=folder("PROJECT"),
            fetch=_fetch(text("FETCH")),
            sync=_sync(text("SYNC")),
            tools=_tools(text("TOOLS")),
            token=text("TOKEN") or None,
            github_token=text("GITHUB_TOKEN") or None,
            environ=dict(environ),
        )

    def without_scope(self) -> Settings:
        """For the commands that manage sources, which must see all of them."""
        return replace(self, sources=(), index=None)

    @property
    def cache_dir(self) -> Path:
        """Derived files, all of which may be deleted."""
        return self._folder("cache")

    @property
    def config_dir(self) -> Path:
        """The user's own source YAML."""
        return self._folder("config")

    @property
    def data_dir(self) -> Path:
        """Text that the user handed in, which exists nowhere else."""
        return self._folder("data")

    @property
    def own_sources_dir(self) -> Path:
        return self.config_dir / "sources"

    @property
    def enabled_dir(self) -> Path:
        """It has an empty file for each optional source of the catalogue that the user added."""
        return self.config_dir / "enabled"

    @property
    def documents_dir(self) -> Path:
        """It has a folder for each source of text that was handed to ingest_doc."""
        return self.data_dir / "documents"

    @property
    def model_dir(self) -> Path:
        return self.model or self.cache_dir / "model"

    def _folder(self, kind: str) -> Path:
        if self.home:
            return self.home / kind
        import platformdirs

        path: Path = getattr(platformdirs.PlatformDirs("anydocs", appauthor=False), f"user_{kind}_path")
        return path


def checkout_root() -> Path | None:
    """The checkout that this code runs from, or None when it was installed."""
    root = _PACKAGE.parents[1]
    return root if _PACKAGE.parent.name == "src" and (root / "pyproject.toml").is_file() else None


def checkout_build() -> Path | None:
    """Where `anydocs-build` writes by default in that checkout."""
    return root / "build" if (root := checkout_root()) else None


def packaged(name: str) -> Path:
    """The folder `docs` or `sources`, which the wheel carries inside the package."""
    return (checkout_root() or _PACKAGE / "data") / name


def split_names(value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value.lower().replace(",", " ").split()))


def _offline(value: str) -> bool:
    if value.lower() in ("1", "true", "yes", "on"):
        return True
    if value.lower() in ("", "0", "false", "no", "off"):
        return False
    raise ConfigError(f"ANYDOCS_OFFLINE is {value!r}; use 1 or 0.")


def _fetch(value: str) -> str:
    if value.lower() not in (*FETCH_LEVELS, ""):
        raise ConfigError(f"ANYDOCS_FETCH is {value!r}; use installed, registry or repository.")
    return value.lower() or FETCH_LEVELS[-1]


def _sync(value: str) -> str | int:
    value = value.lower() or "startup"
    if value in ("startup", "manual"):
        return value
    if interval := re.fullmatch(r"([1-9]\d{0,5}) *([smhd])", value):
        return int(interval[1]) * _SECONDS[interval[2]]
    raise ConfigError(f"ANYDOCS_SYNC is {value!r}; use startup, manual, or an interval such as 30m, 6h or 1d.")


def _tools(value: str) -> tuple[str, ...]:
    names = split_names(value)
    if unknown := [name for name in names if name not in OPTIONAL_TOOLS + FETCHING_TOOLS]:
        raise ConfigError(
            f"ANYDOCS_TOOLS names {', '.join(unknown)}; the opt-in tools are {', '.join(OPTIONAL_TOOLS)}."
        )
    return names
