"""The words that answer a question, kept as a fingerprint so that a question file need not quote its site.

\b
This prints a question file with fingerprints in place of its evidence:
  python scripts/evidence.py mine.jsonl > eval/questions/acme.jsonl
"""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import click
import numpy as np
from numpy.typing import NDArray

from anydocs.cli.common import Command
from anydocs.errors import ConfigError
from anydocs.text.links import loose_key

_DIGEST_BYTES = 6


class Fingerprint(NamedTuple):
    """Of the letters and digits of a text, in UTF-8."""

    length: int
    checksum: int  # can be had for every stretch of a text at once, so that few need a digest
    digest: str

    @classmethod
    def of(cls, words: str) -> Self:
        """Raises ValueError if any text would match."""
        letters, sums = _prepared(words)
        if not letters:
            raise ValueError(f"the evidence {words!r} has no letter or digit")
        return cls(len(letters), int(sums[-1]), _digest(letters))

    @classmethod
    def parse(cls, written: str) -> Self:
        """Raises ValueError."""
        found = re.fullmatch(r"([1-9]\d*):(\d+):([0-9a-f]+)", written.strip().lower())
        if not found:
            raise ValueError(f"{written!r} is not a fingerprint")
        return cls(int(found[1]), int(found[2]), found[3])

    def __str__(self) -> str:
        return f"{self.length}:{self.checksum}:{self.digest}"

    def is_in(self, text: str) -> bool:
        letters, sums = _prepared(text)
        if len(letters) < self.length:
            return False
        starts = np.flatnonzero(sums[self.length :] - sums[: -self.length] == self.checksum)
        return any(_digest(letters[start : start + self.length]) == self.digest for start in starts.tolist())


@lru_cache(maxsize=4096)
def _prepared(text: str) -> tuple[bytes, NDArray[np.int64]]:
    """Its letters, where markup and link targets do not count, and the checksum of all before each position."""
    letters = loose_key(re.sub(r"\]\([^\s)]*\)?|</?[A-Za-z]+>", "", text)).encode()
    values = np.frombuffer(b"\0" + letters, np.uint8).astype(np.int64)
    return letters, (values * values * values).cumsum()


def _digest(letters: bytes) -> str:
    return hashlib.blake2b(letters, digest_size=_DIGEST_BYTES).hexdigest()


@click.command(cls=Command, help=__doc__)
@click.argument("file", type=click.Path(path_type=Path))
def main(file: Path) -> None:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
        records = [json.loads(line) for line in lines if line.strip()]
        for record in records:
            if evidence := record.pop("evidence", None):
                quotes = [evidence] if isinstance(evidence, str) else evidence
                record["fingerprints"] = list(dict.fromkeys(str(Fingerprint.of(words)) for words in quotes))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ConfigError(f"{file} cannot be read as questions: {error}") from error
    for record in records:
        click.echo(json.dumps(record, ensure_ascii=False))


if __name__ == "__main__":
    main()
