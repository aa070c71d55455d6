"""The shape of the code, and the manual's agreement with it."""

import ast
import json
import re

import pytest
from support.product import ROOT, cli, refs

from anydocs.catalog.spec_files import KEYS
from anydocs.cli.build import main as build_command
from anydocs.cli.group import COMMANDS, group
from anydocs.server.tools import TOOLS
from anydocs.text.anchors import STYLES

LAYERS = """__main__ cli clients server replies __init__ api sync search builder ingest store release index embedding catalog
text net records files process settings errors""".split()
MANUAL = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "docs").glob("*.md"))


def test_a_module_imports_only_from_those_below_it():
    for file in (ROOT / "src" / "anydocs").rglob("*.py"):
        own = file.relative_to(ROOT / "src" / "anydocs").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("anydocs"):
                for layer in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert LAYERS.index(layer) >= LAYERS.index(own), f"{file} imports {layer}"
                    assert layer != "builder" or own in ("cli", "sync", "builder"), f"{file} imports the builder"


def test_the_manual_names_everything_that_a_user_can_type():
    commands = [build_command, *(group.get_command(None, name) for name in COMMANDS)]
    options = {max(parameter.opts, key=len) for command in commands for parameter in command.params}
    code = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "src").rglob("*.py"))
    names = {f"anydocs {name}" for name in COMMANDS} | {option for option in options if option.startswith("--")}
    names |= {f"`{name}`" for name in [*TOOLS, *KEYS, *STYLES, *re.findall(r"\bANYDOCS_[A-Z_]+", code)]}
    assert sorted(name for name in names if name not in MANUAL) == []


def test_links_between_the_docs_lead_somewhere():
    for file in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#\s]+\.md)", file.read_text(encoding="utf-8")):
            assert (file.parent / target).is_file(), f"{file.name} links to {target}"


def test_the_readmes_search_works_with_no_index_and_no_network():
    query = re.search(r'run --no-dev anydocs search "([^"]+)"', (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    result = cli("search", query, "--source", "anydocs")
    assert refs(result.stdout)[0].startswith("anydocs/adding")
    assert "NOTE" not in result.stdout


def test_the_marketplace_leads_to_a_plugin_that_runs_this_repository():
    (listed,) = json.loads((ROOT / ".claude-plugin" / "marketplace.json").read_bytes())["plugins"]
    plugin = json.loads((ROOT / listed["source"] / ".claude-plugin" / "plugin.json").read_bytes())
    assert plugin["name"] == listed["name"]
    assert plugin["mcpServers"]["anydocs"]["args"][-3:] == ["--from", "${CLAUDE_PLUGIN_ROOT}", "anydocs"]
    assert (ROOT / listed["source"] / "pyproject.toml").is_file()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(name):
    assert f"anydocs {name}" in cli(name, "--help").stdout.partition("Examples:")[2]
