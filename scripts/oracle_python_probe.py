"""The part of oracle_python.py that runs in the scratch environment: it imports a package and lists its names.

It reads the distribution's files as JSON on its input, and writes to the file that its argument names.
"""

import contextlib
import enum
import importlib
import inspect
import json
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

_NOT_PUBLIC = re.compile(r"_.*|tests|conftest|test_.*|.*_test|vendor(?:ed)?|third_?party|extern")
_MANGLED = re.compile(r"^_[A-Z]\w*?(?=__)")  # `__name` in a class
_STARS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


def public_modules(files: list[str]) -> list[str]:
    paths = {file.partition(".")[0].removesuffix("/__init__") for file in files if not file.endswith(".pyi")}
    names = [path.split("/") for path in sorted(paths)]
    return [".".join(name) for name in names if all(p.isidentifier() and not _NOT_PUBLIC.fullmatch(p) for p in name)]


def public_names(module: ModuleType) -> list[str]:
    names = getattr(module, "__all__", None)
    if names is None:
        things = {name: thing for name, thing in vars(module).items() if is_class_or_function(thing)}
        names = [name for name, thing in things.items() if f"{thing.__module__}.".startswith(f"{module.__name__}.")]
    return [name for name in names if not name.startswith("_")]


def is_class_or_function(thing: Any) -> bool:
    kind = type(thing)  # not isinstance, which sets off proxies
    return issubclass(kind, type) or kind.__name__ in ("function", "builtin_function_or_method", "_lru_cache_wrapper")


def parameters(thing: Any, *, has_receiver: bool = False) -> list[str] | None:
    """None for what is no function or class, and for a class whose constructor is Python's own or tells nothing."""
    if not is_class_or_function(thing) or isinstance(thing, enum.EnumMeta):
        return None
    try:
        signature = inspect.signature(thing)
    except (TypeError, ValueError):
        return None
    names = [_STARS.get(found.kind.name, "") + _MANGLED.sub("", name) for name, found in signature.parameters.items()]
    if names == ["*args", "**kwargs"] and not inspect.isfunction(thing):
        return None
    if inspect.isclass(thing):
        makers = [getattr(getattr(thing, name), "__module__", None) or "builtins" for name in ("__init__", "__new__")]
        if all(maker.partition(".")[0] in sys.stdlib_module_names for maker in makers):
            return None
    return names[1:] if has_receiver and names and not names[0].startswith("*") else names


def members(owner: type, tops: set[str]) -> dict[str, list[str] | None]:
    found = {}
    for base in reversed(owner.__mro__):
        if str(base.__module__).partition(".")[0] in tops:
            for name, member in list(vars(base).items()):
                kind = type(member)
                function = member.__func__ if kind in (staticmethod, classmethod) else member
                is_method = kind is classmethod or kind.__name__ in ("function", "_lru_cache_wrapper")
                if not name.startswith("_"):
                    is_class = issubclass(kind, type)
                    found[name] = None if is_class else parameters(function, has_receiver=is_method)
    return found


def main() -> None:
    files = json.load(sys.stdin)
    output = Path(sys.argv.pop())
    tops = {file.partition("/")[0].partition(".")[0] for file in files}
    found: dict[str, list[str] | None] = {}
    classes: dict[int, type] = {}
    for module_name in public_modules(files):
        try:
            module = importlib.import_module(module_name)
        except BaseException:  # it needs an extra, settings or another system, or it calls exit()
            continue
        for name in public_names(module):
            with contextlib.suppress(Exception):
                thing, path = getattr(module, name), f"{module_name}.{name}"
                found[path] = parameters(thing)
                if issubclass(type(thing), type) and id(thing) not in classes:
                    classes[id(thing)] = thing
                    found |= {f"{path}.{member}": taken for member, taken in members(thing, tops).items()}
    output.write_text(json.dumps(found), encoding="utf-8")


if __name__ == "__main__":
    main()
