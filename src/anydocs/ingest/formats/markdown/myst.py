"""MyST: Sphinx's directives and labels in Markdown. What holds no Markdown is left to the reStructuredText reader."""

import re
import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING

from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.markdown.marks import alias
from anydocs.ingest.formats.markdown.myst_include import write_include
from anydocs.ingest.formats.markdown.scanner import Code, Directive
from anydocs.ingest.includes.includer import Includer
from anydocs.text.blocks import Block, Kind, table_row

if TYPE_CHECKING:
    from anydocs.ingest.formats.markdown.page import PageWriter
    from anydocs.ingest.formats.rst.tree import Call

_LABEL = re.compile(r"^([ \t]*+)\(([^()\n]{1,200}+)\)=[ \t]*+$", re.M)
_OPTION = re.compile(r":([\w-]++):(?:[ \t]++(.*+))?")
_YAML_OPTIONS = re.compile(r"-{3,}+\n((?:(?:[\w-]++:|[ \t]).*+\n)*+)-{3,}+(?:\n|\Z)")
_YAML_OPTION = re.compile(r"^([\w-]++):(.*+(?:\n[ \t].*+)*+)", re.M)
_MODULE = re.compile(r"^\.\. (?:py:)?(?:current|auto)?module:: *+(\S++)", re.M)
_AS_RST = frozenset(
    "toctree autosummary literalinclude csv-table module currentmodule py:module py:currentmodule automodule".split()
)
_TABS = frozenset({"tab", "tab-item", "group-tab", "tabbed"})
_LAYOUT = frozenset(
    "tabs tab-set tab-set-code container div grid grid-item only epigraph margin glossary contents index".split()
)
_TITLED = frozenset("rubric topic sidebar table list-table dropdown toggle card grid-item-card".split())
_SHOWN_OPTIONS = ("alt", "caption", "subtitle")
_STYLE_OPTIONS = ("class", "name", "collapsible")
_MAX_NESTING = 20


