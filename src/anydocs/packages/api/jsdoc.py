"""A JSDoc comment as blocks: its Markdown, then its tags."""

import re
import textwrap

from anydocs.packages.api.docstrings import definition_blocks, text_blocks
from anydocs.text.blocks import Block, Kind, code_span

_TAG = re.compile(r" *@(\w+)(?:[ \t]+|$)")
_FENCE = re.compile(r" *(?:```|~~~)")
_LINK = re.compile(r"\{@link(?:code|plain)? +([^\s|}]+)[ |]*([^}]*)\}")
_TYPE = r"(?:\{(?P<type>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})?"
_PARAMETER = re.compile(rf"{_TYPE}\s*(?P<name>\[[^\n]*?\](?=\s|$)|\S+)\s*(?:- +)?(?P<text>.*)", re.S)
_RESULT = re.compile(rf"{_TYPE}\s*(?:- +)?(?P<text>.*)", re.S)
_CAPTION = re.compile(r"\s*<caption>(.*?)</caption>", re.S)
_INLINE_DEPRECATION = re.compile(r"\A[^\n`]* @deprecated\b(.*)")
_INTERNAL = re.compile(r"^ *@(?:internal|private|hidden|api private)\b", re.M)
_NAMING_TAGS = frozenset({"param", "arg", "argument", "prop", "property", "typeParam", "template"})
_PROSE_TAGS = frozenset({"description", "desc", "remarks", "summary"})
_LABELS = {"return": "Returns", "defaultValue": "Default", "exception": "Throws", "see": "See"}
_EXAMPLE_TAG = "example"
# What these say is in the symbol's name, kind or deprecation already, or is for a documentation generator alone.
_SILENT_TAGS = frozenset(
    """category deprecated memberOf memberof static public export function func method name module namespace class
    constructor override inheritdoc inheritDoc overload group __NO_SIDE_EFFECTS__""".split()
)


def jsdoc_blocks(doc: str, language: str) -> list[Block]:
    """`doc` has neither stars nor a margin. Examples with no fence are taken to be in `language`."""
    return [block for tag, text in split_tags(doc) for block in _tag_blocks(tag, text, language)]


def split_tags(doc: str) -> list[tuple[str, str]]:
    """Each tag with its text, after the description, whose tag is empty. A decorator in an example is no tag."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    in_fence = False
    for line in doc.split("\n"):
        tag = None if in_fence else _TAG.match(line)
        if tag and not (parts[-1][0] == _EXAMPLE_TAG and tag[1][0].isupper()):
            line = line[tag.end() :]
            parts.append((tag[1], []))
        parts[-1][1].append(line)
        if _FENCE.match(line):
            in_fence = not in_fence
    return [(tag, "\n".join(lines).rstrip()) for tag, lines in parts]


def deprecation(doc: str) -> str | None:
    """The message of `@deprecated`, which may be empty."""
    if "@deprecated" not in doc:
        return None
    messages = [text for tag, text in split_tags(doc) if tag == "deprecated"] or _INLINE_DEPRECATION.findall(doc)
    return " ".join(without_links(messages[0]).split()) if messages else None


def is_internal(doc: str) -> bool:
    return bool(_INTERNAL.search(doc))


def without_links(text: str) -> str:
    """With each `{@link}` as Markdown."""

    def markdown(link: re.Match[str]) -> str:
        target, label = link[1], link[2].strip()
        if re.match(r"https?://", target):
            return f"[{label or target}]({target})"
        return label or code_span(target)

    return _LINK.sub(markdown, text)


def _tag_blocks(tag: str, text: str, language: str) -> list[Block]:
    if tag == _EXAMPLE_TAG:
        return _example_blocks(text, language)
    if tag in _SILENT_TAGS:
        return []
    text = without_links(text)
    if not tag or tag in _PROSE_TAGS:
        return text_blocks(text, "markdown")
    if tag in _NAMING_TAGS and (named := _PARAMETER.fullmatch(text)):
        kind = f" ({code_span(named['type'])})" if named["type"] else ""
        return definition_blocks(code_span(named["name"]) + kind, named["text"], "markdown")
    label = _LABELS.get(tag, tag[0].upper() + tag[1:])
    if label in ("Returns", "Throws") and (result := _RESULT.fullmatch(text)) and result["type"]:
        text = f"{code_span(result['type'])} {result['text']}"
    if not text.strip():
        return [Block(Kind.PARAGRAPH, f"{label}.")]
    gap = "\n\n" if _FENCE.match(text.lstrip("\n")) else " "
    return text_blocks(f"{label}:{gap}{text.strip()}", "markdown")


def _example_blocks(text: str, language: str) -> list[Block]:
    blocks = []
    if caption := _CAPTION.match(text):
        blocks, text = text_blocks(caption[1], "markdown"), text[caption.end() :]
    if any(map(_FENCE.match, text.split("\n"))):
        return blocks + text_blocks(without_links(text), "markdown")
    code = textwrap.dedent(text).strip("\n")
    return [*blocks, Block(Kind.CODE, code, language=language)] if code else blocks
