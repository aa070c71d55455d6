"""Adding to the text of an anydocs.yaml, with its comments and its order kept."""

import textwrap
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml

from anydocs.catalog.spec import Source
from anydocs.errors import ConfigError

_HEADER = "# The docs that anydocs serves in this project, besides those of its dependencies.\n"
_LINE_WIDTH = 1000


def spec_item(spec: Source, folder: Path) -> dict[str, Any]:
    """Paths inside the project are relative, so that they hold for a teammate."""
    keys = spec.model_dump(mode="json", exclude_defaults=True)
    entries = [_portable(entry, folder.resolve()) for entry in spec.entry]
    keys["entry"] = entries[0] if len(entries) == 1 else entries
    if keys.get("title") == spec.id:
        del keys["title"]
    return keys


def with_sources(text: str, items: Sequence[Any]) -> str:
    """With those items added under `sources`. Raises ConfigError."""
    if not items:
        return text
    key, value = _member(text, "sources")
    if key is None or value is None:
        return _appended(text, "sources:\n" + _listed(items, indent=2))
    if isinstance(value, yaml.SequenceNode) and not value.flow_style:
        end = _line_end(text, _last_mark(value))
        column = text[: value.value[0].start_mark.index].rpartition("\n")[2].rfind("-")
        return _spliced(text, end, end, "\n" + _listed(items, indent=max(column, 0)).rstrip("\n"))
    return _rewritten(text, key, value, [*_items_of(value), *items])


def without_ids(text: str, ids: Collection[str]) -> str:
    """Less those ids among its `sources`. Raises ConfigError."""
    key, value = _member(text, "sources")
    if not ids or key is None or value is None:
        return text
    kept = [item for item in _items_of(value) if not (isinstance(item, str) and item.strip().lower() in ids)]
    return _rewritten(text, key, value, kept)


def without_defaults(text: str) -> str:
    """A `defaults` that is there already is the user's choice, and stays."""
    return text if _member(text, "defaults")[0] else _appended(text, "defaults: false\n")


def _member(text: str, name: str) -> tuple[yaml.Node | None, yaml.Node | None]:
    try:
        top = yaml.compose(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ConfigError("anydocs.yaml cannot be read as YAML. `anydocs doctor` says where.") from error
    if top is None:
        return None, None
    if not isinstance(top, yaml.MappingNode) or top.flow_style:
        raise ConfigError("anydocs.yaml must have one key a line, such as `sources:`, to be added to.")
    return next(((key, value) for key, value in top.value if str(key.value).strip().lower() == name), (None, None))


def _rewritten(text: str, key: yaml.Node, value: yaml.Node, items: Sequence[Any]) -> str:
    listed = "\n" + _listed(items, indent=2).rstrip("\n") if items else ""
    return _spliced(text, key.start_mark.index, _last_mark(value), f"sources:{listed}")


def _items_of(value: yaml.Node) -> list[Any]:
    items = yaml.BaseLoader("").construct_object(value, deep=True)
    return items if isinstance(items, list) else list(filter(None, [items]))


def _last_mark(node: yaml.Node) -> int:
    """Where its last value ends. A block's own end lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _last_mark(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.index)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position - 1)
    return len(text) if end < 0 else len(text[:end].removesuffix("\r"))


def _listed(items: Sequence[Any], *, indent: int) -> str:
    written = yaml.safe_dump(list(items), sort_keys=False, allow_unicode=True, width=_LINE_WIDTH)
    return textwrap.indent(written, " " * indent)


def _appended(text: str, lines: str) -> str:
    gap = "\n" if text and not text.endswith("\n") else ""
    return _spliced(text, len(text), len(text), gap + lines if text else _HEADER + lines)


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + (new.replace("\n", "\r\n") if "\r\n" in text else new) + text[end:]


def _portable(entry: str, folder: Path) -> str:
    path = Path(entry)
    if not path.is_relative_to(folder):
        return entry
    return "./" if path == folder else f"./{path.relative_to(folder).as_posix()}"