class Myst:
    """Writes the directives of one page."""

    def __init__(self, page: "PageWriter", file: RawFile, includer: Includer) -> None:
        self.page = page
        self.includer = includer
        self.notes: list[str] = []
        self._file = file
        self._module = ""  # it holds from one piece of reStructuredText to the next
        self._nesting = 0

    def with_labels(self, prose: str) -> str:
        if ")=" not in prose:
            return prose
        return _LABEL.sub(lambda found: found[1] + _aliases(found[2]), prose)

    def write(self, directive: Directive) -> None:
        if self._nesting >= _MAX_NESTING:
            self.page.builder.add_code(Code(directive.text, title=directive.argument, indent=directive.indent))
            return
        self._nesting += 1
        with self.page.builder.inside(directive.indent, bullet=directive.bullet, is_quoted=directive.is_quoted):
            if directive.name == "eval-rst":
                self.write_rst(directive.text)
            else:
                self._write_call(_call_of(directive), is_fenced=directive.is_fenced)
        self._nesting -= 1

    def write_rst(self, text: str) -> None:
        from anydocs.ingest.formats.rst.writer import Writer  # docutils is loaded only for a page that needs it

        opening = f".. currentmodule:: {self._module}\n\n" if self._module else ""
        self._module = [self._module, *_MODULE.findall(text)][-1]
        writer = Writer(replace(self._file, text=opening + textwrap.dedent(text)), self.includer)
        document = writer.document()
        self.notes += document.notes
        self.page.builder.add_blocks(document.blocks)

    def _write_call(self, call: "Call", *, is_fenced: bool) -> None:
        from anydocs.ingest.formats.rst.tree import CALLOUT_LABELS, CODE_LANGUAGES, VERSION_LABELS

        builder = self.page.builder
        content = "\n".join(call.content)
        if "name" in call.options:
            builder.add_prose(_aliases(call.options["name"]))
        if call.name == "include":
            write_include(self, call)
        elif call.name in _AS_RST or call.name.startswith("auto"):
            self.write_rst(_as_rst(call, content))
        elif call.name in CODE_LANGUAGES:
            named, _, rest = call.argument.partition(" ")
            if call.name == "math":
                content, named, rest = f"{call.argument}\n{content}", "", ""
            language = CODE_LANGUAGES[call.name] or named.lower()
            builder.add_code(Code(content.strip("\n"), language, call.options.get("caption", rest).replace("`", "")))
        elif call.name in CALLOUT_LABELS:
            self._write_callout(CALLOUT_LABELS[call.name], f"{call.argument}\n{content}", call)
        elif call.name in VERSION_LABELS:
            version, _, words = call.argument.partition(" ")
            self._write_callout(f"{VERSION_LABELS[call.name]} {version}".strip(), f"{words}\n{content}", call)
        elif call.name == "admonition":
            self._write_callout(self.page.cleaner.line(call.argument).rstrip(":") or "Note", content, call)
        elif call.name in _TABS:
            builder.add_tab(self.page.cleaner.line(call.argument))
            self.page.write(content)
        elif call.name in _LAYOUT or call.name in _TITLED or call.name in ("figure", "image"):
            self._write_box(call, content)
        else:
            self._write_other(call, content, is_fenced=is_fenced)

    def _write_callout(self, label: str, content: str, call: "Call") -> None:
        # A field list that opens the content looks like options.
        fields = [f"{name}: {value}" for name, value in call.options.items() if name not in _STYLE_OPTIONS]
        with self.page.builder.inside(0, holder=Block(Kind.CALLOUT, label=label)):
            self.page.write("\n\n".join([content.strip("\n"), *fields]))

    def _write_box(self, call: "Call", content: str) -> None:
        if call.name in _TITLED and call.argument:
            self.page.write(f"**{call.argument}**")
        self.page.write("\n\n".join(call.options[name] for name in _SHOWN_OPTIONS if name in call.options))
        if call.name == "list-table" and (rows := _rows(content)):
            has_header = call.options.get("header-rows", "0") != "0"
            cells = [[self.page.cleaner.line(cell) for cell in row] for row in rows]
            self.page.builder.add_blocks([table_row(row, header=has_header and not n) for n, row in enumerate(cells)])
        else:
            self.page.write(content)
        if call.name in ("tabs", "tab-set"):
            self.page.builder.end_tabs()

    def _write_other(self, call: "Call", content: str, *, is_fenced: bool) -> None:
        from anydocs.ingest.formats.rst.objects import is_object

        options = "; ".join(f"{name}: {value}" if value else name for name, value in call.options.items())
        about = " ".join(filter(None, [call.argument, options and f"({options})"]))
        if is_object(call):
            self.write_rst(_as_rst(call, ""))
            self.page.write(content)
        elif is_fenced:  # as R Markdown's ```{r} is, it may be code, which must not be read as Markdown
            if content.strip():
                self.page.builder.add_code(Code(content.strip("\n"), call.name.lower(), about.replace("`", "")))
            else:
                self.page.write(f"**{call.name}:** {about}")
        else:
            self.page.write(f"**{call.name}:** {about}\n\n{content}")


def _call_of(directive: Directive) -> "Call":
    from anydocs.ingest.formats.rst.tree import Call

    call = Call(directive.name.lower(), directive.argument)
    if block := _YAML_OPTIONS.match(directive.text):
        pairs = _YAML_OPTION.findall(block[1])
        call.options = {name: _unquoted(" ".join(value.split()).lstrip("|> ")) for name, value in pairs}
        call.content = directive.text[block.end() :].split("\n")
        return call
    lines = directive.text.split("\n")
    taken = 0
    while taken < len(lines) and (option := _OPTION.fullmatch(lines[taken].strip())):
        call.options[option[1]] = f"{call.options.get(option[1], '')} {_unquoted(option[2] or '')}".strip()
        taken += 1
    call.content = lines[taken:]
    return call


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _as_rst(call: "Call", content: str) -> str:
    options = "".join(f":{name}: {value}\n" for name, value in call.options.items())
    if call.name == "toctree":
        content = re.sub(r"^(?!.*://)(.*)\.(?:md|ipynb)(?=>?$)", r"\1", content, flags=re.M)
    return f".. {call.name}:: {call.argument}\n" + textwrap.indent(f"{options}\n{content}", "   ")


def _aliases(label: str) -> str:
    """The id that Sphinx makes of a label."""
    return alias(re.sub(r"[\W_]+", "-", label.lower()).strip("-"))


def _rows(list_table: str) -> list[list[str]]:
    """Empty unless it is a list of lists with no code in its cells, which a row could not show."""
    before, *rows = re.split(r"^[*+-](?=\s)", textwrap.dedent(list_table), flags=re.M)
    cells = [re.split(r"^ {1,4}[*+-](?=\s|$)", row, flags=re.M) for row in rows]
    if before.strip() or "```" in list_table or any(row[0].strip() for row in cells):
        return []
    return [row[1:] for row in cells]
