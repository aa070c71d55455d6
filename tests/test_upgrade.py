"""What users stored and typed with version 0.1, whose real code is taken from git and run here."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import boto3
import publish
import pytest
from click.testing import CliRunner
from moto.server import ThreadedMotoServer
from support.product import ROOT, agent, cli, eventually, llms_site, manifest, refs, write_files, write_source
from support.site import Site

from anydocs.cli.build import main as build_command
from anydocs.cli.group import group
from anydocs.errors import IngestError

RELEASED = "d6c29aa"
OWN = ("llms-txt", "sitemap", "llms-full", "crawl", "folder", "git", "ndjson", "s3")
S3_ENVIRON = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def pages_of(name):
    mark = name.replace("-", "")
    return {
        "guide": f"# Guide\n\n## Set up\n\nRun {mark}setup first:\n\n```sh\n{mark} --init\n```\n\n[More](more.md)\n",
        "more": f"# More\n\n| Key | Means |\n|---|---|\n| `{mark}_depth` | How deep |\n",
    }


def files_of(name):
    return {f"{path}.md": text for path, text in pages_of(name).items()}


@pytest.fixture(scope="module")
def released_code(tmp_path_factory):
    archive = subprocess.run(["git", "-C", ROOT, "archive", "--format=zip", RELEASED], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone's history lacks {RELEASED}")
    folder = tmp_path_factory.mktemp("released")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder


def run_released(code, environ, *words):
    environ = os.environ | environ | {"PYTHONPATH": str(code / "src")}
    done = subprocess.run([sys.executable, *map(str, words)], env=environ, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def own_sources(folder, site, endpoint):
    """One of each strategy, which between them use every key of the manual."""
    site.routes |= llms_site(pages_of("llms-txt"), "/listed/") | llms_site(pages_of("sitemap"), "/mapped/")
    locations = "".join(f"<url><loc>{site.url}/mapped/{path}</loc></url>" for path in pages_of("sitemap"))
    records = [{"name": path, "body": text} for path, text in pages_of("ndjson").items()]
    site.routes |= {
        "/mapped/sitemap.xml": f"<urlset>{locations}</urlset>",
        "/all.txt": "".join(f"@@ /{path}\n{text}" for path, text in pages_of("llms-full").items()),
        "/crawled/": '<html><main><h1>Home</h1><p>Run crawlsetup first. <a href="more">More</a></p></main></html>',
        "/crawled/more": "<html><main><h1>More</h1><p>It is about crawl_depth.</p></main></html>",
        "/feed": "\n".join(map(json.dumps, records)),
    }
    repository = write_files(folder / "repository" / "docs", files_of("git")).parent
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-qb", "stable"], ["add", "-A"], [*identity, "commit", "-qm", "Docs"]):
        subprocess.run(["git", "-C", repository, *words], check=True)
    client = boto3.client("s3", endpoint_url=endpoint)
    client.create_bucket(Bucket="old")
    for name, text in files_of("s3").items():
        client.put_object(Bucket="old", Key=f"site/{name}", Body=text)
    client.close()
    described = {"title": "Listed", "aliases": ["lst"], "tags": ["a"], "optional": True, "vectors": False}
    chosen = {"include": ["*"], "exclude": ["blog/*"], "expect_pages": [1, 5], "rewrite": {"http://old/": site.url}}
    other = {"slug_style": "mkdocs", "version": "v1", "locale": "en", "packages": ["p"], "project_files": ["p.toml"]}
    return {
        "llms-txt": {"entry": f"{site.url}/listed/llms.txt", "headers": {"X-Key": "${DOCS_KEY}"}} | described | chosen,
        "sitemap": {"entry": f"{site.url}/mapped/sitemap.xml", "page_suffix": ".md"} | other,
        "llms-full": {
            "entry": f"{site.url}/all.txt",
            "delimiter": "^@@ (?P<path>.*)$",
            "url_template": site.url + "{path}",
        },
        "crawl": {"entry": f"{site.url}/crawled/", "base_url": f"{site.url}/crawled/"},
        "folder": {"entry": str(write_files(folder / "files", files_of("folder")))},
        "git": {"entry": repository.as_uri(), "ref": "stable", "subfolder": "docs"},
        "ndjson": {"entry": f"{site.url}/feed", "fields": {"path": "name", "content": "body"}},
        "s3": {"entry": "s3://old/site", "endpoint_url": endpoint},
    }


@pytest.fixture(scope="module")
def old(released_code, tmp_path_factory, model):
    """A home that the released code made, and the origins of its sources."""
    folder, site, bucket = tmp_path_factory.mktemp("old"), Site({}), ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    bucket.start()
    environ = {"ANYDOCS_HOME": str(folder / "home"), "ANYDOCS_MODEL": str(model), "ANYDOCS_OFFLINE": "0"}
    environ |= {"ANYDOCS_RELEASE_URL": f"{site.url}/release/"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (S3_ENVIRON | {"DOCS_KEY": "a key"}).items():
            patch.setenv(name, value)
        specs = own_sources(folder, site, f"http://127.0.0.1:{bucket.get_host_and_port()[1]}")
        for name, keys in specs.items():
            write_source(folder / "home" / "config" / "sources", name, strategy=name, **keys)
        for name in ("published", "ruff"):
            entry = str(write_files(folder / name, files_of(name)))
            write_source(folder / "sources", name, strategy="folder", entry=entry, optional=name == "ruff")
        run_released(
            released_code, environ, "-m", "anydocs.cli.build", "--sources", folder / "sources", "--out", folder / "out"
        )
        site.routes |= {f"/release/{file.name}": file.read_bytes() for file in (folder / "out").iterdir()}
        run_released(released_code, environ, "-m", "anydocs", "update")
        run_released(released_code, environ, "-m", "anydocs", "add", "ruff")
        released = os.environ | environ | {"PYTHONPATH": str(released_code / "src"), "ANYDOCS_TOOLS": "ingest_doc"}
        with agent(env=released) as docs:
            docs.call("ingest_doc", text="Run notessetup first.", title="Runbook")
            pages = {
                ref: docs.read(ref)
                for name in (*OWN, "published", "ruff", "notes")
                for ref in refs(docs.call("list_pages", source=name))
            }
        yield SimpleNamespace(folder=folder, site=site, environ=environ, pages=pages, specs=specs)
    site.close()
    bucket.stop()
    bucket._server.server_close()


@pytest.fixture
def old_home(old, home, monkeypatch):
    """The same folder each time, as its files name their own paths."""
    pristine = shutil.copytree(old.folder / "home", home / "pristine")
    for name, value in old.environ.items():
        monkeypatch.setenv(name, value)
    yield old.folder / "home"
    shutil.rmtree(old.folder / "home")
    shutil.copytree(pristine, old.folder / "home")


def words(text):
    return re.findall(r"\w+", text)


def serves_every_page(old, **environ):
    with agent(**environ) as docs:
        eventually(lambda: "not here yet" not in docs.call("list_sources"), 90)
        for ref, text in old.pages.items():
            assert words(docs.read(ref)) == words(text)
        for name in {ref.partition("/")[0] for ref in old.pages}:
            assert refs(docs.search(f"{name.replace('-', '')}setup"))[0].startswith(f"{name}/")


def test_an_old_home_is_served_whole_with_no_command_and_no_origin(old, old_home):
    assert len(old.pages) == 21
    old.site.requests.clear()
    serves_every_page(old, offline=1, sync="manual")
    assert old.site.paths == []
    without = [
        s["id"] for s in json.loads(cli("sources", "--json", sync="manual").stdout)["sources"] if not s["vectors"]
    ]
    # Whether 0.1 got to the vectors of ingested text before its server ended is a matter of timing.
    assert set(without) - {"notes"} == {"llms-txt", "anydocs"}


def test_without_its_cache_an_old_home_is_built_again_and_an_old_release_is_read(old, old_home):
    shutil.rmtree(old_home / "cache")
    result = cli("update")
    assert result.exit_code == 0, result.output
    serves_every_page(old)


def test_an_old_build_folder_is_served_and_built_upon(old, model, tmp_path):
    out = shutil.copytree(old.folder / "out", tmp_path / "out")
    assert words(cli("read", "published/guide", index=out).stdout) == words(old.pages["published/guide"])
    only_one = ["--sources", old.folder / "sources", "--out", out, "--only", "ruff"]
    assert subprocess.run([sys.executable, "-m", "anydocs.cli.build", *only_one], capture_output=True).returncode == 0
    assert refs(cli("search", "publishedsetup", index=out).stdout)[0].startswith("published/")


def test_every_key_option_and_variable_of_the_old_manual_is_still_taken(old, released_code):
    listing = """
