"""Reading a Python package's API from its source."""

import argparse
import random
import textwrap
from pathlib import Path

import pytest
from oracle_python import compare, find

from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.symbol import Parameter, SymbolKind
from anydocs.ingest.tree import MemoryTree
from anydocs.packages.api.docstrings import docstring_blocks
from anydocs.packages.api.python import read_api
from anydocs.packages.contents import Contents
from anydocs.text.blocks import to_markdown


def contents(files):
    tree = MemoryTree({name: textwrap.dedent(text).encode() for name, text in files.items()})
    return Contents(package=Package(Ecosystem.PYPI, "kit", "1"), tree=tree)


def read(files, other=None):
    api = read_api(contents(files), lambda name: contents(other) if other and name == "other" else None)
    symbols = {symbol.name: symbol for symbol in api.symbols}
    assert len(symbols) == len(api.symbols)
    assert all(name in symbols for symbol in api.symbols for name in filter(None, [symbol.parent, *symbol.bases]))
    return symbols


def one_file(source):
    return read({"kit.py": source})


def names(symbol):
    return [parameter.name for parameter in symbol.parameters]


def test_a_thing_has_its_shortest_name_and_the_others_as_aliases():
    symbols = read(
        {
            "kit/__init__.py": "import os\nfrom .core.frame import Frame",
            "kit/core/frame.py": "from os import path\nclass Frame:\n  def merge(self): path\n  def _own(self): ...",
            "kit/tests/helpers.py": "def helper(): ...",
            "kit/_vendor/six.py": "def moves(): ...",
        }
    )
    assert list(symbols) == ["kit", "kit.Frame", "kit.Frame.merge", "kit.core", "kit.core.frame"]
    assert symbols["kit.Frame"].aliases == ("kit.core.frame.Frame",)
    assert symbols["kit.Frame.merge"].defined_at == "kit.core.frame.Frame.merge"


@pytest.mark.parametrize(
    "init",
    [
        "from ._impl import *",
        "from . import _impl\nfrom ._impl import *\n__all__ = []\n__all__ += _impl.__all__",
        "from kit._impl import run as run",
        "from . import _impl\nrun = _impl.run",
        "try:\n    from ._missing import run\nexcept ImportError:\n    from ._impl import run",
        "try:\n    from ._impl import run\nexcept ImportError:\n    run = None",
        "if TYPE_CHECKING:\n    from ._impl import run\ndef __getattr__(name): ...",
        "_LAZY = {'run': '._impl'}\ndef __getattr__(name): return load(_LAZY[name])",
        "_LAZY = {'run': (__package__, '_impl')}\ndef __getattr__(name): return load(_LAZY[name])",
        "_LAZY = {'run': 'kit._impl:run'}\ndef __getattr__(name): return load(_LAZY[name])",
        "_parts = {'_impl': ['run']}\nsys.modules[__name__] = Lazy(_parts)",
        "def __getattr__(name):\n    if name == 'run':\n        from ._impl import run\n        return run",
        "\ufefffrom ._impl import (\r\n    run,  # it\r\n)\r\n",
    ],
)
def test_reexports(init):
    symbols = read({"kit/__init__.py": init, "kit/_impl.py": "__all__ = ['run']\ndef run(a): ...\ndef left(): ..."})
    assert list(symbols) == ["kit", "kit.run"]
    assert (symbols["kit.run"].defined_at, symbols["kit.run"].internal) == ("kit._impl.run", False)


def test_what_all_leaves_out_is_internal():
    symbols = one_file("__all__ = ['a']\ndef a(): ...\ndef b(): ...")
    assert [symbols[name].internal for name in ("kit.a", "kit.b")] == [False, True]


