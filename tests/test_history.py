"""What changed in a site or folder: over a series of releases, and between versions."""

import json
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import publish
import pytest
from click.testing import CliRunner
from support.product import agent, build, cli, cli_json, llms_site, refs, write_files, write_source
from support.site import Response

from anydocs.builder import collect
from anydocs.index import history
from anydocs.index.history import Build, History, extended
from anydocs.index.page_diff import Edit

PAGES = {
    "limits": "# Limits\n\nLimits keep it fair.\n\n## Rate limit\n\nIt is 60 calls a minute. Ask for more by mail.\n",
    "keys": "# Keys\n\nKeys open doors.\n\n## Rotation\n\nRotate them yearly.\n\n## Legacy\n\nOld keys still work.\n",
    "fax": "# Fax\n\nSend us a fax.\n",
    "queues": "# Queues\n\nQueues hold jobs.\n",
    "drafts": "# Drafts\n\nDrafts are private.\n",
    "hooks": "# Hooks\n\nHooks call you back.\n",
}


class Releases:
    """A site, and the daily workflow that publishes it."""

    def __init__(self, serve, folder, monkeypatch):
        self.site, self.latest, self.folder, self.patch = serve(), serve(), folder, monkeypatch
        self.pages, self.footer, self.count = dict(PAGES), "", 0
        self.recipe()
        monkeypatch.setattr(publish, "_run", self._upload)
        monkeypatch.setenv("ANYDOCS_RELEASE_URL", self.latest.url + "/")

    def recipe(self, **keys):
        entry = f"{self.site.url}/docs/llms.txt"
        write_source(self.folder / "sources", "site", strategy="llms-txt", entry=entry, vectors=False, **keys)

    def edit(self, path, old, new):
        assert old in self.pages[path]
        self.pages[path] = self.pages[path].replace(old, new)

    def day(self, number, *, down=False):
        """Returns whether the build went well."""
        set_day(self.patch, number)
        pages = {path: text + self.footer for path, text in self.pages.items()}
        self.site.routes = {} if down else llms_site(pages)
        for name in ("parts", "release"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        words = ["--sources", self.folder / "sources", "--parts", self.folder / "parts", "--previous", self.latest.url]
        if failed := self._run("part", "site", *words).exit_code:
            shutil.rmtree(self.folder / "parts")
        self._run("release", *words, "--out", self.folder / "release")
        return not failed

    def _run(self, *words):
        return CliRunner().invoke(publish.main, list(map(str, words)), catch_exceptions=False)

    def _upload(self, *command):
        self.count += 1
        uploads = [self.folder / word for word in command[4:] if not word.startswith("--")]
        self.latest.routes = {f"/{file.name}": file.read_bytes() for file in uploads}


def set_day(monkeypatch, number):
    class Clock:
        @staticmethod
        def now(zone):
            return datetime(2030, 3, number, tzinfo=UTC)

    monkeypatch.setattr("anydocs.builder.source.datetime", Clock)


def found(source, *words, **environ):
    changes = cli_json("changes", source, *words, **environ)["changes"]
    return [(one["day"][-2:], one["kind"], one["ref"], one["removed"], one["added"]) for one in changes]


@pytest.fixture
def releases(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("ANYDOCS_OFFLINE")
    made = Releases(serve, tmp_path, monkeypatch)
    made.day(1)
    made.edit("limits", "60 calls", "90 calls")
    made.day(2)
    return made


RATE = ("02", "changed", "site/limits#rate-limit", ["It is 60 calls a minute."], ["It is 90 calls a minute."])


def test_a_new_install_is_told_each_edit_under_its_date_and_nothing_else(releases, monkeypatch):
    releases.day(3)
    assert releases.count == 2  # an unchanged site publishes nothing
    releases.footer = "\nJoin us at our summit.\n"
    releases.edit("queues", "hold jobs.", "hold jobs. They retry twice.")
    releases.day(4)
    assert not releases.day(5, down=True)
    releases.recipe(exclude=["drafts*"], slug_style="mkdocs")
    releases.day(6)
    releases.pages["batches"] = "# Batches\n\nBatches are cheap.\n"
    del releases.pages["fax"]
    releases.edit("keys", "## Legacy\n\nOld keys still work.", "## Scopes\n\nA key has scopes.")
    releases.edit("limits", "by mail.", "by mail.\n\n## Bursts\n\nTen at once.")
    releases.edit("queues", "Queues hold jobs.", "Queues **hold**\njobs.")
    releases.day(7)

    # Another parser reads one page differently, on the day that another page is edited.
    def other_parser(raw, make_page=collect.make_page, **options):
        page = make_page(raw, **options)
        return replace(page, sections=page.sections[:1]) if page.path == "keys" else page

    with monkeypatch.context() as patch:
        patch.setattr("anydocs.builder.job.indexer_id", lambda: "another")
        patch.setattr(collect, "make_page", other_parser)
        releases.edit("hooks", "call you back", "call you twice")
        releases.day(8)
    releases.day(9)

    assert found("site", "--since", "2030-02-01") == [
        ("08", "changed", "site/hooks", ["Hooks call you back."], ["Hooks call you twice."]),
        ("07", "new section", "site/keys#scopes", [], ["A key has scopes."]),
        ("07", "section gone", "site/keys", ["Old keys still work."], []),
        ("07", "new section", "site/limits#bursts", [], ["Ten at once."]),
        ("07", "new page", "site/batches", [], ["Batches are cheap.", "Join us at our summit."]),
        ("07", "page gone", "", [], []),
        ("04", "changed", "site/queues", [], ["They retry twice."]),
        RATE,
    ]
    assert found("site", "--since", "2030-03-02", "--until", "2030-03-03") == [RATE]
    assert found("site", "--query", "rate limits") == [RATE]
    with agent(sources="site") as docs:
        reply = docs.call("list_changes", source="site", since="2030-02-01")
        assert "history of site starts on 2030-03-01" in reply
        assert "## 2030-03-02\nsite/limits#rate-limit changed: Rate limit\n- It is 60 calls a minute.\n+ It" in reply
        assert "(was fax) page gone: Fax" in reply
        assert len(refs(reply)) == 7 and all(docs.read(ref) for ref in refs(reply))
        assert "NOTE" not in docs.call("list_changes", source="site", since="2030-03-07")
        assert "YYYY-MM-DD" in docs.error("list_changes", source="site", since="last week")


@pytest.mark.parametrize("mishap", ["damaged index", "other format", "history out of reach"])
def test_a_release_keeps_its_history(releases, mishap):
    routes = releases.latest.routes
    if mishap == "damaged index":
        routes |= {name: b"junk" for name in routes if name.endswith(".db.zst")}
    elif mishap == "other format":
        routes["/manifest.json"] = json.dumps(json.loads(routes["/manifest.json"]) | {"format": 99})
    else:
        kept, routes["/site.history.zst"] = routes["/site.history.zst"], Response(status=403)
        releases.edit("fax", "a fax", "a letter")
        assert not releases.day(3)
        routes["/site.history.zst"] = kept
    assert releases.day(4)
    assert RATE in found("site")
    assert ("may be missing" in cli("changes", "site").stdout) == (mishap != "history out of reach")


def test_a_forced_build_and_a_damaged_manifest_keep_a_folders_history(tmp_path, monkeypatch):
    docs = write_files(tmp_path / "docs", {f"{path}.md": text for path, text in PAGES.items()})
    sources, out = write_source(tmp_path / "sources", "site", strategy="folder", entry=str(docs)), tmp_path / "out"
    set_day(monkeypatch, 1)
    build(sources, out)
    write_files(docs, {"limits.md": PAGES["limits"].replace("60", "90")})
    set_day(monkeypatch, 2)
    build(sources, out, "--force")
    set_day(monkeypatch, 3)
    build(sources, out, "--force")
    (out / "manifest.json").write_text("")
    build(sources, out)
    assert [(day, removed) for day, _, _, removed, _ in found("site", index=out)] == [("02", RATE[3])]
    (out / "site.history.zst").write_bytes(b"junk")
    assert "damaged" in cli("changes", "site", index=out).output
    write_files(docs, {"fax.md": "# Fax\n\nNo more faxes.\n"})
    assert build(sources, out).exit_code == 0
    assert (out / "site.history.zst.damaged").read_bytes() == b"junk"
    assert [added for *_, added in found("site", index=out)] == [["No more faxes."]]


def test_an_own_sources_history_outlives_the_cache_and_goes_with_the_source(tmp_path, home):
    docs = write_files(tmp_path / "docs", {f"{path}.md": text for path, text in PAGES.items()})
    write_source(home / "config" / "sources", "mine", strategy="folder", entry=str(docs), vectors=False)
    assert cli("update", "mine").exit_code == 0
    write_files(docs, {"fax.md": "# Fax\n\nNo more faxes, ever.\n"})
    cli("update", "mine")
    shutil.rmtree(home / "cache")
    cli("update", "mine")
    assert [added for *_, added in found("mine")] == [["No more faxes, ever."]]
    cli("remove", "mine")
    assert not list(home.rglob("*.history"))


def test_two_versions_are_compared_in_parts(tmp_path):
    def sections(word):
        return "".join(
            f"\n## Option {'x' * n}\n\nOption {n} stays.\n\nIt is {word} by default.\n" for n in range(1, 60)
        )

    old = {"v1/limits.md": PAGES["limits"], "v1/fax.md": PAGES["fax"], "v1/options.md": f"# Options\n{sections('off')}"}
    new = {"v2/limits.md": PAGES["limits"].replace("60", "90"), "v2/options.md": f"# Options\n{sections('on')}"}
    same = {f"{version}/{path}.md": PAGES[path] for version in ("v1", "v2") for path in ("keys", "queues")}
    docs, out = write_files(tmp_path / "docs", old | new | same), tmp_path / "out"
    build(write_source(tmp_path / "sources", "site", strategy="folder", entry=str(docs)), out)
    with agent(index=out) as docs:
        reply = docs.call("list_changes", source="site", since="1", until="2", query="rate limit")
        assert "- It is 60 calls a minute.\n+ It is 90 calls a minute." in reply
        assert "90 calls" in docs.read(*refs(reply))
        replies = [docs.call("list_changes", source="site", since="v1")]
        assert len(replies[0]) < 3700
        while following := re.search(r'since="v1", until="v2", part=(\d+)\)$', replies[-1]):
            replies.append(docs.call("list_changes", source="site", since="v1", until="v2", part=int(following[1])))
        listed = refs("\n".join(replies))
        assert len(replies) > 1 and len(listed) == len(set(listed)) == 61
        assert "Send us a fax" in docs.read(listed[0])
        assert "v2, v1" in docs.error("list_changes", source="site", since="v1", until="v9")


def test_the_history_is_bounded_in_days_and_bytes(monkeypatch):
    def edits(text, count=1):
        return tuple(Edit("changed", f"page{n}", "Title", added=(text, text)) for n in range(count))

    kept = History("2030-01-01", (Build("2030-01-02", edits("a")), Build("2030-01-10", edits("b"))))
    kept = extended(kept, Build("2030-05-05", edits("c")))
    assert (kept.start, [build.day for build in kept.builds]) == ("2030-01-02", ["2030-01-10", "2030-05-05"])
    monkeypatch.setattr(history, "MAX_BYTES", 4000)
    for day in range(10, 20):
        kept = extended(kept, Build(f"2030-05-{day}", edits(str(day), count=100)))
    assert (kept.start, len(kept.builds)) == ("2030-05-15", 4)
    assert "too many" in kept.builds[-1].gap
