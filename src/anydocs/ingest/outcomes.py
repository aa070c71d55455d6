"""What reading one listed page can come to."""

from dataclasses import dataclass

from anydocs.text.page import RawPage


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


@dataclass(frozen=True, slots=True)
class Failed:
    """Could not be read this time; the previous text, if any, is kept."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Notice:
    """Something for the build's summary that concerns no single page, such as a dead nested index."""

    message: str
    hides_pages: bool = False  # then a page that is no longer listed may still exist, and is kept


Outcome = RawPage | Listed | Unchanged | Gone | Failed | Notice
