"""Downloading a release's files."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import IO

import httpx

from anydocs import files
from anydocs.errors import ReleaseError
from anydocs.index.entry import Asset
from anydocs.net.client import describe, make_client
from anydocs.net.url_secrets import redacted
from anydocs.release import manifest
from anydocs.release.github import INDEX_TAG_PREFIX, Release, ReleaseAddress, newest_index
from anydocs.release.manifest import Manifest
from anydocs.release.packing import verify

Progress = Callable[[str, int, int], None]  # a file's name, its bytes so far, and its size
_RELEASES_PER_PAGE = 20
_MAX_RELEASE_PAGES = 5  # without a token, the API allows 60 requests an hour
_MAX_API_BYTES = 32 * 2**20  # a page describes every file of its releases, in about 2 kB each


class MissingError(ReleaseError):
    """A definite 404. Only with `no_releases` is it known that nothing is hidden behind it."""

    def __init__(self, message: str, *, no_releases: bool = False) -> None:
        super().__init__(message)
        self.no_releases = no_releases


class Remote:
    """Every method raises ReleaseError; those that write also raise OSError.

    `check_host` is called before each request, redirects included, and may raise to stop it.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        timeout: float | None = None,
        check_host: Callable[[str], None] | None = None,
    ) -> None:
        if token and not (token.isascii() and token.isprintable()):
            raise ReleaseError("ANYDOCS_GITHUB_TOKEN must be one line of ASCII.")
        self.url = url
        self.stand_in: Release | None = None  # the index release that is read because `latest` lacked a file
        self._client = make_client()
        if timeout:
            self._client.timeout = httpx.Timeout(timeout)
        if check_host:
            self._client.event_hooks["request"].append(lambda request: check_host(request.url.host))
        self._github = ReleaseAddress.parse(url)
        # httpx drops this header when a redirect leaves the origin.
        self._authorization = {"Authorization": f"Bearer {token}"} if token and self._github else {}
        self._asset_ids: dict[str, int] | None = None

    def close(self) -> None:
        self._client.close()

    def manifest(self) -> Manifest:
        self.stand_in = self._asset_ids = None  # `latest` may have moved
        data = io.BytesIO()
        self._get_file(manifest.NAME, data, manifest.MAX_BYTES)
        return Manifest.parse(data.getvalue(), self.url + manifest.NAME)

    def download(self, asset: Asset, file: Path, progress: Progress | None = None, *, url: str = "") -> None:
        """`file` appears only once it is whole and its hash is right."""
        report = (lambda done: progress(asset.name, done, asset.size)) if progress else None
        with files.replacing(file) as draft:
            with draft.open("wb") as target:
                if url:
                    self._get(url, target, asset.size, report)
                else:
                    self._get_file(asset.name, target, asset.size, report)
            verify(draft, asset)

    def _get_file(self, name: str, target: IO[bytes], limit: int, report: Callable[[int], None] | None = None) -> None:
        """Any release of code becomes `latest`, so a file that is not there is looked for in the newest index."""
        try:
            self._get(self._url_of(name), target, limit, report)
            return
        except MissingError as missing:
            if self._github is None or self._github.tag or self.stand_in:
                raise
            self.stand_in = self._find_index_release(self._github, missing)
            self._asset_ids = self.stand_in.asset_ids
        self._get(self._url_of(name), target, limit, report)

    def _find_index_release(self, github: ReleaseAddress, missing: MissingError) -> Release:
        try:
            releases = self._recent_releases(github)
        except MissingError as error:
            step = (
                "Check that ANYDOCS_GITHUB_TOKEN may read that repository's contents."
                if self._authorization
                else "If it is private, set ANYDOCS_GITHUB_TOKEN in the server's environment to a token that may "
                "read its contents. Otherwise set ANYDOCS_RELEASE_URL."
            )
            raise MissingError(f"{missing} The repository {github.repository} cannot be seen. {step}") from error
        except ReleaseError as error:
            step = "Try later, or set ANYDOCS_GITHUB_TOKEN to a valid token."
            raise ReleaseError(f"{missing} The other releases could not be listed: {error} {step}") from error
        if found := newest_index(releases):
            return found
        raise MissingError(
            f"{missing} {github.repository} has no {INDEX_TAG_PREFIX}* release. Its owner can run the `index` "
            "workflow; or set ANYDOCS_RELEASE_URL to another release.",
            no_releases=not releases,
        )

    def _recent_releases(self, github: ReleaseAddress) -> list[Release]:
        """Newest first, as far as the first page that has an index release."""
        releases: list[Release] = []
        for number in range(1, _MAX_RELEASE_PAGES + 1):
            page = self._ask_api(f"{github.releases_api}?per_page={_RELEASES_PER_PAGE}&page={number}")
            releases += page
            if len(page) < _RELEASES_PER_PAGE or newest_index(page):
                break
        return releases

    def _url_of(self, name: str) -> str:
        """A private repository's files are reached only through the API, by their ids."""
        if self._github is None:
            return self.url + name
        if self._authorization:
            if self._asset_ids is None:
                self._asset_ids = self._asset_ids_at(self._github.release_api)
            if name in self._asset_ids:
                return f"{self._github.releases_api}/assets/{self._asset_ids[name]}"
        return (self._github.folder_of(self.stand_in) if self.stand_in else self.url) + name

    def _asset_ids_at(self, url: str) -> dict[str, int]:
        try:
            return next((release.asset_ids for release in self._ask_api(url)), {})
        except MissingError:
            return {}

    def _ask_api(self, url: str) -> list[Release]:
        """The release, or the releases, that the URL describes."""
        data = io.BytesIO()
        self._get(url, data, _MAX_API_BYTES, api=True)
        try:
            described = json.loads(data.getvalue())
            return list(map(Release.from_json, described if isinstance(described, list) else [described]))
        except (ValueError, KeyError, TypeError) as error:
            raise ReleaseError(f"{url} did not describe a release.") from error

    def _get(
        self, url: str, target: IO[bytes], limit: int, report: Callable[[int], None] | None = None, *, api: bool = False
    ) -> None:
        accept = "application/vnd.github+json" if api else "application/octet-stream"
        headers = {"Accept": accept, "Accept-Encoding": "identity"} | self._authorization
        try:
            with self._client.stream("GET", url, headers=headers, follow_redirects=True) as response:
                if response.status_code != 200:
                    kind = MissingError if response.status_code == 404 else ReleaseError
                    raise kind(redacted(f"{url} answered HTTP {response.status_code}."))
                for chunk in response.iter_bytes():
                    target.write(chunk)
                    if target.tell() > limit:
                        raise ReleaseError(redacted(f"{url} is larger than the {limit:,} bytes expected."))
                    if report:
                        report(target.tell())
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReleaseError(redacted(f"{url} could not be fetched: {describe(error)}.")) from error
