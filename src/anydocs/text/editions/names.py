"""The names that versions and locales go by."""

import re

_LANGUAGES = frozenset(
    """ar bg bn ca cn cs da de el en es et fa fi fr he hi hr hu id it ja jp ko kr lt lv ms nb nl no pl pt ro ru sk sl
    sr sv ta th tr tw uk ur vi zh""".split()
)
ALSO_WORDS = frozenset("bg ca cs da es hr id it ms no pl sk sv ta uk".split())  # as often a team, a country or a tool
_UNRELEASED = ("draft", "next", "dev", "main", "master", "nightly", "canary", "beta", "unstable", "unreleased")
_CURRENT = ("latest", "stable", "current")
_PRERELEASE = r"[-.]?(?:alpha|beta|rc|dev|pre|preview)[-.]?\d*"
_PREFIXED = rf"(?:v|pre-|version-v?)\d{{1,4}}(?:\.(?:\d{{1,4}}|x)){{0,2}}(?:{_PRERELEASE})?"
_DOTTED = rf"\d{{1,4}}(?:\.(?:\d{{1,4}}|x)){{1,2}}(?:{_PRERELEASE})?"
_DATE = r"\d{4}-\d\d-\d\d"
_NUMBERED = re.compile(rf"{_DATE}|{_PREFIXED}|{_DOTTED}|\d\d?")
_UNMISTAKABLE = re.compile(rf"{_PREFIXED}|[\d.]+\.x|latest|stable")
_NEWS = re.compile(r"change-?log|release[-_]?notes?|(?:^|/)releases(?:/|$)|whats?[-_]?new", re.I)


def is_locale(segment: str) -> bool:
    found = re.fullmatch(r"([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]|419))?", segment.lower())
    return found is not None and found[1] in _LANGUAGES


def may_be_version(segment: str) -> bool:
    return segment.lower() in _UNRELEASED + _CURRENT or bool(_NUMBERED.fullmatch(segment.lower()))


def is_unmistakable_version(segment: str) -> bool:
    """`v2` and `13.x` are; `1.2` may be a lesson, and `dev` a guide for developers."""
    return bool(_UNMISTAKABLE.fullmatch(segment.lower()))


def is_date(segment: str) -> bool:
    return bool(re.fullmatch(_DATE, segment))


def is_news(text: str) -> bool:
    """Whether a path or title is that of a changelog or of release notes."""
    return bool(_NEWS.search(text.replace("'", "").replace("’", "").replace(" ", "-")))


def bare_version(name: str) -> str:
    """`1.4`, `v1.4` and `version-1.4` are one."""
    return re.sub(r"^(?:version[- ]?)?v?(?=\d)", "", name.strip().lower().replace("_", "-"))


def edition_named(name: str, names: tuple[str, ...]) -> int | None:
    """Its position in `names`. `2`, `v2` and `2.x` are one version, and `pt` is `pt-BR` if there is no other."""
    wanted, spellings = bare_version(name), list(map(bare_version, names))
    if wanted in spellings:
        return spellings.index(wanted)
    if wanted in ("latest", "current") and names:
        return 0
    stem, *stems = (re.sub(r"(?:\.[x0])+$", "", spelling) for spelling in (wanted, *spellings))
    if stem in stems:
        return stems.index(stem)
    start = wanted.removesuffix(".x")
    narrower = (position for position, known in enumerate(spellings) if known.startswith((f"{start}-", f"{start}.")))
    return next(narrower, None)


def recency(name: str) -> tuple[int, list[int], str]:
    """Sorts what is unreleased first, and the newest release last."""
    lowered = name.lower()
    is_unreleased = lowered in _UNRELEASED or re.search(rf"\d{_PRERELEASE}$", lowered)
    kind = 2 if lowered in _CURRENT else 0 if is_unreleased else 1
    return kind, [int(number) for number in re.findall(r"\d{1,9}", name)], name
