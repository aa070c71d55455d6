import base64
import gzip
import json
import os
import shutil
import tarfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypi_simple import PYPI_SIMPLE_ENDPOINT
from support.registry import (
    Registry,
    install_npm,
    install_python,
    sdist,
    tarball,
    tarred,
    wheel,
    write_files,
    zipped,
)
from support.site import Response

from anydocs.catalog.dependency import Basis, Dependency, Provenance
from anydocs.catalog.package import Package
from anydocs.errors import IngestError
from anydocs.packages import archives
from anydocs.packages.opener import Opener
from anydocs.packages.registries.npm_settings import NpmSettings
from anydocs.settings import Settings

CODE = {"kettle/__init__.py": "def boil(): ..."}
BASIC = "Basic " + base64.b64encode(b"me:hunter2").decode()


@pytest.fixture
def registry():
    with Registry() as running:
        yield running


@pytest.fixture
def other():
    with Registry() as running:
        yield running


@pytest.fixture
def opener(registry, tmp_path):
    made = []

    def make(**environ):
        made.append(Opener(Settings.from_environ({"HOME": str(tmp_path), **registry.environ, **environ})))
        return made[-1]

    yield make
    for one in made:
        one.close()


def dep(written, **fields):
    return Dependency(package=Package.parse(written), **fields)


def authorizations(site):
    return {request.headers.get("authorization") for request in site.requests}


def test_a_wheel_gives_its_code_and_metadata(registry, opener):
    files = CODE | {"kettle/.agents/skills/a/SKILL.md": "x", "kettle/.env": "x", "kettle/a.so": "x", "tests/a.py": ""}
    headers = ["Summary: Boils", "Project-URL: Source Code, https://example.org/k", "Home-page: https://example.org"]
    registry.add_python("py-kettle", "2.0.0", files, sdist_files={"docs/a.md": "# A"}, readme="# Hi", headers=headers)
    found = opener().code(dep("pypi:Py_Kettle@2"))
    assert (str(found.package), found.import_names, found.readme) == ("pypi:py-kettle@2.0.0", ("kettle",), "# Hi")
    assert (found.summary, found.repository) == ("Boils", "https://example.org/k")
    assert found.tree.names == {"kettle/__init__.py", "kettle/.agents/skills/a/SKILL.md", "tests/a.py"}
    assert opener().sdist(dep("pypi:py-kettle@2")).text("docs/a.md") == "# A"


@pytest.mark.parametrize("folder", ["", "src/"])
def test_an_sdist_stands_in_for_a_wheel(registry, opener, folder):
    files = {f"{folder}kettle/__init__.py": "", "setup.py": "", "tests/__init__.py": "", "docs/conf.py": ""}
    registry.add_python("kettle-lib", "1.0", sdist_files=files)
    assert opener().code(dep("pypi:kettle-lib")).tree.names == {"kettle/__init__.py"}


def test_an_html_index_is_read(registry, opener):
    registry.routes["/simple/kettle/"] = '<a href="/k.whl#sha256=00">kettle-1.0-py3-none-any.whl</a>'
    registry.routes["/k.whl"] = wheel("kettle", "1.0", CODE)
    with pytest.raises(IngestError, match="sha256 hash that the registry gives"):
        opener().code(dep("pypi:kettle"))


@pytest.mark.parametrize(
    ("requirement", "expected"), [("", "1.10"), ("<1.10", "1.9"), ("==1.11", "1.11"), (">=2a1", "2.0rc1")]
)
def test_python_ranges_pass_over_yanked_and_pre_releases(registry, opener, requirement, expected):
    for version in ("1.9", "1.10", "1.11", "2.0rc1"):
        registry.add_python("kettle", version, CODE, yanked=version == "1.11")
    assert opener().resolve(dep("pypi:kettle", basis=Basis.RANGE, requirement=requirement)).version == expected


@pytest.mark.parametrize(
    ("requirement", "expected"),
    [("", "2.0.0"), ("^1.2", "1.10.0"), ("~1.9 || 0.x", "1.9.0"), ("1.9.0", "1.9.0"), ("next", "3.0.0-rc.1")],
)
@pytest.mark.parametrize("has_version_routes", [True, False])
def test_npm_ranges_and_tags(registry, opener, requirement, expected, has_version_routes):
    for version in ("1.9.0", "1.10.0", "2.0.0"):
        registry.add_npm("@tea/pot", version)
    registry.add_npm("@tea/pot", "3.0.0-rc.1", tag="next")
    if not has_version_routes:
        registry.routes = {"/npm/@tea/pot": registry.routes["/npm/@tea/pot"]}
    assert opener().resolve(dep("npm:@tea/pot", basis=Basis.RANGE, requirement=requirement)).version == expected


