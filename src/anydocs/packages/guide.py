"""Which files of an installed package, an archive or a repository are its docs.

Names decide nearly all, since a repository's files are fetched only once they are chosen.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from anydocs.ingest.tree import Tree, folders_above, is_hidden

_PAGE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".ipynb", ".txt")
_LOOSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst")
_DOCS_FOLDER = re.compile(r"docs?|documentation|guides?|manual|(?:docs?[-_]?)?(?:web)?site|www", re.I)
_INNER_FOLDERS = ("en", "docs", "content", "source", "src", "pages")  # where generators keep the pages themselves
_OTHERS_CODE = re.compile(
    r"(?:^|/)(?:_*tests?_*|testing|fixtures?|e2e|examples?|samples?|templates?|playgrounds?|bench\w*|_?vendor\w*"
    r"|third[-_]?party|extern(?:al)?|subprojects|deps|skills)/",
    re.I,
)
_NOT_THE_GUIDE = re.compile(
    r"(?:^|/)(?:_(?:build|sources|static|templates|themes?|site|posts)|blogs?|versioned_docs)/"
    r"|^(?:i18n|locales?|translations?|overrides|public|contributing)/",
    re.I,
)
_LANGUAGE = r"(?:ar|az|bn|de|em|es|fa|fr|he|hu|id|it|ja|jp|ko|kr|nl|pl|pt|ru|tr|uk|ur|vi|yo|zh|cn)(?:[-_][a-z]{2,4})?"
_TRANSLATION = re.compile(rf"^{_LANGUAGE}/|\.{_LANGUAGE}\.\w+$|[-_](?:zh|cn|ja|ko|ru)(?:[-_][a-z]{{2,4}})?\.\w+$", re.I)
_FOR_CONTRIBUTORS = re.compile(
    r"contribut(?:ing|ors?|e)|code[-_ ]of[-_ ]conduct|licen[cs]es?|copying|copyright|notices?|authors|maintainers"
    r"|credits|thanks|sponsors|backers|governance|releasing|(?:pull_request|issue)_template|third[-_]?party[-_]\w+|404|blog",
    re.I,
)
# Beside the README these concern the project. In a guide, a page of such a name is about the product.
_ABOUT_THE_PROJECT = re.compile(
    r"readme.*|security|support|agents?|claude|gemini|todo|roadmap|release|hacking|develop\w*|funding|citation"
    r"|.*licen[cs]e.*|.*policy|.*contribut.*|style.?guide|testing|review\w*",
    re.I,
)
_CHANGELOG = re.compile(r"change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new", re.I)
_SKILL = re.compile(r"((?:.*/)?)skills/.+/SKILL\.md")
_DEEPEST_GUIDE = 4  # folders
_MOST_PAGES = 0.7  # of a folder's pages: a folder in it that has these is the guide itself
_FEW_PAGES = 5
LEAST_GUIDE_BYTES = 6000  # so few pages are a guide only if they are this long


@dataclass(frozen=True)
class Files:
    folder: str = ""
    names: list[str] = field(default_factory=list)  # from that folder

    @property
    def in_tree(self) -> list[str]:
        return [posixpath.join(self.folder, name) for name in self.names]


def find_guide(tree: Tree, home: str = "") -> Files | None:
    """`home` is the package's own folder in a repository of several."""
    pages = [name for name in tree.names if name.lower().endswith(_PAGE_SUFFIXES) and not is_hidden(name)]
    above = {folder for name in pages for folder in folders_above(name)}
    starts = {folder for folder in above if _may_be_docs(tree, folder, home)}
    guides = [_guide_in(tree, folder, pages) for folder in starts if starts.isdisjoint(folders_above(folder))]

    def merit(guide: Files) -> tuple[bool, bool, int, str]:
        is_own = bool(home) and guide.folder.startswith(f"{home}/")
        return is_own, _has_generator(tree, guide.folder), len(guide.names), guide.folder

    return next((guide for guide in sorted(guides, key=merit, reverse=True) if _is_substantial(tree, guide)), None)


def loose_pages(tree: Tree, home: str = "") -> Files:
    """Pages beside the README, such as api.md or MIGRATION.md."""
    names = [name for name in _files_in(tree, home) if name.lower().endswith(_LOOSE_SUFFIXES)]
    unwanted = (_FOR_CONTRIBUTORS, _ABOUT_THE_PROJECT, _CHANGELOG)
    names = [name for name in names if not any(pattern.fullmatch(_stem(name)) for pattern in unwanted)]
    return Files(home, [name for name in names if not _TRANSLATION.search(name)])


