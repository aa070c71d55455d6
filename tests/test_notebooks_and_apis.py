import json
import random
import re

import pytest
import yaml
from support.product import cli, cli_json, write_files
from support.site import Response

from anydocs.errors import IngestError
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.openapi.detect import is_api_description
from anydocs.text.blocks import to_markdown

OPENING = "openapi: 3.1.0\ninfo: {title: Kettle, version: 1.10}\n"
API = f"""{OPENING}
paths:
  /jobs:
    parameters: [$ref: '#/components/parameters/Failed']
    get:
      summary: List jobs
      responses:
        200:
          description: The jobs
          content:
            application/json: {{schema: {{type: array, items: {{$ref: '#/components/schemas/Job'}}}}}}
        404: {{$ref: 'errors.yaml#/Missing'}}
        500: {{$ref: '#/components/responses/Loop'}}
components:
  responses:
    Loop: {{$ref: '#/components/responses/Loop'}}
  parameters:
    Failed: {{name: only_failed, in: query, description: Failed ones, schema: {{type: string, enum: [yes, no]}}}}
  schemas:
    Job:
      required: [parent]
      properties:
        parent: {{$ref: '#/components/schemas/Job'}}
"""


def shown(format_name, text):
    return to_markdown(read_as(format_name, RawFile(text)).blocks)


def cell(kind, source, **more):
    return {"cell_type": kind, "source": source, **more}


def test_a_notebook_gives_its_cells_without_outputs():
    cells = [
        cell("markdown", ["# Use\n", "![plot](attachment:a.png)\n```\nopen"], attachments={"a.png": {"x": "AAAA"}}),
        cell("code", "# boil\nboil()", outputs=[{"text": "printed"}]),
        cell("raw", ".. note:: Hot\x02.", metadata={"raw_mimetype": "text/restructuredtext"}),
    ]
    text = json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "R"}}})
    assert shown("notebook", text) == "# Use\n\n```\nopen\n```\n\n```r\n# boil\nboil()\n```\n\n**Note:** Hot.\n\n"


@pytest.mark.parametrize("text", ["{", "[]", "{}", '{"cells": [1]}', '{"cells": [{"source": 1}]}'])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(IngestError, match="not a Jupyter notebook"):
        shown("notebook", text)


def test_an_api_has_a_section_for_each_operation_and_schema():
    document = read_as("openapi", RawFile(API))
    text = to_markdown(document.blocks)
    assert re.findall("^#.*", text, re.M) == ["# Kettle", "## `GET /jobs`: List jobs", "## Job schema"]
    assert "version: `1.10`" in text
    assert "- `only_failed` (string, in query, one of `yes`, `no`): Failed ones" in text
    assert "- `application/json` (array of [Job](#schema-Job))" in text
    assert "- `parent` ([Job](#schema-Job), required)" in text
    assert document.notes == ["the $ref errors.yaml#/Missing is named but not read"]


def test_a_reference_that_holds_itself_is_named():
    text = shown("openapi", OPENING + "x-a: {properties: {again: {items: {$ref: '#/x-a'}}}}")
    assert "see `#/x-a`" in text


def test_yaml_merges_are_followed():
    text = shown("openapi", OPENING + "definitions: {A: &a {type: string}, B: {<<: *a, format: date}}")
    assert "## B schema\n\nstring, format: `date`" in text


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases"),
        (
            f"a40: {{description: {'x' * 9999}}}\n"
            + "".join(f"b{n}: {{oneOf: [$ref: '#/b{n + 1}', $ref: '#/b{n + 1}']}}\n" for n in range(30))
            + "b30: {$ref: '#/a40'}",
            "references",
        ),
        ("a: " + "[" * 500, "nested deeper"),
        ("a: [", "not valid"),
    ],
    ids=["aliases", "references", "depth", "broken"],
)
def test_an_api_past_a_limit_is_refused(body, reason):
    with pytest.raises(IngestError, match=reason):
        shown("openapi", OPENING + body)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"info": {}, "paths": {}, "swagger": "2.0"}', True),
        ("# Made by hand\n---\ninfo:\n  title: A\n'openapi': \"3.0.3\"", True),
        ('{"info": "x", "dependencies": {"openapi": "3.0.1"}}', False),
        ("info: x\nspec:\n  openapi: 3.0.0\n  info: {}", False),
        ("[1, 2]", False),
    ],
)
def test_an_api_is_told_by_its_top_level(text, expected):
    assert is_api_description(text) is expected


