import os

import pytest
from hypothesis import settings
from support import corpus
from support.product import ROOT, agent, build, copied_checkout, write_source
from support.site import Site

from anydocs import embedding
from anydocs.errors import ReleaseError
from anydocs.settings import Settings
from anydocs.store.model import get_model

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _no_outside_world(tmp_path_factory):
    """No test sees the developer's own sources or dependencies, or falls back to a real release or host."""
    no_release = Site()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ANYDOCS_")]:
            patch.delenv(name)
        patch.setenv("ANYDOCS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ANYDOCS_OFFLINE", "1")
        patch.setenv("ANYDOCS_PROJECT", str(tmp_path_factory.mktemp("no-project")))
        patch.setenv("ANYDOCS_RELEASE_URL", no_release.url + "/")
        if (ROOT / "build" / "manifest.json").exists():  # it would be served, so the code runs from a copy without it
            copy = copied_checkout(tmp_path_factory.mktemp("checkout"))
            patch.setenv("PYTHONPATH", str(copy / "src"))
            patch.setattr("anydocs.settings._PACKAGE", copy / "src" / "anydocs")
        yield
    no_release.close()


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ANYDOCS_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def model(pytestconfig):
    """The real model, downloaded once and kept in pytest's cache."""
    if not embedding.available():
        pytest.skip("onnxruntime has no wheel for this platform")
    folder = pytestconfig.cache.mkdir("model")
    try:
        get_model(Settings(model=folder), folder)
    except ReleaseError as error:
        pytest.skip(f"the model could not be downloaded: {error}")
    return folder


@pytest.fixture(scope="session")
def corpus_sources(tmp_path_factory):
    site = Site(corpus.ROUTES)
    folder = tmp_path_factory.mktemp("sources")
    for name, keys in corpus.SOURCES.items():
        entry = f"{site.url}{keys['root']}llms.txt"
        write_source(folder, name, strategy="llms-txt", entry=entry, title=keys["title"], tags=keys["tags"])
    yield folder
    site.close()


@pytest.fixture(scope="session")
def words_index(corpus_sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("words")
    assert build(corpus_sources, out).exit_code == 0
    return out


@pytest.fixture(scope="session")
def vector_index(corpus_sources, model, tmp_path_factory):
    out = tmp_path_factory.mktemp("vectors")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANYDOCS_MODEL", str(model))
        assert build(corpus_sources, out, vectors=True).exit_code == 0
    return out


@pytest.fixture(scope="session", params=["words_index", "vector_index"])
def docs(request):
    """An agent connected to the made-up products' docs, with and without vectors."""
    with agent(index=request.getfixturevalue(request.param)) as connected:
        yield connected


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
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the samples in ../shared are absent")
    return folder
