import pytest

from anydocs.catalog.spec import dump_source, load_source, load_sources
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
        (CLEAN + "delimiter: '^==='", "needs a group"),
        (CLEAN + "title: Again", "'title' is given twice"),
        (CLEAN + "headers: {X-Key: plain}", "must name a variable"),
        (CLEAN.replace("id: demo", "id: ../x"), "lower-case letters"),
        (CLEAN.replace("https://", "https://me:pw@"), "must not hold credentials"),
        (CLEAN.replace("https://", "file://"), "needs an http or https URL"),
        ("id: demo\nstrategy: folder", "`entry` is missing"),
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
