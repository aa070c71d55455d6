import random
import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.reading import parsed

from anydocs.catalog.spec_files import make_source
from anydocs.ingest.documents import PageFile, document_page
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.rst import fragment_blocks, read
from anydocs.ingest.formats.rst.detect import is_rst
from anydocs.text.blocks import Kind, to_markdown


def markdown(text):
    return to_markdown(fragment_blocks(text)).strip()


def headings(text):
    return [(b.level, b.text, b.anchor) for b in fragment_blocks(text) if b.kind is Kind.HEADING]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("``a\\n`` *b* **c**\nd", "`a\\n` *b* **c** d"),
        (":class:`~a.Pool` :py:meth:`.Pool.run` :func:`go <a.b>`", "`Pool` `Pool.run()` `go`"),
        (":odd:`kept` :issue:`12` :pep:`8` :file:`C:\\x` :file:`.env`", "`kept` issue 12 PEP 8 `C:\\x` `.env`"),
        ("pass *args, from_ and `open", "pass *args, from_ and `open"),
        (
            "`a <http://a.example>`_ b_ `c`__\n\n.. _b: http://b.example\n__ http://c.example",
            "[a](http://a.example) [b](http://b.example) [c](http://c.example)",
        ),
        (":ref:`x` :ref:`away <y>`\n\n.. _x:\n\nTitle\n=====", "[Title](#x) away\n\n# Title"),
        ("|a| |c| |conf|\n\n.. |a| replace:: ``b``\n.. |c| unicode:: 0xA9 .. sign", "`b` © |conf|"),
        ("|a|\n\n.. |a| replace:: x |a|", "x |a|"),
        ("a [1]_\n\n.. [1] why", "a [1]\n\n- [1] why"),
        (":orphan:\n\n.. a comment\n\ntext", "text"),
        ("#. a\n#. b\n\n   - c", "1. a\n2. b\n  - c"),
        (".. highlight:: ini\n\nSo::\n\n  a\n   b\n\nend", "So:\n\n```ini\na\n b\n```\n\nend"),
        ("So::\n\n$ a\n$ b\n\nend", "So:\n\n```\n$ a\n$ b\n```\n\nend"),
        (".. code-block:: c++\n   :caption: a.cc\n   :odd:\n\n   *x*", "```c++ a.cc\n*x*\n```"),
        (".. code-block:: sh\n   ls", "```sh\nls\n```"),
        (">>> 1\n1", "```pycon\n>>> 1\n1\n```"),
        (".. note:: One\n   two.\n\n   .. code:: sh\n\n      ls", "**Note:** One two.\n\n```sh\nls\n```"),
        (".. deprecated:: 2.0 Use b.", "**Deprecated since version 2.0:** Use b."),
        (".. seealso::\n   :func:`f`", "**See also:** `f()`"),
        (".. tab:: A\n\n   a\n\n.. tab:: B\n\n   b", "[tab: A]\n\na\n\n[tab: B]\n\nb\n\n[end of tabs]"),
        (".. odd:: arg\n   :tags: bug\n\n   *body*", "**odd:** arg (tags: bug)\n\n*body*"),
        (":param int size: how many", "param `size` (int):\nhow many"),
        ("-v, --verbose  say more", "`-v, --verbose`\nsay more"),
        (".. toctree::\n   :maxdepth: 1\n\n   a\n   Bee <x/b.rst>", "- [a](a)\n- [Bee](x/b)"),
        ("== ==\na  b\n== ==\nc  d\n== ==", "| a | b |\n|-|-|\n| c | d |"),
        ("+---+---+\n| a | b |\n|   +---+\n|   | c |\n+---+---+", "| a | b |\n| a | c |"),
        (".. list-table::\n   :header-rows: 1\n\n   * - a\n     - b\n   * - c\n     -", "| a | b |\n|-|-|\n| c |  |"),
        ('.. csv-table::\n   :header: a, b\n\n   "c, d", ``e``', "| a | b |\n|-|-|\n| c, d | `e` |"),
        ("+---+\n| broken |\n+---+", "```\n+---+\n| broken |\n+---+\n```"),
        ("A long title\n====\n\na\nb\n  c", "# A long title\n\na b\n\nc"),
    ],
)
def test_markup(text, expected):
    assert markdown(text) == expected


def test_each_object_is_a_section_with_the_anchor_of_sphinx():
    text = textwrap.dedent("""\
        API
        ===
        .. currentmodule:: kettle
        .. class:: Pool(size=4)

           .. method:: run(*jobs)

        .. py:data:: POOL_NICE
        .. autofunction:: start
        .. envvar:: KETTLE_HOME
        .. program:: kettle run
        .. option:: -q, --quiet
        .. c:function:: int *boil(int degrees)
        .. glossary::

           Hot water
              Tea.
        """)
    assert headings(text) == [
        (1, "API", "api"),
        (2, "`Pool`", "kettle.Pool"),
        (3, "`Pool.run`", "kettle.Pool.run"),
        (2, "`POOL_NICE`", "kettle.POOL_NICE"),
        (2, "`start`", "kettle.start"),
        (2, "`KETTLE_HOME`", "envvar-KETTLE_HOME"),
        (2, "`-q, --quiet`", "cmdoption-kettle-run-q"),
        (2, "`boil`", "c.boil"),
        (2, "Hot water", "term-Hot-water"),
    ]
    assert "```python\nkettle.Pool.run(*jobs)\n```" in markdown(text)
    assert "`kettle.start`" in markdown(text)


