"""A spec from its keys or its YAML, and the folders that hold such files."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError, create_model

from anydocs.catalog.spec import Source, SpecError
from anydocs.catalog.strategies import STRATEGIES
from anydocs.errors import ConfigError
from anydocs.net.url_secrets import redacted

MAX_YAML_BYTES = 100_000
KEYS = {name: field for kind in STRATEGIES.values() for name, field in kind.model_fields.items() if not field.exclude}
_EMPTY = ("", None, "null", "~")


def source_files(folder: Path) -> list[Path]:
    files = folder.iterdir() if folder.is_dir() else ()
    return sorted(file for file in files if file.suffix.lower() in (".yaml", ".yml") and file.name[0] != ".")


def load_sources(folder: Path, *, trusted: bool = False) -> tuple[dict[str, Source], dict[str, ConfigError]]:
    """The good sources by id, and what is wrong with each other file, by its name less the suffix."""
    sources: dict[str, Source] = {}
    errors = {}
    for file in source_files(folder):
        try:
            source = load_source(file, trusted=trusted)
            if sources.setdefault(source.id, source) is not source:
                raise ConfigError(f"{file}: another file in this folder has the id {source.id!r}.")
        except ConfigError as error:
            errors[file.stem.lower()] = error
    return sources, errors


def load_source(file: Path, *, trusted: bool = False) -> Source:
    """Raises ConfigError."""
    keys = read_yaml(file, trusted=trusted)
    if not isinstance(keys, dict):
        raise ConfigError(f"{file} must hold keys, such as `id: my-docs`.")
    return source_from_keys({key.strip().lower(): value for key, value in keys.items()}, file)


def read_yaml(file: Path, *, trusted: bool = False) -> Any:
    """With every scalar as text. Raises ConfigError.

    A `trusted` file is read by libyaml, which is ten times as quick but has no limit on nesting.
    """
    try:
        if file.stat().st_size > MAX_YAML_BYTES:
            raise ConfigError(f"{file} is larger than {MAX_YAML_BYTES:,} bytes.")
        return yaml.load(
            file.read_bytes(), Loader=yaml.CBaseLoader if trusted and yaml.__with_libyaml__ else _TextLoader
        )
    except (OSError, yaml.YAMLError, RecursionError) as error:
        # Without the quoted lines, which may hold a secret.
        lines = [line for line in str(error).splitlines() if not line.startswith("    ")]
        cause = " ".join(" ".join(lines).replace('in "<byte string>", ', "at ").split()).rstrip(":") + "."
        hint = " A value that starts with * needs quotes." if "alias" in cause else ""
        raise ConfigError(f"{file} cannot be read as YAML: {cause}{hint}") from error


def source_from_keys(keys: Mapping[str, Any], file: Path) -> Source:
    """Raises ConfigError. A relative `entry` is taken from the file's own folder."""
    source = make_source(keys, where=str(file))
    entries = [
        entry if ":" in entry else str((file.parent / Path(entry).expanduser()).resolve()) for entry in source.entry
    ]
    return source.model_copy(update={"entry": tuple(entries)})


def make_source(keys: Mapping[str, Any], *, where: str) -> Source:
    """Raises ConfigError, whose message starts with `where`. An empty value counts as left out.

    A key of another strategy is checked and then left out, so that changing `strategy` alone leaves a file valid.
    """
    for key in keys:
        if key not in KEYS:
            import difflib  # not as a server starts

            nearest = difflib.get_close_matches(key, KEYS, 1, 0)[0]
            raise ConfigError(f"{where}: unknown key {key!r}. The nearest valid key is {nearest!r}.")
    given = {key: value for key, value in keys.items() if value not in _EMPTY}
    given["strategy"] = _strategy(given, where)
    kind = STRATEGIES[given["strategy"]]
    others = {key: given.pop(key) for key in given.keys() - kind.model_fields.keys()}
    try:
        if others:
            _keys_of_strategies()(**others)
        return kind(**given)
    except ValidationError as error:
        raise ConfigError(f"{redacted(where)}: {'; '.join(map(_complaint, error.errors()))}.") from None


def unused_keys(source: Source, keys: Mapping[str, Any]) -> list[str]:
    """Those of `keys` that mean nothing to the source's strategy."""
    return [key for key in keys if key not in type(source).model_fields]


def dump_source(source: Source) -> str:
    keys = source.model_dump(mode="json", exclude_defaults=True)
    keys["entry"] = keys["entry"][0] if len(source.entry) == 1 else keys["entry"]
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `version: 1.10` and `locale: no` survive."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [str(key.value).strip().lower() for key, _ in node.value]
        if len(set(keys)) < len(keys):
            raise yaml.YAMLError(f"the key {max(keys, key=keys.count)!r} is given twice")
        return super().construct_mapping(node, deep)


def _strategy(keys: Mapping[str, Any], where: str) -> str:
    name = str(keys.get("strategy", "")).strip().lower()
    if name not in STRATEGIES:
        fault = f"`strategy` is {redacted(name)[:100]!r}" if name else "the key `strategy` is missing"
        raise ConfigError(f"{where}: {fault}; the strategies are {', '.join(STRATEGIES)}.")
    return name


@cache
def _keys_of_strategies() -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (field.annotation, field) for name, field in KEYS.items() if name not in Source.model_fields
    }
    return create_model("KeysOfStrategies", __config__=Source.model_config, **fields)


def _complaint(error: Any) -> str:
    message: str = error["msg"].removeprefix("Value error, ")
    if isinstance(error.get("ctx", {}).get("error"), SpecError) or not error["loc"]:
        return redacted(message)
    key = error["loc"][0]
    if error["type"] == "missing":
        return f"the key `{key}` is missing"
    shown = f" is {redacted(error['input'])[:100]!r}" if isinstance(error["input"], str) and key != "headers" else ""
    return f"`{key}`{shown}: {message[0].lower()}{message[1:]}"
