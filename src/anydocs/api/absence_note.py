"""The note for a name that the served version of a package lacks, where its changelog or another version tells."""

import re
from collections.abc import Iterator, Sequence

from anydocs.api.snapshot import Snapshot
from anydocs.catalog.symbol import Symbol, own_name
from anydocs.changes.chronicle import Chronicle
from anydocs.changes.explain import explain, explain_absence
from anydocs.changes.records import ApiChange, ChangeKind
from anydocs.changes.releases import in_full, version_held
from anydocs.changes.wording import Event, gives_advice
from anydocs.errors import DamagedIndexError
from anydocs.index.reader import Index
from anydocs.search.engine import Result
from anydocs.search.names import Fit, entries_named
from anydocs.text.safe import shortened

_MOST_NAMES = 5  # of one query
_MOST_OTHER_VERSIONS = 3
_PASTED_WORDS = 30  # a longer query is pasted text, where most names are the user's own
_NAME_CHARS = 60
_ADVICE_CHARS = 220
_NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_CALLED_CODE = re.compile(r"\b(\w+) (?:argument|parameter|keyword|kwarg)\b|'([\w.]+)'")


def absence_note(result: Result, snapshot: Snapshot, text: str, meant: Sequence[Index]) -> str:
    """`meant` is the sources that the query is likeliest to be about."""
    if result.entry or not meant or not meant[0].summary.api or len(result.query.words) > _PASTED_WORDS:
        return ""
    index, names = meant[0], _names_in(result, text)
    others = list(_other_versions(snapshot, index)) if names else []
    for name in names:
        is_lacking = not entries_named(name, [index])
        if is_lacking and (note := _by_changelog(index, name, names)):
            return note
        for other in others:
            change = _lost_symbol(index, other, name) if is_lacking else None
            if change := change or _lost_parameter(index, other, name, names):
                return _by_other_version(index, other, name, change)
    return ""


def _names_in(result: Result, text: str) -> list[str]:
    called = [found[1] or found[2] for found in _CALLED_CODE.finditer(text)]
    capitalised = [word.token for word in result.query.words if word.token[0].isupper()]
    written = (*result.respelled, *result.query.code_names, *called, *capitalised)
    names = dict.fromkeys(name.lstrip("@.") for name in written)
    return [name for name in names if _NAME.fullmatch(name)][:_MOST_NAMES]


def _by_changelog(index: Index, written: str, names: list[str]) -> str:
    """If the last that it says of the name is that it went, and the other pages bear that out."""
    holder, name = own_name(written.rpartition(".")[0]), own_name(written)
    chronicle = Chronicle(index)
    last = next((one for one in chronicle.about(name) if one.version and one.events), None)
    if last is None or Event.GONE not in last.events:
        return ""
    qualifier = last.mention.qualifier
    if holder and holder != qualifier and not holder.islower() and qualifier[:1].isupper():
        return ""
    is_of_same_class = holder == qualifier and bool(_symbol(index, holder))
    if not is_of_same_class and (_declares(index, name) or chronicle.is_in_use(name)):
        return ""
    if last.mention.is_parameter:
        owner = next((symbol.name for other in names if (symbol := _symbol(index, other))), "")
        change = ApiChange(kind=ChangeKind.REMOVED, name=owner, parameter=name)
    else:
        change = ApiChange(kind=ChangeKind.REMOVED, name=f"{qualifier or _package(index)}.{name}")
    change = explain_absence(change, index, chronicle)
    cited = last.sentence.cited
    return f"{_lacking(index, written)}: it went in {cited.version} ({cited.ref}).{_advice(change)}"


def _by_other_version(index: Index, other: Index, name: str, change: ApiChange) -> str:
    lacking = _lacking(index, f"{own_name(change.name)}({name}=)" if change.parameter else name)
    if in_full(version_held(other)) > in_full(version_held(index)):
        return f"{lacking}; the later {version_held(other)} has it."
    return f"{lacking}; {version_held(other)} had it.{_advice(*explain([change], other, index))}"


def _lost_symbol(index: Index, other: Index, name: str) -> ApiChange | None:
    """A word with one capital may just open the query, and a name in lower case may live on as a parameter."""
    symbol = _symbol(other, name)
    if symbol is None or symbol.internal or (name.isalpha() and name.istitle()):
        return None
    if "." not in name and name[0].islower() and Chronicle(index).is_in_use(name):
        return None
    return ApiChange(kind=ChangeKind.REMOVED, name=symbol.name, other_names=symbol.aliases)


def _lost_parameter(index: Index, other: Index, name: str, names: list[str]) -> ApiChange | None:
    for owner in names:
        here, there = _symbol(index, owner), _symbol(other, owner)
        if here and there and _takes(there, name) and not _takes(here, name) and not _takes_any(here):
            return ApiChange(kind=ChangeKind.REMOVED, name=there.name, parameter=name, other_names=there.aliases)
    return None


def _other_versions(snapshot: Snapshot, index: Index) -> Iterator[Index]:
    """Those that are on this machine, the newest first."""
    package = index.summary.release.rpartition("@")[0]
    releases = {name: snapshot.sources[name].summary.release for name in snapshot.ready}
    names = [name for name, release in releases.items() if release.rpartition("@")[0] == package]
    names = [name for name in names if releases[name] != index.summary.release]
    names.sort(key=lambda name: in_full(releases[name].rpartition("@")[2]), reverse=True)
    for name in names[:_MOST_OTHER_VERSIONS]:
        try:
            yield snapshot.open_index(name)
        except DamagedIndexError:
            continue  # it was not asked for, and a call that names it is told


def _symbol(index: Index, name: str) -> Symbol | None:
    return next((entry.symbol for entry in entries_named(name, [index]) if entry.fit <= Fit.END), None)


def _declares(index: Index, name: str) -> bool:
    names = index.symbol_table.ending_in(name) if index.symbol_table else []
    return any(own_name(one.name) == name for one in names)


def _takes(symbol: Symbol, parameter: str) -> bool:
    return any(one.name == parameter for one in symbol.parameters)


def _takes_any(symbol: Symbol) -> bool:
    return not symbol.parameters or any(one.name.startswith("**") for one in symbol.parameters)


def _package(index: Index) -> str:
    return index.summary.release.rpartition("@")[0].partition(":")[2]


def _lacking(index: Index, name: str) -> str:
    return f"`{shortened(name, _NAME_CHARS)}` is not in {_package(index)} {version_held(index)}"


def _advice(change: ApiChange) -> str:
    if change.replacement:
        return f" Use `{shortened(change.replacement, _NAME_CHARS)}`."
    told = (change.message, change.explanation.sentence if change.explanation else "")
    advice = next(filter(gives_advice, told), "")
    return f' Its docs say: "{shortened(advice, _ADVICE_CHARS)}"' if advice else ""
