"""Where a site generator publishes a file, below the docs' base URL."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import quote

from anydocs.ingest.tree import Tree, folders_above

_FOLDER_PAGE = re.compile(r"(^|/)(?:_?index|README)$")
_DOCUSAURUS_CONFIGS = tuple(f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs"))
_NUMBER_PREFIX = re.compile(r"(^|/)\d+\s*[-_.]+\s*(?=[^-_.\s\d/])")  # it orders the files; a date or version stays


def route(name: str, fields: Mapping[str, str], tree: Tree | None, tree_name: str) -> str:
    """Escaped for a URL. The front matter's `slug` counts first, then its `id`, then the file's name."""
    path = posixpath.splitext(name)[0]
    is_docusaurus = tree is not None and _is_docusaurus(tree, tree_name)
    if is_docusaurus:
        path = _NUMBER_PREFIX.sub(r"\1", path)
    folder = posixpath.dirname(path)
    if slug := fields.get("slug", "").strip():
        # Other generators take a slug with folders in it as the whole path.
        is_whole = "/" in slug.rstrip("/") and not slug.startswith(".") and not is_docusaurus
        path = posixpath.normpath(posixpath.join("/", "" if is_whole else folder, slug)).lstrip("/")
    elif _FOLDER_PAGE.search(path):
        path = _FOLDER_PAGE.sub(r"\1", path)
    elif (page_id := fields.get("id", "").strip()) and "/" not in page_id and page_id.strip("."):
        path = posixpath.join(folder, page_id)
    return quote(path, errors="surrogateescape")


def _is_docusaurus(tree: Tree, name: str) -> bool:
    return any(tree.resolve(folder, config) for folder in folders_above(name) for config in _DOCUSAURUS_CONFIGS)
