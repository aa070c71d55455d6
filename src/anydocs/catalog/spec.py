"""What every source's spec has. `strategies.py` adds each strategy's own keys, and `spec_files.py` reads the YAML."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from anydocs.catalog.label import Label
from anydocs.net.url_secrets import VARIABLE, has_credentials, secret_parameter
from anydocs.settings import SOURCE_ID
from anydocs.text.anchors import STYLES

Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Listed = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
]


class SpecError(ValueError):
    """Its message is whole, and is shown without the value, which may be a secret."""


class Source(BaseModel):
    """docs/sources.md describes each key. A strategy's class overrides the traits in which it differs."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True)

    knows_total: ClassVar[bool] = True  # the number of pages is known before they are read
    lists_itself: ClassVar[bool] = False  # pages are known only from the text of pages, which a login wall would hide
    secret_variables: ClassVar[tuple[str, ...]] = ()  # what it reads from the environment without naming it
    setting_variables: ClassVar[tuple[str, ...]] = ()

    id: str
    title: str = Field("", max_length=100)
    tags: Listed = ()
    aliases: Listed = ()
    strategy: str
    entry: Texts = Field(min_length=1)
    base_url: str = ""
    include: Listed = ()
    exclude: Listed = ()
    rewrite: dict[str, str] = {}
    expect_pages: int | tuple[int, int] | None = None
    slug_style: str = "github"
    version: str = ""
    locale: str = ""
    editions: bool = True
    optional: bool = False
    vectors: bool = True
    packages: Listed = ()
    project_files: Listed = ()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, keys: dict[str, Any]) -> dict[str, Any]:
        keys = {"title": keys.get("id", ""), **keys}
        for name in ("id", "slug_style"):
            if isinstance(keys.get(name), str):
                keys[name] = keys[name].strip().lower()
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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for url in (*self.entry, self.base_url, *self.rewrite.values()):
            savable_url(url)
        self.check_entry()
        return self

    def check_entry(self) -> None:
        """Raises SpecError for an `entry` that the strategy cannot read."""

    @property
    def reader(self) -> str:
        """The module of `ingest/strategies` that gets its pages."""
        return self.strategy

    @property
    def addresses(self) -> tuple[str, ...]:
        """Where a build connects to."""
        return self.entry

    @property
    def watched_paths(self) -> tuple[Path, ...]:
        """The files and folders whose time stamps tell of every change; none if time stamps cannot."""
        return ()

    @property
    def request_headers(self) -> Mapping[str, str]:
        return {}

    @property
    def implied_credentials(self) -> str:
        """What it is read with that no key shows, in words for a message."""
        return ""

    @property
    def is_fixed(self) -> bool:
        """Whether its pages can never change, so that there is no use in reading them again."""
        return False

    @property
    def dates_are_versions(self) -> bool:
        return True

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
        example = f"{name}=${{DOCS_TOKEN}}" if name else "${DOCS_TOKEN}"
        return (
            "a URL must not hold what may be a secret; "
            f"put the value in a variable and name that, in single quotes, as in '...?{example}'"
        )
    return ""


def savable_url(url: str) -> str:
    if fault := url_fault(url):
        raise SpecError(fault)
    return url


def folder_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{parts.path.rpartition('/')[0]}/"


def _matches(globs: Iterable[str], spellings: Iterable[str]) -> bool:
    patterns = [f"{glob}*" if glob.endswith("/") else glob for glob in globs]
    return any(fnmatchcase(spelling, pattern) for pattern in patterns for spelling in spellings)
