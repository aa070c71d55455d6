"""Where a Claude Code plugin came from. Claude Code runs a copy of it that has no `.git`."""

import json
from pathlib import Path

_CACHE_DEPTH = 4  # a copy is PLUGINS/cache/MARKETPLACE/PLUGIN/VERSION


def marketplace_origin(copy: Path) -> dict[str, str]:
    """The marketplace's URL under `git`, or its folder under `local`. Empty if `copy` is not a plugin's."""
    if len(copy.parents) < _CACHE_DEPTH or copy.parents[2].name != "cache":
        return {}
    marketplace, plugins = copy.parents[1].name, copy.parents[3]
    try:
        record = json.loads((plugins / "known_marketplaces.json").read_bytes())[marketplace]
        source = record["source"]
        if source["source"] == "github":
            return {"git": f"https://github.com/{source['repo']}"}
        if source["source"] == "git":
            return {"git": str(source["url"])}
        return {"local": str(record["installLocation"])}
    except (OSError, ValueError, KeyError, TypeError):  # the file is Claude Code's own, and may change its form
        return {"local": str(plugins / "marketplaces" / marketplace)}
