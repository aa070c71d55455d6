"""All that is said of a source outside its index, so that one index file can serve under several names."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Label:
    id: str
    title: str
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    base_url: str = ""
    optional: bool = False
    root: str = ""  # the file: URL of a folder source, which its pages' own URLs are relative to
    changed_at: str = ""  # when its pages last changed: ISO 8601, UTC
    version: str = ""  # of the product that the docs describe, where that is known
    caveat: str = ""  # what replies say beside that version
