"""Which elements are the panels of a set of tabs, and what each is called."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from anydocs.ingest.formats.html.tree import Element, is_inside, replace_with_text, words_of

_SET_CLASS = re.compile(r"\b(?:tabbed-set|tab-set|vp-code-group)\b")
_PANEL_CLASS = re.compile(r"\b(?:tabbed-block|tab-content)\b")
_WRAPPERS = 3  # how far above its list of tabs a set's panels may be


@dataclass(frozen=True, slots=True)
class Tab:
    name: str
    is_last: bool


@dataclass(frozen=True, slots=True)
class _TabSet:
    labels: list[Element]
    panels: list[Element]


def take_tabs(content: Element) -> dict[Element, Tab]:
    """By panel. A label that names a panel is taken out of the tree; any other stays as text."""
    tabs = {}
    for tab_set in [*_sets_by_role(content), *_sets_by_class(content)]:
        if any(is_inside(panel, "pre") for panel in tab_set.panels[:1]):
            continue  # a listing is read as one text
        labels = tab_set.labels
        if len(labels) > len(tab_set.panels):  # only the open panel was sent
            labels = [label for label in labels if label.get("aria-selected") == "true"] or labels
        panels = [panel for panel in tab_set.panels[: len(labels)] if panel not in tabs]
        for label, panel in zip(labels, panels, strict=False):
            tabs[panel] = Tab(words_of(label), is_last=panel is panels[-1])
            replace_with_text(label)
    return tabs


def _sets_by_role(content: Element) -> Iterator[_TabSet]:
    searched: set[Element] = set()
    for tab_list in content.xpath(".//*[@role='tablist']"):
        for holder in islice(tab_list.iterancestors(), _WRAPPERS):
            if holder in searched:
                break
            searched.add(holder)
            if panels := holder.xpath("*[@role='tabpanel']") or holder.xpath("*[not(@role)]/*[@role='tabpanel']"):
                yield _TabSet(tab_list.xpath(".//*[@role='tab']"), panels)
                break


def _sets_by_class(content: Element) -> Iterator[_TabSet]:
    for holder in content.iter("div"):
        if _SET_CLASS.search(holder.get("class", "")):
            panels = _panels(holder, "*") or _panels(holder, "*/*") or holder.xpath("*[@class='blocks']/*")
            labels = holder.findall("label") or holder.findall("*/label")
            yield _TabSet(labels, panels or holder.xpath("*[@class='tabbed-content']"))


def _panels(holder: Element, path: str) -> list[Element]:
    return [element for element in holder.iterfind(path) if _PANEL_CLASS.search(element.get("class", ""))]
