import pytest
import yaml

from anydocs.catalog.spec_files import dump_source, load_source, load_sources
from anydocs.errors import ConfigError

CLEAN = "id: demo\ntitle: Démo\nstrategy: llms-txt\nentry: https://docs.example/a/llms.txt\nversion: 1.10\nlocale: no\n"


def loaded(tmp_path, text):
    (tmp_path / "demo.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_source(tmp_path / "demo.yaml")


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "  \r\n\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("id: demo", "ID: Demo").replace("llms-txt", "LLMS-TXT"),
        "---\n# a comment\n" + CLEAN + "exclude:\ntags: []\n",
        CLEAN + "base_url: https://docs.example/a\n",
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, typed):
    source = loaded(tmp_path, typed)
    assert source == loaded(tmp_path, CLEAN) == loaded(tmp_path, dump_source(source))
    assert (source.version, source.locale, source.base_url) == ("1.10", "no", "https://docs.example/a/")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "expect_page: 3", "unknown key 'expect_page'. The nearest valid key is 'expect_pages'"),
        (CLEAN + "expect_pages: [9, 3]", r"\[fewest, most\]"),
        (CLEAN + "slug_style: mintlify", "the styles are github, collapse"),
        (CLEAN + "delimiter: '^==='", r"needs a group \(\?P<path>\.\.\.\)"),
        (CLEAN + "title: Again", "'title' is given twice"),
        (CLEAN + "headers: {X-Key: plain}", "must name a variable"),
        (CLEAN.replace("id: demo", "id: ../x"), "lower-case letters"),
        (CLEAN.replace("https://", "https://me:pw@"), "must not hold credentials"),
        (CLEAN.replace("https://", "file://"), "needs an http or https URL"),
        ("id: demo\nstrategy: folder", "`entry` is missing"),
        ("id: demo\nentry: pages", "`strategy` is missing; the strategies are llms-txt, sitemap"),
        ("id: demo\nstrategy: ftp\nentry: pages", "`strategy` is 'ftp'; the strategies are"),
        ("id: demo\nstrategy: git\nentry: [a, b]", "git takes one `entry`"),
        ("id: demo\nstrategy: s3\nentry: bucket", "must look like s3://"),
        ("id: demo\nstrategy: ndjson\nentry: a\nfields: {link: x}", "`fields` has 'link'"),
        ("id: demo\nstrategy: folder\nentry: a\nurl_template: https://docs.example/", "must hold {path}"),
        ("", "must hold keys"),
        ("a: [" * 5000, "cannot be read as YAML"),
        ("#" * 100_001, "larger than"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=f"demo.yaml.*{cause}"):
        loaded(tmp_path, text)


def test_two_files_cannot_share_an_id(tmp_path):
    for name in ("a.yaml", "b.YML"):
        (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    assert "has the id 'demo'" in str(load_sources(tmp_path)[1]["b"])


def test_a_relative_entry_is_taken_from_the_files_folder(tmp_path):
    assert loaded(tmp_path, "id: demo\nstrategy: folder\nentry: pages").entry == (str(tmp_path.resolve() / "pages"),)


EVERY_KEY = """
page_suffix: .md
delimiter: '^=== (?P<path>.*)'
url_template: https://docs.example/{path}
headers: {X-Key: '${KEY}'}
ref: main
subfolder: docs
fields: {url: link}
endpoint_url: https://store.example
"""


@pytest.mark.parametrize(
    ("strategy", "entry", "own_keys"),
    [
        ("llms-txt", "https://docs.example/llms.txt", {"base_url", "headers", "page_suffix"}),
        ("sitemap", "https://docs.example/sitemap.xml", {"base_url", "headers", "page_suffix"}),
        ("llms-full", "https://docs.example/all.txt", {"base_url", "headers", "delimiter", "url_template"}),
        ("crawl", "https://docs.example/", {"base_url", "headers"}),
        ("folder", "pages", {"subfolder", "url_template"}),
        ("git", "https://git.example/a.git", {"headers", "ref", "subfolder", "url_template"}),
        ("ndjson", "feed.ndjson", {"headers", "fields"}),
        ("s3", "s3://bucket/docs", {"endpoint_url", "url_template"}),
    ],
)
def test_a_strategy_keeps_its_own_keys_and_is_not_stopped_by_others(tmp_path, strategy, entry, own_keys):
    source = loaded(tmp_path, f"id: demo\nstrategy: {strategy}\nentry: {entry}{EVERY_KEY}")
    assert set(yaml.safe_load(dump_source(source))) == {"id", "title", "strategy", "entry"} | own_keys
    assert loaded(tmp_path, dump_source(source)) == source
