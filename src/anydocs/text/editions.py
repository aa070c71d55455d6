"""Which version and locale a page belongs to, read from its path."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

_LANGUAGES = frozenset(
    """ar bg bn ca cn cs da de el en es et fa fi fr he hi hr hu id it ja jp ko kr lt lv ms nb nl no pl pt ro ru sk sl
    sr sv ta th tr tw uk ur vi zh""".split()
)
ALSO_WORDS = frozenset("bg ca cs da hr id it ms no pl sk sv ta uk".split())  # locales only beside a plainer one
_UNRELEASED = ("draft", "next", "dev", "main", "master", "nightly", "canary", "beta", "unstable", "unreleased")
_CURRENT = ("latest", "stable", "current")
_LOCALE_DEPTH = 3  # how many folders down a locale or a version is looked for
_VERSION_DEPTH = 6
_NUMBERED = re.compile(
    r"\d{4}-\d\d-\d\d|(?:v|pre-|version-)\d{1,4}(?:\.(?:\d{1,4}|x)){0,2}|\d{1,4}(?:\.(?:\d{1,4}|x)){1,2}|\d\d?"
)
_NEWS = re.compile(r"change-?log|release[-_]?notes?|(?:^|/)releases(?:/|$)|whats?[-_]?new", re.I)


class Edition(NamedTuple):
    version: str  # empty for a page that is not versioned
    locale: str  # empty where the site has no locales in its paths
    family: str  # the path that all editions of this page share
    current: bool


class Editions(NamedTuple):
    pages: list[Edition]
    versions: tuple[str, ...]  # the current one first
    locales: tuple[str, ...]  # the default one first


def is_locale(segment: str) -> bool:
    found = re.fullmatch(r"([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]|419))?", segment.lower())
    return found is not None and found[1] in _LANGUAGES


def is_version(segment: str) -> bool:
    return segment.lower() in _UNRELEASED + _CURRENT or bool(_NUMBERED.fullmatch(segment.lower()))


def is_news(text: str) -> bool:
    """Whether a path or title is that of a changelog or of release notes."""
    return bool(_NEWS.search(text.replace("'", "").replace("’", "").replace(" ", "-")))


def read_editions(paths: Sequence[str], *, version: str = "", locale: str = "", dated: bool = True) -> Editions:
    """`version` and `locale` say which is current and which the default. Unless `dated`, no date is a version."""
    locales, rests = _split_locales(paths)
    counts = Counter(filter(None, locales))
    english = [name for name in counts if name.lower().startswith("en")]
    unmarked = locales.count("") >= max(counts.values(), default=0) and not english
    default = locale or ("en" if unmarked else max(english or counts, key=counts.__getitem__))
    versions, families, trees = _split_versions(rests, lambda name: is_version(name) and (dated or name.count("-") < 2))
    current = {tree: version if version in names else max(names, key=_recency) for tree, names in trees.items()}
    pages = []
    for (tree, name), own_locale, family in zip(versions, locales, families, strict=True):
        is_current = tree is None or name == current[tree]
        pages.append(Edition(name, (own_locale or default) if counts else "", family, is_current))
    names = sorted({page.version for page in pages} - {""}, key=lambda n: (n in current.values(), _recency(n)))
    listed = sorted({page.locale for page in pages} - {""}, key=lambda name: (name != default, name))
    return Editions(pages, tuple(reversed(names)), tuple(listed))


def _split_locales(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """A folder such as `de` is a locale beside another one, or when it mirrors unmarked pages."""
    known = set(paths)
    candidates = [_first(path, is_locale, depth=_LOCALE_DEPTH) for path in paths]
    mirrored = Counter((head, name) for head, name, tail in filter(None, candidates) if _joined(head, tail) in known)
    sizes = Counter((head, name) for head, name, _ in filter(None, candidates))
    siblings = Counter(head for head, _ in sizes)
    certain = {head for head, name in sizes if name.lower() not in ALSO_WORDS}
    locales, rests = [], []
    for path, candidate in zip(paths, candidates, strict=True):
        head, name, tail = candidate or ("", "", "")
        key = (head, name)
        real = (
            name
            and head in certain
            and (siblings[head] > 1 or mirrored[key] * 2 > sizes[key] or sizes[key] * 2 > len(paths))
        )
        locales.append(name if real else "")
        rests.append(_joined(head, tail) if real else path)
    return locales, rests


def _split_versions(
    paths: list[str], test: Callable[[str], bool]
) -> tuple[list[tuple[str | None, str]], list[str], dict[str, set[str]]]:
    """A folder's children are versions when some page is repeated among them, or between them and the folder."""
    known = set(paths)
    candidates = [None if is_news(path) else _first(f"{path}/", test, depth=_VERSION_DEPTH) for path in paths]
    names: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for head, name, tail in filter(None, candidates):
        tail = tail.rstrip("/")
        if tail and not (name.isdigit() and _joined(head, tail) not in known):
            names[head, tail] |= {name, "latest"} if _joined(head, tail) in known else {name}
    trees: dict[str, set[str]] = {head: set() for (head, _), found in names.items() if len(found) > 1}
    unmarked = {_joined(head, tail): head for (head, tail) in names if head in trees and _joined(head, tail) in known}
    versions: list[tuple[str | None, str]] = []
    families = []
    for path, candidate in zip(paths, candidates, strict=True):
        if candidate and candidate[0] in trees:
            head, name, tail = candidate
            path = _joined(head, tail.rstrip("/") or "index")
        elif path in unmarked:
            head, name = unmarked[path], "latest"
        else:
            versions.append((None, ""))
            families.append(path)
            continue
        trees[head].add(name)
        versions.append((head, name))
        families.append(path)
    return versions, families, trees


def _first(path: str, test: Callable[[str], bool], *, depth: int) -> tuple[str, str, str] | None:
    """The first folder that passes `test`, with what comes before and after it."""
    segments = path.split("/")
    for number, segment in enumerate(segments[:-1][:depth]):
        if test(segment):
            return "/".join(segments[:number]), segment, "/".join(segments[number + 1 :])
    return None


def _joined(head: str, tail: str) -> str:
    return f"{head}/{tail}" if head else tail


def _recency(name: str) -> tuple[int, list[int], str]:
    kind = 2 if name.lower() in _CURRENT else 0 if name.lower() in _UNRELEASED else 1
    return kind, [int(number) for number in re.findall(r"\d+", name)], name
