"""A package's name and version, as users write them: `pypi:flask@2.2.5`, `npm:@scope/name`."""

import re
from dataclasses import dataclass
from enum import StrEnum

from anydocs.catalog.key import id_from
from anydocs.errors import RequestError

_WRITTEN = re.compile(r"(pypi|npm)\s*:\s*(@?[^@=\s]*)\s*(?:(?:@|==)\s*(.*))?", re.I | re.S)
_VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9.+!_-]{0,99}")


class Ecosystem(StrEnum):
    PYPI = "pypi"
    NPM = "npm"


# A name goes into URLs and paths, so nothing else is let in. Both registries' own rules are no wider.
_NAMES = {
    Ecosystem.PYPI: re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,212}[A-Za-z0-9])?"),
    Ecosystem.NPM: re.compile(r"(?:@[\w-][\w.-]{0,100}/)?[\w-][\w.-]{0,213}", re.ASCII),
}


@dataclass(frozen=True, slots=True, order=True)
class Package:
    """Make one with `named` or `parse`, which check and normalise it."""

    ecosystem: Ecosystem
    name: str
    version: str = ""  # empty until it is known

    @classmethod
    def named(cls, ecosystem: Ecosystem, name: str, version: str = "") -> "Package":
        """Raises RequestError."""
        if not _NAMES[ecosystem].fullmatch(name):
            raise RequestError(f"{name[:80]!r} is not the name of a {ecosystem} package.")
        if version and not _VERSION.fullmatch(version):
            raise RequestError(f"{version[:80]!r} is not one version. Write it as in {ecosystem}:{name}@1.2.3.")
        if ecosystem is Ecosystem.PYPI:
            name = re.sub(r"[-_.]+", "-", name).lower()  # PEP 503
        return cls(ecosystem, name, re.sub(r"^[vV](?=\d)", "", version))

    @classmethod
    def parse(cls, text: str) -> "Package | None":
        """None if the text does not start with an ecosystem. Raises RequestError if the rest is wrong."""
        if not re.match(r"\s*(?:pypi|npm)\s*:", text, re.I):
            return None
        found = _WRITTEN.fullmatch(text.strip())
        if found is None:
            raise RequestError(f"{text[:80]!r} is not a package. Write it as in pypi:flask@3.1.0 or npm:zod.")
        return cls.named(Ecosystem(found[1].lower()), found[2], found[3] or "")

    @property
    def plain_id(self) -> str:
        """The source id that it gets where that is free."""
        return id_from(self.name, prefix=self.ecosystem)

    def __str__(self) -> str:
        return f"{self.ecosystem}:{self.name}@{self.version}" if self.version else f"{self.ecosystem}:{self.name}"
