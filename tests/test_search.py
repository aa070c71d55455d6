import pytest
from support.product import agent, refs

from anydocs.search.signals import ConfidenceSignals, IndexSignals, PassageSignals, SentenceSignals


def test_an_identifier_gets_its_whole_row_from_a_large_table(docs):
    reply = docs.search("RUN_TIMEOUT_MS")
    first, row = reply.split("\n")[:2]
    assert first.startswith("acme/reference/env#variables~")
    assert (
        row == "  `RUN_TIMEOUT_MS` | Longest time a command may run. It is then killed. Default: 600000 (10 minutes)."
    )
    assert len(reply) < 600


@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("atomic_write_json", "files"),
        ("--max-turns", "flags"),
        ("max-turns", "flags"),
        ("@scope/pkg", "packages"),
        ('"cloud-init"', "packages"),
        ("log.file.path", "keys"),
        ("C++", "compilers"),
    ],
)
def test_identifiers_match_whole(docs, query, anchor):
    reply = docs.search(query)
    assert refs(reply)[0] == f"acme/reference/names#{anchor}"
    assert "NOTE" not in reply


def test_a_quoted_phrase_must_stand_in_that_order(docs):
    assert refs(docs.search('"exit code 2"')) == ["acme/guide/hooks#exit-codes"]
    assert "No passage has the quoted phrase" in docs.search('"blocks hook ninety"')


def test_a_pasted_error_finds_the_section_that_quotes_it(docs):
    pasted = (
        "2027-01-03T10:11:12Z /home/sam/work/app/.cache/x Error: could not acquire the workspace lock, "
        "another process holds it (req_01HZX9y8w7v6u5t4s3r2, v4.12.1, 9f8e7d6c5b4a)"
    )
    reply = docs.search(pasted)
    assert refs(reply)[0] == "acme/errors#lock-held"
    assert "NOTE" not in reply


def test_each_product_named_gets_a_leading_hit(docs):
    found = refs(docs.search("How do Bolt Cloud and Acme configure plugin servers?"))
    assert found[:2] == ["bolt/servers", "acme/guide/servers#configure"]


def test_a_product_name_chooses_the_source_and_is_not_searched(docs):
    reply = docs.search("bolt plugin servers")
    assert {ref.partition("/")[0] for ref in refs(reply)} == {"bolt"}
    assert "NOTE" not in reply


def test_a_product_that_is_not_indexed_is_named(docs):
    assert "The docs of Prisma are not indexed here." in docs.search("configure plugin servers in Prisma")


def test_the_current_version_answers_and_is_not_repeated(docs):
    reply = docs.search("upload limit megabytes", source="bolt")
    assert "20 megabytes" in reply
    assert not [ref for ref in refs(reply) if "/v1/limits" in ref or "/next/" in ref]


@pytest.mark.parametrize("arguments", [{"version": "v1"}, {"version": "1"}, {"query": "upload limit in v1"}])
def test_another_version_is_obeyed_and_labelled(docs, arguments):
    reply = docs.search(**{"query": "upload limit", "source": "bolt"} | arguments)
    assert "10 megabytes" in reply
    assert "[version v1, not current]" in reply
    assert all("/v1/" in ref for ref in refs(reply))


def test_a_page_that_only_an_old_version_has_is_found_and_labelled(docs):
    assert "bolt/v1/fax  Fax [version v1, not current]" in docs.search("telefax")


def test_a_version_that_is_not_indexed_is_never_passed_off(docs):
    assert "The versions are v2, v1, next." in docs.error("search_docs", query="upload", source="bolt", version="v3")
    assert "Version v3 is not indexed; this is v2." in docs.search("upload limit in v3", source="bolt")


def test_translations_give_way_unless_asked_for(docs):
    assert refs(docs.search("cirrusctl")) == ["cirrus/en/install"]
    assert refs(docs.search("cirrusctl", locale="ja")) == ["cirrus/ja/install"]


@pytest.mark.parametrize(("word", "locale"), [("設定ファイル", "ja"), ("安装程序", "zh"), ("프로그램", "ko")])
def test_words_are_found_in_scripts_without_spaces(docs, word, locale):
    assert refs(docs.search(word))[0] == f"cirrus/{locale}/install"


def test_a_script_that_the_docs_lack_is_named(docs):
    reply = docs.search("훅 설정", source="acme")
    assert reply.startswith("NOTE: These docs never use the Hangul words")
    assert not refs(reply)


def test_a_tag_chooses_sources(docs):
    assert refs(docs.search("plugin servers", tag="hosting"))[0] == "bolt/servers"
    assert "hosting, jobs" in docs.error("search_docs", query="x", tag="nope")


def test_a_changelog_gives_way_unless_asked_for(docs):
    assert refs(docs.search("hook stopped ninety seconds"))[0] == "acme/guide/hooks#slow-ones"
    assert refs(docs.search("changelog hook stopped"))[0].startswith("acme/changelog")


def test_code_gives_examples_in_that_language_only(docs):
    reply = docs.search("make a widget", code="py")
    assert "client.make_widget(0)" in reply
    assert "makeWidget" not in reply
    assert "client.make_widget(0)" in docs.read(refs(reply)[0])
    assert "Nothing matched among the rust examples" in docs.search("make a widget", code="rust")


def test_a_typo_is_searched_as_the_docs_spell_it(docs):
    reply = docs.search("PreToolUes")
    assert reply.startswith("NOTE: Searched for PreToolUse (you wrote PreToolUes).")
    assert refs(reply)[0] == "acme/guide/hooks#pretooluse"


def test_a_word_that_the_docs_never_use_is_named_but_an_inflection_is_not(docs):
    assert 'never use "kubernetes"' in docs.search("hooks kubernetes")
    assert "NOTE" not in docs.search("hook blocking the jobs")


def test_meaning_finds_what_shares_no_word(vector_index):
    with agent(index=vector_index) as docs:
        assert refs(docs.search("biggest attachment size", source="bolt"))[0] == "bolt/v2/limits#uploads"


@pytest.mark.parametrize(
    "query", ["what's new, roughly?", 'AND OR NOT NEAR( "* ^ : {a b}', "'; drop table pages; --", "???"]
)
def test_no_query_is_syntax(docs, query):
    assert docs.search(query)
    assert refs(docs.search("hooks"))


def test_a_page_cannot_forge_a_hit_or_a_note(docs):
    for reply in (docs.search("forgeword", limit=1), docs.call("grep_docs", pattern="forgeword|NOTE")):
        assert "forgeword" in reply
        assert [line.split()[0] for line in reply.splitlines() if not line.startswith("  ")] == ["acme/forged"]


def test_limits_are_refused_with_their_cause(docs):
    assert "the limit is 20,000" in docs.error("search_docs", query="word " * 200_000)
    assert "empty" in docs.error("search_docs", query="  ")
    assert "from 1 to 30" in docs.error("search_docs", query="hooks", limit=0)
    assert len(refs(docs.search("engine", limit=2))) == 2


@pytest.mark.parametrize("kind", [IndexSignals, PassageSignals, ConfidenceSignals, SentenceSignals])
def test_a_misspelt_signal_or_weight_is_an_error(kind):
    with pytest.raises(TypeError, match="cosnie"):
        kind(cosnie=1)
    with pytest.raises(AttributeError, match="cosnie"):
        kind().cosnie = 1
