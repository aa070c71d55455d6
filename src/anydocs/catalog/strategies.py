"""One class a strategy: its own keys, and what the rest of anydocs needs to know of it.

They stand apart from `ingest/strategies`, since a server loads every spec as it starts and may never fetch anything.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from anydocs.catalog.dependency import Dependency
from anydocs.catalog.label import Label
from anydocs.catalog.package import Package
from anydocs.catalog.spec import Source, SpecError, folder_of, is_web_url, savable_url
from anydocs.errors import RequestError
from anydocs.net.url_secrets import VARIABLE

FEED_FIELDS = ("url", "path", "title", "description", "content")
ARCHIVE_SUFFIXES = (".whl", ".tar.gz", ".tgz", ".zip")
_SSH_REMOTE = re.compile(r"(?:git\+)?ssh(?:\+git)?://|[^/\\:]{2,}:(?!//)", re.I)


def _naming_variables(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not VARIABLE.search(value):
            raise SpecError("each of `headers` must name a variable, as in `Authorization: Bearer ${DOCS_TOKEN}`")
    return headers


def _with_placeholder(template: str) -> str:
    if savable_url(template) and not re.search(r"\{(?:path|file)\}", template):
        raise SpecError("`url_template` must hold {path} or {file}")
    return template


def _with_path_group(regex: str) -> str:
    try:
        if regex and "path" not in re.compile(regex).groupindex:
            raise ValueError("the regex needs a group (?P<path>...)")
    except re.error as error:
        raise ValueError(f"it is not a regex: {error}") from error
    return regex


def _known_fields(fields: dict[str, str]) -> dict[str, str]:
    if unknown := sorted(set(fields) - set(FEED_FIELDS)):
        raise SpecError(f"`fields` has {unknown[0]!r}; it maps {', '.join(FEED_FIELDS)}")
    return fields


def _check_one_entry(source: Source) -> None:
    if len(source.entry) > 1:
        raise SpecError(f"{source.strategy} takes one `entry`; `include` chooses among its folders")


UrlTemplate = Annotated[str, AfterValidator(_with_placeholder)]


class HttpSource(Source):
    """One that may be read over HTTP."""

    headers: Annotated[dict[str, str], AfterValidator(_naming_variables)] = Field(default={})

    @property
    def request_headers(self) -> Mapping[str, str]:
        return self.headers


class SiteSource(HttpSource):
    @model_validator(mode="before")
    @classmethod
    def _with_base_url(cls, keys: dict[str, Any]) -> dict[str, Any]:
        entry = keys.get("entry")
        first = entry[0] if isinstance(entry, list | tuple) and entry else entry
        if keys.get("base_url") or not isinstance(first, str) or not is_web_url(first.strip()):
            return keys
        return keys | {"base_url": folder_of(first.strip())}

    def check_entry(self) -> None:
        for entry in self.entry:
            if not is_web_url(entry):
                raise SpecError(f"`entry` is {entry!r}, but {self.strategy} needs an http or https URL")


class FileSource(Source):
    """One whose pages are files."""

    url_template: UrlTemplate = ""


class ListedSource(SiteSource):
    page_suffix: str = ""

    @property
    def reader(self) -> str:
        return "listed"


class ExportSource(SiteSource):
    lists_itself = True

    delimiter: Annotated[str, AfterValidator(_with_path_group)] = ""
    url_template: UrlTemplate = ""

    @property
    def reader(self) -> str:
        return "export"


class CrawlSource(SiteSource):
    knows_total = False
    lists_itself = True


class ApiSource(SiteSource):
    def check_entry(self) -> None:
        super().check_entry()
        if len(self.entry) > 1:
            raise SpecError("openapi takes one `entry`; add each description as a source of its own")


class FolderSource(FileSource):
    subfolder: str = ""

    @property
    def label(self) -> Label:
        try:
            root = Path(os.path.commonpath(map(os.path.realpath, self.watched_paths))).as_uri()
        except ValueError:  # folders on two drives, or a path that no system takes: the build says so
            root = ""
        return replace(super().label, root=root)

    @property
    def watched_paths(self) -> tuple[Path, ...]:
        return tuple(Path(entry, self.subfolder.strip("/")) for entry in self.entry)

    @property
    def dates_are_versions(self) -> bool:
        """In a folder of one's own, dates are more often those of meetings."""
        return bool(self.version)


