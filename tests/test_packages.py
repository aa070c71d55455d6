"""A package's docs: from its archives and its repository, through `anydocs add`."""

import json
import subprocess

import pytest
from support.product import cli, refs
from support.registry import Registry, install_python, sdist, tarball, wheel, write_files
from support.site import Response, Site

from anydocs.api.library import Library
from anydocs.catalog.package import Package
from anydocs.ingest.tree import MemoryTree
from anydocs.packages.guide import find_guide, loose_pages
from anydocs.packages.tags import Repository, tag_for
from anydocs.settings import Settings

CODE = '''
class Kettle:
    """Heats water until the whistle sounds, and then keeps it warm for an hour."""

    def pour(self, cups=1):
        """Tilts the spout over a teapot."""
'''
MODULE = {"kettles/__init__.py": CODE}
README = "# Kettle\n\nA library for boiling.\n"
SOURCE = ("Project-URL: Source, https://github.com/acme/kettle",)


def guide(words, folder="docs"):
    return {f"{folder}/topic{number}.md": f"# Topic {number}\n\n{words} {number}\n" for number in range(6)}


@pytest.fixture
def registry(monkeypatch, tmp_path):
    """Git has no way out: every https address leads to a folder of this test."""
    config = tmp_path / "gitconfig"
    config.write_text(f'[url "{tmp_path.as_posix()}/hosts/"]\n\tinsteadOf = https://\n')
    with Registry() as registry:
        for name, value in (registry.environ | {"GIT_CONFIG_GLOBAL": str(config)}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("ANYDOCS_OFFLINE")
        yield registry


def publish(tmp_path, commits):
    """`commits` has the files of each tag. The default branch goes on past the last."""
    folder = tmp_path / "hosts/github.com/acme/kettle"
    folder.mkdir(parents=True)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for tag, files in (commits | {"next": guide("unreleased")}).items():
        write_files(folder, files)
        for command in (["add", "."], ["commit", "--quiet", "-m", tag], ["tag", tag]):
            subprocess.run([*git, *command], check=True)


def add(*arguments):
    result = cli("add", *arguments, "--no-vectors")
    assert result.exit_code == 0, result.output
    return result.output


def known(source_id="kettle"):
    return Library(Settings.from_environ()).registry.inventory().known[source_id]


def read(ref):
    return cli("read", ref).stdout


def test_a_release_has_its_readme_api_guide_and_changelog(registry):
    files = {
        "docs/conf.py": "",
        "docs/api.rst": "API\n===\n\n.. autoclass:: kettles.Kettle\n   :members:\n",
        "CHANGES": "1.0: the lid closes.\n",
    }
    registry.add_python("kettle", "1.0", MODULE, sdist_files=files | guide("descaling"), readme=README)
    registry.add_python("kettle", "2.0", MODULE)
    add("PyPI:Kettle==1.0")
    source = known()
    assert (source.label.version, source.label.aliases) == ("1.0", ("kettle", "kettles"))
    assert (source.summary.guide, source.summary.api, source.summary.changelog) == ("sdist", True, True)
    assert read("kettle/topic1").startswith("pypi:kettle@1.0/docs/topic1.md")
    assert "boiling" in read("kettle/README")
    assert "# Changelog\n\n1.0: the lid closes" in read("kettle/CHANGES")
    assert "until the whistle sounds" in read("kettle/api#kettles.Kettle")
    assert cli("search", "heats water whistle", "--source", "kettle").stdout.count("whistle sounds") == 1


def test_with_no_version_the_projects_is_taken_or_else_the_newest(registry, tmp_path, monkeypatch):
    for version in ("1.0", "2.0"):
        registry.add_python("kettle", version, MODULE)
    assert "2.0, the newest version" in add("pypi:kettle", "--id", "newest")
    write_files(tmp_path / "project", {"requirements.txt": "kettle==1.0\n"})
    monkeypatch.setenv("ANYDOCS_PROJECT", str(tmp_path / "project"))
    output = add("pypi:kettle")
    assert "1.0, the project's version" in output
    assert "entry: pypi:kettle@1.0" in output


def test_a_projects_private_package_is_not_saved_by_its_name(registry, tmp_path, monkeypatch):
    write_files(tmp_path / "project", {"requirements.txt": "kettle @ git+https://git.example/kettle\n"})
    install_python(tmp_path / "project/.venv/lib/python3.12/site-packages", "kettle", "1.0", MODULE)
    monkeypatch.setenv("ANYDOCS_PROJECT", str(tmp_path / "project"))
    assert "private to this project" in cli("add", "pypi:kettle").output
    assert "private to this project" in cli("add", "pypi:kettle@2.0").output
    assert registry.paths == []


def test_the_guide_comes_from_the_versions_tag_with_what_it_includes(registry, tmp_path):
    includes = {"mkdocs.yml": "", "docs/use.md": "# Use\n\n{* ../src/use.py *}\n", "src/use.py": "boil(litres=2)\n"}
    publish(tmp_path, {"v1.0": guide("gas") | includes, "v2.0": guide("electric")})
    registry.add_python("kettle", "1.0", MODULE, headers=SOURCE)
    add("pypi:kettle@1.0")
    assert known().summary.guide == "repository"
    assert read("kettle/topic1").startswith("https://github.com/acme/kettle/blob/v1.0/docs/topic1.md")
    assert "gas" in read("kettle/topic1")
    assert "boil(litres=2)" in read("kettle/use")


def test_a_version_with_no_tag_says_so_and_is_not_tried_again(registry, tmp_path):
    publish(tmp_path, {"v1.0": guide("gas")})
    registry.add_python("kettle", "1.1", MODULE, headers=SOURCE)
    assert "has no tag for 1.1" in add("pypi:kettle@1.1")
    assert known().summary.guide == ""
    assert known().summary.is_all_within("repository")


def test_a_stage_that_fails_keeps_the_earlier_ones(registry):
    registry.add_python("kettle", "1.0", MODULE, sdist_files={}, readme=README, headers=SOURCE)
    registry.routes["/files/kettle-1.0.tar.gz"] = b"cut off"
    output = add("pypi:kettle@1.0")
    assert "its sdist could not be read" in output
    assert "its repository could not be read" in output
    assert not known().summary.is_all_within("repository")
    assert "boiling" in read("kettle/README")


def test_the_repository_is_left_alone_unless_fetch_allows_it(registry, tmp_path, monkeypatch):
    publish(tmp_path, {"v1.0": guide("gas")})
    registry.add_python("kettle", "1.0", MODULE, headers=SOURCE)
    monkeypatch.setenv("ANYDOCS_FETCH", "registry")
    add("pypi:kettle@1.0")
    assert known().summary.guide == ""
    assert known().summary.is_all_within("registry")
    assert not known().summary.is_all_within("repository")


def test_in_a_monorepo_another_packages_bare_tag_is_not_taken(registry, tmp_path):
    own = {"packages/lid/package.json": json.dumps({"name": "lid", "version": "0.3.0"})}
    publish(tmp_path, {"v1.0.0": guide("kettle") | guide("hinge", "packages/lid/docs") | own, "lid@0.3.0": {"a": ""}})
    for version in ("1.0.0", "0.3.0"):
        repository = {"url": "git+https://github.com/acme/kettle", "directory": "packages/lid"}
        registry.add_npm("lid", version, {"README.md": "# Lid\n\nCovers."}, repository=repository)
    assert "has no tag for 1.0.0" in add("npm:lid@1.0.0", "--id", "later")
    add("npm:lid@0.3.0")
    assert "hinge" in read("lid/topic1")


def test_git_offers_no_credentials(registry, tmp_path, monkeypatch):
    mirror = Site()
    asks = Response("", status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
    mirror.routes["/acme/kettle/info/refs"] = mirror.routes["/acme/kettle/info/refs?service=git-upload-pack"] = asks
    (tmp_path / "gitconfig").write_text(
        f'[url "{mirror.url}/"]\n\tinsteadOf = https://github.com/\n'
        f"[credential]\n\thelper = !touch {tmp_path.as_posix()}/asked\n[http]\n\textraHeader = X-Token: secret\n"
    )
    registry.add_python("kettle", "1.0", MODULE, headers=SOURCE)
    assert "could not read Username" in add("pypi:kettle@1.0")
    mirror.close()
    assert len(mirror.paths) == 1
    assert "secret" not in repr(mirror.requests)
    assert not (tmp_path / "asked").exists()


def test_no_code_of_a_package_runs(registry, tmp_path):
    traces = tmp_path / "traces"
    traces.mkdir()
    python = f"open({str(traces / 'python')!r}, 'w')\n"
    script = f"require('fs').writeFileSync({json.dumps(str(traces / 'node'))}, '')\n"
    docs = guide("gas") | {"docs/conf.py": python, "docs/api.rst": "API\n===\n\n.. automodule:: kettles\n"}
    code = {"kettles/__init__.py": python + CODE}
    publish(tmp_path, {"v3.0": docs | code | {"setup.py": python}})
    registry.add_python("kettle", "1.0", code, sdist_files=docs | code | {"setup.py": python})
    registry.add_python("kettle", "2.0", sdist_files=docs | code | {"setup.py": python})
    registry.add_python("kettle", "3.0", code, headers=SOURCE)
    scripts = dict.fromkeys(("preinstall", "install", "postinstall", "prepare"), "node index.js")
    registry.add_npm("kettle", "1.0.0", docs | {"index.js": script}, scripts=scripts)
    for number, name in enumerate(("pypi:kettle@1.0", "pypi:kettle@2.0", "pypi:kettle@3.0", "npm:kettle@1.0.0")):
        add(name, "--id", f"kettle{number}")
        assert known(f"kettle{number}").summary.guide
    assert list(traces.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "data", "origin"),
    [
        ("a.whl", wheel("kettle", "1.0", MODULE, readme=README), ""),
        ("a.tar.gz", sdist("kettle", "1.0", MODULE | guide("gas"), readme=README), "sdist"),
        ("a.tgz", tarball("kettle", "1.0", {"README.md": README} | guide("gas")), "package"),
    ],
    ids=["wheel", "sdist", "tarball"],
)
def test_an_archive_on_disk_needs_no_network(tmp_path, name, data, origin):
    (tmp_path / name).write_bytes(data)
    add(str(tmp_path / name))
    assert (known().label.version, known().summary.guide) == ("1.0", origin)
    assert "boiling" in read("kettle/README")


def test_skills_are_pages_and_a_readmes_history_and_copy_are_not_repeated(tmp_path):
    readme = f"{README}\n## Changelog\n\n## v1.0\n\nThe lid closes.\n\n## v0.9\n\nIt leaks.\n"
    files = {"README.md": readme, "docs/index.md": README, "skills/tea/SKILL.md": "# Tea\n\nSteep it."} | guide("gas")
    (tmp_path / "a.tgz").write_bytes(tarball("kettle", "1.0.0", files))
    add(str(tmp_path / "a.tgz"))
    assert "leaks" not in read("kettle/README")
    assert "leaks" in read("kettle/CHANGELOG")
    assert "Steep it" in read("kettle/skills/tea/SKILL")
    assert refs(cli("search", "library for boiling", "--source", "kettle").stdout) == ["kettle/README"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("api.rst", "API\n===\n\n.. autoclass:: kettles.Kettle\n   :members:\n"),
        ("api.md", "# API\n\n::: kettles.Kettle\n"),
    ],
)
def test_a_folders_autodoc_is_filled_in_from_its_code_and_follows_it(tmp_path, name, text):
    write_files(tmp_path, {f"docs/{name}": text, "src/kettles/__init__.py": CODE})
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    add(str(tmp_path / "docs"), "--id", "own")
    assert "whistle" in read("own/api#kettles.Kettle")
    assert "cups=1" in read("own/api#kettles.Kettle.pour")
    write_files(tmp_path, {"src/kettles/__init__.py": CODE.replace("teapot", "samovar")})
    cli("update", "own")
    assert "samovar" in read("own/api#kettles.Kettle.pour")


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("doc/build", {"doc/build/conf.py": "", "doc/index.html": "", **guide("", "doc/_sources")}),
        ("docs/en/docs", guide("", "docs/zh/docs") | guide("", "docs/de/docs")),
        ("docs", guide("", "docs/ja") | guide("", "docs/blog") | {"docs/CONTRIBUTING.md": "", "docs/words.txt": ""}),
        ("website/docs", guide("", "website/versioned_docs/version-1") | guide("", "website/i18n/fr")),
        ("packages/docs/content", guide("", "examples/shop/docs") | guide("", "tests/docs")),
    ],
)
def test_the_guide_is_found_among_its_copies(folder, others):
    found = find_guide(MemoryTree(dict.fromkeys(guide("", folder) | others, b"")))
    assert sorted(found.in_tree) == sorted(guide("", folder))