def test_npm_is_asked_for_one_version(registry, opener):
    registry.add_npm("pot", "1.0.0", {"index.d.ts": "x", "a.js.map": "x"}, repository={"url": "u", "directory": "d"})
    found = opener().code(dep("npm:pot@1.0.0"))
    assert (found.tree.names, found.repository, found.repository_folder) == ({"package.json", "index.d.ts"}, "u", "d")
    assert registry.paths == ["/npm/pot/1.0.0", "/npm/pot/-/pot-1.0.0.tgz"]


@pytest.mark.parametrize("ecosystem", ["pypi", "npm"])
def test_a_missing_version_names_the_nearest(registry, opener, ecosystem):
    for major in (1, 2, 3, 9, 10, 11):
        registry.add_python("kettle", f"{major}.0.0", CODE)
        registry.add_npm("kettle", f"{major}.0.0")
    with pytest.raises(IngestError, match=r"no version 4.0.0; the nearest are 2.0.0, 3.0.0, 9.0.0, 10.0.0$"):
        opener().resolve(dep(f"{ecosystem}:kettle@4.0.0"))
    with pytest.raises(IngestError, match="has no package of that name"):
        opener().resolve(dep(f"{ecosystem}:absent@1.0.0"))


def test_the_locks_hash_beats_the_registrys(registry, other, opener):
    right = {"pypi": registry.add_python("kettle", "1.0.0", CODE), "npm": (registry.add_npm("kettle", "1.0.0"),)}
    wrong = {"pypi": other.add_python("kettle", "1.0.0", {}), "npm": (other.add_npm("kettle", "1.0.0", {"a": ""}),)}
    for ecosystem in right:
        locked = dep(f"{ecosystem}:kettle@1.0.0", hashes=right[ecosystem])
        assert opener().code(locked).package == locked.package
        with pytest.raises(IngestError, match="hash that the lock file gives"):
            opener().code(replace(locked, hashes=wrong[ecosystem]))


@pytest.mark.parametrize("setting", [("FETCH", "installed"), ("OFFLINE", "1"), ("INDEX", "somewhere")])
def test_settings_that_forbid_requests(registry, opener, setting):
    closed = opener(**{f"ANYDOCS_{setting[0]}": setting[1]})
    for call in (closed.code, closed.resolve, closed.versions):
        with pytest.raises(IngestError, match=f"nothing is fetched while ANYDOCS_{setting[0]}"):
            call(dep("pypi:kettle"))
    assert closed.sdist(dep("pypi:kettle@1")) is None
    assert registry.paths == []


@pytest.mark.parametrize("ecosystem", ["pypi", "npm"])
def test_a_private_package_causes_no_request(registry, other, opener, ecosystem, tmp_path, monkeypatch):
    write_files(tmp_path / "project", {".npmrc": f"registry={other.npm_url}", "package.json": "{}"})
    monkeypatch.chdir(tmp_path / "project")
    origins = [{"registry": url} for url in (other.index_url, other.npm_url, f"{registry.url}/else/", "../wheels")]
    origins += [{"provenance": kind} for kind in Provenance if kind is not Provenance.REGISTRY]
    for origin in origins:
        private = dep(f"{ecosystem}:kettle@1.0.0", **origin)
        assert opener().is_private(private)
        with pytest.raises(IngestError, match=r"not asked for anywhere|only from an installed copy"):
            opener().code(private)
    assert registry.paths == other.paths == []


@pytest.mark.parametrize("url", [PYPI_SIMPLE_ENDPOINT, f"https://files.example.org/packages/ab/cd/{'e' * 60}/k.whl"])
def test_the_public_index_stands_for_the_users_mirror(registry, opener, url):
    registry.add_python("kettle", "1.0", CODE)
    assert not opener().is_private(dep("pypi:kettle@1.0", registry=url))
    assert opener().code(dep("pypi:kettle@1.0", registry=url)).import_names == ("kettle",)


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_npms_own_registry_stands_for_the_users_mirror(registry, other, opener, tmp_path, monkeypatch):
    write_files(tmp_path / "project", {".npmrc": f"registry={other.npm_url}", "package.json": "{}"})
    monkeypatch.chdir(tmp_path / "project")
    path = os.environ["PATH"]
    public = NpmSettings({"HOME": str(tmp_path), "PATH": path}).default.url
    assert public.scheme == "https"
    registry.add_npm("pot", "1.0.0")
    locked = dep("npm:pot@1.0.0", registry=f"{public}pot/-/pot-1.0.0.tgz")
    assert opener(PATH=path).code(locked).package == locked.package


