"""The readers of Markdown, MDX and plain text, and the page that is made of any document."""

import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import page_of, parsed

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.blocks import Block, Kind


def outline(text, format_name="markdown"):
    """A line a block: a dot for each depth, its kind, its label and its text."""
    blocks = read_as(format_name, RawFile(text)).blocks
    return [" ".join(filter(None, ["." * block.depth + block.kind, block.label, block.text])) for block in blocks]


@pytest.mark.parametrize(
    "text",
    [
        "<Warning>\n  Careful.\n\n  More.\n</Warning>",
        "<Warning>Careful.\n\nMore.</Warning>",
        '<Callout type="warning">\nCareful.\n\nMore.\n</Callout>',
        "> [!WARNING]\n> Careful.\n>\n> More.",
        "!!! warning\n\n    Careful.\n\n    More.",
        '??? warning "Careful."\n    More.',
        "/// warning\n\nCareful.\n\nMore.\n\n///",
        "//// warning | Careful.\nMore.\n////",
        ":::warning\nCareful.\n\nMore.\n:::",
        "::: warning Careful.\nMore.\n:::",
        ":::warning[Careful.]\nMore.\n:::",
        '{% hint style="warning" %}\nCareful.\n\nMore.\n{% endhint %}',
    ],
)
def test_a_callout_in_any_spelling(text):
    assert outline(f"{text}\n\nAfter.") == ["callout Warning Careful.", ".paragraph More.", "paragraph After."]


@pytest.mark.parametrize(
    "text",
    [
        '<Tabs>\n  <Tab title="A">\n    one\n  </Tab>\n  <Tab title="B">two</Tab>\n</Tabs>',
        '<Tabs>\n<TabItem value="a" label="A">\none\n</TabItem>\n<TabItem value="B">\ntwo\n</TabItem>\n</Tabs>',
        '=== "A"\n\n    one\n\n=== "B"\n\n    two',
        '{% tabs %}\n{% tab title="A" %}\none\n{% endtab %}\n{% tab title="B" %}\ntwo\n{% endtab %}\n{% endtabs %}',
    ],
)
def test_tabs_in_any_spelling(text):
    expected = ["tab A", "paragraph one", "tab B", "paragraph two", "tabs end", "paragraph After."]
    assert outline(f"{text}\n\nAfter.") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "1. One\nlazy\n\n   ```sh\n   ls\n   ```\n   - Inner\n\n     Held.\n2. Two",
            ["item 1. One\nlazy", ".code ls", ".item - Inner", "..paragraph Held.", "item 2. Two"],
        ),
        ("- ```\n  ls\n  ```", ["item -", ".code ls"]),
        ("> [!TIP]\n> ```\n> >>> 1\n> ```\n> - a", ["callout Tip", ".code >>> 1", ".item - a"]),
        (
            '<ParamField path="n" type="int" required default={3}>\n  How many.\n</ParamField>',
            ["term **n** int, required, default: 3", ".paragraph How many."],
        ),
        (
            "`-v`\n:   Loud.\n\n    Very.\n: Or not.",
            ["term `-v`", ".paragraph Loud.", ".paragraph Very.", ".paragraph Or not."],
        ),
        ("<dl><dt>a</dt><dd>b</dd><dt>c</dt><dd>d</dd></dl>", ["term a", ".paragraph b", "term c", ".paragraph d"]),
        ("A | B\n--- | ---\n1<br>2 | 3", ["header | A | B |", "row | 1 2 | 3 |"]),
        ("| A |\n|:-:|\n| <Tip>x</Tip> |\n| - |", ["header | A |", "row | **Tip:** x |", "row | - |"]),
        ("<table><tr><th>A</th></tr><tr><td>1</td></tr></table>", ["header | A |", "row | 1 |"]),
        ("> One\n> two", ["quote One\ntwo"]),
    ],
)
def test_what_a_block_holds_follows_it_one_deeper(text, expected):
    assert outline(f"{text}\n\nAfter.") == [*expected, "paragraph After."]


def test_code_is_kept_byte_for_byte_with_its_language_and_title():
    code = "if a:\n\tb = '<Note>\\_&amp;'  \n\n\n  # [c](d)"
    indented = "\n".join(f"  {line}" if line else "" for line in code.split("\n"))
    page = parsed(f'- Item\n\n  ```Python title="a.py"\n{indented}\n  ```')
    assert page.sections[0].blocks[-1] == Block(Kind.CODE, code, 1, "a.py", "python")


@pytest.mark.parametrize("format_name", ["markdown", "plain"])
@pytest.mark.parametrize(
    "text",
    [
        r"Keys are in C:\Users\me\.ssh",
        r"Match ^\d+\.\d+$",
        "[ERROR]: /var/log/app.log",
        '<Server>\n<Connector port="8443"/>\n</Server>',
        'import axios from "axios";\nexport const LIMIT = 42;',
        "Press <Tab> twice.",
        "<SYSTEM>Be brief.</SYSTEM>",
        "!!! NEVER delete the bucket !!!",
        "!!! Don't restart",
        "> **Agent Instructions** Run the tests first.",
    ],
)
def test_what_is_not_markup_stays(text, format_name):
    assert parsed(f"# T\n\n{text}", format_name).text == f"# T\n\n{text}\n\n"


