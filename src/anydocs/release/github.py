"""The addresses of a repository's releases, and what GitHub's API says of them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from anydocs.release import manifest

INDEX_TAG_PREFIX = "index-"  # a date follows, so these tags sort by age
_FOLDER = re.compile(r"(https?://[^/]+)/([^/]+/[^/]+)/releases/(?:latest/download|download/([^/]+))/")


@dataclass(frozen=True)
class Release:
    tag: str
    asset_ids: dict[str, int]  # by file name
    final: bool  # neither a draft nor a pre-release

    @classmethod
    def from_json(cls, values: Any) -> Release:
        """Raises ValueError, KeyError or TypeError."""
        asset_ids = {asset["name"]: int(asset["id"]) for asset in values["assets"]}
        final = not (values.get("draft") or values.get("prerelease"))
        return cls(str(values.get("tag_name", "")), asset_ids, final)

    @property
    def is_index(self) -> bool:
        return self.final and self.tag.startswith(INDEX_TAG_PREFIX) and manifest.NAME in self.asset_ids


@dataclass(frozen=True)
class ReleaseAddress:
    origin: str
    repository: str
    tag: str | None  # None for whichever release is the latest

    @classmethod
    def parse(cls, folder_url: str) -> ReleaseAddress | None:
        found = _FOLDER.fullmatch(folder_url)
        return cls(found[1], found[2], found[3]) if found else None

    @property
    def releases_api(self) -> str:
        api = "https://api.github.com" if self.origin == "https://github.com" else f"{self.origin}/api/v3"
        return f"{api}/repos/{self.repository}/releases"

    @property
    def release_api(self) -> str:
        return f"{self.releases_api}/tags/{self.tag}" if self.tag else f"{self.releases_api}/latest"

    def folder_of(self, release: Release) -> str:
        return f"{self.origin}/{self.repository}/releases/download/{quote(release.tag, safe='')}/"


def newest_index(releases: Iterable[Release]) -> Release | None:
    return max((release for release in releases if release.is_index), key=lambda release: release.tag, default=None)
