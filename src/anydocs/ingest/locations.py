"""From a URL that a site lists to the page that it means."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit, urlunsplit

from anydocs.catalog.spec import Source
from anydocs.text.links import page_key
from anydocs.text.safe import printable

MAX_PATH_CHARS = 500
TWIN_SUFFIX = re.compile(r"\.(?:md\.txt|mdx?)$", re.I)
_NOT_A_PAGE = re.compile(
    r"\.(?:json|ya?ml|xml|(?<!md\.)txt|pdf|png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|mov|css|zip|gz|tgz|bz2|xz|whl"
    r"|dmg|exe|csv|woff2?|ttf|epub|ipynb|rss|atom|inv|wasm)$",
    re.I,
)


class Location(NamedTuple):
    path: str
    url: str  # what a reader opens
    listed: str  # the URL as given, which may be the page's Markdown twin

    @property
    def key(self) -> str:
        """Shared by the spellings of one page, but not by pages that differ in letter case."""
        return re.sub(r"(?:^|/)index$", "", re.sub(r"\.html?$", "", self.path))

    @property
    def is_twin(self) -> bool:
        return bool(TWIN_SUFFIX.search(self.listed.partition("?")[0]))


def locate(source: Source, url: str, *, index_twins: bool = False) -> Location | None:
    """None for a URL that is no page of the source. With `index_twins`, `a/index.md` is the twin of `a/`."""
    try:
        parts, base = urlsplit(source.rewritten(url)), urlsplit(source.base_url)
    except ValueError:
        return None
    # Generators often list http:// URLs for a site that is served over https.
    if parts.scheme not in ("http", "https") or parts.netloc.lower() != base.netloc.lower():
        return None
    page = TWIN_SUFFIX.sub("", parts.path) or "/"
    is_twin = page != (parts.path or "/")
    below = unquote(page + "/")
    if not below.startswith(unquote(base.path)) or ".." in below.split("/"):
        return None
    path = printable(below[len(unquote(base.path)) :]).strip("/")
    if (_NOT_A_PAGE.search(page) and not is_twin) or len(path) > MAX_PATH_CHARS or "\n" in path:
        return None
    path = re.sub(r"(?:^|/)index(?:\.html?)?$" if index_twins else r"(?:^|/)index\.html?$", "", path) or "index"
    public = urlunsplit((base.scheme, base.netloc, re.sub(r"/index(?:\.html?)?$", "/", page), "", ""))
    listed = urlunsplit((base.scheme, base.netloc, parts.path, parts.query, ""))
    if not source.admits(listed, public, urlsplit(public).path, path):
        return None
    return Location(path, public.replace(" ", "%20"), listed)


def twins(location: Location, suffix: str) -> list[str]:
    """Where the page's Markdown may be, the likeliest first."""
    if location.is_twin:
        return [location.listed]
    if not suffix:
        return []
    url = location.listed.partition("?")[0].rstrip("/")
    if suffix.startswith(("/", "index.")):
        return [re.sub(r"/index\.html?$", "", url) + "/" + suffix.lstrip("/")]
    stem = url.removesuffix(".html")
    urls = [name + suffix for name in dict.fromkeys([url, stem]) if urlsplit(name).path]
    is_folder = location.url.endswith("/") or not page_key(location.path)
    if is_folder:
        urls.append(f"{location.url.rstrip('/')}/index{suffix}")
    return list(dict.fromkeys(urls))
