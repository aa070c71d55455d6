"""What each directive of docutils, Sphinx and its common extensions becomes. An unknown one keeps its content."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from docutils import nodes

from anydocs.ingest.formats.rst.changelog import write_change, write_release
from anydocs.ingest.formats.rst.external import write_autodoc
from anydocs.ingest.formats.rst.guess_code import is_code
from anydocs.ingest.formats.rst.objects import is_object, sphinx_id, write_facts, write_object
from anydocs.ingest.formats.rst.tables import write_csv_table, write_list_table
from anydocs.ingest.formats.rst.tree import CALLOUT_LABELS, CODE_LANGUAGES, VERSION_LABELS, Directive, Heading, Term
from anydocs.text.anchors import heading_text
from anydocs.text.blocks import Block, Kind, code_span
from anydocs.text.links import loose_key

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer

Handler = Callable[["Writer", Directive, int], None]

_TABS = ("tab", "group-tab", "code-tab", "tab-item")
_TAB_SETS = ("tabs", "tab-set")
_NAMES_ITS_LANGUAGE = ("code", "code-block", "sourcecode", "code-cell", "code-tab", "raw", "prompt")
_STYLE_OPTIONS = ("class", "name", "collapsible")


def write_directive(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    if "name" in call.options:
        writer.aliases.append(nodes.make_id(call.options["name"]))
    if handler := _HANDLERS.get(call.name.removeprefix("py:").removeprefix("js:").removeprefix("std:")):
        handler(writer, node, depth)
    elif call.name == "changelog" and call.options.get("version"):
        write_release(writer, node, depth)
    elif is_object(call):
        write_object(writer, node)
    else:
        _unknown(writer, node, depth)


def _unknown(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    if not node.children and not call.options and _names_heading(call.argument, writer.following):
        # A project's own kind of label, such as Django's `setting` (Sphinx's add_crossref_type).
        writer.aliases.append(sphinx_id(f"std-{call.name}-{call.argument}"))
        return
    options = "; ".join(f"{name}: {value}" if value else name for name, value in call.options.items())
    words = [f"**{call.name}:**", writer.inline.markdown(call.argument), options and f"({options})"]
    holds_code = is_code(call.content)
    if call.argument or options or not holds_code:
        writer.add(Block(Kind.PARAGRAPH, " ".join(filter(None, words)), depth))
    if holds_code:
        writer.add_code("\n".join(call.content), depth)
    else:
        writer.write(node.children, depth)


def _names_heading(argument: str, following: nodes.Node | None) -> bool:
    if isinstance(following, Heading):
        title = loose_key(following.rawsource)
    elif isinstance(following, Directive) and is_object(following.call):
        title = loose_key(following.call.argument)
    else:
        return False
    name = "" if " " in argument else loose_key(argument)
    return bool(name and title) and (name in title or name.endswith(title))


def _code(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    language, label = CODE_LANGUAGES[call.name], call.options.get("caption", "")
    if call.name in _NAMES_ITS_LANGUAGE:
        language, _, rest = call.argument.partition(" ")
        label = label or rest
    label = heading_text(writer.inline.markdown(label, escape=True)) if label else ""
    writer.add_code("\n".join(call.content), depth, language=_language(language), label=label)


def _language(name: str) -> str:
    """SQLAlchemy's "pycon+sql" is pycon, but "c++" is itself."""
    return {"none": "text", "default": ""}.get(name, name if name.endswith("+") else name.partition("+")[0])


def _highlight(writer: "Writer", node: Directive, depth: int) -> None:
    writer.language = _language(node.call.argument.partition("\n")[0])
    writer.write(node.children, depth)