def test_parameters_are_the_same_however_they_are_wrapped():
    wrapped = one_file("def f(\n  a,  # first\n  /, b: int = (\n 1,  # one\n 2,\n),\n  *c, d=None, **e,\n) -> int: ...")
    assert wrapped["kit.f"].signatures == ("def f(a, /, b: int = (1, 2), *c, d=None, **e) -> int",)
    assert wrapped["kit.f"].parameters == (
        Parameter("a"),
        Parameter("b", "(1, 2)", optional=True),
        Parameter("*c", optional=True),
        Parameter("d", "None", optional=True, keyword_only=True),
        Parameter("**e", optional=True),
    )


def test_newer_syntax_is_read():
    symbols = one_file("type Pair[T] = tuple[T, T]\nclass Box[T]:\n    def get[U](self, default: U) -> T | U: ...")
    assert symbols["kit.Pair"].kind is SymbolKind.TYPE
    assert symbols["kit.Box.get"].signatures == ("def get[U](self, default: U) -> T | U",)


def test_a_stub_gives_the_types_and_the_source_the_rest():
    symbols = read(
        {
            "kit/__init__.py": "from ._a import f\nfrom ._fast import g",
            "kit/__init__.pyi": "def f(a: int = ...) -> int: ...\ndef g(b: str) -> str: ...",
            "kit/_a.py": "def f(a=3):\n    'Doubles.'",
            "kit/_add_newdocs.py": "add_newdoc('kit', 'g', 'Is compiled.')",
        }
    )
    assert symbols["kit.f"].signatures == ("def f(a: int = ...) -> int",)
    assert (symbols["kit.f"].doc, symbols["kit.f"].parameters[0].default) == ("Doubles.", "3")
    assert symbols["kit.g"].doc == "Is compiled."


def test_overloads_are_one_symbol():
    found = one_file("""
        @overload
        @deprecated("Not with a number.")
        def f(a: int): "Creates."
        @overload
        def f(a: str, *, b: bool): ...
        def f(a, **rest): ...
    """)["kit.f"]
    assert found.signatures == ("def f(a: int)", "def f(a: str, *, b: bool)")
    assert (found.doc, names(found), found.deprecated) == ("Creates.", ["a", "**rest", "b"], None)


def test_attributes_and_their_docs():
    symbols = one_file('''
        class App:
            #: Above,
            #: twice.
            a = 1
            b = 2  #: Beside.
            c: int
            """Below."""
            def __init__(self, name):
                #: On the instance.
                self.d = name
            @property
            def e(self) -> str: "Computed."
            @e.setter
            def e(self, value): ...
    ''')
    docs = [symbols[f"kit.App.{name}"].doc for name in "abcde"]
    assert docs == ["Above,\ntwice.", "Beside.", "Below.", "On the instance.", "Computed."]
    assert {symbols[f"kit.App.{name}"].kind for name in "abcde"} == {SymbolKind.PROPERTY}
    assert symbols["kit.App"].signatures == ("class App", "App(name)")


@pytest.mark.parametrize(
    "source",
    [
        "@dataclass\nclass B:\n  a: int\n@dataclass\nclass C(B):\n  b: int = field(default=1)\n  k: ClassVar[int] = 0",
        "class C(TypedDict):\n  a: int\n  b: NotRequired[int]",
        "class C(BaseModel):\n  a: int = Field(...)\n  b_: int = Field(1, alias='b')",
        "class C(NamedTuple):\n  a: int\n  b: int = 1",
    ],
)
def test_fields_are_a_constructors_parameters(source):
    assert [(found.name, found.optional) for found in one_file(source)["kit.C"].parameters] == [
        ("a", False),
        ("b", True),
    ]


def test_doc_in_annotated_documents_the_parameter():
    found = one_file("def f(a: Annotated[int, Doc('How many.'), deprecated('Use b.')] = 1): 'Counts.'")["kit.f"]
    assert found.signatures == ("def f(a: int = 1)",)
    assert (found.doc, found.parameters[0].deprecated) == ("Counts.\n\nArgs:\n    a:\n        How many.", "Use b.")


