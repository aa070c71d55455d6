"""The HTML reader: what it keeps, what it leaves out, and where it leads."""

import random
import re

import pytest
from support.product import cli, cli_json, write_files
from support.reading import page_of, parsed
from support.site import Response

from anydocs.errors import IngestError
from anydocs.ingest.content import decode
from anydocs.ingest.formats.html import inline_fragment, read_fragment
from anydocs.ingest.formats.html.page import read_html
from anydocs.text.blocks import Kind, to_markdown

URL = "https://site.example/a/"
PROSE = "<p>" + "A long first answer. " * 40 + "</p>"


def html(body, title="T"):
    return f"<!doctype html><title>{title} | Site</title><nav>Menu</nav><main><h1>{title}</h1>{body}</main>"


def blocks(body):
    return read_html(html(body), URL).document.blocks[1:]


def markdown(body):
    return to_markdown(blocks(body)).strip()


def refresh(target):
    return f'<html><noscript><meta http-equiv="refresh" content="1; url={target}"></noscript>Redirecting</html>'


def added(where):
    result = cli("add", where, "--id", "d", "--no-vectors")
    assert result.exit_code == 0, result.output
    return sorted(page["path"] for page in cli_json("pages", "d")["pages"])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>Use &lt;div&gt; and snake_case * 2.</p>", "Use <div> and snake_case * 2."),
        ('<p><a href="../b"><code>B</code></a><b> bold </b>x<br>y</p>', "[`B`](https://site.example/b) **bold** x\ny"),
        ("<p><code>a`b</code> <code><b>c</b></code></p>", "`` a`b `` `c`"),
        ("<p>con&shy;fig<wbr>ur&#8203;a\u2060tion</p>", "configuration"),
        ("<p>10<sup>3</sup>, 2<sup>n+1</sup>, x<sub>i</sub>, 2<sup>nd</sup></p>", "10^3, 2^(n+1), x_i, 2nd"),
        ("<math><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>4</mn></mrow></mfrac></math>", "1/(n+4)"),
        (
            '<span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">2^n</annotation></math>'
            '<span aria-hidden="true">2n</span></span>',
            "$2^n$",
        ),
        ('<script type="math/tex">a_1</script><script>track()</script>', "$a_1$"),
        ('<div class="language-py"><pre><i>a</i> = 1<br>b = "&lt;i&gt;"</pre></div>', '```py\na = 1\nb = "<i>"\n```'),
        ("<pre><div>a</div><div></div><div><div>  b</div></div></pre>", "```\na\n\n  b\n```"),
        ('<pre><span class="line">a</span><span class="line">b</span><button>Copy</button></pre>', "```\na\nb\n```"),
        ('<code><span class="line">a</span>\n<span class="line">b</span></code>', "```\na\nb\n```"),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\nb</pre></table>', "```\na\nb\n```"),
        ("<table><tr><th>K<tr><td><code>v</code><pre>a\nb</pre></table>", "| K |\n|-|\n| `v` `a` `b` |"),
        (
            '<table><tr><td rowspan="2" colspan="2">x|y<td>1<td rowspan="2">z<tr><td>2</table>',
            "| x\\|y | x\\|y | 1 | z |\n| x\\|y | x\\|y | 2 | z |",
        ),
        (
            '<table><tr><td><img alt="Yes"><td><svg aria-label="No"></svg><td><svg><title>Soon</title></svg>'
            '<td><svg aria-hidden="true"></svg><span class="sr-only">Partly</span><td><i class="fa fa-check"></i>'
            "</table>",
            "| Yes | No | Soon | Partly | ✓ |",
        ),
        (
            '<div class="tabbed-set"><div><label>Mac</label><label>Linux</label></div><div class="tabbed-content">'
            '<div class="tabbed-block"><p>brew</p></div><div class="tabbed-block"><p>apt</p></div></div></div>',
            "[tab: Mac]\n\nbrew\n\n[tab: Linux]\n\napt\n\n[end of tabs]",
        ),
        (
            '<div><div role="tablist"><button role="tab">npm</button><button role="tab" aria-selected="true">yarn'
            '</button></div><div role="tabpanel">add</div></div>',
            "npm\n\n[tab: yarn]\n\nadd\n\n[end of tabs]",
        ),
        ('<ol start="3"><li>a<ul><li>b</ul><li><p>c<p>d</ol>', "3. a\n  - b\n4. c\n\nd"),
    ],
)
def test_text_keeps_its_facts(body, expected):
    assert markdown(body) == expected


