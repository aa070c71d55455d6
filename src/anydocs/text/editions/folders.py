"""Sibling folders whose names suggest editions."""

from collections import defaultdict
from collections.abc import Callable, Iterable

Folder = dict[str, str]  # from a page's name within the folder to its path


def siblings(paths: Iterable[str], depth: int, test: Callable[[str], bool]) -> dict[str, dict[str, Folder]]:
    """The folders at that depth whose name passes `test`: by their parent, with its slash, and then by name."""
    found: defaultdict[str, dict[str, Folder]] = defaultdict(dict)
    for path in paths:
        segments = path.split("/")
        if len(segments) > depth and test(segments[depth]):
            parent = "".join(f"{segment}/" for segment in segments[:depth])
            folder = found[parent].setdefault(segments[depth], {})
            folder["/".join(segments[depth + 1 :])] = path  # a site's folder can be a page itself, named ""
    return found


def twins(folder: Folder, other: Folder) -> set[str]:
    """The names that both have. Nearly every folder has a landing page, so that one shows nothing."""
    return {name for name in folder.keys() & other.keys() if not is_landing_page(name)}


def is_landing_page(name: str) -> bool:
    return name.lower() in ("", "index", "_index", "readme", "index.html")


def size(folder: Folder) -> int:
    return sum(not is_landing_page(name) for name in folder)


def unmarked_twins(parent: str, folders: Iterable[Folder], known: set[str]) -> Folder:
    """The pages beside the folders that have the name of a page within one."""
    return {name: parent + name for folder in folders for name in folder if name and parent + name in known}
