import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.site import Site

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def _empty_release():
    site = Site()
    yield site
    site.close()


@pytest.fixture(autouse=True)
def _isolated_environment(monkeypatch, tmp_path_factory, _empty_release):
    """No test sees the developer's own sources, or falls back to the repository's real release."""
    for name in [name for name in os.environ if name.startswith("ANYDOCS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANYDOCS_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("ANYDOCS_SYNC", "manual")
    monkeypatch.setenv("ANYDOCS_RELEASE_URL", _empty_release.url + "/")


@pytest.fixture
def serve():
    """Start a loopback site from a dict of routes."""
    sites = []

    def start(routes=None, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party samples beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the samples in ../shared are absent")
    return folder
