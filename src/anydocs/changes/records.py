"""One difference between two versions of a package's API."""

from dataclasses import dataclass
from enum import StrEnum

from anydocs.catalog.ref import Ref


class ChangeKind(StrEnum):
    """What breaks most comes first."""

    REMOVED = "removed"
    MOVED = "moved"  # or renamed: the old name is gone, and `replacement` is the new one
    REQUIRED = "required"  # a parameter that callers must now give
    DEFAULT = "default changed"
    DEPRECATED = "deprecated"
    ADDED = "added"


@dataclass(frozen=True, slots=True)
class Explanation:
    sentence: str  # the changelog's or the migration guide's own words
    ref: Ref
    version: str = ""  # the release that it stands under, where that is known


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiChange:
    kind: ChangeKind
    name: str  # the symbol, as users of the older version import it
    parameter: str = ""  # if the change is to one of its parameters; a class has its constructor's
    other_names: tuple[str, ...] = ()  # by which the older version offered it too: aliases, and through subclasses
    before: str = ""  # for a default
    after: str = ""
    replacement: str = ""  # a name or a parameter, where one is known
    message: str = ""  # of a deprecation, in either version
    explanation: Explanation | None = None
    internal: bool = False  # of a name that was not advertised: news only to a project that uses it
