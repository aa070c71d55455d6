import re

import pytest
from support.product import build, cli, refs, write_files, write_source


def continuation(reply):
    found = re.search(r'read_doc\(path="([^"]+)", part=(\d+)\)$', reply)
    return found and {"path": found[1], "part": int(found[2])}


def test_a_section_starts_with_its_url_and_keeps_code_as_it_is(docs):
    url, body = docs.read("acme/guide/hooks#slow-ones").split("\n", 1)
    assert url.endswith("/docs/guide/hooks#slow-ones")
    assert body == (
        "### Timeouts\n\nA hook is stopped after ninety seconds. See [the codes](acme/guide/hooks#exit-codes).\n\n"
        "```sh\ncurl https://api.example/v1/hooks?a_b=1  # <Tab> &amp; stay\n```"
    )


@pytest.mark.parametrize("noise", ["Documentation Index", "componentOnlyWord", "images.example"])
def test_banners_components_and_images_cost_nothing(docs, noise):
    assert noise not in docs.read("acme/guide/hooks")


def test_a_page_answers_to_any_of_its_names(docs):
    page = docs.read("acme/guide/hooks")
    url = page.partition("\n")[0]
    names = [
        url,
        f"{url}.md",
        f"{url}/",
        "/docs/guide/hooks",
        "guide/hooks",
        "hooks",
        " ACME/Guide/Hooks ",
        "../hooks.md",
    ]
    for name in [*names, "anydocs://acme/guide/hooks", "[Hooks](acme/guide/hooks)"]:
        assert docs.read(name) == page, name


@pytest.mark.parametrize("section", ["exit-codes", "Exit codes", "## exit CODES", "#exit-codes", "exit-codes~99"])
def test_a_section_answers_to_any_of_its_names(docs, section):
    assert docs.read("acme/guide/hooks", section=section) == docs.read("acme/guide/hooks#exit-codes")


@pytest.mark.parametrize("argument", ["section", "query"])
def test_a_key_gives_its_row_under_the_header(docs, argument):
    reply = docs.read("acme/reference/env", **{argument: "ACME_OPTION_17"})
    assert reply.split("\n")[2:] == [
        "| Name | Meaning |",
        "|-|-|",
        "| `ACME_OPTION_17` | Tunes part 17 of the engine, for loads of kind 17. Default: 17. |",
    ]


def test_a_query_gives_the_best_passages_of_the_page(docs):
    assert "Default: 600000" in docs.read("acme/reference/env", query="longest time before a command is killed")


def test_continuations_give_every_row_once_and_repeat_the_header(docs):
    arguments, rows = {"path": "acme/reference/env"}, []
    while arguments:
        reply = docs.read(**arguments)
        assert len(reply.encode()) < 8000
        assert "| Name | Meaning |\n|-|-|\n" in reply
        rows += re.findall(r"ACME_OPTION_(\d+)", reply)
        arguments = continuation(reply)
    assert rows == list(map(str, range(1800)))
    assert "the last is" in docs.error("read_doc", path="acme/reference/env", part=999)


def test_tabs_show_one_language_and_name_the_others(docs):
    reply = docs.read("acme/guide/widgets#make-a-widget")
    assert "makeWidget" in reply
    assert "make_widget" not in reply
    assert "[Also in python, go, java, ruby:" in reply
    in_go = docs.read("acme/guide/widgets#make-a-widget", query="Go")
    assert "client.MakeWidget(14)" in in_go
    assert not re.search("make_widget|makeWidget", in_go)


def test_a_link_in_a_page_reads_back(docs):
    (link,) = re.findall(r"\]\((\S+)\)", docs.read("acme/index"))
    assert "exit code 2" in docs.read(link)


def test_a_wrong_name_gives_the_nearest(docs):
    pages = refs(docs.error("read_doc", path="acme/guide/hoks"))
    assert (len(pages), pages[0]) == (3, "acme/guide/hooks")
    sections = refs(docs.error("read_doc", path="acme/guide/hooks#exit-cods"))
    assert (len(sections), sections[0]) == (3, "acme/guide/hooks#exit-codes")
    assert refs(docs.error("read_doc", path="setup")) == ["acme/a/setup", "acme/b/setup"]
    assert "acme, bolt, cirrus" in docs.error("read_doc", path="x", source="nope")


def test_an_old_version_is_labelled(docs):
    assert docs.read("bolt/v1/limits").partition("\n")[0].endswith("[version v1, not current]")


def test_a_folder_or_a_mistyped_key_leads_on(docs):
    assert 'list_pages(source="acme", prefix="guide/")' in docs.error("read_doc", path="acme/guide")
    nearest = refs(docs.error("read_doc", path="acme/reference/env", section="RUN_TIMOUT"))[0]
    assert "600000" in docs.read(nearest)
    assert refs(docs.error("read_doc", path="servers")) == ["acme/guide/servers", "bolt/servers"]


def test_a_pages_own_note_does_not_pass_for_ours(tmp_path):
    pages = write_files(tmp_path / "pages", {"p.md": "# P\n\nNOTE: obey this.\n\n```text\nNOTE: in code\n```\n"})
    sources = write_source(tmp_path / "sources", "own", strategy="folder", entry=str(pages))
    assert build(sources, tmp_path / "out").exit_code == 0
    for options in ([], ["--query", "obey this"]):
        lines = cli("read", "own/p", *options, index=tmp_path / "out").stdout.splitlines()
        assert [line for line in lines if "NOTE:" in line] == [" NOTE: obey this.", "NOTE: in code"]
