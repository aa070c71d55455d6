"""The sections of an API's page: the API itself, its tags, each operation, each schema, and how to authenticate."""

import re
from typing import Any

from anydocs.errors import IngestError
from anydocs.ingest.formats.document import Document
from anydocs.ingest.formats.openapi.data import TOO_DEEP, as_dict, as_list
from anydocs.ingest.formats.openapi.outline import Outline, code, line, schema_anchor
from anydocs.text.blocks import Block, Kind

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_ROUTES = {"paths": "", "webhooks": "Webhook ", "x-webhooks": "Webhook "}
_NOT_IN_THE_OPENING = (*_ROUTES, "openapi", "swagger", "info", "tags", "components", "definitions")
_SHARED_IN_SWAGGER = ("parameters", "responses", "securityDefinitions")


def document_of(api: dict[str, Any]) -> Document:
    outline = Outline(api)
    title = line(as_dict(api.get("info")).get("title", ""))
    components = as_dict(api.get("components"))
    try:
        _opening(outline, api, title or "API")
        for key, prefix in _ROUTES.items():
            for path, item in as_dict(api.get(key)).items():
                _path(outline, prefix, path, outline.resolved(item))
        for name, schema in (as_dict(api.get("definitions")) | as_dict(components.get("schemas"))).items():
            _heading(outline, f"{line(name)} schema", schema_anchor(name))
            outline.entry("", schema)
        if schemes := as_dict(components.get("securitySchemes") or api.get("securityDefinitions")):
            _heading(outline, "Authentication")
            for name, scheme in schemes.items():
                outline.entry(code(name), scheme)
    except RecursionError as error:
        raise IngestError(TOO_DEEP) from error
    notes = [f"the $ref {reference} is named but not read" for reference in sorted(outline.unresolved)]
    return Document(outline.blocks, title=title, notes=notes)


def _opening(outline: Outline, api: dict[str, Any], title: str) -> None:
    info = dict(as_dict(api.get("info")))
    info.pop("title", None)
    description = info.pop("description", "")
    outline.add(Block(Kind.HEADING, title, level=1))
    outline.entry("", info)
    general = {key: value for key, value in api.items() if key not in (*_NOT_IN_THE_OPENING, *_SHARED_IN_SWAGGER)}
    _security(outline, general.pop("security", None))
    outline.entry("", general)
    outline.prose(description, below=1)
    for tag in map(as_dict, as_list(api.get("tags"))):
        if about := {key: value for key, value in tag.items() if key != "name"}:
            _heading(outline, line(tag.get("name", "")))
            outline.entry("", about)


def _path(outline: Outline, prefix: str, path: str, item: dict[str, Any]) -> None:
    shared = {key: value for key, value in item.items() if key not in _METHODS}
    methods = [key for key in item if key in _METHODS]
    if shared and not methods:
        _heading(outline, prefix + code(path))
        outline.entry("", shared)
    for method in methods:
        _operation(outline, prefix + code(f"{method.upper()} {path}"), outline.resolved(item[method]), dict(shared))


def _operation(outline: Outline, route: str, own: dict[str, Any], shared: dict[str, Any]) -> None:
    """`shared` is what the path says for all of its operations."""
    summary = line(own.pop("summary", "") or "")
    anchor = re.sub(r"[^\w.-]+", "-", line(own.get("operationId", "")))
    _heading(outline, f"{route}: {summary}" if summary else route, anchor or None)
    listed = [*as_list(shared.pop("parameters", None)), *as_list(own.pop("parameters", None))]
    # An operation's own parameter replaces the path's of the same name and place.
    parameters = {line([p.get("name"), p.get("in"), p.get("$ref")]): p for p in map(outline.resolved, listed)}
    body = own.pop("requestBody", None)
    responses = as_dict(own.pop("responses", None))
    security = own.pop("security", None)
    samples = {key: own.pop(key) for key in list(own) if key.startswith("x-code")}
    outline.prose(own.pop("description", "") or "")
    outline.entry("", shared)
    outline.entry("", own)
    _security(outline, security)
    if parameters:
        outline.add(Block(Kind.PARAGRAPH, "**Parameters**"))
    for parameter in parameters.values():
        outline.entry(code(parameter.pop("name")) if "name" in parameter else "parameter", parameter)
    if body:
        outline.add(Block(Kind.PARAGRAPH, "**Request body**"))
        outline.entry("", body)
    if responses:
        outline.add(Block(Kind.PARAGRAPH, "**Responses**"))
    for status, response in responses.items():
        outline.entry(code(status), response)
    outline.entry("", samples)


def _security(outline: Outline, choices: Any) -> None:
    if not isinstance(choices, list):
        return
    ways = []
    for choice in choices:
        schemes = [" ".join(map(code, [name, *as_list(scopes)])) for name, scopes in as_dict(choice).items()]
        ways.append(" and ".join(schemes) or "none")
    outline.add(Block(Kind.PARAGRAPH, f"Authentication: {' or '.join(ways) or 'none'}"))


def _heading(outline: Outline, text: str, anchor: str | None = None) -> None:
    outline.add(Block(Kind.HEADING, text, level=2, anchor=anchor))
