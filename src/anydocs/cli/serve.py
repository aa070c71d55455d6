"""anydocs serve"""

import click

from anydocs.cli.common import Command
from anydocs.settings import Settings


@click.command(cls=Command)
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, not stdio.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token and allowed hosts."
)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--token", help="The bearer token. ANYDOCS_TOKEN keeps it out of the process list.")
@click.option(
    "--allowed-host", "allowed_hosts", multiple=True, metavar="NAME", help="A name that clients use. Repeatable."
)
def serve(http: bool, host: str, port: int, token: str | None, allowed_hosts: tuple[str, ...]) -> None:
    """Run the MCP server.

    \b
    Examples:
      anydocs serve --http
      ANYDOCS_TOKEN=... anydocs serve --http --host 0.0.0.0 --allowed-host docs.example
    """
    settings = Settings.from_environ()
    if http:
        from anydocs.server.http import serve_http

        serve_http(
            settings, host=host, port=port, token=(token or "").strip() or settings.token, allowed_hosts=allowed_hosts
        )
        return
    if token or allowed_hosts or (host, port) != ("127.0.0.1", 8000):
        raise click.UsageError("--host, --port, --token and --allowed-host need --http.")
    from anydocs.server.start import serve_stdio

    serve_stdio(settings)
