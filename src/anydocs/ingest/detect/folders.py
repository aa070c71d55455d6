"""Which folder of a site holds its docs."""

import re
from posixpath import commonpath
from urllib.parse import urljoin, urlsplit

from anydocs.catalog.spec import folder_of

_FILE_SUFFIX = re.compile(r"\.(?:html?|md|txt|xml|gz)$")
_FOLDERS_TRIED = 5


def base_of_listing(list_url: str, links: list[str]) -> str:
    """The list's own folder, or the one above it that holds most of the pages on its host."""
    host = urlsplit(list_url).netloc
    paths = [urlsplit(link).path + "/" for link in links if link.partition("://")[2].startswith(f"{host}/")]
    own_folder = folder_of(list_url)
    own_path = urlsplit(own_folder).path
    pages_inside = sum(path.startswith(own_path) for path in paths)
    if pages_inside * 2 >= len(paths):
        return own_folder
    return urljoin(list_url, "/") + f"{commonpath(paths)}/".lstrip("/")


def folder_meant(typed: str, final: str, links: list[str]) -> str:
    """`/docs` means `/docs/`, also when it redirects to its first page; `/docs/intro.html` means `/docs/`."""
    if _FILE_SUFFIX.search(urlsplit(typed).path):
        return folder_of(final)
    folder = typed.partition("?")[0].rstrip("/") + "/"
    has_moved = not (final + "/").startswith(folder)
    if has_moved and urlsplit(final).path.endswith("/"):
        return final.partition("?")[0]
    if has_moved:
        return folder_meant(final, final, links)
    is_leaf = links and not typed.endswith("/") and not any(link.startswith(folder) for link in links)
    return folder_of(final) if is_leaf else folder


def folders_upwards(base: str) -> list[str]:
    """`base` first."""
    folders = [base]
    while (parent := urljoin(folders[-1], "..")) != folders[-1] and len(folders) < _FOLDERS_TRIED:
        folders.append(parent)
    return folders
