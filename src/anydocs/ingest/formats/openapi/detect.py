"""Whether a JSON or YAML text describes an API. Most do not, and are told without being parsed."""

import json
import re

_JSON_VERSION = re.compile(r'"(?:openapi"\s*+:\s*+"?3|swagger"\s*+:\s*+"?2)\.\d')
_YAML_VERSION = re.compile(
    r"""^( *+)["']?(?:openapi["']? *+:\s++["']?3|swagger["']? *+:\s++["']?2)\.\d""",
    re.M,
)
_YAML_MARGIN = re.compile(r"^( *+)[^\s#%-]", re.M)


def is_json(text: str) -> bool:
    return bool(re.match(r"\s*+\{", text))


def is_api_description(text: str) -> bool:
    """It takes the format's version and `info`, both at the top level."""
    if "openapi" not in text and "swagger" not in text:
        return False
    if is_json(text):
        return bool(_JSON_VERSION.search(text)) and _has_json_keys(text)
    first_key = _YAML_MARGIN.search(text)
    margin = first_key[1] if first_key else ""
    has_version = any(found[1] == margin for found in _YAML_VERSION.finditer(text))
    return has_version and bool(re.search(rf"""^{margin}["']?info["']? *+:""", text, re.M))


def _has_json_keys(text: str) -> bool:
    try:
        top = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return '"info"' in text and '"paths"' in text  # a broken one, which the reader will report
    return "info" in top and ("openapi" in top or "swagger" in top)
