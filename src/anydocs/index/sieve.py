"""An SQL condition for the passages that may hold some strings. SQLite tests text far faster than it hands it over."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from anydocs.text.stored_links import ID_MARK

_MOST_OPTIONS = 8  # each is one more pass over the text
_LONGEST_OPTION = 40
# LIKE's own wildcards, and the letters that a case-blind regex also finds outside ASCII, where LIKE does not.
_ANY_CHARACTER = re.compile("[%iks]")


class Sieve(NamedTuple):
    sql: str  # about a column `text`
    values: list[str]


def sieve(clauses: Iterable[Collection[str]], source_id: str) -> Sieve:
    """It passes every text that has, in any letter case, one of the lower-case strings of each clause."""
    conditions: list[str] = []
    values: list[str] = []
    for clause in clauses:
        if len(clause) > _MOST_OPTIONS:
            continue
        options = [_ANY_CHARACTER.sub("_", option[:_LONGEST_OPTION]) for option in clause]
        if any(_may_overlap_id(option, source_id.lower()) for option in clause):
            options.append(ID_MARK)
        conditions.append(" or ".join(["text like ?"] * len(options)))
        values += [f"%{option}%" for option in options]
    return Sieve(" and ".join(f"({condition})" for condition in conditions) or "true", values)


def _may_overlap_id(string: str, source_id: str) -> bool:
    """Whether a ref can have the string only once its id is filled in."""
    prefix = f"{source_id}/"
    starts_inside = any(string.startswith(prefix[start:]) for start in range(len(source_id)))
    ends_inside = any(string.endswith(prefix[:end]) for end in range(1, len(prefix)))
    return starts_inside or ends_inside or string in prefix or prefix in string
