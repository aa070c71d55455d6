import pytest

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.tree import MemoryTree
from anydocs.text.blocks import Kind, to_markdown

CODE = """\
import os

class Pool:
    # begin
    @cached
    def size(self):
        return 4
    # end
"""
FILES = {
    "manual/conf.py": "raise SystemExit",
    "manual/code/pool.py": CODE,
    "manual/guide/part.rst": "Sizes\n-----\n\nOne START two STOP three\n\n.. |n| replace:: four\n",
    "manual/guide/loop.rst": "Again.\n\n.. include:: loop.rst\n",
    "manual/guide/sizes.csv": 'Name,Size\nsmall,"1, or 2"\n',
    "README.md": '# Read me\n\n```sh\n--8<-- "run.sh"\n```\n',
    "run.sh": "run\n",
}


def read(text):
    # As a Windows editor saves them.
    tree = MemoryTree({name: content.replace("\n", "\r\n").encode("utf-8-sig") for name, content in FILES.items()})
    return read_as("rst", RawFile(text, "guide/page.rst", tree=tree, tree_name="manual/guide/page.rst"))


def shown(text):
    return to_markdown(read(text).blocks).strip()


def directive(head, options):
    return "\n   ".join([f".. {head}", *options])


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], CODE.strip()),
        ([":lines: 1,7-"], "import os\n        return 4\n    # end"),
        ([":pyobject: Pool.size", ":dedent:"], "@cached\ndef size(self):\n    return 4"),
        ([":start-after: begin", ":end-before: end", ":lines: 2-3", ":dedent: 4"], "def size(self):\n    return 4"),
        ([":start-at: def", ":end-at: return", ":prepend: A:"], "A:\n    def size(self):\n        return 4"),
        ([":start-at: # ", ":end-before: # ", ":lines: 1,4"], "    # begin\n        return 4"),
    ],
)
@pytest.mark.parametrize("path", ["../code/pool.py", "/code/pool.py"])
def test_literalinclude_takes_the_lines_asked_for(path, options, code):
    [block] = read(directive(f"literalinclude:: {path}", [*options, ":caption: The pool"])).blocks
    assert (block.kind, block.text, block.language, block.label) == (Kind.CODE, code, "python", "The pool")


@pytest.mark.parametrize(
    ("head", "options", "expected"),
    [
        ("include:: part.rst", [], "## Sizes\n\nOne START two STOP three"),
        ("include:: part.rst", [":start-after: START", ":end-before: STOP"], "two"),
        ("include:: part.rst", [":start-line: 3", ":end-line: 4"], "One START two STOP three"),
        ("include:: part.rst", [":literal:", ":end-line: 2"], "```text\nSizes\n-----\n```"),
        ("include:: ../../README.md", [":parser: myst_parser.sphinx_"], "## Read me\n\n```sh\nrun\n```"),
        ("include:: /../README.md", [], "## Read me\n\n```sh\nrun\n```"),
        ("csv-table::", [":file: sizes.csv", ":header-rows: 1"], "| Name | Size |\n|-|-|\n| small | 1, or 2 |"),
        ("include:: loop.rst", [], "Again.\n\n[unresolved include: `loop.rst`]"),
    ],
)
def test_included_text_is_part_of_the_page(head, options, expected):
    assert shown(f"Pools\n=====\n\n{directive(head, options)}") == f"# Pools\n\n{expected}"


def test_included_substitutions_count():
    assert shown(".. include:: <isonum.txt>\n.. include:: part.rst\n\n|n| |copy|").endswith("four ©")


@pytest.mark.parametrize(
    ("path", "option"),
    [
        ("../../../pool.py", ""),
        ("/code/pool.py", ":pyobject: Pool.drain"),
        ("/code/pool.py", ":start-after: absent"),
        ("/code/pool.py", ":lines: 90-"),
        ("/code/pool.py", ":dedent: much"),
        ("part.rst", ":pyobject: Pool"),
    ],
)
def test_what_cannot_be_had_is_marked_and_counted(path, option):
    document = read(directive(f"literalinclude:: {path}", [option]))
    assert [block.text for block in document.blocks] == [f"[unresolved include: `{path}`]"]
    assert len(document.includes.unresolved) == 1


def test_an_unknown_directive_keeps_code_as_code_and_prose_as_prose():
    code = "@click.command()\ndef hello():\n    click.echo('*a*')"
    assert shown(".. click:example::\n\n   " + code.replace("\n", "\n   ")) == f"```\n{code}\n```"
    assert shown(".. example::\n\n   Call it\n   with care:") == "**example:**\n\nCall it with care:"


def test_prose_after_an_object_is_not_the_objects():
    text = "Pools\n=====\n\n.. function:: a()\n\n   Of a.\n\nOf pools.\n\n.. function:: b()\n\nOf b."
    blocks = [block for block in read(text).blocks if block.kind is not Kind.CODE]
    assert [block.text for block in blocks] == [
        "Pools",
        "`a`",
        "Of a.",
        "Pools (continued)",
        "Of pools.",
        "`b`",
        "Of b.",
    ]


def test_a_changelog_has_a_section_for_each_release():
    text = """\
.. changelog_imports::

    .. include:: part.rst

.. changelog::
    :version: 2.1
    :released: May 4

    .. change::
        :tags: bug, orm
        :tickets: 12

        Pools drain.
"""
    assert shown(text) == "## 2.1\n\nreleased: May 4\n\n- [bug, orm] Pools drain. (tickets: 12)"


def test_code_in_a_cell_keeps_its_lines():
    text = ".. list-table::\n\n   * - Drain\n     - ::\n\n         if a:\n           b"
    assert shown(text) == "| Drain | (code below) |\n\n```\nif a:\n  b\n```"
