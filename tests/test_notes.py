"""What a search says about its own hits."""

import pytest
from support.product import agent, build, refs, write_files, write_source

from anydocs.api.version_note import version_note
from anydocs.catalog.label import Label
from anydocs.index.reader import Index
from anydocs.search.engine import Search
from anydocs.search.products import Names

FILLER = {f"topic-{n}.md": f"# Topic {n}\n\nThe gadget{n} option is read once." for n in range(20)}
SITES = {
    "kettle": FILLER
    | {
        "templates.md": "# Template inheritance\n\nA child template extends a base template, by inheritance.",
        "design.md": "# Design\n\nBigger frameworks such as Zephyr bundle a database layer. We do not.",
        "quarry.md": "# Background tasks with Quarry\n\nRun background tasks in a Quarry worker.",
        "proxy.md": "# Proxies\n\nBehind Turnpike, trust the forwarded headers.",
        "ids.md": "# Ids\n\nA request id is a uuid v4.",
        "changelog.md": "# Changelog\n\n## 2.1.0\n\nAdded the samovar flag.\n\n## 1.4.0\n\nRemoved the teapot flag.",
    },
    "ledger": {"export.md": "# Export\n\nInvoices can be sent to Marlin for printing."},
    "chaju": {
        "proxy.md": "# 代理\n\n在配置文件里写上代理服务器的地址，所有请求都会经过它。",
        "cache.md": "# 缓存\n\n缓存保存在用户目录下面。运行清理命令可以删除全部缓存。",
        "ru.md": "# Журнал\n\nУровень журнала задаётся в файле настроек сервера.",
    },
    "jobs": {
        f"a{n:02}.md": "\n\n".join(["## Job\n\nIt could fail. It may not run. Let it be."] * 60) for n in range(40)
    }
    | {"z.md": "# Errors\n\nThe lock [could](https://example.com/why) **not** be taken."},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    for name, files in SITES.items():
        write_source(
            folder / "sources", name, title=name, strategy="folder", entry=str(write_files(folder / name, files))
        )
    assert build(folder / "sources", folder / "index").exit_code == 0
    return folder / "index"


@pytest.fixture(scope="module")
def served(built):
    with agent(index=built) as connected:
        yield connected


def note(reply):
    return reply.partition("\n")[0] if reply.startswith("NOTE:") else ""


@pytest.mark.parametrize("source", ["", "kettle"])
@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("zephyr template inheritance", "zephyr"),  # the docs have it in passing
        ("template inheritance zephyr", "zephyr"),
        ("How does template inheritance work in Zephyr?", "Zephyr"),
        ("marlin template inheritance", "marlin"),  # only other docs have it
        ("wombat template inheritance", "wombat"),  # none have it
        ("template inheritance in wombat", "wombat"),
    ],
)
def test_a_product_that_is_not_served_is_named(served, query, name, source):
    assert f'"{name}"' in note(served.search(query, source=source))


@pytest.mark.parametrize(
    "query",
    ["quarry background tasks", "background tasks with Quarry", "turnpike forwarded headers", "child template"],
)
def test_a_product_that_the_docs_cover_gets_no_note(served, query):
    reply = served.search(query)
    assert refs(reply)
    assert not note(reply)


def test_a_plain_word_that_the_docs_lack_is_not_taken_for_a_product(served):
    assert not note(served.search("Show me how a child template extends a base template", source="kettle"))


def test_a_phrase_of_common_words_is_found_on_the_last_page(served):
    reply = served.search('"could not be"', source="jobs")
    assert refs(reply) == ["jobs/z"]
    assert not note(reply)
    assert refs(served.search('"could not be"')) == ["jobs/z"]
    assert "No passage has the quoted phrase" in note(served.search('"not could be"', source="jobs"))


@pytest.mark.parametrize(
    ("query", "page"),
    [("如何配置代理服务器", "proxy"), ("请问 怎么删除缓存 呢", "cache"), ("как задать уровень журнала", "ru")],
)
def test_a_good_answer_in_another_script_gets_no_note(served, query, page):
    reply = served.search(query, source="chaju")
    assert refs(reply)[0] == f"chaju/{page}"
    assert not note(reply)


def test_a_poor_answer_in_another_script_is_weak(served):
    said = note(served.search("怎么给用户发送短信验证码", source="chaju"))
    assert "Weak match" in said
    assert "own language" not in said


@pytest.fixture(scope="module")
def asked_of_version(built):
    """The note on versions, from docs whose label says 2.1.3."""
    label = Label("kettle", "Kettle", version="2.1.3")
    index = Index(next(built.glob("kettle-*.db")), label)
    yield lambda query: version_note(query, Search(query, [index], Names([label]), None).run().hits)
    index.close()


@pytest.mark.parametrize(
    ("words", "version"),
    [
        ("kettle 1", "1"),
        ("v1", "v1"),
        ("in Kettle 3.0", "3.0"),
        ("kettle@4", "4"),
        ("kettle==2.0.1", "2.0.1"),
        ("kettle 1.x", "1"),
        ("in version 1.4", "1.4"),
        ("in 2.0?", "2.0"),
        ("version 3 of kettle", "3"),
    ],
)
def test_another_version_is_named_with_the_one_held(asked_of_version, words, version):
    query = f"template inheritance, {words}"
    assert asked_of_version(query) == f"Version {version} is not indexed; this is 2.1.3."


@pytest.mark.parametrize(
    "words",
    [
        *("kettle 2", "v2", "kettle 2.1", "kettle@2.1.3", "from kettle 1 to v2"),
        *("kettle 8080", "kettle 404", "on port 80", "127.0.0.1:5000", "HTTP/2", "/api/v1/users", "in 1.5 seconds"),
        *("Python 3.12", "python v3", "python version 3.9", "TLS v1.3", "quarry@4", "version 3 of the protocol"),
    ],
)
def test_the_version_held_and_other_numbers_get_no_note(asked_of_version, words):
    assert not asked_of_version(f"template inheritance {words}")


@pytest.mark.parametrize("query", ["request id uuid v4", "changelog kettle 1.4 teapot flag"])
def test_a_version_that_the_hit_itself_is_about_gets_no_note(asked_of_version, query):
    assert not asked_of_version(query)


def test_an_edition_that_is_held_but_did_not_answer_is_offered(docs):
    reply = docs.search("bolt 1 upload limit")
    assert 'search with version="v1"' in note(reply) or refs(reply)[0].startswith("bolt/v1/")
