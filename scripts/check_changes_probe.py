"""The part of check_changes.py that runs in a scratch environment: which of some names can be reached there?

It reads the names as JSON on its input, and writes those that exist, with their parameters, to the file it is given.
"""

import contextlib
import dis
import inspect
import json
import pkgutil
import sys
from functools import cache
from pathlib import Path
from typing import Any

from oracle_python_probe import parameters

_ABSENT = object()


@cache
def resolve(name: str) -> Any:
    with contextlib.suppress(BaseException):  # a module may call exit(), or skip a test
        return pkgutil.resolve_name(name)
    return _ABSENT


@cache
def assigned(owner: type) -> set[str]:
    """The attributes that its own constructor sets."""
    constructor = inspect.unwrap(vars(owner).get("__init__", print))
    steps = dis.get_instructions(constructor) if inspect.isfunction(constructor) else ()
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}


def look_up(name: str) -> Any:
    """Its parameters, or None if it has none that can be told."""
    owner_name, _, last = name.rpartition(".")
    owner = resolve(owner_name)
    if not issubclass(type(owner), type):
        return _ABSENT if resolve(name) is _ABSENT else parameters(resolve(name))
    member = inspect.getattr_static(owner, last, _ABSENT)
    if member is _ABSENT:
        return None if any(last in assigned(base) for base in owner.__mro__) else _ABSENT
    kind = type(member)
    function = member.__func__ if kind in (staticmethod, classmethod) else member
    return parameters(function, has_receiver=kind is not staticmethod and not issubclass(kind, type))


def main() -> None:
    output = Path(sys.argv.pop())
    found = {name: look_up(name) for name in json.load(sys.stdin)}
    output.write_text(json.dumps({name: taken for name, taken in found.items() if taken is not _ABSENT}), "utf-8")


if __name__ == "__main__":
    main()
