"""What is held for each of a project's dependencies, in a few lines."""

from collections import defaultdict

from anydocs.sync.registry import Inventory
from anydocs.sync.source import KnownSource

GUIDE, SITE, API, README, NOTHING = (
    "With a guide",
    "With the catalogue's site, which is not matched to the version",
    "With an API only",
    "With a README only",
    "With nothing yet",
)


def coverage(inventory: Inventory) -> dict[str, str]:
    """For each kind of holding that some dependency has, those dependencies."""
    groups = defaultdict(list)
    for source in inventory.packages:
        if not source.aside:
            groups[_holding(source)].append(f"{source.id} {source.label.version}".rstrip())
    return {kind: ", ".join(groups[kind]) for kind in (GUIDE, SITE, API, README, NOTHING) if kind in groups}


def _holding(source: KnownSource) -> str:
    if not source.ready:
        return NOTHING
    if source.summary.guide:
        return GUIDE
    if source.site:
        return SITE
    return API if source.summary.api else README
