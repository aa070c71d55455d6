"""Headings' ids, and the references that take their label from a heading."""

import re
from collections import Counter
from dataclasses import replace

from anydocs.ingest.formats.asciidoc.attributes import Attributes
from anydocs.ingest.formats.asciidoc.inline import BARE_REFERENCE
from anydocs.text.blocks import Block, Kind
from anydocs.text.links import absolute_url, plain

_MAX_LABEL_CHARS = 200


class Ids:
    def __init__(self, attributes: Attributes) -> None:
        self.taken: set[str] = set()
        self._attributes = attributes
        self._repeats: Counter[str] = Counter()

    def automatic(self, title: str) -> str:
        """As Asciidoctor's `Section.generate_id` makes it: `Use a.b` gives `_use_a_b`, and then `_use_a_b_2`."""
        if "sectids" in self._attributes.unset:
            return ""
        prefix = self._setting("idprefix")
        separator = self._setting("idseparator")[:1]
        name = prefix + re.sub(r"&#?\w{1,8};|[^ \w.-]", "", plain(title).lower())
        if separator:
            name = re.sub(f"[ .{re.escape(separator)}-]+", lambda _: separator, name).removesuffix(separator)
            name = name if prefix else name.removeprefix(separator)
        else:
            name = name.replace(" ", "")
        unique = name
        while unique in self.taken:
            self._repeats[name] += 1
            unique = f"{name}{separator}{self._repeats[name] + 1}"
        self.taken.add(unique)
        return unique

    def _setting(self, name: str) -> str:
        return self._attributes.values.get(name, "_")


def with_references_labelled(blocks: list[Block]) -> list[Block]:
    """`<<id>>` shows its heading's title, and `<<Title>>` leads to that heading."""
    titles: dict[str, str] = {}
    ids: dict[str, str] = {}
    for heading in (block for block in blocks if block.kind is Kind.HEADING):
        title = plain(BARE_REFERENCE.sub(r"\1", heading.text))[:_MAX_LABEL_CHARS]
        ids.setdefault(title, heading.anchor or "")
        titles |= dict.fromkeys((heading.anchor or "", *heading.aliases), title)

    def link(reference: re.Match[str]) -> str:
        target = reference[1]
        anchor = target if target in titles else ids.get(target, target)
        return f"[{titles.get(target, target)}]({absolute_url(f'#{anchor}', '')})"

    return [replace(b, text=BARE_REFERENCE.sub(link, b.text)) if "\0" in b.text else b for b in blocks]
