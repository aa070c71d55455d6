"""What reading one listed page can come to."""

from collections.abc import Collection
from dataclasses import dataclass, field

from anydocs.catalog.holdings import Holdings
from anydocs.catalog.symbol import Symbol
from anydocs.errors import IngestError
from anydocs.ingest.formats.document import Document
from anydocs.text.editions.declared import Declared
from anydocs.text.page import NO_VALIDATORS, Validators

_REASON_CHARS = 200
_NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class RawPage:
    """A page that was fetched and read. `make_page` finishes it."""

    path: str  # below the source's base, with no leading or trailing slash; "index" for the root
    url: str  # what a reader opens; empty where the page has no address of its own
    document: Document
    title: str = ""  # from the listing, for a page that does not give its own
    description: str = ""  # likewise
    fetched_from: str = ""  # what relative links resolve against, where that is not `url`
    validators: Validators = NO_VALIDATORS


@dataclass(frozen=True, slots=True)
class Listed:
    """The number of pages found so far, for a progress bar. A crawl reports it again as it grows."""

    total: int


@dataclass(frozen=True, slots=True)
class Unchanged:
    """The previous build's page still holds."""

    path: str


@dataclass(frozen=True, slots=True)
class Gone:
    """Listed, but no page: a 404 or 410, a redirect out of the source, an empty shell."""

    path: str
    reason: str
    is_deleted: bool = field(default=False, kw_only=True)  # the site itself says so


@dataclass(frozen=True, slots=True)
class StandIn(Gone):
    """Answered with 200, but with a login form, an empty shell or what the site gives for any URL.

    Only the builder, which knows the last build, can tell whether the page is gone or merely hidden.
    """

    markdown: str = ""
    is_login: bool = False


@dataclass(frozen=True, slots=True)
class Failed:
    """Could not be read this time; the previous text, if any, is kept."""

    path: str
    reason: str

    @classmethod
    def because(cls, path: str, error: Exception) -> "Failed":
        """For any exception at all: one odd page must not cost the others their place."""
        if isinstance(error, IngestError):
            return cls(path, str(error))
        return cls(path, f"{type(error).__name__}: {str(error)[:_REASON_CHARS]}")


@dataclass(frozen=True, slots=True)
class Notice:
    """Something for the build's summary that concerns no single page, such as a dead nested index."""

    message: str
    hides_pages: bool = False  # then a page that is no longer listed may still exist, and is kept


@dataclass(frozen=True, slots=True)
class VersionSettings:
    """All that the source's generator says of versions. Without this outcome, what the last build found stands."""

    declared: tuple[Declared, ...]


@dataclass(frozen=True, slots=True)
class PackageRead:
    """The last outcome of a package."""

    holdings: Holdings


@dataclass(frozen=True, slots=True)
class ApiRead:
    """A package's symbols, for its index's table. Their text came as pages."""

    symbols: tuple[Symbol, ...]


def counted(what: str, names: Collection[str]) -> list[Notice]:
    """One line for all of a kind, with the first few by name; none if there are none."""
    if not names:
        return []
    shown = [name[:_REASON_CHARS] for name in sorted(names)[:_NAMES_SHOWN]]
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return [Notice(f"{what}: {len(names):,} ({', '.join(shown)}{more})")]


Outcome = ApiRead | PackageRead | VersionSettings | RawPage | Listed | Unchanged | Gone | Failed | Notice