def added_paths(where):
    result = cli("add", where, "--id", "mine")
    assert result.exit_code == 0, result.output
    assert "fail" not in result.output
    return {page["path"] for page in cli_json("pages", "mine")["pages"]}


def test_only_the_data_files_that_describe_an_api_are_pages(tmp_path):
    notebook = json.dumps({"cells": [cell("code", "pool.warm_up()")]})
    files = {"a.md": "# A\n\nText.", "a.json": "{", "package.json": "{}", "rest.yml": API, "tutorial.ipynb": notebook}
    write_files(tmp_path, files)
    assert added_paths(str(tmp_path)) == {"a", "rest", "tutorial"}
    assert "only_failed" in cli("search", "only_failed").output
    assert "pool.warm_up()" in cli("search", "warm_up").output


def test_an_api_is_added_by_its_url(serve):
    body = json.dumps(yaml.safe_load(API))
    site = serve({"/v3/api-docs": Response(body, headers={"Content-Type": "application/json"})})
    assert added_paths(f"{site.url}/v3/api-docs") == {"api-docs"}
    assert "GET /jobs" in cli("search", "only_failed").output


def numbered(text):
    numbers = iter(range(10**6))
    return re.sub("WORD", lambda _: f"word{next(numbers)}", text)


def words(text):
    return set(re.findall(r"word\d+", text))


@pytest.mark.parametrize("seed", range(20))
def test_no_word_of_a_notebook_is_lost(seed):
    rng = random.Random(seed)
    lines = ["WORD\n", "# WORD\n", "```\n", "- WORD\n", "\n", "    WORD\n", "| WORD |\n", "> WORD\n"]
    cells = [cell(rng.choice(["markdown", "code", "raw"]), rng.choices(lines, k=6)) for _ in range(10)]
    text = numbered(json.dumps({"cells": cells}))
    assert words(shown("notebook", text)) == words(text)


@pytest.mark.parametrize("seed", range(40))
def test_no_word_of_an_api_is_lost(seed):
    rng = random.Random(seed)

    def schema(depth):
        facts = dict.fromkeys(("description", "title", "type", "format", "default", "example", "x-own"), "WORD")
        facts |= {"enum": ["WORD", "WORD"], "required": ["WORD"], "examples": [{"WORD": "WORD"}]}
        if depth:
            facts |= {key: schema(depth - 1) for key in ("items", "additionalProperties")}
            facts |= {"oneOf": [schema(depth - 1)], "properties": {"WORD": schema(depth - 1)}}
        return dict(rng.sample(list(facts.items()), 4))

    def body():
        media = {"schema": schema(2), "examples": {"WORD": {"summary": "WORD", "value": ["WORD"]}}}
        return {"description": "WORD\n\n# WORD", "content": {"WORD": media}}

    operation = {
        "summary": "WORD",
        "tags": ["WORD"],
        "security": [{"WORD": ["WORD"]}],
        "parameters": [{"name": "WORD", "in": "WORD", "description": "WORD", "schema": schema(1)}],
        "requestBody": body(),
        "responses": {"200": body() | {"headers": {"WORD": schema(1)}}},
    }
    api = {
        "openapi": "3.1.0",
        "info": {"title": "WORD", "description": "WORD"},
        "tags": [{"name": "WORD", "description": "WORD"}],
        rng.choice(["paths", "webhooks"]): {"/WORD": {"description": "WORD", "post": operation}},
        "components": {"schemas": {"WORD": schema(3)}, "securitySchemes": {"WORD": {"scheme": "WORD"}}},
    }
    text = numbered(rng.choice([json.dumps, yaml.safe_dump])(api))
    assert words(shown("openapi", text)) == words(text)
