import pytest
from support.reading import parsed

from anydocs.ingest.html_content import read_html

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


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ("<p>Use &lt;div&gt; and snake_case * 2.</p>", "Use <div> and snake_case * 2."),
        (
            '<div class="language-py"><pre><span>a</span> = 1<br>b = "&lt;i&gt;"</pre></div>',
            '```py\na = 1\nb = "<i>"\n```',
        ),
        ("<table><tr><th>K</th></tr><tr><td><code>v</code></td></tr></table>", "| K |\n|-|\n| `v` |"),
        (
            '<div class="tabbed-set"><div class="tabbed-labels"><label>Mac</label><label>Linux</label></div>'
            '<div class="tabbed-content"><div class="tabbed-block"><p>brew</p></div>'
            '<div class="tabbed-block"><p>apt</p></div></div></div>',
            "[tab: Mac]\n\nbrew\n\n[tab: Linux]\n\napt\n\n[end of tabs]",
        ),
        ('<p><a href="../b">B</a></p><footer>Legal</footer><aside>More</aside>', "[B](https://site.example/b)"),
    ],
)
def test_html_keeps_content_and_drops_the_rest(body, markdown):
    read = read_html(f"<title>T</title><nav>Menu</nav><main><h1>T</h1>{body}</main>", "https://site.example/a/")
    assert parsed(read.markdown).text == f"# T\n\n{markdown}\n\n"


def test_html_cells_and_powers_keep_their_meaning():
    rows = '<tr><th>A</th><th>B</th></tr><tr><td rowspan="2">x|y</td><td>10<sup>3</sup></td></tr><tr><td>z</td></tr>'
    read = read_html(f"<main><h1>T</h1><table>{rows}</table></main>", "https://site.example/")
    assert parsed(read.markdown).text.split("\n")[4:6] == ["| x\\|y | 10^3 |", "| x\\|y | z |"]


def test_toml_front_matter_reads_as_yaml_does():
    toml = CLEAN.replace("---\ntitle: Guide\n---", '+++\ntitle = "Guide"\n+++')
    assert parsed(toml).text == parsed(CLEAN).text
