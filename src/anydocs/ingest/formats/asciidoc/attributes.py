"""A document's attributes (`:name: value`, used as `{name}`) and a block's (`[source,java]`)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from anydocs.errors import IngestError
from anydocs.ingest import limits

ENTRY = re.compile(r":(?P<name>!?\w[\w-]*+!?):(?:[ \t]++(?P<value>.*+))?")
_REFERENCE = re.compile(r"(?P<escape>\\)?\{(?P<name>\w[\w-]*+)\}")
_PASS = re.compile(r"pass:[a-z,]*+\[(.*)\]")
_ITEM = re.compile(
    r"""\s*+(?:(?P<name>[\w-]++)\s*+=\s*+)?(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^,]*+))\s*+,?"""
)
_CHARACTERS = {
    "empty": "",
    "blank": "",
    "zwsp": "",
    "wj": "",
    "sp": " ",
    "nbsp": " ",
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "startsb": "[",
    "endsb": "]",
    "vbar": "|",
    "caret": "^",
    "asterisk": "*",
    "tilde": "~",
    "plus": "+",
    "backslash": "\\",
    "backtick": "`",
    "apos": "'",
    "quot": '"',
    "deg": "°",
    "cpp": "C++",
    "pp": "++",
    "two-colons": "::",
    "two-semicolons": ";;",
}


class Attributes:
    """Those in force at one point of a document."""

    def __init__(self, of_site: Mapping[str, str]) -> None:
        self.values: dict[str, str] = {}
        self.unset: set[str] = set()
        self._added_chars = 0
        # A page may change one of the site's only if its value ends in @.
        self._fixed = {name for name, value in of_site.items() if not value.endswith("@")}
        for name, value in of_site.items():
            self.values[name] = self.filled(value.removesuffix("@"))

    @property
    def level_offset(self) -> int:
        return _whole_number(self.values.get("leveloffset", ""))

    def apply(self, entry: re.Match[str]) -> None:
        name = entry["name"].strip("!").lower()
        value = entry["value"] or ""
        if name in self._fixed:
            return
        if name == "leveloffset" and value.startswith(("+", "-")):
            value = f"{self.level_offset + _whole_number(value)}"
        if "!" in entry["name"]:
            self.values.pop(name, None)
            self.unset.add(name)
        else:
            passed = _PASS.fullmatch(value)
            self.values[name] = self.filled(passed[1] if passed else value)
            self.unset.discard(name)

    def filled(self, text: str) -> str:
        """A reference to an attribute that is not known stays."""
        return _REFERENCE.sub(self._value, text) if "{" in text else text

    def _value(self, reference: re.Match[str]) -> str:
        if reference["escape"]:
            return reference[0][1:]
        name = reference["name"].lower()
        value = self.values.get(name, _CHARACTERS.get(name, reference[0]))
        self._added_chars += max(len(value) - len(reference[0]), 0)
        if self._added_chars > limits.PAGE_BYTES:  # attributes that name each other can double at each step
            raise IngestError(f"with its attributes filled in, {limits.too_large(limits.PAGE_BYTES)}")
        return value


def _whole_number(text: str) -> int:
    return int(text) if re.fullmatch(r"[+-]?\d{1,3}", text) else 0


@dataclass
class AttributeList:
    """What stands in square brackets before a block or after a macro."""

    positional: list[str] = field(default_factory=list)
    named: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "AttributeList":
        parsed = cls()
        for item in _ITEM.finditer(text):
            value = (item["double"] or item["single"] or item["bare"] or "").strip()
            if item["name"]:
                parsed.named[item["name"]] = value
            elif item[0]:
                parsed.positional.append(value)
        return parsed

    def at(self, position: int) -> str:
        return self.positional[position] if position < len(self.positional) else ""


@dataclass
class Metadata:
    """What the lines before a block say of it."""

    style: str = ""
    title: str = ""
    ids: list[str] = field(default_factory=list)
    options: set[str] = field(default_factory=set)
    arguments: list[str] = field(default_factory=list)  # such as code's language, or a quote's author and work
    named: dict[str, str] = field(default_factory=dict)

    def add(self, text: str) -> None:
        """Its first value may be short for several, as in `source#id.role%option`."""
        given = AttributeList.parse(text)
        style, *shorthands = re.split(r"(?=[#.%])", given.at(0))
        self.style = style or self.style
        self.arguments = given.positional[1:] or self.arguments
        self.named |= given.named
        self.ids += [name[1:] for name in shorthands if name.startswith("#")]
        self.options |= {name[1:] for name in shorthands if name.startswith("%")}
        if "id" in given.named:
            self.ids.append(given.named["id"])
        self.title = given.named.get("title", self.title)
        self.options |= set(re.findall(r"[\w-]+", given.named.get("options") or given.named.get("opts", "")))
