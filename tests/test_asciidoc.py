import random
import re

import pytest
from support.reading import page_of, parsed

from anydocs.errors import IngestError
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.text.blocks import Kind, to_markdown


def read(text, name="guide.adoc"):
    return read_as("asciidoc", RawFile(text, name))


def shown(text, name="guide.adoc"):
    return to_markdown(read(text, name).blocks).strip()


POOLS = """\
[[pool]]
= [[pool-top]]Pools

[[pool-drain]]
== Draining

[NOTE]
====
A drain cannot be undone.
====

[[limit]]
It gives up after ninety seconds. See <<pool-drain>>.

[tabs]
======
Java::
+
[source,java]
----
pool.drain(); // <1>
----
<1> Blocks.

Kotlin::
+
[source,kotlin]
----
pool.drain()
----
======
"""


def test_blocks_are_not_headings_and_anchors_hold():
    page = parsed(POOLS, "asciidoc")
    intro, draining = page.sections
    assert (page.title, set(intro.aliases)) == ("Pools", {"pool", "pool-top"})
    assert (draining.anchor, draining.aliases) == ("pool-drain", ("limit",))
    assert draining.text == (
        "## Draining\n\n**Note:** A drain cannot be undone.\n\n"
        "It gives up after ninety seconds. See [Draining](#pool-drain).\n\n"
        "[tab: Java]\n\n```java\npool.drain(); // <1>\n```\n\n<1> Blocks.\n\n"
        "[tab: Kotlin]\n\n```kotlin\npool.drain()\n```\n\n[end of tabs]\n\n"
    )


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("* a\n** b\nmore\n* c", "- a\n  - b\nmore\n- c"),
        ("[start=3]\n. a\n.. b\n. c\n\nText.\n\n. d", "3. a\n  1. b\n4. c\n\nText.\n\n1. d"),
        (". a\n+\n----\nx\n----\n. b", "1. a\n\n```\nx\n```\n\n2. b"),
        ("size:: How many.\nname::\n\n  What it is called.", "size\nHow many.\n\nname\nWhat it is called."),
        ("Use std::vector here.", "Use std::vector here."),
        ("TIP: Rest.", "**Tip:** Rest."),
        ("[WARNING]\n.Hot\n====\nIt burns.\n====", "**Warning:** Hot\n\nIt burns."),
        (".pool.py\n[source,python]\n----\n== {x}\n:a: b\n// c\n----", "```python pool.py\n== {x}\n:a: b\n// c\n```"),
        (":v: 2\n\n[source,sh,subs=+attributes]\n----\nget {v}\n----", "```sh\nget 2\n```"),
        ("```js\nlet a\n```\n\n  $ run\n  # it", "```js\nlet a\n```\n\n```\n$ run\n# it\n```"),
        ("[quote,Ann,Notes]\n____\nLess.\n____", "> Less.\n\n> — Ann, Notes"),
        ("====\n== Not one\n\n# nor this\n====", "== Not one\n\n\\# nor this"),
        ("Guide\n=====\n\nSteps\n-----\n\n:a: b\n\n{a}", "# Guide\n\n## Steps\n\nb"),
        ("a\n// hidden\nb\n\n////\nhidden\n////", "a\nb"),
        (":a: one \\\n two\n:b: {a}!\n\n{b} {unknown} \\{a} `+{a}+` {cpp}", "one two! {unknown} {a} `{a}` C++"),
        ("*bold* `a*b*c` 2 * 3 * 4, C++ and C++, +*x*+", "**bold** `a*b*c` 2 * 3 * 4, C++ and C++, *x*"),
        (":u: https://a.example\n\n{u}/b[B, too^]", "[B, too](https://a.example/b)"),
        ("link:++https://a.example/a_b++[B,window=_blank]", "[B](https://a.example/a_b)"),
        ("xref:b.adoc#c[`C`] <<b#c,D>> `<<e,F>>`", "[`C`](b#c) [D](b#c) [`F`](#e)"),
        ("== Set up\n\n<<Set up>>", "## Set up\n\n[Set up](#_set_up)"),
        ("kbd:[Esc] menu:File[Save] image:step_1.png[]footnote:[Or not.]", "`Esc` File > Save step 1 (Or not.)"),
        ("ticket:a.B[] and\n\nchart::sales.csv[bar]", "ticket:a.B[] and\n\nchart::sales.csv[bar]"),
        ("|===\n|A |B\n\n|1\n|2 \\| 3\n|===", "| A | B |\n|-|-|\n| 1 | 2 \\| 3 |"),
        ("[cols=2]\n|===\n.2+|a\n|b\n|c\n2+|d\n|===", "| a | b |\n| a | c |\n| d |  |"),
        ('[cols="1,2a"]\n|===\n|a\n|* b\n\n----\nc\n----\n|===', "| a | - b `c` |"),
        ('[%header]\n,===\nA,B\n"1, 2",3\n,===', "| A | B |\n|-|-|\n| 1, 2 | 3 |"),
        (":a:\n\nifdef::a[]\nyes\nendif::[]\nifndef::a[no]\nifdef::backend-pdf[no]", "yes"),
        (":n: 10\n\nifeval::[{n} > 9]\nyes\nendif::[]\nifeval::[{n} < 9]\nno\nendif::[]", "yes"),
        ("ifndef::a[:a: default]\nifdef::b[:a: other]\n\n{a}", "default"),
        ("ifdef::cloud[]\n\nPay.\n\nendif::[]", "ifdef::cloud[]\n\nPay.\n\nendif::[]"),
    ],
)
def test_markup_reads_as_its_author_meant(text, markdown):
    assert shown(text) == markdown


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("= Top\n\n== Use a.b & `c`!\n\n== Use a.b & c", ["", "_use_a_b_c", "_use_a_b_c_2"]),
        (":idprefix:\n:idseparator: -\n\n== What's new?", ["whats-new"]),
        ("[#one.role]\n== A\n\n== B [[two]]\n\n[id=three]\n== C", ["one", "two", "three"]),
        (":sectids!:\n\n== A", [""]),
    ],
)
def test_headings_have_asciidoctors_ids(text, ids):
    assert [block.anchor for block in read(text).blocks] == ids


