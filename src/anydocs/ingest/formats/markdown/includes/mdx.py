"""What an MDX page imports and shows: partials, and files loaded as text."""

import posixpath
import re

from anydocs.ingest.formats.markdown.components import VALUE, attributes
from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.formats.markdown.includes.forms import Form, fenced, language_of
from anydocs.ingest.formats.markdown.includes.moved import with_changed_prose, with_moved_links
from anydocs.ingest.includes.includer import Includer
from anydocs.ingest.tree import folders_above

_ATTRIBUTES = rf"(?P<attributes>(?:\s++[\w:-]++(?:={VALUE})?)*+)\s*+"
_RAW = re.compile(r"^!*+raw-loader[^!]*+!|\?raw$")
_ALIAS = re.compile(r"^(?:@site/|[@~]/|[@~/])")
_ANY_IMPORT = re.compile(r"""^import [\w\s{},*$]++["'][^"']++["'];?\s*+$""")
_PROPERTY = re.compile(r"`[^`]*+`|\{ *+(?:props\.)?(\w++) *+\}")


def _note_import(found: re.Match[str], expansion: Expansion) -> None:
    path = found["path"]
    # A page from the web has no files around it, and its unknown components are reported as such.
    if expansion.includer.tree is not None and (path.endswith((".md", ".mdx")) or _RAW.search(path)):
        expansion.imports[found["name"]] = path


def _find(path: str, includer: Includer) -> str:
    """An alias stands for the site's folder or its `src`. The site is above the page, or beside its docs."""
    if path.startswith("."):
        return includer.find(path)
    above = list(folders_above(includer.page))
    inner = [posixpath.join(folder, name) for name in ("src", "website") for folder in above]
    return includer.find(_ALIAS.sub("", path), above + inner)


def _element(found: re.Match[str], expansion: Expansion) -> str | None:
    path = expansion.imports.get(found["target"])
    if path is None or _RAW.search(path):
        return None
    includer = expansion.includer
    name = _find(path, includer)
    values = attributes(found["attributes"])

    def filled(used: re.Match[str]) -> str:
        value = values.get(used[1], used[0])
        includer.spend(len(value))
        return value

    text = expansion.included(name, includer.read(name))
    text = with_changed_prose(text, lambda line: _PROPERTY.sub(filled, _ANY_IMPORT.sub("", line)))
    text = with_moved_links(text, name, includer.current).strip("\n")
    return f"\n{text}\n" if "\n" in text or text.startswith("#") else text


def _code(found: re.Match[str], expansion: Expansion) -> str | None:
    path = expansion.imports.get(found["target"], "")
    if not _RAW.search(path):
        return None
    name = _find(_RAW.sub("", path), expansion.includer)
    values = attributes(found["attributes"])
    language = values.get("language") or values.get("lang") or language_of(name)
    return fenced(expansion.includer.read(name), language, values.get("title", ""))


FORMS = (
    Form(
        re.compile(r"""^import ++(?P<name>\w++)(?:, *+\{[^{}]*+\})? ++from ++["'](?P<path>[^"'\n]++)["']""", re.M),
        _note_import,
    ),
    Form(re.compile(rf"<(?P<target>[A-Z]\w*+){_ATTRIBUTES}(?:/>|>\s*+</(?P=target)>)"), _element),
    Form(re.compile(rf"<(?P<tag>\w++){_ATTRIBUTES}>\s*+\{{ *+(?P<target>\w++) *+\}}\s*+</(?P=tag)>"), _code),
    Form(re.compile(rf"<[A-Z]\w*+(?=[^<>]{{0,500}}?\s(?:code|children)=\{{(?P<target>\w++)\}}){_ATTRIBUTES}/>"), _code),
)