def test_blocks_have_their_kinds_and_depths():
    found = blocks(
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Stop.</p><pre>rm</pre></div>'
        "<dl><dt>--force</dt><dd><p>Overwrite.</p></dd></dl><blockquote>Said.</blockquote>"
    )
    assert [(block.kind, block.label, block.text, block.depth) for block in found] == [
        (Kind.CALLOUT, "Warning", "Stop.", 0),
        (Kind.CODE, "", "rm", 1),
        (Kind.TERM, "", "--force", 0),
        (Kind.PARAGRAPH, "", "Overwrite.", 1),
        (Kind.QUOTE, "", "Said.", 0),
    ]


def test_headings_keep_their_words_and_ids():
    body = (
        '<section id="one"><span id="old"></span><h2>List&lt;T&gt; and __init__<a class="headerlink" href="#one">¶</a>'
        '</h2><p>x</p></section><h2>Bare</h2><dl><dt class="sig" id="kettle.boil">boil(n)</dt><dd>Heats.</dd></dl>'
    )
    sections = parsed(html(body), "html").sections[1:]
    assert [(section.heading, section.anchor, section.aliases) for section in sections] == [
        ("List<T> and __init__", "one", ("old",)),
        ("Bare", "", ()),
        ("kettle.boil", "kettle.boil", ()),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "<article><h2>Two</h2><p>walrus</p></article>",
        "<aside><p>Never rotate walrus keys.</p></aside>",
        '<aside>See <a href="b">walrus</a>.</aside>',
        '<section class="api-pagination"><h2>Pages</h2><a href="b">walrus</a></section>',
        '<div class="sidebar"><p>The <a href="b">panel</a> shows a walrus.</p></div>',
        '<table><tr><td class="lang">walrus</td><td class="toc">x</td></tr></table>',
        '<header><h2><a href="b">walrus</a></h2></header>',
        "<blockquote>Said.<footer>walrus</footer></blockquote>",
        '<button aria-expanded="false">walrus</button><div hidden>An answer.</div>',
        "<table>walrus<tr><td>x</td></tr></table>",
    ],
)
@pytest.mark.parametrize("frame", ["<main>{}</main>", "<div>{}</div>"])
def test_no_rule_for_chrome_takes_content(body, frame):
    page = read_html(frame.format(f"<article><h1>T</h1>{PROSE}</article>{body}"), URL)
    assert "walrus" in to_markdown(page.document.blocks)


@pytest.mark.parametrize(
    "chrome",
    [
        '<nav><p>On this page</p><a href="#a">A</a></nav>',
        '<ul class="wy-breadcrumbs"><li><a href="/">Docs</a><li>Here</ul>',
        '<aside><h3>Related</h3><a href="b">B</a></aside>',
        "<footer>Legal</footer><button>Ask</button><noscript>Enable JavaScript</noscript>",
    ],
)
def test_navigation_is_left_out(chrome):
    assert markdown(f"<p>Text.</p>{chrome}") == "Text."


def test_streamed_content_takes_its_place():
    shell = html('<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>Last.</p>')
    parts = '<div hidden id="S:0"><p>First.</p><template id="P:1"></template></div><div hidden id="S:1">Next.</div>'
    page = read_html(f'{shell}{parts}<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>', URL)
    assert page_of(page.document).text == "# T\n\nFirst.\n\nNext.\n\nLast.\n\n"


def test_a_fragment_is_all_content():
    assert [block.text for block in read_fragment("<nav>a</nav><li>b")] == ["a", "b"]
    assert inline_fragment('<p>a</p><a href="b">c</a>', URL) == f"a [c]({URL}b)"


def test_deep_nesting_is_read_or_refused_but_never_cut():
    assert markdown("<div><font>" * 900 + "deep") == "deep"
    with pytest.raises(IngestError, match="nests too deeply"):
        markdown("<div>" * 5000 + "deep")


