"""The lines that `include::` and Spring's `include-code::` take from another file."""

import posixpath
import re
import textwrap
from contextlib import suppress

from anydocs.ingest.formats.asciidoc.antora import find_resource
from anydocs.ingest.formats.asciidoc.attributes import Attributes
from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.ingest.includes.selection import in_spans, parse_spans
from anydocs.text.blocks import Block, Kind

_TAG = re.compile(r"\b(?P<edge>tag|end)::(?P<name>[^\s\[]{1,200}+)\[\](?!\S)")
_PAGE_FOLDER = "{docdir}/"
_CODE_SUFFIXES = {"java": "java", "kotlin": "kt", "groovy": "groovy", "xml": "xml"}


def find(includer: Includer, target: str) -> str:
    if target.startswith(_PAGE_FOLDER):
        return includer.find(target.removeprefix(_PAGE_FOLDER), [posixpath.dirname(includer.page)])
    if "://" in target:
        raise UnresolvedError("it is an address, not a file of the source")
    return find_resource(includer, target)


def wanted_text(includer: Includer, name: str, options: dict[str, str]) -> str:
    text = includer.read(name, options.get("encoding"))
    if lines := options.get("lines"):
        text = in_spans(text, sorted(parse_spans(lines, "..")))
    elif tags := options.get("tag") or options.get("tags"):
        wanted = {tag.strip().lstrip("!"): "!" not in tag for tag in re.split("[,;]", tags) if tag.strip()}
        named = {tag for tag, is_wanted in wanted.items() if is_wanted and tag not in ("*", "**")}
        if missing := named - {mark["name"] for mark in _TAG.finditer(text)}:
            reason = f"it has no region {', '.join(sorted(missing))[:80]}"
            if missing == named:
                raise UnresolvedError(reason)
            includer.record.notes.append(f"{name}: {reason}")
        text = _tagged(text, wanted)
    return indented(text, options)


def indented(text: str, options: dict[str, str]) -> str:
    indent = options.get("indent", "")
    return textwrap.indent(textwrap.dedent(text), " " * int(indent)) if re.fullmatch(r"\d{1,2}", indent) else text


def _tagged(text: str, wanted: dict[str, bool]) -> str:
    """`*` stands for the regions that are not named, and `**` for the lines outside any region."""
    if "**" in wanted:
        outside = wanted["**"]
    elif "*" in wanted:
        outside = next(iter(wanted)) == "*" and not wanted["*"]
    else:
        outside = not any(wanted.values())
    others = wanted.get("*")
    if others is None and list(wanted.values())[:2] == [False, False] and wanted.get("**") is False:
        others = True  # `!**;!a` is every region but a
    open_regions: dict[str, bool] = {"": outside}  # whether each is shown, from the outermost in
    kept = []
    for line in text.split("\n"):
        is_shown = next(reversed(open_regions.values()))
        mark = _TAG.search(line)
        if mark is None:
            if is_shown:
                kept.append(line)
        elif mark["edge"] == "end":
            open_regions.pop(mark["name"], None)
        elif mark["name"] in wanted:
            open_regions[mark["name"]] = wanted[mark["name"]]
        elif others is not None:
            open_regions[mark["name"]] = others and (is_shown or len(open_regions) == 1)
    return "\n".join(kept)


def code_in_each_language(
    includer: Includer, attributes: Attributes, target: str, options: dict[str, str], *, section_id: str
) -> list[Block]:
    """Below each `include-LANGUAGE` folder, the file is in the package that is named after the section."""
    steps = [section_id.replace(".", "/")]
    if target.startswith("./"):
        steps.insert(0, posixpath.dirname(includer.page).partition("/pages/")[2])
    path = posixpath.normpath(posixpath.join(*(step.replace("-", "") for step in steps), target))
    names = {}
    for language, suffix in _CODE_SUFFIXES.items():
        if folder := attributes.values.get(f"include-{language}"):
            with suppress(UnresolvedError):  # few examples come in every language
                names[language] = find(includer, f"{folder}/{path}.{suffix}")
    if not names:
        return [Block(Kind.PARAGRAPH, includer.mark(target, f"there is no {path[:200]} in any language"))]
    blocks = []
    for language, name in names.items():
        try:
            code = wanted_text(includer, name, options)
        except UnresolvedError as error:
            code = includer.mark(posixpath.basename(name), error)
        blocks.append(Block(Kind.TAB, "XML" if language == "xml" else language.title()))
        blocks.append(Block(Kind.CODE, code.strip("\n"), language=language))
    return [*blocks, Block(Kind.TABS_END)] if len(names) > 1 else blocks[1:]
