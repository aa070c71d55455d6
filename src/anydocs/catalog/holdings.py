"""What a package's index has, and how far its build went."""

from dataclasses import dataclass, fields
from typing import Any

from anydocs.settings import FETCH_LEVELS


@dataclass(frozen=True, slots=True, kw_only=True)
class Holdings:
    """All is empty for a source that is no package."""

    guide: str = ""  # where its guide is from: "package", "sdist" or "repository"; empty if it has none
    api: bool = False
    changelog: bool = False
    fetched: str = ""  # the furthest of ANYDOCS_FETCH's levels that its build was allowed to go to
    incomplete: bool = False  # a stage failed for a cause that may pass, so another build may find more
    remarks: tuple[str, ...] = ()  # clauses for the user, such as that the repository has no tag for this version
    release: str = ""  # the package that was read, as `pypi:flask@2.2.5`
    import_names: tuple[str, ...] = ()

    def is_all_within(self, level: str) -> bool:
        """Whether another build that may go so far would find no more."""
        return not self.incomplete and self.fetched in FETCH_LEVELS[FETCH_LEVELS.index(level) :]

    def holdings(self) -> dict[str, Any]:
        """These fields alone, also of a summary."""
        return {field.name: getattr(self, field.name) for field in fields(Holdings)}
