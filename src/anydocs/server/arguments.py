"""A tool's arguments as models really send them: numbers in quotes, nulls, and other names for a parameter."""

import re
from collections.abc import Mapping
from typing import Any

from anydocs.errors import RequestError
from anydocs.server.tools.tool import Parameter

# Only names that cannot mean anything else. A name that merely contains a parameter's may mean its opposite.
_SYNONYMS = {
    "query": "q question search keywords topic text user_query search_query query_text query_string search_term",
    "question": "q query user_question user_query",
    "path": "ref url uri id doc file doc_path page_path file_path",
    "pattern": "regex query q regex_pattern search_pattern",
    "source": "sources source_id source_name library library_name product package",
    "limit": "k top_k n count max_results num_results result_limit",
    "section": "anchor heading section_name section_title section_id",
    "prefix": "path folder path_prefix",
    "part": "part_number",
    "ignore_case": "case_insensitive",
    "code": "code_language",
    "url": "uri page_url",
    "text": "content",
    "package": "name package_name library library_name",
}
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def read_arguments(tool: str, given: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Raises RequestError, naming the argument at fault."""
    arguments: dict[str, Any] = {}
    given_as: dict[str, str] = {}
    for key, value in given.items():
        if value in (None, "", []):
            continue
        name = key if key in parameters else _parameter_called(key, parameters)
        if name is None:
            raise RequestError(f"{tool} has no argument {key[:60]!r}. It takes: {', '.join(parameters) or 'none'}.")
        converted = _converted(name, value, parameters[name].kind)
        if arguments.setdefault(name, converted) != converted:
            raise RequestError(
                f"{given_as[name][:60]!r} and {key[:60]!r} both mean `{name}`, but their values differ. Give one."
            )
        given_as[name] = key
    for name, parameter in parameters.items():
        if parameter.required and name not in arguments:
            raise RequestError(f"{tool} needs `{name}`, which is missing or empty.")
    return arguments


def _parameter_called(key: str, parameters: Mapping[str, Parameter]) -> str | None:
    for name in parameters:
        if _folded(key) in map(_folded, [name, *_SYNONYMS.get(name, "").split()]):
            return name
    return None


def _folded(name: str) -> str:
    """The same for snake_case, camelCase and kebab-case."""
    return re.sub(r"(?<=\w)[_-](?=\w)", "", name.strip().lower())


def _converted(name: str, value: Any, kind: type) -> Any:
    if name == "source" and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    text = str(value).strip().lower() if kind is not str else ""
    if kind is str and isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value).encode(errors="replace").decode()
    if kind is int and re.fullmatch(r"-?[0-9]{1,9}(?:\.0)?", text):
        return int(float(text))
    if kind is bool and text in _TRUTH:
        return _TRUTH[text]
    expected = {str: "text", int: "a whole number", bool: "true or false"}[kind]
    raise RequestError(f"`{name}` must be {expected}, not {str(value)[:60]!r}.")
