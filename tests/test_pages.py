"""Which pages a build takes, which it keeps from the last one, and what they can put in a reply."""

import json
import os
import secrets
import subprocess
import sys
import tomllib

import pytest
from support.product import build, cli, cli_json, llms_site, numbered_pages, write_files, write_source

from anydocs.catalog.spec_files import make_source
from anydocs.ingest.outcomes import RawPage, Unchanged
from anydocs.ingest.strategies import ingest
from anydocs.settings import Settings
from anydocs.sync.documents import store_document
from anydocs.text.front_matter import split_front_matter

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs links or a shell script")
LOGIN = '<p>Your session has expired.</p><form><input type="password"></form>'
ODD = "# Odd\n\n<code>&#" + "9" * 5000 + ";</code>"


@pytest.fixture(autouse=True)
def global_rules(monkeypatch, tmp_path_factory):
    """The user's own ignore file, which starts empty."""
    folder = tmp_path_factory.mktemp("user")
    rules = folder / "ignore"
    config = f'[core]\nexcludesFile = "{rules.as_posix()}"\n[user]\nname = t\nemail = t@example.invalid\n'
    write_files(folder, {"config": config, "ignore": ""})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "config"))
    return rules


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def files(folder, names, rules=None):
    return write_files(folder, {name: f"# {name}\n\nText." for name in names.split()} | (rules or {}))


def committed(folder):
    git(folder, "init")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def add(where):
    return cli("add", where, "--id", "d", "--no-vectors")


def paths(**environ):
    return [page["path"] for page in cli_json("pages", "d", **environ)["pages"]]


def added_paths(where):
    result = add(where)
    assert result.exit_code == 0, result.output
    return paths()


def html(title, body):
    return f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1>{body}</main></body></html>"


def test_a_folder_holds_what_git_does_not_ignore(tmp_path, global_rules):
    global_rules.write_text("*.local.md\n")
    repo = committed(files(tmp_path, "kept.local.md deleted.md build/kept.md", {".gitignore": "build/\n"}))
    files(repo, "new.md mine.local.md excluded.md build/made.md", {".git/info/exclude": "excluded.md\n"})
    (repo / "deleted.md").unlink()
    assert added_paths(repo) == ["build/kept", "kept.local", "new"]


def test_inner_repositories_have_their_own_rules(tmp_path):
    library = committed(files(tmp_path / "library", "outer.md", {".gitignore": "inner.md\n"}))
    repo = committed(files(tmp_path / "repo", "a.md", {".gitignore": "outer.md\nvendor/\n"}))
    for name in ("module", "absent"):
        git(repo, "-c", "protocol.file.allow=always", "submodule", "add", library, name)
    git(repo, "submodule", "deinit", "--force", "absent")
    for name in ("deep/clone", "vendor"):
        git(repo, "clone", library, name)
    files(repo, "outer.md module/inner.md deep/clone/inner.md")
    assert added_paths(repo) == ["a", "deep/clone/outer", "module/outer"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [("docs/\n", ["a", "b"]), ("docs/*\n!docs/a.md\n", ["a"]), ("/docs/a.md\n", ["b"]), (None, ["a", "b"])],
)
def test_a_named_folder_is_read_even_if_ignored_or_in_no_repository(tmp_path, global_rules, rules, expected):
    global_rules.write_text("secret.md\n")
    if rules:
        committed(write_files(tmp_path, {".gitignore": rules}))
    folder = files(tmp_path / "docs", "a.md b.md secret.md own.md", {".gitignore": "own.md\n"})
    assert added_paths(folder) == expected
    assert not (folder / ".git").exists()


