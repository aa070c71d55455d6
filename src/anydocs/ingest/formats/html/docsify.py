"""A Docsify site is one empty page, whose script fetches Markdown files and shows them."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin

from anydocs.ingest.formats.html.tree import Element, holds

_CONFIGURATION = re.compile(r"\$docsify\s*+=")
_LINK_TARGET = re.compile(r"\]\(\s*+<?([^\s()<>]{1,500})")
_FOLDER_PAGE = "README.md"


@dataclass(frozen=True, slots=True)
class Docsify:
    shell_url: str
    folder: str  # the URL that the files are below
    homepage: str
    menus: tuple[str, ...]  # files that list pages, and are none themselves
    has_relative_links: bool  # by default a link starts from `folder`, whichever page it is on

    @property
    def first_files(self) -> list[str]:
        return [self.folder + name for name in (self.homepage, *self.menus)]

    def is_menu(self, file_url: str) -> bool:
        return file_url.rpartition("/")[2] in self.menus

    def links(self, markdown: str, file_url: str) -> list[str]:
        """The files that a file links to."""
        files = []
        for target in _LINK_TARGET.findall(markdown):
            route = re.split(r"[#?]", target.removeprefix("#/"))[0]
            if not route or ":" in route or route.startswith("//"):
                continue
            start = file_url if self.has_relative_links and not route.startswith("/") else self.folder
            url = urljoin(start, "./" + route.lstrip("/"))
            if url.endswith("/"):
                files.append(url + (self.homepage if url == self.folder else _FOLDER_PAGE))
            else:
                files.append(url if re.search(r"\.[A-Za-z]\w*$", route) else f"{url}.md")
        return files

    def page_url(self, file_url: str) -> str:
        """Where a reader sees the file."""
        route = file_url.removeprefix(self.folder)
        return f"{self.shell_url}#/{route.removesuffix(_FOLDER_PAGE).removesuffix('.md')}"


def find_docsify(root: Element, url: str) -> Docsify | None:
    scripts = (script.text or "" for script in root.iter("script"))
    configuration = next(filter(_CONFIGURATION.search, scripts), None)
    if configuration is None or holds(root, "h1", "h2", "pre"):  # with those, it was rendered on the server
        return None

    def setting(name: str) -> str:
        found = re.search(rf"""\b{name}["']?\s*+:\s*+(?:["']([\w./-]*+)["']|(true))""", configuration)
        return (found[1] or found[2] or "") if found else ""

    menus = []
    for name, default in (("loadSidebar", "_sidebar.md"), ("loadNavbar", "_navbar.md"), ("coverpage", "_coverpage.md")):
        if value := setting(name):
            menus.append(default if value == "true" else value)
    return Docsify(
        shell_url=url,
        folder=urljoin(url, (setting("basePath") or ".").rstrip("/") + "/"),
        homepage=setting("homepage") or _FOLDER_PAGE,
        menus=tuple(menus),
        has_relative_links=setting("relativePath") == "true",
    )
