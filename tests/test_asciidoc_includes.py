import pytest

from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.asciidoc.antora import is_antora_part
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.tree import MemoryTree
from anydocs.text.blocks import to_markdown

ROOT = "docs/modules/ROOT"
FILES = {
    "docs/antora.yml": """\
name: pools
asciidoc:
  attributes:
    release: 1.10
    colour: red@
    include-java: example$java
    include-kotlin: example$kotlin
""",
    f"{ROOT}/examples/a.py": "out\n# tag::a[]\n  a\n  # tag::b[]\n  b\n  # end::b[]\n# end::a[]\n",
    f"{ROOT}/examples/java/howto/pooldrain/Drain.java": "// tag::x[]\n\tdrain();\n// end::x[]\n",
    f"{ROOT}/examples/kotlin/howto/pooldrain/Drain.kt": "// tag::x[]\n\tdrain()\n// end::x[]\n",
    f"{ROOT}/partials/part.adoc": "= Part\n\ninclude::inner.adoc[leveloffset=+1]\n",
    f"{ROOT}/partials/inner.adoc": "= Inner\n",
    f"{ROOT}/partials/loop.adoc": "include::loop.adoc[]\n",
    f"{ROOT}/pages/how-to/near.adoc": "near",
    "docs/modules/api/partials/x.adoc": "api",
    "other/antora.yml": "name: tanks",
    "other/modules/ROOT/pages/x.adoc": "tanks",
}
TREE = MemoryTree({name: content.encode() for name, content in FILES.items()})


def read(text):
    return read_as("asciidoc", RawFile(text, "page.adoc", tree=TREE, tree_name=f"{ROOT}/pages/how-to/page.adoc"))


def shown(text):
    return to_markdown(read(text).blocks).strip()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("tag=a", "  a\n  b"),
        ("tag=b,indent=0", "b"),
        ("tags=a;!b", "  a"),
        ("tags=a;!*", "  a"),
        ("tags=!b", "out\n  a"),
        ("tags=*", "  a\n  b"),
        ("tags=!*", "out"),
        ("tags=**", "out\n  a\n  b"),
        ("tags=!**;!b", "  a"),
        ('lines="1,3..3"', "out\n  a"),
        ("lines=7..-1", "# end::a[]"),
        ("tag=c", "[unresolved include: `example$a.py`]"),
    ],
)
def test_an_include_takes_the_lines_asked_for(options, code):
    assert shown(f"----\ninclude::example$a.py[{options}]\n----") == f"```\n{code}\n```"


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("near.adoc", "near"),
        ("page$how-to/near.adoc", "near"),
        ("page$./near.adoc", "near"),
        ("api:partial$x.adoc", "api"),
        ("pools:api:partial$x.adoc", "api"),
        ("tanks::x.adoc", "tanks"),
        ("{partialsdir}/inner.adoc", "# Inner"),
    ],
)
def test_resource_ids(target, text):
    assert shown(f"include::{target}[]") == text


@pytest.mark.parametrize("target", ["partial$loop.adoc", "9@tanks::x.adoc", "/etc/hosts", "../../../../../../x.adoc"])
def test_what_cannot_be_had_is_marked_and_counted(target):
    document = read(f"include::{target}[]\ninclude::absent.adoc[opts=optional]")
    [block] = document.blocks
    assert block.text.startswith("[unresolved include: ")
    assert len(document.includes.unresolved) == 1


def test_level_offsets_add_up_and_end_with_their_include():
    text = "= Top\n\ninclude::partial$part.adoc[leveloffset=+1]\n\n== Next"
    assert shown(text) == "# Top\n\n## Part\n\n### Inner\n\n## Next"


def test_a_page_changes_only_the_soft_attributes_of_its_component():
    assert shown(":release: 2\n:colour: blue\n\n{release} {colour}") == "1.10 blue"


def test_include_code_gives_a_tab_for_each_language():
    text = shown("[[pool-drain]]\n== Drain\n\ninclude-code::./Drain[tag=x,indent=0]")
    tabs = ["[tab: Java]", "```java\ndrain();\n```", "[tab: Kotlin]", "```kotlin\ndrain()\n```", "[end of tabs]"]
    assert text.split("\n\n") == ["## Drain", *tabs]


def test_only_a_modules_pages_are_pages():
    assert not any(is_antora_part(TREE, name) for name in (f"{ROOT}/pages/a.adoc", "x/modules/a/partials/b.adoc"))
    assert all(is_antora_part(TREE, f"{ROOT}/{name}") for name in ("nav.adoc", "partials/a.adoc", "pages/_a.adoc"))


def test_code_in_a_cell_keeps_its_lines():
    text = "|===\n|Drain a|\n[source,py]\n----\nif a:\n  b\n----\n|==="
    assert shown(text) == "| Drain | (code below) |\n\n```py\nif a:\n  b\n```"