@pytest.mark.parametrize("way", ["pip.conf", "uv.toml", "netrc"])
def test_an_extra_index_comes_first_with_its_credentials(registry, other, opener, tmp_path, way):
    other.add_python("kettle", "1.0", CODE)
    registry.add_python("kettle", "99.0", CODE)
    files = {
        "pip.conf": f"\ufeff[global]\r\nextra_index_url =\r\n  {other.index_url.replace('//', '//me:hunter2@')}\r\n",
        "uv.toml": f'[[index]]\nname = "our-own"\nurl = "{other.index_url}"',
        "netrc": "machine 127.0.0.1 login me password hunter2",
    }
    write_files(tmp_path, files)
    environ = {
        "pip.conf": {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf")},
        "uv.toml": {"UV_NO_CONFIG": "", "UV_CONFIG_FILE": str(tmp_path / "uv.toml")},
        "netrc": {"UV_INDEX": other.index_url, "NETRC": str(tmp_path / "netrc")},
    }[way] | {"UV_INDEX_OUR_OWN_USERNAME": "me", "UV_INDEX_OUR_OWN_PASSWORD": "hunter2"}
    assert opener(**environ).code(dep("pypi:kettle")).package.version == "1.0"
    assert authorizations(other) == {BASIC}

    other.routes["/simple/kettle/"] = Response(status=401)
    with pytest.raises(IngestError, match="refused your credentials") as failure:
        opener(**environ).code(dep("pypi:kettle"))
    assert "hunter2" not in str(failure.value)
    assert registry.paths == []


def test_a_scopes_token_goes_only_to_its_registry(registry, other, opener, tmp_path):
    other.add_npm("@our/pot", "1.0.0")
    registry.add_npm("pot", "1.0.0")
    path = "/npm/@our/pot/-/pot-1.0.0.tgz"
    registry.routes["/moved.tgz"] = other.routes[path]
    other.routes[path] = Response(status=302, headers={"Location": f"{registry.url}/moved.tgz"})
    lines = [f'@our:registry = "{other.npm_url}"', "; a comment", f"{other.url[5:]}/:_authToken=${{TOKEN}}"]
    write_files(tmp_path, {".npmrc": "\r\n".join(lines)})
    own = opener(TOKEN="hunter2")
    private = own.code(dep("npm:@our/pot@1.0.0"))
    own.code(dep("npm:pot@1.0.0"))
    assert own.related(dep("npm:@our/pot@1.0.0"), private, "@types/our__pot") is None
    assert (authorizations(other), authorizations(registry)) == ({"Bearer hunter2"}, {None})
    assert not [path for path in registry.paths if "our" in path]


def test_a_token_that_cannot_be_sent_is_not_shown(registry, opener):
    with pytest.raises(IngestError, match="cannot be sent") as failure:
        opener(**{f"npm_config_{registry.url[5:]}/:_authToken": "hunter2\n"}).code(dep("npm:pot@1.0.0"))
    assert "hunter2" not in str(failure.value)


def test_an_installed_copy_is_read_without_leaving_it(registry, opener, tmp_path):
    site = tmp_path / "site"
    info = install_python(site, "kettle", "1.0", CODE | {"../secret.md": "secret", "kettle/link.md": ""})
    (site / "kettle/link.md").unlink()
    (site / "kettle/link.md").symlink_to(tmp_path / "secret.md")
    install_python(site, "py-lid", "3.0", {"lid.py": ""})
    wanted = dep("pypi:kettle@1.0.0", installed=info)
    found = opener().code(wanted)
    assert (found.installed, found.tree.names) == (True, {"kettle/__init__.py"})
    assert str(opener().related(wanted, found, "lid").package) == "pypi:py-lid@3.0"
    assert registry.paths == []


def test_an_installed_copy_of_another_version_is_not_used(registry, opener, tmp_path):
    wanted = dep("npm:pot@2.0.0", installed=install_npm(tmp_path, "pot", "1.0.0", {}))
    with pytest.raises(IngestError, match=r"the files are those of npm:pot@1\.0\.0"):
        opener(ANYDOCS_OFFLINE="1").code(wanted)
    registry.add_npm("pot", "2.0.0")
    assert opener().code(wanted).package.version == "2.0.0"


@pytest.mark.parametrize("way", ["path", "finder"])
def test_an_editable_install_is_read_in_its_checkout(opener, tmp_path, way):
    checkout = tmp_path / "checkout"
    write_files(checkout, CODE | {"pyproject.toml": "", "tests/a.py": "", ".venv/b.py": ""})
    write_files(tmp_path, {"elsewhere/kettle/secret.py": ""})
    mapping = {"kettle": str(checkout / "kettle"), "other": str(tmp_path / "elsewhere")}
    files = {
        "path": {"_kettle.pth": f"import os\n{checkout}\n{tmp_path / 'elsewhere'}"},
        "finder": {"__editable___kettle_finder.py": f"MAPPING: dict[str, str] = {mapping!r}\n"},
    }[way]
    info = install_python(tmp_path / "site", "kettle", "1.0", files)
    write_files(info, {"direct_url.json": json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}})})
    assert opener().code(dep("pypi:kettle", installed=info)).tree.names == {"kettle/__init__.py"}