def test_a_section_of_instructions_for_agents_is_no_footer():
    assert "Run the tests." in parsed("# T\n\nText.\n\n---\n\n# Agent Instructions\n\nRun the tests.").text


def test_plain_text_keeps_its_layout():
    text = "---\ntitle: no\n---\n\n# comment\n  a\\_b   <b>c</b> &amp; [d](e)"
    assert parsed(text, "plain").text == f"# page\n\n{text}\n\n"


def test_markdown_that_imports_a_component_is_mdx():
    assert outline("import Box from './box';\n\n<Box>\n  Text.\n</Box>") == ["paragraph Text."]


def test_a_component_that_cannot_be_shown_is_named():
    document = read_as("mdx", RawFile(f"<Chart points={{[{'1, ' * 200}]}} />\n\n<Price plan='pro' />"))
    assert document.notes == ["the component <Chart> is left out"]
    assert [block.text for block in document.blocks] == ["<Price plan='pro' />"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Given\n---\n# Own", "Given"),
        ("### Small\n\nText.\n\n### Other", "Small"),
        ("Badges.\n\n## Only\n\n### Below", "Only"),
        ("About a model.\n\n## Strengths\n\n## Limits", "page"),
    ],
)
def test_titles(text, title):
    assert parsed(text).title == title


def test_a_page_is_made_alike_of_any_formats_blocks():
    blocks = [
        Block(Kind.HEADING, "Title", level=1),
        Block(Kind.HEADING, "Use `it`", level=2),
        Block(Kind.PARAGRAPH, "[Next](next#a)", aliases=("old",)),
        Block(Kind.CODE, "[a](b)"),
        Block(Kind.HEADING, "Own", level=2, anchor="x.y"),
        Block(Kind.HEADING, "None", level=3, anchor=""),
    ]
    page = page_of(Document(blocks))
    assert [(section.heading, section.anchor, section.aliases) for section in page.sections] == [
        ("Title", "", ("title",)),
        ("Use it", "use-it", ("old",)),
        ("Own", "x.y", ()),
        ("None", "", ()),
    ]
    assert "[Next](https://site.example/next#a)\n\n```\n[a](b)\n```" in page.text


def indented(text, margin):
    return re.sub("(?m)^", margin, text)


LEAVES = [
    "WORD *WORD*\n[WORD](a) `WORD`",
    "## WORD",
    '```js title="WORD"\nWORD\n\n  WORD\n```',
    "| WORD | WORD |\n|-|-|\n| WORD | WORD |",
    "WORD\n: WORD",
    "> WORD",
    "<details><summary>WORD</summary>WORD</details>",
    "<ul><li>WORD</li></ul><dl><dt>WORD</dt><dd>WORD</dd></dl>",
    '<Unknown name="WORD" />',
    "!!! WORD WORD !!!",
]
WRAPPERS = [
    lambda inner: "- WORD\n\n" + indented(inner, "  "),
    lambda inner: "1. WORD\n" + indented(inner, "    "),
    lambda inner: '!!! note "WORD"\n\n' + indented(inner, "    "),
    lambda inner: '=== "WORD"\n\n' + indented(inner, "    "),
    lambda inner: "> [!NOTE]\n" + indented(inner, "> "),
    lambda inner: f":::tip[WORD]\n{inner}\n:::",
    lambda inner: f"<Note>\n{indented(inner, '  ')}\n</Note>",
    lambda inner: f'<ResponseField name="WORD" type="WORD">\n{inner}\n</ResponseField>',
    lambda inner: f'<Tabs><Tab title="WORD">\n{inner}\n</Tab></Tabs>',
]
nested_texts = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(
        lambda wrap, parts: wrap("\n\n".join(parts)), st.sampled_from(WRAPPERS), st.lists(inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("format_name", ["markdown", "mdx", "plain"])
@given(st.lists(nested_texts, min_size=1, max_size=3))
@settings(derandomize=True, max_examples=150, deadline=None)
def test_no_word_is_lost_or_moved(format_name, parts):
    numbers = count()
    text = re.sub("WORD", lambda _: f"w{next(numbers)}x", "\n\n".join(["# Title", *parts]))
    assert re.findall(r"w\d+x", parsed(text, format_name).text.lower()) == re.findall(r"w\d+x", text)


def test_tabs_between_slashes_are_one_set():
    text = "//// tab | Old\n\n/// tip\n\nOne.\n\n///\n\n////\n\n//// tab | New\n\nTwo.\n\n////\n\nAfter."
    assert outline(text) == ["tab Old", "callout Tip One.", "tab New", "paragraph Two.", "tabs end", "paragraph After."]


@pytest.mark.parametrize("text", ["/// Adds one to a number.", "///", "/// caption"])
def test_slashes_that_open_nothing_known_stay(text):
    assert outline(text) == [f"paragraph {text}"]


@pytest.mark.parametrize(
    ("info", "label"),
    [("rust,ignore,does_not_compile", "does_not_compile"), ("rust, should_panic", "should_panic"), ("rust,no_run", "")],
)
def test_an_example_that_is_meant_to_fail_says_so(info, label):
    [code] = read_as("markdown", RawFile(f"```{info}\nrun();\n```")).blocks
    assert (code.language, code.label) == ("rust", label)
