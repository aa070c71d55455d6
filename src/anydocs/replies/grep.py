"""grep_docs"""

import math
import re
from collections import Counter
from typing import Any

from anydocs.api.snapshot import Snapshot
from anydocs.errors import NotReadyError, RequestError
from anydocs.replies.labels import call, edition_label, page_details
from anydocs.replies.listings import pages_under, split_prefix
from anydocs.replies.reply import Reply
from anydocs.search.grep import DEADLINE_SECONDS, Found, Match, grep
from anydocs.search.refs import ref_of
from anydocs.text.links import public_url

LINES_A_PART = 20
_LINE_BYTES = 200


def grep_docs(
    snapshot: Snapshot, pattern: str, source: str = "", ignore_case: bool = True, prefix: str = "", part: int = 1
) -> Reply:
    meant = re.escape(pattern) if re.fullmatch(r"\w+\+\+", pattern) else pattern  # C++ is a regex too, for any C
    found = _found(snapshot, meant, source, ignore_case, prefix)
    as_text = (
        not (found.matches or found.timed_out)
        and bool(re.search(r"[$^?*+(\[{]", pattern))
        and len(pattern) <= _LINE_BYTES
    )
    if as_text:
        found = _found(snapshot, re.escape(pattern), source, ignore_case, prefix)
    slow = f"Stopped at the deadline of {DEADLINE_SECONDS:g} s. Simplify the pattern, or give `source` or `prefix`."
    if found.timed_out and not found.matches:
        raise RequestError(slow)
    if not (found.matches or source or prefix) and snapshot.pending_notice:
        raise NotReadyError(f"No line matches in the sources that are here. {snapshot.pending_notice}")
    last = math.ceil(len(found.matches) / LINES_A_PART) or 1
    if not 1 <= part <= last:
        raise RequestError(f"There is no part {part}; the last is {last}.")
    shown = found.matches[(part - 1) * LINES_A_PART : part * LINES_A_PART]
    places = [match.source.locate([match.passage])[0] for match in shown]
    refs = [ref_of(match.source.label.id, place) for match, place in zip(shown, places, strict=True)]
    notes = [slow] * found.timed_out + [snapshot.pending_notice] * bool(snapshot.pending_notice and not source)
    notes += ["Nothing matches it as a regex, so it was taken as plain text."] * bool(as_text and shown)
    lines = [f"NOTE: {' '.join(notes)}"] if notes else []
    for number, (match, place, ref) in enumerate(zip(shown, places, refs, strict=True)):
        if not number or ref != refs[number - 1]:
            lines.append(f"{ref}  {edition_label(match.source, place.page)}".rstrip())
        lines.append(f"  {_centred(match)}")
    if not shown:
        lines.append(
            "No line matches. The pattern is a regex, tried on one line at a time; search_docs finds related words."
        )
    if part < last:
        following = call(
            "grep_docs",
            pattern=pattern,
            source=source,
            ignore_case=None if ignore_case else False,
            prefix=prefix,
            part=part + 1,
        )
        lines.append(f"{_left_out(found, part)} Continue with {following}")
    if found.repeated:
        lines.append(
            f"{found.repeated:,} identical lines in other versions or locales are left out; `prefix` selects one."
        )

    def details() -> dict[str, Any]:
        rows = [
            {
                "ref": ref,
                "url": public_url(p.page.url, p.section.anchor),
                "line": m.line,
                "start": m.start,
                "end": m.end,
            }
            | {"page": page_details(m.source, p.page)}
            for m, p, ref in zip(shown, places, refs, strict=True)
        ]
        complete = not (found.capped or found.timed_out)
        return {"total": len(found.matches), "complete": complete, "part": part, "parts": last, "matches": rows}

    return Reply("\n".join(lines), details, found=bool(shown))


def _found(snapshot: Snapshot, pattern: str, source: str, ignore_case: bool, prefix: str) -> Found:
    source, prefix = split_prefix(snapshot, source, prefix)
    scope = {index: pages_under(index, prefix) if prefix else None for index in snapshot.indexes(source)}
    if prefix and not any(scope.values()):
        raise RequestError(f"No page's path starts with {prefix[:200]!r}. list_pages shows the folders.")
    return grep(pattern, scope, ignore_case=ignore_case)


def _left_out(found: Found, part: int) -> str:
    rest = found.matches[part * LINES_A_PART :]
    sources = Counter(match.source.label.id for match in rest)
    spread = (
        f" ({', '.join(f'{name} {count:,}' for name, count in sources.most_common(10))})" if len(sources) > 1 else ""
    )
    return f"{'Over ' * (found.capped or found.timed_out)}{len(rest):,} more lines{spread}."


def _centred(match: Match) -> str:
    line = match.line
    width = _LINE_BYTES * len(line) // len(line.encode())
    start = max(0, min(match.start - max(width - match.end + match.start, 0) // 2, len(line) - width))
    return "…" * bool(start) + line[start : start + width].strip() + "…" * (start + width < len(line))
