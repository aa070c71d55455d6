"""The YAML or TOML block that may open a Markdown page."""

import re

_BLOCK = re.compile(r"\s*+---[ \t]*\n((?:[^\n]*+\n){0,400}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_BLOCK = re.compile(r"\s*+\+\+\+\n((?:[^\n]*+\n){0,400}?)\+\+\+(?:\n|\Z)")
_TOML_FIELD = re.compile(r"""^(\w+) *= *(["'])(.*)\2""", re.M)
_FIELD = re.compile(r"^([\w-]+) *: +(.+)", re.M)
_MAX_FLOW_BRACKETS = 200  # libyaml recurses on each, and is quadratic in their depth


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The block's plain values by lower-case key, and the text after it."""
    if toml := _TOML_BLOCK.match(text):
        return {key.lower(): value for key, _, value in _TOML_FIELD.findall(toml[1])}, text[toml.end() :]
    block = _BLOCK.match(text)
    if not block or not re.match(r"(?:[ \t]*(?:#.*)?\n)*+ *[\"']?[\w-]+[\"']? *:", block[1]):
        return {}, text
    return {key.lower(): " ".join(value.split()) for key, value in _fields(block[1]).items()}, text[block.end() :]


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
