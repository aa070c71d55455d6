import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.product import agent, build, refs, write_files, write_source


def test_grep_finds_part_of_a_word_and_its_ref_reads_back(docs):
    reply = docs.call("grep_docs", pattern="tooluse hook")
    assert reply == "acme/guide/hooks#pretooluse\n  The PreToolUse hook runs before a tool is called, and can block it."
    assert "No line matches" in docs.call("grep_docs", pattern="tooluse hook", ignore_case=False)


def test_grep_counts_what_it_left_out_and_pages_on(docs):
    arguments = {"pattern": r"OPTION_17\d\d", "prefix": "acme/reference/"}
    assert docs.call("grep_docs", **arguments).endswith(
        r'80 more lines. Continue with grep_docs(pattern="OPTION_17\\d\\d", prefix="acme/reference/", part=2)'
    )
    replies = [docs.call("grep_docs", **arguments, part=part) for part in range(1, 6)]
    assert re.findall(r"OPTION_(17\d\d)`", "".join(replies)) == list(map(str, range(1700, 1800)))
    assert "ACME_OPTION_1780" in docs.read(refs(replies[-1])[0])


def test_grep_shows_a_line_once_across_versions(docs):
    reply = docs.call("grep_docs", pattern="apply to everyone")
    assert refs(reply) == ["bolt/v2/limits#uploads"]
    assert "2 identical lines" in reply


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(", "not a valid regex"), ("(a{999}){999}", "multiply"), ("(?R)", "recurses"), ("a" * 1001, "1,000 characters")],
)
def test_a_bad_pattern_is_refused(docs, pattern, cause):
    assert cause in docs.error("grep_docs", pattern=pattern)


def test_list_sources_describes_each(docs):
    line = docs.call("list_sources").split("\n")[1]
    assert re.fullmatch(
        r"bolt  Bolt Cloud; tags: hosting; 5 pages; versions: v2 \(current\), v1, next; "
        r"changed [\d-]{10}; digest \w{16}",
        line,
    )


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    top = tmp_path_factory.mktemp("large")
    pages = {f"{'api' if n % 5 else 'guide'}/page-{n}.md": f"# Page {n}\n\nText.\n" for n in range(5000)}
    pages["long.md"] = "# Long\n\n" + "filler " * 400 + "needle " + "filler " * 100 + "\n\n" + "a" * 60 + "!\n"
    pages["huge.md"] = "# Huge\n\n" + "".join(f"## Part {n}\n\n{'Some words. ' * 40}\n\n" for n in range(2200))
    write_source(top / "sources", "big", strategy="folder", entry=str(write_files(top / "pages", pages)))
    assert build(top / "sources", top / "out").exit_code == 0
    with agent(index=top / "out") as connected:
        yield connected


def test_a_large_listing_gives_folders_and_then_parts(large):
    assert large.call("list_pages").split("\n")[1:3] == ["big/api/  (4,000 pages)", "big/guide/  (1,000 pages)"]
    listed, part = [], 1
    while part:
        reply = large.call("list_pages", source="big", prefix="big/guide/", part=part)
        assert len(reply) < 8000
        listed += refs(reply)
        part = "Continue with" in reply and part + 1
    assert len(set(listed)) == len(listed) == 1000
    assert "The nearest: guide/" in large.error("list_pages", prefix="guid/x")


def test_a_megabyte_page_gives_an_outline_whose_refs_read_back(large):
    reply = large.read("big/huge")
    assert len(reply) < 8000
    assert "big/huge#part-3  Part 3 (120)" in reply
    assert "## Part 3" in large.read("big/huge#part-3")
    assert "## Part 0" in large.read("big/huge", part=2)


def test_grep_centres_a_long_line_on_its_match(large):
    line = large.call("grep_docs", pattern="needle").split("\n")[1]
    assert len(line) < 210
    assert abs(line.index("needle") - len(line) / 2) < 10


def test_a_catastrophic_regex_is_stopped_while_other_calls_go_on(large):
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(large.error, "grep_docs", pattern=r"^(a|aa|\w)+$", prefix="long")
        answered = 0
        while not slow.done():
            answered += bool(large.search("needle"))
    assert "deadline" in slow.result()
    assert answered > 5


@pytest.mark.parametrize(
    ("pattern", "ref"), [("C++", "acme/reference/names#compilers"), ("hooks?a_b=1", "acme/guide/hooks#slow-ones")]
)
def test_grep_takes_what_was_meant_as_text(docs, pattern, ref):
    assert refs(docs.call("grep_docs", pattern=pattern)) == [ref]
