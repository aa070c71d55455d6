"""The records that `Docs` returns. They hold no open file, so they outlive it."""

from dataclasses import dataclass

from anydocs.catalog.ref import Ref


@dataclass(frozen=True, slots=True)
class Page:
    source: str
    path: str
    url: str
    title: str
    description: str
    version: str
    locale: str
    size: int  # in bytes
    etag: str
    last_modified: str
    indexed_at: str
    is_current: bool  # False in any version of the docs but the current one
    is_translation: bool
    caveat: str = ""  # on its version, such as that it is not locked
    is_package: bool = False

    @property
    def ref(self) -> Ref:
        return Ref(self.source, self.path)


@dataclass(frozen=True, slots=True)
class Hit:
    ref: Ref
    url: str
    heading: str
    trail: str  # the heading with those above it; empty at the top of a page
    score: float
    excerpt: tuple[str, ...]  # lines; the lower hits have none
    page: Page
    symbol: str = ""  # the full name of the entry of a package's API that it is in
    deprecated: bool = False  # that entry is
    release: str = ""  # in a changelog, the one that a heading above its own names


@dataclass(frozen=True, slots=True)
class SearchResult:
    query: str
    hits: tuple[Hit, ...]
    note: str  # what must be said of the match, such as a respelled word
    weak: bool
    code: str  # the language that was asked for
    code_choices: tuple[str, ...]  # if it gave no hit, the languages that the docs have


@dataclass(frozen=True, slots=True)
class Citation:
    ref: Ref
    url: str
    quotes: tuple[str, ...]  # lines, as in a hit's excerpt
    page: Page


@dataclass(frozen=True, slots=True)
class Answer:
    citations: tuple[Citation, ...]  # none if the match is weak
    note: str


@dataclass(frozen=True, slots=True)
class Heading:
    ref: Ref
    text: str
    level: int
    size: int  # of its section, in bytes


@dataclass(frozen=True, slots=True)
class Passage:
    ref: Ref
    text: str


@dataclass(frozen=True, slots=True)
class Reading:
    ref: Ref
    url: str
    page: Page
    text: str  # Markdown
    part: int
    next_part: int | None = None
    language: str = ""  # the tab that was asked for
    outline: tuple[Heading, ...] | None = None  # for the first part of a long page
    outline_is_cut: bool = False
    passages: tuple[Passage, ...] | None = None  # where a query or a row's key chose them; `text` is these joined
    note: str = ""


@dataclass(frozen=True, slots=True)
class Match:
    ref: Ref
    url: str
    line: str
    start: int
    end: int
    page: Page


@dataclass(frozen=True, slots=True)
class GrepResult:
    matches: tuple[Match, ...]  # of this part
    total: int
    complete: bool  # False if it stopped at the deadline or at the limit on matches
    part: int
    parts: int
    remaining: tuple[tuple[str, int], ...]  # each source with its matches in later parts, the most first
    repeated: int  # lines left out as other versions or locales repeat them
    note: str


@dataclass(frozen=True, slots=True)
class Folder:
    ref: Ref
    pages: int


@dataclass(frozen=True, slots=True)
class PageTitle:
    ref: Ref
    title: str


@dataclass(frozen=True, slots=True)
class Listing:
    source: str
    prefix: str
    total: int
    folders: tuple[Folder, ...]
    pages: tuple[PageTitle, ...]  # those in none of the folders


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    title: str
    tags: tuple[str, ...]
    aliases: tuple[str, ...]
    base_url: str
    optional: bool
    root: str
    changed_at: str
    pages: int
    passages: int
    versions: tuple[str, ...]  # the current one first
    locales: tuple[str, ...]  # the default one first
    digest: str
    model: str
    indexer: str
    format: int
    vectors: bool
    ready: bool  # whether its index is on this machine
    package: str = ""  # as in pypi:flask@3.1.0, for a dependency or a fetched package
    caveat: str = ""  # on its version, or why it cannot be had


@dataclass(frozen=True, slots=True)
class SourceList:
    sources: tuple[Source, ...]
    notes: tuple[str, ...]  # why any is missing or old


@dataclass(frozen=True, slots=True)
class Ingested:
    ref: Ref
    changed: bool
    served_after_restart: bool  # False if ANYDOCS_SOURCES leaves its source out


@dataclass(frozen=True, slots=True)
class SourceUpdate:
    id: str
    summary: str  # its pages and what changed; empty after an error
    error: str


@dataclass(frozen=True, slots=True)
class UpdateResult:
    sources: tuple[SourceUpdate, ...]
    remarks: tuple[str, ...]  # what was not tried, and why
    errors: tuple[str, ...]  # source files that cannot be read
    failed: bool
