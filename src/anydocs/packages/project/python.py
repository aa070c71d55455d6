"""One Python project or workspace: what it asks for, joined with what is locked and what is installed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_version

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project import pdm_lock, pipfile, poetry_lock, pylock, pyproject, requirements, uv_lock
from anydocs.packages.project.entry import Entry, Match, version_order
from anydocs.packages.project.environments import Copy, Environments
from anydocs.packages.project.files import Files, parse_toml
from anydocs.packages.project.find import NAMED_PYLOCK, PYTHON_LOCKS, REQUIREMENTS, names_in

_READERS = {
    "uv.lock": uv_lock.read,
    "poetry.lock": poetry_lock.read,
    "pdm.lock": pdm_lock.read,
    "Pipfile.lock": pipfile.read,
}
_NEWEST_PYTHON = "3.99"  # where the project's is not known, markers choose as for a new one


def read(files: Files, members: list[Path], environ: Mapping[str, str]) -> Iterator[Match]:
    folder = members[0]
    manifests = {member: files.optional(member / "pyproject.toml", parse_toml) for member in members}
    own_names = {pyproject.own_name(manifest) for manifest in manifests.values()}
    declared = pipfile.declared(files, folder / "Pipfile")
    for member, manifest in manifests.items():
        for entry in pyproject.read(files, member / "pyproject.toml", manifest, manifests[folder]):
            if entry.name not in own_names:
                declared.append(entry)
            elif entry.name not in (pyproject.own_name(manifest), pyproject.own_name(manifests[folder])):
                declared.append(replace(entry, provenance=Provenance.WORKSPACE))
    locked = _locked(files, folder)
    if not (locked and declared):  # beside both, requirements files are exports
        listed = [e for file in _requirements_files(files, folder) for e in requirements.read(files, file, own_names)]
        declared += [entry for entry in listed if entry.direct]
        locked = locked or [entry for entry in listed if entry.version]
    environments = Environments(files, folder, environ)
    choices = defaultdict(list)
    for entry in _joined(declared, locked):
        choices[entry.name, entry.direct, entry.folder].append(entry)
    for entries in choices.values():
        yield _best(entries, environments)


def _locked(files: Files, folder: Path) -> list[Entry]:
    """From the first lock that can be read. The named pylock files together are one."""
    names = names_in(folder)
    named = sorted(filter(NAMED_PYLOCK.fullmatch, names))
    entries: list[Entry] = []
    for lock in PYTHON_LOCKS:
        for name in (lock, *named) if lock == "pylock.toml" else (lock,):
            if name in names:
                with files.reading(folder / name):
                    entries += _READERS.get(name, pylock.read)(files, folder / name)
        if entries:
            # A pylock file beside another lock is its export.
            files.report_unread(entries[0].file, _READERS.keys() & PYTHON_LOCKS[PYTHON_LOCKS.index(lock) :])
            break
    return entries


def _requirements_files(files: Files, folder: Path) -> list[Path]:
    beside = [folder / name for name in names_in(folder) if REQUIREMENTS.fullmatch(name)]
    below = [folder / "requirements" / n for n in names_in(folder / "requirements") if n.endswith((".txt", ".in"))]
    return sorted(file for file in beside + below if not file.stem.lower().startswith(("constraints", "readme")))


def _joined(declared: list[Entry], locked: list[Entry]) -> Iterator[Entry]:
    by_name: dict[str, dict[Entry, None]] = defaultdict(dict)
    for entry in locked:
        by_name[entry.name][entry] = None
    # uv.lock marks direct ones itself, and knows which member has which version.
    marked = {entry.name for entry in locked if entry.direct and entry.file.name == "uv.lock"}
    asked = {(entry.name, entry.folder): entry for entry in sorted(declared, key=_may_be_private)}
    for entry in declared:
        if entry.name not in by_name:
            yield entry
    for wanted in asked.values():
        if wanted.name in marked:
            continue
        for entry in by_name.get(wanted.name, ()):
            if entry.provenance is Provenance.REGISTRY and not entry.registry:
                entry = replace(entry, provenance=wanted.provenance, registry=wanted.registry)
            yield entry.asked_for(wanted.folder or wanted.file.parent, entry.name, wanted.requirement)
    direct = marked | {entry.name for entry in declared}
    for entry in locked:
        if entry.name not in direct:
            yield entry if direct else replace(entry, direct=True)  # with no manifest, nothing tells them apart
        elif entry.direct and entry.name in marked:
            yield entry


def _may_be_private(entry: Entry) -> bool:
    return entry.provenance is not Provenance.REGISTRY or bool(entry.registry)


def _best(entries: list[Entry], environments: Environments) -> Match:
    """Of one name's versions: the installed one, else one whose marker holds here, else the newest."""
    matches = [_match(entry, environments) for entry in entries]
    if len(matches) == 1:
        return matches[0]
    return max(
        matches,
        key=lambda match: (
            bool(match.entry.version),
            match.installed is not None,
            _applies(match.entry, environments.python or _NEWEST_PYTHON),
            version_order(match.entry.version),
            _may_be_private(match.entry),
        ),
    )


def _match(entry: Entry, environments: Environments) -> Match:
    copy = next((copy for copy in environments.copies(entry.name) if _is_copy_of(entry, copy)), None)
    if copy is None:
        return Match(entry)
    if entry.provenance is Provenance.REGISTRY:
        entry = replace(entry, provenance=copy.provenance)
    return Match(entry, copy.folder, copy.version)


def _is_copy_of(entry: Entry, copy: Copy) -> bool:
    if entry.provenance is not Provenance.REGISTRY and not copy.is_own and copy.provenance is Provenance.REGISTRY:
        return False  # a namesake
    if entry.version:
        return canonicalize_version(entry.version) == canonicalize_version(copy.version)
    with suppress(ValueError):
        return copy.is_own or SpecifierSet(entry.requirement).contains(copy.version, prereleases=True)
    return False


def _applies(entry: Entry, python: str) -> bool:
    values = {"python_version": python, "python_full_version": f"{python}.99"}
    for marker in entry.markers:
        with suppress(ValueError, KeyError, RecursionError):
            if Marker(marker).evaluate(values):
                return True
    return not entry.markers
