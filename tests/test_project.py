"""The shape of the code, and the manual's agreement with it."""

import ast
import importlib.metadata
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.product import ROOT, cli, refs

from anydocs.catalog.spec_files import KEYS
from anydocs.cli.build import main as build_command
from anydocs.cli.group import COMMANDS, group
from anydocs.server.tools import TOOLS
from anydocs.text.anchors import STYLES

LAYERS = """
__main__ cli clients server replies __init__ api changes sync search builder packages ingest store release index
embedding catalog text net records files process settings errors
""".split()
MANUAL = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "docs").glob("*.md"))


def test_a_module_imports_only_from_those_below_it():
    for file in (ROOT / "src" / "anydocs").rglob("*.py"):
        own = file.relative_to(ROOT / "src" / "anydocs").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("anydocs"):
                for layer in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert LAYERS.index(layer) >= LAYERS.index(own), f"{file} imports {layer}"
                    does_work = layer == "builder" and node.module != "anydocs.builder.report"  # which has only records
                    assert not does_work or own in ("cli", "sync", "builder"), f"{file} imports the builder"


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


def test_the_readmes_search_shows_an_installed_dependency_with_no_network(monkeypatch):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    query, package = re.search(r'run --no-dev anydocs search "([^"]+)" -s (\S+)', readme).groups()
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    reply = cli("search", query, "-s", package, project=ROOT).stdout
    assert refs(reply)[0].startswith(f"{package}/")
    assert importlib.metadata.version(package) in reply
    assert "connect=" in reply


def test_the_manual_can_be_searched_with_no_index_and_no_network():
    result = cli("search", "index a private site", "--source", "anydocs")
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


def imported_packages(node):
    """At run time: what only a type checker imports does not count."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module.partition(".")[0]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_packages(child)


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = chain(project["dependencies"], *project["optional-dependencies"].values())
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = packages_distributions()
    modules = [ast.parse(file.read_bytes()) for file in (ROOT / "src").rglob("*.py")]
    imported = (
        {name for module in modules for name in imported_packages(module)} - sys.stdlib_module_names - {"anydocs"}
    )
    # One that is not installed on this platform is taken to have its own name.
    undeclared = [name for name in imported if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))]
    assert sorted(undeclared) == []


def is_condition(node):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp(values=values):
            return any(map(is_condition, values))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in ("bool", "any", "all", "startswith", "endswith") or name.startswith(("is_", "has_"))
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.startswith(("is_", "has_", "had_"))
    return False


def lines_that_multiply_by_a_condition(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.BinOp(left, ast.Mult(), right) | ast.AugAssign(left, ast.Mult(), right):
                if is_condition(left) or is_condition(right):
                    yield node.lineno


@pytest.mark.parametrize("code", ["[a] * bool(b)", "(not b) * a", "a *= b > 1", "'-' * b.endswith(c)", "a * is_last"])
def test_multiplying_by_a_condition_is_noticed(code):
    assert list(lines_that_multiply_by_a_condition(f"a * len(b) * (c or 1)\n{code}")) == [2]


def test_a_choice_is_written_with_if_and_not_by_multiplying():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "scripts").glob("*.py")]
    found = [
        f"{file.relative_to(ROOT)}:{line}"
        for file in files
        for line in lines_that_multiply_by_a_condition(file.read_bytes())
    ]
    assert found == []
