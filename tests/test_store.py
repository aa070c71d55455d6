"""The cache, and keeping own sources fresh, as users meet them."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from support.product import (
    agent,
    build,
    cli,
    copied_checkout,
    eventually,
    llms_site,
    numbered_pages,
    refs,
    running,
    write_files,
    write_source,
)

from anydocs import embedding
from anydocs.index import summary
from anydocs.store import cleanup

WALRUS = {"p.md": "# P\n\nThe walrus waits 30 seconds."}


@pytest.fixture
def folder(tmp_path):
    """Added as the source `d`."""
    made = write_files(tmp_path / "docs", WALRUS)
    assert cli("add", made, "--id", "d", "--no-vectors").exit_code == 0
    return made


@pytest.fixture
def release(serve, tmp_path, monkeypatch):
    """Of the sources `a` and `b`. Calling it publishes their folders again."""
    site = serve()

    def publish(**texts):
        for name, text in texts.items():
            entry = write_files(tmp_path / name, {"p.md": f"# P\n\n{text}"})
            write_source(tmp_path / "sources", name, strategy="folder", entry=str(entry))
        assert build(tmp_path / "sources", tmp_path / "out").exit_code == 0
        site.routes = {f"/{file.name}": file.read_bytes() for file in (tmp_path / "out").iterdir()}
        return site

    publish(a="An aardvark waits 30 seconds.", b="A badger.")
    monkeypatch.setenv("ANYDOCS_RELEASE_URL", site.url)
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    return publish


def indexes(home, pattern="*"):
    return sorted((home / "cache" / "indexes").glob(f"{pattern}.db"))


def make_old(files, days):
    for file in files:
        os.utime(file, (time.time() - days * 86400,) * 2)


def test_a_running_server_follows_a_folders_edits(folder):
    with agent(sources="d") as docs:
        assert "walrus" in docs.read("d/p")
        write_files(folder, {"p.md": "# P\n\nA narwhal.", "deep/new.md": "# New\n\nAn orca."})
        eventually(lambda: "narwhal" in docs.read("d/p") and refs(docs.search("orca")) == ["d/deep/new"])
        (folder / "deep" / "new.md").unlink()
        eventually(lambda: docs.result("read_doc", path="d/deep/new").is_error)


def test_a_command_answers_from_the_folder_and_the_yaml_as_they_now_are(folder, home):
    write_files(folder, {"p.md": "# P\n\nA narwhal.", "q.md": "# Q"})
    assert "narwhal" in cli("read", "d/p").stdout
    with (home / "config" / "sources" / "d.yaml").open("a", encoding="utf-8") as yaml:
        yaml.write("exclude: q\n")
    assert cli("read", "d/q").exit_code == 2


def test_an_own_site_is_refreshed_by_the_same_setting_as_the_release(serve):
    site = serve(llms_site(numbered_pages(2)))
    cli("add", f"{site.url}/docs/llms.txt", "--id", "w", "--no-vectors")
    site.routes["/docs/page-0.md"] = "# Page 0\n\nZebras."
    cli("update", "--if-due")
    assert "Zebras" not in cli("read", "w/page-0").stdout
    with agent(sources="w", sync="1s") as docs:
        eventually(lambda: "Zebras" in docs.read("w/page-0"))


def test_a_folder_gets_words_first_and_then_vectors(tmp_path, home, model):
    entry = write_files(tmp_path / "docs", {"p.md": "# Boats\n\nAll about sailing boats.", "q.md": "# Tax\n\nForms."})
    write_source(home / "config" / "sources", "d", strategy="folder", entry=str(entry))
    with agent(sources="d", model=model) as docs:
        eventually(lambda: refs(docs.result("search_docs", query="yacht").content[0].text)[:1] == ["d/p"])


def test_of_two_adds_of_one_id_the_yaml_and_the_text_are_the_winners(tmp_path, home):
    folders = [write_files(tmp_path / name, {"p.md": f"# P\n\nsecret of {name}"}) for name in ("first", "second")]
    words = ("--id", "docs", "--no-vectors")
    with running("add", folders[0], *words) as one, running("add", folders[1], *words) as other:
        codes = [one.wait(60), other.wait(60)]
    winner = folders[codes.index(0)].name
    assert sorted(codes) == [0, 2]
    assert winner in (home / "config" / "sources" / "docs.yaml").read_text(encoding="utf-8")
    assert f"secret of {winner}" in cli("read", "docs/p", sync="manual").stdout


@pytest.mark.parametrize("damage", [b"", bytes(600), b"[]", b'{"entry": 7}', b"[" * 100_000])
def test_every_damaged_file_of_the_cache_is_healed(release, folder, home, damage):
    assert cli("update").exit_code == 0
    for file in (home / "cache").rglob("*"):
        if file.is_file():
            file.write_bytes(damage)
    assert "walrus" in cli("read", "d/p").stdout
    assert "aardvark" in cli("read", "a/p", "-s", "a").stdout


@pytest.mark.parametrize("source", ["a", "d"])
def test_altered_bytes_fail_doctor_and_update_heals_them(release, folder, home, source):
    cli("update")
    (file,) = indexes(home, f"{source}-*")
    file.write_bytes(file.read_bytes().replace(b"30 seconds", b"70 seconds"))
    assert f"FAULT {source}: " in cli("doctor", sources=source).stdout
    assert cli("update").exit_code == 0
    assert "30 seconds" in cli("read", f"{source}/p").stdout


def test_damage_to_an_old_file_costs_no_newer_one(folder, home):
    with agent(sources="d", sync="manual") as docs:
        docs.read("d/p")
        (old,) = indexes(home)
        write_files(folder, {"p.md": "# P\n\nA narwhal."})
        cli("update", "d")
        old.write_bytes(b"")
        assert "narwhal" in docs.read("d/p")
    assert "narwhal" in cli("read", "d/p", sync="manual").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size stands in for a full disk")
def test_a_full_disk_does_not_stop_a_search(release, folder):
    write_files(folder, {"q.md": "# Q"})
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); import anydocs.__main__"
    with running("search", "walrus", command=[sys.executable, "-B", "-c", limited]) as process:
        output, errors = process.communicate(timeout=60)
    assert (refs(output), process.returncode) == (["d/p"], 0)
    assert "cannot be written" in errors


def test_one_bad_entry_spoils_no_other(release):
    site = release()
    listed = json.loads(site.routes["/manifest.json"])
    listed["sources"]["a"]["pages"] = "many"
    site.routes["/manifest.json"] = json.dumps(listed)
    assert "badger" in cli("read", "b/p", "-s", "b").stdout
    assert "pages is 'many'" in cli("read", "a/p", "-s", "a").stderr


def test_with_manual_a_missing_source_refreshes_no_other(release, home):
    cli("update", "a")
    release(a="An anteater.", b="A beaver.")
    make_old((home / "cache").rglob("manifest.json"), 2)
    with agent(sync="manual") as docs:
        assert "beaver" in docs.read("b/p", source="b")
        assert "aardvark" in docs.read("a/p")


def test_a_fix_to_the_indexer_reaches_own_sources_and_releases(folder, tmp_path, monkeypatch):
    fixed = copied_checkout(tmp_path / "fixed") / "src"
    with (fixed / "anydocs" / "text" / "words.py").open("a", encoding="utf-8") as module:
        module.write("# fixed\n")
    sources = write_source(tmp_path / "sources", "s", strategy="folder", entry=str(folder))
    build(sources, tmp_path / "out")
    monkeypatch.setenv("PYTHONPATH", str(fixed))
    command = [sys.executable, "-m"]
    with running(
        "anydocs.cli.build", "--sources", sources, "--out", tmp_path / "out", "--no-vectors", command=command
    ) as process:
        assert process.wait(60) == 0
    with running("anydocs", "sources", "--json", sources="d", command=command) as process:
        (own,) = json.loads(process.communicate(timeout=60)[0])["sources"]
    released = json.loads((tmp_path / "out" / "manifest.json").read_bytes())["sources"]["s"]
    assert own["indexer"] == released["indexer"] != summary.indexer_id()


def test_another_models_vectors_are_neither_served_nor_reused(folder, tmp_path, model, monkeypatch):
    monkeypatch.setenv("ANYDOCS_MODEL", str(model))
    sources = write_source(tmp_path / "sources", "s", strategy="folder", entry=str(folder))
    build(sources, tmp_path / "out", vectors=True)
    current = embedding.MODEL_ID
    for module in list(sys.modules.values()):
        if module.__name__.startswith("anydocs") and getattr(module, "MODEL_ID", "") == current:
            monkeypatch.setattr(module, "MODEL_ID", "another")
    assert not json.loads(cli("sources", "--json", index=tmp_path / "out").stdout)["sources"][0]["vectors"]
    embedded, embed = [], embedding.Embedder.embed
    monkeypatch.setattr(embedding.Embedder, "embed", lambda self, text: embedded.append(text) or embed(self, text))
    build(sources, tmp_path / "out", vectors=True)
    assert any("walrus" in text for text in embedded)


def test_two_sources_with_the_same_content_share_one_file(folder, home, tmp_path):
    cli("add", shutil.copytree(folder, tmp_path / "copy"), "--id", "e", "--no-vectors")
    assert len(indexes(home)) == 1
    cli("remove", "d")
    assert (tmp_path / "copy" / "p.md").as_uri() in cli("read", "e/p", sync="manual").stdout
    cli("remove", "e")
    assert indexes(home) == []


@pytest.mark.parametrize(("days", "max_bytes", "kept"), [(89, 2**30, "abd"), (91, 2**30, "ad"), (1, 1, "ad")])
def test_clean_up_drops_only_what_is_unused_and_can_be_had_again(
    release, folder, home, monkeypatch, days, max_bytes, kept
):
    cli("update")
    monkeypatch.setattr(cleanup, "MAX_BYTES", max_bytes)
    make_old((home / "cache").rglob("*"), days)
    cli("update", sources="a")
    assert "".join(file.name[0] for file in indexes(home)) == kept


def test_a_running_server_notices_a_yaml_that_is_mended_in_place(folder, home):
    yaml = home / "config" / "sources" / "e.yaml"
    yaml.write_text("id: [", encoding="utf-8")
    make_old([yaml.parent], 1)
    with agent(sources="d,e") as docs:
        docs.read("d/p")
        yaml.write_text(json.dumps({"id": "e", "strategy": "folder", "entry": str(folder)}), encoding="utf-8")
        eventually(lambda: not docs.result("read_doc", path="e/p").is_error)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no time of a file's last change of any kind")
def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(folder):
    file = folder / "p.md"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"30", b"70"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "70 seconds" in cli("read", "d/p").stdout


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_a_page_goes_when_a_rule_above_its_folder_comes_to_ignore_it(tmp_path, rules):
    top = write_files(tmp_path / "repo", {"docs/p.md": "# P", "docs/private.md": "# Private"})
    subprocess.run(["git", "init", "-q", str(top)], check=True)
    cli("add", top / "docs", "--id", "d", "--no-vectors")
    assert cli("read", "d/private").exit_code == 0
    write_files(top, {rules: "private.md\n"})
    assert cli("read", "d/private").exit_code == 2


def test_a_folder_in_the_place_of_one_pointer_stops_no_other_source(folder, home):
    cli("add", folder, "--id", "e", "--no-vectors")
    pointer = home / "cache" / "own" / "e.pointer"
    pointer.unlink()
    pointer.mkdir()
    assert "walrus" in cli("read", "d/p").stdout


def test_a_command_with_nothing_to_answer_from_tries_again_soon(folder, home):
    shutil.rmtree(home / "cache")
    blocker = write_files(home / "cache", {"locks": ""}) / "locks"
    assert cli("search", "walrus", sources="d").exit_code == 2
    blocker.unlink()
    for file in (home / "cache" / "failures").iterdir():
        file.write_text(json.dumps(json.loads(file.read_bytes()) | {"at": time.time() - 20}), encoding="utf-8")
    assert refs(cli("search", "walrus", sources="d").stdout) == ["d/p"]


def test_the_list_of_sources_says_when_a_broken_yaml_has_stopped_a_refresh(folder, home):
    (home / "config" / "sources" / "d.yaml").write_text("id: [", encoding="utf-8")
    assert "d.yaml" in cli("sources", sources="d").stdout
    assert "walrus" in cli("read", "d/p").stdout


def test_a_folder_that_has_vanished_answers_with_a_note(folder):
    shutil.rmtree(folder)
    output = cli("search", "walrus", "-s", "d").stdout
    assert output.startswith("NOTE: d has changed, and this is its earlier text: d could not be built")
    assert refs(output) == ["d/p"]


def test_an_edit_is_indexed_while_vectors_are_being_made(tmp_path, home, model, monkeypatch):
    entry = write_files(tmp_path / "docs", WALRUS)
    assert "words only" in cli("add", entry, "--id", "d").stdout
    monkeypatch.setenv("ANYDOCS_MODEL", str(model))
    embed, seen = embedding.Embedder.embed, []

    def embed_while_editing(self, text):
        if not seen:
            seen.append("")
            write_files(entry, {"p.md": "# P\n\nA narwhal."})
            with running("read", "d/p", model=tmp_path / "none") as process:
                seen.append(process.communicate(timeout=60)[0])
        return embed(self, text)

    monkeypatch.setattr(embedding.Embedder, "embed", embed_while_editing)
    cli("update", "--if-due", "d")
    assert "narwhal" in seen[1]
    assert "narwhal" in cli("read", "d/p", sync="manual").stdout
    assert json.loads(cli("sources", "--json", sources="d").stdout)["sources"][0]["vectors"]
