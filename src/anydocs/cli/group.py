"""anydocs and its commands, each imported only when it is used."""

from importlib import import_module

import click

from anydocs.cli.common import HELP_OPTIONS

COMMANDS = (
    "search",
    "read",
    "grep",
    "changes",
    "sources",
    "pages",
    "setup",
    "add",
    "remove",
    "trust",
    "update",
    "doctor",
    "serve",
    "completion",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"anydocs.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup, context_settings=HELP_OPTIONS)
@click.version_option(package_name="anydocs", message="%(prog)s %(version)s")
def group() -> None:
    """Fast, local search over other tools' documentation. With no command, it is an MCP server on stdio.

    \b
    Examples:
      anydocs setup
      anydocs search "how do I stop a hook from timing out" --source claude-code
      anydocs add https://docs.astral.sh/uv/

    The exit status is 0 when something was found, 1 when nothing was, and 2 on an error.
    """
