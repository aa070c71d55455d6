"""What every tool returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anydocs.text.safe import printable


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    details: Callable[[], dict[str, Any]]  # the same answer for `--json`; computed only when asked for
    found: bool = True

    def __post_init__(self) -> None:
        # The builder cleans what it stores, but an index may come from any builder.
        object.__setattr__(self, "text", without_controls(self.text))


def without_controls(text: str) -> str:
    """With the same lines, so that no quoted text can start a line of its own."""
    if printable(text) == text:
        return text
    return "\n".join(printable(line).replace("\n", " ") for line in text.split("\n"))
