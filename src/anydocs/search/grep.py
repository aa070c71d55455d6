"""The lines that match a regex, found within a deadline."""

import math
import re
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from anydocs.errors import RequestError
from anydocs.index.reader import Index
from anydocs.index.schema import RUN_LENGTH, TRIGRAM_WORD
from anydocs.search.literals import Clause, required_literals

MAX_PATTERN_CHARS = 1000
MAX_REPEATS = 20_000  # the engine writes counted repeats out, so nested ones multiply
MAX_MATCHES = 5000
DEADLINE_SECONDS = 2.0
_MAX_OTHER_EDITION_MATCHES = MAX_MATCHES * 20  # most of them turn out to be repeats
_CLAUSES_LOOKED_UP = 4  # more rarely narrow the search further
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
    for run in sorted(runs):
        passages = index.encoded_texts(run * RUN_LENGTH, (run + 1) * RUN_LENGTH)
        ends: list[int] = []
        remaining = deadline - time.monotonic()
        for offset, line in _lines(b"".join(passages), needles):
            if (remaining := deadline - time.monotonic()) < 0:
                break
            if match := pattern.search(line, timeout=remaining):
                ends = ends or list(accumulate(map(len, passages)))
                passage = run * RUN_LENGTH + bisect_right(ends, offset)
                if wanted is None or wanted[passage]:
                    yield Match(index, passage, line, *match.span())
        if remaining < 0:
            raise TimeoutError


def _runs(index: Index, clauses: list[Clause]) -> set[int]:
    runs = None
    for clause in clauses[:_CLAUSES_LOOKED_UP]:
        options = [TRIGRAM_WORD.findall(literal) for literal in clause]
        if all(options):
            holding = set().union(*map(index.runs_holding, options))
            runs = holding if runs is None else runs & holding
    return set(range(math.ceil(index.summary.passages / RUN_LENGTH))) if runs is None else runs


def _has_letter_folding_to_ascii(text: bytes) -> bool:
    # Each such letter has one of these bytes, and looking for a byte is far quicker than the regex.
    return (b"\xc4" in text or b"\xc5" in text or b"\x84" in text) and bool(_FOLDS_TO_ASCII.search(text))


def _lines(text: bytes, needles: list[bytes]) -> Iterator[tuple[int, str]]:
    """With their offsets, the lines that are not blank and may hold one of the needles."""
    if not needles or _has_letter_folding_to_ascii(text):
        offset = 0
        for line in text.split(b"\n"):
            if line:
                yield offset, line.decode()
            offset += len(line) + 1
        return
    lowered = text.lower()
    spans = {}
    for needle in needles:
        position = lowered.find(needle)
        while position >= 0:
            end = lowered.find(b"\n", position)
            spans[lowered.rfind(b"\n", 0, position) + 1] = end
            position = lowered.find(needle, end + 1)
    for start in sorted(spans):
        if spans[start] > start:
            yield start, text[start : spans[start]].decode()
