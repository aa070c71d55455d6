"""Checking an archive against hashes written as `sha256:HEX` or as npm's `sha512-BASE64`."""

import base64
import hashlib
import re
from collections.abc import Sequence

from anydocs.errors import IngestError

_STRONGEST_FIRST = ("sha512", "sha384", "sha256", "sha224", "sha1", "md5")


def check_hash(data: bytes, *, locked: Sequence[str], listed: Sequence[str]) -> None:
    """By the lock file's hashes, else the registry's. Only the strongest kind counts. Raises IngestError."""
    hashes = " ".join(locked or listed).split()
    kinds = {re.split("[:=-]", written)[0].lower() for written in hashes}
    kind = next((kind for kind in _STRONGEST_FIRST if kind in kinds), None)
    if kind is None:
        if locked:
            raise IngestError("the lock file's hash for it is of an unknown kind, so its archive cannot be checked")
        return
    digest = hashlib.new(kind, data, usedforsecurity=False).digest()
    in_hex = f"{kind}:{digest.hex()}" in (written.lower().replace("=", ":") for written in hashes)
    if not in_hex and f"{kind}-{base64.b64encode(digest).decode()}" not in hashes:
        whose = "the lock file" if locked else "the registry"
        raise IngestError(f"its archive does not have the {kind} hash that {whose} gives, so it was not read")
