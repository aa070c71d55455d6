"""Comments from the code that a package ships, for declarations that lost them or never had them."""

import posixpath
from collections import defaultdict

from anydocs.packages.api.jsdoc import is_internal
from anydocs.packages.api.typescript.entries import Layout, is_code, is_declaration, without_extension
from anydocs.packages.api.typescript.scopes import Entity, Scope
from anydocs.packages.api.typescript.syntax import File, children, name_of

_MAX_FILE_CHARS = 500_000  # a larger file is a bundle, in which a name says little


class SourceDocs:
    """A comment is looked for only in files named as the declaration's file, its owner or itself."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._docs: dict[str, dict[str, dict[str, str]]] = {}
        for path in sorted(layout.tree.names):
            if is_code(path) and not is_declaration(path):
                self._paths[_stem(path)].append(path)

    def find(self, entity: Entity, owner: str) -> str:
        """`owner` is the class or interface, or empty. Where files disagree, none is believed."""
        declared_in = _stem(entity.declarations[0].scope.file.path)
        for stem in (declared_in, (owner or entity.name).lower()):
            found = set()
            for path in self._paths.get(stem, ()):
                for holder, doc in self._docs_in(path).get(entity.name, {}).items():
                    # In response.js, `res.send` is `Response.send`.
                    if holder == owner or (holder and stem == owner.lower() and stem.startswith(holder)):
                        found.add(doc)
            if len(found) == 1:
                return found.pop()
        return ""

    def _docs_in(self, path: str) -> dict[str, dict[str, str]]:
        """By name, then by owner."""
        if path not in self._docs:
            text = self._layout.tree.text(path) or ""
            is_useful = "/**" in text and len(text) <= _MAX_FILE_CHARS
            self._docs[path] = _read_docs(File(self._layout, path, text)) if is_useful else {}
        return self._docs[path]


def _read_docs(file: File) -> dict[str, dict[str, str]]:
    docs: dict[str, dict[str, str]] = defaultdict(dict)
    for name, entity in Scope(file, file.root).locals.items():
        places = [("", name, item.node) for item in entity.declarations]
        places += [(name, key, member.declarations[0].node) for key, member in entity.attached.items()]
        for item in entity.declarations:
            body = item.node.child_by_field_name("body") or item.node.child_by_field_name("value")
            if body and body.type != "statement_block":
                places += [(name, name_of(node), node) for node in children(body)]
        for owner, key, node in places:
            if (doc := file.doc(node)) and not is_internal(doc):
                docs[key].setdefault(owner, doc)
    return docs


def _stem(path: str) -> str:
    folder, name = posixpath.split(without_extension(path).lower())
    return f"{posixpath.basename(folder)}/index" if name == "index" else name
