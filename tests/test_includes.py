"""Other files' text in Markdown and MDX pages."""

import random

import pytest

from anydocs.ingest import limits
from anydocs.ingest.formats import format_of, read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.tree import MemoryTree
from anydocs.text.blocks import Kind

LINES = "one\ntwo\nthree\nfour\n"
BOOK = {"book.toml": ""}
MKDOCS = {"mkdocs.yml": "site_name: Kettle"}


def read(text, files=None, name="docs/page.md"):
    files = {"code/a.py": LINES, name: text, **(files or {})}
    tree = MemoryTree({path: content.encode() for path, content in files.items()})
    return read_as(format_of(name), RawFile(text, name, tree=tree, tree_name=name))


def texts(document, kind=None):
    return [block.text for block in document.blocks if kind in (None, block.kind)]


def fence(text, language="python"):
    return f"```{language}\n{text}\n```\n"


@pytest.mark.parametrize(
    ("page", "code"),
    [
        (fence('--8<-- "code/a.py"'), "one two three four"),
        (fence('--8<-- "code/a.py:3"'), "three four"),
        (fence("-8<- 'code/a.py::2'"), "one two"),
        (fence('--8<-- "code/a.py:1:1,3:-2"'), "one three"),
        (fence("--8<--\ncode/a.py:4\n; code/b.py\ncode/a.py::1\n--8<--"), "four one"),
        (fence("{!../code/a.py!}"), "one two three four"),
        (fence("{!> ../code/a.py [ln:2-3]!}"), "two three"),
        (fence("{!code/a.py!lines=1 3-4}"), "one three four"),
        ("{* ../code/a.py hl[2] *}", "one two three four"),
        ("{* ../code/a.py ln[1:2,4] hl[2] *}", "one two # ... four"),
        (fence("{{#include ../code/a.py:2}}"), "two"),
        (fence("{{#include ../code/a.py::2}}"), "one two"),
        (fence("{{#rustdoc_include ../code/a.py:3:}}"), "three four"),
        ("{{#playground ../code/a.py:2:3 editable}}", "two three"),
        ("<<< @/code/a.py{2} [Pool]", "one two three four"),
    ],
)
def test_code_is_included(page, code):
    document = read(page)
    assert [text.replace("\n", " ") for text in texts(document, Kind.CODE)] == [code]
    assert document.includes.files == {"code/a.py"}
    assert not document.includes.partials
    assert not document.includes.unresolved


@pytest.mark.parametrize(
    ("page", "start", "end"),
    [
        (fence('--8<-- "code/a.py:pool"'), "# --8<-- [start:{}]", "# --8<-- [end:{}]"),
        (fence("{{#include ../code/a.py:pool}}"), "// ANCHOR: {}", "// ANCHOR_END: {}"),
        ("<<< ../code/a.py#pool", "// #region {}", "// #endregion {}"),
        ("<<< ../code/a.py#pool{1}", "# region {}", "# endregion"),
    ],
)
def test_a_region_comes_without_markers(page, start, end):
    lines = ["a", start.format("pool"), "b", start.format("pool2"), "c", end.format("pool2"), "d", end.format("pool")]
    assert texts(read(page, {"code/a.py": "\n".join([*lines, "e"])})) == ["b\nc\nd"]


@pytest.mark.parametrize(
    "directive",
    [
        '--8<-- "parts/a.md"',
        "{!parts/a.md!}",
        '{%\n  include-markdown "../parts/a.md"\n%}',
        "{{#include ../parts/a.md}}",
        "<!--@include: ../parts/a.md-->",
    ],
)
def test_markdown_is_included_with_its_own_includes(directive):
    document = read(
        directive, {"parts/a.md": "\ufeff---\r\ntitle: A\r\n---\r\n## Part\r\n\r\n{* ../code/a.py ln[2] *}"}
    )
    assert [(block.kind, block.text) for block in document.blocks] == [(Kind.HEADING, "Part"), (Kind.CODE, "two")]
    assert document.includes.partials == {"parts/a.md"}


def test_snippets_start_from_the_base_path():
    settings = "x: !ENV [A, b]\nmarkdown_extensions:\n- toc\n- pymdownx.snippets:\n    base_path: [none, parts]"
    files = {"mkdocs.yml": settings, "parts/a.md": "Right", "a.md": "Wrong"}
    assert texts(read('--8<-- "a.md"', files)) == ["Right"]


def test_include_markdown_cuts_and_moves_the_text():
    page = '{% include-markdown "../README.md" start="<!--a-->" end="<!--b-->" heading-offset=1 %}'
    document = read(page, {"README.md": "No\n<!--a-->\n# Use\n\n[Pools](docs/pool.md#size)\n<!--b-->\nNo"})
    assert texts(document) == ["Use", "[Pools](pool.md#size)"]
    assert document.blocks[0].level == 2


def test_vitepress_includes_a_section():
    files = {"docs/a.md": "## One\n\nNo\n\n## Pool size\n\nYes\n\n## Three\n\nNo"}
    assert texts(read("<!--@include: ./a.md#pool-size-->", files)) == ["Yes"]


def test_included_code_stays_in_its_block_and_its_list_item():
    code = "a\n```\n# b\n```"
    document = read("- Item\n\n    ```text\n    {!code/a.py!}\n    ```\n\nAfter", {"code/a.py": code})
    assert [(block.text, block.depth) for block in document.blocks] == [("Item", 0), (code, 1), ("After", 0)]


