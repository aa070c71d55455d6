"""Which version and locale a page belongs to. A folder's name only suggests one: settings or pages must bear it out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from anydocs.text.editions.declared import Declared, folder_of
from anydocs.text.editions.likeness import TextOf, is_another_page
from anydocs.text.editions.locales import Localized, split_locales
from anydocs.text.editions.names import bare_version, edition_named, recency
from anydocs.text.editions.versions import Versioned, split_versions


class Edition(NamedTuple):
    version: str  # empty for a page that is not versioned
    locale: str  # empty where the site has no locales in its paths
    family: str  # the path that all editions of this page share
    current: bool


class Editions(NamedTuple):
    pages: list[Edition]
    versions: tuple[str, ...]  # the current one first
    locales: tuple[str, ...]  # the default one first


def no_editions(paths: Sequence[str]) -> Editions:
    return Editions([Edition("", "", path, True) for path in paths], (), ())


def read_editions(
    paths: Sequence[str],
    text_of: TextOf,
    *,
    declared: Sequence[Declared] = (),
    version: str = "",
    locale: str = "",
    dated: bool = True,
) -> Editions:
    """`version` and `locale` say which is current and which the default. Unless `dated`, no date is a version.

    `text_of` is asked for a sample of the pages only.
    """
    folders = {folder.path: folder for settings in declared for folder in settings.folders}
    places = {path: folder_of(path, folders) for path in paths}
    localized = split_locales([path for path in paths if not places[path]], text_of, locale)
    default = _default_locale([page.locale for page in localized.values()], locale)
    # Of a page's translations, the default one is compared with other versions.
    originals = {page.rest: path for path, page in localized.items()}
    originals |= {page.rest: path for path, page in localized.items() if page.locale in ("", default)}
    named = [version, *(name for settings in declared for name in (*settings.versions, *settings.current))]
    found = split_versions(list(originals), lambda rest: text_of(originals[rest]), named, dated=dated)
    versioned = {path: found[page.rest] for path, page in localized.items() if page.rest in found}
    for path, folder in places.items():
        if folder:
            family = folder.home + path.removeprefix(folder.path)
            localized[path] = Localized(folder.locale, family)
            versioned[path] = Versioned(folder.home, folder.version, family)
    versioned = _spelled_alike(versioned)
    current = _current_versions(versioned, declared, version)
    has_locales = any(page.locale for page in localized.values())
    pages = []
    for path in paths:
        own_locale = (localized[path].locale or default) if has_locales else ""
        if page := versioned.get(path):
            pages.append(Edition(page.name, own_locale, page.family, page.name == current[page.tree]))
        else:
            pages.append(Edition("", own_locale, localized[path].rest, True))
    return Editions(pages, _listed_versions(pages, version), _listed_locales(pages, default))


def with_distinct_pages_apart(editions: Editions, paths: Sequence[str], text_of: TextOf) -> Editions:
    """Search shows one page of a family, so a page that only shares its path with the others gets its own."""
    pages = list(editions.pages)
    ranks = {name: rank for rank, name in enumerate(editions.versions)}
    leaders: dict[tuple[str, str], int] = {}
    for number in sorted(range(len(pages)), key=lambda n: (not pages[n].current, ranks.get(pages[n].version, -1))):
        page = pages[number]
        leader = leaders.setdefault((page.family, page.locale), number)
        if leader == number:
            continue
        text, leading_text = text_of(paths[number]), text_of(paths[leader])
        is_rival = page.version == pages[leader].version or not pages[leader].version
        if text != leading_text and (is_rival or is_another_page(text, leading_text)):
            pages[number] = page._replace(family=f"/{paths[number]}")  # no path starts with a slash
    return editions._replace(pages=pages)


def _default_locale(locales: list[str], wanted: str) -> str:
    counts = Counter(filter(None, locales))
    if wanted:
        position = edition_named(wanted, tuple(counts))
        return wanted if position is None else list(counts)[position]
    english = [name for name in counts if name.lower().startswith("en")]
    if not english and locales.count("") >= max(counts.values(), default=0):
        return "en"
    return max(english or counts, key=counts.__getitem__)


def _spelled_alike(pages: dict[str, Versioned]) -> dict[str, Versioned]:
    spellings: dict[str, str] = {}
    for name in sorted({page.name for page in pages.values()}):
        spellings.setdefault(bare_version(name), name.removeprefix("version-"))
    return {path: page._replace(name=spellings[bare_version(page.name)]) for path, page in pages.items()}


def _current_versions(pages: dict[str, Versioned], declared: Sequence[Declared], wanted: str) -> dict[str, str]:
    """By tree: the one that the user names, else the one that the nearest settings name, else the newest released."""
    trees: dict[str, set[str]] = {}
    for page in pages.values():
        trees.setdefault(page.tree, set()).add(page.name)
    nearest_first = sorted(declared, key=lambda settings: -len(settings.scope))
    current = {}
    for tree, found in trees.items():
        names = tuple(sorted(found, key=recency, reverse=True))
        stated = [name for settings in nearest_first if tree.startswith(settings.scope) for name in settings.current]
        # Settings often give a whole release number, such as 3.5.12, where the folder is v3.5.
        hints = [wanted, *(hint for name in stated for hint in (name, name.rpartition(".")[0]))]
        positions = (edition_named(hint, names) for hint in hints if hint)
        current[tree] = names[next((position for position in positions if position is not None), 0)]
    return current


def _listed_versions(pages: list[Edition], wanted: str) -> tuple[str, ...]:
    current = {page.version for page in pages if page.current}

    def precedence(name: str) -> tuple[object, ...]:
        return bare_version(name) == bare_version(wanted), name in current, recency(name)

    return tuple(sorted({page.version for page in pages} - {""}, key=precedence, reverse=True))


def _listed_locales(pages: list[Edition], default: str) -> tuple[str, ...]:
    return tuple(sorted({page.locale for page in pages} - {""}, key=lambda name: (name != default, name)))