def test_labels_and_objects_join_the_heading_that_names_them():
    text = "Top\n===\n\n.. _jobs:\n\n``run()``\n---------\n\n.. method:: Pool.run()\n\n"
    text += ".. setting:: NICE\n\n``NICE``\n--------\n\na\n\n__init__\n--------\n\nb"
    _, run, nice, init = parsed(text, "rst").sections
    assert (run.anchor, run.aliases) == ("Pool.run", ("jobs", "run"))
    assert (nice.anchor, nice.aliases) == ("nice", ("std-setting-NICE",))
    assert init.heading == "__init__"


@pytest.mark.parametrize(
    "directive",
    [
        "include:: {}",
        "literalinclude:: {}",
        "raw:: html\n   :file: {}",
        "csv-table::\n   :file: {}",
    ],
)
def test_another_file_is_marked_and_not_read(tmp_path, directive):
    other = tmp_path / "other.txt"
    other.write_text("porcupine", encoding="utf-8")
    document = read(RawFile(f".. {directive.format(other)}"))
    assert to_markdown(document.blocks).strip() == f"[unresolved include: `{other}`]"
    assert len(document.includes.unresolved) == 1


def test_deep_nesting_keeps_its_words():
    document = read(RawFile("- " * 2000 + "bottom"))
    assert "bottom" in to_markdown(document.blocks)
    assert "nested" in document.notes[0]


def test_substitutions_cannot_multiply():
    text = "|s0|\n\n" + "".join(f".. |s{n}| replace:: {f'|s{n + 1}| ' * 9}\n" for n in range(50))
    assert len(markdown(text)) < 3000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".. note::\n\n   a", True),
        ("See :doc:`a`.", True),
        ("Title\n=====\n\nSet ``a``.", True),
        ("Title\n=====\n\nC:\\new and `this'.", False),
        ("flask>=3\nhttpx", False),
        ("# Title\n\n```rst\n.. note::\n```", False),
    ],
)
def test_a_text_file_is_read_as_rst_only_on_evidence(tmp_path, text, expected):
    assert is_rst(text) is expected
    source = make_source({"id": "t", "title": "T", "strategy": "folder", "entry": str(tmp_path)}, where="test")
    page = document_page(source, PageFile("a.txt", "a"), text.encode())
    assert (page.document.blocks == fragment_blocks(text)) is expected


_SHAPES = [
    "W ``W`` *W* **W** :odd:`W` W_ |W| `W`_ *W `W",
    "W\n========",
    "=====\nW\n-----",
    "W\n--",
    "W::\n\n  W\n    W",
    "W::\n  W",
    "W::",
    "- W\n\n  >",
    "3. W\n\n   >",
    "W\n   >",
    ":W: W\n\n   >",
    "--W  W",
    "| W\n| W",
    ">>> W\nW",
    "   >",
    ".. note:: W\n\n   >",
    ".. note::\n   :W: W",
    ".. versionchanged:: W W\n   W",
    ".. W:: W\n   :W: W\n\n   >",
    ".. function:: W(W)\n\n   >",
    ".. class:: W\n\n   >",
    ".. tab:: W\n\n   >",
    ".. glossary::\n\n   >",
    ".. code-block:: sh\n\n   >",
    ".. list-table:: W\n\n   * - W\n     - >",
    ".. list-table::\n\n   >",
    '.. csv-table:: W\n\n   W, "W',
    ".. [W] W",
    "======== ========\nW W\n======== ========",
    "======== ========\nW W",
    "+--------+\n| W |\n+--------+",
    "+--------+\n| W W",
]


def random_page(rng, depth=0):
    def nested(found):
        inner = random_page(rng, depth + 1) if depth < 3 else "W"
        return found[1] + textwrap.indent(inner, " " * len(found[1])).lstrip(" ")

    shapes = rng.choices(_SHAPES, k=rng.randint(1, 4))
    return "\n\n".join(re.sub(r"(?m)^([ -]+)>$", nested, shape) for shape in shapes)


def with_words(page, rng):
    return re.sub("W", lambda _: f"w{rng.randrange(100_000):05}", page)


def test_no_word_is_lost_and_none_is_added_by_the_parser():
    rng = random.Random(1)
    for _ in range(500):
        text = with_words(random_page(rng), rng)
        result = markdown(text)
        assert [word for word in re.findall(r"w\d{5}", text) if word not in result] == [], text
        assert not re.search("Unexpected|Malformed|Unknown|Missing|start-string|\0", result), text


def test_threads_do_not_disturb_one_another():
    rng = random.Random(2)
    pages = [with_words(random_page(rng), rng) for _ in range(100)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(markdown, pages)) == [markdown(page) for page in pages]
