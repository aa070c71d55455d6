"""A pattern to the lines that match it, one part at a time."""

import math
import re
from collections import Counter

from anydocs.api.pages import page_record, pages_under, split_prefix
from anydocs.api.results import GrepResult, Match
from anydocs.api.snapshot import Snapshot
from anydocs.errors import NotReadyError, RequestError
from anydocs.search import grep as engine
from anydocs.search.refs import passage_ref
from anydocs.text.links import public_url

MATCHES_A_PART = 20
_PLAIN_TEXT_CHARS = 200  # a longer pattern is not tried again as plain text
_REGEX_SYNTAX = re.compile(r"[$^?*+(\[{]")
_NAME_WITH_PLUSES = re.compile(r"\w+\+\+")  # C++ is a regex too, for any C
_TOO_SLOW = (
    f"Stopped at the deadline of {engine.DEADLINE_SECONDS:g} s. Simplify the pattern, or give `source` or `prefix`."
)


def grep(snapshot: Snapshot, pattern: str, source: str, *, ignore_case: bool, prefix: str, part: int) -> GrepResult:
    meant = re.escape(pattern) if _NAME_WITH_PLUSES.fullmatch(pattern) else pattern
    found = _found(snapshot, meant, source, ignore_case, prefix)
    may_be_text = len(pattern) <= _PLAIN_TEXT_CHARS and _REGEX_SYNTAX.search(pattern)
    as_text = may_be_text and not (found.matches or found.timed_out)
    if as_text:
        found = _found(snapshot, re.escape(pattern), source, ignore_case, prefix)
    if found.timed_out and not found.matches:
        raise RequestError(_TOO_SLOW)
    pending = "" if source else snapshot.pending_notice
    if pending and not (found.matches or prefix):
        raise NotReadyError(f"No line matches in the sources that are here. {pending}")
    parts = math.ceil(len(found.matches) / MATCHES_A_PART) or 1
    if not 1 <= part <= parts:
        raise RequestError(f"There is no part {part}; the last is {parts}.")
    notes = []
    if found.timed_out:
        notes.append(_TOO_SLOW)
    if pending:
        notes.append(pending)
    if as_text and found.matches:
        notes.append("Nothing matches it as a regex, so it was taken as plain text.")
    end = part * MATCHES_A_PART
    return GrepResult(
        matches=tuple(map(_record, found.matches[end - MATCHES_A_PART : end])),
        total=len(found.matches),
        complete=not (found.capped or found.timed_out),
        part=part,
        parts=parts,
        remaining=tuple(Counter(match.source.label.id for match in found.matches[end:]).most_common()),
        repeated=found.repeated,
        note=" ".join(notes),
    )


def _found(snapshot: Snapshot, pattern: str, source: str, ignore_case: bool, prefix: str) -> engine.Found:
    source, prefix = split_prefix(snapshot, source, prefix)
    scope = {index: pages_under(index, prefix) if prefix else None for index in snapshot.indexes(source)}
    if prefix and not any(scope.values()):
        raise RequestError(f"No page's path starts with {prefix[:200]!r}. list_pages shows the folders.")
    return engine.grep(pattern, scope, ignore_case=ignore_case)


def _record(match: engine.Match) -> Match:
    (place,) = match.source.locate([match.passage])
    return Match(
        ref=passage_ref(match.source.label.id, place),
        url=public_url(place.page.url, place.section.anchor),
        line=match.line,
        start=match.start,
        end=match.end,
        page=page_record(match.source, place.page),
    )