@pytest.mark.parametrize(
    ("target", "link"),
    [("web/b.adoc#c", "b#c"), ("index.adoc", "../index"), ("./b.adoc", "b"), ("api:b.adoc", "../../../api/pages/b")],
)
def test_antora_names_a_page_from_its_module(target, link):
    assert shown(f"xref:{target}[B]", "docs/modules/ROOT/pages/web/a.adoc").replace("./b", "b") == f"[B]({link})"


def test_what_is_left_out_is_marked_and_noted():
    document = read(":dir: ex\n:a!:\n\n----\ninclude::{dir}/a.py[tag=x]\n\\include::b[]\n----\nifdef::a[Gone.]")
    assert [block.text for block in document.blocks] == ["[unresolved include: `ex/a.py`]\ninclude::b[]"]
    assert document.notes == ["lines left out because their condition does not hold: 1"]
    assert len(document.includes.unresolved) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (":a: xx\n" + ":a: {a}{a}\n" * 40, "with its attributes filled in"),
        ("\n".join("=" * length for length in range(4, 60)), "nested deeper"),
    ],
    ids=["attributes", "nesting"],
)
def test_a_file_past_a_limit_is_refused(text, cause):
    with pytest.raises(IngestError, match=cause):
        read(text)


# Each @ becomes a word of its own.
PIECES = [
    *("@ @", "== @", "* @", "** @", ". @", "<1> @", "@:: @", "@::", "NOTE: @", ".@", "  @", "> @", "+", "", "", ""),
    *("----", "....", "====", "======", "****", "____", "--", "++++", "```", "|===", ",===", "'''"),
    *("[tabs]", "[NOTE]", "[source,java]", "[quote]", "[discrete]", '[cols="1,a"]', "[[id]]"),
    *("|@ |@", "2+|@", ".2+|@ a|@", "*@* _@_ `@` +@+", "`@", "<<id,@>>", "<<@>>", "xref:a.adoc[@]", "{@}"),
    *("https://a.example[@, @]", "@ footnote:[@]", "image::a.png[@]", "@::@[@]", "include::@[]"),
    *("ifdef::cloud[]", "endif::[]", "ifndef::cloud[@]"),
]


@pytest.mark.parametrize("seed", range(5))
def test_no_word_is_lost_and_no_heading_is_made_up(seed):
    chance = random.Random(seed)
    for _ in range(300):
        template = "\n".join(chance.choices(PIECES, k=chance.randint(1, 25)))
        text = re.sub("@", lambda found: f"word{found.start()}x", template)
        blocks = read(text).blocks
        assert set(re.findall(r"word\d+x", to_markdown(blocks))) == set(re.findall(r"word\d+x", text)), text
        assert "\0" not in to_markdown(blocks), text
        assert all(f"== {block.text}" in text for block in blocks if block.kind is Kind.HEADING), text


def test_angle_brackets_in_a_heading_are_text():
    page = page_of(read("= The <beans> file\n\n== <http>\n\nOne.\n\n== Children of <http> and `<a>`\n\nTwo."))
    assert [section.heading for section in page.sections] == [
        "The <beans> file",
        "<http>",
        "Children of <http> and <a>",
    ]
    assert "\n## <http>\n" in page.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("javadoc:a.Pool[]", "`a.Pool`"),
        ("`javadoc:a.Pool#size()[]`", "`a.Pool#size()`"),
        ("javadoc:a.Pooled[format=annotation]", "`a.Pooled`"),
        ("javadoc:a.Pool[the pool]", "the pool"),
    ],
)
def test_a_javadoc_link_shows_its_label_or_its_name(text, expected):
    assert shown(f"See {text}.") == f"See {expected}."