import json
from anydocs.cli.build import main
from anydocs.cli.group import COMMANDS, group
from anydocs.sources import Source
commands = {name: group.get_command(None, name) for name in COMMANDS} | {"": main}
options = {n: [o for p in c.params for o in p.opts + p.secondary_opts if o[0] == "-"] for n, c in commands.items()}
print(json.dumps([options, list(Source.model_fields)]))
"""
    options, keys = json.loads(run_released(released_code, {}, "-c", listing))
    assert set(keys) == {"id", "strategy"}.union(*old.specs.values())  # so the tests above have used each
    for name, old_options in options.items():
        command = group.get_command(None, name) if name else build_command
        assert set(old_options) <= {option for p in command.params for option in p.opts + p.secondary_opts}
    manual = (released_code / "docs" / "configuration.md").read_text(encoding="utf-8")
    settings = (ROOT / "src" / "anydocs" / "settings.py").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"ANYDOCS_(\w+)", manual) if f'("{name}")' not in settings] == []


@pytest.mark.parametrize(("convertible", "published_format"), [(True, 2), (False, 1)])
def test_a_source_that_fails_to_build_is_carried_over_from_an_old_release(
    released_code, tmp_path, monkeypatch, convertible, published_format
):
    def refuse(job, watcher):
        raise IngestError("it cannot be converted")

    docs = write_files(tmp_path / "docs", files_of("folder"))
    sources = write_source(tmp_path / "sources", "kept", strategy="folder", entry=str(docs), vectors=False)
    run_released(released_code, {}, "-m", "anydocs.cli.build", "--sources", sources, "--out", tmp_path / "old")
    commands = []
    monkeypatch.setattr(publish, "_run", lambda *command: commands.append(command))
    folders = {"--sources": sources, "--parts": tmp_path / "none", "--previous": tmp_path / "old"}
    words = [f"{option}={folder}" for option, folder in (folders | {"--out": tmp_path / "new"}).items()]
    with monkeypatch.context() as patch:
        if not convertible:
            patch.setattr("anydocs.builder.previous.upgrade", refuse)
            write_source(sources, "other", strategy="folder", entry=str(docs), vectors=False)
            CliRunner().invoke(publish.main, ["part", "other", *words[:-1]], catch_exceptions=False)
        assert CliRunner().invoke(publish.main, ["release", *words], catch_exceptions=False).exit_code == 0
    entry = manifest(tmp_path / "new")["kept"]
    assert entry["format"] == published_format
    assert str(tmp_path / "new" / entry["file"]) in commands[0]
    with agent(index=tmp_path / "new") as served:
        assert "foldersetup" in served.search("foldersetup", source="kept")
