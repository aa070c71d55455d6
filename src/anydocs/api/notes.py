"""The one NOTE line of a search. A NOTE on a good answer teaches agents to ignore NOTEs, so it is rare."""

import re
from collections.abc import Iterable, Sequence

from anydocs.api.absence_note import absence_note
from anydocs.api.snapshot import Snapshot
from anydocs.api.version_note import version_note
from anydocs.index.reader import Index
from anydocs.search.engine import Result
from anydocs.search.lexicon import lexicon_of
from anydocs.search.scripts import answered_in_own_script
from anydocs.search.spelling import is_derived
from anydocs.search.strangers import is_covered, is_subject, is_typed_as_name, opens, strangers
from anydocs.text.links import loose_key
from anydocs.text.safe import shortened
from anydocs.text.words import is_identifier, script_of

_MOST_NAMED = 4
_PRODUCT_CHARS = 40
_WORD_CHARS = 60
_PASTED_WORDS = 12  # a longer query is pasted text, where unknown names are the user's own


def sources_meant(result: Result, snapshot: Snapshot, text: str, searched: Sequence[Index]) -> list[Index]:
    """Those that the query names; else those of its hits, the best first."""
    if len(searched) == 1:
        return list(searched)
    names = {mention.source for mention in snapshot.names.mentions(text)}
    named = [index for index in searched if index.label.id in names]
    return named or list(dict.fromkeys(hit.index for hit in result.hits))


def search_note(
    result: Result, snapshot: Snapshot, text: str, meant: Sequence[Index], *, scoped: bool, on_releases: str | None
) -> str:
    """`on_releases` is what is said of the releases that the query asks about, if it does."""
    absence = absence_note(result, snapshot, text, meant)
    notes = [absence, _respelled(result), _script_lacking(result)]
    if telling := [word for word in _telling_words(result, text) if f"`{word}`" not in absence]:
        notes.append(f"These docs never use {_quoted(telling)}.")
    if result.phrase_missing:
        notes.append("No passage has the quoted phrase, so its words were searched.")
    if result.hits:
        notes.append(snapshot.stale_notice(result.hits[0].index.label.id))
    notes.append(version_note(text, result.hits) if on_releases is None else on_releases)
    missing = "" if scoped else snapshot.pending_notice or _catalogued_product(result, snapshot, text)
    notes.append(missing or _other_product(result, snapshot, text, scoped=scoped))
    if result.weak and result.hits and not absence:
        notes.append("Weak match: the docs may not cover this.")
    return " ".join(filter(None, notes))


def _respelled(result: Result) -> str:
    """A word with and without a hyphen is one word. An identifier must be exact."""
    changes = [
        f"{new} (you wrote {old})"
        for old, new in result.respelled.items()
        if is_identifier(old) or is_identifier(new) or loose_key(old) != loose_key(new)
    ]
    return f"Searched for {', '.join(changes)}." if changes else ""


def _script_lacking(result: Result) -> str:
    words = [word for word in result.unknown if script_of(word) != "Latin"]
    if not words or answered_in_own_script(result.query, result.hits):
        return ""
    scripts = " or ".join(sorted(set(map(script_of, words))))
    return f"These docs never use the {scripts} words {_quoted(words)}; ask in the docs' own language."


def _telling_words(result: Result, text: str) -> list[str]:
    """The unknown words of a weak match. Of another, only those that look like names."""
    words = [word for word in result.unknown if script_of(word) == "Latin" and not re.fullmatch(r"v[\d.x]+", word)]
    if result.weak:
        return words
    if len(result.query.words) > _PASTED_WORDS:
        return []
    return [word for word in words if _looks_like_name(word, result, text)]


def _looks_like_name(word: str, result: Result, text: str) -> bool:
    if is_typed_as_name(word, text) or opens(word, text):
        return True
    if word not in result.foreign:
        return False
    if is_identifier(word) or is_subject(word, text):
        return True
    has_model = bool(result.signals.cosine)  # without it, every unknown word counts as foreign
    return word.isupper() or (has_model and not is_derived(word))


def _catalogued_product(result: Result, snapshot: Snapshot, text: str) -> str:
    if _names_served_product(snapshot, text) and not result.weak:
        return ""
    for mention in snapshot.absent_names.mentions(text):
        name = text[mention.start : mention.end]
        # In lower case, a name such as `cursor` or `react` is more often a plain word, unless it heads the query.
        is_product = result.weak or not name.islower() or text.startswith(name)
        if is_product and not is_covered(name, text, result.hits):
            return f"The docs of {shortened(name, _PRODUCT_CHARS)} are not indexed here."
    return ""


def _other_product(result: Result, snapshot: Snapshot, text: str, *, scoped: bool) -> str:
    """For a name that the docs have only in passing, or that only other docs have."""
    if not result.weak and _names_served_product(snapshot, text):
        return ""
    catalogued = {text[mention.start : mention.end].lower() for mention in snapshot.absent_names.mentions(text)}

    def using(term: str) -> list[Index]:
        return [] if scoped else _using(snapshot, term)

    found = strangers(result.query, result.hits, weak=result.weak, catalogued=catalogued, using=using)
    if names := [name for name in found if name not in result.unknown]:
        title = shortened(result.hits[0].index.label.title, _PRODUCT_CHARS)
        return f"The first hit is from the docs of {title}, and is not about {_quoted(names)}."
    return ""


def _using(snapshot: Snapshot, term: str) -> list[Index]:
    indexes = snapshot.indexes()
    counts = lexicon_of(indexes).lookup([term])["passages"][0]
    return [index for index, count in zip(indexes, counts, strict=True) if count]


def _names_served_product(snapshot: Snapshot, text: str) -> bool:
    return any(mention.source in snapshot.ready for mention in snapshot.names.mentions(text))


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{shortened(word, _WORD_CHARS)}"' for word in list(words)[:_MOST_NAMED])
