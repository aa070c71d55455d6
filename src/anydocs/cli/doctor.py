"""anydocs doctor"""

import json
import sys

import click

from anydocs.cli.common import Command
from anydocs.clients.diagnosis import FAULT, OK, diagnose
from anydocs.text.safe import printable


@click.command(cls=Command)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(as_json: bool) -> None:
    """Check each source, the model, the release and a real MCP handshake. The exit status is 1 on a fault.

    \b
    Examples:
      anydocs doctor
      ANYDOCS_SOURCES=uv anydocs doctor
    """
    findings = []
    for finding in diagnose():
        findings.append(finding)
        if not as_json:
            state = click.style(f"{finding.state:<5}", fg={OK: "green", FAULT: "red"}.get(finding.state, "yellow"))
            click.echo(f"{state} {finding.subject}: {printable(finding.detail)}")
            if finding.next_step:
                click.echo(f"      Next: {finding.next_step}")
    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in findings], indent=1))
    sys.exit(any(finding.state == FAULT for finding in findings))
