"""What all commands share: UTF-8 output, errors as messages, and no option lost by repeating it."""

import copy
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from anydocs.errors import AnydocsError
from anydocs.text.safe import printable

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
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # shell completion must never fail
            self._refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def _refuse_repeats(self, ctx: click.Context, args: list[str]) -> None:
        """click keeps only an option's last value, so the words are first read as if all options were repeatable."""
        repeatable = [copy.copy(param) for param in self.params if isinstance(param, click.Option)]
        single = [option for option in repeatable if not (option.multiple or option.count)]
        for option in single:
            option.multiple = True
        parser = click.Command(self.name, params=list(repeatable)).make_parser(ctx)
        values, _, _ = parser.parse_args(list(args))
        for option in single:
            if len(set(values.get(option.name or "", ()))) > 1:
                names = " / ".join([*option.opts, *option.secondary_opts])
                raise click.UsageError(f"{names} is given more than once, with different values. Give it once.", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        with as_messages():
            return super().invoke(ctx)
