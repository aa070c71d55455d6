"""The command that a client should run."""

import os
import re
import shutil
import sys
from pathlib import Path

from anydocs.process import module_command
from anydocs.release.origin import installed_from, repository_url

_TEMPORARY = re.compile(r"[\\/](?:archive|environments|builds)-v\d+[\\/]")  # where uvx keeps what it runs


def server_command() -> list[str]:
    """An installed command where there is one, since `uvx --from git+…` cannot start offline."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
    lasting = [folder for folder in folders if folder and not _TEMPORARY.search(folder + os.sep)]
    if installed := shutil.which("anydocs", path=os.pathsep.join(lasting)):
        return [str(Path(installed).absolute())]
    origin = installed_from()
    if "git" in origin:
        revision = f"@{origin['revision']}" if origin["revision"] else ""
        return ["uvx", "--from", f"git+{repository_url()}{revision}", "anydocs"]
    if "local" in origin:
        return ["uvx", "--from", origin["local"], "anydocs"]
    return module_command()
