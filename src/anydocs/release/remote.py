"""Downloading a release's files."""

import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO

import httpx

from anydocs import files, net
from anydocs.errors import ReleaseError
from anydocs.release import manifest
from anydocs.release.manifest import Asset, Manifest
from anydocs.release.packing import verify

Progress = Callable[[str, int, int], None]  # a file's name, its bytes so far, and its size
_GITHUB_RELEASE = re.compile(r"(https?://[^/]+)/([^/]+/[^/]+)/releases/(?:latest/download|download/([^/]+))/")


class MissingError(ReleaseError):
    """A definite 404."""


class Remote:
    """Every method raises ReleaseError; those that write also raise OSError."""

    def __init__(self, url: str, *, token: str | None = None, timeout: float | None = None) -> None:
        if token and not (token.isascii() and token.isprintable()):
            raise ReleaseError("ANYDOCS_GITHUB_TOKEN must be one line of ASCII.")
        self.url = url
        self._client = net.make_client()
        if timeout:
            self._client.timeout = httpx.Timeout(timeout)
        self._github = _GITHUB_RELEASE.fullmatch(url) if token else None
        # httpx drops this header when a redirect leaves the origin.
        self._authorization = {"Authorization": f"Bearer {token}"} if self._github else {}
        self._asset_urls: dict[str, str] | None = None

    def close(self) -> None:
        self._client.close()

    def manifest(self) -> Manifest:
        self._asset_urls = None  # `latest` may have moved
        data = io.BytesIO()
        self._get(self._url_of(manifest.NAME), data, manifest.MAX_BYTES)
        return Manifest.parse(data.getvalue(), self.url + manifest.NAME)

    def download(self, asset: Asset, file: Path, progress: Progress | None = None, *, url: str = "") -> None:
        """`file` appears only once it is whole and its hash is right."""
        with files.replacing(file) as draft:
            with draft.open("wb") as target:
                report = (lambda done: progress(asset.name, done, asset.size)) if progress else None
                self._get(url or self._url_of(asset.name), target, asset.size, report)
            verify(draft, asset)

    def _url_of(self, name: str) -> str:
        """A private repository's files are reached only through the API, by their ids."""
        if self._github and self._asset_urls is None:
            origin, repository, tag = self._github.groups()
            api = "https://api.github.com" if origin == "https://github.com" else f"{origin}/api/v3"
            releases = f"{api}/repos/{repository}/releases"
            data = io.BytesIO()
            try:
                self._get(f"{releases}/{f'tags/{tag}' if tag else 'latest'}", data, manifest.MAX_BYTES, api=True)
                assets = json.loads(data.getvalue())["assets"]
                self._asset_urls = {asset["name"]: f"{releases}/assets/{int(asset['id'])}" for asset in assets}
            except MissingError:
                self._asset_urls = {}
            except (ValueError, KeyError, TypeError) as error:
                raise ReleaseError(f"{releases} did not describe a release.") from error
        return (self._asset_urls or {}).get(name, self.url + name)

    def _get(
        self, url: str, target: IO[bytes], limit: int, report: Callable[[int], None] | None = None, *, api: bool = False
    ) -> None:
        accept = "application/vnd.github+json" if api else "application/octet-stream"
        headers = {"Accept": accept, "Accept-Encoding": "identity"} | self._authorization
        try:
            with self._client.stream("GET", url, headers=headers, follow_redirects=True) as response:
                if response.status_code != 200:
                    kind = MissingError if response.status_code == 404 else ReleaseError
                    raise kind(f"{url} answered HTTP {response.status_code}.")
                for chunk in response.iter_bytes():
                    target.write(chunk)
                    if target.tell() > limit:
                        raise ReleaseError(f"{url} is larger than the {limit:,} bytes expected.")
                    if report:
                        report(target.tell())
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReleaseError(f"{url} could not be fetched: {net.describe(error)}.") from error
