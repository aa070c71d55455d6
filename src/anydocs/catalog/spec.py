"""A source's YAML, validated, and the folders that hold such files."""

from __future__ import annotations

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from anydocs.catalog.label import Label
from anydocs.errors import ConfigError
from anydocs.net.url_secrets import VARIABLE, has_credentials, redacted, secret_parameter
from anydocs.settings import SOURCE_ID
from anydocs.text.anchors import STYLES

MAX_YAML_BYTES = 100_000
WEB_STRATEGIES = ("llms-txt", "sitemap", "llms-full", "crawl")
FEED_FIELDS = ("url", "path", "title", "description", "content")

Strategy = Literal["llms-txt", "sitemap", "llms-full", "crawl", "folder", "git", "ndjson", "s3"]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Listed = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
]


class Source(BaseModel):
    """docs/sources.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True)

    id: str
    title: str = Field("", max_length=100)
    tags: Listed = ()
    aliases: Listed = ()
    strategy: Strategy
    entry: Texts = Field(min_length=1)
    base_url: str = ""
    page_suffix: str = ""
    include: Listed = ()
    exclude: Listed = ()
    rewrite: dict[str, str] = {}
    expect_pages: int | tuple[int, int] | None = None
    slug_style: str = "github"
    version: str = ""
    locale: str = ""
    optional: bool = False
    vectors: bool = True
    delimiter: str = ""
    url_template: str = ""
    headers: dict[str, str] = {}
    ref: str = ""
    subfolder: str = ""
    fields: dict[str, str] = {}
    endpoint_url: str = ""
    packages: Listed = ()
    project_files: Listed = ()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, keys: dict[str, Any]) -> dict[str, Any]:
        keys = {"title": keys.get("id", ""), **keys}
        for name in ("id", "strategy", "slug_style"):
            if isinstance(keys.get(name), str):
                keys[name] = keys[name].strip().lower()
        entry = keys.get("entry")
        entry = entry[0] if isinstance(entry, list | tuple) and entry else entry
        if keys.get("strategy") in WEB_STRATEGIES and not keys.get("base_url") and isinstance(entry, str):
            keys["base_url"] = folder_of(entry.strip()) if is_web_url(entry.strip()) else ""
        return keys

    @field_validator("id")
    @classmethod
    def _valid_id(cls, value: str) -> str:
        if not SOURCE_ID.fullmatch(value):
            raise ValueError("use up to 64 lower-case letters, digits and dashes, starting with a letter")
        return value

    @field_validator("title")
    @classmethod
    def _one_line(cls, value: str) -> str:
        return unicodedata.normalize("NFC", " ".join(value.split()))

    @field_validator("base_url")
    @classmethod
    def _folder_url(cls, value: str) -> str:
        if value and not is_web_url(value):
            raise ValueError("it must be an http or https URL")
        return value.rstrip("/") + "/" if value else ""

    @field_validator("slug_style")
    @classmethod
    def _known_style(cls, value: str) -> str:
        if value not in STYLES:
            raise ValueError(f"the styles are {', '.join(STYLES)}")
        return value

    @field_validator("expect_pages", mode="before")
    @classmethod
    def _count_or_range(cls, value: Any) -> Any:
        counts = [str(count).strip() for count in (value if isinstance(value, list | tuple) else [value])]
        if len(counts) not in (1, 2) or not all(map(str.isdecimal, counts)) or int(counts[0]) > int(counts[-1]):
            raise ValueError("give a whole number, or [fewest, most]")
        return counts[0] if len(counts) == 1 else counts

    @field_validator("delimiter")
    @classmethod
    def _names_a_path(cls, value: str) -> str:
        try:
            if value and "path" not in re.compile(value).groupindex:
                raise ValueError("the regex needs a group (?P<path>...)")
        except re.error as error:
            raise ValueError(f"it is not a regex: {error}") from error
        return value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for url in (*self.entry, self.base_url, self.endpoint_url, self.url_template, *self.rewrite.values()):
            if fault := url_fault(url):
                raise ValueError(fault)
        if self.strategy in WEB_STRATEGIES and (bad := [entry for entry in self.entry if not is_web_url(entry)]):
            raise ValueError(f"`entry` is {bad[0]!r}, but {self.strategy} needs an http or https URL")
        if self.strategy in ("git", "s3") and len(self.entry) > 1:
            raise ValueError(f"{self.strategy} takes one `entry`; `include` chooses among its folders")
        if self.strategy == "s3" and not self.entry[0].startswith("s3://"):
            raise ValueError("`entry` must look like s3://BUCKET/PREFIX")
        for name, value in self.headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not VARIABLE.search(value):
                raise ValueError("each of `headers` must name a variable, as in `Authorization: Bearer ${DOCS_TOKEN}`")
        if unknown := sorted(set(self.fields) - set(FEED_FIELDS)):
            raise ValueError(f"`fields` has {unknown[0]!r}; it maps {', '.join(FEED_FIELDS)}")
        if self.url_template and not re.search(r"\{(?:path|file)\}", self.url_template):
            raise ValueError("`url_template` must hold {path} or {file}")
        return self

    @property
    def label(self) -> Label:
        return Label(self.id, self.title, self.tags, self.aliases, self.base_url, self.optional)

    @property
    def expected_range(self) -> tuple[int, int] | None:
        if isinstance(self.expect_pages, int):
            return math.ceil(self.expect_pages * 4 / 5), self.expect_pages * 5 // 4
        return self.expect_pages

    def admits(self, *spellings: str) -> bool:
        """Whether `include` and `exclude` let in the page that goes by these URLs and paths."""
        return (not self.include or _matches(self.include, spellings)) and not self.excludes(*spellings)

    def excludes(self, *spellings: str) -> bool:
        return _matches(self.exclude, spellings)

    def rewritten(self, url: str) -> str:
        return next((new + url[len(old) :] for old, new in self.rewrite.items() if url.startswith(old)), url)


def is_web_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def url_fault(url: str, *, wary: bool = False) -> str:
    """Why the URL cannot be saved, in words that repeat no secret; "" if it can."""
    if "://" not in url:
        return ""
    if has_credentials(url):
        return "a URL must not hold credentials; name a variable under `headers`, or with --header"
    if VARIABLE.search(re.split(r"[/?#]", url.partition("://")[2])[0]):
        return "a URL can name a variable in its path or query, but not in its host"
    if (name := secret_parameter(url, wary=wary)) is not None:
        example = f"{name}=" * bool(name) + "${DOCS_TOKEN}"
        return (
            "a URL must not hold what may be a secret; "
            f"put the value in a variable and name that, in single quotes, as in '...?{example}'"
        )
    return ""


def folder_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{parts.path.rpartition('/')[0]}/"


def source_files(folder: Path) -> list[Path]:
    files = folder.iterdir() if folder.is_dir() else ()
    return sorted(file for file in files if file.suffix.lower() in (".yaml", ".yml") and file.name[0] != ".")


def load_sources(folder: Path, *, trusted: bool = False) -> tuple[dict[str, Source], dict[str, ConfigError]]:
    """The good sources by id, and what is wrong with each other file, by its name less the suffix."""
    sources: dict[str, Source] = {}
    errors = {}
    for file in source_files(folder):
        try:
            source = load_source(file, trusted=trusted)
            if sources.setdefault(source.id, source) is not source:
                raise ConfigError(f"{file}: another file in this folder has the id {source.id!r}.")
        except ConfigError as error:
            errors[file.stem.lower()] = error
    return sources, errors


def load_source(file: Path, *, trusted: bool = False) -> Source:
    """Raises ConfigError. A relative `entry` is taken from the file's own folder.

    A `trusted` file is read by libyaml, which is ten times as quick but has no limit on nesting.
    """
    try:
        if file.stat().st_size > MAX_YAML_BYTES:
            raise ConfigError(f"{file} is larger than {MAX_YAML_BYTES:,} bytes.")
        keys = yaml.load(
            file.read_bytes(), Loader=yaml.CBaseLoader if trusted and yaml.__with_libyaml__ else _TextLoader
        )
    except (OSError, yaml.YAMLError, RecursionError) as error:
        # Without the quoted lines, which may hold a secret.
        lines = [line for line in str(error).splitlines() if not line.startswith("    ")]
        cause = " ".join(" ".join(lines).replace('in "<byte string>", ', "at ").split()).rstrip(":") + "."
        hint = " A value that starts with * needs quotes." if "alias" in cause else ""
        raise ConfigError(f"{file} cannot be read as YAML: {cause}{hint}") from error
    if not isinstance(keys, dict):
        raise ConfigError(f"{file} must hold keys, such as `id: my-docs`.")
    source = make_source({key.strip().lower(): value for key, value in keys.items()}, where=str(file))
    entries = [
        entry if ":" in entry else str((file.parent / Path(entry).expanduser()).resolve()) for entry in source.entry
    ]
    return source.model_copy(update={"entry": tuple(entries)})


def make_source(keys: dict[str, Any], *, where: str) -> Source:
    """Raises ConfigError, whose message starts with `where`. An empty value counts as left out."""
    for key in keys:
        if key not in Source.model_fields:
            nearest = difflib.get_close_matches(key, Source.model_fields, 1, 0)[0]
            raise ConfigError(f"{where}: unknown key {key!r}. The nearest valid key is {nearest!r}.")
    try:
        return Source(**{key: value for key, value in keys.items() if value not in ("", None, "null", "~")})
    except ValidationError as error:
        raise ConfigError(redacted(f"{where}: {'; '.join(map(_complaint, error.errors()))}.")) from None


def dump_source(source: Source) -> str:
    keys = source.model_dump(mode="json", exclude_defaults=True)
    keys["entry"] = keys["entry"][0] if len(source.entry) == 1 else keys["entry"]
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `version: 1.10` and `locale: no` survive."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [str(key.value).strip().lower() for key, _ in node.value]
        if len(set(keys)) < len(keys):
            raise yaml.YAMLError(f"the key {max(keys, key=keys.count)!r} is given twice")
        return super().construct_mapping(node, deep)


def _complaint(error: Any) -> str:
    message: str = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return message
    key = error["loc"][0]
    if error["type"] == "missing":
        return f"the key `{key}` is missing"
    shown = f" is {redacted(error['input'])[:100]!r}" if isinstance(error["input"], str) and key != "headers" else ""
    return f"`{key}`{shown}: {message[0].lower()}{message[1:]}"


def _matches(globs: Iterable[str], spellings: Iterable[str]) -> bool:
    return any(fnmatchcase(spelling, glob + "*" * glob.endswith("/")) for glob in globs for spelling in spellings)
