"""MyST and Hugo's shortcodes."""

import random
import re

import pytest

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.tree import MemoryTree
from anydocs.text.blocks import Kind, to_markdown

F = "```"


def read(text, files=()):
    tree = MemoryTree({name: content.encode() for name, content in dict(files).items()})
    return read_as("markdown", RawFile(text, "page.md", tree=tree, tree_name="docs/page.md"))


def shown(text, files=()):
    return to_markdown(read(text, files).blocks).strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{F}{{warning}}\n:class: red\nIt is *hot*.\n{F}", "**Warning:** It is *hot*."),
        (":::{admonition} Take care\nHot.\n:::", "**Take care:** Hot."),
        (":::{versionadded} 2.0 The lid.\n:::", "**Added in version 2.0:** The lid."),
        (f"{F}{{code-block}} python\n:caption: a.py\n\nx = 1\n{F}", f"{F}python a.py\nx = 1\n{F}"),
        (f"{F}{{code-block}} yaml\n---\ncaption: a.yml\n---\nx: 1\n{F}", f"{F}yaml a.yml\nx: 1\n{F}"),
        (f"{F}{{r}}\n# mean\nx <- 1\n{F}", f"{F}r\n# mean\nx <- 1\n{F}"),
        (":::{figure} a.png\n:alt: A lid\nCaption\n:::", "A lid\n\nCaption"),
        (":::{odd} one\n:k: v\nText\n:::", "**odd:** one (k: v)\n\nText"),
        ("::::{tab-set}\n:::{tab-item} A\nx\n:::\n::::", "[tab: A]\n\nx\n\n[end of tabs]"),
        (f"{F}{{toctree}}\n:hidden:\n\nStart <intro.md>\n{F}", "- [Start](intro)"),
        (":::{list-table}\n:header-rows: 1\n* - a\n  - b\n* - c\n  - d\n:::", "| a | b |\n|-|-|\n| c | d |"),
        ("{py:func}`~a.boil`/{class}`B`, {ref}`the lid <lid>`, {doc}`Use <use>`", "`boil()`/`B`, the lid, [Use](use)"),
        ("`/a/{id}` and `b`", "`/a/{id}` and `b`"),
        ('{{< highlight go "linenos=table" >}}\n# x\n<b>y</b>\n{{< /highlight >}}', f"{F}go\n# x\n<b>y</b>\n{F}"),
        ('{{% alert color="warning" %}}\nHot.\n{{% /alert %}}\nAfter.', "**Warning:** Hot.\n\nAfter."),
        ('{{< tabs >}}{{% tab "A" %}}x{{% /tab %}}{{< /tabs >}}', "[tab: A]\n\nx\n\n[end of tabs]"),
        ('{{< tab name="A" codelang="sh" >}}\n# x\n{{< /tab >}}', f"{F}sh A\n# x\n{F}"),
        ('[Lid]({{< relref "parts/lid.md#top" >}})', "[Lid](parts/lid#top)"),
        ('A {{< tooltip text="pod" id="p" >}} {{< odd x=1 >}}runs{{< /odd >}}.', "A pod runs."),
        ('{{< feature-state state="beta" >}}', "(feature-state: state=beta)"),
        (f"{F}\n{{{{</* note */>}}}}\n{F}", f"{F}\n{{{{< note >}}}}\n{F}"),
    ],
)
def test_markup_is_shown_as_its_site_would(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{F}md\n{{{{< highlight go >}}}}\nx\n{{{{< /highlight >}}}}\n{F}",
        'Write `{{< ref "a.md" >}}`.',
        f"`{F}md\n{F}{{note}}\n(a)=\n{{func}}`x`\n{F}\n`{F}",
        "Hello {{ name }} and {{> partial}}.",
    ],
)
def test_code_that_shows_markup_stays(text):
    assert shown(text) == text


def test_a_label_leads_to_its_heading():
    (heading,) = read("(The_lid)=\n\n## Lid").blocks
    assert (heading.text, heading.aliases) == ("Lid", ("the-lid",))


def test_a_directive_keeps_its_place_in_a_list():
    blocks = read("- One\n\n  :::{note}\n  A\n\n  B\n  :::\n\n  More\n\nEnd").blocks
    assert [(block.text, block.depth) for block in blocks] == [("One", 0), ("A", 1), ("B", 2), ("More", 1), ("End", 0)]


def test_autodoc_knows_the_module_and_stands_under_the_open_section():
    blocks = read(f"### A\n{F}{{currentmodule}} kettle\n{F}\n{F}{{eval-rst}}\n.. autoclass:: Lid\n{F}").blocks
    assert [block.level for block in blocks if block.kind is Kind.HEADING] == [3, 4]
    assert "kettle.Lid" in to_markdown(blocks)


def test_includes_come_from_the_tree():
    files = {"README.md": "no\nSTART\n## Yes\nEND\nno", "a.py": "one\ntwo\nthree"}
    text = ":::{include} ../README.md\n:start-after: 'START'\n:end-before: END\n:::\n"
    text += ":::{literalinclude} ../a.py\n:language: python\n:lines: 2\n:::"
    assert shown(text, files) == f"## Yes\n\n{F}python\ntwo\n{F}"
    assert read(text, files).includes.files == set(files)


@pytest.mark.parametrize("target", ["none.md", "../../etc/passwd", "loop.md"])
def test_an_include_that_cannot_be_had_is_marked_and_counted(target):
    document = read(f":::{{include}} {target}\n:::", {"docs/loop.md": ":::{include} loop.md\n:::"})
    assert to_markdown(document.blocks).strip() == f"[unresolved include: `{target}`]"
    assert len(document.includes.unresolved) == 1


def test_directives_nested_without_end_keep_their_text():
    assert "deepest" in shown(":::{note}\n" * 500 + "deepest")


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost(seed):
    rng = random.Random(seed)
    numbers = iter(range(10**6))
    leaves = [
        "W {term}`W` {func}`W`",
        "## W",
        "- W\n- W",
        "```{code-block} c\n:caption: W\nW\n```",
        "```{eval-rst}\n.. note:: W\n```",
        "```{odd} W\n:key: W\nW\n```",
        "{{< highlight c >}}\nW\n{{< /highlight >}}",
        '{{< figure caption="W" >}} {{< param W >}}',
        "{{% note %}}W{{% /note %}} W",
        '{{< tabs >}}\n{{< tab "W" >}}\nW\n{{< /tab >}}\n{{< /tabs >}}',
    ]
    holders = ["{note} W", "{admonition} W", "{tab-item} W", "{dropdown} W", "{py:function} W()", "{odd} W", "{grid}"]

    def piece(depth):
        if not depth or rng.random() < 0.4:
            return rng.choice(leaves)
        fence = ":" * (depth + 2)
        return f"{fence}{rng.choice(holders)}\n{piece(depth - 1)}\n\n{piece(depth - 1)}\n{fence}"

    text = re.sub("W", lambda _: f"word{next(numbers)}", "\n\n".join(piece(3) for _ in range(5)))
    result = shown(text)
    assert set(re.findall(r"word\d+", result)) == set(re.findall(r"word\d+", text))
    assert not re.search(r":::|\{\{", result)