def test_a_book_hides_lines_of_rust():
    page = fence("# use a;\n#\n#[test]\n## b", "rust")
    assert texts(read(page, BOOK)) == ["#[test]\n# b"]
    assert texts(read(page)) == ["# use a;\n#\n#[test]\n## b"]


@pytest.mark.parametrize(
    ("page", "files", "shown"),
    [
        (fence(';--8<-- "code/a.py"'), MKDOCS, '--8<-- "code/a.py"'),
        (fence("\\{{#include ../code/a.py}}"), BOOK, "{{#include ../code/a.py}}"),
        ("Write `{{#include ../code/a.py}}`.", BOOK, "Write `{{#include ../code/a.py}}`."),
        (fence("{* ../code/a.py *}"), MKDOCS, "{* ../code/a.py *}"),
        (fence('--8<-- "code/a.py"', "md"), {}, '--8<-- "code/a.py"'),
        (fence('--8<-- "file.ext"', "md"), MKDOCS, '--8<-- "file.ext"'),
        (fence("{{#include file.rs}}"), {}, "{{#include file.rs}}"),
        (fence('{% include "a.html" %}', "html"), MKDOCS, '{% include "a.html" %}'),
        ("Like so:\n\n    {!code/a.py!}", {}, "{!code/a.py!}"),
        ("<<<<<<< HEAD", {}, "<<<<<<< HEAD"),
    ],
)
def test_an_example_stays_as_text(page, files, shown):
    document = read(page, files)
    assert texts(document)[-1] == shown
    assert not document.includes.unresolved


@pytest.mark.parametrize("target", ["none.py", "../../code/a.py", "/code/a.py", "../code/a.py:none", "../code/a.py:9"])
@pytest.mark.parametrize("form", ["{}", fence("{}")])
def test_what_cannot_be_resolved_is_marked_and_counted(target, form):
    document = read(form.format("{{#include " + target + "}}"), BOOK)
    assert texts(document) == [f"[unresolved include: `{target}`]"]
    assert len(document.includes.unresolved) == 1


def test_a_missing_target_is_recorded():
    assert read("{{#include none.md}}").includes.missing == {"docs/none.md"}


def test_a_cycle_ends():
    document = read("Page\n\n{{#include a.md}}", {"docs/a.md": "Part\n\n{{#include page.md}}"})
    assert texts(document) == ["Page", "Part", "[unresolved include: `page.md`]"]


@pytest.mark.parametrize(("limit", "value"), [("INCLUDES", 9), ("INCLUDED_BYTES", 200), ("INCLUDE_NESTING", 3)])
def test_includes_that_multiply_meet_a_limit(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    files = {f"docs/{number}.md": f"{{{{#include {number + 1}.md}}}}\n" * 2 for number in range(40)}
    unresolved = read("{{#include 0.md}}", files).includes.unresolved
    assert 0 < len(unresolved) < 50
    assert all("limit" in note for note in unresolved)


def test_mdx_shows_partials_and_raw_files():
    page = """import Needs from './_needs.mdx';
import Token from '@site/src/token.mdx';
import Gone from './_gone.mdx';
import Source from '!!raw-loader!../code/a.py';

<Needs size="two" />

<Gone />

<CodeBlock language="py" title="a.py">
  {Source}
</CodeBlock>

`<Token />` gives:

<Token/>
"""
    files = {"docs/_needs.mdx": "import A from 'a';\n\nNeeds {props.size} disks.", "src/token.mdx": "Log in."}
    document = read(page, files, "docs/page.mdx")
    gone = "[unresolved include: `./_gone.mdx`]"
    assert texts(document) == ["Needs two disks.", gone, LINES.strip(), "`<Token />` gives:", "Log in."]
    assert document.includes.partials == set(files)


@pytest.mark.parametrize("name", ["kettle.Pool", "kettle", "warning.Pool"])
@pytest.mark.parametrize("options", ["", "\n    options:\n      members:\n        - drain"])
def test_mkdocstrings_names_a_section(name, options):
    heading, text, after = read(f"## API\n\n::: {name}{options}\n\nAfter").blocks[1:]
    assert (heading.kind, heading.text, heading.level, heading.anchor) == (Kind.HEADING, f"`{name}`", 3, name)
    assert ("drain" in text.text) == bool(options)
    assert after.text == "After"


def test_the_options_of_mkautodoc_are_not_code():
    document = read("::: pool.Pool\n    :docstring:\n    :members: drain fill\n\nAfter")
    assert not texts(document, Kind.CODE)
    assert "`drain`, `fill`" in "".join(texts(document))


@pytest.mark.parametrize("page", ["::: tip\nHot\n:::", "::: warning\nHot", "::: raw\nHot\n:::"])
def test_a_container_is_not_mkdocstrings(page):
    document = read(page)
    assert not texts(document, Kind.HEADING)
    assert "Hot" in "".join(texts(document))


def test_no_word_is_lost_around_includes():
    chance = random.Random(1)
    forms = ["{}", "- {}", fence("{}"), "{}\n\n{{* ../code/a.py *}}", "{} {{{{#include none.md}}}}", "## {}"]
    forms += [fence('{}\n--8<-- "code/a.py"'), "::: a.{}", "{} {{!code/a.py!}}"]
    for _ in range(100):
        words = [f"word{number}x" for number in range(8)]
        shown = " ".join(texts(read("\n\n".join(chance.choice(forms).format(word) for word in words))))
        assert [word for word in words if word not in shown] == []