def _callout(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    if call.name in VERSION_LABELS:
        label = f"{VERSION_LABELS[call.name]} {call.argument}".strip()
    else:
        label = CALLOUT_LABELS.get(call.name) or writer.inline.markdown(call.argument).rstrip(":") or "Note"
    writer.add_led(Kind.CALLOUT, label, node.children, depth)
    if call.name in CALLOUT_LABELS or call.name in VERSION_LABELS:
        # A field list that opens the content looks like options.
        for name, value in call.options.items():
            if name not in _STYLE_OPTIONS:
                writer.add_text(Kind.PARAGRAPH, f"{name}: {value}", depth + 1)


def _tab(writer: "Writer", node: Directive, depth: int) -> None:
    """Tabs that follow one another are one set, whether or not a directive holds them."""
    call = node.call
    is_last = not (isinstance(writer.following, Directive) and writer.following.call.name in _TABS)
    if call.name == "code-tab":
        language, _, title = call.argument.partition(" ")
        writer.add(Block(Kind.TAB, title or language, depth))
        writer.add_code("\n".join(call.content), depth, language=_language(language))
    else:
        writer.add(Block(Kind.TAB, writer.inline.markdown(call.argument), depth))
        writer.write(node.children, depth)
    if is_last:
        writer.add(Block(Kind.TABS_END, depth=depth))


def _content(writer: "Writer", node: Directive, depth: int) -> None:
    writer.write(node.children, depth)


def _titled(writer: "Writer", node: Directive, depth: int) -> None:
    if node.call.argument:
        writer.add(Block(Kind.PARAGRAPH, f"**{writer.inline.markdown(node.call.argument)}**", depth))
    writer.add_text(Kind.PARAGRAPH, node.call.options.get("subtitle", ""), depth)
    writer.write(node.children, depth)


def _image(writer: "Writer", node: Directive, depth: int) -> None:
    if alternative := node.call.options.get("alt"):
        writer.add(Block(Kind.PARAGRAPH, alternative, depth))
    writer.write(node.children, depth)


def _toctree(writer: "Writer", node: Directive, depth: int) -> None:
    writer.add_text(Kind.PARAGRAPH, node.call.options.get("caption", ""), depth)
    for entry in filter(None, node.call.content):
        writer.add(Block(Kind.ITEM, writer.inline.page_link(entry.strip()), depth, "-"))


def _autosummary(writer: "Writer", node: Directive, depth: int) -> None:
    module = writer.scope.module
    for entry in filter(None, node.call.content):
        name = entry.strip().lstrip("~")
        is_absolute = name.partition(".")[0] == module.partition(".")[0]
        writer.add(Block(Kind.ITEM, code_span(name if is_absolute else f"{module}.{name}".lstrip(".")), depth, "-"))


def _glossary(writer: "Writer", node: Directive, depth: int) -> None:
    """Each term is a section. Its synonyms stand on the lines above it, where docutils sees a paragraph."""
    entries = node.children
    for entry in entries:
        if isinstance(entry, Term):
            terms = [entry.rawsource]
        elif isinstance(entry, nodes.paragraph):
            terms = entry.astext().split("\n")
        else:
            writer.write([entry], depth)
            continue
        titles = [writer.inline.markdown(term, escape=True) for term in terms]
        anchors = [sphinx_id(f"term-{heading_text(title)}") for title in titles]
        writer.aliases += anchors[1:]
        with writer.subsection(", ".join(titles), anchors[0] if writer.claim(anchors[0]) else ""):
            if isinstance(entry, Term):
                writer.write(entry.children, 0)


def _module(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    writer.scope.module = "" if call.argument == "None" else call.argument
    if not call.name.endswith("currentmodule"):
        writer.aliases.append(sphinx_id(f"module-{call.argument}"))
        if call.name == "automodule":
            write_autodoc(writer, call.argument, call)
        elif not isinstance(writer.following, Heading) or call.options:
            writer.add(Block(Kind.PARAGRAPH, f"Module {code_span(call.argument)}", depth))
        write_facts(writer, call, depth)
    writer.write(node.children, depth)


def _program(writer: "Writer", node: Directive, depth: int) -> None:
    writer.scope.program = "" if node.call.argument == "None" else node.call.argument
    writer.write(node.children, depth)


def _default_domain(writer: "Writer", node: Directive, depth: int) -> None:
    writer.scope.domain = node.call.argument


# These only style or arrange a page, so nothing of them but their content is read.
_LAYOUT = (
    "container compound only ifconfig rst-class cssclass hlist grid grid-item epigraph highlights pull-quote contents "
    "sectnum index meta role default-role title tabularcolumns target-notes header footer"
)
_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(CODE_LANGUAGES, _code),
    **dict.fromkeys([*CALLOUT_LABELS, *VERSION_LABELS, "admonition"], _callout),
    **dict.fromkeys(_TABS, _tab),
    **dict.fromkeys([*_TAB_SETS, *_LAYOUT.split()], _content),
    **dict.fromkeys("rubric topic sidebar table centered dropdown card grid-item-card".split(), _titled),
    **dict.fromkeys(("image", "figure"), _image),
    **dict.fromkeys(("module", "currentmodule", "automodule"), _module),
    "autosummary": _autosummary,
    "change": write_change,
    "changelog_imports": _content,
    "csv-table": write_csv_table,
    "default-domain": _default_domain,
    "glossary": _glossary,
    "highlight": _highlight,
    "list-table": write_list_table,
    "program": _program,
    "toctree": _toctree,
}