def test_notes_for_contributors_are_no_guide():
    names = ["docs/CONTRIBUTING.md", "docs/notes.md", "SECURITY.md", "README_ZH.md", "AGENTS.md", "api.md"]
    tree = MemoryTree(dict.fromkeys(names, b"Short."))
    assert find_guide(tree) is None
    assert loose_pages(tree).names == ["api.md"]


@pytest.mark.parametrize(
    ("package", "tags", "tag"),
    [
        ("pypi:a@1.2.3", ["v1.2.30", "v11.2.3", "v1.2.3rc1", "v1.2.3"], "v1.2.3"),
        ("pypi:a@1.2.0", ["rel_1_2_0"], "rel_1_2_0"),
        ("pypi:a@1.2.0", ["1.2"], "1.2"),
        ("pypi:a@1.2.3", ["rs-1.2.3", "py-1.2.3"], "py-1.2.3"),
        ("pypi:a@1.2.3", ["core-v1.2.3", "a-core==1.2.3", "v0.1.2.3"], None),
        ("pypi:a-core@1.2.3", ["v1.2.3", "core-v1.2.3"], "core-v1.2.3"),
        ("npm:@a/kit@1.2.3", ["v1.2.3", "@b/kit@1.2.3", "@a/kit@1.2.3"], "@a/kit@1.2.3"),
        ("npm:a@1.2.3", ["create-a@1.2.3", "v1.2.3-beta.1"], None),
    ],
)
def test_a_versions_tag(package, tags, tag):
    assert tag_for(Package.parse(package), tags) == tag


@pytest.mark.parametrize(
    "written",
    ["a/b", "github:a/b", "git@github.com:a/b", "git+ssh://git@github.com/a/b", "https://github.com/a/b/tree/main/c#d"],
)
def test_a_repository_is_read_over_https(written):
    assert Repository.parse(written).url == "https://github.com/a/b"


@pytest.mark.parametrize(
    "written",
    [
        "",
        "/srv/a",
        "../a",
        "file:///a/b",
        "ext::sh -c a",
        "https://127.0.0.1/a",
        "https://a.example:8/b",
        "https://u:p@a.example/b",
    ],
)
def test_other_addresses_are_no_public_repository(written):
    assert Repository.parse(written) is None
