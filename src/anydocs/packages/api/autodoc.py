"""Filling in autodoc and mkdocstrings: from a package's API, or from the Python code in a source's own tree."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass

from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.symbol import Api, Symbol, SymbolKind, entry_path, own_name
from anydocs.ingest.code_docs import Wanted
from anydocs.ingest.tree import Tree
from anydocs.packages.api.prose import doc_blocks
from anydocs.packages.contents import Contents
from anydocs.text.blocks import Block, Kind, code_span

_DEEPEST_LEVEL = 6
_MOST_STEPS = 20  # of a dotted name
_USUAL_ROOTS = ("", "src", "lib")


class Reference:
    """With `has_entries`, the index has a page for each symbol too, so members are named and not repeated."""

    def __init__(self, api: Api, *, has_entries: bool) -> None:
        self._language = api.language
        self._has_entries = has_entries
        self._symbols = {
            name: symbol for symbol in api.symbols for name in (symbol.defined_at, *symbol.aliases) if name
        }
        self._symbols |= {symbol.name: symbol for symbol in api.symbols}
        self._members: defaultdict[str, list[Symbol]] = defaultdict(list)
        for symbol in api.symbols:
            self._members[symbol.parent].append(symbol)
        for symbol in api.symbols:  # a module's docs are of what it defines, under whichever name that is best known
            for module in {name.rpartition(".")[0] for name in (symbol.defined_at, *symbol.aliases)} - {symbol.parent}:
                if module in self._symbols and self._symbols[module].kind is SymbolKind.MODULE:
                    self._members[module].append(symbol)

    def __call__(self, _: Tree, wanted: Wanted) -> list[Block] | None:
        symbol = self._find(wanted.name) if wanted.name.count(".") < _MOST_STEPS else None
        if symbol is None:
            return None
        blocks = self._own_blocks(symbol)
        members = [member for name in wanted.members if (member := self._find(f"{wanted.name}.{name}"))]
        if wanted.all_members and not wanted.members:
            members = self._public_members(symbol, wanted.excluded)
        if not self._has_entries:
            return blocks + [block for member in members for block in self._section(member, wanted.name, wanted.level)]
        if members:
            names = ", ".join(code_span(own_name(member.name)) for member in members)
            example = code_span(entry_path(members[0].name))
            blocks.append(Block(Kind.PARAGRAPH, f"Members, each with its entry, such as {example}: {names}."))
        return blocks

    def _find(self, name: str) -> Symbol | None:
        if name in self._symbols or "." not in name:
            return self._symbols.get(name)
        parent_name, _, own = name.rpartition(".")
        parent = self._find(parent_name)
        places = (parent.name, *parent.bases) if parent else ()
        return next(filter(None, (self._symbols.get(f"{place}.{own}") for place in places)), None)

    def _public_members(self, symbol: Symbol, excluded: tuple[str, ...] = ()) -> list[Symbol]:
        members = (member for member in self._members[symbol.name] if member.kind is not SymbolKind.MODULE)
        named = {own_name(member.name): member for member in members}
        return [member for name, member in named.items() if not name.startswith("_") and name not in excluded]

    def _section(self, symbol: Symbol, parent: str, level: int) -> list[Block]:
        name = f"{parent}.{own_name(symbol.name)}"
        heading = Block(Kind.HEADING, code_span(name), level=min(level, _DEEPEST_LEVEL), anchor=name)
        blocks = [heading, *self._own_blocks(symbol)]
        for member in self._public_members(symbol):
            blocks += self._section(member, name, level + 1)
        return blocks

    def _own_blocks(self, symbol: Symbol) -> list[Block]:
        blocks = [Block(Kind.CODE, "\n".join(symbol.signatures), language=self._language)] if symbol.signatures else []
        if symbol.deprecated is not None:
            blocks.append(Block(Kind.CALLOUT, " ".join(symbol.deprecated.split()), label="Deprecated"))
        return blocks + [_without_heading(block) for block in doc_blocks(symbol, self._language)]


def _without_heading(block: Block) -> Block:
    """What the page itself goes on to say of the object belongs to the object's section."""
    return Block(Kind.PARAGRAPH, f"**{block.text}**") if block.kind is Kind.HEADING else block


def docs_in_tree(tree: Tree, wanted: Wanted) -> list[Block] | None:
    """For a folder or a repository. The code is read as one of the tree's facts, so its pages follow an edit to it."""
    reference = tree.fact(_ReferenceOf(wanted.name.partition(".")[0]))
    return reference(tree, wanted) if reference else None


@dataclass(frozen=True)
class _ReferenceOf:
    module: str  # a top one

    def __call__(self, tree: Tree) -> Reference | None:
        root = self._root(tree)
        if root is None:
            return None
        from anydocs.packages.api.python import read_api

        package = Package(Ecosystem.PYPI, self.module)
        contents = Contents(package=package, tree=_Code(tree, root, self.module), import_names=(self.module,))
        return Reference(read_api(contents, lambda _: None), has_entries=False)

    def _root(self, tree: Tree) -> str | None:
        """The folder that would be on the import path."""
        files = (f"{self.module}/__init__.py", f"{self.module}.py")
        for root in _USUAL_ROOTS:
            if any(tree.resolve(root, file) for file in files):
                return root
        roots = [name.removesuffix(f"/{file}") for name in tree.names for file in files if name.endswith(f"/{file}")]
        roots = [root for root in roots if not tree.has(f"{root}/__init__.py")]
        return min(roots, key=lambda root: (root.count("/"), root), default=None)


class _Code(Tree):
    """One top module's files, named from the folder that holds it."""

    def __init__(self, tree: Tree, root: str, module: str) -> None:
        prefix = f"{root}/" if root else ""
        own = (f"{prefix}{module}/", f"{prefix}{module}.py")
        super().__init__([name.removeprefix(prefix) for name in tree.names if name.startswith(own)])
        self._tree = tree
        self._root = root

    def _read(self, name: str) -> bytes:
        return self._tree.read(posixpath.join(self._root, name))
