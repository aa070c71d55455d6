"""Which pages tell of changes, and which release each of their sections stands under."""

import re
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from anydocs.index.reader import Index
from anydocs.index.rows import PageRow, SectionRow

Number = tuple[int, ...]

_FULL_LENGTH = 3
_VERSION = r"\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d{0,4}(?![a-z]))?"
# "Version 2.3.0", "[1.2.0] - 2024-01-02" and "acme 1.2 (May)" head a release. "Python 3.7 is dropped" does not.
_RELEASE_HEADING = re.compile(
    rf"(?:[\d-]{{10}}\W+)?(?:version |release )?\[?v?({_VERSION})|(?:\S+[ @]){{1,3}}v?({_VERSION})(?: *$| [(-])", re.I
)
_IN_TITLE = re.compile(rf"(?<![\w.])v?({_VERSION})|\bv(\d{{1,3}})\b", re.I)
_CHANGELOG = re.compile(r"(?:docs?/)?(?:changes|history|news)(?:/.*)?", re.I)
_GUIDE = re.compile(
    r"(?:^|/)(?:v?\d[\w.]*[-_])?(?:migrat(?:ion|ing|e)|upgrad(?:ing|e))(?:[-_](?:guide|to|from|v?\d).*)?(?:/|$)"
)
_PAGES_OF_CHANGES: WeakKeyDictionary[Index, NDArray[np.bool_]] = WeakKeyDictionary()


def number_of(version: str) -> Number:
    """What is compared. A pre-release counts as the release that it leads to."""
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def in_full(version: str) -> Number:
    """2.0 and 2.0.0 are one."""
    number = number_of(version)
    return number + (0,) * (_FULL_LENGTH - len(number))


def version_held(index: Index) -> str:
    return index.summary.release.rpartition("@")[2] or index.label.version


def pages_of_changes(index: Index) -> NDArray[np.bool_]:
    """Changelogs, release notes and migration guides."""
    if index not in _PAGES_OF_CHANGES:
        by_path = [bool(_CHANGELOG.fullmatch(path) or _GUIDE.search(path.lower())) for path in index.paths]
        found = index.page_facts["news"] | np.array(by_path, np.bool_)
        _PAGES_OF_CHANGES[index] = found & ~index.entry_facts["entry"] & index.usual_pages
    return _PAGES_OF_CHANGES[index]


def release_in_heading(heading: str) -> str:
    found = _RELEASE_HEADING.match(heading)
    return found[1] or found[2] if found else ""


def release_in_trail(trail: str) -> str:
    return next(filter(None, map(release_in_heading, trail.split(" > "))), "")


def release_in_title(title: str) -> str:
    """The last, as a guide goes "from 1.4 to 2.0". One that only says "from" names the release that it leaves."""
    found = list(_IN_TITLE.finditer(title))
    if not found or title[: found[-1].start()].lower().endswith("from "):
        return ""
    return found[-1][1] or found[-1][2]


def release_of(page: PageRow, section: SectionRow) -> str:
    """Empty where neither its headings nor its page's title tell."""
    return release_in_trail(section.trail) or release_in_title(page.title)
