"""yarn.lock: Yarn 1's own syntax, or the YAML of later versions. Both list packages by the ranges that ask for them."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, unquote

from anydocs.catalog.dependency import Provenance
from anydocs.packages.project.entry import Entry
from anydocs.packages.project.files import Files, Table, parse_json, parse_yaml, string, table
from anydocs.packages.project.package_json import asked, entry_for, resolved_at, split_name


def read(files: Files, file: Path, declared: list[Entry]) -> list[Entry]:
    text = files.text(file)
    is_berry = re.search(r'^"?__metadata"?:', text, re.M) is not None
    blocks = parse_yaml(text) if is_berry else parse_classic(text)
    blocks.pop("__metadata", None)
    by_range: dict[str, dict[str, Entry]] = defaultdict(dict)
    entries = []
    for key, block in blocks.items():
        for descriptor in key.split(","):
            name, wanted = split_name(descriptor.strip(' "'))
            entry = _berry_entry(file, table(block)) if is_berry else _classic_entry(file, name, wanted, table(block))
            if string(block, "resolution").endswith("@workspace:."):
                continue
            entry = replace(entry, alias="" if name == entry.name else name)
            by_range[name][wanted.removeprefix("npm:").partition("::")[0]] = entry
            entries.append(entry)
    written: dict[Path, Table] = {}
    for one in declared:
        if one.file not in written:
            written[one.file] = asked(files.optional(one.file, parse_json))
        choices = by_range.get(one.imported_as, {})
        found = choices.get(string(written[one.file], one.imported_as).removeprefix("npm:"))
        if found is None and one.provenance is Provenance.REGISTRY:
            found = choices.get(one.requirement)  # from a catalog
            # `resolutions` replaces the range in the lock's key.
            if found is None and is_berry and len({entry.version for entry in choices.values()}) == 1:
                found = next(iter(choices.values()))
        if found:
            entries.append(found.asked_for(one.file.parent, one.imported_as, one.requirement))
    return entries


def parse_classic(text: str) -> Table:
    """Each block's own fields, by its heading. Raises ValueError."""
    blocks: Table = {}
    fields: dict[str, str] | None = None
    field_indent = 0
    for number, line in enumerate(text.split("\n"), 1):
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if not content or content.startswith("#"):
            continue
        if not indent and content.endswith(":"):
            fields = blocks[content[:-1]] = {}
            field_indent = 0
        elif not indent or fields is None:
            raise ValueError(f"line {number} should name a package and end with a colon")
        elif indent <= (field_indent := field_indent or indent):
            key, _, value = content.partition(" ")
            fields[key.strip('"')] = value.strip(' "')
    for heading, block in blocks.items():
        if "version" not in block:
            raise ValueError(f"the entry of {split_name(heading.strip(chr(34)))[0][:80]!r} has no version")
    return blocks


def _classic_entry(file: Path, name: str, wanted: str, block: Table) -> Entry:
    entry = entry_for(file, name, wanted)
    hashes = tuple(string(block, "integrity").split())
    entry = replace(entry, version=string(block, "version"), requirement="", hashes=hashes)
    return resolved_at(entry, string(block, "resolved"))


def _berry_entry(file: Path, block: Table) -> Entry:
    """Its checksum is of Yarn's own zip, and so no hash of the tarball."""
    name, reference = split_name(string(block, "resolution"))
    if reference.startswith("patch:"):
        name, reference = split_name(unquote(reference.removeprefix("patch:").partition("#")[0]))
    reference, _, parameters = reference.partition("::")
    entry = entry_for(file, name, reference)
    version = string(block, "version")
    entry = replace(entry, version="" if version == "0.0.0-use.local" else version, requirement="")
    return resolved_at(entry, parse_qs(parameters).get("__archiveUrl", [""])[0])
