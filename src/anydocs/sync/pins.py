"""A package as it is served: its key in the store, its id, and the other names that it answers to."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from anydocs.catalog.dependency import Dependency
from anydocs.catalog.key import SourceKey, short_hash
from anydocs.catalog.package import Ecosystem, Package
from anydocs.text.words import STOP_WORDS

ORIGIN = "package"
_ID_CHARS = 56  # which leaves room for a number after it
_KEY_CHARS = 70  # a key is a file's name, where a character may take three
_CHARS_LOOKED_AT = 400  # a name further on is in pasted text
_WORD = re.compile(r"@?\w[\w./-]*\w|\w")
_BEFORE_A_NAME = re.compile(r"(?:^|\b(?:in|with|from|use|using|import|does) |[\"'`])$")


@dataclass(frozen=True)
class Pin:
    dependency: Dependency
    place: str = ""  # where a private, git, path or committed package is from: its namesakes are not the same
    imports: tuple[str, ...] = ()  # the names that code imports it by

    @property
    def package(self) -> Package:
        return self.dependency.package

    @cached_property
    def key(self) -> SourceKey:
        """The same in every project that has this version."""
        written = str(self.package)
        apart = self.place + ("" if self.package.version else self.dependency.requirement)
        if apart or len(written) > _KEY_CHARS or not written.islower():  # some disks do not tell case apart
            return SourceKey(ORIGIN, f"{written[:_KEY_CHARS]} {short_hash(written + apart)}")
        return SourceKey(ORIGIN, written)

    @property
    def versioned_id(self) -> str:
        version = re.sub(r"[^a-z0-9]+", "-", self.package.version.lower()) or "newest"
        return f"{self.package.plain_id}-{version}"[:_ID_CHARS].rstrip("-")

    @cached_property
    def names(self) -> frozenset[str]:
        """In lower case."""
        name = self.package.name
        spellings = [name.replace("-", mark) for mark in "_."] if self.package.ecosystem is Ecosystem.PYPI else []
        return frozenset(filter(None, map(str.lower, (name, self.dependency.alias, *spellings, *self.imports))))

    def is_of(self, package: Package) -> bool:
        """A package with no version stands for any."""
        own = self.package
        is_same = (own.ecosystem, own.name.lower()) == (package.ecosystem, package.name.lower())
        return is_same and package.version.lower() in ("", own.version.lower())

    def free_id(self, taken: Container[str], *, by_version: bool) -> str:
        return next(name for name in self._ids(by_version) if name not in taken)

    def may_have_id(self, name: str) -> bool:
        return name in (self.package.plain_id, self._qualified_id, self.versioned_id)

    @property
    def _qualified_id(self) -> str:
        return f"{self.package.ecosystem}-{self.package.plain_id}"[:_ID_CHARS]

    def _ids(self, by_version: bool) -> Iterator[str]:
        if not by_version:
            yield from (self.package.plain_id, self._qualified_id)
        yield self.versioned_id
        yield from (f"{self.versioned_id}-{number}" for number in count(2))


def any_version(package: Package) -> Package:
    return replace(package, version="")


def names_in(text: str) -> dict[str, bool]:
    """Each word that may be a package's name, and whether it is written or placed as names are."""
    text = text[:_CHARS_LOOKED_AT]
    found: dict[str, bool] = {}
    for match in _WORD.finditer(text):
        word = match[0].lower()
        if word in STOP_WORDS:
            continue
        is_placed = bool(_BEFORE_A_NAME.search(text[: match.start()].lower()))
        is_marked = is_placed or not (word.isalpha() and match[0].islower())
        # `flask.Flask.route` and `@scope/name/part` start with the package's name.
        for name in (word, *(word[: mark.start()] for mark in re.finditer(r"[./]", word))):
            found[name] = found.get(name, False) or is_marked
    return found
