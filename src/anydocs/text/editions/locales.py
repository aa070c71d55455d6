"""Which folders hold translations."""

from collections.abc import Sequence
from typing import NamedTuple

from anydocs.text.editions.folders import Folder, siblings, size, twins, unmarked_twins
from anydocs.text.editions.likeness import TextOf, is_copy, is_foreign, mostly, sample
from anydocs.text.editions.names import ALSO_WORDS, is_locale

_DEPTH = 3  # how many folders down a locale is looked for


class Localized(NamedTuple):
    locale: str  # empty for a page in no locale's folder
    rest: str  # the path without it


def split_locales(paths: Sequence[str], text_of: TextOf, wanted: str) -> dict[str, Localized]:
    """By path. `wanted` is the locale that the user named."""
    pages = {path: Localized("", path) for path in paths}
    known = set(paths)
    for depth in range(_DEPTH):
        open_paths = [path for path in paths if not pages[path].locale and path.count("/") > depth]
        for parent, folders in siblings(open_paths, depth, is_locale).items():
            unmarked = unmarked_twins(parent, folders.values(), known)
            names = _translations(folders, unmarked, text_of, wanted) or _sole_locale(folders, len(paths), text_of)
            for name in names:
                pages |= {path: Localized(name, parent + rest) for rest, path in folders[name].items()}
    return pages


def _translations(folders: dict[str, Folder], unmarked: Folder, text_of: TextOf, wanted: str) -> list[str]:
    """The folders that translate the original, and the original's own if there are any."""
    english = [name for name in folders if _is_english(name)]
    original = max(english or folders, key=lambda name: len(folders[name]))
    if not english and size(unmarked) * 2 >= size(folders[original]) and unmarked:
        original = ""
    pages = folders.get(original, unmarked)
    is_vouched_for = bool(english) or wanted in folders
    has_plain_name = any(name.lower() not in ALSO_WORDS for name in folders)

    def translates(folder: Folder) -> bool:
        shared = twins(folder, pages)
        if not shared or len(shared) * 2 < min(size(folder), size(pages) if original else size(folder)):
            # Beside `en`, a translation may have translated its pages' names too.
            return bool(english) and mostly([is_foreign(text_of(folder[name])) for name in sample(folder)])
        if is_vouched_for:
            return True
        pairs = [(text_of(folder[name]), text_of(pages[name])) for name in sample(shared)]
        return mostly([_is_translation(text, other, has_plain_name) for text, other in pairs])

    found = [name for name, folder in folders.items() if name != original and translates(folder)]
    mirrors_unmarked = bool(english) and len(twins(pages, unmarked)) * 2 > size(pages)
    return [*found, original] if original and (found or mirrors_unmarked) else found


def _is_translation(text: str, original: str, has_plain_name: bool) -> bool:
    """A site copies the pages that are not translated yet. `hr` and `it` may be two teams that write German."""
    if is_foreign(text) != is_foreign(original):
        return True
    return has_plain_name and (is_foreign(text) or is_copy(text, original))


def _sole_locale(folders: dict[str, Folder], total: int, text_of: TextOf) -> list[str]:
    """A folder that holds most of the source, in the language that it is named for."""
    name, folder = max(folders.items(), key=lambda item: len(item[1]))
    if len(folder) * 2 <= total or name.lower() in ALSO_WORDS:
        return []
    return [name] if _is_english(name) or mostly([is_foreign(text_of(folder[n])) for n in sample(folder)]) else []


def _is_english(name: str) -> bool:
    return name.lower().startswith("en")
