import pytest
from support.reading import parsed

CLEAN = "---\ntitle: Guide\n---\n\nIntro.\n\n## Step one\n\n```sh\n# not a heading\n```\n"


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN,
        CLEAN.replace("one\n", "one ##  \n"),
        CLEAN.replace("## ", "\x1b[1m##\xa0"),
    ],
)
def test_a_page_as_people_save_it_means_the_same(typed):
    assert parsed(typed) == parsed(CLEAN)
    assert [section.anchor for section in parsed(typed).sections] == ["", "step-one"]


@pytest.mark.parametrize("stray", ["s.split('`')", "/[`*]/", "a + b"])
def test_a_component_goes_whatever_backticks_it_holds(stray):
    page = parsed(
        f"# T\n\nexport const C = () => {{\n  const x = {stray};\n}};\n\nKept.\n\n```js\nif (a) {{\n}}\n```\n", "mdx"
    )
    assert page.text == "# T\n\nKept.\n\n```js\nif (a) {\n}\n```\n\n"


def test_toml_front_matter_reads_as_yaml_does():
    toml = CLEAN.replace("---\ntitle: Guide\n---", '+++\ntitle = "Guide"\n+++')
    assert parsed(toml).text == parsed(CLEAN).text
