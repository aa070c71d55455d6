"""What all commands share: UTF-8 output, and errors as messages."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from anydocs.errors import AnydocsError
from anydocs.text.markup import printable

HELP_OPTIONS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
TAKES_DASHES = {"ignore_unknown_options": True}  # a query or a pattern is often a flag
NOTHING_FOUND, TROUBLE = 1, 2  # exit codes, as grep has them


class _Failure(click.ClickException):
    exit_code = TROUBLE


@contextmanager
def as_messages() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on this one
    except (AnydocsError, OSError) as error:
        raise _Failure(printable(str(error))) from error


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        with as_messages():
            return super().invoke(ctx)