def test_pnpms_links_lead_to_a_package_and_its_own_dependencies(opener, tmp_path):
    store = tmp_path / "node_modules/.pnpm/pot@1.0.0"
    real = install_npm(store, "pot", "1.0.0", {"a.d.ts": "", "node_modules/b/c.js": "", ".git/config": ""})
    install_npm(store, "lid", "2.0.0", {})
    install_npm(tmp_path, "lid", "3.0.0", {})
    install_npm(tmp_path, "@types/pot", "1.0.5", {})
    (real / "out").symlink_to(tmp_path)
    (tmp_path / "node_modules/pot").symlink_to(real)
    wanted = dep("npm:pot@1.0.0", installed=tmp_path / "node_modules/pot", folder=tmp_path)
    found = opener().code(wanted)
    assert found.tree.names == {"package.json", "a.d.ts"}
    assert [opener().related(wanted, found, name).package.version for name in ("lid", "@types/pot")] == [
        "2.0.0",
        "1.0.5",
    ]


def test_only_what_a_package_requires_is_fetched_for_it(registry, opener):
    registry.add_npm("pot", "4.18.0", dependencies={"lid": "^1", "spout": "github:a/b", "gone": "1.0.0"})
    for name, version in [("lid", "1.2.0"), ("lid", "2.0.0"), ("@types/pot", "4.17.3"), ("@types/pot", "5.0.0")]:
        registry.add_npm(name, version)
    one, wanted = opener(), dep("npm:pot@4.18.0")
    found = one.code(wanted)
    assert [one.related(wanted, found, name).package.version for name in ("lid", "@types/pot")] == ["1.2.0", "4.17.3"]
    asked = len(registry.paths)
    assert [one.related(wanted, found, name) for name in ("spout", "stranger")] == [None, None]
    assert (len(registry.paths), one.problems) == (asked, [])
    assert one.related(wanted, found, "gone") is None
    assert "npm:gone" in one.problems[0]


@pytest.mark.parametrize("make", [wheel, sdist, tarball])
def test_an_archive_on_disk_says_what_it_is(opener, tmp_path, make):
    (tmp_path / "archive").write_bytes(make("kettle", "1.0.0", CODE))
    found = opener().archive(tmp_path / "archive")
    assert (found.package.version, found.tree.text("kettle/__init__.py")) == ("1.0.0", "def boil(): ...")


def test_no_path_or_link_leaves_an_archive():
    files = dict.fromkeys(["p/a.md", "p/../../b.md", "/c.md", "C:/d.md", "p\\..\\e.md", "p/../skills/f.md"], "text")
    links = {"p/inside.md": "a.md", "p/out.md": "../../b.md", "p/root.md": "/c.md", "p/loop.md": "loop.md"}
    assert archives.open_archive(zipped(files)).names == {"a.md"}
    tree = archives.open_archive(tarred(files, links))
    assert (tree.names, tree.text("inside.md")) == ({"a.md", "inside.md"}, "text")


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("limit", "message"),
    [("FILES", "files"), ("NESTING", "nest"), ("UNPACKED_BYTES", "unpacks"), ("KEPT_BYTES", "text files")],
)
def test_an_archive_past_a_limit_is_refused(monkeypatch, pack, limit, message):
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(IngestError, match=f"limit of.*{message}|{message}.*limit of"):
        archives.open_archive(pack(dict.fromkeys(["a/b/c/d.md", "e.md", "f.md"], "text")))


def test_a_header_that_claims_a_huge_size_is_refused():
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.XHDTYPE, 2**32
    with pytest.raises(IngestError, match="header is too large"):
        archives.open_archive(gzip.compress(header.tobuf()))


@given(st.sampled_from([zipped(CODE), gzip.decompress(tarred(CODE))[:1536]]), st.data())
def test_damage_is_only_ever_an_ingest_error(archive, data):
    place = data.draw(st.integers(0, len(archive)))
    try:
        tree = archives.open_archive(archive[:place] + data.draw(st.binary(max_size=4)) + archive[place + 4 :])
    except IngestError as error:
        assert "damaged" in str(error)
    else:
        assert all(tree.text(name) is None or not name.startswith(("/", "..")) for name in tree.names)
