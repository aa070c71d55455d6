"""The reply of grep_docs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from anydocs.replies.labels import edition_label, named_line, page_details
from anydocs.replies.reply import Line, Name, Note, Reply, call

if TYPE_CHECKING:
    from anydocs.api.results import GrepResult, Match

_LINE_BYTES = 200
_SOURCES_NAMED = 10
_NO_MATCH = "No line matches. The pattern is a regex, tried on one line at a time; search_docs finds related words."


def grep_reply(result: GrepResult, pattern: str, source: str, *, ignore_case: bool, prefix: str) -> Reply:
    """The other arguments are the call's own, which its continuation repeats."""
    lines: list[Line] = [[Note(result.note)]] if result.note else []
    previous = None
    for match in result.matches:
        if match.ref != previous:
            lines.append(named_line(Name(str(match.ref), match.url), edition_label(match.page)))
        lines.append([f"  {_centred(match)}"])
        previous = match.ref
    if not result.matches:
        lines.append([_NO_MATCH])
    if result.part < result.parts:
        following = call(
            "grep_docs",
            pattern=pattern,
            source=source,
            ignore_case=None if ignore_case else False,
            prefix=prefix,
            part=result.part + 1,
        )
        lines.append([f"{_left_out(result)} Continue with ", following])
    if result.repeated:
        lines.append(
            [f"{result.repeated:,} identical lines in other versions or locales are left out; `prefix` selects one."]
        )

    def details() -> dict[str, Any]:
        return {
            "total": result.total,
            "complete": result.complete,
            "part": result.part,
            "parts": result.parts,
            "matches": [_details(match) for match in result.matches],
        }

    return Reply(lines, details, found=bool(result.matches))


def _left_out(result: GrepResult) -> str:
    text = f"{sum(count for _, count in result.remaining):,} more lines"
    if not result.complete:
        text = f"Over {text}"
    if len(result.remaining) > 1:
        spread = ", ".join(f"{source} {count:,}" for source, count in result.remaining[:_SOURCES_NAMED])
        text += f" ({spread})"
    return f"{text}."


def _centred(match: Match) -> str:
    line = match.line
    width = _LINE_BYTES * len(line) // len(line.encode())
    margin = max(width - (match.end - match.start), 0) // 2
    start = max(0, min(match.start - margin, len(line) - width))
    text = line[start : start + width].strip()
    if start:
        text = f"…{text}"
    if start + width < len(line):
        text += "…"
    return text


def _details(match: Match) -> dict[str, Any]:
    return {
        "ref": str(match.ref),
        "url": match.url,
        "line": match.line,
        "start": match.start,
        "end": match.end,
        "page": page_details(match.page),
    }