def find_readme(tree: Tree) -> str | None:
    return _first_document([name for name in _files_in(tree, "") if _stem(name).lower() == "readme"])


def find_changelog(tree: Tree, home: str = "") -> str | None:
    name = _first_document([name for name in _files_in(tree, home) if _CHANGELOG.fullmatch(_stem(name))])
    return name and posixpath.join(home, name)


def is_changelog(name: str) -> bool:
    """Of a guide's file. Deeper down, `history` is as likely to be a feature."""
    steps = _stem(name).split("/")
    return len(steps) <= 2 and bool(_CHANGELOG.fullmatch(steps[0]) or steps[-1].lower() == "changelog")


def find_skills(tree: Tree) -> list[Files]:
    """What a package ships for agents."""
    folders = {found[1] for name in tree.names if name.endswith("SKILL.md") and (found := _SKILL.fullmatch(name))}
    skills = []
    for folder in sorted(folders):
        names = [name for name in tree.names if name.startswith(f"{folder}skills/") and name.endswith(".md")]
        skills.append(Files(folder.rstrip("/"), sorted(name.removeprefix(folder) for name in names)))
    return skills


def size_of(tree: Tree, files: Files) -> int:
    return sum(len(tree.text(name) or "") for name in files.in_tree)


def _may_be_docs(tree: Tree, folder: str, home: str) -> bool:
    inside = folder.removeprefix(f"{home}/") if home else folder
    if not _DOCS_FOLDER.fullmatch(posixpath.basename(folder)) or inside.count("/") >= _DEEPEST_GUIDE:
        return False
    parents = [parent for parent in folders_above(folder) if parent and not f"{home}/".startswith(f"{parent}/")]
    manifests = (f"{parent}/{name}" for parent in parents for name in ("package.json", "pyproject.toml"))
    is_anothers = bool(home) and inside == folder and any(map(tree.has, manifests))
    return not is_anothers and not _OTHERS_CODE.search(inside)


def _guide_in(tree: Tree, folder: str, all_pages: Collection[str]) -> Files:
    names = [name.removeprefix(f"{folder}/") for name in all_pages if name.startswith(f"{folder}/")]
    while inner := _inner_folder(tree, folder, _wanted(names)):
        folder = f"{folder}/{inner}"
        names = [name.removeprefix(f"{inner}/") for name in names if name.startswith(f"{inner}/")]
    return Files(folder, _wanted(names))


def _inner_folder(tree: Tree, folder: str, names: list[str]) -> str | None:
    if tree.has(f"{folder}/conf.py"):
        return None
    counts = Counter(name.partition("/")[0] for name in names if "/" in name)
    for inner, count in counts.most_common():
        has_most = count >= _MOST_PAGES * len(names)
        if inner == "en" or tree.has(f"{folder}/{inner}/conf.py") or (inner in _INNER_FOLDERS and has_most):
            return inner
    return None


def _wanted(names: list[str]) -> list[str]:
    names = [name for name in names if not _NOT_THE_GUIDE.search(name) and not _TRANSLATION.search(name)]
    names = [name for name in names if not _FOR_CONTRIBUTORS.fullmatch(_stem(posixpath.basename(name)))]
    # Text files are pages only in a guide that is written in them. Elsewhere they are word lists and requirements.
    if "index.txt" not in names and "contents.txt" not in names:
        names = [name for name in names if not name.endswith(".txt")]
    return sorted(names)


def _has_generator(tree: Tree, folder: str) -> bool:
    parent = posixpath.dirname(folder)
    return tree.has(f"{folder}/conf.py") or any(tree.resolve(parent, name) for name in ("mkdocs.yml", "mkdocs.yaml"))


def _is_substantial(tree: Tree, guide: Files) -> bool:
    pages = Files(guide.folder, [name for name in guide.names if not is_changelog(name)])
    return len(pages.names) > _FEW_PAGES or size_of(tree, pages) >= LEAST_GUIDE_BYTES


def _files_in(tree: Tree, folder: str) -> list[str]:
    prefix = f"{folder}/" if folder else ""
    names = (name.removeprefix(prefix) for name in tree.names if name.startswith(prefix))
    return sorted(name for name in names if "/" not in name and not is_hidden(name))


def _first_document(names: list[str]) -> str | None:
    return next((name for name in names if "." not in name or name.lower().endswith(_PAGE_SUFFIXES)), None)


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0]
