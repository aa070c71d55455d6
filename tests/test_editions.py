import json
import subprocess

import pytest
from reindex import reindexed
from support.product import build, cli, cli_json, llms_site, manifest, refs, write_files, write_source
from support.site import Response

from anydocs.api.library import Library
from anydocs.settings import Settings
from anydocs.text.editions import read_editions
from anydocs.text.editions.names import edition_named

ENGLISH = "Install\nInstall the program with the command that you find in this guide."
ITALIAN = "Installazione\nInstalla il programma con il comando che trovi nella guida."


def retries(times):
    return f"# Retries\n\nA failed job is retried {times} times.\n"


def added(tmp_path, files, *options):
    result = cli("add", write_files(tmp_path / "in", files), "--id", "t", "--no-vectors", *options)
    assert result.exit_code == 0, result.output
    return next(source for source in cli_json("sources")["sources"] if source["id"] == "t")


def found(query="failed job retries", *options, **environ):
    return refs(cli("search", query, "-s", "t", *options, **environ).stdout)


def editions_of(pages, **options):
    return read_editions(list(pages), pages.__getitem__, **options)


DOCUSAURUS = {
    "docs/retries.md": retries("nine"),
    "website/versions.json": '\ufeff["3.1", "2.x"]\r\n',
    "website/versioned_docs/version-3.1/retries.md": retries("seven"),
    "website/versioned_docs/version-2.x/retries.md": retries("five"),
    "website/versioned_docs_archived/version-1.x/retries.md": retries("three"),
    "website/i18n/it/docusaurus-plugin-content-docs/version-3.1/retries.md": "# Tentativi\n\nUn job: sette volte.\n",
}


def test_docusaurus_answers_from_its_first_version_and_calls_the_rest_next(tmp_path):
    source = added(tmp_path, DOCUSAURUS)
    assert (source["versions"], source["locales"]) == (["3.1", "2.x", "1.x", "next"], ["en", "it"])
    assert found() == ["t/website/versioned_docs/version-3.1/retries"]
    assert found("retries", "--version", "next") == ["t/docs/retries"]
    for spelling in ("2.x", "v2", "version-2.x"):
        assert found("retries", "--version", spelling) == ["t/website/versioned_docs/version-2.x/retries"]


@pytest.mark.parametrize(("last", "current"), [("2.x", "2.x"), ("current", "next")])
def test_docusaurus_last_version_is_current(tmp_path, last, current):
    config = f"// lastVersion: '1.x',\nexport default {{docs: {{lastVersion: '{last}'}}}}"
    assert added(tmp_path, DOCUSAURUS | {"website/docusaurus.config.js": config})["versions"][0] == current


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hugo.yaml", "params:\n  versions:\n    latest: v1.10\n"),
        ("hugo.yaml", "params:\n  docs_version: 1.10\n"),
        ("config.toml", '[params]\nlatestVersion = "1.10.3"\n'),
        ("config/_default/params.toml", 'url_latest_version = "https://kettle.example/docs/v1.10/"\n'),
        ("hugo.toml", '[[params.versions]]\nversion = "v1.11"\n[[params.versions]]\nversion = "v1.10 (latest)"\n'),
        ("content/versions.json", '[{"version": "v1.11", "aliases": []}, {"version": "v1.10", "aliases": ["latest"]}]'),
    ],
)
def test_hugo_and_mike_say_which_version_is_current(tmp_path, name, text):
    pages = {f"content/{version}/retries.md": retries(version) for version in ("v1.1", "v1.10", "v1.11")}
    subprocess.run(["git", "init", "--quiet", tmp_path / "in"], check=True)
    added(tmp_path, pages | {name: text}, "--subfolder", "content")
    assert found() == ["t/v1.10/retries"]


@pytest.mark.parametrize("text", ["", "{", "[1, null, {}]", '{"version": 1}', '["9"]', "[" * 5000])
def test_another_programs_versions_file_changes_nothing(tmp_path, text):
    files = {"versions.json": text, "docs/v1/retries.md": retries("two"), "docs/v2/retries.md": retries("six")}
    assert added(tmp_path, files)["versions"] == ["v2", "v1"]


