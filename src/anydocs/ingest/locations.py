"""From a URL that a site lists to the page that it means."""

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlsplit, urlunsplit

from anydocs.catalog.spec import Source
from anydocs.net.url_secrets import VARIABLE, without_secrets
from anydocs.text.links import page_key
from anydocs.text.safe import printable

MAX_PATH_CHARS = 500
TWIN_SUFFIX = re.compile(r"\.(?:md\.txt|mdx?)$", re.I)
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|mov|zip|gz|tgz|bz2|xz|whl"
    r"|dmg|exe|woff2?|ttf|epub|ipynb|rss|atom|inv|wasm)$",
    re.I,
)
_TEXT_FILE = re.compile(r"\.(?:json|ya?ml|xml|txt|css|csv)$", re.I)
# Parameters that say how the reader came, and not to which page.
_TRACKING = re.compile(r"utm_\w*|ref|referrer|source|from|[a-z]+clid|_\w*|highlight|h|\w*sess\w*|sid", re.I)
# Parameters that ask for another view of a page, or for something to be done.
_VIEW = re.compile(
    r"action|do|cmd|diff|oldid|rev|revision|version|v|print\w*|format|sort\w*|order\w*|search|query|s|redirect\w*"
    r"|return\w*|next|lang|locale|hl|theme|tabs?|day|month|year|date|offset|limit|delete|edit|logout",
    re.I,
)
_MAX_QUERY_CHARS = 200


class Location(NamedTuple):
    path: str
    url: str  # what a reader opens
    listed: str  # the URL as given, which may be the page's Markdown twin
    query: str = ""  # the part of its query string that may name a page, as on a wiki

    def by_query(self) -> "Location":
        """As a page of its own, apart from the others at its path."""
        if not self.query:
            return self
        name = " ".join(printable(unquote_plus(self.query)).split())
        return self._replace(path=f"{self.path}/{name}", url=f"{self.url}?{self.query}")

    @property
    def is_by_query(self) -> bool:
        return "?" in self.url

    @property
    def is_named_like_a_file(self) -> bool:
        """Only the answer tells a page about `package.json` from such a file."""
        return bool(_TEXT_FILE.search(self.url.partition("?")[0])) and not self.is_twin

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
    return Location(path, public.replace(" ", "%20"), listed, _naming_query(source, listed))


def _naming_query(source: Source, url: str) -> str:
    """It becomes part of a path, so it never holds a secret, nor a parameter that the source fills from a variable."""
    query = urlsplit(url).query
    if not query or len(query) > _MAX_QUERY_CHARS or without_secrets(url, wary=True) != url:
        return ""
    own = (part for entry in (*source.entry, source.base_url) for part in entry.partition("?")[2].split("&"))
    filled = {part.partition("=")[0] for part in own if VARIABLE.search(part)}
    parts = {part: part.partition("=")[0] for part in query.replace(" ", "%20").split("&") if part}
    if any(name in filled or _VIEW.fullmatch(name) for name in parts.values()):
        return ""
    return "&".join(sorted(part for part, name in parts.items() if not _TRACKING.fullmatch(name)))


def twins(location: Location, suffix: str) -> list[str]:
    """Where the page's Markdown may be, the likeliest first."""
    if location.is_twin:
        return [location.listed]
    if not suffix or location.is_by_query:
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
