"""Directives whose text is in another file. They are resolved while parsing, so that its labels and titles count."""

import ast
import difflib
import posixpath
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from importlib import resources

from docutils import nodes

from anydocs.ingest.formats import format_of, markdown
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.rst.tree import Call, Directive, Foreign
from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.ingest.includes.selection import Span, after, before, dedented, in_spans, parse_spans
from anydocs.ingest.tree import folders_above
from anydocs.text.blocks import Block, Kind

Parse = Callable[[str], list[nodes.Node]]

_CHARACTER_SET = re.compile(r"<([\w-]{1,40}\.txt)>")  # such as <isonum.txt>, which comes with docutils
_LANGUAGES = {"py": "python", "txt": "text"}  # by suffix, where they differ
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def target_of(call: Call) -> str:
    """The file that a directive takes its text from, if any."""
    if call.name in ("csv-table", "raw"):
        return call.options.get("file") or call.options.get("url", "")
    if call.name == "plot":
        return call.argument.partition(" ")[0]  # a function's name may follow
    is_include = call.name in ("include", "literalinclude", "mdinclude")
    return call.argument.replace("\n", "") if is_include else ""


def included_nodes(call: Call, includer: Includer, parse: Parse) -> list[nodes.Node]:
    target = target_of(call)
    try:
        standard = _character_set(target)
        found = parse(standard) if standard else _resolved(call, target, includer, parse)
    except UnresolvedError as error:
        found = [Foreign([Block(Kind.PARAGRAPH, includer.mark(target, error))])]
    return [*found, *parse("\n".join(call.content))]


def source_folder(includer: Includer) -> str | None:
    """Sphinx's, which names that start with "/" are relative to."""
    tree = includer.tree
    return next((folder for folder in folders_above(includer.page) if tree and tree.resolve(folder, "conf.py")), None)


def _character_set(target: str) -> str:
    if named := _CHARACTER_SET.fullmatch(target):
        file = resources.files("docutils.parsers.rst") / "include" / named[1]
        if file.is_file():
            return file.read_text(encoding="utf-8")
    return ""


def _resolved(call: Call, target: str, includer: Includer, parse: Parse) -> list[nodes.Node]:
    name = _find(target, includer)
    text = includer.read(name, call.options.get("encoding"))
    options = call.options
    if call.name in ("csv-table", "raw"):
        return [Directive(replace(call, content=text.split("\n")))]
    if call.name in ("literalinclude", "plot"):
        return [_literal(call, name, text, includer)]
    text = _included_part(text, options)
    if "literal" in options or "code" in options:
        return [Directive(Call("code", options.get("code") or "text", options, text.split("\n")))]
    parser = options.get("parser", "").lower()
    is_markdown = re.search("myst|mark", parser) if parser else format_of(name) == "markdown"
    with includer.inside(name, part=repr(options) if options else ""):
        return [_markdown(text, includer)] if is_markdown or call.name == "mdinclude" else parse(text)


def _find(target: str, includer: Includer) -> str:
    if not target.startswith("/"):
        # Sphinx looks from the page, even in an included file; docutils alone looks from that file.
        return includer.find(target, [posixpath.dirname(includer.page), includer.folder])
    source = source_folder(includer)
    return includer.find(target.lstrip("/"), folders_above(includer.page) if source is None else [source])


def _included_part(text: str, options: dict[str, str]) -> str:
    """Unlike literalinclude's, these lines count from 0, and the texts cut within a line."""
    text = "\n".join(text.split("\n")[_number(options, "start-line") : _number(options, "end-line")])
    if sought := options.get("start-after"):
        text = after(text, sought)
    if sought := options.get("end-before"):
        text = before(text, sought)
    return text


def _markdown(text: str, includer: Includer) -> Foreign:
    document = markdown.read_dialect(
        RawFile(text, tree=includer.tree, tree_name=includer.current), mdx=False, includer=includer
    )
    includer.record.notes += document.notes
    return Foreign(document.blocks)


def _literal(call: Call, name: str, text: str, includer: Includer) -> Directive:
    options = dict(call.options)
    suffix = posixpath.splitext(name)[1][1:]
    language = options.get("language") or _LANGUAGES.get(suffix, suffix)
    if options.get("caption") == "":
        options["caption"] = f"``{call.argument}``"
    if older := options.get("diff"):
        old_lines = includer.read(_find(older, includer)).split("\n")
        lines = difflib.unified_diff(old_lines, text.split("\n"), older, call.argument, lineterm="")
        return Directive(Call("code", "diff", options, list(lines)))
    return Directive(Call("code", language, options, literal_part(text, options).split("\n")))


def literal_part(text: str, options: dict[str, str]) -> str:
    """What literalinclude's options leave of a file. Each works on what the one before has left, as in Sphinx."""
    if wanted := options.get("pyobject"):
        text = in_spans(text, [_python_object(text, wanted)])
    if sought := options.get("start-at") or options.get("start-after"):
        text = after(text, sought, whole_lines=True, inclusive="start-at" in options)
    if sought := options.get("end-at"):
        text = before(text, sought, whole_lines=True, inclusive=True)
    elif sought := options.get("end-before"):
        first, line_end, rest = text.partition("\n")  # the first line never ends it
        text = before(rest, sought, whole_lines=True)
        text = first + line_end + text if text else first
    if lines := options.get("lines"):
        text = in_spans(text, parse_spans(lines))
    if "dedent" in options:
        text = dedented(text, _number(options, "dedent"))
    return "\n".join(filter(None, [options.get("prepend"), text, options.get("append")]))


def _python_object(code: str, dotted_name: str) -> Span:
    """The code is parsed, never run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd escapes, which are not ours to report
            holder: ast.AST = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnresolvedError("it cannot be parsed as Python") from error
    span = Span()
    for name in dotted_name.split("."):
        found = _definitions(holder).get(name)
        if found is None:
            raise UnresolvedError(f"it does not define {dotted_name[:80]}")
        span = Span(min(node.lineno for node in (found, *found.decorator_list)), found.end_lineno or -1)
        holder = found
    return span


def _definitions(holder: ast.AST) -> dict[str, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    """Also those under an `if` or a `try`. The last of a name wins, as the one after its overloads does."""
    found = {}
    waiting = list(ast.iter_child_nodes(holder))[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            found[node.name] = node
        else:
            waiting += list(ast.iter_child_nodes(node))[::-1]
    return found


def _number(options: dict[str, str], name: str) -> int | None:
    written = options.get(name)
    if written and not re.fullmatch(r"-?\d{1,9}", written):
        raise UnresolvedError(f"its {name} is not a number")
    return int(written) if written else None