def test_a_sites_list_of_versions_is_followed_and_outlasts_an_outage(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("anydocs.ingest.http.BACKOFF_SECONDS", 0)
    site = serve(llms_site({f"{name}/retries": retries(name) for name in ("1.3", "1.4", "1.5")}))
    sources = write_source(tmp_path / "sources", "t", strategy="llms-txt", entry=f"{site.url}/docs/llms.txt")

    def current_with(reply):
        site.routes["/docs/versions.json"] = reply
        assert build(sources, tmp_path / "out").exit_code == 0
        return manifest(tmp_path / "out")["t"]["versions"][0]

    for current in ("1.4", "1.3"):
        listed = [{"version": name, "aliases": ["latest"] if name == current else []} for name in ("1.5", "1.4", "1.3")]
        assert current_with(json.dumps(listed)) == current
    assert current_with(Response(status=503)) == "1.3"


def test_kept_pages_are_indexed_again_with_their_editions(tmp_path):
    added(tmp_path, DOCUSAURUS | {"website/docusaurus.config.js": "lastVersion: '2.x'"})
    with reindexed(Library(Settings.from_environ()), ["t"]) as snapshot:
        assert snapshot.open_index("t").summary.versions == ("2.x", "3.1", "1.x", "next")


def test_a_landing_page_is_no_version(tmp_path):
    files = {f"{folder}index.md": "# Kettle\n\nStart here.\n" for folder in ("", "v1/", "v2/")}
    source = added(tmp_path, files | {"v1/retries.md": retries("three"), "v2/retries.md": retries("five")})
    assert source["versions"] == ["v2", "v1"]
    assert found() == ["t/v2/retries"]


def test_pages_beside_the_folders_are_current_when_they_mirror_them():
    pages = {f"docs/{folder}retries": retries("five") for folder in ("", "next/", "29.7/", "30.0/")}
    assert editions_of(pages).versions[0] == "latest"


@pytest.mark.parametrize(
    "folders", [("", "dev/"), ("2026-01-05/", "2026-06-01/"), ("1.1/", "1.2/"), ("de/", "uk/"), ("hr/", "it/", "es/")]
)
@pytest.mark.parametrize("names", [["one"], ["index", "one", "two", "three", "four"]])
def test_folders_of_different_pages_are_no_editions(folders, names):
    pages = {
        f"a/{folder}{name}": f"{name}\nThe topic{number} of unit{number} is thing{number}."
        for number, folder in enumerate(folders)
        for name in names
    }
    editions = editions_of(pages)
    assert (editions.versions, editions.locales) == ((), ())
    assert len({page.family for page in editions.pages}) == len(pages)


@pytest.mark.parametrize("folders", [("2026-06-01", "2026-01-05"), ("1.10", "1.9"), ("1.2", "dev"), ("v2", "v3-beta")])
def test_folders_that_mirror_each_other_are_versions(folders):
    pages = {f"{folder}/{name}": f"{ENGLISH} {folder}" for folder in folders for name in ("a", "b", "c")}
    assert editions_of(pages).versions == folders


def test_a_guide_for_developers_beside_versions_is_none():
    pages = {"v1/a": ENGLISH, "v2/a": ENGLISH, "dev/a": "Hacking\nClone our repository first."}
    assert editions_of(pages).versions == ("v2", "v1")


def test_a_folder_in_its_language_is_a_locale():
    assert editions_of({"install": ENGLISH, "it/install": ITALIAN}).locales == ("en", "it")


def test_a_site_keeps_the_folders_of_its_teams(serve):
    pages = {f"{team}/leave": f"# Leave\n\nThe leave of the team is {team} days.\n" for team in ("de", "hr", "it")}
    site = serve(llms_site(pages))
    assert cli("add", f"{site.url}/docs/", "--id", "t", "--no-vectors").exit_code == 0
    assert len(found("leave")) == len(pages)


def test_a_page_that_shares_only_its_path_is_not_hidden(tmp_path):
    added(tmp_path, {"v1/guide.md": "# Fax\n\nReports go by telefax.\n", "v2/guide.md": "# Mail\n\nWe post reports.\n"})
    assert sorted(found("reports")) == ["t/v1/guide", "t/v2/guide"]


@pytest.mark.parametrize("spelling", ["1.4", "v1.4", "version-1.4", " V1.4 "])
def test_spellings_of_a_version_are_one(tmp_path, spelling):
    assert edition_named(spelling, ("v1.40", "version-1.4")) == 1
    files = {
        "a/v1.4/x.md": retries(1),
        "a/v2/x.md": retries(2),
        "b/version-1.4/x.md": retries(3),
        "b/2.0/x.md": retries(4),
    }
    entry = str(write_files(tmp_path / "in", files))
    build(write_source(tmp_path / "sources", "t", strategy="folder", entry=entry, version=spelling), tmp_path / "out")
    assert manifest(tmp_path / "out")["t"]["versions"] == ["v1.4", "2.0", "v2"]
    assert sorted(found(index=tmp_path / "out")) == ["t/a/v1.4/x", "t/b/version-1.4/x"]


def test_a_key_turns_the_detection_off(tmp_path):
    entry = str(write_files(tmp_path / "in", {"v1/x.md": retries("two"), "v2/x.md": retries("six")}))
    build(write_source(tmp_path / "sources", "t", strategy="folder", entry=entry, editions=False), tmp_path / "out")
    assert sorted(found(index=tmp_path / "out")) == ["t/v1/x", "t/v2/x"]
