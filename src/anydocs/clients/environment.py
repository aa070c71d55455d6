"""The variables of an entry: few by value, since the file gets committed, and the rest by name."""

import re
from collections.abc import Iterable

from anydocs.catalog.spec import Source
from anydocs.net.url_secrets import VARIABLE
from anydocs.settings import Settings

PATHS = ("ANYDOCS_INDEX", "ANYDOCS_HOME", "ANYDOCS_MODEL")
_SAME_FOR_A_TEAM = ("ANYDOCS_RELEASE_URL", "ANYDOCS_SYNC", "ANYDOCS_TOOLS", "ANYDOCS_FETCH")
_OF_THIS_MACHINE = (*PATHS, "ANYDOCS_OFFLINE")
_SECRETS = ("ANYDOCS_GITHUB_TOKEN", "SSH_AUTH_SOCK")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
# Where the user's packages are installed and come from. Without these, a private name could go to a public registry.
_PACKAGE_MANAGERS = (
    *("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX", "NETRC"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_CONFIG_FILE", "UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL"),
    *("UV_EXTRA_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry", "NPM_CONFIG_USERCONFIG", "NPM_TOKEN"),
)
_SYSTEM = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *_PACKAGE_MANAGERS,
    *_PROXIES,
    *(name.lower() for name in _PROXIES),
)


def written_values(settings: Settings) -> dict[str, str]:
    """A URL's query may be a signature, so such a URL stays out."""
    values = {name: settings.environ.get(name, "").strip() for name in _SAME_FOR_A_TEAM}
    return {name: value for name, value in values.items() if value and not re.search("[?#]|://[^/]*@", value)}


def unwritten_names(settings: Settings) -> list[str]:
    """The settings that are in force here, and that a client will see only if its own environment has them."""
    written = written_values(settings)
    names = (*_OF_THIS_MACHINE, *_SAME_FOR_A_TEAM)
    return [name for name in names if settings.environ.get(name, "").strip() and name not in written]


def secret_names(sources: Iterable[Source]) -> list[str]:
    """What reaching the release and these sources takes. Gemini strips such variables unless the entry names them."""
    names = list(_SECRETS)
    for source in sources:
        names += VARIABLE.findall(source.model_dump_json())
        names += source.secret_variables
    return list(dict.fromkeys(names))


def needed_names(sources: list[Source]) -> list[str]:
    """All that the server reads. Codex passes on only the variables that the entry names."""
    settings = dict.fromkeys(name for source in sources for name in source.setting_variables)
    return [*_OF_THIS_MACHINE, *_SAME_FOR_A_TEAM, *secret_names(sources), *settings, *_SYSTEM]