WRAPPERS = [
    *(f"<{tag}>{{}}</{tag}>" for tag in "p div b em code pre h2 h3 li blockquote aside article section sup dd".split()),
    '<a href="b">{}</a>',
    "<ul><li>{}</li><li>{}</li></ul>",
    "<dl><dt>{}</dt><dd>{}</dd></dl>",
    "<details><summary>{}</summary>{}</details>",
    '<table><caption>{}</caption><tr><th>{}</th></tr><tr><td rowspan="2">{}</td><td>{}</td></tr></table>',
    '<div class="admonition tip"><p class="admonition-title">{}</p>{}</div>',
    '<div class="tab-set"><label>{}</label><div class="tab-content">{}</div></div>',
    "<b>{}",
    "{}<br>{}</div>",
]


@pytest.mark.parametrize("seed", range(10))
def test_no_word_is_lost(seed):
    chance = random.Random(seed)

    def content(depth):
        if depth == 0 or chance.random() < 0.2:
            return f" w{chance.getrandbits(40)}x. "
        return re.sub(
            "{}", lambda _: content(depth - 1) + content(depth - 2 if depth > 1 else 0), chance.choice(WRAPPERS)
        )

    for _ in range(40):
        body = content(4)
        lost = set(re.findall(r"w\d+x", body)) - set(re.findall(r"w\d+x", to_markdown(read_fragment(body))))
        assert not lost, body


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("iso-8859-1", "cp1252", "€5"), ("gb2312", "gbk", "镕"), ("Shift_JIS", "cp932", "①"), ("euc-kr", "cp949", "똠")],
)
def test_a_charset_means_what_it_does_to_a_browser(label, codec, text):
    page = f'<meta charset="{label}">{text}'
    assert decode(page.encode(codec), html=True) == page
    assert decode(text.encode(codec), label) == text
    assert decode(page.encode()) == page  # only HTML declares its own


def test_a_file_that_does_not_decode_is_named(tmp_path):
    write_files(tmp_path, {"clean.md": "# Clean\n\nThe sign \ufffd."})
    (tmp_path / "stray.md").write_bytes("# T\n\nCafé ".encode() + b"it\x92s")
    said = cli("add", tmp_path, "--id", "d", "--no-vectors").output
    assert "stray: 1 of its characters could not be decoded" in said and "clean:" not in said
    assert "Café" in cli("read", "d/stray").output


def test_an_entry_that_redirects_by_a_meta_tag_is_followed(serve):
    home = html('<p>Start at <a href="retries/">retries</a>.</p>', "Home")
    site = serve({"/latest/": refresh("../2.1/"), "/2.1/": home, "/2.1/retries/": html("<p>Five times.</p>")})
    assert added(f"{site.url}/latest/") == ["index", "retries"]


def test_a_listed_page_that_redirects_by_a_meta_tag_is_followed(serve):
    listing = "# Site\n\n- [Old](old/)\n- [Loop](a/)\n"
    routes = {"/llms.txt": listing, "/old/": refresh("/new/"), "/new/": html(PROSE)}
    site = serve(routes | {"/a/": refresh("/b/"), "/b/": refresh("/a/")})
    assert added(f"{site.url}/llms.txt") == ["new"]


def test_pages_behind_frames_are_read(serve):
    frames = '<html><frameset><frame src="list.html"></frameset></html>'
    site = serve({"/": frames, "/list.html": html('<a href="Pool.html">Pool</a>'), "/Pool.html": html(PROSE, "Pool")})
    assert added(f"{site.url}/") == ["Pool.html", "list.html"]


def test_a_docsify_site_is_read_from_its_markdown(serve):
    files = {
        "/README.md": "# Kettle\n\nA job runner.",
        "/_sidebar.md": "- [Home](/)\n- [Guide](guide/)",
        "/guide/README.md": "# Guide\n\nSee [retries](guide/retries?id=top).",
        "/guide/retries.md": "# Retries\n\nFive times.",
    }
    site = serve(
        files | {"/": Response('<html><div id="app"></div><script>window.$docsify={loadSidebar:true}</script>')}
    )
    assert added(f"{site.url}/") == ["README", "guide/README", "guide/retries"]
    assert f"{site.url}/#/guide/retries" in cli("read", "d/guide/retries").output
