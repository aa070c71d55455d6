"""The changes of a site or folder, in parts."""

from collections import Counter
from dataclasses import asdict
from itertools import accumulate
from os.path import commonprefix
from typing import Any

from anydocs.api.site_changes import SiteChange, SiteChanges
from anydocs.errors import RequestError
from anydocs.index.page_diff import EditKind
from anydocs.replies.reply import Line, Name, Note, Reply, call, joined

_FIRST_PART_BYTES = 3400  # with the closing call, about 1,000 tokens
_PART_BYTES = 8000
_SENTENCES = (50, 10, 4)  # of each side of a change: the most with which all fit in the first part
_FEWEST_SENTENCES = 2
_SENTENCE_CHARS = 220
_LEAD_CHARS = 80  # before the first difference, in a sentence that is cut
_NAME_CHARS = 100


def site_changes_reply(found: SiteChanges, part: int = 1) -> Reply:
    """Raises RequestError for a part that there is not."""
    head: list[Line] = [[_headline(found)]]
    head += [[Note(note)] for note in found.notes]
    room = _FIRST_PART_BYTES - _size(head)
    sentences = next((count for count in _SENTENCES if _all_fit(found.changes, count, room)), _FEWEST_SENTENCES)
    parts = _parts(found.changes, sentences, room)
    if not 1 <= part <= len(parts):
        raise RequestError(f"There is no part {part}: the last is {len(parts)}.")
    lines = head + parts[part - 1]
    if part < len(parts):
        following = call(
            "list_changes", source=found.source, since=found.since, until=found.until, query=found.query, part=part + 1
        )
        lines += [[], [f"Part {part} of {len(parts)}; `query` narrows. Next: ", following]]
    return Reply(lines, lambda: _details(found), found=bool(found.changes))


def _headline(found: SiteChanges) -> str:
    if found.by_version:
        span = f"from version {found.since} to {found.until}"
    else:
        bounds = {"since": found.since, "until": found.until}
        span = " ".join(f"{word} {day}" for word, day in bounds.items() if day) or "in all its history"
    topic = f', about "{found.query[:_NAME_CHARS]}"' if found.query else ""
    kinds = Counter(change.edit.kind for change in found.changes)
    counts = ", ".join(f"{kind} {kinds[kind]:,}" for kind in EditKind if kinds[kind])
    nothing = "no changes" if found.by_version else "no changes are recorded"
    return f"{found.source} {span}{topic}: {counts or nothing}."


def _all_fit(changes: list[SiteChange], sentences: int, room: int) -> bool:
    sizes = (_size(_lines(change, sentences)) + len(f"## {change.day}\n") for change in changes)
    return all(total <= room for total in accumulate(sizes))


def _parts(changes: list[SiteChange], sentences: int, room: int) -> list[list[Line]]:
    parts: list[list[Line]] = [[]]
    day = ""
    for change in changes:
        lines = _lines(change, sentences)
        if parts[-1] and _size(lines) > room:
            parts.append([])
            room, day = _PART_BYTES, ""
        if change.day != day:
            day = change.day
            lines = [[], [f"## {day}"], *lines[1:]]
        parts[-1] += lines
        room -= _size(lines)
    return parts


def _lines(change: SiteChange, sentences: int) -> list[Line]:
    edit = change.edit
    if edit.kind != EditKind.CHANGED:  # its start says what it is about
        sentences //= 2
    place = Name(str(change.ref)) if change.ref else f"(was {edit.path})"
    lines: list[Line] = [[], [place, f" {edit.kind}: {(edit.heading or edit.title)[:_NAME_CHARS]}"]]
    lines += [[f"- {_cut(text, edit.added)}"] for text in edit.removed[:sentences]]
    lines += [[f"+ {_cut(text, edit.removed)}"] for text in edit.added[:sentences]]
    if more := len(edit.removed[sentences:]) + len(edit.added[sentences:]) + edit.omitted:
        lines.append([f"({more:,} more)"])
    return lines


def _cut(sentence: str, others: tuple[str, ...]) -> str:
    """A long one is shown from just before where it parts from its other wording."""
    if len(sentence) <= _SENTENCE_CHARS:
        return sentence
    shared = max((len(commonprefix([sentence, other])) for other in others), default=0)  # noqa: RUF071
    start = sentence.rfind(" ", 0, max(shared - _LEAD_CHARS, 0)) + 1 or max(shared - 2 * _LEAD_CHARS, 0)
    end = start + _SENTENCE_CHARS
    return ("…" if start else "") + sentence[start:end] + ("…" if end < len(sentence) else "")


def _size(lines: list[Line]) -> int:
    return len(joined(lines).encode(errors="replace")) + 1


def _details(found: SiteChanges) -> dict[str, Any]:
    changes = [{"day": one.day, "ref": str(one.ref or ""), **asdict(one.edit)} for one in found.changes]
    return vars(found) | {"changes": changes}
