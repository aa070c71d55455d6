"""MyST's `{include}`, which has the options of docutils' own and reads its file as Markdown."""

import posixpath
from typing import TYPE_CHECKING

from anydocs.ingest.formats.markdown.scanner import Code
from anydocs.ingest.includes.includer import UnresolvedError
from anydocs.ingest.includes.selection import after, before
from anydocs.ingest.tree import folders_above
from anydocs.text.front_matter import split_front_matter

if TYPE_CHECKING:
    from anydocs.ingest.formats.markdown.myst import Myst
    from anydocs.ingest.formats.rst.tree import Call


def write_include(myst: "Myst", call: "Call") -> None:
    includer = myst.includer
    try:
        # A leading slash means Sphinx's source folder, which is somewhere above the page.
        is_rooted = posixpath.isabs(call.argument)
        folders = folders_above(includer.page) if is_rooted else [includer.folder, posixpath.dirname(includer.page)]
        name = includer.find(call.argument.lstrip("/"), folders)
        text = _selected(includer.read(name), call.options)
        if "literal" in call.options or "code" in call.options:
            myst.page.builder.add_code(Code(text.strip("\n"), call.options.get("code", "")))
            return
        with includer.inside(name, str(call.options)):
            myst.page.write(split_front_matter(text)[1])
    except UnresolvedError as error:
        myst.page.builder.add_prose(includer.mark(call.argument, error))


def _selected(text: str, options: dict[str, str]) -> str:
    try:
        start, end = (int(options[name]) if name in options else None for name in ("start-line", "end-line"))
    except ValueError as error:
        raise UnresolvedError("its start-line or end-line is not a number") from error
    text = "\n".join(text.split("\n")[start:end])
    if options.get("start-after"):
        text = after(text, options["start-after"])
    if options.get("end-before"):
        text = before(text, options["end-before"])
    return text
