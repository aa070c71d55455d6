"""The lines that match a regex, found within a deadline."""

import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import regex

from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.index.schema import RUN_LENGTH, TRIGRAM_WORD
from anydocs.index.sieve import sieve
from anydocs.search.literals import Clause, required_literals

MAX_PATTERN_CHARS = 1000
MAX_REPEATS = 20_000  # the engine writes counted repeats out, so nested ones multiply
MAX_MATCHES = 5000
DEADLINE_SECONDS = 2.0
_MAX_OTHER_EDITION_MATCHES = MAX_MATCHES * 20  # most of them turn out to be repeats
_CLAUSES_LOOKED_UP = 4  # more rarely narrow the search further
_RUNS_AT_ONCE = 32  # about half a megabyte, between two looks at the clock
_COUNTED_REPEAT = re.compile(r"(\)?)\s*\{\s*(\d{1,9})")
_RECURSION = re.compile(r"\(\?(?:R|[+-]?\d|&|P>)")
_FOLDS_TO_ASCII = re.compile("İ|ı|ſ|\u212a".encode())


class Match(NamedTuple):
    source: Index
    passage: int
    line: str
    start: int
    end: int


@dataclass
class Found:
    matches: list[Match] = field(default_factory=list)
    repeated: int = 0  # the same lines in other versions or locales of a page
    capped: bool = False
    timed_out: bool = False


def grep(pattern: str, scope: Mapping[Index, Sequence[int] | None], *, ignore_case: bool = True) -> Found:
    """In the given pages of each index, or all; current editions first. Raises RequestError for a bad pattern."""
    compiled = _compiled(pattern, ignore_case)
    clauses = required_literals(pattern)
    deadline = time.monotonic() + DEADLINE_SECONDS
    found = Found()
    try:
        for index, pages in scope.items():
            _add(found, index, _matches(index, compiled, clauses, pages, deadline))
            if found.capped:
                break
    except (TimeoutError, MemoryError):
        found.timed_out = True
    return found


def _compiled(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    if not pattern or len(pattern) > MAX_PATTERN_CHARS:
        raise RequestError(f"The pattern must have from 1 to {MAX_PATTERN_CHARS:,} characters.")
    if _repeats(pattern) > MAX_REPEATS or _RECURSION.search(pattern):
        raise RequestError(f"The pattern recurses, or its counted repeats multiply to over {MAX_REPEATS:,}.")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0, cache_pattern=False)
    except Exception as error:  # its parser raises a range of built-in errors besides its own
        raise RequestError(
            f"The pattern is not a valid regex: {error}. Escape ( [ * + ? and . with a backslash."
        ) from error


def _repeats(pattern: str) -> int:
    """At most how often the engine writes anything out: the groups' counts multiply, as they may be nested."""
    of_groups = longest_single = 1
    for closes_group, count in _COUNTED_REPEAT.findall(pattern):
        if closes_group:
            of_groups *= int(count) or 1
        else:
            longest_single = max(longest_single, int(count))
    return of_groups * longest_single


def _add(found: Found, index: Index, matches: Iterator[Match]) -> None:
    others: list[Match] = []
    first = len(found.matches)
    usual = index.usual_passages
    try:
        for match in matches:
            if usual is None or usual[match.passage]:
                found.matches.append(match)
            else:
                others.append(match)
            if len(found.matches) >= MAX_MATCHES or len(others) >= _MAX_OTHER_EDITION_MATCHES:
                found.capped = True
                break
    finally:
        if others:
            fresh = _without_repeats(index, others, found.matches[first:])
            found.matches += fresh
            found.repeated += len(others) - len(fresh)


def _without_repeats(index: Index, others: list[Match], usual: list[Match]) -> list[Match]:
    """Of the matches in other editions, those whose line no usual or newer edition of the same page has."""
    pages = index.passage_pages
    families = index.page_facts["family"].take(pages)
    shown_from = {(families[match.passage], match.line): None for match in usual}
    for match in reversed(others):  # of old versions, the newest sorts last
        shown_from.setdefault((families[match.passage], match.line), pages[match.passage])
    return [match for match in others if shown_from[families[match.passage], match.line] == pages[match.passage]]


def _matches(
    index: Index, pattern: regex.Pattern[str], clauses: list[Clause], pages: Sequence[int] | None, deadline: float
) -> Iterator[Match]:
    runs = _runs(index, clauses)
    wanted = None if pages is None else np.isin(index.passage_pages, pages)
    if wanted is not None:
        runs &= set((np.flatnonzero(wanted) // RUN_LENGTH).tolist())
    needles = [literal.encode() for literal in clauses[0]] if clauses else []
    in_order = sorted(runs)
    condition = sieve(clauses[:_CLAUSES_LOOKED_UP], index.label.id)
    for start in range(0, len(in_order), _RUNS_AT_ONCE):
        _remaining(deadline)
        for passage, text in index.sifted_texts(in_order[start : start + _RUNS_AT_ONCE], condition):
            if wanted is not None and not wanted[passage]:
                continue
            for line in _lines(text, needles):
                if match := pattern.search(line, timeout=_remaining(deadline)):
                    yield Match(index, passage, line, *match.span())


def _remaining(deadline: float) -> float:
    """Raises TimeoutError once it has passed."""
    if (seconds := deadline - time.monotonic()) < 0:
        raise TimeoutError
    return seconds


def _runs(index: Index, clauses: list[Clause]) -> set[int]:
    runs = None
    for clause in clauses[:_CLAUSES_LOOKED_UP]:
        options = [TRIGRAM_WORD.findall(literal) for literal in clause]
        if all(options):
            holding = set().union(*map(index.runs_holding, options))
            runs = holding if runs is None else runs & holding
    return set(range(math.ceil(index.summary.passages / RUN_LENGTH))) if runs is None else runs


def _lines(text: bytes, needles: list[bytes]) -> list[str]:
    """The lines of a passage that are not blank and may hold one of the needles."""
    if not needles or (not text.isascii() and _FOLDS_TO_ASCII.search(text)):
        return [line for line in text.decode().split("\n") if line]
    lowered = text.lower()
    spans = {}
    for needle in needles:
        position = lowered.find(needle)
        while position >= 0:
            end = lowered.find(b"\n", position)
            spans[lowered.rfind(b"\n", 0, position) + 1] = end
            position = lowered.find(needle, end + 1)
    return [text[start:end].decode() for start, end in sorted(spans.items()) if end > start]
