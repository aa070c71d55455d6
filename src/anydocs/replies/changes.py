"""The reply of list_changes."""

from dataclasses import asdict
from typing import Any

from anydocs.api.changes import Entry, PackageChanges
from anydocs.api.site_changes import SiteChanges
from anydocs.api.versions import Side
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.replies.reply import Line, Name, Note, Reply, call, joined
from anydocs.replies.site_changes import site_changes_reply
from anydocs.text.safe import one_line, shortened

_FIRST_REPLY_CHARS = 3600
_QUOTE_CHARS = (320, 220, 140, 80)  # the longest with which the first reply fits
_PLACES_SHOWN = 4
_DEFAULT_CHARS = 50
_BREAKING = (ChangeKind.REMOVED, ChangeKind.MOVED, ChangeKind.REQUIRED, ChangeKind.DEFAULT)


def changes_reply(result: PackageChanges | SiteChanges, query: str, part: int) -> Reply:
    return _package_reply(result, query) if isinstance(result, PackageChanges) else site_changes_reply(result, part)


def _package_reply(result: PackageChanges, query: str) -> Reply:
    for quote_chars in _QUOTE_CHARS:
        lines = _lines(result, query, quote_chars)
        if result.part > 1 or len(joined(lines)) <= _FIRST_REPLY_CHARS:
            break
    return Reply(lines, lambda: _details(result), found=bool(result.entries or not query or not result.new_source))


def _lines(result: PackageChanges, query: str, quote_chars: int) -> list[Line]:
    package = result.old.package
    span = f"{package.name} {_version(result.old)} to {_version(result.new)}"
    if package == result.new.package:
        return [[f"{span}: that is one version. Give an older `since`, or a newer `until`."]]
    about = f" about {shortened(query, _DEFAULT_CHARS)!r}" if query else ""
    lines: list[Line] = [[f"{span}: {result.total:,} API change{'' if result.total == 1 else 's'}{about}."]]
    lines += [[Note(note)] for note in result.notes if result.part == 1]
    if result.total and result.files is not None and not result.touching and result.part == 1:
        lines.append([f"None was found to touch this project (files read: {result.files:,})."])
    heading = ""
    for entry in result.entries:
        if heading != (heading := _heading(entry, result)):
            lines.append([heading])
        lines += _entry_lines(entry, quote_chars)
    if result.remaining:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in result.remaining)
        following = call(
            "list_changes",
            source=f"{package.ecosystem}:{package.name}",
            since=package.version,
            until=result.new.package.version,
            query=query,
            part=result.part + 1,
        )
        lines.append([f"Left: {counts}. Narrow with `query`, or continue with ", following])
    if result.part == 1:
        search = call(
            "search_docs", query=query or f"changes in {result.new.package.version}", source=result.new_source
        )
        lines.append(["For changes of behaviour: ", search])
    return lines


def _version(side: Side) -> str:
    return side.package.version + (f" ({side.meaning})" if side.meaning else "")


def _heading(entry: Entry, result: PackageChanges) -> str:
    if entry.places:
        return f"Touches this project ({result.touching:,}):"
    if entry.change.kind in _BREAKING:
        return "Breaks other code:" if result.touching else "Breaks:"
    return "Breaks nothing yet:"


def _entry_lines(entry: Entry, quote_chars: int) -> list[Line]:
    change = entry.change
    lines: list[Line] = [[f"- {change.kind}: {_subject(entry)}{_outcome(change)}"]]
    if entry.places:
        shown = entry.places[:_PLACES_SHOWN]
        places = ", ".join(f"{one_line(at.file)}:{at.line}{' (probably)' if at.is_guess else ''}" for at in shown)
        more = len(entry.places) - len(shown)
        lines.append([f"  at {places}" + (f" and {more:,} more" if more else "")])
    if change.explanation:
        version = f"{change.explanation.version}: " if change.explanation.version else ""
        sentence = shortened(one_line(change.explanation.sentence), quote_chars)
        lines.append([f'  {version}"{sentence}" ', Name(str(change.explanation.ref))])
    if change.message and not change.replacement:  # advice that is no name
        lines.append([f"  Deprecation: {shortened(one_line(change.message), quote_chars)}"])
    return lines


def _subject(entry: Entry) -> str:
    """A name leaves out what it shares with the one before: `httpx.get, .post`."""
    change = entry.change
    names, parent = [], None
    for name in (change.name, *entry.alike):
        owner, _, last = name.rpartition(".")
        names.append(f".{last}" if owner and owner == parent else name)
        parent = owner
    return (f"parameter `{change.parameter}` of " if change.parameter else "") + ", ".join(names)


def _outcome(change: ApiChange) -> str:
    if change.kind is ChangeKind.DEFAULT:
        before, after = (shortened(one_line(value), _DEFAULT_CHARS) for value in (change.before, change.after))
        return f": was {before}, is {after}"
    return f". Use {change.replacement}" if change.replacement else ""


def _details(result: PackageChanges) -> dict[str, Any]:
    return {
        "since": str(result.old.package),
        "until": str(result.new.package),
        "total": result.total,
        "part": result.part,
        "parts": result.parts,
        "notes": result.notes,
        "changes": [_entry_details(entry) for entry in result.entries],
    }


def _entry_details(entry: Entry) -> dict[str, Any]:
    details: dict[str, Any] = asdict(entry.change) | {
        "alike": entry.alike,
        "places": [asdict(place) for place in entry.places],
    }
    if entry.change.explanation:
        details["explanation"]["ref"] = str(entry.change.explanation.ref)
    return details
