"""The strings that every match of a regex must hold."""

import re
from importlib import import_module
from typing import Any

_parser: Any = import_module("re._parser")  # the only parser of Python's syntax that the library has
# Where the `regex` engine reads a pattern differently from that parser: classes in classes, fuzzy matching, spacing.
_OTHER_DIALECT = re.compile(r"\[[^\]]*(?:\[|--|&&|~~|\|\|)|(?<!\\)\{(?!\d*,?\d*\})|\\\\\{|\(\?[a-zA-Z-]*x")
_COST_OF_AN_ALTERNATIVE = 0.25  # in letters: a long literal narrows a search, and each alternative widens it

Clause = frozenset[str]  # at least one of these, in lower case


def required_literals(pattern: str) -> list[Clause]:
    """Every clause holds for every match, whatever its letter case. The most telling comes first."""
    if _OTHER_DIALECT.search(pattern):
        return []
    try:
        return sorted(_clauses(_parser.parse(pattern)), key=_strength, reverse=True)
    except (re.error, RecursionError, OverflowError, ValueError):
        return []


def _clauses(nodes: Any) -> list[Clause]:
    clauses: list[Clause] = []
    run = ""
    end: Any = None
    for operator, value in [*nodes, (end, end)]:
        if operator is _parser.LITERAL and _has_plain_case(chr(value)):
            run += chr(value).lower()
            continue
        if run:
            clauses.append(frozenset([run]))
            run = ""
        if operator is _parser.SUBPATTERN:
            clauses += _clauses(value[-1])
        elif operator in (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT) and value[0] > 0:
            clauses += _clauses(value[2])
        elif operator is _parser.BRANCH:
            options = [max(_clauses(branch), key=_strength, default=None) for branch in value[1]]
            if all(options):
                clauses.append(frozenset().union(*filter(None, options)))
    return clauses


def _has_plain_case(character: str) -> bool:
    """ASCII, or a letter with no case, as Chinese has none."""
    return character.isascii() or (
        character.isalpha() and character.lower() == character.upper() == character.casefold()
    )


def _strength(clause: Clause) -> float:
    return min(map(len, clause)) - len(clause) * _COST_OF_AN_ALTERNATIVE
