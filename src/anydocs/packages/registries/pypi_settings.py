"""The user's Python indexes, from the variables and user-level files of uv and pip. A project's files do not count."""

import configparser
import netrc
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from anydocs.errors import IngestError
from anydocs.packages.registries.http import Registry, basic, private_error, web_url
from anydocs.packages.registries.user_files import config_home, home, user_text

# The public index, and so its mirrors, keeps each file under its BLAKE2b digest.
_PUBLIC_FILE = re.compile(r"/packages/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/[^/]+")
_PUBLIC_HOST = re.compile(r"(?:[\w-]+\.)+(?!(?:local|localhost|internal)$)[a-z]+")


@dataclass(frozen=True)
class _Entry:
    url: str = field(repr=False)
    name: str = ""  # uv's, by which its credentials are found
    default: bool = False
    explicit: bool = False  # only for the packages that a project assigns to it


@dataclass(frozen=True)
class Indexes:
    default: Registry
    extra: tuple[Registry, ...]
    others: tuple[Registry, ...]  # the user's too, but asked only when a lock file names them

    def for_locked(self, written: str) -> list[Registry]:
        """The indexes to ask, in order, for a package that the project takes from `written`, which may be empty."""
        if not written:
            return [*self.extra, self.default]  # as uv does, so that a private name is not asked for in public
        if url := web_url(written):
            if own := [index for index in (*self.extra, self.default, *self.others) if index.serves(url)]:
                return own
            if _is_public(url):
                return [self.default]
        raise private_error(written)


def read_indexes(environ: Mapping[str, str]) -> Indexes:
    """Variables come before files, and uv before pip. Raises IngestError."""
    pip = _pip_options(environ)
    if environ.get("PIP_NO_INDEX", pip.get("no-index", "")).lower() in ("1", "true", "yes", "on"):
        raise IngestError("your pip settings have no-index, so no registry was asked")
    entries = [
        *_listed(environ.get("UV_DEFAULT_INDEX") or environ.get("UV_INDEX_URL", ""), default=True),
        *_listed(environ.get("PIP_INDEX_URL", ""), default=True),
        *_listed(" ".join(environ.get(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL"))),
        *_uv_entries(environ),
        *_listed(pip.get("index-url", ""), default=True),
        *_listed(pip.get("extra-index-url", "")),
    ]
    default = next((entry for entry in entries if entry.default), _Entry(PYPI_SIMPLE_ENDPOINT))
    rest = [entry for entry in entries if entry is not default and web_url(entry.url)]  # some are folders
    return Indexes(
        default=_registry(default, environ),
        extra=tuple(_registry(entry, environ) for entry in rest if not entry.default and not entry.explicit),
        others=tuple(_registry(entry, environ) for entry in rest if entry.default or entry.explicit),
    )


def _is_public(url: httpx.URL) -> bool:
    if Registry.at(PYPI_SIMPLE_ENDPOINT).shares_origin(url):
        return True
    return url.scheme == "https" and bool(_PUBLIC_HOST.fullmatch(url.host) and _PUBLIC_FILE.fullmatch(url.path))


def _listed(text: str, *, default: bool = False) -> Iterator[_Entry]:
    for word in text.split():
        named = re.fullmatch(r"([\w.-]+)=(.+)", word)
        yield _Entry(named[2], named[1], default) if named else _Entry(word, default=default)


def _uv_entries(environ: Mapping[str, str]) -> Iterator[_Entry]:
    if environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return
    files = [config_home(environ) / "uv" / "uv.toml", Path(environ.get("PROGRAMDATA", "/etc"), "uv", "uv.toml")]
    for file in [Path(environ["UV_CONFIG_FILE"])] if environ.get("UV_CONFIG_FILE") else files:
        try:
            settings = tomllib.loads(user_text(file))
            for index in settings.get("index", ()):
                flags = {flag: bool(index.get(flag)) for flag in ("default", "explicit")}
                if index.get("format") != "flat":
                    yield _Entry(str(index["url"]), str(index.get("name", "")), **flags)
            for table in (settings, settings.get("pip", {})):
                yield from _listed(table.get("index-url", ""), default=True)
                yield from _listed(" ".join(table.get("extra-index-url", ())))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise IngestError(f"the indexes in {file} cannot be read, so no registry was asked") from None


def _pip_options(environ: Mapping[str, str]) -> dict[str, str]:
    named = environ.get("PIP_CONFIG_FILE", "")
    if named in ("/dev/null", "nul"):
        return {}
    system = [Path(folder, "pip", "pip.conf") for folder in environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    system += [Path("/etc/pip.conf"), Path("/Library/Application Support/pip/pip.conf")]
    system += [Path(environ.get("PROGRAMDATA", "/etc"), "pip", "pip.ini")]
    user = [
        home(environ) / name for name in (".pip/pip.conf", "Library/Application Support/pip/pip.conf", "pip/pip.ini")
    ]
    user += [config_home(environ) / "pip" / name for name in ("pip.conf", "pip.ini")]
    if named and Path(named).is_file():
        user = [Path(named)]
    parser = configparser.RawConfigParser(strict=False)
    for file in filter(Path.is_absolute, system):
        _read_pip_file(parser, file)
    for file in user:
        _read_pip_file(parser, file)
    sections = [section for section in ("global", "install") if parser.has_section(section)]
    return {key.replace("_", "-"): value for section in sections for key, value in parser.items(section)}


def _read_pip_file(parser: configparser.RawConfigParser, file: Path) -> None:
    try:
        parser.read_string(user_text(file))
    except configparser.Error:  # its text quotes the line, which may hold a password
        raise IngestError(f"{file} cannot be read, so no registry was asked") from None


def _registry(entry: _Entry, environ: Mapping[str, str]) -> Registry:
    prefix = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', entry.name.upper())}"
    user, password = environ.get(f"{prefix}_USERNAME", ""), environ.get(f"{prefix}_PASSWORD", "")
    registry = Registry.at(entry.url, basic(user, password) if user or password else "")
    return registry if registry.authorization else replace(registry, authorization=_from_netrc(registry, environ))


def _from_netrc(registry: Registry, environ: Mapping[str, str]) -> str:
    files = [Path(environ["NETRC"])] if environ.get("NETRC") else [home(environ) / ".netrc", home(environ) / "_netrc"]
    for file in files:
        try:
            # Not its `default` entry, which would send a password to the public index.
            entry = netrc.netrc(file).hosts.get(registry.url.host)
        except (OSError, ValueError, netrc.NetrcParseError):  # pip goes on without it too
            continue
        if entry:
            login, _, password = entry
            return basic(login, password or "")
    return ""
