"""One version of a package, opened: its files, and what its metadata says."""

from dataclasses import dataclass
from pathlib import Path

from anydocs.catalog.package import Package
from anydocs.ingest.tree import Tree


@dataclass(frozen=True, kw_only=True)
class Contents:
    package: Package  # with the version that these files really are
    # The installed copy, the wheel or the tarball. For Python its top is the folder that is on the import path, and
    # for npm the one that has package.json. Nothing hidden is in it but agents' skills, such as `.agents/skills/`.
    tree: Tree
    installed: bool = False
    import_names: tuple[str, ...] = ()  # Python's top modules, or the npm package's name
    summary: str = ""
    readme: str = ""  # for Python, where it is part of the metadata and not a file of the tree
    readme_format: str = "markdown"
    repository: str = ""  # as the metadata has it, and so untrusted
    repository_folder: str = ""  # of this package within it
    documentation: str = ""  # the URL of its docs or home page
    requires: tuple[str, ...] = ()  # for Python: its Requires-Dist lines
    location: Path | None = None  # of an installed copy: its .dist-info folder, or its folder in node_modules
