"""What a package says about itself, in METADATA, PKG-INFO or package.json, and which of its files are its code."""

import json
import re
from collections.abc import Collection
from typing import Any

from packaging.metadata import RawMetadata, parse_email

from anydocs.catalog.package import Ecosystem, Package
from anydocs.errors import IngestError, RequestError
from anydocs.ingest.tree import Tree
from anydocs.packages.archives import renamed
from anydocs.packages.contents import Contents

_WHEEL_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")
_WHEEL_LIBRARY = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")
_WHEEL_EXTRAS = re.compile(r"[^/]+\.(?:dist-info|egg-info|data)/")
_TOP_MODULE = re.compile(r"(\w+)(?:-stubs)?(?:/.*)?\.pyi?")
_NOT_THE_LIBRARY = frozenset(
    "test tests testing doc docs docs_src example examples benchmark benchmarks script scripts tools build ci "
    "setup conftest noxfile fabfile versioneer ez_setup".split()
)
_CODE_FOLDERS = ("src/", "lib/", "python/", "")
_README_FORMATS = {"text/markdown": "markdown", "text/plain": "text"}
# Labels of Project-URL, normalised as PEP 753 says, the best first.
_REPOSITORY_LABELS = ("source", "repository", "sourcecode", "github", "code", "gitlab")
_DOCUMENTATION_LABELS = ("documentation", "docs", "homepage", "home")
_FORGE = re.compile(r"https?://(?:www\.)?(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[\w.-]+/[\w.-]+")
_NOT_A_REPOSITORY = re.compile(r"/(?:sponsors|orgs)/")


def archive_contents(tree: Tree) -> Contents:
    """Of a wheel, an sdist or a tarball, whichever it is. Raises IngestError."""
    if found := sorted(filter(_WHEEL_METADATA.fullmatch, tree.names)):
        names = {_WHEEL_LIBRARY.sub("", name): name for name in tree.names}
        code = {new: old for new, old in names.items() if not _WHEEL_EXTRAS.match(new)}
        return python_contents(tree.text(found[0]) or "", renamed(tree, code))
    if tree.has("PKG-INFO"):
        return python_contents(tree.text("PKG-INFO") or "", _sdist_code(tree))
    if tree.has("package.json"):
        return npm_contents(tree)
    raise IngestError("it is not a wheel, an sdist or an npm tarball: it has no METADATA, PKG-INFO or package.json")


def python_contents(metadata: str, tree: Tree) -> Contents:
    fields, _ = parse_email(metadata)
    content_type = fields.get("description_content_type", "").partition(";")[0].strip().lower()
    urls = _project_urls(fields)
    readme = fields.get("description", "")
    return Contents(
        package=_package(Ecosystem.PYPI, fields.get("name", ""), fields.get("version", "")),
        tree=tree,
        import_names=import_names(tree.names),
        summary=fields.get("summary", "").strip(),
        readme="" if readme.strip() == "UNKNOWN" else _unfolded(readme),
        readme_format=_README_FORMATS.get(content_type, "rst"),  # the specification's default
        repository=_repository(urls),
        documentation=next((urls[label] for label in _DOCUMENTATION_LABELS if label in urls), ""),
        requires=tuple(fields.get("requires_dist", ())),
    )


def npm_contents(tree: Tree) -> Contents:
    fields = package_json(tree)
    package = _package(Ecosystem.NPM, _text(fields, "name"), _text(fields, "version"))
    repository = fields.get("repository")
    return Contents(
        package=package,
        tree=tree,
        import_names=(package.name,),
        summary=_text(fields, "description"),
        repository=_text(fields, "repository") or _text(repository, "url"),
        repository_folder=_text(repository, "directory"),
        documentation=_text(fields, "homepage"),
    )


def package_json(tree: Tree) -> dict[str, Any]:
    try:
        fields = json.loads(tree.text("package.json") or "")
    except (ValueError, RecursionError) as error:
        raise IngestError(f"its package.json is missing or is not JSON ({error})") from error
    if not isinstance(fields, dict):
        raise IngestError("its package.json is not a JSON object")
    return fields


def import_names(files: Collection[str]) -> tuple[str, ...]:
    """The top modules among these files, less any tests and scripts that were shipped beside them."""
    tops = {found[1] for name in files if (found := _TOP_MODULE.fullmatch(name))}
    return tuple(sorted(tops - _NOT_THE_LIBRARY or tops))


def library_files(files: Collection[str], project: str) -> list[str]:
    """Of a source folder, the files of the module named like the project, or else of all that look like libraries."""
    tops = set(import_names(files)) - _NOT_THE_LIBRARY
    named = {top for top in tops if top.lower() == project.replace("-", "_")}
    wanted = named or {top for top in tops if f"{top}/__init__.py" in files} or tops
    return [name for name in files if _top(name) in wanted]


def _top(name: str) -> str:
    return re.split(r"[/.-]", name, maxsplit=1)[0]


def _sdist_code(tree: Tree) -> Tree:
    """The part of an sdist that its wheel would have, found without building it."""
    project = python_contents(tree.text("PKG-INFO") or "", tree).package.name
    for folder in _CODE_FOLDERS:
        files = {name.removeprefix(folder) for name in tree.names if name.startswith(folder)}
        listings = sorted(name for name in files if re.fullmatch(r"[^/]+\.egg-info/top_level\.txt", name))
        listed = (tree.text(folder + listings[0]) or "").split() if listings else []
        code = [name for name in files if _top(name) in listed and not _WHEEL_EXTRAS.match(name)]
        if code := code or library_files(files, project):
            return renamed(tree, {name: folder + name for name in code})
    return renamed(tree, {})


def _package(ecosystem: Ecosystem, name: str, version: str) -> Package:
    try:
        # A workspace's package.json need not have a version.
        return Package.named(ecosystem, name.strip(), version.strip() or "0.0.0")
    except RequestError as error:
        raise IngestError(f"its metadata is wrong: {error}") from error


def _text(fields: object, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _unfolded(readme: str) -> str:
    """Old metadata has the README in a header, with each line after the first indented."""
    indent = re.compile(r"\n(?: {7}\|| {8})")
    is_folded = len(indent.findall(readme)) >= readme.rstrip().count("\n")
    return indent.sub("\n", readme) if is_folded else readme


def _project_urls(fields: RawMetadata) -> dict[str, str]:
    urls = {"homepage": fields.get("home_page", ""), "download": fields.get("download_url", "")}
    urls |= {re.sub(r"[\W_]", "", label).lower(): url for label, url in fields.get("project_urls", {}).items()}
    return {label: url.strip() for label, url in urls.items() if "://" in url}


def _repository(urls: dict[str, str]) -> str:
    if labelled := [urls[label] for label in _REPOSITORY_LABELS if label in urls]:
        return labelled[0]
    at_forges = (_FORGE.match(url) for url in urls.values() if not _NOT_A_REPOSITORY.search(url))
    return next((found[0] for found in at_forges if found), "")
