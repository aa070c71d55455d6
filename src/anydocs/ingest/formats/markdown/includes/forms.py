"""What the generators' directives have in common."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from anydocs.ingest.includes.includer import Includer
from anydocs.ingest.tree import folders_above

if TYPE_CHECKING:
    from anydocs.ingest.formats.markdown.includes.expansion import Expansion

_LANGUAGES = {"py": "python", "rs": "rust", "rb": "ruby", "kt": "kotlin", "yml": "yaml", "txt": "text"}


@dataclass(frozen=True, slots=True)
class Form:
    """One way to write a directive. The group `target` names it in a mark, and a group `escape` makes it text."""

    pattern: re.Pattern[str]
    replace: Callable[[re.Match[str], "Expansion"], str | None]  # None leaves it as it is
    in_code: bool = False  # whether its generator follows it there too
    settings: tuple[str, ...] = ()  # the files that show that its generator is in use


def settings_file(includer: Includer, file_names: tuple[str, ...]) -> str | None:
    """The nearest file above the page that has one of these names."""
    if includer.tree is None:
        return None
    names = (posixpath.join(folder, name) for folder in folders_above(includer.page) for name in file_names)
    return next((name for name in names if includer.tree.has(name)), None)


def longest_run(text: str, character: str) -> int:
    return max(map(len, re.findall(f"{character}+", text)), default=0)


def language_of(name: str) -> str:
    suffix = posixpath.splitext(name)[1][1:].lower()
    return _LANGUAGES.get(suffix, suffix)


def fenced(code: str, language: str, title: str = "") -> str:
    """With empty lines around it, as the directive may stand within a line."""
    fence = "`" * max(3, longest_run(code, "`") + 1)
    info = re.sub(r"[^\w+#-]", "", language) or "text"
    if title := re.sub(r"[\"'`\n]", "", title):
        info += f' title="{title}"'
    return f"\n{fence}{info}\n{code}\n{fence}\n"
