import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.product import build, cli, refs, write_files, write_source
from test_properties import OneIndex, indexed

from anydocs.api.read import read
from anydocs.catalog.ref import Address
from anydocs.replies.read import read_reply
from anydocs.search.refs import passage_ref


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
        "…",
        "| `ACME_OPTION_17` | Tunes part 17 of the engine, for loads of kind 17. Default: 17. |",
        "…",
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
    assert "\n… Also in python, go, java, ruby:" in reply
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


def test_the_command_reads_a_whole_page(words_index):
    reply = cli("read", "reference/env", "--whole", index=words_index).stdout
    assert re.findall(r"ACME_OPTION_(\d+)", reply) == list(map(str, range(1800)))
    assert "…" not in reply
    tabs = cli("read", "widgets", "--section=Make a widget", "--whole", index=words_index).stdout
    assert all(name in tabs for name in ("makeWidget", "make_widget", "MakeWidget"))
    assert "has no parts" in cli("read", "reference/env", "--whole", "--part=2", index=words_index).stderr


LINES_THAT_FIT = 170  # of `example`, in one reply


def example(number, lines):
    code = "".join(f"step_{number}_{line} --with a --long line of flags\n" for line in range(lines))
    return f"Lead-in {number} says to run this:\n\n```sh\n{code}```"


def prose(number, lines):
    return " ".join(f"Sentence {line} of paragraph {number}." for line in range(lines // 4 + 1))


def heading(number, _):
    return f"## Heading {number}"


def table(number, lines):
    return "| Key | Use |\n|-|-|\n" + "\n".join(f"| key_{number}_{line} | Does a thing |" for line in range(lines))


def every_part(snapshot, ref):
    part = 1
    while part:
        reading = read(snapshot, Address.parse(ref), part=part)
        yield reading
        part = reading.next_part


def assert_quoted_truly(reading, page, examples):
    assert len(read_reply(reading).text.encode()) < 8000
    assert not reading.text.rstrip("…\n").endswith(":")
    assert reading.text.count("```") % 2 == 0
    for code in re.findall(r"```sh\n.*?```", reading.text, re.S):
        whole = examples[int(re.search(r"step_(\d+)", code)[1])]
        if whole.count("step_") <= LINES_THAT_FIT:
            assert whole in reading.text
        else:
            assert code in whole or "\n… the code" in code
    for run in re.split(r"(?m)^….*\n?(?:```)?", reading.text):
        assert run.strip().removesuffix("```sh").strip() in page


@given(st.lists(st.tuples(st.sampled_from([example, prose, heading, table]), st.integers(1, 260)), max_size=10))
@settings(max_examples=40)
def test_every_read_marks_its_gaps_and_keeps_an_example_whole(tmp_path_factory, shapes):
    blocks = [make(number, lines) for number, (make, lines) in enumerate(shapes)]
    with indexed(tmp_path_factory.mktemp("read") / "docs.db", {"p": "\n\n".join(["# Title", *blocks])}) as index:
        snapshot = OneIndex(index)
        page = read(snapshot, Address.parse("docs/p"), whole=True).text
        readings = list(every_part(snapshot, "docs/p"))
        steps = re.findall(r"step_\w+", "".join(reading.text for reading in readings))
        assert steps == re.findall(r"step_\w+", page)
        for place in index.locate(range(index.summary.passages)):
            readings.append(read(snapshot, Address.parse(str(passage_ref("docs", place)))))
        for name in re.findall(r"(?:step|key)_\w+", page)[::90]:
            readings.append(read(snapshot, Address.parse("docs/p"), query=name))
            assert name in readings[-1].text
        for reading in readings:
            for text in [passage.text for passage in reading.passages or [reading]]:
                assert_quoted_truly(replace(reading, text=text), page, blocks)


def test_a_numbered_ref_starts_at_the_name_of_a_field(tmp_path):
    fields = "".join(
        f"Key\n\n`field_{n}`\n\nDetails\n\nIt sets {'a thing and ' * (n % 9)}number {n}.\n\n" for n in range(99)
    )
    with indexed(tmp_path / "docs.db", {"p": f"# Title\n\n## Fields\n\n{fields}"}) as index:
        for number in range(2, 7):
            text = read(OneIndex(index), Address.parse(f"docs/p#fields~{number}")).text
            assert text.startswith("…\nKey\n\n`field_")
            assert text.endswith(".")
