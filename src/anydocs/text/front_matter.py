"""The YAML or TOML block that may open a Markdown page."""

import json
import re

_BLOCK = re.compile(r"\s*+---[ \t]*\n((?:[^\n]*+\n){0,400}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_BLOCK = re.compile(r"\s*+\+\+\+[ \t]*\n((?:[^\n]*+\n){0,400}?)\+\+\+[ \t]*(?:\n|\Z)")
_TOML_FIELD = re.compile(r"""^(\w+) *= *(["'])(.*)\2""", re.M)
_FIELD = re.compile(r"^([\w-]+) *: +(.+)", re.M)
# A block with none of these keys and no heading after it is the text's own YAML, as the first of several manifests is.
_PAGE_KEY = re.compile(
    r"""^[ ]?["']?(?:[\w-]*(?:title|description|url)|(?:sidebar|nav|toc|hide|menu|ms\.)[\w-]*|id|slug|permalink|layout
    |template|weight|order|date|authors?|tags|categories|keywords|aliases|draft|icon|outline|summary|source|canonical
    |search|status|jupytext|orphan|myst|redirect_from)["']?[ ]*:""",
    re.M | re.I | re.X,
)
_HEADING = re.compile(r"\s*+#{1,6} ")
_MAX_FLOW_BRACKETS = 200  # libyaml recurses on each, and is quadratic in their depth


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The block's plain values by lower-case key, and the text after it."""
    if toml := _TOML_BLOCK.match(text):
        return {key.lower(): value for key, value in _toml_fields(toml[1]).items()}, text[toml.end() :]
    block = _BLOCK.match(text)
    if not block or not re.match(r"(?:[ \t]*(?:#.*)?\n)*+ *[\"']?[\w-]+[\"']? *:", block[1]):
        return {}, text
    if not _PAGE_KEY.search(block[1]) and not _HEADING.match(text, block.end()):
        return {}, text
    return {key.lower(): " ".join(value.split()) for key, value in _fields(block[1]).items()}, text[block.end() :]


def with_fields(text: str, fields: dict[str, str]) -> str:
    """The page with these values set in its front matter, in whichever language that is written."""
    if not fields:
        return text
    if toml := _TOML_BLOCK.match(text):
        return f"+++\n{_toml_with(toml[1], fields)}+++\n{text[toml.end() :]}"
    body = split_front_matter(text)[1]
    opening = text[: len(text) - len(body)].rstrip()[: -len("---")] or "---\n"
    return f"{opening}{_lines(fields, ': ')}---\n{body}"


def _toml_with(block: str, fields: dict[str, str]) -> str:
    import tomlkit

    try:
        document = tomlkit.parse(block)
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError):
        return block + _lines(fields, " = ")  # a broken block is read line by line, and the last one wins
    for key in [key for key in document if key.lower() in fields]:
        del document[key]
    return _lines(fields, " = ") + document.as_string()  # first, as a later key would belong to a table


def _lines(fields: dict[str, str], separator: str) -> str:
    """A JSON string is a string in YAML and in TOML too."""
    return "".join(f"{key}{separator}{json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def _toml_fields(block: str) -> dict[str, str]:
    import tomllib

    try:
        return {key: value for key, value in tomllib.loads(block).items() if isinstance(value, str)}
    except (ValueError, RecursionError):
        return {key: value for key, _, value in _TOML_FIELD.findall(block)}


def _fields(block: str) -> dict[str, str]:
    import yaml

    try:
        # BaseLoader keeps every scalar as text, so `title: 1.10` and `title: No` survive.
        shallow = block.count("[") + block.count("{") <= _MAX_FLOW_BRACKETS
        fields = yaml.load(block, Loader=yaml.BaseLoader) if shallow else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        fields = None
    if not isinstance(fields, dict):  # generators often leave a colon in a title unquoted
        fields = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(block)}
    return {key: value for key, value in fields.items() if isinstance(value, str)}
