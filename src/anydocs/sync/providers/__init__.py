"""One provider for each kind of origin."""

from anydocs.sync.providers.base import Provider
from anydocs.sync.providers.build_folder import BuildFolderProvider
from anydocs.sync.providers.bundled import BundledProvider
from anydocs.sync.providers.local import LocalProvider
from anydocs.sync.providers.model import ModelProvider
from anydocs.sync.providers.own import OwnProvider
from anydocs.sync.providers.package import PackageProvider
from anydocs.sync.providers.project import ProjectProvider
from anydocs.sync.providers.release import ReleaseProvider

# Where two offer the same id, the later one wins.
PROVIDERS: tuple[type[Provider], ...] = (
    LocalProvider,
    ReleaseProvider,
    BuildFolderProvider,
    BundledProvider,
    ProjectProvider,
    OwnProvider,
    PackageProvider,
    ModelProvider,
)
