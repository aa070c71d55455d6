"""What every tool returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    details: Callable[[], dict[str, Any]]  # the same answer for `--json`; computed only when asked for
    found: bool = True
