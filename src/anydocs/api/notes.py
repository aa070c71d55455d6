"""The one NOTE line of a search. A NOTE on a good answer teaches agents to ignore NOTEs, so it is rare."""

import re
from collections.abc import Iterable

from anydocs.api.snapshot import Snapshot
from anydocs.search.engine import Result
from anydocs.search.filters import edition_named
from anydocs.text.safe import shortened
from anydocs.text.words import script_of

_MOST_NAMED = 4
_LEADING_HITS = 3
_PRODUCT_CHARS = 40
_WORD_CHARS = 60
_PASTED_WORDS = 12  # a longer query is pasted text, where unknown names are the user's own


def search_note(result: Result, snapshot: Snapshot, text: str, *, scoped: bool) -> str:
    notes = []
    if result.respelled:
        notes.append(
            "Searched for " + ", ".join(f"{new} (you wrote {old})" for old, new in result.respelled.items()) + "."
        )
    if scripts := result.scripts_lacking:
        words = _quoted(word for word in result.unknown if script_of(word) != "Latin")
        notes.append(f"These docs never use the {' or '.join(scripts)} words {words}; ask in the docs' own language.")
    if telling := [word for word in _telling_words(result) if script_of(word) == "Latin"]:
        notes.append(f"These docs never use {_quoted(telling)}.")
    if result.phrase_missing:
        notes.append("No passage has the quoted phrase, so its words were searched.")
    if result.hits and (stale := snapshot.stale_notice(result.hits[0].index.label.id)):
        notes.append(stale)
    notes += _missing_version(text, result)
    if not scoped:
        notes += _missing_products(result, snapshot, text)
    if result.weak and result.hits:
        notes.append("Weak match: the docs may not cover this.")
    return " ".join(notes)


def _telling_words(result: Result) -> list[str]:
    if result.weak:
        return result.unknown
    return result.foreign if len(result.query.words) <= _PASTED_WORDS else []


def _missing_version(text: str, result: Result) -> list[str]:
    if not result.hits or not (page := result.hits[0].place.page).version:
        return []
    versions = result.hits[0].index.summary.versions
    shape = r"\d{4}-\d\d-\d\d" if re.fullmatch(r"\d{4}-\d\d-\d\d", page.version) else r"v\d+(?:\.\d+)?"
    lacking = [
        name for name in re.findall(rf"(?<![\w/.-]){shape}(?![\w/-])", text) if edition_named(name, versions) is None
    ]
    return [f"Version {lacking[0]} is not indexed; this is {page.version}."] if lacking else []


def _missing_products(result: Result, snapshot: Snapshot, text: str) -> list[str]:
    if snapshot.pending_notice:
        return [snapshot.pending_notice]
    if any(mention.source in snapshot.ready for mention in snapshot.names.mentions(text)) and not result.weak:
        return []
    about = [f"{hit.place.page.title} {hit.place.section.trail}".lower() for hit in result.hits[:_LEADING_HITS]]
    for mention in snapshot.absent_names.mentions(text):
        name = text[mention.start : mention.end]
        # In lower case, a name such as `cursor` or `react` is more often a plain word, unless it heads the query.
        is_product = result.weak or not name.islower() or text.startswith(name)
        if is_product and not any(name.lower() in heading for heading in about):
            return [f"The docs of {shortened(name, _PRODUCT_CHARS)} are not indexed here."]
    return []


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{shortened(word, _WORD_CHARS)}"' for word in list(words)[:_MOST_NAMED])