class GitSource(FileSource, HttpSource):
    """It is never watched: a repository changes by its commits, which its files' time stamps do not tell."""

    ref: str = ""
    subfolder: str = ""

    def check_entry(self) -> None:
        _check_one_entry(self)

    @property
    def implied_credentials(self) -> str:
        return "an SSH key" if _SSH_REMOTE.match(self.entry[0]) else ""


class FeedSource(HttpSource):
    fields: Annotated[dict[str, str], AfterValidator(_known_fields)] = Field(default={})

    @property
    def watched_paths(self) -> tuple[Path, ...]:
        return () if any(map(is_web_url, self.entry)) else tuple(map(Path, self.entry))


class BucketSource(FileSource):
    secret_variables = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
    setting_variables = ("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")

    endpoint_url: Annotated[str, AfterValidator(savable_url)] = ""

    def check_entry(self) -> None:
        _check_one_entry(self)
        if not self.entry[0].startswith("s3://"):
            raise SpecError("`entry` must look like s3://BUCKET/PREFIX")

    @property
    def addresses(self) -> tuple[str, ...]:
        return (self.endpoint_url,) if self.endpoint_url else self.entry

    @property
    def implied_credentials(self) -> str:
        return "a bucket's credentials"


class PackageSource(FileSource):
    """One version of a package. Its `entry` is `pypi:NAME@VERSION`, `npm:NAME@VERSION` or the path of an archive."""

    # These are no keys of the YAML. They are not dumped, so two projects with the same pin have the same recipe.
    dependency: Dependency | None = Field(None, exclude=True)
    fetch: str = Field("", exclude=True)  # one of FETCH_LEVELS, to stop short of what ANYDOCS_FETCH allows
    private: frozenset[Package] = Field(frozenset(), exclude=True)  # the project's, which it may re-export from

    @classmethod
    def of(
        cls, dependency: Dependency, *, id: str = "", fetch: str = "", private: frozenset[Package] = frozenset()
    ) -> "PackageSource":
        package = dependency.package
        keys = {"id": id or package.plain_id, "title": package.name[:100], "strategy": "package", "entry": str(package)}
        return cls.model_validate(keys).model_copy(
            update={"dependency": dependency, "fetch": fetch, "private": private}
        )

    def check_entry(self) -> None:
        if len(self.entry) > 1:
            raise SpecError("package takes one `entry`; add each package as a source of its own")
        try:
            is_named = self.package is not None
        except RequestError as error:
            raise SpecError(str(error).rstrip(".")) from None
        if not is_named and ("://" in self.entry[0] or not self.entry[0].lower().endswith(ARCHIVE_SUFFIXES)):
            raise SpecError("`entry` must look like pypi:flask@3.1.0 or npm:zod, or be a wheel, sdist or tarball")

    @property
    def package(self) -> Package | None:
        """None for an archive."""
        return Package.parse(self.entry[0])

    @property
    def addresses(self) -> tuple[str, ...]:
        installed = self.dependency.installed if self.dependency else None
        return (str(installed),) if installed and self.fetch == "installed" else self.entry

    @property
    def watched_paths(self) -> tuple[Path, ...]:
        return () if self.package else (Path(self.entry[0]),)

    @property
    def is_fixed(self) -> bool:
        return bool(self.package and self.package.version)

    @property
    def dates_are_versions(self) -> bool:
        return False

    @property
    def label(self) -> Label:
        """A build adds the import names, and the version where the entry has none."""
        if (package := self.package) is None:
            return super().label
        names = (*self.aliases, package.name, self.dependency.alias if self.dependency else "")
        return replace(super().label, aliases=tuple(dict.fromkeys(filter(None, names))), version=package.version)


STRATEGIES: dict[str, type[Source]] = {
    "llms-txt": ListedSource,
    "sitemap": ListedSource,
    "llms-full": ExportSource,
    "crawl": CrawlSource,
    "openapi": ApiSource,
    "folder": FolderSource,
    "git": GitSource,
    "ndjson": FeedSource,
    "s3": BucketSource,
    "package": PackageSource,
}