@pytest.mark.parametrize(
    "source",
    [
        "_D = 'Joins a %(what)s.'\n@Substitution(what='frame')\n@Appender(_D)\ndef f(): ...",
        "_D = {}\n_D[\n'f'\n] = 'Joins a {what}.'\n@doc(_D['f'], what='frame')\ndef f(): ...",
        "def g(): 'Joins a frame.'\ndef f(): ...\nf.__doc__ = g.__doc__",
        "def _g(): 'Joins a frame.'\nf = public_factory(_g, 'f')",
    ],
)
def test_docstrings_that_code_supplies(source):
    assert one_file(source)["kit.f"].doc == "Joins a frame."


def test_a_private_bases_members_are_found_but_not_copied():
    symbols = read(
        {
            "kit/__init__.py": "from ._c import Client",
            "kit/_c.py": "class Base:\n  def __init__(self, url): ...\n  def get(self): ...\nclass Client(Base): ...",
        }
    )
    assert "kit.Client.get" not in symbols
    assert (find("kit.Client.get", symbols).name, names(symbols["kit.Client"])) == ("kit._c.Base.get", ["url"])
    assert (symbols["kit._c.Base"].internal, symbols["kit._c.Base.get"].internal) == (True, False)


def test_a_shared_base_is_looked_up_last():
    symbols = one_file("class A: ...\nclass B(A): ...\nclass C(A): ...\nclass D(B, C[int]): ...")
    assert symbols["kit.D"].bases == ("kit.B", "kit.C", "kit.A")


def test_another_package_is_opened_for_what_is_reexported():
    files = {"kit/__init__.py": "from other.web import Request as Request\nfrom other import status as status"}
    other = {"other/web.py": "class Request:\n  def json(self): ...", "other/status.py": "OK = 200"}
    symbols = read(files, other)
    assert symbols["kit.Request.json"].defined_at == "other.web.Request.json"
    assert symbols["kit.status.OK"].signatures == ("OK = 200",)
    assert "kit.Request" in read_api(contents(files), lambda name: None).notes[0]


def test_no_package_is_opened_for_a_modules_own_use():
    asked = []
    read_api(contents({"kit.py": "import big\nfrom huge import x\ndef f(): big.g(x)"}), asked.append)
    assert asked == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@deprecated('Use g.')\ndef f(): ...", "Use g."),
        ("@util.deprecated\nclass f: ...", ""),
        ("def f():\n  '''Old.\n\n  .. deprecated:: 2.0\n     Use g.\n  '''", "Since 2.0. Use g."),
        ("def f():\n  warnings.warn('Use ' 'g.', DeprecationWarning)", "Use g."),
        ("def __getattr__(name):\n if name == 'f':\n  warn(f'No {name}.', DeprecationWarning)\n  return 1", "No f."),
        ("def f(a):\n  if a > 1:\n    warnings.warn('Use g.', DeprecationWarning)", None),
        ("def f(a):\n  if a:\n    return\n  warnings.warn('Give a.', DeprecationWarning)", None),
        ("def f():\n  warnings.warn('It is slow.', UserWarning)", None),
        ("def f(a):\n  '''Do.\n\n  .. deprecated:: 2.0\n     The a parameter.\n  '''", None),
        ("@deprecate_kwarg('a', 'b')\ndef f(a): ...", None),
    ],
)
def test_deprecation(source, message):
    assert one_file(source)["kit.f"].deprecated == message


@pytest.mark.parametrize(
    "source",
    [
        "def f(a=None, b=None):\n  if a is not None:\n    warn('Use b instead.', DeprecationWarning)",
        "@deprecate_kwarg('a', 'b')\ndef f(a=None, b=None): ...",
        "def f(a, b):\n  '''Do.\n\n  :param a: Old.\n\n    .. deprecated:: Use b instead.\n  :param b: New.\n  '''",
    ],
)
def test_deprecated_parameters(source):
    found = one_file(source)["kit.f"]
    assert (found.deprecated, [each.deprecated for each in found.parameters]) == (None, ["Use b instead.", None])


