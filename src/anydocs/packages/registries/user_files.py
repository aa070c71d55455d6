"""Where the user's own settings for package managers are."""

from collections.abc import Mapping
from pathlib import Path

from anydocs.errors import IngestError
from anydocs.ingest.content import decode


def home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or environ.get("USERPROFILE") or Path.home())


def config_home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("XDG_CONFIG_HOME") or environ.get("APPDATA") or home(environ) / ".config")


def user_text(file: Path) -> str:
    """Empty if there is no such file. One that cannot be read is an error, as it may name a private registry."""
    try:
        return decode(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise IngestError(f"{file} cannot be read ({error.strerror}), so no registry was asked") from error