@posix_only
def test_a_repository_can_neither_run_a_program_nor_link_to_an_ignored_file(tmp_path, monkeypatch):
    repo = committed(files(tmp_path / "repo", "docs/a.md", {".gitignore": "secret.md\n"}))
    files(repo, "docs/secret.md")
    (repo / "docs/link.md").symlink_to("secret.md")
    git(repo, "config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(tmp_path / "of-a-hook"))
        assert added_paths(repo / "docs") == ["a"]
    assert not (tmp_path / "ran").exists()
    git(repo, "ls-files", "--others")
    assert (tmp_path / "ran").exists()


def test_without_git_only_a_folder_with_no_rules_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    refused = add(files(tmp_path / "ruled", "sub/a.md sub/b.md", {"sub/.gitignore": "b.md"}))
    assert refused.exit_code and "only git can tell" in refused.output
    assert added_paths(files(tmp_path / "plain", "a.md")) == ["a"]


def test_no_rule_is_about_the_data_folder(home, global_rules):
    global_rules.write_text("*.md\n")
    git(home, "init")
    data = Settings.from_environ(os.environ).data_dir
    assert data.is_relative_to(home)
    assert added_paths(files(data / "documents" / "d", "a.md")) == ["a"]


def built_site(serve, tmp_path, strategy="sitemap"):
    """A site of twenty pages, and a function that builds it again."""
    site = serve({f"/p{n}": html(f"Title {n}", f"<p>Real text, mark{n}x.</p>") for n in range(20)})
    site.routes["/"] = html("Home", "".join(f'<p><a href="/p{n}">Link {n}</a></p>' for n in range(20)))
    site.routes["/sitemap.xml"] = (
        "<urlset>" + "".join(f"<url><loc>{site.url}/p{n}</loc></url>" for n in range(20)) + "</urlset>"
    )
    entry = site.url + ("/" if strategy == "crawl" else "/sitemap.xml")
    sources = write_source(tmp_path / "sources", "d", strategy=strategy, entry=entry, base_url=f"{site.url}/")
    assert build(sources, tmp_path / "out").exit_code == 0
    return site, lambda: build(sources, tmp_path / "out")


def text_of(path, tmp_path):
    return cli("read", f"d/{path}", index=tmp_path / "out").output


WALLS = {
    "login": lambda n: html("Sign in", LOGIN),
    "token": lambda n: html("Wait", f"<p>Checking your browser. Ray ID: {n:04}{secrets.token_hex(6)}</p>"),
    "own-url": lambda n: html("SSO", f'<p>To see /p{n}, <a href="/sso?next=p{n}">continue</a>.</p>'),
    "own-title": lambda n: html(f"Title {n}", f"<p>Subscribe to read Title {n}.</p>"),
    "shell": lambda n: "<html><body><div id=root></div></body></html>",
}


@pytest.mark.parametrize("wall", WALLS)
def test_many_pages_turning_into_one_text_is_a_failure(serve, tmp_path, wall):
    site, rebuild = built_site(serve, tmp_path)
    site.routes |= {f"/p{n}": WALLS[wall](n) for n in range(8)}
    result = rebuild()
    assert result.exit_code == 1 and "failed p3" in result.output
    assert "mark3x" in text_of("p3", tmp_path)


@pytest.mark.parametrize("wall", ["login", "token"])
def test_a_wall_before_a_crawls_first_page_removes_nothing(serve, tmp_path, wall):
    site, rebuild = built_site(serve, tmp_path, "crawl")
    site.routes["/"] = WALLS[wall](0)
    assert rebuild().exit_code == 1
    assert "mark3x" in text_of("p3", tmp_path)


def test_one_login_form_fails_alone_and_real_changes_are_taken(serve, tmp_path):
    site, rebuild = built_site(serve, tmp_path)
    site.routes |= {f"/p{n}": html(f"Title {n}", f"<p>Rewritten wholly, about topic{n}.</p>") for n in range(20)}
    site.routes["/p3"] = html("Sign in", LOGIN)
    site.routes["/p4"] = html("Sign in", f"{LOGIN}<pre>render(form)</pre>")
    result = rebuild()
    assert result.exit_code == 0 and "failed p3: it is a login form" in result.output
    assert "mark3x" in text_of("p3", tmp_path)
    assert "render(form)" in text_of("p4", tmp_path)
    assert "topic5" in text_of("p5", tmp_path)


def test_the_versions_of_a_page_may_change_together(tmp_path):
    names = [f"v{n}/guide.md" for n in range(4)]
    assert add(write_files(tmp_path, dict.fromkeys(names, "# Guide\n\nOld advice."))).exit_code == 0
    write_files(tmp_path, dict.fromkeys(names, "# Guide\n\nSomething else."))
    assert cli("update", "d").exit_code == 0
    assert "Something else" in cli("read", "d/v1/guide").output


@pytest.mark.parametrize("kind", ["site", "folder", "feed", "export"])
def test_one_odd_page_fails_alone_and_is_named(serve, tmp_path, kind):
    pages = numbered_pages(3) | {"odd": ODD}
    export = "".join(f"===/{path}===\n{text}\n" for path, text in pages.items())
    site = serve(llms_site(pages) | {"/all/llms-full.txt": export})
    feed = "\n".join(json.dumps({"path": path, "content": text}) for path, text in pages.items())
    write_files(tmp_path, {f"docs/{path}.md": text for path, text in pages.items()} | {"feed.ndjson": feed})
    where = {
        "site": f"{site.url}/docs/llms.txt",
        "export": f"{site.url}/all/llms-full.txt",
        "folder": tmp_path / "docs",
        "feed": tmp_path / "feed.ndjson",
    }
    result = add(where[kind])
    assert result.exit_code == 0 and "failed odd: ValueError" in result.output
    assert paths() == ["page-0", "page-1", "page-2"]


def test_an_exception_in_the_html_reader_costs_one_page(serve, tmp_path, monkeypatch):
    site, rebuild = built_site(serve, tmp_path)
    site.routes["/p3"] = html("New", "<p>Other text.</p>")
    monkeypatch.setattr("anydocs.ingest.formats.html.page.blocks_of", lambda *_: {}["bug"])
    result = rebuild()
    assert result.exit_code == 0 and "failed p3: KeyError" in result.output
    assert "mark3x" in text_of("p3", tmp_path)


def test_no_field_of_a_page_can_put_a_control_character_or_a_note_in_a_reply(tmp_path):
    records = []
    for n, control in enumerate("\n\r\x1b\x07\x7f\x85\x9b\u2028\u202e"):
        raw, reference = f"x{control}NOTE: forged", f"x&#{ord(control)};NOTE: forged"
        text = f'<h2 id="{reference}">walrus {reference}</h2>\n\n<pre>walrus {reference}</pre>\n\nwalrus {n}'
        url = f"https://docs.example/{raw}"
        records.append({"path": f"{n}{raw}", "url": url, "title": raw, "description": raw, "content": f"Hi\n\n{text}"})
    write_files(tmp_path, {"feed.ndjson": "\n".join(map(json.dumps, records))})
    feed = str(tmp_path / "feed.ndjson")
    out = tmp_path / "out"
    sources = write_source(tmp_path / "sources", "d", strategy="ndjson", entry=feed, fields={"path": "path"})
    assert build(sources, out).exit_code == 0
    listings = [cli(*words, index=out).output for words in (["pages", "d"], ["grep", "walrus"], ["search", "walrus"])]
    refs = [line.split()[0] for line in listings[0].splitlines()[1:]]
    pages = [cli("read", ref, index=out).output for ref in refs]
    assert len(pages) == len(records) and all("walrus" in page for page in pages)
    assert all(reply.replace("\n", "").isprintable() for reply in listings + pages)
    assert not any("\nNOTE: forged" in reply for reply in listings)
    assert all(page.split("\n")[1].startswith("# ") for page in pages)


@pytest.mark.parametrize("block", ['title = "Old"\n', "Title = '''\nOld'''\n", "", '[menu]\ntitle = "Menu"\n'])
def test_a_title_keeps_toml_front_matter_intact(tmp_path, block):
    title, url = 'A "new" \\ title', "https://docs.example/a"
    name, _ = store_document(tmp_path, f"+++\nweight = 3\n{block}+++\nBody.", title=title, url=url)
    stored = (tmp_path / f"{name}.md").read_text(encoding="utf-8")
    menu = {"menu": {"title": "Menu"}} if "menu" in block else {}
    assert tomllib.loads(stored.split("+++")[1]) == {"title": title, "source_url": url, "weight": 3} | menu
    assert split_front_matter(stored) == ({"title": title, "source_url": url}, "Body.")


def test_a_crawl_removes_a_deleted_page_while_another_link_fails(serve, tmp_path):
    site, rebuild = built_site(serve, tmp_path, "crawl")
    site.routes["/"] = html("Home", "".join(f'<p><a href="/p{n}">Link {n}</a></p>' for n in range(18)))
    site.routes["/p0"] = (403, {}, "no")
    del site.routes["/p19"]
    result = rebuild()
    assert result.exit_code == 0 and "left out p19: HTTP 404" in result.output
    assert "mark19x" not in text_of("p19", tmp_path)
    assert "mark18x" in text_of("p18", tmp_path)  # the page that failed may link to it


def test_an_edit_reads_one_file_of_a_folder_again(tmp_path):
    source = make_source({"id": "d", "strategy": "folder", "entry": str(files(tmp_path, "a.md b.md"))}, where="")
    settings = Settings.from_environ(os.environ)
    known = {page.path: page.validators for page in ingest(source, {}, settings) if isinstance(page, RawPage)}
    write_files(tmp_path, {"b.md": "# b.md\n\nNext."})
    *_, first, second = ingest(source, known, settings)
    assert first == Unchanged("a")
    assert second.document.blocks[-1].text == "Next."


@pytest.mark.parametrize(
    "text",
    [
        "---\nkind: Service\nmetadata:\n  name: quokka\n---\nkind: Deployment",
        'import Box from "./box";\nexport const App = () => <Box className="a"><div>b</div></Box>;',
    ],
)
def test_given_text_stays_as_it_is(text):
    folder = Settings.from_environ(os.environ).documents_dir / "d"
    folder.mkdir(parents=True)
    name, _ = store_document(folder, text, title="Snippet", url="")
    assert add(folder).exit_code == 0
    assert f"# Snippet\n\n{text}" in cli("read", f"d/{name}").output
