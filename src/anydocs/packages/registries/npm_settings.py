"""The user's npm registries, from the variables and the user-level .npmrc. A project's files do not count."""

import base64
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from anydocs.errors import IngestError
from anydocs.packages.registries.http import Registry, basic, private_error, web_url
from anydocs.packages.registries.user_files import home, user_text

_MANAGERS = ("npm", "pnpm", "yarn")
_ASK_SECONDS = 20
_PREFIX = "npm_config_"
_SETTING = re.compile(r"""^[ \t]*([^\s=;#][^\s=]*)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^;#\n]*))""", re.M)
_VARIABLE = re.compile(r"\$\{(\w+)\??\}")


class NpmSettings:
    def __init__(self, environ: Mapping[str, str]) -> None:
        """Raises IngestError."""
        self._environ = environ
        variables = {_key(name): value for name, value in environ.items() if name.lower().startswith(_PREFIX) and value}
        user_file = Path(variables.get("userconfig") or home(environ) / ".npmrc")
        self._options = self._read(user_file) | variables
        if global_file := self._options.get("globalconfig") or self._usual_global_file():
            self._options = self._read(Path(global_file)) | self._options

    @cached_property
    def default(self) -> Registry:
        url = self._options.get("registry") or next(self._ask_managers(pristine=False), None)
        if url is None:
            raise IngestError("no npm registry is known: install npm, or set `registry` in your own .npmrc")
        return self._registry(url)

    def has_scope_of(self, name: str) -> bool:
        return _scope_key(name) in self._options

    def for_package(self, name: str, written: str) -> Registry:
        """The one registry to ask for a package that the project takes from `written`, which may be empty."""
        scoped = self._options.get(_scope_key(name))
        usual = self._registry(scoped) if scoped else self.default
        if not written:
            return usual
        if url := web_url(written):
            others = [value for key, value in self._options.items() if key.endswith(":registry")]
            for registry in (usual, *map(self._registry, filter(web_url, others))):
                if registry.serves(url):
                    return registry
            if scoped and self.default.serves(url):
                return self.default
            # Old lock files have http for the public registry, so only the host is compared.
            if any(Registry.at(public).url.host == url.host for public in self._ask_managers(pristine=True)):
                return usual
            for registry in map(self._registry, self._ask_managers(pristine=False)):
                if registry.serves(url):
                    return registry
        raise private_error(written)

    def _usual_global_file(self) -> Path | None:
        node = shutil.which("node", path=_search_path(self._environ))
        prefix = self._options.get("prefix") or (node and Path(node).resolve().parent.parent)
        return Path(prefix, "etc", "npmrc") if prefix else None

    def _read(self, file: Path) -> dict[str, str]:
        def expanded(text: str) -> str:
            return _VARIABLE.sub(lambda found: self._environ.get(found[1], ""), text.strip())

        return {expanded(key): expanded("".join(value)) for key, *value in _SETTING.findall(user_text(file))}

    def _registry(self, url: str) -> Registry:
        """With the credentials of the longest `//host/path/` that it is under."""
        registry = Registry.at(url)
        path = registry.url.path
        while not registry.authorization and path:
            if found := self._authorization(f"//{registry.host}{path}"):
                return Registry(registry.url, found)
            path = path[:-1] if path.endswith("/") else path[: path.rfind("/") + 1]
        return registry

    def _authorization(self, place: str) -> str:
        if token := self._options.get(f"{place}:_authToken"):
            return f"Bearer {token}"
        if pair := self._options.get(f"{place}:_auth"):
            return f"Basic {pair}"
        user, password = self._options.get(f"{place}:username"), self._options.get(f"{place}:_password")
        try:
            return basic(user, base64.b64decode(password).decode()) if user and password else ""
        except ValueError:
            raise IngestError("a `_password` in your .npmrc is not base64") from None

    def _ask_managers(self, *, pristine: bool) -> Iterator[str]:
        """Each installed package manager's registry: the user's, or if `pristine` the one that it comes with."""
        path = _search_path(self._environ)
        for manager in _MANAGERS:
            program = shutil.which(manager, path=path)
            if program and (url := _ask(program, path, None if pristine else home(self._environ))):
                yield url


def _scope_key(name: str) -> str:
    return f"{name.partition('/')[0]}:registry"


def _key(variable: str) -> str:
    key = variable[len(_PREFIX) :]
    return key if key.startswith("//") else key.lower()


def _search_path(environ: Mapping[str, str]) -> str:
    """Less the folders through which a project could supply the program."""
    folders = environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if Path(folder).is_absolute() and "node_modules" not in folder)


@cache
def _ask(program: str, search_path: str, user_home: Path | None) -> str | None:
    """It runs in an empty folder, where no project's settings or plug-ins apply, and may not use the network."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "package.json").write_text("{}", encoding="utf-8")  # stops the search upwards for a project
        environ = {name: value for name, value in os.environ.items() if not name.lower().startswith(("npm_", "yarn_"))}
        environ |= {"PATH": search_path, "COREPACK_ENABLE_NETWORK": "0", "COREPACK_ENABLE_AUTO_PIN": "0"}
        environ |= {"npm_config_update_notifier": "false", "npm_config_cache": folder}
        environ["npm_config_userconfig"] = str((user_home or Path(folder, "none")) / ".npmrc")
        command = [program, "config", "get", "registry"]
        if user_home is None:
            # The home folder stays as it is, since version managers find the real program through it.
            environ["XDG_CONFIG_HOME"] = folder  # pnpm's own settings
            if Path(program).stem.lower() == "yarn":
                command.insert(1, "--no-default-rc")
            environ["npm_config_globalconfig"] = str(Path(folder, "none", "npmrc"))
        try:
            answer = subprocess.run(
                command,
                cwd=folder,
                env=environ,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_ASK_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return None
    url = answer.stdout.decode(errors="replace").strip()
    return url if web_url(url) else None