def test_an_old_name_does_not_deprecate_the_new_one():
    symbols = one_file("""
        def new(a): ...
        def __getattr__(name):
            if name == "old":
                warn("Use new.", DeprecationWarning)
                return new
    """)
    assert (symbols["kit.new"].deprecated, symbols["kit.old"].deprecated) == (None, "Use new.")
    assert names(symbols["kit.old"]) == ["a"]


@pytest.mark.parametrize(
    "source",
    [
        "a = b\nb = a",
        "x = x.copy()",
        "class A(B): ...\nclass B(A): ...",
        "from kit import *\nfrom kit import y",
        "def broken(:\n    pass",
        "x = " + "(" * 2000 + "1" + ")" * 2000,
        "s0 = 'a b'\n" + "".join(f"s{n + 1} = s{n} + s{n}\n" for n in range(60)) + "@Appender(s60)\ndef g(): ...",
    ],
    ids=range(7),
)
def test_cycles_and_damage_leave_the_rest_readable(source):
    assert "kit.f" in one_file(f"def f(): ...\n{source}")


def test_the_oracle_notices_what_is_missing_or_different():
    symbols = list(one_file("def f(a): ...\ndef g(b): ...").values())
    report = compare({"kit.f": ["a"], "kit.g": ["c"], "kit.h": None}, symbols, misses=0)
    assert report == "names 2/3 (66.7%), parameters 1/2 (50.0%)"


@pytest.mark.parametrize(
    "doc",
    [
        "Waits.\n\n:param delay: In ``seconds``.",
        "Waits.\n\nArgs:\n    delay: In `seconds`.",
        "Waits.\n\nParameters\n----------\ndelay\n    In ``seconds``.",
    ],
)
def test_each_style_of_docstring_reads_as_markdown(doc):
    markdown = to_markdown(docstring_blocks(doc))
    assert "`delay`" in markdown
    assert "In `seconds`." in markdown
    assert ":param" not in markdown
    assert "---" not in markdown


@pytest.mark.parametrize(
    ("doc", "expected"),
    [
        ("**Usage**:\n\nWait(1)  # Briefly.\nWait(9)\n\nIt waits.", "```python\nWait(1)  # Briefly.\nWait(9)\n```"),
        ("Usage:\n\nWait(9)  # Long,\n         # very.", "```python\nWait(9)  # Long,\n         # very.\n```"),
        ("Like this:\n    x = Wait(1)\n    x.go()\nThat is all.", "```python\nx = Wait(1)\nx.go()\n```\n\nThat is"),
        ("Waits.\n\nclose() ends it, and\nopen() starts it.", "close() ends it, and open() starts it."),
        ("Waits.\n:param delay: How long.", "`delay`"),
        ("Raises [`Error`][kit.Error] for `rows[a][b]`.", "Raises `Error` for `rows[a][b]`."),
        ("Maps.\n\nSee Also\n--------\napply : Along an axis.\nreplace : By value.", "axis.\n- replace : By value."),
    ],
)
def test_common_habits_in_docstrings(doc, expected):
    assert expected in to_markdown(docstring_blocks(doc))


def test_a_file_that_cannot_be_parsed_is_named():
    api = read_api(contents({"kit.py": "def f(): ...\n)))\n"}), lambda name: None)
    assert api.notes == ["Python files that could not be read in full: kit.py"]


def test_no_cut_or_shuffle_of_real_code_stops_the_reader():
    lines = Path(argparse.__file__).read_text(encoding="utf-8").split("\n")
    chance = random.Random(0)
    for _ in range(60):
        chosen = [line[: chance.choice([12, 30, 200, 200])] for line in chance.sample(lines, 80)]
        assert "kit" in one_file("\n".join(chosen))
